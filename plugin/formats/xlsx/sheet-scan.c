/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/xlsx/sheet-scan.h"

#include "formats/xlsx/cell-value.h"
#include "formats/xlsx/xml-scan.h"

#define skip gst_row_xml_skip

static inline gboolean
scan_number (const char **at, guint *number)
{
  return gst_row_xml_scan_index (at, number) && skip (at, "\"");
}

static inline gboolean
scan_type (const char **at, GstRowCellType *type)
{
  const char *start = *at;

  if (skip (at, "s\"")) {
    *type = GST_ROW_CELL_TYPE_SHARED;
    return TRUE;
  }
  while (g_ascii_isalpha (**at))
    ++*at;
  *type = gst_row_cell_type_parse (start, *at - start);
  return skip (at, "\"");
}

/* Leaves *@column alone if the cell does not say it. */
static inline gboolean
scan_cell_attributes (const char **at, GstRowCellValue *value, guint *column)
{
  gboolean is_plain = TRUE;
  guint unused;

  while (is_plain && **at == ' ') {
    if (skip (at, " r=\"")) {
      *column = gst_row_sheet_read_column (at);
      is_plain = scan_number (at, &unused);
    } else if (skip (at, " s=\"")) {
      is_plain = scan_number (at, &value->style);
    } else if (skip (at, " t=\"")) {
      is_plain = scan_type (at, &value->type);
    } else if (skip (at, " cm=\"")) {
      is_plain = scan_number (at, &unused);
    } else {
      ++*at;
      return **at == '/';
    }
  }
  return is_plain;
}

static gboolean
skip_formula (const char **at, GString *scratch)
{
  while (gst_row_xml_skip_attribute (at))
    continue;
  return skip (at, "/>") ||
      (skip (at, ">") && gst_row_xml_scan_text (at, scratch) && skip (at, "</f>"));
}

/* From the end of the attributes to the end of the cell. */
static inline gboolean
scan_value (const char **at, GstRowCellValue *value)
{
  gboolean has_content = !skip (at, "/>");

  if (has_content && !skip (at, ">"))
    return FALSE;
  value->has_formula = has_content && skip (at, "<f");
  if (value->has_formula && !skip_formula (at, value->stored))
    return FALSE;
  value->stored->len = 0;
  *value->stored->str = '\0';
  if (!has_content)
    return TRUE;
  value->has_value = TRUE;
  if (skip (at, "<v>"))
    return gst_row_xml_scan_text (at, value->stored) && skip (at, "</v></c>");
  if (skip (at, "<is>")) {
    value->type = GST_ROW_CELL_TYPE_INLINE;
    return gst_row_xml_scan_string (at, value->stored) && skip (at, "</is></c>");
  }
  value->has_value = FALSE;
  return skip (at, "</c>");
}

/* Gives @row its number, which must be above the one that it has. */
static inline gboolean
scan_row_attributes (const char **at, GstRowSheetCell *row)
{
  guint number = 0;

  row->is_in_hidden_row = FALSE;
  while (**at == ' ') {
    if (skip (at, " r=\"")) {
      if (!scan_number (at, &number))
        return FALSE;
    } else if (skip (at, " hidden=\"1\"") || skip (at, " hidden=\"true\"")) {
      row->is_in_hidden_row = TRUE;
    } else if (!gst_row_xml_skip_attribute (at)) {
      return FALSE;
    }
  }
  if (number <= row->row || number > GST_ROW_SHEET_MAX_ROWS)
    return FALSE;
  row->row = number;
  return TRUE;
}

/* Empty cells are given too: the last one tells the parser where the piece ends. */
static inline gboolean
scan_cells (const char **at, GstRowSheetCell row, const GstRowWorkbook *book,
    GString *scratch, GstRowXmlItems *out)
{
  g_autoptr (GError) error = NULL;

  for (guint last = 0; skip (at, "<c");) {
    GstRowCellValue value = { scratch };
    GstRowSheetCell *cell =
        (GstRowSheetCell *) gst_row_block_reserve (&out->items, sizeof *cell);
    guint column = last + 1;

    *cell = row;
    if (!scan_cell_attributes (at, &value, &column) || column <= last ||
        column > GST_ROW_SHEET_MAX_COLUMNS || !scan_value (at, &value) ||
        !gst_row_cell_value_convert (&value, book, &out->text, cell, &error))
      return FALSE;
    cell->column = column - 1;
    out->items->size += sizeof *cell;
    last = column;
  }
  return skip (at, "</row>");
}

gboolean
gst_row_sheet_scan (const char *at, const char *end, gconstpointer book, GString *scratch,
    GstRowXmlItems *out)
{
  GstRowSheetCell row = { 0 };
  gsize size_before_row = 0;

  while (at < end) {
    size_before_row = out->items->size;
    gst_row_xml_skip_space (&at);
    if (!skip (&at, "<row") || !scan_row_attributes (&at, &row))
      return FALSE;
    if (!skip (&at, "/>") &&
        !(skip (&at, ">") && scan_cells (&at, row, book, scratch, out)))
      return FALSE;
  }
  gst_row_sheet_cells_look_up (
      (GstRowSheetCell *) out->items->data, out->items->size / sizeof row, book);
  return out->items->size > size_before_row;
}
