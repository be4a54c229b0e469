/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Puts sheets into an open workbook. New ones go to the end, since a workbook refers to
 * its sheets by their places too. */
#include "formats/xlsx/relations.h"
#include "formats/xlsx/sheet-name.h"
#include "formats/xlsx/sheet-references.h"
#include "formats/xlsx/xlsx-replace.h"
#include "formats/xlsx/xlsx-write-package-private.h"
#include "formats/xlsx/xml-part.h"

/* Sheets that are there */

static const GstRowXmlNode *
find_sheet (const GstRowXlsxPackage *self, const char *title)
{
  for (guint i = 0; i < self->sheets->children->len; i++)
    if (gst_row_sheet_names_match (
            gst_row_xml_node_get (self->sheets->children->pdata[i], "name"), title))
      return self->sheets->children->pdata[i];
  return NULL;
}

/* NULL if it has no cells, as a chart sheet. */
static const char *
find_cells (const GstRowXlsxPackage *self, const GstRowXmlNode *sheet)
{
  const GstRowRelation *relation =
      g_hash_table_lookup (self->relations, gst_row_xml_node_get (sheet, "id"));

  return relation != NULL && g_str_equal (relation->type, "worksheet") ? relation->path
                                                                       : NULL;
}

gboolean
gst_row_xlsx_package_check (GstRowXlsxPackage *self, const char *title,
    gboolean *replaces, GCancellable *cancellable, GError **error)
{
  const GstRowXmlNode *old = find_sheet (self, title);

  *replaces = old != NULL;
  if (old == NULL &&
      gst_row_xlsx_package_is_set (self, "workbookProtection", "lockStructure"))
    return gst_row_fail (error, IO,
        "{input:%s} is protected against new sheets.\n"
        "Unprotect the workbook, or write to another file.",
        self->parts->name);
  return old == NULL ||
      gst_row_xlsx_check_sheet_replacement (self->parts, find_cells (self, old),
          gst_row_xml_node_get (old, "name"), title, cancellable, error);
}

static gboolean
is_replaced (const GstRowXmlNode *sheet, const GPtrArray *tabs)
{
  for (guint i = 0; i < tabs->len; i++)
    if (g_str_equal (((GstRowXlsxTab *) tabs->pdata[i])->title,
            gst_row_xml_node_get (sheet, "name")))
      return TRUE;
  return FALSE;
}

/* Spreadsheet programs drop both marks when they save. */
static void
ask_for_computing (GstRowXlsxPackage *self)
{
  /* The element, and those that stand before it. */
  static const char *const names[] = { "calcPr", "definedNames", "externalReferences",
    "functionGroups", "sheets" };
  GstRowXmlNode *node = NULL;

  for (guint i = 0; node == NULL && i < G_N_ELEMENTS (names); i++)
    node = gst_row_xml_node_find (self->book, names[i]);
  if (!g_str_equal (node->name, "calcPr")) {
    gst_row_xml_node_insert_after (
        node, "<calcPr fullCalcOnLoad=\"1\" calcCompleted=\"0\"/>");
    return;
  }
  gst_row_xml_node_set (node, "fullCalcOnLoad", "1");
  gst_row_xml_node_set (node, "calcCompleted", "0");
}

/* Sets *@is_stale if what stays has formulas that refer to the sheet @title. */
static gboolean
find_references (GstRowXlsxPackage *self, const char *title, const GPtrArray *tabs,
    gboolean *is_stale, GCancellable *cancellable, GError **error)
{
  if (!gst_row_sheet_find_reference (
          self->parts, self->path, title, is_stale, cancellable, error))
    return FALSE;
  for (guint i = 0; !*is_stale && i < self->sheets->children->len; i++) {
    const GstRowXmlNode *sheet = self->sheets->children->pdata[i];
    const char *path = find_cells (self, sheet);

    if (path != NULL && !is_replaced (sheet, tabs) &&
        !gst_row_sheet_find_reference (
            self->parts, path, title, is_stale, cancellable, error))
      return FALSE;
  }
  return TRUE;
}

/* An old print area would leave new rows off the paper. */
static void
remove_layout_names (GstRowXlsxPackage *self, const GstRowXmlNode *sheet)
{
  const GstRowXmlNode *names = gst_row_xml_node_find (self->book, "definedNames");
  guint place;

  for (guint i = 0; names != NULL && i < names->children->len; i++) {
    GstRowXmlNode *name = names->children->pdata[i];

    if (gst_row_sheet_is_layout_name (gst_row_xml_node_get (name, "name")) &&
        gst_row_xml_parse_index (gst_row_xml_node_get (name, "localSheetId"), &place) &&
        place < self->sheets->children->len &&
        self->sheets->children->pdata[place] == sheet)
      gst_row_xml_node_remove (name);
  }
}

