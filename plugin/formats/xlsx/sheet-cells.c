/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/xlsx/sheet-cells.h"

#include "formats/xlsx/rich-text.h"
#include "formats/xlsx/sheet-scan.h"

#define MAX_MERGED_RANGES (4 << 20)

/* Of the elements within sheetData. */
enum {
  DEPTH_DATA = 2,
  DEPTH_ROW,
  DEPTH_CELL,
  DEPTH_VALUE
};

struct _GstRowSheetCells {
  GstRowXml parent;
  const GstRowWorkbook *book;
  const char *name;
  gint64 n_skipped;
  GstRowXmlPieces *pieces;
  GstRowXmlItems found;
  GstRowSheetLayout layout;
  GError *error;

  gboolean is_in_data;
  gboolean is_in_cell;
  gboolean is_numbered; /* the row has a number of its own, and takes none from a cell */
  gboolean is_hidden;
  guint row;
  guint declared_row;       /* the latest number that a row's tag had */
  guint column;             /* of the latest cell within that tag, from 1 */
  guint cell_row, cell_end; /* the row and the column of the latest cell of all */
  GstRowCellValue value;
  GstRowRichText inline_text;
};

/* The layout */

/* As in A1:C9, or A1 alone. */
static gboolean
parse_range (const char *text, GstRowSheetRange *range)
{
  g_auto (GStrv) corners = g_strsplit (text != NULL ? text : "", ":", 2);
  guint columns[2] = { 0 }, rows[2] = { 0 };

  for (guint i = 0; i < 2 && corners[0] != NULL; i++) {
    const char *at = corners[corners[1] != NULL ? i : 0];

    columns[i] = gst_row_sheet_read_column (&at);
    if (!gst_row_xml_parse_index (at, &rows[i]))
      return FALSE;
  }
  if (columns[0] == 0 || columns[0] > columns[1] || rows[0] == 0 || rows[0] > rows[1] ||
      columns[1] > GST_ROW_SHEET_MAX_COLUMNS || rows[1] > GST_ROW_SHEET_MAX_ROWS)
    return FALSE;
  *range = (GstRowSheetRange){ rows[0], rows[1] + 1, columns[0] - 1, columns[1] };
  return TRUE;
}

static gboolean
start_layout (
    GstRowSheetCells *self, const char *name, const char **attributes, GError **error)
{
  GstRowSheetLayout *layout = &self->layout;
  GstRowSheetRange range;
  guint first, last;

  if (g_str_equal (name, "dimension")) {
    parse_range (gst_row_xml_find (attributes, "ref"), &layout->dimension);
  } else if (g_str_equal (name, "col") && gst_row_xml_is_set (attributes, "hidden") &&
      gst_row_xml_parse_index (gst_row_xml_find (attributes, "min"), &first) &&
      gst_row_xml_parse_index (gst_row_xml_find (attributes, "max"), &last)) {
    last = MIN (last, GST_ROW_SHEET_MAX_COLUMNS);
    if (first > 0 && first <= last)
      memset (layout->is_column_hidden + first - 1, TRUE, last - first + 1);
  } else if (g_str_equal (name, "mergeCell") &&
      parse_range (gst_row_xml_find (attributes, "ref"), &range)) {
    g_array_append_val (layout->merged, range);
  }
  return layout->merged->len <= MAX_MERGED_RANGES ||
      gst_row_fail (error, LIMIT,
          "{input:%s} has more than %d merged ranges, which is the limit.\n"
          "Save the sheet as CSV.",
          self->name, MAX_MERGED_RANGES);
}

/* Rows and cells */

static gboolean
move_to_row (GstRowSheetCells *self, guint number, GError **error)
{
  if (number < self->cell_row || number > MAX (GST_ROW_SHEET_MAX_ROWS, self->row + 1))
    return gst_row_xml_fail (&self->parent, "a row is out of order or of range", error);
  self->row = number;
  return TRUE;
}

/* Some writers repeat a row's tag for each of its cells, or give all rows one number. The
 * cells then say where they are. */
