/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* rowsink: an application takes rows. */
#include <gst/row/sink.h>

#include "elements/elements.h"
#include "pads/fetcher.h"

struct _GstRowSink {
  GstRowElement parent;
  GstRowFetcher *fetcher;
};

typedef struct {
  GstRowElementClass parent;
} GstRowSinkClass;

G_DEFINE_FINAL_TYPE (GstRowSink, gst_row_sink, GST_TYPE_ROW_ELEMENT)

/* Drops empty batches. If the whole input has no rows, one is kept to carry the
 * columns. */
typedef struct {
  GstRowStream parent;
  GstRowStream *input;
  gboolean has_given_batch;
} Filter;

static GstRowBatch *
filter_next (
    GstRowStream *stream, guint max_rows, GCancellable *cancellable, GError **error)
{
  Filter *self = (Filter *) stream;
  g_autoptr (GstRowBatch) empty = NULL;
  gboolean is_first = !self->has_given_batch;
  GstRowBatch *batch;

  self->has_given_batch = TRUE;
  while (
      (batch = gst_row_stream_next (self->input, max_rows, cancellable, error)) != NULL) {
    if (batch->n_rows > 0)
      return batch;
    g_clear_pointer (&empty, gst_row_batch_unref);
    empty = batch;
  }
  return is_first && *error == NULL ? g_steal_pointer (&empty) : NULL;
}

static void
filter_close (GstRowStream *stream)
{
  gst_row_stream_close (((Filter *) stream)->input);
}

static void
filter_clear (GstRowStream *stream)
{
  gst_row_stream_free (((Filter *) stream)->input);
}

static GstRowStream *
open_rows (GstRowElement *element, GError **error)
{
  static const GstRowStreamClass klass = { filter_next, filter_close, filter_clear };
  Filter *filter = gst_row_stream_new (&klass, sizeof *filter);

  filter->input = gst_row_element_read_rows (element, "sink");
  return &filter->parent;
}

/* Keeps the error of a failed start, such as a missing file, for the first pull. The
 * error is also taken on stopping, since the pipeline stops this sink when another
 * element fails to start. */
static GstStateChangeReturn
change_state (GstElement *element, GstStateChange transition)
{
  GstElementClass *parent_class = GST_ELEMENT_CLASS (gst_row_sink_parent_class);
  GstRowSink *self = GST_ROW_SINK (element);
  gboolean is_stopping = transition == GST_STATE_CHANGE_PAUSED_TO_READY;
  GstStateChangeReturn result;
  GstRowJob *job;

  if (transition != GST_STATE_CHANGE_READY_TO_PAUSED && !is_stopping)
    return parent_class->change_state (element, transition);

  job = gst_row_job_enter (element);
  result = parent_class->change_state (element, transition);
  if (result == GST_STATE_CHANGE_FAILURE || is_stopping)
    gst_row_fetcher_stop (self->fetcher, gst_row_job_dup_error (job));
  else
    gst_row_fetcher_start (self->fetcher);
  gst_row_job_leave (job);
  return result;
}

/**
 * gst_row_sink_pull:
 * @self: a #GstRowSink in a pipeline that is playing
 * @max_rows: the most rows to take, at least 1
 * @cancellable: (nullable): interrupts the pull, and with it the run
 * @error: set to the error that failed the pipeline or its start, or to
 *   %G_IO_ERROR_CANCELLED
 *
 * Asks upstream for rows, and blocks until there are some. Elements that are linked
 * directly do their work on the calling thread. A batch has no rows only if the whole
 * stream has none; it then carries the columns.
 *
 * Returns: (transfer full) (nullable): the rows, or %NULL at the end or on an error
 */
GstRowBatch *
gst_row_sink_pull (
    GstRowSink *self, guint max_rows, GCancellable *cancellable, GError **error)
{
  g_return_val_if_fail (GST_IS_ROW_SINK (self) && max_rows > 0, NULL);

  return gst_row_fetcher_pull (self->fetcher, max_rows, cancellable, error);
}

/**
 * gst_row_sink_try_pull:
 * @self: a #GstRowSink in a pipeline that is playing
 * @max_rows: the most rows to take, at least 1
 * @timeout: the longest to wait, in nanoseconds: 0 for not at all, and
 *   %GST_CLOCK_TIME_NONE for no limit
 * @error: set to %G_IO_ERROR_TIMED_OUT, or as by gst_row_sink_pull()
 *
 * As gst_row_sink_pull(), but upstream works on another thread, and the wait is limited.
 * After a time-out the request goes on, and the next pull of any kind gets its rows.
 *
 * Returns: (transfer full) (nullable): the rows, or %NULL at the end, on a time-out or on
 *   an error
 */
GstRowBatch *
gst_row_sink_try_pull (
    GstRowSink *self, guint max_rows, GstClockTime timeout, GError **error)
{
  g_return_val_if_fail (GST_IS_ROW_SINK (self) && max_rows > 0, NULL);

  return gst_row_fetcher_try_pull (self->fetcher, max_rows, timeout, error);
}

