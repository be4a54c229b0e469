/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How the base class serves demand, and passes on the end or an error. */
#include "base/wait.h"
#include "pads/element-log.h"
#include "pads/element-private.h"
#include "pads/message.h"
#include "pads/outlet.h"
#include "pads/restart.h"

static gboolean
is_cancellation (const GError *error)
{
  return g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

void
gst_row_element_announce_end (GstRowElement *self)
{
  if (gst_row_element_has_ended_well (self))
    gst_element_post_message (
        GST_ELEMENT (self), gst_message_new_eos (GST_OBJECT (self)));
}

gboolean
gst_row_element_has_ended_well (GstRowElement *self)
{
  return g_atomic_int_get (&gst_row_element_get_private (self)->is_sink_at_end);
}

/* An @error of the element's own comes before those that it met further ahead. Without
 * one, it has not needed the rows after an input's error, and only what has already
 * failed the job is posted. */
static void
post_held_errors (GstRowElementPrivate *priv, const GError *error)
{
  g_autoptr (GError) noted =
      priv->held_errors.length > 0 ? gst_row_job_dup_error (priv->job) : NULL;
  GstMessage *next;

  while ((next = g_queue_pop_head (&priv->held_errors)) != NULL) {
    g_autoptr (GstMessage) message = next;
    g_autoptr (GError) held = gst_row_message_dup_error (message);
    GstElement *source = GST_ELEMENT (GST_MESSAGE_SRC (message));

    if (error != NULL && !is_cancellation (error) && !gst_row_error_is_same (held, error))
      continue;
    if (noted != NULL && gst_row_error_is_same (held, noted))
      gst_element_post_message (source, g_steal_pointer (&message));
    else if (error != NULL)
      gst_row_post_error (source, held);
  }
}

void
gst_row_element_require_end (GstRowElement *self)
{
  g_atomic_int_set (&gst_row_element_get_private (self)->requires_end, TRUE);
}

static gboolean
needs_all_rows (const GstRowElementPrivate *priv)
{
  return priv->side_pads->len > 0 || g_atomic_int_get (&priv->requires_end);
}

/* Ends the run, once: posts the error or EOS, and ends the pads that send events. A
 * neighbour that pulls learns it from the flow return. @error is NULL on success. */
static void
conclude (GstRowElement *self, const GError *error)
{
  GstRowElementPrivate *priv = gst_row_element_get_private (self);
  gboolean is_first = g_atomic_int_compare_and_exchange (&priv->is_over, FALSE, TRUE);

  gst_row_element_update_task (self);
  if (priv->src != NULL && GST_PAD_MODE (priv->src) == GST_PAD_MODE_PUSH) {
    gst_row_job_hold_errors (priv->job, NULL);
    if (error != NULL)
      gst_row_job_await_listener (priv->cancellable);
  }
  post_held_errors (priv, error);
  if (is_first)
    gst_row_element_log_end (self, error);
  if (!is_first || is_cancellation (error))
    return;

  if (error != NULL && needs_all_rows (priv))
    gst_row_post_error (GST_ELEMENT (self), error);
  else if (error != NULL)
    gst_row_post_error_if_reached (GST_ELEMENT (self), error);
  for (guint i = 0; i < priv->side_pads->len; i++)
    gst_row_outlet_end (priv->side_pads->pdata[i], error == NULL);

  if (priv->is_pulled_by_filter ||
      (priv->src != NULL && GST_PAD_MODE (priv->src) == GST_PAD_MODE_PUSH))
    gst_row_outlet_end (priv->src, error == NULL && !priv->was_refused);
  g_atomic_int_set (&priv->is_sink_at_end, priv->src == NULL && error == NULL);
  gst_row_element_announce_end (self);
}

/* Whether @object, or a bin that it follows, is on its way down to READY or NULL. */
static gboolean
is_being_stopped (GstObject *object)
{
  g_autoptr (GstObject) parent = gst_object_get_parent (object);
  GstState pending;
  gboolean has_failed, is_locked;

  GST_OBJECT_LOCK (object);
  pending = GST_STATE_PENDING (object);
  has_failed = GST_STATE_RETURN (object) == GST_STATE_CHANGE_FAILURE;
  is_locked = GST_ELEMENT_IS_LOCKED_STATE (object);
  GST_OBJECT_UNLOCK (object);

  /* A change that has failed stays pending. */
  if ((pending == GST_STATE_READY || pending == GST_STATE_NULL) && !has_failed)
    return TRUE;
  return parent != NULL && !is_locked && is_being_stopped (parent);
}

/* Returns FALSE if the push's result should end the run. */
static gboolean
check_push (GstRowElement *self, GstPad *pad, GstFlowReturn flow, GError **error)
{
  GError *posted;

  if (flow >= GST_FLOW_OK || flow == GST_FLOW_EOS)
    return TRUE;
  /* A tee whose branches have stopped first refuses events, and so the push fails. */
  if (flow == GST_FLOW_FLUSHING || is_being_stopped (GST_OBJECT (self)))
    return gst_row_fail_stopped (error);

  posted = gst_row_job_dup_error (gst_row_element_get_private (self)->job);
  if (posted != NULL)
    g_propagate_error (error, posted);
  else
    gst_row_set_error (error, FAILED, "%s:%s cannot pass its output on: %s.",
        GST_DEBUG_PAD_NAME (pad), gst_flow_get_name (flow));
  return FALSE;
}

gboolean
gst_row_element_push_to_side_pad (
    GstRowElement *self, GstPad *pad, GstRowBatch *batch, GError **error)
{
  GstBuffer *buffer = gst_row_outlet_wrap (pad, batch);

  return check_push (
      self, pad, gst_row_outlet_push (pad, GST_MINI_OBJECT (buffer)), error);
}

static GstRowBatch *
next_rows (GstRowElement *self, guint max_rows, GError **error)
{
  GstRowElementPrivate *priv = gst_row_element_get_private (self);
  GstRowBatch *batch;

  if (priv->rows == NULL) {
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED, "The pipeline is not running");
    return NULL;
  }
  g_atomic_int_set (&priv->has_flowed, TRUE);
  batch = gst_row_stream_next (priv->rows, max_rows, priv->cancellable, error);
  if (batch == NULL) {
    conclude (self, *error);
    return NULL;
  }
  if (priv->logged_schema != batch->schema && priv->src != NULL)
    gst_row_element_log_columns (self, "src", batch->schema);
  priv->logged_schema = batch->schema;
  GST_OBJECT_LOCK (self);
  priv->n_rows_given += batch->n_rows;
  if (batch->n_expected_rows > 0)
    priv->n_rows_expected = batch->n_expected_rows;
  GST_OBJECT_UNLOCK (self);
  return batch;
}

