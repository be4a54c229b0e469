/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/xlsx/sheet-table.h"

#include "formats/csv/csv-titles.h"
#include "formats/input-header.h"

#define MAX_SAMPLE_SIZE ((gsize) 16 << 20)

/* The first rows that are not blank. */
typedef struct {
  GstRowSheetRow rows[GST_ROW_CSV_SAMPLE_ROWS];
  GstRowCsvSample sample;
  guint last_number; /* of any row so far */
  gboolean has_ended;
} Head;

static void
clear_head (Head *self)
{
  for (guint i = 0; i < G_N_ELEMENTS (self->rows); i++)
    gst_row_sheet_row_clear (&self->rows[i]);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Head, clear_head)

/* The rows all get one width, as when a spreadsheet saves CSV. */
static void
make_records (Head *self)
{
  guint width = 0;

  for (guint i = 0; i < self->sample.n_rows; i++)
    width = MAX (width, self->rows[i].n_cells);
  for (guint i = 0; i < self->sample.n_rows; i++) {
    GstRowSheetRow *row = &self->rows[i];

    gst_row_sheet_row_widen (row, width);
    self->sample.rows[i].record =
        (GstRowRecord){ row->text->data, (const guint32 *) row->spans->data,
          { width, GST_ROW_FORM_SPANS }, row->text->size };
  }
}

static gboolean
read_head (Head *self, GstRowSheetRows *rows, gint64 n_skipped, GCancellable *cancellable,
    GError **error)
{
  GstRowCsvSample *sample = &self->sample;
  gint64 above = n_skipped;
  gsize size = 0;

  while (sample->n_rows < GST_ROW_CSV_SAMPLE_ROWS && size < MAX_SAMPLE_SIZE) {
    GstRowSheetRow *row = &self->rows[sample->n_rows];
    guint first, end;

    if (row->text == NULL)
      gst_row_sheet_row_init (row);
    self->has_ended = !gst_row_sheet_rows_next (rows, row, cancellable, error);
    if (self->has_ended)
      break;
    self->last_number = row->number;
    if (row->number <= n_skipped || !gst_row_sheet_row_find_filled (row, &first, &end))
      continue;
    sample->rows[sample->n_rows++] =
        (GstRowCsvSampleRow){ .n_filled = end, .follows_blank = row->number > above + 1 };
    above = row->number;
    size += row->text->size;
  }
  make_records (self);
  return *error == NULL;
}

static gboolean
find_header (Head *self, const char *name, GError **error)
{
  GstRowCsvSample *sample = &self->sample;

  if (!gst_row_csv_starts_with_header (sample))
    gst_row_csv_find_titles (sample);
  if (sample->titles == GST_ROW_TITLES_UNSURE)
    return gst_row_csv_fail_on_titles ((GstRowPlace){ name, self->rows[0].number, TRUE },
        self->rows[sample->header].number, error);
  if (!gst_row_csv_has_subheadings (sample))
    return TRUE;
  gst_row_set_error (error, FORMAT,
      "this seems to be a second row of the header.\n"
      "Set {skip-lines=%u} and give the names in {columns}, "
      "or set {skip-lines=%u} if it is data.",
      self->rows[sample->header + 1].number - 1, self->rows[sample->header].number - 1);
  return gst_row_error_locate (
      error, (GstRowPlace){ name, self->rows[sample->header + 1].number, TRUE }, ": ");
}

static void
cover (GstRowSheetTable *table, const GstRowSheetRow *row)
{
  guint first, end;

  if (!gst_row_sheet_row_find_filled (row, &first, &end))
    return;
  table->first_column = table->end_column > 0 ? MIN (table->first_column, first) : first;
  table->end_column = MAX (table->end_column, end);
}

static gboolean
read_rest (GstRowSheetTable *table, GstRowSheetRows *rows, GCancellable *cancellable,
    GError **error)
{
  g_auto (GstRowSheetRow) row = { 0 };

  gst_row_sheet_row_init (&row);
  while (gst_row_sheet_rows_next (rows, &row, cancellable, error))
    cover (table, &row);
  return *error == NULL;
}

gboolean
gst_row_sheet_find_table (const GstRowSheetSource *source,
    const GstRowCsvOptions *options, gboolean wants_merged, GstRowSheetTable *table,
    GCancellable *cancellable, GError **error)
{
  g_autoptr (GstRowSheetRows) rows = gst_row_sheet_rows_new (source, error);
  g_autoptr (GError) later = NULL;
  g_auto (Head) head = { 0 };
  const GstRowSheetLayout *layout;

  *table = (GstRowSheetTable){ 0 };
  if (rows == NULL || !read_head (&head, rows, source->n_skipped, cancellable, error))
    return FALSE;
  if (head.last_number < source->n_skipped)
    return gst_row_header_fail_skipping (
        (GstRowPlace){ source->name, head.last_number + 1, TRUE }, error);
  if (options->header && options->skip_lines == GST_ROW_SKIP_LINES_AUTO &&
      head.sample.n_rows > 0 && !find_header (&head, source->name, error))
    return FALSE;

  table->has_titles = head.sample.header > 0;
  if (options->header && head.sample.n_rows > 0)
    table->header_row = head.rows[head.sample.header].number;
  table->first_row = MAX (table->header_row, source->n_skipped) + 1;
  for (guint i = head.sample.header; i < head.sample.n_rows; i++)
    cover (table, &head.rows[i]);
  if (!options->header && options->empty_rows == GST_ROW_EMPTY_ROWS_KEEP &&
      head.last_number >= table->first_row)
    table->end_column = MAX (table->end_column, 1);

  /* A bad row is an error when it is used, unless it hides the merged ranges. */
  layout = gst_row_sheet_rows_get_layout (rows);
  if (!head.has_ended &&
      (wants_merged || layout->dimension.first_column != table->first_column ||
          layout->dimension.end_column != table->end_column) &&
      !read_rest (table, rows, cancellable, wants_merged ? error : &later) &&
      wants_merged)
    return FALSE;
  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return FALSE;
  if (wants_merged)
    table->merged = g_array_ref (layout->merged);
  return TRUE;
}
