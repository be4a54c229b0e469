/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Both axes lay the next rows of a range of inputs side by side. When stacking, that
 * range is one input, and moves on when the input ends. */
#include "ops/concat/concat.h"

#include "base/error.h"
#include "ops/concat/stacker.h"
#include "row/batch-builder.h"
#include "stream/prefetch.h"

#define MAX_NUMBER_DIGITS 20

typedef struct {
  GstRowBatch *batch; /* NULL unless it has rows left */
  guint next_row;
  gboolean has_ended;
  guint64 gap_line;  /* of the first empty row that was skipped unasked, or 0 */
  guint rows_to_gap; /* the rows left before it */
} Input;

typedef struct {
  GstRowStream parent;
  GstRowConcatOptions options;
  GstRowConcatOpener opener;
  GStrv source_names; /* or NULL */
  GstRowConcatInputs *streams;
  Input *inputs;
  guint n_inputs;
  guint first, end; /* the range that rows come from; empty before the start */

  GstRowConcatColumns *columns;
  gboolean has_new_columns; /* an input's columns have changed since the last batch */
  GstRowView *view;         /* side by side; NULL when out of date */

  GstRowStacker *stacker; /* NULL side by side */

  GstRowSkipped
      skipped;          /* of a stack that is one input: counts that have yet to go out */
  guint64 n_rows;       /* that have gone out */
  GstRowBuilder *added; /* makes the rows' numbers */
  GstRowSchema *added_schema;
} Concat;

static const GstRowConcatFile *
get_file (const Concat *self, guint index)
{
  return gst_row_concat_inputs_get_file (self->streams, index);
}

/* Reading */

/* Columns are only ever added, unless a file has changed between its two openings. */
static gboolean
follow_columns (Concat *self, guint index, const GstRowBatch *batch, GError **error)
{
  const GstRowSchema *known = gst_row_concat_columns_get_input (self->columns, index);
  gboolean has_changed;

  /* An empty file has no columns, and must not make an inner join drop all. */
  if (batch->n_rows == 0 && batch->schema->n_columns == 0)
    return TRUE;
  /* A remote file may come in shorter blocks than before, and show its fields later. */
  if (get_file (self, index)->is_lazy && known != NULL && batch->schema->is_open &&
      batch->schema->n_columns < known->n_columns &&
      gst_row_schema_starts_with (known, batch->schema))
    return TRUE;
  if (get_file (self, index)->is_lazy && known != NULL &&
      !gst_row_schema_starts_with (batch->schema, known))
    return batch->n_rows == 0 ||
        gst_row_fail (error, INCOMPLETE,
            "the columns of {input:%s} changed while it was read.\n"
            "Run this again once the program that writes it has finished.",
            batch->origin.name);
  has_changed = gst_row_concat_columns_set_input (self->columns, index, batch->schema);
  if (has_changed) {
    self->has_new_columns = TRUE;
    g_clear_pointer (&self->view, gst_row_view_unref);
  }
  if (self->stacker != NULL)
    gst_row_stacker_follow (self->stacker, index, batch, has_changed);
  return TRUE;
}

/* Reads one batch of input @index, and keeps it if it has rows. */
static gboolean
read_batch (Concat *self, guint index, guint max_rows, gboolean *shows_columns,
    GCancellable *cancellable, GError **error)
{
  Input *input = &self->inputs[index];
  g_autoptr (GstRowBatch) batch =
      gst_row_concat_inputs_read (self->streams, index, max_rows, cancellable, error);

  input->has_ended = batch == NULL;
  if (batch == NULL)
    return *error == NULL;
  if (batch->skipped.count > 0 && self->opener.note_skipped != NULL)
    self->opener.note_skipped (self->opener.data, batch->skipped.count);
  if (self->options.is_one_input) {
    self->skipped.count += batch->skipped.count;
    self->skipped.n_bad += batch->skipped.n_bad;
  }
  if (input->gap_line == 0) {
    input->gap_line = batch->skipped.line;
    input->rows_to_gap = batch->skipped.n_rows_before;
  }
  if (!follow_columns (self, index, batch, error))
    return FALSE;
  if (shows_columns != NULL)
    *shows_columns = gst_row_batch_shows_columns (batch);
  if (batch->n_rows > 0)
    input->batch = g_steal_pointer (&batch);
  input->next_row = 0;
  return TRUE;
}

/* Asks for one row at a time. A larger demand would start read-ahead threads in an input
 * that is not needed yet. */
static gboolean
read_columns (Concat *self, guint index, GCancellable *cancellable, GError **error)
{
  const GstRowConcatFile *file = get_file (self, index);
  Input *input = &self->inputs[index];
  gboolean is_shown = FALSE;

  while (input->batch == NULL && !input->has_ended &&
      (file->access == GST_ROW_CONCAT_ACCESS_IN_TURN || file->is_lazy || !is_shown))
    if (!read_batch (self, index, 1, &is_shown, cancellable, error))
      return FALSE;
  if (file->is_lazy) {
    gst_row_concat_inputs_release (self->streams, index);
    input->has_ended = FALSE;
  }
  return TRUE;
}