static GstBuffer *
next_row_buffer (GstRowElement *self, guint max_rows, GError **error)
{
  GstRowElementPrivate *priv = gst_row_element_get_private (self);
  GstRowBatch *batch = next_rows (self, max_rows, error);
  GstBuffer *buffer;

  if (batch == NULL)
    return NULL;
  buffer = gst_row_outlet_wrap (priv->src, batch);
  GST_BUFFER_OFFSET (buffer) = priv->offset;
  GST_BUFFER_OFFSET_END (buffer) = priv->offset += batch->n_rows;
  return buffer;
}

static GstBuffer *
next_byte_buffer (GstRowElement *self, GError **error)
{
  GstRowElementPrivate *priv = gst_row_element_get_private (self);
  GstRowBlock *block;

  block = priv->bytes->next (priv->bytes, priv->cancellable, error);
  if (block == NULL) {
    conclude (self, *error);
    return NULL;
  }
  return gst_buffer_new_wrapped_full (
      0, block->data, block->size, 0, block->size, block, gst_row_owner_unref);
}

GstFlowReturn
gst_row_element_get_range (
    GstPad *pad, GstObject *parent, guint64 offset, guint size, GstBuffer **buffer)
{
  GstRowElement *self = GST_ROW_ELEMENT (parent);
  GstRowElementPrivate *priv = gst_row_element_get_private (self);
  G_GNUC_UNUSED g_autoptr (GRecMutexLocker) locker =
      g_rec_mutex_locker_new (&priv->flow_lock);
  g_autoptr (GError) error = NULL;

  /* A filter's offset counts the rows that it has given, or bytes. */
  if ((offset != priv->offset && !priv->is_pulled_by_filter) || size == 0 ||
      *buffer != NULL)
    return GST_FLOW_NOT_SUPPORTED;

  if (priv->is_pulled_by_filter)
    gst_row_outlet_start (pad);
  *buffer = next_row_buffer (self, size, &error);
  if (*buffer != NULL)
    return GST_FLOW_OK;
  if (error == NULL)
    return GST_FLOW_EOS;
  return is_cancellation (error) ? GST_FLOW_FLUSHING : GST_FLOW_ERROR;
}

