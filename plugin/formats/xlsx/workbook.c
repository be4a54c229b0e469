/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/xlsx/workbook.h"

#include "formats/xlsx/relations.h"
#include "formats/xlsx/xml-part.h"

typedef struct {
  GstRowXml parent;
  GstRowWorkbook *book;
  GHashTable *relations;
  GArray *unlinked; /* the indexes of the sheets that name no relation */
} Parser;

typedef struct {
  GstRowXml parent;
  GString *application;
} PropertyParser;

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
  if (name != NULL && (id == NULL || *id == '\0')) {
    sheet.name = g_strdup (name);
    g_array_append_val (self->unlinked, self->book->sheets->len);
    g_array_append_val (self->book->sheets, sheet);
    return TRUE;
  }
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
  if (xml->depth == 2 && g_str_equal (name, "workbookPr") &&
      gst_row_xml_is_set (attributes, "date1904"))
    self->book->day_count = GST_ROW_DAYS_FROM_1904;
  if (xml->depth == 2 && g_str_equal (name, "calcPr")) {
    self->book->wants_computing = gst_row_xml_is_set (attributes, "fullCalcOnLoad");
    self->book->is_out_of_date = self->book->wants_computing &&
        g_strcmp0 (gst_row_xml_find (attributes, "calcCompleted"), "0") == 0;
  }
  return xml->depth != 3 || !g_str_equal (name, "sheet") ||
      add_sheet (self, attributes, error);
}

/* By the numbers in them: sheet9.xml comes before sheet10.xml. */
static int
compare_paths (gconstpointer a, gconstpointer b)
{
  const char *one = *(const char *const *) a, *other = *(const char *const *) b;

  return strlen (one) != strlen (other) ? (int) strlen (one) - (int) strlen (other)
                                        : strcmp (one, other);
}

/* Sheets without a relation get the parts that no sheet has, if there is one for each.
 * Otherwise they have no cells. */
static void
link_sheets (const Parser *self)
{
  g_autoptr (GHashTable) used = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GPtrArray) spare = g_ptr_array_new ();
  GstRowSheet *sheets = (GstRowSheet *) self->book->sheets->data;
  GstRowRelation *relation;
  GHashTableIter iter;

  for (guint i = 0; i < self->book->sheets->len; i++)
    if (sheets[i].path != NULL)
      g_hash_table_add (used, sheets[i].path);
  g_hash_table_iter_init (&iter, self->relations);
  while (g_hash_table_iter_next (&iter, NULL, (gpointer *) &relation))
    if (relation->path != NULL && g_str_equal (relation->type, "worksheet") &&
        g_hash_table_add (used, relation->path))
      g_ptr_array_add (spare, relation->path);
  g_ptr_array_sort (spare, compare_paths);
  for (guint i = 0; spare->len == self->unlinked->len && i < spare->len; i++)
    sheets[g_array_index (self->unlinked, guint, i)].path = g_strdup (spare->pdata[i]);
}

static gboolean
start_property (GstRowXml *xml, const char *name, const char **attributes, GError **error)
{
  if (g_str_equal (name, "Application"))
    xml->text = ((PropertyParser *) xml)->application;
  return TRUE;
}

/* Notes the habits of the program that wrote it. No cell needs this part, so it may be
 * damaged. */
static void
read_application (GstRowWorkbook *self, GHashTable *package, GCancellable *cancellable)
{
  const GstRowRelation *part = gst_row_relations_find (package, "extended-properties");
  g_autoptr (GString) name = g_string_new (NULL);
  g_autoptr (GError) ignored = NULL;
  PropertyParser parser = { { start_property }, name };

  if (part != NULL && part->path != NULL)
    gst_row_xml_read (&parser.parent, self->parts, part->path,
        GST_ROW_XML_MAX_DESCRIPTION, cancellable, &ignored);
  if (g_str_has_prefix (name->str, "LibreOffice") ||
      g_str_has_prefix (name->str, "Collabora") ||
      g_str_has_prefix (name->str, "SheetJS"))
    self->day_count = GST_ROW_DAYS_FROM_1899;
  self->omits_empty_text = g_str_has_prefix (name->str, "Apache POI");
}

/* The path of the part that lists the sheets. */
static const char *
find_main_part (const GstRowParts *parts, GHashTable *package, GError **error)
{
  const GstRowRelation *found = gst_row_relations_find (package, "officeDocument");

  if (found == NULL || found->path == NULL)
    gst_row_set_error (error, FORMAT,
        "{input:%s} is a ZIP archive without a workbook.\nSave the table as xlsx or CSV.",
        parts->name);
  else if (g_str_has_suffix (found->path, ".bin"))
    gst_row_set_error (error, FORMAT,
        "{input:%s} is a binary workbook (xlsb).\nSave it as xlsx or CSV.", parts->name);
  else
    return found->path;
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
      !gst_row_styles_read (&self->styles, self->parts, styles->path, cancellable, error))
    return FALSE;
  if (!gst_row_rich_values_read (
          self->rich_values, self->parts, relations, cancellable, error))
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
  g_autoptr (GHashTable) package = NULL;
  g_autoptr (GArray) unlinked = g_array_new (FALSE, FALSE, sizeof (guint));
  Parser parser = { { start }, self, NULL, unlinked };
  const char *path;

  self->parts = parts;
  self->sheets = g_array_new (FALSE, FALSE, sizeof (GstRowSheet));
  g_array_set_clear_func (self->sheets, clear_sheet);
  self->rich_values = g_ptr_array_new ();
  gst_row_styles_init (&self->styles);
  gst_row_shared_strings_init (&self->strings);

  if (paths != NULL)
    package = gst_row_relations_read (parts, paths, "", cancellable, error);
  if (package == NULL || (path = find_main_part (parts, package, error)) == NULL)
    return NULL;
  self->path = g_strdup (path);
  read_application (self, package, cancellable);
  parser.relations = relations =
      gst_row_relations_read (parts, paths, path, cancellable, error);
  if (relations == NULL ||
      !gst_row_xml_read (
          &parser.parent, parts, path, GST_ROW_XML_MAX_DESCRIPTION, cancellable, error) ||
      !read_cell_tables (self, relations, cancellable, error))
    return NULL;
  link_sheets (&parser);
  return g_steal_pointer (&self);
}

void
gst_row_workbook_free (GstRowWorkbook *self)
{
  g_free (self->path);
  g_array_unref (self->sheets);
  g_ptr_array_unref (self->rich_values);
  gst_row_styles_clear (&self->styles);
  gst_row_shared_strings_clear (&self->strings);
  g_free (self);
}
