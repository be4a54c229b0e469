/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Opens a workbook, and keeps its lists of parts. */
#include "formats/xlsx/relations.h"
#include "formats/xlsx/xlsx-write-package-private.h"
#include "formats/xlsx/xml-part.h"

/* The path @name in the folder of the part @path. */
static char *
find_beside (const char *path, const char *name)
{
  const char *slash = strrchr (path, '/');

  return g_strdup_printf (
      "%.*s%s", slash != NULL ? (int) (slash + 1 - path) : 0, path, name);
}

char *
gst_row_xlsx_find_links (const char *path)
{
  g_autofree char *base = g_path_get_basename (path);
  g_autofree char *name = g_strconcat ("_rels/", base, ".rels", NULL);

  return find_beside (path, name);
}

/* Parts */

void
gst_row_xlsx_package_remove_type (GstRowXlsxPackage *self, const char *path)
{
  for (guint i = 0; i < self->types->children->len; i++) {
    const char *name = gst_row_xml_node_get (self->types->children->pdata[i], "PartName");

    if (*name == '/' && g_ascii_strcasecmp (name + 1, path) == 0)
      gst_row_xml_node_remove (self->types->children->pdata[i]);
  }
}

char *
gst_row_xlsx_package_list_part (
    GstRowXlsxPackage *self, const char *kind, const char *stem, guint number)
{
  g_autofree char *name = NULL, *type = NULL, *link = NULL;
  char *path = NULL;

  do {
    g_free (name);
    g_free (path);
    /* With this precision, 0 has no digit. */
    name = g_strdup_printf ("%s%.0u.xml", stem, number++);
    path = find_beside (self->path, name);
  } while (gst_row_xlsx_archive_find (self->archive, path) != NULL);
  type = g_markup_printf_escaped (
      "<Override PartName=\"/%s\" ContentType=\"" GST_ROW_XLSX_CONTENT "%s+xml\"/>", path,
      kind);
  link = g_strdup_printf ("<Relationship Id=\"rId%u\" Type=\"" GST_ROW_XLSX_RELATION
                          "/%s\" Target=\"%s\"/>",
      ++self->last_link, kind, name);
  gst_row_xlsx_package_remove_type (self, path);
  gst_row_xml_node_append (self->types, type);
  gst_row_xml_node_append (self->links, link);
  return path;
}

/* Opening */

/* The greatest number that follows @prefix in this attribute of a child. */
static guint
find_last_id (const GstRowXmlNode *list, const char *attribute, const char *prefix)
{
  guint last = 0, number;

  for (guint i = 0; i < list->children->len; i++) {
    const char *id = gst_row_xml_node_get (list->children->pdata[i], attribute);

    if (g_str_has_prefix (id, prefix) &&
        gst_row_xml_parse_index (id + strlen (prefix), &number))
      last = MAX (last, number);
  }
  return last;
}

static gboolean
refuse (const GstRowXlsxPackage *self, const char *cause, GError **error)
{
  return gst_row_fail (error, FORMAT, "{input:%s} %s.", self->parts->name, cause);
}

static gboolean
find_book (GstRowXlsxPackage *self, GCancellable *cancellable, GError **error)
{
  g_autoptr (GHashTable) relations =
      gst_row_relations_read (self->parts, self->archive->paths, "", cancellable, error);
  const GstRowRelation *book;

  if (relations == NULL)
    return FALSE;
  book = gst_row_relations_find (relations, "officeDocument");
  if (book == NULL || book->path == NULL || g_str_has_suffix (book->path, ".bin"))
    return refuse (self, "is not an xlsx workbook", error);
  if (gst_row_relations_find (relations, "origin") != NULL)
    return refuse (self, "has a digital signature, which a change would break", error);
  self->path = g_strdup (book->path);
  self->relations = gst_row_relations_read (
      self->parts, self->archive->paths, self->path, cancellable, error);
  return self->relations != NULL;
}

