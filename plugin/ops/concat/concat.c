/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Both axes lay the next rows of a range of inputs side by side. When stacking, that
 * range is one input, and moves on when the input ends. */
#include "ops/concat/concat.h"

#include "base/error.h"
#include "base/setting-parse.h"
#include "ops/concat/concat-columns.h"
#include "row/batch-builder.h"
#include "stream/materialize.h"

#define MAX_NUMBER_DIGITS 20

typedef struct {
  gboolean is_lazy;     /* the opener opens it */
  GstRowStream *stream; /* NULL while it is not open */
  guint n_skipped;      /* empty rows, not yet told to the opener */
  GstRowBatch *batch;   /* NULL unless it has rows left */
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
  Input *inputs;
  guint n_inputs;
  guint first, end; /* the range that rows come from; empty before the start */

  GstRowConcatColumns *columns;
  gboolean has_new_columns; /* an input's columns have changed since the last batch */
  GstRowView *view;         /* NULL when out of date */

  GstRowBuilder *added; /* makes the cells that no input has */
  GstRowSchema *added_schema;
  guint64 n_numbered;
} Concat;

/* Columns are only ever added, unless a file has changed between its two openings. */
static gboolean
follow_columns (Concat *self, guint index, const GstRowBatch *batch, GError **error)
{
  const GstRowSchema *known = gst_row_concat_columns_get_input (self->columns, index);

  /* An empty file has no columns, and must not make an inner join drop all. */
  if (batch->n_rows == 0 && batch->schema->n_columns == 0)
    return TRUE;
  if (self->inputs[index].is_lazy && known != NULL &&
      !gst_row_schema_starts_with (batch->schema, known))
    return batch->n_rows == 0 ||
        gst_row_fail (error, INCOMPLETE,
            "the columns of {input:%s} changed while it was read.\n"
            "Run this again once the program that writes it has finished.",
            batch->origin.name);
  if (gst_row_concat_columns_set_input (self->columns, index, batch->schema)) {
    self->has_new_columns = TRUE;
    g_clear_pointer (&self->view, gst_row_view_unref);
  }
  return TRUE;
}

static void
note_skipped (Concat *self, Input *input)
{
  if (input->n_skipped > 0 && self->opener.note_skipped != NULL)
    self->opener.note_skipped (self->opener.data, input->n_skipped);
  input->n_skipped = 0;
}

/* Reads until input @index has rows or has ended. */
static gboolean
fill (
    Concat *self, guint index, guint max_rows, GCancellable *cancellable, GError **error)
{
  Input *input = &self->inputs[index];

  while (input->batch == NULL && !input->has_ended) {
    g_autoptr (GstRowBatch) batch = NULL;

    if (input->stream == NULL &&
        (input->stream = self->opener.open (self->opener.data, index, error)) == NULL)
      return FALSE;
    batch = gst_row_stream_next (input->stream, max_rows, cancellable, error);
    if (batch == NULL) {
      input->has_ended = TRUE;
      if (input->is_lazy)
        g_clear_pointer (&input->stream, gst_row_stream_free);
      return *error == NULL;
    }
    input->n_skipped += batch->skipped.count;
    if (input->gap_line == 0 && self->options.axis == GST_ROW_AXIS_COLUMNS) {
      input->gap_line = batch->skipped.line;
      input->rows_to_gap = batch->skipped.n_rows_before;
    }
    if (!follow_columns (self, index, batch, error))
      return FALSE;
    if (batch->n_rows > 0)
      input->batch = g_steal_pointer (&batch);
    input->next_row = 0;
  }
  return TRUE;
}

static void
close_until_needed (Concat *self, Input *input)
{
  if (!input->is_lazy || input->has_ended || self->options.axis != GST_ROW_AXIS_ROWS)
    return;
  gst_row_batch_unref (input->batch);
  gst_row_stream_free (input->stream);
  *input = (Input){ .is_lazy = TRUE };
}

/* Asks each input for one row to learn its columns. A larger demand would start
 * read-ahead threads in inputs that are not needed yet. */
