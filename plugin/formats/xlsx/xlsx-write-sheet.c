/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/xlsx/xlsx-write-sheet.h"

#include "base/count.h"
#include "base/error.h"
#include "formats/xlsx/xlsx-write-part.h"
#include "formats/xlsx/xlsx-write-restyle.h"
#include "formats/xlsx/xlsx-write-text.h"
#include "formats/xlsx/xlsx-write-value.h"
#include "row/highlights.h"
#include "spill/budget.h"

/* Excel's limits. The messages repeat them. */
#define MAX_ROWS 1048576
#define MAX_COLUMNS 16384
#define MAX_CELL_UNITS 32767

/* In characters. */
#define MIN_WIDTH 4
#define MAX_WIDTH 60
#define MARGIN 2

#define FLUSH_SIZE ((gsize) 240 << 10)

#define FROZEN_HEADER \
  "<pane ySplit=\"1\" topLeftCell=\"A2\" activePane=\"bottomLeft\" state=\"frozen\"/>" \
  "<selection pane=\"bottomLeft\"/>"

typedef struct {
  char letters[sizeof "XFD"];
  gsize width;
} Column;

struct _GstRowSheetWriter {
  GstRowXlsxStyleTable styles;
  gboolean has_header;
  GstRowSchema *schema; /* the latest, or NULL */
  Column *columns;
  guint n_columns;
  GstRowHighlights highlights;

  guint n_rows;               /* with the header */
  char row[sizeof "1048576"]; /* the number of the one that is being written */
  GstRowBlock *xml;           /* that is not in the file yet */
  GstRowBlock *scratch;
  char *temp_dir;
  GstRowTempFile *file;
  guint64 file_size;
};

/* Cells */

/* Writes @number with the @base digits from @first on. Letters have no digit for zero. */
static void
spell (char *text, guint number, char first, guint base)
{
  char *at = text;

  do {
    number -= first == 'A';
    *at++ = (char) (first + number % base);
    number /= base;
  } while (number > 0);
  *at = '\0';
  g_strreverse (text);
}

/* Leaves the tag open. */
static void
start_cell (GstRowSheetWriter *self, const Column *column, guint style)
{
  char digits[sizeof "4294967295"];

  gst_row_xlsx_put (&self->xml, "<c r=\"");
  gst_row_xlsx_put (&self->xml, column->letters);
  gst_row_xlsx_put (&self->xml, self->row);
  if (style != 0) {
    spell (digits, style, '0', 10);
    gst_row_xlsx_put (&self->xml, "\" s=\"");
    gst_row_xlsx_put (&self->xml, digits);
  }
  gst_row_xlsx_put (&self->xml, "\"");
}

/* Ends the cell with what is not text, and returns its width. */
static gsize
write_value (GstRowCell cell, GstRowXlsxStored stored, GstRowBlock **out)
{
  char days[G_ASCII_DTOSTR_BUF_SIZE];

  if (stored.store == GST_ROW_XLSX_STORE_BOOLEAN) {
    gst_row_xlsx_put (out,
        g_ascii_tolower (*cell.bytes) == 't' ? " t=\"b\"><v>1</v></c>"
                                             : " t=\"b\"><v>0</v></c>");
    return strlen ("FALSE");
  }
  gst_row_xlsx_put (
      out, stored.store == GST_ROW_XLSX_STORE_ERROR ? " t=\"e\"><v>" : "><v>");
  if (stored.store == GST_ROW_XLSX_STORE_DATE)
    gst_row_xlsx_put (out, g_ascii_dtostr (days, sizeof days, stored.days));
  else
    gst_row_block_append (out, cell.bytes, cell.size);
  gst_row_xlsx_put (out, "</v></c>");
  if (stored.show == GST_ROW_XLSX_SHOW_TIME_MILLISECONDS ||
      stored.show == GST_ROW_XLSX_SHOW_ELAPSED_MILLISECONDS)
    return cell.size + strlen ("00");
  return stored.show == GST_ROW_XLSX_SHOW_MILLISECONDS
      ? strlen ("2025-03-31 12:00:00.500")
      : cell.size;
}

