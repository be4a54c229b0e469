/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/parquet/portion.h"

#include "formats/arrow/arrow-column.h"
#include "row/batch-builder.h"

/* A slab of about this size stays in the cache with its rows, and its block is recycled.
 * One of few rows would spend its time on setting up the columns. */
#define SLAB_SIZE ((gsize) 112 << 10)
#define ENOUGH_ROWS 256

/* What a cell takes in a slab beside its text, and what it is likely to take at most. */
#define CELL_SIZE 4
#define LIKELY_CELL_SIZE 32

/* A page has whole rows, and its size is a signed 32-bit number. */
#define MAX_ROW_SIZE ((guint64) 1 << 30)

#define PREFETCH_ROWS 8

typedef GstRowParquetPortion Portion;

GstRowParquetPortion *
gst_row_parquet_portion_new (
    GstRowBatch *batch, GstRowView *view, guint start, guint64 first)
{
  Portion *self = g_new0 (Portion, 1);

  self->batch = gst_row_batch_new (view != NULL ? view->schema : batch->schema, view, 0);
  gst_row_batch_pin (self->batch, batch);
  self->batch->records =
      batch->records + (gsize) start * gst_row_batch_count_parts (self->batch);
  self->batch->n_rows = batch->n_rows - start;
  self->first = first;
  return self;
}

void
gst_row_parquet_portion_free (gpointer portion)
{
  Portion *self = portion;

  gst_row_batch_unref (self->batch);
  g_clear_pointer (&self->view, gst_row_view_unref);
  g_free (self->places);
  g_free (self);
}

GstRowParquetPortion *
gst_row_parquet_portion_split (GstRowParquetPortion *self, guint n_rows)
{
  Portion *head =
      gst_row_parquet_portion_new (self->batch, self->batch->view, 0, self->first);
  const guint n_left = self->batch->n_rows - n_rows;
  GstRowBatch *batch = self->batch;

  head->batch->n_rows = n_rows;
  batch->records += (gsize) n_rows * gst_row_batch_count_parts (batch);
  batch->n_rows = n_left;
  self->first += n_rows;
  if (self->view != NULL) {
    const gsize size = self->view->n_parts * sizeof *self->places;

    head->view = gst_row_view_ref (self->view);
    head->places = g_memdup2 (self->places, n_rows * size);
    memmove (self->places, (char *) self->places + n_rows * size, n_left * size);
  }
  return head;
}

/* The place has no input if it is unknown, as for an outer join's padding. */
static GstRowPlace
trace (const Portion *self, guint row, guint part)
{
  const GstRowBatch *batch = self->batch;
  const GstRowRecord *record;
  GstRowPlace place = { 0 };

  if (part == GST_ROW_NO_PART)
    return place;
  if (self->view != NULL)
    return self->places[(gsize) row * self->view->n_parts + part];
  record = &batch->records[(gsize) row * gst_row_batch_count_parts (batch) + part];
  if (record->shape.form != GST_ROW_FORM_PADDING)
    gst_row_batch_trace (batch, record, 1, &place);
  return place;
}

void
gst_row_parquet_portion_detach (GstRowParquetPortion *self)
{
  g_autoptr (GstRowBuilder) builder = gst_row_builder_new ();
  g_autoptr (GstRowBatch) batch = self->batch;
  GstRowView *view = batch->view != NULL ? gst_row_view_ref (batch->view)
                                         : gst_row_view_new (batch->schema, 1, NULL);
  GstRowPlace *places = g_new (GstRowPlace, (gsize) batch->n_rows * view->n_parts);
  GstRowPlace *place = places;

  for (guint row = 0; row < batch->n_rows; row++) {
    gst_row_builder_add_viewed (
        builder, view, batch->records + (gsize) row * view->n_parts);
    for (guint part = 0; part < view->n_parts; part++, place++) {
      *place = trace (self, row, part);
      place->input = g_intern_string (place->input);
    }
  }
  self->batch = gst_row_builder_finish (builder, batch->schema);
  self->places = places;
  self->view = view;
}

/* The rows of a join's table lie anywhere, so this also loads them. */
guint
gst_row_parquet_portion_measure (
    const GstRowParquetPortion *self, gsize max_size, gsize *size)
{
  const GstRowBatch *batch = self->batch;
  const guint n_parts = gst_row_batch_count_parts (batch);
  const gsize least = (gsize) batch->schema->n_columns * CELL_SIZE;
  const GstRowRecord *record = batch->records;
  gsize total = *size, extent;
  guint row = 0;

  while (row < batch->n_rows) {
    for (guint part = 0; part < n_parts; part++, record++) {
      if (row + PREFETCH_ROWS < batch->n_rows)
        gst_row_record_prefetch (record + (gsize) PREFETCH_ROWS * n_parts);
      gst_row_record_extent (record, &extent);
      total += extent;
    }
    total += least;
    row++;
    if (total >= max_size ||
        (total >= SLAB_SIZE && row >= ENOUGH_ROWS &&
            batch->n_rows - row >= ENOUGH_ROWS / 2))
      break;
  }
  *size = total;
  return row;
}

