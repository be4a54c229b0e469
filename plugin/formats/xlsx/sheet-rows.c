/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/xlsx/sheet-rows.h"

#include "formats/xlsx/cell-value.h"
#include "formats/xlsx/rich-text.h"
#include "row/record.h"

#define MAX_COLUMNS 16384
/* Rows may go on past Excel's last one, but not after a gap. */
#define MAX_ROW_AFTER_GAP 1048576

/* Of the elements within sheetData. */
enum {
  DEPTH_DATA = 2,
  DEPTH_ROW,
  DEPTH_CELL,
  DEPTH_VALUE
};

struct _GstRowSheetRows {
  GstRowXml parent;
  const GstRowWorkbook *book;
  const char *name;
  gint64 n_skipped;
  GstRowWarnings warnings;
  gboolean has_warned;

  gboolean is_in_data;
  gboolean is_in_cell;
  gboolean is_numbered; /* the row says its number, and need not take it from a cell */
  guint last_number;    /* of the row before */
  guint column;         /* of the latest cell, from 1 */
  GstRowSheetRow row;
  GstRowCellValue value;
  GstRowRichText inline_text;
  GstRowBlock *scratch;
};

/* Such as AB12. */
static char *
name_cell (const GstRowSheetRows *self)
{
  GString *name = g_string_new (NULL);

  for (guint rest = self->column; rest > 0; rest = (rest - 1) / 26)
    g_string_prepend_c (name, (char) ('A' + (rest - 1) % 26));
  g_string_append_printf (name, "%u", self->row.number);
  return g_string_free (name, FALSE);
}

static gboolean
set_row_number (GstRowSheetRows *self, const char *text, GError **error)
{
  guint *number = &self->row.number;

  self->is_numbered = text != NULL;
  *number = self->last_number + 1;
  return ((text == NULL || gst_row_xml_parse_index (text, number)) &&
             *number > self->last_number &&
             *number <= MAX (MAX_ROW_AFTER_GAP, self->last_number + 1)) ||
      gst_row_xml_fail (&self->parent, "a row is out of order or of range", error);
}

static gboolean
place_cell (GstRowSheetRows *self, const char *reference, GError **error)
{
  guint column = 0;

  for (; reference != NULL && g_ascii_isalpha (*reference) && column <= MAX_COLUMNS;
       reference++)
    column = 26 * column + (g_ascii_toupper (*reference) - 'A' + 1);
  if (reference == NULL)
    column = self->column + 1;
  if (column <= self->column || column > MAX_COLUMNS)
    return gst_row_xml_fail (&self->parent, "a cell is out of order or of range", error);
  self->column = column;
  return self->is_numbered || reference == NULL || *reference == '\0' ||
      set_row_number (self, reference, error);
}

static gboolean
start_cell (GstRowSheetRows *self, const char **attributes, GError **error)
{
  GstRowCellValue *value = &self->value;

  *value = (GstRowCellValue){
    .type = gst_row_cell_value_parse_type (gst_row_xml_find (attributes, "t")),
    .stored = g_string_truncate (value->stored, 0),
  };
  if (!gst_row_xml_parse_index (gst_row_xml_find (attributes, "s"), &value->style))
    value->style = 0;
  self->is_in_cell = TRUE;
  return place_cell (self, gst_row_xml_find (attributes, "r"), error);
}

static void
start_value (GstRowSheetRows *self, const char *name)
{
  GstRowCellValue *value = &self->value;

  if (g_str_equal (name, "f")) {
    value->has_formula = TRUE;
  } else if (g_str_equal (name, "is")) {
    /* Where a cell has both, the inline string counts. */
    g_string_truncate (value->stored, 0);
    value->type = gst_row_cell_value_parse_type ("inlineStr");
    value->has_value = TRUE;
  } else if (g_str_equal (name, "v") && !value->has_value) {
    self->parent.text = value->stored;
    value->has_value = TRUE;
  }
}

static gboolean
start (GstRowXml *xml, const char *name, const char **attributes, GError **error)
{
  GstRowSheetRows *self = (GstRowSheetRows *) xml;

  if (self->is_in_cell && xml->depth == DEPTH_VALUE) {
    start_value (self, name);
  } else if (self->is_in_cell) {
    gst_row_rich_text_start (&self->inline_text, xml, name);
  } else if (xml->depth == DEPTH_DATA) {
    self->is_in_data = g_str_equal (name, "sheetData");
  } else if (self->is_in_data && g_str_equal (name, "c")) {
    return xml->depth == DEPTH_CELL
        ? start_cell (self, attributes, error)
        : gst_row_xml_fail (xml, "a cell stands outside of a row", error);
  } else if (self->is_in_data && xml->depth == DEPTH_ROW) {
    self->last_number = self->row.number;
    self->column = self->row.n_cells = 0;
    self->row.line->size = 0;
    return set_row_number (self, gst_row_xml_find (attributes, "r"), error);
  }
  return TRUE;
}