static gboolean
start (Concat *self, GCancellable *cancellable, GError **error)
{
  for (guint i = 0, ahead; i < self->n_inputs; i++) {
    while (gst_row_concat_inputs_find_next (self->streams, i, &ahead))
      gst_row_concat_inputs_prefetch (self->streams, ahead);
    if (!read_columns (self, i, cancellable, error))
      return FALSE;
  }
  gst_row_concat_inputs_rewind (self->streams);
  self->end = self->stacker != NULL ? 1 : self->n_inputs;
  return self->stacker == NULL || gst_row_stacker_enter (self->stacker, 0, error);
}

/* Lowers *@n_rows to the rows before a skipped empty row, and fails if there are none:
 * the rows after it would stand beside the wrong ones. */
static gboolean
stop_at_gaps (const Concat *self, guint *n_rows, GError **error)
{
  for (guint i = self->first; i < self->end; i++) {
    const Input *input = &self->inputs[i];

    if (input->batch == NULL || input->gap_line == 0)
      continue;
    if (input->rows_to_gap == 0) {
      gst_row_set_error (error, FORMAT,
          "the row is empty, and skipping it would put later rows beside the wrong ones.\n"
          "Set {empty-rows=keep} if it is a row, or {empty-rows=skip} if it is not.");
      return gst_row_error_locate (
          error, (GstRowPlace){ input->batch->origin.name, input->gap_line, TRUE }, ": ");
    }
    *n_rows = MIN (*n_rows, input->rows_to_gap);
  }
  return TRUE;
}

/* Fills the range, and lowers *@n_rows to how many rows it can give: 0 at its end. */
static gboolean
fill_range (Concat *self, guint *n_rows, GCancellable *cancellable, GError **error)
{
  guint max_rows = *n_rows;
  gboolean has_rows = FALSE;

  for (guint i = self->first; i < self->end && *n_rows != 0; i++) {
    Input *input = &self->inputs[i];

    while (input->batch == NULL && !input->has_ended)
      if (!read_batch (self, i, max_rows, NULL, cancellable, error))
        return FALSE;
    has_rows |= input->batch != NULL;
    if (input->batch != NULL)
      *n_rows = MIN (*n_rows, input->batch->n_rows - input->next_row);
    else if (self->options.join == GST_ROW_CONCAT_JOIN_INNER)
      *n_rows = 0;
  }
  if (!has_rows)
    *n_rows = 0;
  return *n_rows == 0 || self->stacker != NULL || stop_at_gaps (self, n_rows, error);
}

/* The output */

/* Makes @part of each row the records of @source from @start on, or else padding. */
static void
set_part (GstRowBatch *batch, guint part, GstRowBatch *source, guint start)
{
  gsize n_parts = batch->view->n_parts;

  for (guint row = 0; row < batch->n_rows; row++)
    batch->records[row * n_parts + part] =
        source != NULL ? source->records[start + row] : gst_row_padding;
  if (source != NULL)
    gst_row_batch_pin (batch, source);
}

static void
number_rows (Concat *self, GstRowBatch *batch)
{
  g_autoptr (GstRowBatch) numbers = NULL;

  for (guint row = 0; row < batch->n_rows; row++) {
    char digits[MAX_NUMBER_DIGITS], *end = digits + sizeof digits, *first = end;

    for (guint64 rest = self->n_rows + row + 1; rest > 0; rest /= 10)
      *--first = (char) ('0' + rest % 10);
    gst_row_builder_set (
        self->added, 0, (GstRowCell){ first, end - first, GST_ROW_SPELLING_JSON });
    gst_row_builder_end_row (self->added);
  }
  numbers = gst_row_builder_finish (self->added, self->added_schema);
  set_part (batch, self->end - self->first, numbers, 0);
}

static GstRowBatch *
lay_side_by_side (Concat *self, guint n_rows, GError **error)
{
  GstRowBatch *batch;

  if (self->view == NULL &&
      (self->view = gst_row_concat_columns_make_view (self->columns, 0, error)) == NULL)
    return NULL;
  batch = gst_row_batch_new (self->view->schema, self->view, n_rows);
  batch->n_rows = n_rows;
  for (guint i = 0; i < self->n_inputs; i++)
    set_part (batch, i, self->inputs[i].batch, self->inputs[i].next_row);
  return batch;
}