static gboolean
fail_on_long_cell (
    const GstRowSheetWriter *self, guint column, gsize n_units, GError **error)
{
  g_autofree char *length = gst_row_count_describe (n_units, "character");

  gst_row_set_error (error, LIMIT,
      "the cell %s%s would have %s, and Excel holds 32,767.\n"
      "Write CSV or Parquet instead, or leave the column out.",
      self->columns[column].letters, self->row, length);
  return gst_row_error_name_column (error, self->schema->columns[column].name);
}

static gboolean
write_cell (GstRowSheetWriter *self, guint index, GstRowCell cell,
    const GstRowColumn *source, GstRowXlsxLook look, GError **error)
{
  GstRowXlsxStored stored = gst_row_cell_is_null (cell)
      ? (GstRowXlsxStored){ GST_ROW_XLSX_STORE_NOTHING }
      : gst_row_xlsx_choose_storage (cell, source);
  Column *column = &self->columns[index];
  GstRowXlsxExtent extent;

  if (stored.store == GST_ROW_XLSX_STORE_NOTHING && look == GST_ROW_XLSX_LOOK_PLAIN)
    return TRUE;
  start_cell (
      self, column, gst_row_xlsx_style_table_use (&self->styles, look, stored.show));
  if (stored.store == GST_ROW_XLSX_STORE_NOTHING) {
    gst_row_xlsx_put (&self->xml, "/>");
    return TRUE;
  }
  if (stored.store != GST_ROW_XLSX_STORE_TEXT) {
    extent.width = write_value (cell, stored, &self->xml);
  } else {
    cell = gst_row_cell_plain (cell, &self->scratch);
    extent = gst_row_xlsx_text_measure (cell);
    if (extent.n_units > MAX_CELL_UNITS)
      return fail_on_long_cell (self, index, extent.n_units, error);
    gst_row_xlsx_put (&self->xml, " t=\"inlineStr\"><is>");
    gst_row_xlsx_text_write (cell, &self->xml);
    gst_row_xlsx_put (&self->xml, "</is></c>");
  }
  /* Bold letters are wider. */
  if (look == GST_ROW_XLSX_LOOK_HEADER)
    extent.width += extent.width / 8;
  column->width = MAX (column->width, extent.width);
  return TRUE;
}

/* Rows */

static void
start_row (GstRowSheetWriter *self, guint number)
{
  spell (self->row, number, '0', 10);
  gst_row_xlsx_put (&self->xml, "<row r=\"");
  gst_row_xlsx_put (&self->xml, self->row);
  gst_row_xlsx_put (&self->xml, "\">");
}

static gboolean
start_next_row (GstRowSheetWriter *self, GError **error)
{
  if (self->n_rows == MAX_ROWS)
    return gst_row_fail (error, LIMIT,
        "the output reaches row 1,048,577%s, and a sheet of Excel holds 1,048,576.\n"
        "Write CSV or Parquet instead, or keep fewer rows.",
        self->has_header ? " with its header" : "");
  start_row (self, ++self->n_rows);
  return TRUE;
}

static GstRowXlsxLook
choose_look (GstRowHighlight highlight, GstRowMarkKind mark)
{
  if (highlight == GST_ROW_HIGHLIGHT_ADDED)
    return GST_ROW_XLSX_LOOK_ADDED;
  if (highlight == GST_ROW_HIGHLIGHT_REMOVED)
    return GST_ROW_XLSX_LOOK_REMOVED;
  return mark == GST_ROW_MARK_CHANGED || mark == GST_ROW_MARK_STRESSED
      ? GST_ROW_XLSX_LOOK_CHANGED
      : GST_ROW_XLSX_LOOK_PLAIN;
}

