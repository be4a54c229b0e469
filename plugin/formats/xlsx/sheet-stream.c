/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/xlsx/sheet-stream.h"

#include "base/setting-parse.h"
#include "formats/csv/csv-titles.h"
#include "formats/faults.h"
#include "formats/input-header.h"
#include "formats/xlsx/merged-cells.h"
#include "formats/xlsx/sheet-choice.h"
#include "formats/xlsx/sheet-references.h"
#include "formats/xlsx/sheet-table.h"

/* Of the spans and the text together. */
#define BATCH_SIZE ((gsize) 240 << 10)

typedef struct {
  GstRowStream parent;
  GstRowParts *parts;
  GstRowReadOptions options; /* of its texts, only member and null_text may be used */
  GStrv names;               /* from the columns property */
  GstRowSheetSource source;
  GstRowWorkbook *book;
  GstRowSheetTable table;
  GstRowSchema *schema;
  GstRowSheetRows *rows;
  GstRowMergeFiller *filler; /* or NULL */

  guint number;        /* of the row that is due */
  GstRowSheetRow read; /* that row, or a later one */
  GstRowSheetRow gap;  /* stands for a row that the sheet leaves out */
  gboolean has_read_all;
  gboolean has_met_hidden_row;
} Sheet;

/* The row that is due, or NULL at the end and on an error. */
static GstRowSheetRow *
take_row (Sheet *self, GCancellable *cancellable, GError **error)
{
  GstRowSheetRow *row = &self->read;

  if (!self->has_read_all && row->number < self->number)
    self->has_read_all = !gst_row_sheet_rows_next (self->rows, row, cancellable, error);
  if (*error != NULL ||
      (self->has_read_all &&
          (self->filler == NULL ||
              !gst_row_merge_filler_reaches (self->filler, self->number))))
    return NULL;
  if (row->number != self->number) {
    row = &self->gap;
    gst_row_sheet_row_reset (row, self->number);
  }
  self->number++;
  if (self->filler == NULL ||
      gst_row_merge_filler_fill (self->filler, row, self->source.max_row_size))
    return row;
  gst_row_sheet_fail_on_size (&self->source, row->number, error);
  return NULL;
}

/* The cells of the table's columns. */
static GstRowRecord
get_record (const Sheet *self, GstRowSheetRow *row, guint n_columns)
{
  gst_row_sheet_row_widen (row, self->table.first_column + n_columns);
  return (GstRowRecord){ row->text->data,
    (const guint32 *) row->spans->data + 2 * self->table.first_column,
    { n_columns, GST_ROW_FORM_SPANS }, row->text->size };
}

/* Hidden rows and columns */

static void
notice_hidden_columns (const Sheet *self)
{
  const GstRowSheetLayout *layout = gst_row_sheet_rows_get_layout (self->rows);
  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();
  g_autofree char *first = NULL;
  guint count = 0;

  for (guint i = 0; i < self->schema->n_columns; i++) {
    guint column = self->table.first_column + i;

    if (column >= self->table.end_column || !layout->is_column_hidden[column])
      continue;
    g_strv_builder_add (names, self->schema->columns[i].name);
    if (count++ == 0)
      first = gst_row_quote (self->schema->columns[i].name, -1);
  }
  if (count == 0)
    return;
  gst_row_note_list (&self->options.decoder.findings, "hidden-columns", names);
  if (count == 1)
    gst_row_warn (&self->options.warnings, "{input:%s}: read the hidden column %s too.",
        self->source.name, first);
  else
    gst_row_warn (&self->options.warnings,
        "{input:%s}: read %u hidden columns too, starting with %s.", self->source.name,
        count, first);
}

static void
notice_hidden_row (Sheet *self, guint number)
{
  self->has_met_hidden_row = TRUE;
  gst_row_note_count (&self->options.decoder.findings, "hidden-row", number);
  gst_row_warn (&self->options.warnings,
      "{input:%s}: read hidden or filtered rows too, starting on line %u.",
      self->source.name, number);
}

