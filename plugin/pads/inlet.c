/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "pads/inlet.h"

#include "base/wait.h"
#include "pads/buffer.h"
#include "pads/upstream.h"

/* Under bulk demand this much may be pushed ahead, so that a source of small buffers does
 * not cost two thread switches for each. */
#define MAX_QUEUED_SIZE (256 << 10)

/* From take_pushed(): buffers were dropped on the way. */
#define FLOW_GAP GST_FLOW_CUSTOM_ERROR

struct _GstRowInlet {
  GstPad parent;
  GstRowJob *job;
  gboolean carries_rows;
  gboolean allows_gaps;

  GMutex lock; /* no other lock is taken under it */
  GCond changed;
  guint64 count;        /* lock */
  guint64 n_empty_rows; /* lock */

  /* In push mode; all under the lock. */
  GQueue queue;
  gsize queued_size;
  gboolean is_awaited; /* a request is waiting */
  gboolean is_bulk;
  GstRowTally *tally;
  gboolean is_at_end;
  gboolean is_flushing;
  GstFlowReturn refusal; /* once closed, the answer to buffers */
  gboolean is_closed;
};

G_DEFINE_FINAL_TYPE (GstRowInlet, gst_row_inlet, GST_TYPE_PAD)

static void
drop_queue_locked (GstRowInlet *self)
{
  g_queue_clear_full (&self->queue, (GDestroyNotify) gst_mini_object_unref);
  self->queued_size = 0;
  g_cond_broadcast (&self->changed);
}

static void
start_flushing (GstRowInlet *self)
{
  g_mutex_lock (&self->lock);
  self->is_flushing = TRUE;
  drop_queue_locked (self);
  g_mutex_unlock (&self->lock);
}

/* Holds the pushing thread, so that upstream makes nothing that was not asked for. */
static GstFlowReturn
await_demand_locked (GstRowInlet *self)
{
  while (!self->is_flushing && !self->is_closed &&
      !(self->is_awaited && self->queue.length == 0) &&
      !(self->is_bulk && self->queued_size < MAX_QUEUED_SIZE))
    g_cond_wait (&self->changed, &self->lock);
  return self->is_flushing ? GST_FLOW_FLUSHING : self->refusal;
}

static GstFlowReturn
chain (GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
  GstRowInlet *self = GST_ROW_INLET (pad);
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  if (self->is_flushing || self->is_closed) {
    gst_buffer_unref (buffer);
  } else {
    self->queued_size += gst_buffer_get_size (buffer);
    g_queue_push_tail (&self->queue, buffer);
    g_cond_broadcast (&self->changed);
  }
  return await_demand_locked (self);
}

static gboolean
handle_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  GstRowInlet *self = GST_ROW_INLET (pad);

  if (GST_EVENT_TYPE (event) == GST_EVENT_FLUSH_START)
    start_flushing (self);

  g_mutex_lock (&self->lock);
  if (GST_EVENT_TYPE (event) == GST_EVENT_STREAM_START)
    await_demand_locked (self);
  if (gst_event_has_name (event, GST_ROW_EVENT_COMPLETE))
    gst_row_tally_add_end (self->tally, event);
  self->is_at_end |= GST_EVENT_TYPE (event) == GST_EVENT_EOS;
  g_cond_broadcast (&self->changed);
  g_mutex_unlock (&self->lock);

  gst_event_unref (event);
  return TRUE;
}

static gboolean
handle_query (GstPad *pad, GstObject *parent, GstQuery *query)
{
  /* Other queries are not forwarded: downstream carries another stream. */
  return (GST_QUERY_TYPE (query) == GST_QUERY_CAPS ||
             GST_QUERY_TYPE (query) == GST_QUERY_ACCEPT_CAPS) &&
      gst_pad_query_default (pad, parent, query);
}

static gboolean
activate (GstPad *pad, GstObject *parent)
{
  gboolean can_pull = GST_ROW_INLET (pad)->carries_rows
      ? gst_row_upstream_serves_rows (pad)
      : gst_row_upstream_serves_bytes (pad);

  return gst_pad_activate_mode (
      pad, can_pull ? GST_PAD_MODE_PULL : GST_PAD_MODE_PUSH, TRUE);
}

