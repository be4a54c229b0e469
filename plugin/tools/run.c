/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/run.h"

#include <gio/gio.h>
#include <signal.h>
#include <unistd.h>

#include "base/count.h"
#include "base/error.h"
#include "pads/message.h"
#include "tools/commit.h"
#include "tools/console.h"
#include "tools/interrupt.h"
#include "tools/pipeline.h"
#include "tools/server-join.h"
#include "tools/stats.h"
#include "tools/wording.h"

#define PROGRESS_INTERVAL (250 * GST_MSECOND)
#define SECONDS_BEFORE_PROGRESS 1

typedef struct {
  const Plan *plan;
  const Request *request;
  Outcome *outcome;
  GstElement *pipeline;
  GstBus *bus;
  GTimer *timer;
  GPtrArray *held; /* a server's warnings, which a pipeline would repeat */
  gboolean is_quiet;
  gboolean is_watched; /* standard error is a terminal, and --quiet is off */
} Run;

void
outcome_clear (Outcome *self)
{
  g_clear_pointer (&self->sample, sample_free);
  gst_clear_structure (&self->stats);
  gst_clear_structure (&self->found);
  g_clear_pointer (&self->advice, g_free);
}

static char *
count_written (const Run *self)
{
  return gst_row_count_describe (
      pipeline_count_written (self->pipeline, self->plan), "row");
}

static void
show_progress (const Run *self)
{
  double seconds = g_timer_elapsed (self->timer, NULL);
  g_autofree char *read = NULL, *written = NULL, *line = NULL;

  if (seconds < SECONDS_BEFORE_PROGRESS)
    return;
  if (self->plan->is_on_server) {
    line = g_strdup_printf ("rowjoin: joining in the database, %.0f s", seconds);
    console_show_progress (line);
    return;
  }
  read = gst_row_count_describe (pipeline_count_read (self->pipeline, self->plan), "row");
  written = count_written (self);
  line = self->plan->is_viewed
      ? g_strdup_printf ("rowjoin: %s read, %.0f s", read, seconds)
      : g_strdup_printf ("rowjoin: %s read, %s written, %.0f s", read, written, seconds);
  console_show_progress (line);
}

/* If so, a progress line would end up between the rows. */
static gboolean
writes_to_terminal (const Run *self)
{
  for (guint i = 0; i < self->plan->sinks->len; i++)
    if (g_strcmp0 (((const Node *) self->plan->sinks->pdata[i])->location, "-") == 0)
      return isatty (STDOUT_FILENO);
  return FALSE;
}

static GError *
dup_worded_error (const Run *self, GstMessage *message)
{
  g_autoptr (GError) error = gst_row_message_dup_error (message);

  return wording_reword (
      self->request, error, pipeline_find_node (GST_MESSAGE_SRC (message)));
}

static void
warn (const Run *self, GstMessage *message)
{
  const View *view = &self->request->verb->view;
  g_autoptr (GError) warning = gst_row_message_dup_error (message);
  g_autoptr (GError) worded = dup_worded_error (self, message);

  if (self->plan->is_viewed && view->takes_warning != NULL &&
      view->takes_warning (self->outcome, warning, worded->message))
    return;
  if (self->plan->is_on_server)
    g_ptr_array_add (self->held, g_strdup (worded->message));
  else if (!self->is_quiet)
    console_say ("warning: %s", worded->message);
}

static void
give_held_warnings (const Run *self)
{
  for (guint i = 0; i < self->held->len && !self->is_quiet; i++)
    console_say ("warning: %s", (const char *) self->held->pdata[i]);
}

static void
note_error (const Run *self, GstMessage *message, GError **error)
{
  g_autoptr (GError) cause = gst_row_message_dup_error (message);

  self->outcome->is_declined =
      self->plan->is_on_server && server_join_is_declined (cause);
  g_propagate_error (error, dup_worded_error (self, message));
}

/* A pipeline that has not started has its error on the bus already. */
static gboolean
await_end (const Run *self, gboolean has_started, GError **error)
{
  gboolean shows_progress = self->is_watched && !writes_to_terminal (self);
  GstClockTime timeout = shows_progress ? PROGRESS_INTERVAL : GST_CLOCK_TIME_NONE;

  for (;;) {
    g_autoptr (GstMessage) message =
        gst_bus_timed_pop_filtered (self->bus, has_started ? timeout : 0,
            GST_MESSAGE_EOS | GST_MESSAGE_ERROR | GST_MESSAGE_WARNING |
                GST_MESSAGE_APPLICATION);

    if (message == NULL && !has_started)
      return gst_row_fail (error, FAILED, "the pipeline did not start.");
    if (message == NULL) {
      show_progress (self);
      continue;
    }
    switch (GST_MESSAGE_TYPE (message)) {
      case GST_MESSAGE_WARNING:
        warn (self, message);
        break;
      case GST_MESSAGE_ERROR:
        note_error (self, message, error);
        return FALSE;
      case GST_MESSAGE_APPLICATION:
        return gst_row_fail (error, INCOMPLETE, "the run was interrupted.");
      default:
        return TRUE;
    }
  }
}