/* The header */

static gboolean
open_sheet (Sheet *self, GCancellable *cancellable, GError **error)
{
  const GstRowReadOptions *options = &self->options;
  GstRowSheetTable *table = &self->table;

  self->source.book = self->book =
      gst_row_workbook_read (self->parts, cancellable, error);
  if (self->book == NULL)
    return FALSE;
  self->book->trusts_saved_values =
      options->sheet.uncomputed_formulas == GST_ROW_UNCOMPUTED_FORMULAS_SAVED;
  self->source.sheet = gst_row_sheet_choose (
      self->book, options->member, &options->decoder.findings, cancellable, error);
  if (self->source.sheet == NULL ||
      !gst_row_sheet_check_up_to_date (
          self->book, self->source.sheet, cancellable, error))
    return FALSE;
  gst_row_note_text (&options->decoder.findings, "sheet", self->source.sheet->name);
  if (!gst_row_sheet_find_table (&self->source, &options->csv,
          options->sheet.merged_cells == GST_ROW_MERGED_CELLS_FILL, table, cancellable,
          error))
    return FALSE;

  /* Names that reach from column A to the table's end are meant so. Without a header,
   * nothing tells a margin from a column that is empty in this file. */
  if (self->names != NULL &&
      (table->header_row == 0 || g_strv_length (self->names) >= table->end_column))
    table->first_column = 0;
  if (table->merged != NULL)
    self->filler = gst_row_merge_filler_new (table->merged, table->end_column);
  self->rows = gst_row_sheet_rows_new (&self->source, error);
  return self->rows != NULL;
}

static GstRowBatch *
new_batch (const Sheet *self, guint capacity)
{
  GstRowBatch *batch = gst_row_batch_new (self->schema, NULL, capacity);

  batch->never_waits = TRUE;
  gst_row_batch_set_origin (batch,
      &(GstRowOrigin){
          (char *) self->source.name, .line_end = '\n', .has_numbered_records = TRUE });
  return batch;
}

static GstRowBatch *
read_header (Sheet *self, GCancellable *cancellable, GError **error)
{
  const GstRowSheetTable *table = &self->table;
  GstRowCsvOptions *csv = &self->options.csv;
  guint n_columns = table->end_column - table->first_column;
  GstRowRecord header = gst_row_padding;

  if (n_columns == 0)
    gst_row_empty_watch_notice (&csv->empty_watch, self->source.name);
  if (n_columns == 0 && self->names == NULL)
    return NULL;
  for (GstRowSheetRow *row;
       self->number < table->first_row && (row = take_row (self, cancellable, error));)
    if (row->number == table->header_row)
      header = get_record (self, row, n_columns);
  if (*error == NULL)
    self->schema = gst_row_header_new_schema (
        (GstRowPlace){ self->source.name, MAX (table->header_row, 1), TRUE },
        (const char *const *) self->names, &header, n_columns, table->first_column,
        error);
  if (self->schema == NULL)
    return NULL;
  for (guint i = 0; i < self->schema->n_columns; i++)
    self->schema->columns[i].traits = gst_row_csv_choose_traits (csv->null_text);
  self->schema->may_be_title = n_columns == 1 && self->names == NULL && csv->header &&
      csv->skip_lines == GST_ROW_SKIP_LINES_AUTO;

  if (table->header_row > 0)
    gst_row_note_count (
        &self->options.decoder.findings, "header-line", table->header_row);
  if (table->has_titles)
    gst_row_csv_warn_of_titles (
        &self->options.warnings, self->source.name, table->header_row);
  /* Without a header, no row has been read yet, nor what stands before the rows. */
  if (self->read.number == 0 && !self->has_read_all)
    self->has_read_all =
        !gst_row_sheet_rows_next (self->rows, &self->read, cancellable, error);
  notice_hidden_columns (self);
  return *error == NULL ? new_batch (self, 0) : NULL;
}

