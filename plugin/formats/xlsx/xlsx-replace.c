/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/xlsx/xlsx-replace.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "formats/format.h"
#include "formats/xlsx/relations.h"
#include "formats/xlsx/sheet-choice.h"
#include "formats/xlsx/sheet-references.h"
#include "formats/xlsx/sheet-rows.h"
#include "formats/xlsx/xml-part.h"
#include "formats/xlsx/xml-tree.h"
#include "io/descriptor.h"
#include "io/zip-reader.h"

typedef struct {
  GstRowReader parent;
  int fd;
} File;

typedef struct {
  GstRowParts parent;
  GstRowZipDirectory *directory;
  guint n_sheet_parts; /* going by their paths */
} Archive;

static gboolean
file_read_at (GstRowReader *reader, guint64 offset, char *buffer, gsize size,
    GCancellable *cancellable, GError **error)
{
  return gst_row_descriptor_read_at (
      ((File *) reader)->fd, reader->name, offset, buffer, size, error);
}

/* Without the shared strings, which can be large and name no sheet. */
static GStrv
list_parts (GstRowParts *parts, GCancellable *cancellable, GError **error)
{
  Archive *self = (Archive *) parts;
  g_auto (GStrv) paths = gst_row_zip_directory_list_names (self->directory);
  g_autoptr (GStrvBuilder) kept = g_strv_builder_new ();

  for (GStrv path = paths; *path != NULL; path++) {
    self->n_sheet_parts += g_regex_match_simple ("sheets/[^/]+$", *path, 0, 0);
    if (!g_str_has_suffix (*path, "/sharedStrings.xml"))
      g_strv_builder_add (kept, *path);
  }
  return g_strv_builder_end (kept);
}

static GstRowReader *
open_part (GstRowParts *parts, const char *path, GError **error)
{
  return gst_row_zip_open (((Archive *) parts)->directory, path, error);
}

/* Empty if the file is no workbook. NULL if it may have several, which cannot be
 * listed. */
static GStrv
list_sheets (int fd, const char *name, GCancellable *cancellable)
{
  File file = { { .name = name, .never_waits = TRUE, .read_at = file_read_at }, fd };
  Archive archive = { { .list = list_parts, .open = open_part, .name = name } };
  g_autoptr (GstRowZipDirectory) directory = NULL;
  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();
  g_autoptr (GstRowWorkbook) book = NULL;
  g_autoptr (GError) failure = NULL;
  struct stat status;
  char start[4];

  if (fstat (fd, &status) != 0 || pread (fd, start, sizeof start, 0) != sizeof start)
    return g_strv_builder_end (names);
  /* An old workbook, or one with a password. */
  if (gst_row_magic_matches ((GstRowMagic) GST_ROW_OLE_MAGIC, start, sizeof start))
    return NULL;
  if (memcmp (start, "PK", strlen ("PK")) == 0) {
    file.parent.file_size = status.st_size;
    directory = gst_row_zip_directory_read (&file.parent, cancellable, &failure);
  }
  if ((archive.directory = directory) != NULL)
    book = gst_row_workbook_read (&archive.parent, cancellable, &failure);
  if (book == NULL && archive.n_sheet_parts > 1)
    return NULL;
  for (guint i = 0; book != NULL && i < book->sheets->len; i++)
    g_strv_builder_add (names, g_array_index (book->sheets, GstRowSheet, i).name);
  return g_strv_builder_end (names);
}

/* Those of @old that are not among @kept, for a message. */
static char *
describe_lost (GStrv old, GStrv kept)
{
  GString *list = g_string_new (NULL);

  for (; *old != NULL; old++) {
    g_autofree char *quoted = gst_row_quote (*old, -1);

    if (kept == NULL || !g_strv_contains ((const char *const *) kept, *old))
      g_string_append_printf (list, "%s%s", list->len > 0 ? ", " : "", quoted);
  }
  return g_string_free (list, FALSE);
}