/* Reads the stream to its end, so that the other source pads get all their rows. */
static void
drain_rows (GstRowElement *self)
{
  g_autoptr (GError) error = NULL;
  GstRowBatch *batch;

  while ((batch = next_rows (self, GST_ROW_BULK_DEMAND, &error)) != NULL)
    gst_row_batch_unref (batch);
}

static void
close_output (GstRowElement *self)
{
  GstRowElementPrivate *priv = gst_row_element_get_private (self);

  g_atomic_int_set (&priv->has_flowed, TRUE);
  if (needs_all_rows (priv))
    drain_rows (self);
  else if (priv->rows != NULL)
    gst_row_stream_close (priv->rows);
  else if (priv->bytes != NULL)
    priv->bytes->close (priv->bytes);
  else
    priv->timed->close (priv->timed);
  conclude (self, NULL);
}

void
gst_row_element_close (GstRowElement *self)
{
  GstRowElementPrivate *priv = gst_row_element_get_private (self);
  G_GNUC_UNUSED g_autoptr (GRecMutexLocker) locker =
      g_rec_mutex_locker_new (&priv->flow_lock);

  if (priv->rows == NULL && priv->bytes == NULL && priv->timed == NULL)
    return;
  if (!g_atomic_int_get (&priv->is_over))
    close_output (self);
  /* Nobody would pull the rows that a seek brings again. */
  if (priv->src == NULL)
    gst_row_restart_disable (self, NULL);
}

static GstMiniObject *
next_item (GstRowElement *self, GError **error)
{
  GstRowElementPrivate *priv = gst_row_element_get_private (self);
  GstMiniObject *item;

  if (priv->rows != NULL)
    return GST_MINI_OBJECT (next_row_buffer (self, GST_ROW_BULK_DEMAND, error));
  if (priv->bytes != NULL)
    return GST_MINI_OBJECT (next_byte_buffer (self, error));
  item = priv->timed->next (priv->timed, priv->cancellable, error);
  if (item == NULL)
    conclude (self, *error);
  return item;
}

static void
push_next (GstRowElement *self)
{
  GstRowElementPrivate *priv = gst_row_element_get_private (self);
  g_autoptr (GError) error = NULL;
  GstMiniObject *item;
  GstFlowReturn flow;

  gst_row_job_hold_errors (priv->job, &priv->held_errors);
  item = next_item (self, &error);
  gst_row_job_hold_errors (priv->job, NULL);
  if (item == NULL)
    return;
  flow = gst_row_outlet_push (priv->src, item);
  priv->was_refused = flow == GST_FLOW_EOS;
  if (priv->was_refused)
    gst_row_element_close (self);
  else if (!check_push (self, priv->src, flow, &error))
    conclude (self, error);
}

static gboolean
check_whole (GstRowElement *self, GError **error)
{
  return !gst_row_element_ask_inputs (self, GST_ROW_QUERY_PARTIAL) ||
      gst_row_job_allows_partial (gst_row_element_get_job (self)) ||
      gst_row_fail (error, INCOMPLETE,
          "a seek has left out part of the input, so %s keeps nothing.\n"
          "To keep the rows since the last seek, set {allow-partial=true}.",
          GST_OBJECT_NAME (self));
}