/**
 * gst_row_sink_pull_async:
 * @self: a #GstRowSink in a pipeline that is playing
 * @max_rows: the most rows to take, at least 1
 * @cancellable: (nullable): gives up this pull, but not the run
 * @callback: (scope async): called in the thread-default main context
 * @user_data: for @callback
 *
 * As gst_row_sink_pull(), but upstream works on another thread, and the call returns at
 * once. After a cancellation the request goes on, and the next pull of any kind gets its
 * rows.
 */
void
gst_row_sink_pull_async (GstRowSink *self, guint max_rows, GCancellable *cancellable,
    GAsyncReadyCallback callback, gpointer user_data)
{
  GTask *task;

  g_return_if_fail (GST_IS_ROW_SINK (self) && max_rows > 0);

  task = g_task_new (self, cancellable, callback, user_data);
  g_task_set_source_tag (task, gst_row_sink_pull_async);
  gst_row_fetcher_pull_async (self->fetcher, max_rows, task);
}

/**
 * gst_row_sink_pull_finish:
 * @self: a #GstRowSink
 * @result: what the callback of gst_row_sink_pull_async() was given
 * @error: set as by gst_row_sink_pull()
 *
 * Gets the result of an asynchronous pull.
 *
 * Returns: (transfer full) (nullable): the rows, or %NULL at the end or on an error
 */
GstRowBatch *
gst_row_sink_pull_finish (GstRowSink *self, GAsyncResult *result, GError **error)
{
  g_return_val_if_fail (g_task_is_valid (result, self), NULL);

  return g_task_propagate_pointer (G_TASK (result), error);
}

/**
 * gst_row_sink_close:
 * @self: a #GstRowSink
 *
 * Says that no more rows are needed, which is a normal end: the joins post their
 * statistics, and the pipeline's other branches can finish. It waits for a
 * gst_row_sink_pull() that is working upstream, but not for the request of another kind
 * of pull: pulls then give the end at once, and the run ends when upstream has answered.
 */
void
gst_row_sink_close (GstRowSink *self)
{
  g_return_if_fail (GST_IS_ROW_SINK (self));

  gst_row_fetcher_close (self->fetcher);
}

static GstRowBatch *
pull_action (GstRowSink *self, guint max_rows, GCancellable *cancellable)
{
  return gst_row_sink_pull (self, max_rows, cancellable, NULL);
}

static GstRowBatch *
try_pull_action (GstRowSink *self, guint max_rows, guint64 timeout)
{
  return gst_row_sink_try_pull (self, max_rows, timeout, NULL);
}

static void
finalize (GObject *object)
{
  gst_row_fetcher_free (GST_ROW_SINK (object)->fetcher);
  G_OBJECT_CLASS (gst_row_sink_parent_class)->finalize (object);
}

static void
gst_row_sink_class_init (GstRowSinkClass *sink_class)
{
  GstRowElementClass *klass = GST_ROW_ELEMENT_CLASS (sink_class);
  const GSignalFlags action = G_SIGNAL_RUN_LAST | G_SIGNAL_ACTION;

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "Row sink",
      "Sink/Rows", "Lets an application take rows", GST_ROW_AUTHOR);
  gst_row_element_class_add_pad (
      klass, "sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_ROW_CAPS);
  klass->open_rows = open_rows;
  GST_ELEMENT_CLASS (klass)->change_state = change_state;
  G_OBJECT_CLASS (klass)->finalize = finalize;

  /**
   * GstRowSink::pull:
   * @self: the #GstRowSink
   * @max_rows: the most rows to take, at least 1
   * @cancellable: (nullable): interrupts the pull, and with it the run
   *
   * As gst_row_sink_pull(). Only the bus tells an error from the end.
   *
   * Returns: (transfer full) (nullable): the rows, or %NULL
   */
  g_signal_new_class_handler ("pull", GST_TYPE_ROW_SINK, action, G_CALLBACK (pull_action),
      NULL, NULL, NULL, GST_TYPE_ROW_BATCH, 2, G_TYPE_UINT, G_TYPE_CANCELLABLE);

  /**
   * GstRowSink::try-pull:
   * @self: the #GstRowSink
   * @max_rows: the most rows to take, at least 1
   * @timeout: the longest to wait, in nanoseconds
   *
   * As gst_row_sink_try_pull(). Only the bus tells the end or an error from a time-out.
   *
   * Returns: (transfer full) (nullable): the rows, or %NULL
   */
  g_signal_new_class_handler ("try-pull", GST_TYPE_ROW_SINK, action,
      G_CALLBACK (try_pull_action), NULL, NULL, NULL, GST_TYPE_ROW_BATCH, 2, G_TYPE_UINT,
      G_TYPE_UINT64);

  /**
   * GstRowSink::close:
   * @self: the #GstRowSink
   *
   * As gst_row_sink_close().
   */
  g_signal_new_class_handler ("close", GST_TYPE_ROW_SINK, action,
      G_CALLBACK (gst_row_sink_close), NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
gst_row_sink_init (GstRowSink *self)
{
  self->fetcher = gst_row_fetcher_new (GST_ROW_ELEMENT (self));
}
