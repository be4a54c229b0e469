/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/faults.h"

#include "base/count.h"

typedef struct {
  GstRowStream parent;
  GstRowStream *input;
  char *name;
  GstRowBadRowLog log;
  GstRowFindings findings;
  guint64 n_passed_on;  /* of the log's count, on batches */
  GstRowSchema *schema; /* of the latest batch, or NULL */
  guint64 n_short_rows, first_short_line;
  gboolean has_ended;
} Filter;

GstRowBatch *
gst_row_fault_batch_new (GstRowSchema *schema, GError *fault)
{
  g_autoptr (GstRowSchema) no_columns =
      schema == NULL ? gst_row_schema_new (FALSE) : NULL;
  GstRowBatch *batch = gst_row_batch_new (schema != NULL ? schema : no_columns, NULL, 0);

  batch->fault = fault;
  return batch;
}

static GstRowBatch *
filter_next (
    GstRowStream *stream, guint max_rows, GCancellable *cancellable, GError **error)
{
  Filter *self = (Filter *) stream;
  GstRowBatch *batch;

  while ((batch = gst_row_stream_next (self->input, max_rows, cancellable, error)) &&
      batch->fault != NULL) {
    gst_row_bad_row_log_add (&self->log, self->name, g_steal_pointer (&batch->fault));
    gst_row_note_count (&self->findings, "bad-rows", self->log.count);
    gst_row_batch_unref (batch);
  }
  /* The last rows were bad, and their count needs a batch. */
  if (batch == NULL && *error == NULL && self->schema != NULL &&
      self->n_passed_on < self->log.count)
    batch = gst_row_batch_new (self->schema, NULL, 0);
  self->has_ended = batch == NULL;
  if (batch == NULL)
    return NULL;

  if (self->n_short_rows == 0)
    self->first_short_line = batch->short_rows.line;
  self->n_short_rows += batch->short_rows.count;
  batch->skipped.is_counted = TRUE;
  gst_row_schema_replace (&self->schema, batch->schema);
  batch->skipped.n_bad = self->log.count - self->n_passed_on;
  self->n_passed_on = self->log.count;
  return batch;
}

static void
warn_of_short_rows (const Filter *self)
{
  g_autofree char *rows = gst_row_count_describe (self->n_short_rows, "short row");

  gst_row_warn (&self->log.warnings,
      "{input:%s}: filled %s%s with nulls, starting on line %" G_GUINT64_FORMAT ".\n"
      "Check that no delimiter is missing there, and no line break stands outside quotes.",
      self->name, self->has_ended ? "" : "at least ", rows, self->first_short_line);
}

static void
filter_close (GstRowStream *stream)
{
  Filter *self = (Filter *) stream;

  gst_row_stream_close (self->input);
  gst_row_bad_row_log_conclude (&self->log, self->name);
  if (self->n_short_rows > 0)
    warn_of_short_rows (self);
}

static void
filter_clear (GstRowStream *stream)
{
  Filter *self = (Filter *) stream;

  gst_row_stream_free (self->input);
  g_clear_pointer (&self->schema, gst_row_schema_unref);
  g_free (self->name);
}

GstRowStream *
gst_row_fault_filter_new (GstRowStream *input, const char *name, GstRowWarnings warnings,
    GstRowFindings findings)
{
  static const GstRowStreamClass klass = { filter_next, filter_close, filter_clear };
  Filter *self = gst_row_stream_new (&klass, sizeof *self);

  self->input = input;
  self->name = g_strdup (name);
  self->log = (GstRowBadRowLog){ warnings, "read" };
  self->findings = findings;
  return &self->parent;
}