static void
mention_empty_rows (const Run *self)
{
  guint64 count = pipeline_count_empty_rows (self->pipeline, self->plan);
  g_autofree char *rows = gst_row_count_describe (count, "empty row");

  if (count > 0)
    console_say ("skipped %s.", rows);
}

static void
conclude (const Run *self)
{
  g_autofree char *written = count_written (self);

  stats_summarize (self->pipeline, self->plan);
  mention_empty_rows (self);
  console_say ("wrote %s in %.1f s.", written, g_timer_elapsed (self->timer, NULL));
}

static gboolean
change_state (const Run *self, GstState state)
{
  return gst_element_set_state (self->pipeline, state) != GST_STATE_CHANGE_FAILURE;
}

/* Some come only when an operation stops. */
static void
give_last_warnings (const Run *self)
{
  GstMessage *message;

  while ((message = gst_bus_pop_filtered (self->bus, GST_MESSAGE_WARNING)) != NULL) {
    warn (self, message);
    gst_message_unref (message);
  }
}

static void
keep_outcome (const Run *self)
{
  g_autoptr (GPtrArray) stats = pipeline_list_stats (self->pipeline, self->plan);
  const Node *first = self->plan->is_viewed ? self->plan->sources->pdata[0] : NULL;

  if (stats->len > 0)
    self->outcome->stats = g_ptr_array_steal_index (stats, 0);
  if (first != NULL && g_str_equal (first->factory, "rowfilesrc")) {
    g_autoptr (GstElement) source = pipeline_dup_end (self->pipeline, first);

    g_object_get (source, "found", &self->outcome->found, NULL);
  }
}

static gboolean
play (const Run *self, GError **error)
{
  const char *report = request_get (self->request, "report");
  g_autoptr (Commit) commit =
      commit_new (self->pipeline, self->plan, self->request, error);
  Sample *sample = self->outcome->sample;
  gboolean has_started, is_done;

  if (commit == NULL)
    return FALSE;
  has_started = change_state (self, GST_STATE_PAUSED) &&
      (sample != NULL || commit_arm (commit, NULL)) &&
      change_state (self, GST_STATE_PLAYING);
  if (has_started && sample != NULL)
    sample_start (sample, pipeline_dup_end (self->pipeline, self->plan->sinks->pdata[0]));
  is_done = await_end (self, has_started, error);
  /* A rowsink commits nothing, so the report would not have waited for it. */
  if (is_done && sample != NULL && report != NULL)
    is_done = commit_arm (commit, error);
  console_clear_progress ();
  if (!self->outcome->is_declined)
    give_held_warnings (self);
  if (is_done && self->is_watched)
    (sample != NULL ? mention_empty_rows : conclude) (self);
  change_state (self, GST_STATE_NULL);
  if (sample != NULL)
    sample_finish (sample);
  keep_outcome (self);
  if (g_error_matches (*error, G_IO_ERROR, G_IO_ERROR_BROKEN_PIPE))
    give_last_warnings (self);
  return is_done;
}

gboolean
run_plan (const Plan *plan, const Request *request, Outcome *outcome, GError **error)
{
  g_autoptr (GTimer) timer = g_timer_new ();
  g_autoptr (GstElement) pipeline = pipeline_new (plan, error);
  g_autoptr (GstBus) bus = NULL;
  g_autoptr (GPtrArray) held = g_ptr_array_new_with_free_func (g_free);
  gboolean is_quiet = request_is_on (request, "quiet"), is_done;

  if (pipeline == NULL)
    return FALSE;
  bus = gst_element_get_bus (pipeline);

  /* Otherwise a failed start could discard the message that says why. */
  gst_pipeline_set_auto_flush_bus (GST_PIPELINE (pipeline), FALSE);
  /* A closed standard error must not end a run, least of all one that has committed. */
  signal (SIGPIPE, SIG_IGN);
  signal (SIGXFSZ, SIG_IGN);
  /* Without outputs there is nothing to remove. */
  if (!request->verb->lacks_outputs)
    interrupt_watch (bus);
  is_done = play (&(Run){ plan, request, outcome, pipeline, bus, timer, held, is_quiet,
                      !is_quiet && isatty (STDERR_FILENO) },
      error);
  gst_bus_set_flushing (bus, TRUE);
  interrupt_release ();
  return is_done;
}