/* @row counts through the list. */
static void
locate (const GList *portions, guint row, guint column, GError **error)
{
  const Portion *self = portions->data;
  const GstRowView *view;
  GstRowPlace place;

  for (; portions->next != NULL && row >= self->batch->n_rows;
       self = (portions = portions->next)->data)
    row -= self->batch->n_rows;
  view = self->view != NULL ? self->view : self->batch->view;
  place = trace (self, row, view != NULL ? view->picks[column].first.part : 0);
  if (place.input == NULL && view != NULL)
    place = trace (self, row, view->picks[column].fallback.part);
  if (place.input == NULL)
    place = (GstRowPlace){ "the output", self->first + row + 1 };
  gst_row_error_name_column (error, self->batch->schema->columns[column].name);
  gst_row_error_locate (error, place, ", ");
}

static void
advise (const GstRowColumn *column, GError **error)
{
#define ADVICE "Correct or round it, or make the column text with {column-types}."
  g_auto (GstRowArrowField) field = { 0 };

  if (gst_row_arrow_field_init_for_column (&field, column))
    gst_row_error_advise (error, ADVICE);
  else if (column->type == GST_ROW_COLUMN_TYPE_DECIMAL)
    gst_row_error_advise (error, "The column has the places of the first rows. " ADVICE);
  else
    gst_row_error_advise (error, "The column has the unit of the first rows. " ADVICE);
#undef ADVICE
}

static guint
convert_column (GstRowParquetSlab *slab, const GList *portions, guint column,
    const GstRowArrowField *field, GstRowConvention *convention, GError **error)
{
  GstRowArrowColumn *cells = gst_row_arrow_column_new (field, slab->n_rows);
  ArrowArray array;
  guint n_good = 0;

  for (const GList *link = portions; link != NULL && *error == NULL; link = link->next)
    n_good += gst_row_arrow_column_add (
        cells, ((const Portion *) link->data)->batch, column, convention, error);
  if (*error != NULL) {
    gst_row_arrow_column_free (cells);
    return n_good;
  }
  gst_row_arrow_column_finish (cells, &array);
  n_good = gst_row_parquet_slab_set_column (slab, column, &array, error);
  gst_row_arrow_release (&array);
  return n_good;
}

static gboolean
check_sizes (const GstRowParquetSlab *slab, const GList *portions, GError **error)
{
  for (guint row = 0; slab->starts[slab->n_rows] > MAX_ROW_SIZE && row < slab->n_rows;
       row++)
    if (slab->starts[row + 1] - slab->starts[row] > MAX_ROW_SIZE)
      return gst_row_fail (error, FORMAT,
          "the output's row %" G_GUINT64_FORMAT " takes more than 1 GiB as Parquet.\n"
          "Make its nested columns text with {column-types}.",
          ((const Portion *) portions->data)->first + row + 1);
  return TRUE;
}

GstRowParquetSlab *
gst_row_parquet_portions_convert (const GList *portions, gsize size,
    const GstRowParquetLayout *layout, GstRowConvention *conventions, GError **error)
{
  g_autoptr (GstRowParquetSlab) slab = NULL;
  guint n_rows = 0, bad_row, bad_column = 0;

  g_assert (portions != NULL);
  for (const GList *link = portions; link != NULL; link = link->next)
    n_rows += ((const Portion *) link->data)->batch->n_rows;
  slab = gst_row_parquet_slab_new (
      layout, n_rows, MIN (size, (gsize) n_rows * layout->n_leaves * LIKELY_CELL_SIZE));
  bad_row = n_rows;
  for (guint i = 0; i < layout->fields->len; i++) {
    g_autoptr (GError) cause = NULL;
    const guint n_good = convert_column (
        slab, portions, i, layout->columns[i].field, &conventions[i], &cause);

    if (n_good < bad_row) {
      bad_row = n_good;
      bad_column = i;
      g_clear_error (error);
      g_propagate_error (error, g_steal_pointer (&cause));
    }
  }
  if (bad_row < n_rows) {
    advise (
        ((const Portion *) portions->data)->batch->schema->columns + bad_column, error);
    locate (portions, bad_row, bad_column, error);
    return NULL;
  }
  gst_row_parquet_slab_finish (slab);
  return check_sizes (slab, portions, error) ? g_steal_pointer (&slab) : NULL;
}