/* Without the label, a program would take the old values for a row of the result. */
static gboolean
shows_old_values (const GstRowSheetWriter *self)
{
  gboolean has_label = FALSE, has_change = FALSE;

  for (guint i = 0; i < self->n_columns; i++) {
    has_label |= self->highlights.marks[i].kind == GST_ROW_MARK_LABEL;
    has_change |= self->highlights.marks[i].kind == GST_ROW_MARK_CHANGED;
  }
  return has_label && has_change;
}

static gboolean
write_old_values (GstRowSheetWriter *self, const GstRowView *view,
    const GstRowRecord *parts, GError **error)
{
  if (!start_next_row (self, error))
    return FALSE;
  for (guint i = 0; i < self->n_columns; i++) {
    const GstRowMark *mark = &self->highlights.marks[i];
    const gboolean is_changed = mark->kind == GST_ROW_MARK_CHANGED;

    if (mark->kind != GST_ROW_MARK_NONE &&
        !write_cell (self, i,
            is_changed || mark->kind == GST_ROW_MARK_LABEL
                ? mark->value
                : gst_row_view_cell (view, parts, i),
            &view->schema->columns[i],
            is_changed ? GST_ROW_XLSX_LOOK_OLD_VALUE : GST_ROW_XLSX_LOOK_OLD_ROW, error))
      return FALSE;
  }
  gst_row_xlsx_put (&self->xml, "</row>");
  return TRUE;
}

static gboolean
write_row (
    GstRowSheetWriter *self, GstRowView *view, const GstRowRecord *parts, GError **error)
{
  const GstRowHighlight highlight =
      gst_row_highlights_read (&self->highlights, view, parts);
  gsize start;

  if (!start_next_row (self, error))
    return FALSE;
  start = self->xml->size;
  for (guint i = 0; i < view->schema->n_columns; i++)
    if (!write_cell (self, i, gst_row_view_cell (view, parts, i),
            &view->schema->columns[i],
            choose_look (highlight, self->highlights.marks[i].kind), error))
      return FALSE;
  /* Programs overlook a row without cells, so a row of nulls gets a blank one. */
  if (self->xml->size == start) {
    start_cell (self, &(Column){ "A" }, 0);
    gst_row_xlsx_put (&self->xml, "/>");
  }
  gst_row_xlsx_put (&self->xml, "</row>");
  return highlight != GST_ROW_HIGHLIGHT_CHANGED || !shows_old_values (self) ||
      write_old_values (self, view, parts, error);
}

static gboolean
write_header (GstRowSheetWriter *self, GError **error)
{
  start_row (self, 1);
  for (guint i = 0; i < self->n_columns; i++) {
    const char *name = self->schema->columns[i].name;

    if (!write_cell (self, i, (GstRowCell){ name, strlen (name), GST_ROW_SPELLING_TEXT },
            &(GstRowColumn){ .type = GST_ROW_COLUMN_TYPE_TEXT }, GST_ROW_XLSX_LOOK_HEADER,
            error))
      return FALSE;
  }
  gst_row_xlsx_put (&self->xml, "</row>");
  return TRUE;
}

/* The sheet */

static gboolean
follow_schema (GstRowSheetWriter *self, GstRowSchema *schema, GError **error)
{
  if (schema->n_columns > MAX_COLUMNS) {
    g_autofree char *count = gst_row_count_describe (schema->n_columns, "column");

    return gst_row_fail (error, LIMIT,
        "the output has %s, and a sheet of Excel holds 16,384.\n"
        "Write CSV or Parquet instead, or keep fewer columns.",
        count);
  }
  if (!gst_row_schema_replace (&self->schema, schema))
    return TRUE;
  self->columns = g_renew (Column, self->columns, schema->n_columns);
  for (guint i = self->n_columns; i < schema->n_columns; i++) {
    self->columns[i].width = MIN_WIDTH;
    spell (self->columns[i].letters, i + 1, 'A', 26);
  }
  self->n_columns = schema->n_columns;
  return TRUE;
}