static gboolean
start (Concat *self, GCancellable *cancellable, GError **error)
{
  for (guint i = 0; i < self->n_inputs; i++) {
    if (!fill (self, i, 1, cancellable, error))
      return FALSE;
    close_until_needed (self, &self->inputs[i]);
    note_skipped (self, &self->inputs[i]);
  }
  self->end = self->options.axis == GST_ROW_AXIS_ROWS ? 1 : self->n_inputs;
  return TRUE;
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

  for (guint i = self->first; i<self->end && * n_rows> 0; i++) {
    Input *input = &self->inputs[i];

    if (!fill (self, i, max_rows, cancellable, error))
      return FALSE;
    note_skipped (self, input);
    has_rows |= input->batch != NULL;
    if (input->batch != NULL)
      *n_rows = MIN (*n_rows, input->batch->n_rows - input->next_row);
    else if (self->options.join == GST_ROW_CONCAT_JOIN_INNER)
      *n_rows = 0;
  }
  if (!has_rows)
    *n_rows = 0;
  return *n_rows == 0 || stop_at_gaps (self, n_rows, error);
}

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

    for (guint64 rest = ++self->n_numbered; rest > 0; rest /= 10)
      *--first = (char) ('0' + rest % 10);
    gst_row_builder_set (
        self->added, 0, (GstRowCell){ first, end - first, GST_ROW_SPELLING_JSON });
    gst_row_builder_end_row (self->added);
  }
  numbers = gst_row_builder_finish (self->added, self->added_schema);
  set_part (batch, self->end - self->first, numbers, 0);
}

/* All rows share one record with their input's name. */
static void
name_rows (Concat *self, GstRowBatch *batch)
{
  const char *name = self->source_names != NULL
      ? self->source_names[self->first]
      : self->inputs[self->first].batch->origin.name;
  gsize n_parts = batch->view->n_parts;
  g_autoptr (GstRowBatch) named = NULL;

  gst_row_builder_set (
      self->added, 0, (GstRowCell){ name, strlen (name), GST_ROW_SPELLING_TEXT });
  gst_row_builder_end_row (self->added);
  named = gst_row_builder_finish (self->added, self->added_schema);
  for (gsize row = 1; row <= batch->n_rows; row++)
    batch->records[row * n_parts - 1] = named->records[0];
  gst_row_batch_pin (batch, named);
}

static GstRowBatch *
view_rows (Concat *self, guint n_rows)
{
  GstRowBatch *batch = gst_row_batch_new (self->view->schema, self->view, n_rows);

  batch->n_rows = n_rows;
  for (guint i = self->first; i < self->end; i++)
    set_part (batch, i - self->first, self->inputs[i].batch, self->inputs[i].next_row);
  if (self->options.ignore_index)
    number_rows (self, batch);
  if (self->options.source_column != NULL && n_rows > 0)
    name_rows (self, batch);
  return batch;
}

static gboolean
renames (const GstRowView *view)
{
  for (guint i = 0; i < view->schema->n_columns; i++)
    if (view->picks[i].is_renamed)
      return TRUE;
  return FALSE;
}

/* Rows that already have the output's columns stay flat, so that the next operator copies
 * nothing and its errors know their lines. Returns NULL for others. */
static GstRowBatch *
pass_rows (const Concat *self, guint n_rows)
{
  const Input *input = &self->inputs[self->first];
  const GstRowView *view = self->view;
  GstRowBatch *batch;

  if (input->batch == NULL || view->n_parts != 1 || view->n_runs != 1 ||
      view->picks[0].first.part != 0 || renames (view) ||
      view->schema->n_columns != input->batch->schema->n_columns)
    return NULL;
  batch = gst_row_batch_slice (input->batch, input->next_row, n_rows);
  gst_row_schema_replace (&batch->schema, view->schema);
  batch->skipped = (GstRowSkipped){ 0 }; /* of this input alone */
  batch->never_waits = FALSE;            /* The next input may be a pipe. */
  return batch;
}

static GstRowBatch *
take_rows (Concat *self, guint n_rows, GError **error)
{
  GstRowBatch *batch;

  if (self->view == NULL)
    self->view = gst_row_concat_columns_make_view (self->columns, self->first, error);
  if (self->view == NULL)
    return NULL;
  if ((batch = pass_rows (self, n_rows)) == NULL)
    batch = view_rows (self, n_rows);

  for (guint i = self->first; i < self->end; i++) {
    Input *input = &self->inputs[i];

    if (input->batch == NULL)
      continue;
    gst_row_concat_columns_note_rows (self->columns, i);
    input->next_row += n_rows;
    if (input->gap_line != 0)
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

    if (!fill_range (self, &n_rows, cancellable, error))
      return NULL;
    if (n_rows > 0 || self->has_new_columns)
      return take_rows (self, n_rows, error);
    if (self->end == self->n_inputs)
      return NULL;
    g_clear_pointer (&self->view, gst_row_view_unref);
  }
}

