/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/xlsx/workbook.h"

#include "formats/xlsx/relations.h"
#include "formats/xlsx/xml-part.h"

typedef struct {
  GstRowXml parent;
  GstRowWorkbook *book;
  GHashTable *relations;
} Parser;

static void
clear_sheet (gpointer sheet)
{
  g_free (((GstRowSheet *) sheet)->name);
  g_free (((GstRowSheet *) sheet)->path);
}

static gboolean
add_sheet (Parser *self, const char **attributes, GError **error)
{
  const char *name = gst_row_xml_find (attributes, "name");
  const char *id = gst_row_xml_find (attributes, "id");
  const char *state = gst_row_xml_find (attributes, "state");
  const GstRowRelation *relation =
      id != NULL ? g_hash_table_lookup (self->relations, id) : NULL;
  GstRowSheet sheet = { .is_hidden = state != NULL && !g_str_equal (state, "visible") };

  /* An old macro module is listed as a hidden sheet without a part. */
  if (relation == NULL && sheet.is_hidden)
    return TRUE;
  if (name == NULL || relation == NULL || relation->path == NULL)
    return gst_row_xml_fail (&self->parent, "it lists a sheet that is missing", error);
  sheet.name = g_strdup (name);
  if (g_str_equal (relation->type, "worksheet"))
    sheet.path = g_strdup (relation->path);
  g_array_append_val (self->book->sheets, sheet);
  return TRUE;
}

static gboolean
start (GstRowXml *xml, const char *name, const char **attributes, GError **error)
{
  Parser *self = (Parser *) xml;

  if (xml->depth == 1 && !g_str_equal (name, "workbook"))
    return gst_row_fail (error, FORMAT,
        "{input:%s} is an Office document, but not a workbook.", xml->input);
  if (xml->depth == 2 && g_str_equal (name, "workbookPr"))
    self->book->counts_from_1904 = gst_row_xml_is_set (attributes, "date1904");
  if (xml->depth == 2 && g_str_equal (name, "calcPr"))
    self->book->wants_computing = gst_row_xml_is_set (attributes, "fullCalcOnLoad");
  return xml->depth != 3 || !g_str_equal (name, "sheet") ||
      add_sheet (self, attributes, error);
}

/* The path of the part that lists the sheets. */
static char *
find_main_part (
    GstRowParts *parts, GStrv paths, GCancellable *cancellable, GError **error)
{
  g_autoptr (GHashTable) relations =
      gst_row_relations_read (parts, paths, "", cancellable, error);
  const GstRowRelation *found;

  if (relations == NULL)
    return NULL;
  found = gst_row_relations_find (relations, "officeDocument");
  if (found == NULL || found->path == NULL)
    gst_row_set_error (error, FORMAT,
        "{input:%s} is a ZIP archive without a workbook.\nSave the table as xlsx or CSV.",
        parts->name);
  else if (g_str_has_suffix (found->path, ".bin"))
    gst_row_set_error (error, FORMAT,
        "{input:%s} is a binary workbook (xlsb).\nSave it as xlsx or CSV.", parts->name);
  else
    return g_strdup (found->path);
  return NULL;
}

static gboolean
read_cell_tables (GstRowWorkbook *self, GHashTable *relations, GCancellable *cancellable,
    GError **error)
{
  const GstRowRelation *styles = gst_row_relations_find (relations, "styles");
  const GstRowRelation *strings = gst_row_relations_find (relations, "sharedStrings");

  /* Dates would read as numbers. Missing strings show when a cell needs one. */
  if (styles != NULL && styles->path == NULL)
    return gst_row_fail (error, FORMAT,
        "{input:%s} is damaged: its styles are missing.\nSave or export it again.",
        self->parts->name);
  if (styles != NULL &&
      !gst_row_styles_read (self->formats, self->parts, styles->path, cancellable, error))
    return FALSE;
  return strings == NULL || strings->path == NULL ||
      gst_row_shared_strings_read (
          &self->strings, self->parts, strings->path, cancellable, error);
}

GstRowWorkbook *
gst_row_workbook_read (GstRowParts *parts, GCancellable *cancellable, GError **error)
{
  g_autoptr (GstRowWorkbook) self = g_new0 (GstRowWorkbook, 1);
  g_auto (GStrv) paths = parts->list (parts, cancellable, error);
  g_autoptr (GHashTable) relations = NULL;
  g_autofree char *path = NULL;
  Parser parser = { { start }, self };

  self->parts = parts;
  self->sheets = g_array_new (FALSE, FALSE, sizeof (GstRowSheet));
  g_array_set_clear_func (self->sheets, clear_sheet);
  self->formats = g_array_new (FALSE, FALSE, sizeof (GstRowNumberFormat));
  gst_row_shared_strings_init (&self->strings);

  if (paths == NULL || (path = find_main_part (parts, paths, cancellable, error)) == NULL)
    return NULL;
  parser.relations = relations =
      gst_row_relations_read (parts, paths, path, cancellable, error);
  if (relations == NULL ||
      !gst_row_xml_read (
          &parser.parent, parts, path, GST_ROW_XML_MAX_DESCRIPTION, cancellable, error) ||
      !read_cell_tables (self, relations, cancellable, error))
    return NULL;
  return g_steal_pointer (&self);
}

void
gst_row_workbook_free (GstRowWorkbook *self)
{
  g_array_unref (self->sheets);
  g_array_unref (self->formats);
  gst_row_shared_strings_clear (&self->strings);
  g_free (self);
}
