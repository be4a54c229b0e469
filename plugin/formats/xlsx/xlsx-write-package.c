/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/xlsx/xlsx-write-package.h"

#include "formats/xlsx/xlsx-write-part.h"
#include "io/zip-writer.h"

#define SHEET "worksheets/sheet%u.xml"
#define CONTENT "application/vnd.openxmlformats-"
#define RELATION GST_ROW_XLSX_SCHEMAS "officeDocument/2006/relationships"

#define OVERRIDE(part, kind) \
  "<Override PartName=\"/xl/" part "\" ContentType=\"" CONTENT \
  "officedocument.spreadsheetml." kind "+xml\"/>"
#define START_RELATIONSHIPS \
  "<Relationships xmlns=\"" GST_ROW_XLSX_SCHEMAS "package/2006/relationships\">"
#define RELATIONSHIP(id, kind, target) \
  "<Relationship Id=\"rId" id "\" Type=\"" RELATION "/" kind "\" Target=\"" target "\"/>"

static char *
list_content_types (guint n_tabs)
{
  GString *xml = g_string_new (
      "<Types xmlns=\"" GST_ROW_XLSX_SCHEMAS "package/2006/content-types\">"
      "<Default Extension=\"rels\" ContentType=\"" CONTENT "package.relationships+xml\"/>"
      "<Default Extension=\"xml\" ContentType=\"application/xml\"/>");

  g_string_append (xml, OVERRIDE ("workbook.xml", "sheet.main"));
  g_string_append (xml, OVERRIDE ("styles.xml", "styles"));
  for (guint i = 1; i <= n_tabs; i++)
    g_string_append_printf (xml, OVERRIDE (SHEET, "worksheet"), i);
  return g_string_free (g_string_append (xml, "</Types>"), FALSE);
}

static char *
point_to_workbook (void)
{
  return g_strconcat (START_RELATIONSHIPS,
      RELATIONSHIP ("1", "officeDocument", "xl/workbook.xml"), "</Relationships>", NULL);
}

static char *
list_titles (const GstRowXlsxTab *tabs, guint n_tabs)
{
  GString *xml = g_string_new ("<workbook " GST_ROW_XLSX_MAIN_XMLNS " xmlns:r=\"" RELATION
                               "\"><bookViews><workbookView/></bookViews><sheets>");

  for (guint i = 1; i <= n_tabs; i++) {
    g_autofree char *title = g_markup_escape_text (tabs[i - 1].title, -1);

    g_string_append_printf (
        xml, "<sheet name=\"%s\" sheetId=\"%u\" r:id=\"rId%u\"/>", title, i, i);
  }
  return g_string_free (g_string_append (xml, "</sheets></workbook>"), FALSE);
}

static char *
list_relationships (guint n_tabs)
{
  GString *xml = g_string_new (START_RELATIONSHIPS);

  for (guint i = 1; i <= n_tabs; i++)
    g_string_append_printf (xml, RELATIONSHIP ("%u", "worksheet", SHEET), i, i);
  g_string_append_printf (xml, RELATIONSHIP ("%u", "styles", "styles.xml"), n_tabs + 1);
  return g_string_free (g_string_append (xml, "</Relationships>"), FALSE);
}

/* Takes @xml. */
static void
add_part (GPtrArray *parts, const char *name, char *xml)
{
  g_ptr_array_add (parts, gst_row_xlsx_part_new (name, xml));
  g_free (xml);
}

GstRowOutput *
gst_row_xlsx_pack (const GstRowXlsxTab *tabs, guint n_tabs,
    const GstRowXlsxStyleTable *styles, GError **error)
{
  g_autoptr (GPtrArray) parts =
      g_ptr_array_new_with_free_func ((GDestroyNotify) gst_row_reader_free);

  add_part (parts, "[Content_Types].xml", list_content_types (n_tabs));
  add_part (parts, "_rels/.rels", point_to_workbook ());
  add_part (parts, "xl/workbook.xml", list_titles (tabs, n_tabs));
  add_part (parts, "xl/_rels/workbook.xml.rels", list_relationships (n_tabs));
  for (guint i = 0; i < n_tabs; i++) {
    g_autofree char *name = g_strdup_printf ("xl/" SHEET, i + 1);
    GstRowReader *sheet = gst_row_sheet_writer_finish (tabs[i].writer, name, error);

    if (sheet == NULL)
      return NULL;
    g_ptr_array_add (parts, sheet);
  }
  /* The styles come last, since finishing a sheet adds to them. */
  add_part (parts, "xl/styles.xml", gst_row_xlsx_style_table_to_xml (styles));
  return gst_row_zip_output_new (parts, error);
}