static void
concat_close (GstRowStream *stream)
{
  Concat *self = (Concat *) stream;

  for (guint i = 0; i < self->n_inputs; i++)
    if (self->inputs[i].stream != NULL)
      gst_row_stream_close (self->inputs[i].stream);
}

static void
concat_clear (GstRowStream *stream)
{
  Concat *self = (Concat *) stream;

  for (guint i = 0; i < self->n_inputs; i++) {
    g_clear_pointer (&self->inputs[i].stream, gst_row_stream_free);
    g_clear_pointer (&self->inputs[i].batch, gst_row_batch_unref);
  }
  g_free (self->inputs);
  gst_row_concat_columns_free (self->columns);
  g_clear_pointer (&self->view, gst_row_view_unref);
  gst_row_builder_free (self->added);
  gst_row_schema_unref (self->added_schema);
  g_strfreev (self->source_names);
  if (self->opener.free != NULL)
    self->opener.free (self->opener.data);
}

gboolean
gst_row_concat_options_check (
    const GstRowConcatOptions *self, guint n_inputs, GError **error)
{
  if (self->axis != GST_ROW_AXIS_ROWS && self->axis != GST_ROW_AXIS_COLUMNS)
    return gst_row_fail (error, SETTINGS,
        "axis must be 0 or 1, not %" G_GINT64_FORMAT ".\n"
        "Set {axis=0} to stack the inputs, or {axis=1} to lay them side by side.",
        self->axis);
  if (n_inputs == 0)
    return gst_row_fail (
        error, SETTINGS, "there is nothing to concatenate.\nAdd an input.");
  return TRUE;
}

static gboolean
read_source_options (Concat *self, GError **error)
{
  const GstRowConcatOptions *options = &self->options;

  if (options->source_column == NULL)
    return options->source_names == NULL ||
        gst_row_fail (error, SETTINGS,
            "{source-names} has no column to go in.\nSet {source-column}.");
  if (*options->source_column == '\0' ||
      !g_utf8_validate (options->source_column, -1, NULL))
    return gst_row_fail (
        error, SETTINGS, "{source-column} is empty, or is not UTF-8.\nGive it a name.");
  if (options->axis != GST_ROW_AXIS_ROWS)
    return gst_row_fail (error, SETTINGS,
        "side by side, a row comes from all inputs.\n"
        "Leave out {source-column}, or set {axis=0}.");
  if (options->source_names == NULL)
    return TRUE;
  self->source_names = gst_row_parse_names (options->source_names, "source-names", error);
  return self->source_names != NULL &&
      ((g_strv_length (self->source_names) == self->n_inputs &&
           g_utf8_validate (options->source_names, -1, NULL)) ||
          gst_row_fail (error, SETTINGS,
              "{source-names} needs one name in UTF-8 for each input, which makes %u.",
              self->n_inputs));
}

static Concat *
concat_new (guint n_inputs, const GstRowConcatOptions *options)
{
  static const GstRowStreamClass klass = { concat_next, concat_close, concat_clear };
  Concat *self = gst_row_stream_new (&klass, sizeof *self);

  self->options = *options;
  self->inputs = g_new0 (Input, n_inputs);
  self->n_inputs = n_inputs;
  self->columns = gst_row_concat_columns_new (options, n_inputs);
  self->added = gst_row_builder_new ();
  self->added_schema = gst_row_schema_new (FALSE);
  gst_row_schema_add (self->added_schema, (GstRowColumn){ "added" }, NULL);
  return self;
}

GstRowStream *
gst_row_concat_new (GstRowStream *const *inputs, guint n_inputs,
    const GstRowConcatOpener *opener, const GstRowConcatOptions *options, GError **error)
{
  Concat *self = concat_new (n_inputs, options);
  g_autoptr (GstRowStream) stream = &self->parent;

  if (opener != NULL)
    self->opener = *opener;
  for (guint i = 0; i < n_inputs; i++) {
    g_autofree char *name = g_strdup_printf ("input %u", i + 1);

    self->inputs[i].is_lazy = inputs[i] == NULL;
    if (inputs[i] != NULL)
      self->inputs[i].stream = gst_row_materialize_new (inputs[i], name);
  }
  return gst_row_concat_options_check (options, n_inputs, error) &&
          read_source_options (self, error)
      ? g_steal_pointer (&stream)
      : NULL;
}