/* Rows */

static gboolean
check_width (const Sheet *self, guint number, guint first, guint end, GError **error)
{
  guint margin = self->table.first_column;

  if (first >= margin && end - margin <= self->schema->n_columns)
    return TRUE;
  gst_row_set_error (error, FORMAT,
      "too many cells: one stands to the %s of the header.\n"
      "Give its column a name, in the sheet or in {columns}. "
      "If rows stand above the header, set {skip-lines}.",
      first < margin ? "left" : "right");
  return gst_row_error_locate (
      error, (GstRowPlace){ self->source.name, number, TRUE }, ": ");
}

static void
skip_empty_row (const Sheet *self, guint number, GstRowBatch *batch)
{
  if (batch->skipped.count++ > 0 || self->options.csv.is_empty_rows_set)
    return;
  batch->skipped.n_rows_before = batch->n_rows;
  batch->skipped.line = number;
}

static void
mark_nulls (const GstRowRecord *record, const char *null_text)
{
  gsize size = strlen (null_text);

  for (guint i = 0; i < record->shape.n_cells; i++) {
    GstRowCell cell = gst_row_record_cell (record, i);

    if (cell.size == size && memcmp (cell.bytes, null_text, size) == 0)
      gst_row_span_set ((guint32 *) record->bounds, i, 0, 0, GST_ROW_SPELLING_NULL);
  }
}

/* Copies the row's number, spans and text to *@block, which gives way to a new one if it
 * is too small. */
static void
add_row (const Sheet *self, GstRowSheetRow *row, GstRowBatch *batch, GstRowBlock **block)
{
  GstRowRecord record = get_record (self, row, self->schema->n_columns);
  gsize spans_size = gst_row_shape_count_bounds (record.shape) * sizeof (guint32);
  gsize size = sizeof (guint32) + spans_size + ((record.size + 3) & ~(gsize) 3);
  guint32 *number;

  if (*block == NULL || (*block)->capacity - (*block)->size < size) {
    *block = gst_row_block_new (MAX (size, BATCH_SIZE / (*block == NULL ? 1 : 16)));
    gst_row_batch_pin (batch, *block);
    gst_row_owner_unref (*block);
  }
  number = (guint32 *) ((*block)->data + (*block)->size);
  (*block)->size += size;
  *number = row->number;
  record.bounds = memcpy (number + 1, record.bounds, spans_size);
  record.bytes = memcpy ((char *) record.bounds + spans_size, record.bytes, record.size);
  if (self->options.csv.null_text != NULL)
    mark_nulls (&record, self->options.csv.null_text);
  batch->records[batch->n_rows++] = record;
}

/* The bits of GstRowBatch.merged_columns. */
static guint64
find_merged_columns (const Sheet *self)
{
  const GArray *merged = gst_row_sheet_rows_get_layout (self->rows)->merged;
  guint margin = self->table.first_column;
  guint64 columns = 0;

  for (guint i = 0; self->filler == NULL && i < merged->len; i++) {
    const GstRowSheetRange *range = &g_array_index (merged, GstRowSheetRange, i);
    guint first = range->first_column + (range->end_row == range->first_row + 1);

    for (guint column = MAX (first, margin); range->end_row > self->table.first_row &&
         column < MIN (range->end_column, margin + 64);
         column++)
      columns |= G_GUINT64_CONSTANT (1) << (column - margin);
  }
  return columns;
}

