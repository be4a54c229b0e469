/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/wait.h"
#include "pads/inlet-private.h"
#include "pads/upstream.h"

/* Buffers were dropped on the way. */
#define FLOW_GAP GST_FLOW_CUSTOM_ERROR
/* The rows have ended without a word that they are complete. */
#define FLOW_CUT_OFF GST_FLOW_CUSTOM_ERROR_1

G_DEFINE_FINAL_TYPE (GstRowInlet, gst_row_inlet, GST_TYPE_PAD)

void
gst_row_inlet_drop_queue_locked (GstRowInlet *self)
{
  g_queue_clear_full (&self->queue, (GDestroyNotify) gst_mini_object_unref);
  self->queued_size = 0;
  g_cond_broadcast (&self->changed);
}

void
gst_row_inlet_reset_stream_locked (GstRowInlet *self)
{
  gst_row_inlet_drop_queue_locked (self);
  g_hash_table_remove_all (self->tally);
  gst_segment_init (&self->segment, GST_FORMAT_UNDEFINED);
  self->n_frames = 0;
  self->is_at_end = self->is_partial = FALSE;
  self->segment_seqnum = GST_SEQNUM_INVALID;
  self->is_flushing = self->is_stale = self->has_begun_restart = FALSE;
}

static void
reset_taking_locked (GstRowInlet *self)
{
  self->count = self->n_empty_rows = self->n_bad_rows = 0;
  self->knows_skipped = FALSE;
  self->is_bulk = self->is_closed = self->is_outdated = FALSE;
  self->refusal = GST_FLOW_OK;
  g_cond_broadcast (&self->changed);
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
  GstRowInlet *self = GST_ROW_INLET (pad);
  const gboolean has_foreign_peer =
      self->payload == GST_ROW_PAYLOAD_ROWS && gst_row_pad_has_foreign_peer (pad);
  gboolean can_pull = self->payload == GST_ROW_PAYLOAD_ROWS
      ? gst_row_upstream_serves_rows (pad)
      : self->payload == GST_ROW_PAYLOAD_BYTES && gst_row_upstream_serves_bytes (pad);

  /* In a pull, a GstBaseTransform cannot drop a buffer, and a probe that does looks like
   * an early end. */
  if (has_foreign_peer && (self->allows_gaps || gst_row_job_allows_partial (self->job)))
    can_pull = FALSE;
  self->pulls_from_filter = can_pull && has_foreign_peer;
  return gst_pad_activate_mode (
      pad, can_pull ? GST_PAD_MODE_PULL : GST_PAD_MODE_PUSH, TRUE);
}

static gboolean
activate_mode (GstPad *pad, GstObject *parent, GstPadMode mode, gboolean active)
{
  if (!active)
    gst_row_inlet_stop (GST_ROW_INLET (pad));
  return TRUE;
}

void
gst_row_inlet_prepare (GstRowInlet *self, GstRowJob *job, GstRowPayload payload,
    GstRowFrameReader read_frame, gboolean allows_gaps)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  self->job = job;
  self->payload = payload;
  self->read_frame = read_frame;
  self->allows_gaps = allows_gaps;
  self->is_stopped = self->is_playing = FALSE;
  self->flush_seqnum = GST_SEQNUM_INVALID;
  gst_row_inlet_reset_stream_locked (self);
  reset_taking_locked (self);
}

void
gst_row_inlet_outdate (GstRowInlet *self)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  self->is_outdated = TRUE;
  self->is_stale = GST_PAD_MODE (self) == GST_PAD_MODE_PUSH && GST_PAD_IS_LINKED (self);
  gst_row_inlet_drop_queue_locked (self);
}

void
gst_row_inlet_renew (GstRowInlet *self, gboolean is_wanted)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  if (self->pulls_from_filter)
    g_hash_table_remove_all (self->tally);
  if (is_wanted) {
    reset_taking_locked (self);
    return;
  }
  self->is_outdated = FALSE;
  self->is_closed = TRUE;
  gst_row_inlet_drop_queue_locked (self);
}

#define DEFINE_GETTER(Type, name, value) \
  Type gst_row_inlet_##name (GstRowInlet *self) \
  { \
    G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock); \
\
    return value; \
  }