static gboolean
flush (GstRowSheetWriter *self, GError **error)
{
  gsize size = self->xml->size;
  guint64 offset;

  self->file_size += size;
  self->xml->size = 0;
  return gst_row_temp_file_extend (self->file, size, &offset, error) &&
      gst_row_temp_file_write (self->file, offset, self->xml->data, size, error);
}

gboolean
gst_row_sheet_writer_add (GstRowSheetWriter *self, GstRowView *view,
    const GstRowRecord *records, guint n_rows, GError **error)
{
  if (!follow_schema (self, view->schema, error))
    return FALSE;
  for (gsize i = 0; i < n_rows; i++)
    if (!write_row (self, view, records + i * view->n_parts, error) ||
        (self->xml->size >= FLUSH_SIZE && !flush (self, error)))
      return FALSE;
  return TRUE;
}

/* Excel insists on this order of the elements, and refuses an empty <cols>. */
static GString *
describe_layout (const GstRowSheetWriter *self)
{
  GString *xml =
      g_string_new (GST_ROW_XLSX_DECLARATION "<worksheet " GST_ROW_XLSX_MAIN_XMLNS ">");

  if (self->n_columns == 0)
    return xml;
  g_string_append_printf (xml,
      "<dimension ref=\"A1:%s%u\"/>"
      "<sheetViews><sheetView workbookViewId=\"0\">%s</sheetView></sheetViews><cols>",
      self->columns[self->n_columns - 1].letters, MAX (self->n_rows, 1),
      self->has_header ? FROZEN_HEADER : "");
  for (guint i = 0; i < self->n_columns; i++)
    g_string_append_printf (xml,
        "<col min=\"%u\" max=\"%u\" width=\"%u\" customWidth=\"1\"/>", i + 1, i + 1,
        (guint) MIN (self->columns[i].width + MARGIN, MAX_WIDTH));
  return g_string_append (xml, "</cols>");
}

gboolean
gst_row_sheet_writer_finish (GstRowSheetWriter *self, GError **error)
{
  return flush (self, error) && (!self->has_header || write_header (self, error));
}

GstRowReader *
gst_row_sheet_writer_open (const GstRowSheetWriter *self, const char *name,
    GstRowXlsxStyleSheet *styles, GCancellable *cancellable, GError **error)
{
  g_autoptr (GArray) numbers = gst_row_xlsx_style_sheet_add (styles, &self->styles);
  g_autoptr (GString) head = g_string_append (describe_layout (self), "<sheetData>");
  guint64 size = self->file_size;
  g_autoptr (GstRowTempFile) body = gst_row_xlsx_restyle_file (
      self->file, &size, numbers, self->temp_dir, cancellable, error);

  if (body == NULL)
    return NULL;
  gst_row_xlsx_restyle (self->xml->data, self->xml->size, numbers, head);
  return gst_row_xlsx_part_new_around (
      name, head->str, body, size, "</sheetData></worksheet>");
}

GstRowSheetWriter *
gst_row_sheet_writer_new (gboolean has_header, const char *temp_dir)
{
  GstRowSheetWriter *self = g_new0 (GstRowSheetWriter, 1);

  self->has_header = has_header;
  self->n_rows = has_header ? 1 : 0;
  self->xml = gst_row_block_new (0);
  self->scratch = gst_row_block_new (0);
  self->temp_dir = g_strdup (gst_row_choose_temp_dir (temp_dir));
  self->file = gst_row_temp_file_new (self->temp_dir);
  return self;
}

void
gst_row_sheet_writer_free (GstRowSheetWriter *self)
{
  g_clear_pointer (&self->schema, gst_row_schema_unref);
  g_free (self->columns);
  gst_row_highlights_clear (&self->highlights);
  gst_row_owner_unref (self->xml);
  gst_row_owner_unref (self->scratch);
  gst_row_temp_file_unref (self->file);
  g_free (self->temp_dir);
  g_free (self);
}