static GstRowBatch *
stack_rows (Concat *self, guint n_rows, GError **error)
{
  const Input *input = &self->inputs[self->first];
  g_autoptr (GstRowBatch) rows = input->batch != NULL
      ? gst_row_batch_slice (input->batch, input->next_row, n_rows)
      : NULL;

  return gst_row_stacker_stack (self->stacker, rows, error);
}

/* As a decoder does for one file. */
static void
tell_skipped (Concat *self, GstRowBatch *batch)
{
  const Input *input = &self->inputs[self->first];

  batch->skipped = self->skipped;
  batch->skipped.is_counted = TRUE;
  self->skipped = (GstRowSkipped){ 0 };
  if (input->gap_line != 0 && input->rows_to_gap < batch->n_rows) {
    batch->skipped.line = input->gap_line;
    batch->skipped.n_rows_before = input->rows_to_gap;
  }
}

static GstRowBatch *
take_rows (Concat *self, guint n_rows, GError **error)
{
  GstRowBatch *batch =
      (self->stacker != NULL ? stack_rows : lay_side_by_side) (self, n_rows, error);

  if (batch == NULL)
    return NULL;
  if (self->options.ignore_index)
    number_rows (self, batch);
  self->n_rows += n_rows;
  if (self->options.is_one_input)
    tell_skipped (self, batch);

  for (guint i = self->first; i < self->end; i++) {
    Input *input = &self->inputs[i];

    if (input->batch == NULL)
      continue;
    gst_row_concat_columns_note_rows (self->columns, i);
    input->next_row += n_rows;
    if (input->rows_to_gap < n_rows)
      input->gap_line = 0;
    else
      input->rows_to_gap -= n_rows;
    if (input->next_row == input->batch->n_rows)
      g_clear_pointer (&input->batch, gst_row_batch_unref);
  }
  self->has_new_columns = FALSE;
  return batch;
}

static GstRowBatch *
concat_next (
    GstRowStream *stream, guint max_rows, GCancellable *cancellable, GError **error)
{
  Concat *self = (Concat *) stream;

  if (self->end == 0 && !start (self, cancellable, error))
    return NULL;

  for (;; self->first++, self->end++) {
    guint n_rows = max_rows;

    if ((self->stacker != NULL &&
            !gst_row_stacker_read_ahead (self->stacker, max_rows, error)) ||
        !fill_range (self, &n_rows, cancellable, error))
      return NULL;
    if (n_rows > 0 || self->has_new_columns || self->skipped.count > 0 ||
        self->skipped.n_bad > 0)
      return take_rows (self, n_rows, error);
    if (self->end == self->n_inputs ||
        !gst_row_stacker_enter (self->stacker, self->end, error))
      return NULL;
  }
}

static void
concat_close (GstRowStream *stream)
{
  gst_row_concat_inputs_close (((Concat *) stream)->streams);
}

static void
concat_clear (GstRowStream *stream)
{
  Concat *self = (Concat *) stream;

  for (guint i = 0; i < self->n_inputs; i++)
    g_clear_pointer (&self->inputs[i].batch, gst_row_batch_unref);
  g_free (self->inputs);
  gst_row_concat_inputs_free (self->streams);
  gst_row_concat_columns_free (self->columns);
  g_clear_pointer (&self->view, gst_row_view_unref);
  g_clear_pointer (&self->stacker, gst_row_stacker_free);
  gst_row_builder_free (self->added);
  gst_row_schema_unref (self->added_schema);
  g_strfreev (self->source_names);
}

GstRowStream *
gst_row_concat_new (GstRowStream *const *inputs, guint n_inputs,
    const GstRowConcatOpener *opener, const GstRowConcatOptions *options, GError **error)
{
  static const GstRowStreamClass klass = { concat_next, concat_close, concat_clear };
  Concat *self = gst_row_stream_new (&klass, sizeof *self);
  g_autoptr (GstRowStream) stream = &self->parent;

  self->options = *options;
  if (opener != NULL)
    self->opener = *opener;
  self->streams = gst_row_concat_inputs_new (inputs, n_inputs, &self->opener);
  self->inputs = g_new0 (Input, n_inputs);
  self->n_inputs = n_inputs;
  self->columns = gst_row_concat_columns_new (options, n_inputs);
  self->added = gst_row_builder_new ();
  self->added_schema = gst_row_schema_new (FALSE);
  gst_row_schema_add (self->added_schema, (GstRowColumn){ "added" }, NULL);
  if (!gst_row_concat_inputs_open (self->streams, error) ||
      !gst_row_concat_options_check (options, n_inputs, error) ||
      !gst_row_concat_options_read_sources (
          options, n_inputs, &self->source_names, error))
    return NULL;
  if (options->axis == GST_ROW_AXIS_ROWS)
    self->stacker = gst_row_stacker_new (
        &self->options, self->source_names, self->columns, self->streams, n_inputs);
  return g_steal_pointer (&stream);
}