gboolean
gst_row_xlsx_check_replacement (const char *path, const char *name, int new_fd,
    GCancellable *cancellable, GError **error)
{
  int old_fd = open (path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  g_auto (GStrv) old = NULL, kept = NULL;
  g_autofree char *lost = NULL;

  if (old_fd < 0)
    return TRUE;
  old = list_sheets (old_fd, name, cancellable);
  close (old_fd);
  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return FALSE;
  if (old == NULL)
    return gst_row_fail (error, IO,
        "%s is a workbook that may have several sheets, which replacing it would drop.\n"
        "Write to another file, or delete this one first.",
        name);
  if (g_strv_length (old) < 2)
    return TRUE;
  kept = list_sheets (new_fd, name, NULL);
  lost = describe_lost (old, kept);
  return *lost == '\0' ||
      gst_row_fail (error, IO,
          "%s is a workbook of several sheets, and replacing it would drop %s.\n"
          "Write to another file, or name a sheet after a #, which keeps the others.",
          name, lost);
}

/* What is attached to a sheet by a link of this @type, or NULL if it goes with the cells.
 */
static const char *
describe_attachment (const char *type)
{
  static const char *const words[][2] = { { "hyperlink", NULL },
    { "printerSettings", NULL }, { "table", "a table" },
    { "pivotTable", "a pivot table" }, { "drawing", "a chart or a picture" },
    { "comments", "comments" }, { "threadedComment", "comments" },
    { "vmlDrawing", "comments or controls" } };

  for (guint i = 0; i < G_N_ELEMENTS (words); i++)
    if (g_str_equal (type, words[i][0]))
      return words[i][1];
  return "embedded objects";
}

/* An empty drawing is none: Google Sheets and Apache POI give each sheet one. */
static gboolean
is_empty_drawing (
    GstRowParts *parts, const GstRowRelation *relation, GCancellable *cancellable)
{
  g_autoptr (GError) ignored = NULL;
  g_autoptr (GstRowXmlTree) drawing =
      g_str_equal (relation->type, "drawing") && relation->path != NULL
      ? gst_row_xml_tree_read (parts, relation->path, cancellable, &ignored)
      : NULL;

  return drawing != NULL && drawing->root->children->len == 0;
}

typedef struct {
  GstRowXml parent;
  const char *lost;
} SheetParser;

/* Without formulas, a sheet has no cells in the workbook's calculation chain either. */
static gboolean
find_loss (GstRowXml *xml, const char *name, const char **attributes, GError **error)
{
  if (xml->depth == GST_ROW_FORMULA_DEPTH && g_str_equal (name, "f"))
    ((SheetParser *) xml)->lost = "formulas";
  else if (g_str_equal (name, "sheetProtection") &&
      gst_row_xml_is_set (attributes, "sheet"))
    ((SheetParser *) xml)->lost = "protection";
  return TRUE;
}

gboolean
gst_row_xlsx_check_sheet_replacement (GstRowParts *parts, const char *path,
    const char *old_title, const char *title, GCancellable *cancellable, GError **error)
{
  static const char *const words[] = { GST_ROW_FORMULA_END, "sheetProtection", NULL };
  g_autofree char *quoted = gst_row_quote (old_title, -1);
  g_auto (GStrv) paths = parts->list (parts, cancellable, error);
  g_autoptr (GHashTable) relations = NULL;
  GstRowRelation *relation;
  SheetParser sheet = { { find_loss } };
  GHashTableIter iter;

  if (!g_str_equal (old_title, title))
    return gst_row_fail (error, SETTINGS,
        "{input:%s} has a sheet %s, and letter case does not count in a sheet's name.\n"
        "Spell it that way to replace it, or choose another name.",
        parts->name, quoted);
  if (path == NULL)
    return gst_row_fail (error, IO,
        "{input:%s} has a sheet %s that is not one of cells.\nChoose another name.",
        parts->name, quoted);
  if ((relations = gst_row_relations_read (parts, paths, path, cancellable, error)) ==
      NULL)
    return FALSE;
  g_hash_table_iter_init (&iter, relations);
  while (
      sheet.lost == NULL && g_hash_table_iter_next (&iter, NULL, (gpointer *) &relation))
    if (!is_empty_drawing (parts, relation, cancellable))
      sheet.lost = describe_attachment (relation->type);
  if (sheet.lost == NULL &&
      !gst_row_xml_read_if_has (&sheet.parent, parts, path, words, cancellable, error))
    return FALSE;
  return sheet.lost == NULL ||
      gst_row_fail (error, IO,
          "the sheet %s of {input:%s} has %s, which replacing it would drop.\n"
          "Choose another name, or remove that from the sheet first.",
          quoted, parts->name, sheet.lost);
}

static gboolean
starts_with (const GstRowWorkbook *book, const GstRowSheet *sheet, GStrv header,
    GCancellable *cancellable)
{
  g_autoptr (GError) ignored = NULL;
  g_autoptr (GstRowSheetRows) rows = gst_row_sheet_rows_new (
      &(GstRowSheetSource){ book, sheet, book->parts->name, 0, GST_ROW_MAX_ROW_SIZE },
      &ignored);
  g_auto (GstRowSheetRow) row = { 0 };

  gst_row_sheet_row_init (&row);
  if (rows == NULL || !gst_row_sheet_rows_next (rows, &row, cancellable, &ignored))
    return FALSE;
  for (guint i = 0; header[i] != NULL; i++) {
    const GstRowCell cell = gst_row_sheet_row_get (&row, i);

    if (cell.size != strlen (header[i]) || memcmp (cell.bytes, header[i], cell.size) != 0)
      return FALSE;
  }
  return row.n_cells == g_strv_length (header);
}

gboolean
gst_row_xlsx_check_summary_replacement (GstRowParts *parts, const char *title,
    GStrv header, GCancellable *cancellable, GError **error)
{
  g_autoptr (GstRowWorkbook) book = gst_row_workbook_read (parts, cancellable, error);
  g_autofree char *quoted = gst_row_quote (title, -1);
  const GstRowSheet *sheet = book != NULL
      ? gst_row_sheet_choose (book, title, &(GstRowFindings){ 0 }, cancellable, error)
      : NULL;

  if (sheet == NULL)
    return FALSE;
  return starts_with (book, sheet, header, cancellable) ||
      (!g_cancellable_set_error_if_cancelled (cancellable, error) &&
          gst_row_fail (error, IO,
              "the diff's summary would replace the sheet %s of {input:%s}, which is no "
              "summary of a diff.\nChoose another name for the diff's sheet.",
              quoted, parts->name));
}
