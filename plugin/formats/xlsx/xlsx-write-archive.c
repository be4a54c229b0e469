/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/xlsx/xlsx-write-archive.h"

#include "base/error.h"
#include "formats/format.h"
#include "io/file.h"
#include "io/zip-reader.h"
#include "io/zip-writer.h"

#define RELATIONSHIPS \
  GST_ROW_XLSX_DECLARATION "<Relationships xmlns=\"" GST_ROW_XLSX_SCHEMAS \
                           "package/2006/relationships\">"

static const char *const blank_parts[][2] = {
  { "[Content_Types].xml",
      GST_ROW_XLSX_DECLARATION
      "<Types xmlns=\"" GST_ROW_XLSX_SCHEMAS "package/2006/content-types\">"
      "<Default Extension=\"rels\" "
      "ContentType=\"application/vnd.openxmlformats-package.relationships+xml\"/>"
      "<Default Extension=\"xml\" ContentType=\"application/xml\"/>"
      "<Override PartName=\"/xl/workbook.xml\" "
      "ContentType=\"" GST_ROW_XLSX_CONTENT "sheet.main+xml\"/></Types>" },
  { "_rels/.rels",
      RELATIONSHIPS "<Relationship Id=\"rId1\" Type=\"" GST_ROW_XLSX_RELATION
                    "/officeDocument\" Target=\"xl/workbook.xml\"/></Relationships>" },
  { "xl/workbook.xml",
      GST_ROW_XLSX_DECLARATION "<workbook " GST_ROW_XLSX_MAIN_XMLNS
                               " xmlns:r=\"" GST_ROW_XLSX_RELATION
                               "\"><sheets/></workbook>" },
  { "xl/_rels/workbook.xml.rels", RELATIONSHIPS "</Relationships>" },
};

/* A part as it was at the start. It is open only while it is copied, since an open one
 * has buffers. */
typedef struct {
  GstRowReader parent;
  GstRowXlsxArchive *archive;
  const char *xml; /* of a part that no file has */
  GstRowReader *bytes;
  guint64 n_read;
} Original;

static GstRowReader *
open_original (const Original *self, GError **error)
{
  return self->xml != NULL
      ? gst_row_xlsx_part_new (self->parent.name, self->xml)
      : gst_row_zip_open (self->archive->directory, self->parent.name, error);
}

static gssize
original_read (GstRowReader *reader, char *buffer, gsize size, GCancellable *cancellable,
    GError **error)
{
  Original *self = (Original *) reader;
  gssize count;

  if (self->bytes == NULL && (self->bytes = open_original (self, error)) == NULL)
    return -1;
  count = self->bytes->read (self->bytes, buffer, size, cancellable, error);
  self->n_read += MAX (count, 0);
  if (count == 0)
    g_clear_pointer (&self->bytes, gst_row_reader_free);
  if (count < 0 ||
      (count > 0 ? self->n_read <= reader->file_size : self->n_read == reader->file_size))
    return count;
  gst_row_set_error (error, FORMAT,
      "{input:%s} is damaged: a part does not have the size that is listed.\n"
      "Save it again, or write to another file.",
      self->archive->parent.name);
  return -1;
}

static void
original_free (GstRowReader *reader)
{
  g_clear_pointer (&((Original *) reader)->bytes, gst_row_reader_free);
  g_free ((char *) reader->name);
  g_free (reader);
}

static void
add_original (GstRowXlsxArchive *self, const char *path, guint64 size, const char *xml)
{
  Original *part = g_new (Original, 1);

  *part = (Original){ { original_read, NULL, original_free, g_strdup (path), TRUE, size },
    self, xml };
  g_ptr_array_add (self->members, part);
}

void
gst_row_xlsx_archive_add (GstRowXlsxArchive *self, const char *path, const char *xml)
{
  add_original (self, path, strlen (xml), xml);
}

/* Letter case does not count in a part's name. */
static GstRowReader **
find_member (const GstRowXlsxArchive *self, const char *path)
{
  for (guint i = 0; i < self->members->len; i++)
    if (g_ascii_strcasecmp (((GstRowReader *) self->members->pdata[i])->name, path) == 0)
      return (GstRowReader **) &self->members->pdata[i];
  return NULL;
}

const char *
gst_row_xlsx_archive_find (const GstRowXlsxArchive *self, const char *path)
{
  GstRowReader **member = find_member (self, path);

  return member != NULL ? (*member)->name : NULL;
}

static GStrv
list_parts (GstRowParts *parts, GCancellable *cancellable, GError **error)
{
  return g_strdupv (((GstRowXlsxArchive *) parts)->paths);
}

static GstRowReader *
open_part (GstRowParts *parts, const char *path, GError **error)
{
  GstRowReader **member = find_member ((GstRowXlsxArchive *) parts, path);
  g_autofree char *quoted = gst_row_quote (path, -1);

  if (member != NULL && (*member)->read == original_read)
    return open_original ((Original *) *member, error);
  gst_row_set_error (
      error, FORMAT, "{input:%s} is damaged: it lacks the part %s.", parts->name, quoted);
  return NULL;
}