DEFINE_GETTER (GstRowPayload, get_payload, self->payload)
DEFINE_GETTER (GstSegment, get_segment, self->segment)
DEFINE_GETTER (gboolean, is_stale, self->is_stale)
DEFINE_GETTER (gboolean, awaits_flush, self->is_stale && !self->is_flushing)
DEFINE_GETTER (guint32, get_flush_seqnum, self->flush_seqnum)
DEFINE_GETTER (gboolean, has_bytes, self->queued_size > 0)
DEFINE_GETTER (guint64, count, self->count)
DEFINE_GETTER (guint64, count_empty_rows, self->n_empty_rows)
DEFINE_GETTER (guint64, count_bad_rows, self->n_bad_rows)
DEFINE_GETTER (gboolean, knows_skipped, self->knows_skipped)

gboolean
gst_row_inlet_is_partial (GstRowInlet *self)
{
  g_autoptr (GstElement) element = gst_pad_get_parent_element (GST_PAD (self));
  GstRowJob *job = gst_row_job_enter (element);
  gboolean is_partial;
  guint32 seqnum;

  g_mutex_lock (&self->lock);
  is_partial = self->is_partial;
  seqnum = self->segment_seqnum;
  g_mutex_unlock (&self->lock);
  /* Media follows a seek without a flush that comes through another branch. */
  is_partial |= gst_row_job_is_jump (job, seqnum);
  gst_row_job_leave (job);
  return is_partial;
}

void
gst_row_inlet_set_playing (GstRowInlet *self, gboolean is_playing)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  self->is_playing = is_playing;
  g_cond_broadcast (&self->changed);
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

  return self->is_stopped || self->is_outdated ||
      (!self->is_stale && !self->is_flushing &&
          (self->queue.length > 0 || self->is_at_end));
}

static GstFlowReturn
judge_end_locked (GstRowInlet *self)
{
  if (self->payload != GST_ROW_PAYLOAD_ROWS)
    return GST_FLOW_EOS;
  if (!gst_row_tally_is_complete (self->tally))
    return FLOW_CUT_OFF;
  return self->allows_gaps || gst_row_tally_has_last_buffers (self->tally) ? GST_FLOW_EOS
                                                                           : FLOW_GAP;
}

static GstFlowReturn
judge_buffer_locked (GstRowInlet *self, GstBuffer *buffer)
{
  return self->payload == GST_ROW_PAYLOAD_ROWS &&
          gst_row_buffer_get_batch (buffer) != NULL &&
          !gst_row_tally_add (self->tally, gst_row_buffer_get_serial (buffer)) &&
          !self->allows_gaps
      ? FLOW_GAP
      : GST_FLOW_OK;
}

static GstFlowReturn
take_pushed (GstRowInlet *self, guint size, GstBuffer **buffer, GCancellable *cancellable)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  gboolean has_answer;

  self->is_bulk =
      self->payload == GST_ROW_PAYLOAD_BYTES || size >= GST_ROW_READ_AHEAD_DEMAND;
  self->is_awaited = TRUE;
  g_cond_broadcast (&self->changed);
  has_answer = gst_row_wait_locked (
      &self->changed, &self->lock, has_answer_locked, self, cancellable, NULL);
  self->is_awaited = FALSE;

  if (!has_answer || self->is_stopped || self->is_outdated)
    return GST_FLOW_FLUSHING;
  if (self->queue.length == 0)
    return judge_end_locked (self);

  *buffer = g_queue_pop_head (&self->queue);
  self->queued_size -= gst_buffer_get_size (*buffer);
  return judge_buffer_locked (self, *buffer);
}