static gboolean
activate_mode (GstPad *pad, GstObject *parent, GstPadMode mode, gboolean active)
{
  if (!active)
    start_flushing (GST_ROW_INLET (pad));
  return TRUE;
}

void
gst_row_inlet_prepare (
    GstRowInlet *self, GstRowJob *job, gboolean carries_rows, gboolean allows_gaps)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  self->job = job;
  self->carries_rows = carries_rows;
  self->allows_gaps = allows_gaps;
  g_hash_table_remove_all (self->tally);
  self->count = self->n_empty_rows = 0;
  self->is_bulk = self->is_at_end = FALSE;
  self->is_flushing = self->is_closed = FALSE;
  self->refusal = GST_FLOW_OK;
}

GstRowJob *
gst_row_inlet_get_job (GstRowInlet *self)
{
  return self->job;
}

static gboolean
has_answer_locked (gpointer data)
{
  GstRowInlet *self = data;

  return self->queue.length > 0 || self->is_at_end || self->is_flushing;
}

static GstFlowReturn
judge_end_locked (GstRowInlet *self)
{
  if (!self->carries_rows)
    return GST_FLOW_EOS;
  if (!gst_row_tally_is_complete (self->tally))
    return GST_FLOW_ERROR;
  return self->allows_gaps || gst_row_tally_has_last_buffers (self->tally) ? GST_FLOW_EOS
                                                                           : FLOW_GAP;
}

static GstFlowReturn
take_pushed (GstRowInlet *self, guint size, GstBuffer **buffer, GCancellable *cancellable)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  gboolean has_answer;

  self->is_bulk = !self->carries_rows || size >= GST_ROW_READ_AHEAD_DEMAND;
  self->is_awaited = TRUE;
  g_cond_broadcast (&self->changed);
  has_answer = gst_row_wait_locked (
      &self->changed, &self->lock, has_answer_locked, self, cancellable, NULL);
  self->is_awaited = FALSE;

  if (!has_answer || self->is_flushing)
    return GST_FLOW_FLUSHING;
  if (self->queue.length == 0)
    return judge_end_locked (self);

  *buffer = g_queue_pop_head (&self->queue);
  self->queued_size -= gst_buffer_get_size (*buffer);
  if (gst_row_buffer_get_batch (*buffer) != NULL &&
      !gst_row_tally_add (self->tally, gst_row_buffer_get_serial (*buffer)) &&
      !self->allows_gaps)
    return FLOW_GAP;
  return GST_FLOW_OK;
}

static GstFlowReturn
take_pulled (GstRowInlet *self, guint size, GstBuffer **buffer)
{
  gboolean is_given = *buffer != NULL;
  GstFlowReturn flow =
      gst_pad_pull_range (GST_PAD (self), gst_row_inlet_count (self), size, buffer);

  /* At its end filesrc fills less of a given buffer, and says so only in the offsets. */
  if (flow == GST_FLOW_OK && is_given && GST_BUFFER_OFFSET_END_IS_VALID (*buffer))
    gst_buffer_set_size (
        *buffer, GST_BUFFER_OFFSET_END (*buffer) - GST_BUFFER_OFFSET (*buffer));
  return flow;
}

static gboolean
count_buffer (GstRowInlet *self, GstBuffer *buffer, GError **error)
{
  GstRowBatch *batch = gst_row_buffer_get_batch (buffer);

  if (self->carries_rows && batch == NULL)
    return gst_row_fail (error, SETTINGS,
        "%s:%s takes rows, but got bytes.\nPut csvdec or jsonldec before it.",
        GST_DEBUG_PAD_NAME (self));
  if (!self->carries_rows && batch != NULL)
    return gst_row_fail (
        error, SETTINGS, "%s:%s takes bytes, but got rows.", GST_DEBUG_PAD_NAME (self));

  g_mutex_lock (&self->lock);
  self->count += batch != NULL ? batch->n_rows : gst_buffer_get_size (buffer);
  self->n_empty_rows += batch != NULL ? batch->skipped.count : 0;
  g_mutex_unlock (&self->lock);
  return TRUE;
}