static gboolean
check_start (GstRowReader *file, GError **error)
{
  char start[4] = "";

  if (file->read_at != NULL && file->file_size >= sizeof start &&
      !file->read_at (file, 0, start, sizeof start, NULL, error))
    return FALSE;
  if (gst_row_magic_matches ((GstRowMagic) GST_ROW_OLE_MAGIC, start, sizeof start))
    return gst_row_fail (
        error, FORMAT, "{input:%s} has a password, or is an old workbook.", file->name);
  return memcmp (start, "PK", strlen ("PK")) == 0 ||
      gst_row_fail (error, FORMAT, "{input:%s} is not a workbook.", file->name);
}

static gboolean
add_entries (GstRowXlsxArchive *self, GCancellable *cancellable, GError **error)
{
  if ((self->directory = gst_row_zip_directory_read (self->file, cancellable, error)) ==
      NULL)
    return FALSE;
  for (guint i = 0; i < self->directory->entries->len; i++) {
    const GstRowZipEntry *entry = self->directory->entries->pdata[i];
    g_autofree char *quoted = gst_row_quote (entry->name, -1);

    /* Such a name would not be written as it is. */
    if (!g_str_is_ascii (entry->name) || strchr (entry->name, '\\') != NULL ||
        find_member (self, entry->name) != NULL)
      return gst_row_fail (error, FORMAT,
          "{input:%s} has a part %s, whose name is repeated or not allowed.",
          self->file->name, quoted);
    add_original (self, entry->name, entry->size, NULL);
  }
  return TRUE;
}

GstRowXlsxArchive *
gst_row_xlsx_archive_new (const char *path, GCancellable *cancellable, GError **error)
{
  g_autoptr (GstRowXlsxArchive) self = g_new0 (GstRowXlsxArchive, 1);
  g_autoptr (GStrvBuilder) paths = g_strv_builder_new ();

  self->parent = (GstRowParts){ list_parts, open_part, .name = "the workbook" };
  self->members = g_ptr_array_new_with_free_func ((GDestroyNotify) gst_row_reader_free);
  self->trees = g_hash_table_new_full (
      g_str_hash, g_str_equal, g_free, (GDestroyNotify) gst_row_xml_tree_free);
  if (path == NULL) {
    for (guint i = 0; i < G_N_ELEMENTS (blank_parts); i++)
      gst_row_xlsx_archive_add (self, blank_parts[i][0], blank_parts[i][1]);
  } else {
    self->file = gst_row_file_reader_new (path, (GstRowWarnings){ NULL }, error);
    if (self->file == NULL || !check_start (self->file, error) ||
        !add_entries (self, cancellable, error))
      return NULL;
    self->parent.name = self->file->name;
  }
  for (guint i = 0; i < self->members->len; i++)
    g_strv_builder_add (paths, ((GstRowReader *) self->members->pdata[i])->name);
  self->paths = g_strv_builder_end (paths);
  return g_steal_pointer (&self);
}

void
gst_row_xlsx_archive_free (GstRowXlsxArchive *self)
{
  g_ptr_array_unref (self->members);
  g_hash_table_unref (self->trees);
  g_strfreev (self->paths);
  g_clear_pointer (&self->directory, gst_row_zip_directory_free);
  g_clear_pointer (&self->file, gst_row_reader_free);
  g_free (self);
}

GstRowXmlNode *
gst_row_xlsx_archive_edit (
    GstRowXlsxArchive *self, const char *path, GCancellable *cancellable, GError **error)
{
  GstRowXmlTree *tree = gst_row_xml_tree_read (&self->parent, path, cancellable, error);

  if (tree == NULL)
    return NULL;
  g_hash_table_insert (
      self->trees, g_strdup (gst_row_xlsx_archive_find (self, path)), tree);
  return tree->root;
}

void
gst_row_xlsx_archive_put (GstRowXlsxArchive *self, GstRowReader *part)
{
  GstRowReader **member = find_member (self, part->name);

  if (member == NULL) {
    g_ptr_array_add (self->members, part);
    return;
  }
  gst_row_reader_free (*member);
  *member = part;
}

void
gst_row_xlsx_archive_remove (GstRowXlsxArchive *self, const char *path)
{
  GstRowReader **member = find_member (self, path);

  if (member != NULL)
    g_ptr_array_remove (self->members, *member);
}

GstRowOutput *
gst_row_xlsx_archive_pack (GstRowXlsxArchive *self, GError **error)
{
  gpointer path, tree;
  GHashTableIter iter;

  g_hash_table_iter_init (&iter, self->trees);
  while (g_hash_table_iter_next (&iter, &path, &tree)) {
    g_autofree char *text = gst_row_xml_tree_write (tree);

    gst_row_xlsx_archive_put (self, gst_row_xlsx_part_new (path, text));
  }
  return gst_row_zip_output_new (self->members, error);
}