static gboolean
start_row (GstRowSheetCells *self, const char **attributes, GError **error)
{
  guint number;

  if (!gst_row_xml_parse_index (gst_row_xml_find (attributes, "r"), &number))
    number = 0;
  self->column = 0;
  self->is_hidden = gst_row_xml_is_set (attributes, "hidden");
  self->is_numbered = number > 0 && number != self->declared_row;
  self->declared_row = number;
  return move_to_row (self, self->is_numbered ? number : self->row + 1, error);
}

/* A reference without letters, such as "0", says nothing. */
static gboolean
place_cell (GstRowSheetCells *self, const char *reference, GError **error)
{
  guint column = reference != NULL ? gst_row_sheet_read_column (&reference) : 0, row;

  if (column > 0 && !self->is_numbered && gst_row_xml_parse_index (reference, &row) &&
      row > 0 && !move_to_row (self, row, error))
    return FALSE;
  self->column = column > 0 ? column : self->column + 1;
  if (self->column > GST_ROW_SHEET_MAX_COLUMNS ||
      (self->row == self->cell_row && self->column <= self->cell_end))
    return gst_row_xml_fail (&self->parent, "a cell is out of order or of range", error);
  self->cell_row = self->row;
  self->cell_end = self->column;
  return TRUE;
}

static gboolean
start_cell (GstRowSheetCells *self, const char **attributes, GError **error)
{
  GstRowCellValue *value = &self->value;
  const char *type = gst_row_xml_find (attributes, "t");

  *value = (GstRowCellValue){ g_string_truncate (value->stored, 0) };
  if (type != NULL)
    value->type = gst_row_cell_type_parse (type, strlen (type));
  if (!gst_row_xml_parse_index (gst_row_xml_find (attributes, "s"), &value->style))
    value->style = 0;
  if (value->type == GST_ROW_CELL_TYPE_ERROR &&
      !gst_row_xml_parse_index (gst_row_xml_find (attributes, "vm"), &value->metadata))
    value->metadata = 0;
  self->is_in_cell = TRUE;
  return place_cell (self, gst_row_xml_find (attributes, "r"), error);
}

static void
start_value (GstRowSheetCells *self, const char *name)
{
  GstRowCellValue *value = &self->value;

  if (g_str_equal (name, "f")) {
    value->has_formula = TRUE;
  } else if (g_str_equal (name, "is")) {
    /* Where a cell has both, the inline string counts. */
    g_string_truncate (value->stored, 0);
    value->type = GST_ROW_CELL_TYPE_INLINE;
    value->has_value = TRUE;
  } else if (g_str_equal (name, "v") && !value->has_value) {
    self->parent.text = value->stored;
    value->has_value = TRUE;
  }
}

static gboolean
start (GstRowXml *xml, const char *name, const char **attributes, GError **error)
{
  GstRowSheetCells *self = (GstRowSheetCells *) xml;

  if (xml->depth == DEPTH_DATA)
    self->is_in_data = g_str_equal (name, "sheetData");
  if (!self->is_in_data)
    return xml->depth > DEPTH_ROW || start_layout (self, name, attributes, error);

  if (self->is_in_cell && xml->depth == DEPTH_VALUE)
    start_value (self, name);
  else if (self->is_in_cell)
    gst_row_rich_text_start (&self->inline_text, xml, name);
  else if (g_str_equal (name, "c"))
    return xml->depth == DEPTH_CELL
        ? start_cell (self, attributes, error)
        : gst_row_xml_fail (xml, "a cell stands outside of a row", error);
  else if (xml->depth == DEPTH_ROW)
    return start_row (self, attributes, error);
  return TRUE;
}

static gboolean
locate_cell (const GstRowSheetCells *self, GError **error)
{
  g_autoptr (GString) letters = g_string_new (NULL);

  for (guint rest = self->column; rest > 0; rest = (rest - 1) / 26)
    g_string_prepend_c (letters, (char) ('A' + (rest - 1) % 26));
  gst_row_error_prepend (error, "cell %s%u: ", letters->str, self->row);
  return gst_row_error_locate (error, (GstRowPlace){ self->name, self->row, TRUE }, ", ");
}