/* Does all that needs the old sheets, and lists those whose formulas go out of date. */
static gboolean
prepare_replacing (GstRowXlsxPackage *self, const GPtrArray *tabs, GStrvBuilder *used,
    GCancellable *cancellable, GError **error)
{
  for (guint i = 0; i < tabs->len; i++) {
    const GstRowXlsxTab *tab = tabs->pdata[i];
    gboolean replaces, is_stale = FALSE;

    if (!gst_row_xlsx_package_check (self, tab->title, &replaces, cancellable, error))
      return FALSE;
    if (!replaces)
      continue;
    if (tab->summary_header != NULL &&
        !gst_row_xlsx_check_summary_replacement (
            self->parts, tab->title, tab->summary_header, cancellable, error))
      return FALSE;
    if (!find_references (self, tab->title, tabs, &is_stale, cancellable, error))
      return gst_row_xlsx_fail_to_add (error);
    if (is_stale)
      g_strv_builder_add (used, tab->title);
    remove_layout_names (self, find_sheet (self, tab->title));
  }
  return TRUE;
}

/* Packing */

static gboolean
declares_relations (const GstRowXmlNode *node)
{
  for (GStrv at = node->attributes; *at != NULL; at += 2)
    if (g_str_equal (at[0], "xmlns:r"))
      return g_str_equal (at[1], GST_ROW_XLSX_RELATION);
  return FALSE;
}

static char *
list_sheet (GstRowXlsxPackage *self, const char *title)
{
  char *path = gst_row_xlsx_package_list_part (self, "worksheet", "worksheets/sheet", 1);
  g_autofree char *name = g_markup_escape_text (title, -1);
  g_autofree char *xml = g_strdup_printf (
      "<sheet name=\"%s\" sheetId=\"%u\" r:id=\"rId%u\"%s/>", name, ++self->last_sheet,
      self->last_link,
      declares_relations (self->book) ? "" : " xmlns:r=\"" GST_ROW_XLSX_RELATION "\"");

  gst_row_xml_node_append (self->sheets, xml);
  return path;
}

static gboolean
put_sheet (GstRowXlsxPackage *self, const GstRowXlsxTab *tab, GCancellable *cancellable,
    GError **error)
{
  const GstRowXmlNode *old = find_sheet (self, tab->title);
  g_autofree char *path =
      old != NULL ? g_strdup (find_cells (self, old)) : list_sheet (self, tab->title);
  g_autofree char *links = gst_row_xlsx_find_links (path);
  GstRowReader *part =
      gst_row_sheet_writer_open (tab->writer, path, self->styles, cancellable, error);

  if (part == NULL)
    return FALSE;
  gst_row_xlsx_package_remove_type (self, links);
  gst_row_xlsx_archive_remove (self->archive, links);
  gst_row_xlsx_archive_put (self->archive, part);
  return TRUE;
}

GstRowOutput *
gst_row_xlsx_package_pack (GstRowXlsxPackage *self, const GPtrArray *tabs,
    const GstRowWarnings *warnings, GCancellable *cancellable, GError **error)
{
  g_autoptr (GStrvBuilder) used = g_strv_builder_new ();
  g_auto (GStrv) titles = NULL;

  if (!prepare_replacing (self, tabs, used, cancellable, error))
    return NULL;
  for (guint i = 0; i < tabs->len; i++)
    if (!put_sheet (self, tabs->pdata[i], cancellable, error))
      return NULL;
  if (!gst_row_xlsx_style_sheet_finish (self->styles, error))
    return NULL;
  /* A sheet's view refers to it. */
  if (gst_row_xml_node_find (self->book, "bookViews") == NULL)
    gst_row_xml_node_insert_before (
        self->sheets, "<bookViews><workbookView/></bookViews>");
  titles = g_strv_builder_end (used);
  if (*titles != NULL) {
    g_autofree char *list = gst_row_quote_list ((const char *const *) titles);

    ask_for_computing (self);
    gst_row_warn (warnings,
        "{input:%s} has formulas that refer to %s, and they still have their old values.\n"
        "Excel computes them when it opens the file. In LibreOffice, choose Recalculate Hard.",
        self->parts->name, list);
  }
  return gst_row_xlsx_archive_pack (self->archive, error);
}