static GstRowBatch *
read_rows (Sheet *self, GCancellable *cancellable, GError **error)
{
  guint capacity =
      CLAMP (BATCH_SIZE / (16 * (gsize) self->schema->n_columns), 1, GST_ROW_BULK_DEMAND);
  g_autoptr (GstRowBatch) batch = new_batch (self, capacity);
  const GstRowSheetLayout *layout = gst_row_sheet_rows_get_layout (self->rows);
  GstRowBlock *block = NULL, *first_block = NULL;
  GstRowSheetRow *row;

  while (batch->n_rows < capacity && block == first_block &&
      (row = take_row (self, cancellable, error)) != NULL) {
    guint first, end;

    if (gst_row_sheet_row_find_filled (row, &first, &end)) {
      if (!check_width (self, row->number, first, end, error))
        break;
      if (row->is_hidden && !self->has_met_hidden_row)
        notice_hidden_row (self, row->number);
    } else if (self->options.csv.empty_rows == GST_ROW_EMPTY_ROWS_SKIP) {
      skip_empty_row (self, row->number, batch);
      continue;
    }
    add_row (self, row, batch, &block);
    first_block = first_block != NULL ? first_block : block;
  }
  if (batch->n_rows == 0 && batch->skipped.count == 0)
    return NULL;
  batch->n_expected_rows = layout->dimension.end_row > self->number
      ? layout->dimension.end_row - self->table.first_row
      : 0;
  batch->merged_columns = find_merged_columns (self);
  return g_steal_pointer (&batch);
}

/* An error that comes with a batch follows it. */
static GstRowBatch *
sheet_next (
    GstRowStream *stream, guint max_rows, GCancellable *cancellable, GError **error)
{
  Sheet *self = (Sheet *) stream;

  if (self->schema != NULL)
    return read_rows (self, cancellable, error);
  return open_sheet (self, cancellable, error) ? read_header (self, cancellable, error)
                                               : NULL;
}

static void
drop_workbook (Sheet *self)
{
  g_clear_pointer (&self->rows, gst_row_sheet_rows_free);
  g_clear_pointer (&self->filler, gst_row_merge_filler_free);
  g_clear_pointer (&self->table.merged, g_array_unref);
  g_clear_pointer (&self->book, gst_row_workbook_free);
}

static void
sheet_close (GstRowStream *stream)
{
  Sheet *self = (Sheet *) stream;

  drop_workbook (self);
  self->parts->close (self->parts);
}

static void
sheet_clear (GstRowStream *stream)
{
  Sheet *self = (Sheet *) stream;

  drop_workbook (self);
  self->parts->free (self->parts);
  gst_row_sheet_row_clear (&self->read);
  gst_row_sheet_row_clear (&self->gap);
  g_clear_pointer (&self->schema, gst_row_schema_unref);
  g_strfreev (self->names);
  g_free ((char *) self->options.member);
  g_free (self->options.csv.null_text);
  g_ref_string_release ((char *) self->source.name);
}

GstRowStream *
gst_row_sheet_stream_new (
    GstRowParts *parts, const GstRowReadOptions *options, GError **error)
{
  static const GstRowStreamClass klass = { sheet_next, sheet_close, sheet_clear };
  g_autoptr (GstRowStream) stream = gst_row_stream_new (&klass, sizeof (Sheet));
  g_autofree char *name = g_strjoin ("#", parts->name, options->member, NULL);
  Sheet *self = (Sheet *) stream;

  self->parts = parts;
  self->options = *options;
  self->options.member = g_strdup (options->member);
  self->options.csv.null_text = g_strdup (options->csv.null_text);
  self->source.name = g_ref_string_new (name);
  self->source.n_skipped = MAX (options->csv.skip_lines, 0);
  self->number = 1;
  gst_row_sheet_row_init (&self->read);
  gst_row_sheet_row_init (&self->gap);
  if (!gst_row_csv_check_skip_lines (options->csv.skip_lines, error) ||
      !gst_row_parse_max_row_size (
          options->decoder.max_row_size, &self->source.max_row_size, error) ||
      (options->csv.columns != NULL &&
          !(self->names = gst_row_parse_names (options->csv.columns, "columns", error))))
    return NULL;
  return gst_row_fault_filter_new (g_steal_pointer (&stream), name,
      options->decoder.warnings, options->decoder.findings);
}
