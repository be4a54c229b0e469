/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/cues/cues.h"

#include "formats/jsonl/jsonl.h"
#include "ops/cues/template.h"
#include "value/nanoseconds.h"
#include "value/time-zone.h"

enum {
  START,
  END
};

typedef struct {
  GstRowBatch *batch; /* NULL if there is no row */
  guint row;
  GstRowSpan span;
} Cue;

struct _GstRowCues {
  GstRowStream *input;
  GstRowCueOptions options;
  GstRowTime origin;
  GstRowTemplate *template;
  GstRowFormatter *formatter;
  GstRowView *view; /* the formatter's */

  char *name;
  GstRowSchema *schema;
  guint columns[2];
  GstRowConvention conventions[2];
  GstRowBlock *scratch;

  GstRowBatch *batch; /* that is being read */
  guint next_row;
  gint64 last_start;
  Cue current, ahead;
};

static const char *
get_column_name (const GstRowCues *self, guint which)
{
  return which == START ? self->options.time : self->options.end;
}

static gboolean
find_columns (GstRowCues *self, gboolean has_ended, GError **error)
{
  for (guint i = START; i <= END; i++) {
    const char *name = get_column_name (self, i);

    self->columns[i] = GST_ROW_NO_COLUMN;
    if (name != NULL &&
        (!gst_row_schema_resolve (
             self->schema, name, self->name, &self->columns[i], error) ||
            (has_ended && self->columns[i] == GST_ROW_NO_COLUMN &&
                !gst_row_schema_fail_unknown (self->schema, name, self->name, error))))
      return FALSE;
  }
  return self->template == NULL ||
      gst_row_template_bind (self->template, self->schema, self->name, has_ended, error);
}

/* FALSE also at the end. */
static gboolean
fill (GstRowCues *self, GCancellable *cancellable, GError **error)
{
  while (self->batch == NULL || self->next_row == self->batch->n_rows) {
    g_clear_pointer (&self->batch, gst_row_batch_unref);
    self->next_row = 0;
    self->batch =
        gst_row_stream_next (self->input, GST_ROW_BULK_DEMAND, cancellable, error);
    if (self->batch == NULL) {
      if (*error == NULL && self->schema != NULL && self->schema->n_columns > 0)
        find_columns (self, TRUE, error);
      return FALSE;
    }
    if (self->name == NULL)
      self->name = g_strdup (
          self->batch->origin.name != NULL ? self->batch->origin.name : "the input");
    if (gst_row_schema_replace (&self->schema, self->batch->schema) &&
        !find_columns (self, FALSE, error))
      return FALSE;
  }
  return TRUE;
}

/* Leaves *@nanoseconds as it is for a blank cell. The error lacks the place. */
static gboolean
read_time (GstRowCues *self, guint which, gint64 *nanoseconds, GError **error)
{
  GstRowCell cell = GST_ROW_CELL_NULL;
  g_autofree char *quoted = NULL;
  GstRowTime time;

  if (self->columns[which] != GST_ROW_NO_COLUMN)
    cell = gst_row_cell_trim (gst_row_cell_plain (
        gst_row_batch_cell (self->batch, self->next_row, self->columns[which]),
        &self->scratch));
  if (cell.size == 0)
    return which == END ||
        gst_row_fail (error, VALUE,
            "the row has no time.\nLeave such rows out with {element:rowselect}.");
  gst_row_column_inform (
      &self->batch->schema->columns[self->columns[which]], &self->conventions[which]);
  if (!gst_row_time_read (
          &time, cell, &self->options.notation, &self->conventions[which], error))
    return FALSE;
  if (time.is_timestamp && self->options.origin == NULL) {
    quoted = gst_row_cell_describe (cell);
    return gst_row_fail (error, SETTINGS,
        "%s is a timestamp.\nSet {origin} to the timestamp at which the media starts.",
        quoted);
  }
  if (time.is_timestamp && self->origin.is_timestamp &&
      time.has_zone != self->origin.has_zone) {
    quoted = gst_row_cell_describe (cell);
    return gst_row_fail (error, VALUE,
        "only one of %s and {origin} has a zone.\n" GST_ROW_ZONE_ADVICE, quoted);
  }
  /* Seconds count from the start, unless the origin is in seconds too. */
  if (time.is_timestamp || !self->origin.is_timestamp)
    time.nanoseconds -= self->origin.nanoseconds;
  *nanoseconds = (gint64) CLAMP (time.nanoseconds, -G_MAXINT64, GST_ROW_NO_END - 1);
  return TRUE;
}

static gboolean
read_span (GstRowCues *self, GstRowSpan *span, guint *which, GError **error)
{
  span->end = GST_ROW_NO_END;
  if (!read_time (self, *which = START, &span->start, error))
    return FALSE;
  if (span->start < self->last_start)
    return gst_row_fail (error, ORDER,
        "the time is earlier than that of the row before.\nSort the rows by it with {element:rowsort}.");
  self->last_start = span->start;
  return read_time (self, *which = END, &span->end, error) &&
      (span->end >= span->start ||
          gst_row_fail (error, VALUE, "the row ends before it starts."));
}