/* An attribute of the workbook's element @name, or "". */
static const char *
get_setting (const GstRowXlsxPackage *self, const char *name, const char *attribute)
{
  const GstRowXmlNode *node = gst_row_xml_node_find (self->book, name);

  return node != NULL ? gst_row_xml_node_get (node, attribute) : "";
}

gboolean
gst_row_xlsx_package_is_set (
    const GstRowXlsxPackage *self, const char *name, const char *attribute)
{
  const GstRowXmlNode *node = gst_row_xml_node_find (self->book, name);

  return node != NULL && gst_row_xml_is_set ((const char **) node->attributes, attribute);
}

static gboolean
open_lists (GstRowXlsxPackage *self, GCancellable *cancellable, GError **error)
{
  g_autofree char *links = gst_row_xlsx_find_links (self->path);
  const char *const paths[] = { "[Content_Types].xml", links, self->path };
  GstRowXmlNode **roots[] = { &self->types, &self->links, &self->book };

  for (guint i = 0; i < G_N_ELEMENTS (paths); i++)
    if ((*roots[i] = gst_row_xlsx_archive_edit (
             self->archive, paths[i], cancellable, error)) == NULL)
      return FALSE;
  if ((self->sheets = gst_row_xml_node_find (self->book, "sheets")) == NULL)
    return refuse (self, "is not an xlsx workbook", error);
  if (!g_strv_contains ((const char *const *) self->book->attributes, GST_ROW_XLSX_MAIN))
    return refuse (self, "is saved as Strict Open XML", error);
  if (*get_setting (self, "fileSharing", "hashValue") != '\0' ||
      *get_setting (self, "fileSharing", "reservationPassword") != '\0')
    return refuse (self, "has a password for changes", error);
  if (gst_row_xlsx_package_is_set (self, "workbookPr", "date1904"))
    return refuse (self, "counts its dates from 1904", error);
  self->last_link = find_last_id (self->links, "Id", "rId");
  self->last_sheet = find_last_id (self->sheets, "sheetId", "");
  return TRUE;
}

static gboolean
open_styles (GstRowXlsxPackage *self, GCancellable *cancellable, GError **error)
{
  const GstRowRelation *old = gst_row_relations_find (self->relations, "styles");
  g_autofree char *path = old != NULL
      ? g_strdup (old->path)
      : gst_row_xlsx_package_list_part (self, "styles", "styles", 0);
  GstRowXmlNode *root;

  if (path == NULL)
    return refuse (self, "is damaged: its styles are missing", error);
  if (old == NULL)
    gst_row_xlsx_archive_add (self->archive, path, gst_row_xlsx_blank_styles);
  if ((root = gst_row_xlsx_archive_edit (self->archive, path, cancellable, error)) ==
      NULL)
    return FALSE;
  self->styles = gst_row_xlsx_style_sheet_new (root);
  return self->styles != NULL || refuse (self, "has an incomplete list of styles", error);
}

gboolean
gst_row_xlsx_fail_to_add (GError **error)
{
  gst_row_error_prepend (error, "no sheet can be added: ");
  return gst_row_error_advise (error, "Write to another file.");
}

GstRowXlsxPackage *
gst_row_xlsx_package_new (const char *path, GCancellable *cancellable, GError **error)
{
  g_autoptr (GstRowXlsxPackage) self = g_new0 (GstRowXlsxPackage, 1);

  self->archive = gst_row_xlsx_archive_new (path, cancellable, error);
  self->parts = (GstRowParts *) self->archive;
  if (self->archive != NULL && find_book (self, cancellable, error) &&
      open_lists (self, cancellable, error) && open_styles (self, cancellable, error))
    return g_steal_pointer (&self);
  gst_row_xlsx_fail_to_add (error);
  return NULL;
}

void
gst_row_xlsx_package_free (GstRowXlsxPackage *self)
{
  g_clear_pointer (&self->styles, gst_row_xlsx_style_sheet_free);
  g_clear_pointer (&self->relations, g_hash_table_unref);
  g_clear_pointer (&self->archive, gst_row_xlsx_archive_free);
  g_free (self->path);
  g_free (self);
}