static gboolean
end_cell (GstRowSheetCells *self, GError **error)
{
  GstRowSheetCell cell = { self->row, .column = self->column - 1,
    .is_in_hidden_row = self->is_hidden };

  self->is_in_cell = FALSE;
  if (!gst_row_cell_value_convert (
          &self->value, self->book, &self->found.text, &cell, error)) {
    if (self->row > self->n_skipped)
      return locate_cell (self, error);
    g_clear_error (error);
  }
  gst_row_sheet_cells_look_up (&cell, 1, self->book);
  gst_row_block_append (&self->found.items, &cell, sizeof cell);
  return TRUE;
}

static gboolean
end (GstRowXml *xml, const char *name, GError **error)
{
  GstRowSheetCells *self = (GstRowSheetCells *) xml;

  if (self->is_in_cell && xml->depth == DEPTH_CELL)
    return end_cell (self, error);
  if (self->is_in_cell && xml->depth > DEPTH_VALUE) {
    gst_row_rich_text_end (&self->inline_text, name);
  } else if (self->is_in_data && xml->depth == DEPTH_ROW) {
    self->layout.whole_row = self->row;
    gst_row_xml_end_item (xml);
  }
  return TRUE;
}

static gboolean
take_scanned (GstRowXml *xml, GstRowXmlItems *scanned)
{
  GstRowSheetCells *self = (GstRowSheetCells *) xml;
  const GstRowSheetCell *first = (const GstRowSheetCell *) scanned->items->data;
  const GstRowSheetCell *last = first + scanned->items->size / sizeof *first - 1;
  GstRowXmlItems unused = self->found;

  if (first->row <= MAX (self->row, self->declared_row))
    return FALSE;
  self->layout.whole_row = self->declared_row = self->cell_row = self->row = last->row;
  self->cell_end = last->column + 1;
  self->found = *scanned;
  *scanned = unused;
  return TRUE;
}

GstRowSheetCells *
gst_row_sheet_cells_new (const GstRowWorkbook *book, const GstRowSheet *sheet,
    const char *name, gint64 n_skipped, GError **error)
{
  static const GstRowXmlScanner scanner = { "</row>", gst_row_sheet_scan, take_scanned };
  GstRowSheetCells *self = g_new (GstRowSheetCells, 1);

  *self = (GstRowSheetCells){ { start, end }, book, name, n_skipped,
    gst_row_xml_pieces_new (&self->parent, &scanner, book),
    { gst_row_block_new (256), gst_row_block_new (256) } };
  self->layout.merged = g_array_new (FALSE, FALSE, sizeof (GstRowSheetRange));
  self->inline_text.out = self->value.stored = g_string_new (NULL);
  if (!gst_row_xml_open (&self->parent, book->parts, sheet->path, error))
    g_clear_pointer (&self, gst_row_sheet_cells_free);
  return self;
}

void
gst_row_sheet_cells_free (GstRowSheetCells *self)
{
  gst_row_xml_pieces_free (self->pieces);
  gst_row_xml_clear (&self->parent);
  gst_row_owner_unref (self->found.items);
  gst_row_owner_unref (self->found.text);
  g_array_unref (self->layout.merged);
  g_string_free (self->value.stored, TRUE);
  g_clear_error (&self->error);
  g_free (self);
}

gboolean
gst_row_sheet_cells_next (GstRowSheetCells *self, GstRowSheetCellRun *run,
    GCancellable *cancellable, GError **error)
{
  GstRowXmlItems *found = &self->found;

  found->items->size = found->text->size = 0;
  while (found->items->size == 0 && self->error == NULL && !self->parent.has_ended)
    gst_row_xml_pieces_step (self->pieces, cancellable, &self->error);
  run->next = (const GstRowSheetCell *) found->items->data;
  run->end = run->next + found->items->size / sizeof *run->next;
  run->text = found->text->data;
  if (run->next == run->end && self->error != NULL)
    g_propagate_error (error, g_error_copy (self->error));
  return run->next < run->end;
}

const GstRowSheetLayout *
gst_row_sheet_cells_get_layout (const GstRowSheetCells *self)
{
  return &self->layout;
}