/* A line that starts with a bracket could be taken for JSON. */
static gboolean
needs_quotes (GstRowCell text, gboolean starts_line)
{
  for (const char *at = text.bytes; at < text.bytes + text.size; at++)
    if (*at == ',' || *at == '"' || *at == '\n' || *at == '\r')
      return TRUE;
  return starts_line && (*text.bytes == '{' || *text.bytes == '[');
}

static void
append_cell (GstRowSheetRow *row, guint column, GstRowCell text)
{
  for (guint i = MAX (row->n_cells, 1); i < column; i++)
    gst_row_block_append_byte (&row->line, ',');
  row->n_cells = column;

  if (!needs_quotes (text, column == 1)) {
    gst_row_block_append (&row->line, text.bytes, text.size);
    return;
  }
  gst_row_block_append_byte (&row->line, '"');
  for (guint32 i = 0; i < text.size; i++) {
    if (text.bytes[i] == '"')
      gst_row_block_append_byte (&row->line, '"');
    gst_row_block_append_byte (&row->line, text.bytes[i]);
  }
  gst_row_block_append_byte (&row->line, '"');
}

static gboolean
locate_cell (const GstRowSheetRows *self, GError **error)
{
  g_autofree char *cell = name_cell (self);

  gst_row_error_prepend (error, "cell %s: ", cell);
  return gst_row_error_locate (
      error, (GstRowPlace){ self->name, self->row.number, TRUE }, ", ");
}

static void
warn_of_placeholder (GstRowSheetRows *self)
{
  g_autofree char *cell = name_cell (self);

  self->has_warned = TRUE;
  gst_row_warn (&self->warnings,
      "{input:%s}: the formula in cell %s reads as 0, and may never have been computed.\n"
      "Open the workbook in a spreadsheet program, compute it anew, and save it.",
      self->name, cell);
}

static gboolean
end_cell (GstRowSheetRows *self, GError **error)
{
  GstRowCell text;

  self->is_in_cell = FALSE;
  if (self->row.number <= self->n_skipped)
    return TRUE;
  if (!gst_row_cell_value_get_text (
          &self->value, self->book, &self->scratch, &text, error))
    return locate_cell (self, error);
  if (self->row.line->size + text.size > GST_ROW_MAX_ROW_SIZE) {
    gst_row_set_error (error, LIMIT,
        "the row is longer than %zu MiB, which is the limit.",
        GST_ROW_MAX_ROW_SIZE >> 20);
    return locate_cell (self, error);
  }
  if (!self->has_warned &&
      gst_row_cell_value_may_be_placeholder (&self->value, self->book))
    warn_of_placeholder (self);
  if (text.size > 0)
    append_cell (&self->row, self->column, text);
  return TRUE;
}

static gboolean
end (GstRowXml *xml, const char *name, GError **error)
{
  GstRowSheetRows *self = (GstRowSheetRows *) xml;

  if (self->is_in_cell && xml->depth == DEPTH_CELL)
    return end_cell (self, error);
  if (self->is_in_cell && xml->depth > DEPTH_VALUE)
    gst_row_rich_text_end (&self->inline_text, name);
  else if (self->is_in_data && xml->depth == DEPTH_ROW && self->column > 0)
    gst_row_xml_pause (xml);
  return TRUE;
}

GstRowSheetRows *
gst_row_sheet_rows_new (const GstRowWorkbook *book, const GstRowSheet *sheet,
    const char *name, gint64 n_skipped, GstRowWarnings warnings, GError **error)
{
  g_autoptr (GstRowSheetRows) self = g_new (GstRowSheetRows, 1);

  *self = (GstRowSheetRows){ { start, end }, book, name, n_skipped, warnings };
  self->row.line = gst_row_block_new (256);
  self->scratch = gst_row_block_new (256);
  self->inline_text.out = self->value.stored = g_string_new (NULL);
  return gst_row_xml_open (&self->parent, book->parts, sheet->path, error)
      ? g_steal_pointer (&self)
      : NULL;
}

void
gst_row_sheet_rows_free (GstRowSheetRows *self)
{
  gst_row_xml_clear (&self->parent);
  gst_row_owner_unref (self->row.line);
  gst_row_owner_unref (self->scratch);
  g_string_free (self->value.stored, TRUE);
  g_free (self);
}

const GstRowSheetRow *
gst_row_sheet_rows_next (GstRowSheetRows *self, GCancellable *cancellable, GError **error)
{
  return gst_row_xml_parse (&self->parent, cancellable, error) && !self->parent.has_ended
      ? &self->row
      : NULL;
}