static void
explain_flow (
    GstRowInlet *self, GstFlowReturn flow, GCancellable *cancellable, GError **error)
{
  GError *posted;

  /* A source of bytes that fails sends the same EOS as one that is done. */
  if ((flow == GST_FLOW_EOS && self->carries_rows) ||
      g_cancellable_set_error_if_cancelled (cancellable, error))
    return;
  posted = gst_row_job_dup_error (self->job);

  if (posted != NULL)
    g_propagate_error (error, posted);
  else if (flow == GST_FLOW_FLUSHING)
    gst_row_fail_stopped (error);
  else if (flow == FLOW_GAP)
    gst_row_set_error (error, INCOMPLETE,
        "rows were dropped on their way to %s:%s.\n"
        "Take out the element that drops buffers, or set {allow-gaps=true}.",
        GST_DEBUG_PAD_NAME (self));
  else if (flow != GST_FLOW_EOS)
    gst_row_set_error (error, INCOMPLETE,
        "the input of %s:%s was cut off before its end.", GST_DEBUG_PAD_NAME (self));
}

gboolean
gst_row_inlet_take (GstRowInlet *self, guint size, GstBuffer **buffer,
    GCancellable *cancellable, GError **error)
{
  GstFlowReturn flow = GST_PAD_MODE (self) == GST_PAD_MODE_PULL
      ? take_pulled (self, size, buffer)
      : take_pushed (self, size, buffer, cancellable);

  if (flow == GST_FLOW_OK)
    return count_buffer (self, *buffer, error);
  explain_flow (self, flow, cancellable, error);
  return FALSE;
}

static void
tell_upstream (GstRowInlet *self, const char *name)
{
  if (self->carries_rows && GST_PAD_MODE (self) == GST_PAD_MODE_PULL)
    gst_pad_push_event (
        GST_PAD (self), gst_row_event_new (GST_EVENT_CUSTOM_UPSTREAM, name));
}

void
gst_row_inlet_close (GstRowInlet *self)
{
  gboolean may_refuse = gst_row_upstream_is_exclusive (GST_PAD (self));

  g_mutex_lock (&self->lock);
  self->is_closed = TRUE;
  self->refusal = may_refuse ? GST_FLOW_EOS : GST_FLOW_OK;
  drop_queue_locked (self);
  g_mutex_unlock (&self->lock);

  tell_upstream (self, GST_ROW_EVENT_ENOUGH);
}

void
gst_row_inlet_interrupt (GstRowInlet *self)
{
  tell_upstream (self, GST_ROW_EVENT_INTERRUPT);
}

gboolean
gst_row_inlet_has_bytes (GstRowInlet *self)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  return self->queued_size > 0;
}

guint64
gst_row_inlet_count (GstRowInlet *self)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  return self->count;
}

guint64
gst_row_inlet_count_empty_rows (GstRowInlet *self)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  return self->n_empty_rows;
}

static void
finalize (GObject *object)
{
  GstRowInlet *self = GST_ROW_INLET (object);

  g_hash_table_unref (self->tally);
  g_mutex_clear (&self->lock);
  g_cond_clear (&self->changed);
  G_OBJECT_CLASS (gst_row_inlet_parent_class)->finalize (object);
}

static void
gst_row_inlet_class_init (GstRowInletClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = finalize;
}

static void
gst_row_inlet_init (GstRowInlet *self)
{
  g_mutex_init (&self->lock);
  g_cond_init (&self->changed);
  self->tally = gst_row_tally_new ();
  self->carries_rows = TRUE;
  self->is_flushing = TRUE;
}

GstPad *
gst_row_inlet_new (GstPadTemplate *templ, const char *name)
{
  GstPad *pad = g_object_new (GST_TYPE_ROW_INLET, "name", name, "direction", GST_PAD_SINK,
      "template", templ, NULL);

  gst_pad_set_activate_function (pad, activate);
  gst_pad_set_activatemode_function (pad, activate_mode);
  gst_pad_set_chain_function (pad, chain);
  gst_pad_set_event_function (pad, handle_event);
  gst_pad_set_query_function (pad, handle_query);
  return pad;
}