static GstFlowReturn
take_filtered (GstRowInlet *self, guint size, GstBuffer **buffer)
{
  GstFlowReturn flow;

  /* A filter that drops a buffer may succeed without one. */
  do
    flow = gst_pad_pull_range (GST_PAD (self), gst_row_inlet_count (self), size, buffer);
  while (flow >= GST_FLOW_OK && *buffer == NULL);

  g_mutex_lock (&self->lock);
  if (flow >= GST_FLOW_OK)
    flow = judge_buffer_locked (self, *buffer);
  else if (flow == GST_FLOW_EOS)
    flow = judge_end_locked (self);
  g_mutex_unlock (&self->lock);
  /* An element that has started later may allow it, but it may be a dropped buffer. */
  return flow == FLOW_CUT_OFF && gst_row_job_allows_partial (self->job) ? FLOW_GAP : flow;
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

  if (self->payload == GST_ROW_PAYLOAD_ROWS && batch == NULL)
    return gst_row_fail (error, SETTINGS,
        "%s:%s takes rows, but got bytes.\nPut csvdec or jsonldec before it.",
        GST_DEBUG_PAD_NAME (self));
  if (self->payload == GST_ROW_PAYLOAD_BYTES && batch != NULL)
    return gst_row_fail (
        error, SETTINGS, "%s:%s takes bytes, but got rows.", GST_DEBUG_PAD_NAME (self));

  g_mutex_lock (&self->lock);
  self->count += batch != NULL ? batch->n_rows : gst_buffer_get_size (buffer);
  self->n_empty_rows += batch != NULL ? batch->skipped.count : 0;
  self->n_bad_rows += batch != NULL ? batch->skipped.n_bad : 0;
  self->knows_skipped |= batch != NULL && batch->skipped.is_counted;
  g_mutex_unlock (&self->lock);
  return TRUE;
}

static void
explain_flow (
    GstRowInlet *self, GstFlowReturn flow, GCancellable *cancellable, GError **error)
{
  GError *posted;

  /* A source of bytes or media that fails sends the same EOS as one that is done. */
  if ((flow == GST_FLOW_EOS && self->payload == GST_ROW_PAYLOAD_ROWS) ||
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
  else if (flow == FLOW_CUT_OFF && !gst_row_job_allows_partial (self->job))
    gst_row_set_error (error, INCOMPLETE,
        "the input of %s:%s was cut off before its end.\n"
        "If its EOS is the end that is meant, set {allow-partial=true}.",
        GST_DEBUG_PAD_NAME (self));
  else if (flow != GST_FLOW_EOS && flow != FLOW_CUT_OFF)
    gst_row_set_error (error, INCOMPLETE,
        "the input of %s:%s was cut off before its end.", GST_DEBUG_PAD_NAME (self));
}

gboolean
gst_row_inlet_take (GstRowInlet *self, guint size, GstBuffer **buffer,
    GCancellable *cancellable, GError **error)
{
  GstFlowReturn flow;

  if (GST_PAD_MODE (self) != GST_PAD_MODE_PULL)
    flow = take_pushed (self, size, buffer, cancellable);
  else if (self->pulls_from_filter)
    flow = take_filtered (self, size, buffer);
  else
    flow = take_pulled (self, size, buffer);
  if (flow == GST_FLOW_OK)
    return count_buffer (self, *buffer, error);
  explain_flow (self, flow, cancellable, error);
  return FALSE;
}

static void
tell_upstream (GstRowInlet *self, const char *name)
{
  if (self->payload == GST_ROW_PAYLOAD_ROWS && GST_PAD_MODE (self) == GST_PAD_MODE_PULL)
    gst_pad_push_event (
        GST_PAD (self), gst_row_event_new (GST_EVENT_CUSTOM_UPSTREAM, name));
}

void
gst_row_inlet_close (GstRowInlet *self)
{
  gboolean may_refuse = gst_row_upstream_is_exclusive (GST_PAD (self));

  g_mutex_lock (&self->lock);
  if (!self->is_outdated) {
    self->is_closed = TRUE;
    self->refusal = may_refuse ? GST_FLOW_EOS : GST_FLOW_OK;
    gst_row_inlet_drop_queue_locked (self);
  }
  g_mutex_unlock (&self->lock);

  tell_upstream (self, GST_ROW_EVENT_ENOUGH);
}

void
gst_row_inlet_interrupt (GstRowInlet *self)
{
  tell_upstream (self, GST_ROW_EVENT_INTERRUPT);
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
  self->is_stopped = TRUE;
}

GstPad *
gst_row_inlet_new (GstPadTemplate *templ, const char *name)
{
  GstPad *pad = g_object_new (GST_TYPE_ROW_INLET, "name", name, "direction", GST_PAD_SINK,
      "template", templ, NULL);

  gst_pad_set_activate_function (pad, activate);
  gst_pad_set_activatemode_function (pad, activate_mode);
  gst_pad_set_chain_function (pad, gst_row_inlet_chain);
  gst_pad_set_event_function (pad, gst_row_inlet_handle_event);
  gst_pad_set_query_function (pad, handle_query);
  return pad;
}