static void
write_target (GstRowElement *self)
{
  GstRowElementPrivate *priv = gst_row_element_get_private (self);
  g_autoptr (GError) error = NULL;
  gboolean is_written;

  gst_row_job_hold_errors (priv->job, &priv->held_errors);
  is_written = priv->target->write (priv->target, priv->cancellable, &error);
  gst_row_job_hold_errors (priv->job, NULL);
  if (priv->inlets->len > 0)
    priv->target->lacks_rows = gst_row_inlet_count (priv->inlets->pdata[0]) == 0;
  if (is_written && !g_cancellable_set_error_if_cancelled (priv->cancellable, &error) &&
      check_whole (self, &error) && gst_row_restart_disable (self, &error))
    gst_row_job_commit (priv->job, &error);
  /* While the pipeline stops, other sinks may already have left the job, and after a
   * flush the rows come again. That is a cancellation, not an error. */
  if (g_error_matches (error, GST_ROW_ERROR, GST_ROW_ERROR_INCOMPLETE) &&
      (is_being_stopped (GST_OBJECT (self)) ||
          g_cancellable_is_cancelled (priv->cancellable))) {
    g_clear_error (&error);
    gst_row_fail_stopped (&error);
  }
  conclude (self, error);
}

void
gst_row_element_loop (gpointer element)
{
  GstRowElement *self = element;
  GstRowElementPrivate *priv = gst_row_element_get_private (self);

  if (g_atomic_int_get (&priv->is_over)) {
    gst_row_element_update_task (self);
    return;
  }
  g_atomic_int_set (&priv->has_flowed, TRUE);
  if (priv->target != NULL)
    write_target (self);
  else
    push_next (self);
}

static void
on_cancelled (GCancellable *cancellable, gpointer element)
{
  gst_row_element_interrupt (element);
}

static gboolean
is_settled_locked (gpointer data)
{
  const GstRowElementPrivate *priv = data;

  return !priv->is_restarting || priv->is_stopping;
}

/* Waits for the end of a flush that has interrupted a pull. */
static gboolean
has_restarted (GstRowElement *self, guint n_restarts, GCancellable *cancellable)
{
  GstRowElementPrivate *priv = gst_row_element_get_private (self);
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker =
      g_mutex_locker_new (GST_OBJECT_GET_LOCK (self));

  return gst_row_wait_locked (&priv->restarted, GST_OBJECT_GET_LOCK (self),
             is_settled_locked, priv, cancellable, NULL) &&
      priv->n_restarts != n_restarts && !g_cancellable_is_cancelled (cancellable);
}

GstRowBatch *
gst_row_element_pull (GstRowElement *self, guint max_rows, guint *n_restarts,
    GCancellable *cancellable, GError **error)
{
  GstRowElementPrivate *priv = gst_row_element_get_private (self);
  gulong handler = 0;
  GstRowBatch *batch;

  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return NULL;
  if (cancellable != NULL)
    handler = g_cancellable_connect (cancellable, G_CALLBACK (on_cancelled), self, NULL);

  for (;;) {
    g_rec_mutex_lock (&priv->flow_lock);
    *n_restarts = priv->n_restarts;
    batch = next_rows (self, max_rows, error);
    g_rec_mutex_unlock (&priv->flow_lock);
    if (!is_cancellation (*error) || !has_restarted (self, *n_restarts, cancellable))
      break;
    g_clear_error (error);
  }

  g_cancellable_disconnect (cancellable, handler);
  return batch;
}

gboolean
gst_row_element_cancel (GstRowElement *self)
{
  g_autoptr (GCancellable) cancellable = NULL;

  GST_OBJECT_LOCK (self);
  g_set_object (&cancellable, gst_row_element_get_private (self)->cancellable);
  GST_OBJECT_UNLOCK (self);
  if (cancellable == NULL || g_cancellable_is_cancelled (cancellable))
    return FALSE;
  g_cancellable_cancel (cancellable);
  return TRUE;
}

void
gst_row_element_interrupt (GstRowElement *self)
{
  GstRowElementPrivate *priv = gst_row_element_get_private (self);
  g_autoptr (GPtrArray) inlets = gst_row_element_dup_pads (self, &priv->inlets);
  g_autoptr (GPtrArray) side_pads = gst_row_element_dup_pads (self, &priv->side_pads);

  if (!gst_row_element_cancel (self))
    return;
  for (guint i = 0; i < inlets->len; i++)
    gst_row_inlet_interrupt (inlets->pdata[i]);
  /* The request may be stuck in a push to a branch that has only been paused so far. */
  for (guint i = 0; i < side_pads->len; i++)
    if (!GST_PAD_IS_EOS (side_pads->pdata[i]))
      gst_pad_push_event (side_pads->pdata[i],
          gst_row_event_mark (gst_event_new_flush_start (), GST_ROW_FIELD_FINAL));
}