/* FALSE also at the end. */
static gboolean
read_cue (GstRowCues *self, Cue *cue, GCancellable *cancellable, GError **error)
{
  guint which;

  if (!fill (self, cancellable, error))
    return FALSE;
  if (!read_span (self, &cue->span, &which, error)) {
    gst_row_error_name_column (error, get_column_name (self, which));
    return gst_row_error_locate (
        error, gst_row_batch_locate (self->batch, self->next_row), ", ");
  }
  cue->batch = gst_row_batch_ref (self->batch);
  cue->row = self->next_row++;
  return TRUE;
}

/* Whether the next row, or the end, can be read without waiting for a live input. */
static gboolean
is_next_at_hand (const GstRowCues *self)
{
  return self->next_row < self->batch->n_rows || self->batch->never_waits;
}

gboolean
gst_row_cues_next (
    GstRowCues *self, GstRowSpan *span, GCancellable *cancellable, GError **error)
{
  const gint64 duration = self->options.duration;

  g_clear_pointer (&self->current.batch, gst_row_batch_unref);
  self->current = self->ahead;
  self->ahead.batch = NULL;
  if (self->current.batch == NULL && !read_cue (self, &self->current, cancellable, error))
    return FALSE;
  *span = self->current.span;
  if (span->end != GST_ROW_NO_END)
    return TRUE;
  if (duration != GST_ROW_NO_DURATION)
    span->end = MIN (span->start, GST_ROW_NO_END - 1 - duration) + duration;
  if ((duration == GST_ROW_NO_DURATION || is_next_at_hand (self)) &&
      read_cue (self, &self->ahead, cancellable, error))
    span->end = MIN (span->end, self->ahead.span.start);
  return *error == NULL;
}

static gboolean
write_json (GstRowCues *self, GstRowBlock **out, GError **error)
{
  const GstRowBatch *batch = self->current.batch;

  if (self->view == NULL || self->view->schema != batch->schema ||
      (batch->view != NULL && self->view != batch->view)) {
    g_clear_pointer (&self->view, gst_row_view_unref);
    self->view = batch->view != NULL ? gst_row_view_ref (batch->view)
                                     : gst_row_view_new (batch->schema, 1, NULL);
    if (!self->formatter->set_view (self->formatter, self->view, out, error))
      return FALSE;
  }
  self->formatter->write (self->formatter,
      batch->records + (gsize) self->current.row * self->view->n_parts, 1, out);
  return TRUE;
}

GstRowBlock *
gst_row_cues_write (GstRowCues *self, GError **error)
{
  g_autoptr (GstRowBlock) text = gst_row_block_new (0);

  if (self->template != NULL)
    gst_row_template_write (
        self->template, self->current.batch, self->current.row, &text);
  else if (!write_json (self, &text, error))
    return NULL;
  return g_steal_pointer (&text);
}

static gboolean
read_options (GstRowCues *self, GError **error)
{
  const GstRowCueOptions *options = &self->options;

  if (options->time == NULL)
    return gst_row_fail (
        error, SETTINGS, "the rows have no time.\nName its column in {time}.");
  if (options->duration <= 0 && options->duration != GST_ROW_NO_DURATION)
    return gst_row_fail (
        error, SETTINGS, "{duration} has to be more than 0 nanoseconds.");
  return gst_row_notation_find_zone (&self->options.notation, error) &&
      (options->origin == NULL ||
          gst_row_time_read_origin (
              &self->origin, options->origin, &options->notation, error)) &&
      (options->template == NULL ||
          (self->template = gst_row_template_parse (options->template, error)) != NULL);
}

GstRowCues *
gst_row_cues_new (GstRowStream *input, const GstRowCueOptions *options, GError **error)
{
  GstRowCues *self = g_new0 (GstRowCues, 1);

  self->input = input;
  self->options = *options;
  self->formatter = gst_row_jsonl_formatter_new ();
  self->scratch = gst_row_block_new (0);
  self->last_start = G_MININT64;
  if (read_options (self, error))
    return self;
  gst_row_cues_free (self);
  return NULL;
}

void
gst_row_cues_close (GstRowCues *self)
{
  gst_row_stream_close (self->input);
}

void
gst_row_cues_free (GstRowCues *self)
{
  gst_row_stream_free (self->input);
  self->formatter->free (self->formatter);
  g_clear_pointer (&self->template, gst_row_template_free);
  g_clear_pointer (&self->view, gst_row_view_unref);
  g_clear_pointer (&self->schema, gst_row_schema_unref);
  g_clear_pointer (&self->batch, gst_row_batch_unref);
  g_clear_pointer (&self->current.batch, gst_row_batch_unref);
  g_clear_pointer (&self->ahead.batch, gst_row_batch_unref);
  gst_row_owner_unref (self->scratch);
  g_free (self->name);
  g_free (self);
}
