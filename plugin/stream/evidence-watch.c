/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "stream/evidence-watch-private.h"

/* How far it looks ahead. Neither depends on the demand, as a batch's weight would. */
#define MAX_ROWS_AHEAD 65536
#define MAX_BYTES_AHEAD ((gsize) 2 << 20)

static inline GstRowCell
peek (const GstRowBatch *batch, guint row, Source source, GstRowBlock **scratch)
{
  return source.column < batch->schema->n_columns
      ? gst_row_field_peek (source.field, source.column, batch, row, scratch)
      : GST_ROW_CELL_NULL;
}

static gsize
measure_row (const GstRowBatch *batch, guint row)
{
  const guint n_parts = gst_row_batch_count_parts (batch);
  gsize total = 0, size;

  for (guint part = 0; part < n_parts; part++) {
    gst_row_record_extent (&batch->records[(gsize) row * n_parts + part], &size);
    total += size;
  }
  return total;
}

static guint
find_reading (GstRowCell cell, GstRowAspect aspect, GstRowBlock **scratch)
{
  return gst_row_clues_get_verdict (inspect_cell (cell, scratch), aspect);
}

guint
gst_row_evidence_watch_look_ahead (Watch *self, const GstRowBatch *batch, guint row,
    Source source, Question ask, GstRowAspect aspect, GCancellable *cancellable)
{
  gsize n_rows = 0, n_bytes = 0;

  for (guint next = 0; batch != NULL && batch->never_waits; next++, row = 0) {
    g_autoptr (GError) later = NULL;

    for (; row < batch->n_rows; row++) {
      const guint answer =
          ask (peek (batch, row, source, &self->scratch), aspect, &self->scratch);

      if (answer != 0 || ++n_rows > MAX_ROWS_AHEAD ||
          (n_bytes += measure_row (batch, row)) > MAX_BYTES_AHEAD)
        return answer;
    }
    if ((batch = g_queue_peek_nth (&self->ahead, next)) == NULL &&
        (batch = gst_row_stream_next (
             self->input, GST_ROW_READ_AHEAD_DEMAND - 1, cancellable, &later)) != NULL)
      g_queue_push_tail (&self->ahead, (gpointer) batch);
  }
  return GST_ROW_VERDICT_OPEN;
}

static const GstRowColumn *
describe (const GstRowBatch *batch, Source source)
{
  return source.field != NULL ? &source.field->column
                              : &batch->schema->columns[source.column];
}

G_GNUC_NO_INLINE static gboolean
fail_on_contrary (Watch *self, const Column *column, const GstRowBatch *batch, guint row,
    GstRowAspect aspect, GError **error)
{
  g_clear_error (error);
  gst_row_fail_on_contrary (gst_row_cell_trim (gst_row_cell_plain (
                                gst_row_field_peek (column->source.field,
                                    column->source.column, batch, row, &self->scratch),
                                &self->scratch)),
      aspect, column->readings[aspect], error);
  gst_row_error_name_column (error, describe (batch, column->source)->name);
  return gst_row_error_locate (error, gst_row_batch_locate (batch, row), ", ");
}

/* For a cell with @clues that no earlier one had. */
static gboolean
take_note (Watch *self, Column *column, const GstRowBatch *batch, guint row, guint clues,
    GCancellable *cancellable, GError **error)
{
  column->clues |= clues;
  for (GstRowAspect aspect = 0; aspect < GST_ROW_N_ASPECTS; aspect++) {
    guint shown = gst_row_clues_get_verdict (column->clues, aspect);

    if (column->is_decided[aspect]) {
      if (column->readings[aspect] != 0 && (shown & ~column->readings[aspect]) &&
          !gst_row_evidence_retract (column->evidence, aspect))
        return fail_on_contrary (self, column, batch, row, aspect, error);
    } else if (gst_row_clues_need_verdict (clues, aspect)) {
      if (shown == GST_ROW_VERDICT_OPEN)
        shown = gst_row_evidence_watch_look_ahead (
            self, batch, row, column->source, find_reading, aspect, cancellable);
      gst_row_evidence_decide (column->evidence, aspect, shown);
      column->is_decided[aspect] = TRUE;
      column->n_rows_left = G_MAXUINT64;
      /* While it is open, 1.234 has a decimal point, unless it is refused. */
      column->readings[aspect] = shown != GST_ROW_VERDICT_OPEN
          ? shown
          : aspect == GST_ROW_ASPECT_DECIMAL_MARK &&
              !(describe (batch, column->source)->traits & GST_ROW_TRAIT_DOUBTS_POINT);
    }
  }
  return TRUE;
}

/* Returns how many rows are good, of the first @n_rows. */
static guint
watch_column (Watch *self, Column *column, const GstRowBatch *batch, guint n_rows,
    GCancellable *cancellable, GError **error)
{
  for (guint row = 0; row < n_rows && column->n_rows_left > 0;
       row++, column->n_rows_left--) {
    guint clues =
        inspect_cell (peek (batch, row, column->source, &self->scratch), &self->scratch);

    if (G_UNLIKELY (clues & ~column->clues) &&
        !take_note (self, column, batch, row, clues, cancellable, error))
      return row;
  }
  return n_rows;
}

/* Returns how many rows are good. */
static guint
watch_columns (Watch *self, GstRowBatch *batch, GCancellable *cancellable, GError **error)
{
  Clues *staged = batch->view == NULL && gst_row_batch_has_stage_list (batch)
      ? gst_row_evidence_watch_take_clues (self, batch)
      : NULL;
  guint n_good = batch->n_rows, next = 0;

  for (guint i = 0; i < self->columns->len; i++) {
    Column *column = &g_array_index (self->columns, Column, i);

    if (column->source.field != NULL && !gst_row_evidence_is_found (column->evidence) &&
        gst_row_field_is_in_batch (column->source.field, batch))
      gst_row_evidence_set_found (column->evidence);
    if (staged == NULL || !watches_all_rows (column) ||
        (staged->clues[next++] & ~column->clues))
      n_good = watch_column (self, column, batch, n_good, cancellable, error);
  }
  g_clear_pointer (&staged, gst_row_owner_unref);
  return n_good;
}

static GstRowBatch *
watch_next (
    GstRowStream *stream, guint max_rows, GCancellable *cancellable, GError **error)
{
  Watch *self = (Watch *) stream;
  g_autoptr (GstRowBatch) given = g_queue_pop_head (&self->ahead);
  g_autoptr (GstRowBatch) batch = NULL;
  GError *failure = NULL;
  guint n_good;

  if (given == NULL &&
      (given = gst_row_stream_next (self->input, max_rows, cancellable, error)) == NULL)
    return NULL;
  if (gst_row_relabel_follow (&self->relabel, given))
    gst_row_evidence_watch_follow_schema (self, given, cancellable);
  if (self->columns->len == 0)
    return g_steal_pointer (&given);

  batch = gst_row_relabel_apply (&self->relabel, given);
  n_good = watch_columns (self, batch, cancellable, &failure);
  if (failure == NULL)
    return g_steal_pointer (&batch);
  gst_row_stream_fail_later (stream, failure);
  return gst_row_batch_slice (batch, 0, n_good);
}

static void
watch_close (GstRowStream *stream)
{
  gst_row_stream_close (((Watch *) stream)->input);
}

static void
watch_clear (GstRowStream *stream)
{
  Watch *self = (Watch *) stream;

  g_queue_clear_full (&self->ahead, gst_row_owner_unref);
  gst_row_stream_free (self->input);
  if (self->destroy != NULL)
    self->destroy (self->data);
  gst_row_relabel_clear (&self->relabel);
  for (guint i = 0; i < self->columns->len; i++) {
    Column *column = &g_array_index (self->columns, Column, i);

    gst_row_evidence_unref (column->evidence);
    g_clear_pointer (&column->source.field, gst_row_owner_unref);
  }
  g_array_unref (self->columns);
  gst_row_owner_unref (self->scratch);
  g_clear_pointer (&self->stage, gst_row_owner_unref);
  gst_row_owner_unref (self->stages);
}

GstRowStream *
gst_row_evidence_watch_new (
    GstRowStream *input, GstRowWatchFunc wants, gpointer data, GDestroyNotify destroy)
{
  static const GstRowStreamClass klass = { watch_next, watch_close, watch_clear };
  Watch *self = gst_row_stream_new (&klass, sizeof *self);

  self->input = input;
  self->wants = wants;
  self->data = data;
  self->destroy = destroy;
  self->columns = g_array_new (FALSE, FALSE, sizeof (Column));
  self->scratch = gst_row_block_new (0);
  self->stages = gst_row_stage_list_new ();
  return &self->parent;
}

void
gst_row_evidence_watch_follow_fields (GstRowStream *watch, GstRowFieldNamesFunc list)
{
  ((Watch *) watch)->list_names = list;
}
