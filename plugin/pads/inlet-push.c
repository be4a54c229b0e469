/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What an inlet does on the thread that pushes to it. */
#include "pads/inlet-private.h"
#include "pads/restart.h"

/* Under bulk demand this much may be pushed ahead, so that a source of small buffers does
 * not cost two thread switches for each. */
#define MAX_QUEUED_SIZE (256 << 10)

/* The rows of media need no demand, since its thread may feed other branches too. While
 * it plays they may reach this size: a join may be waiting for a demuxer's next subtitle.
 */
#define MAX_MEDIA_LEAD (32 << 20)

void
gst_row_inlet_stop (GstRowInlet *self)
{
  g_mutex_lock (&self->lock);
  self->is_stopped = TRUE;
  gst_row_inlet_drop_queue_locked (self);
  g_mutex_unlock (&self->lock);
}

static gboolean
drops_buffers_locked (const GstRowInlet *self)
{
  return self->is_stopped || self->is_flushing || self->is_stale ||
      (self->is_closed && !self->is_outdated);
}

static gboolean
has_demand_locked (const GstRowInlet *self)
{
  if (self->is_outdated)
    return FALSE;
  if (self->payload == GST_ROW_PAYLOAD_MEDIA)
    return self->queued_size < (self->is_playing ? MAX_MEDIA_LEAD : MAX_QUEUED_SIZE);
  return (self->is_awaited && self->queue.length == 0) ||
      (self->is_bulk && self->queued_size < MAX_QUEUED_SIZE);
}

/* Holds the pushing thread, so that upstream makes nothing that was not asked for. */
static GstFlowReturn
await_demand_locked (GstRowInlet *self)
{
  while (!drops_buffers_locked (self) && !has_demand_locked (self))
    g_cond_wait (&self->changed, &self->lock);
  if (self->is_stopped || self->is_flushing)
    return GST_FLOW_FLUSHING;
  return self->is_stale ? GST_FLOW_OK : self->refusal;
}

static void
enqueue_locked (GstRowInlet *self, GstBuffer *buffer)
{
  if (drops_buffers_locked (self)) {
    gst_buffer_unref (buffer);
    return;
  }
  self->queued_size += gst_buffer_get_size (buffer);
  g_queue_push_tail (&self->queue, buffer);
  g_cond_broadcast (&self->changed);
}

/* Takes @media, which may be NULL. Gives a buffer of rows, or posts an error. */
static GstBuffer *
read_frame (GstRowInlet *self, GstElement *element, GstBuffer *media)
{
  g_autoptr (GstBuffer) buffer = media;
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (GST_PAD (self));
  const GstSegment segment = gst_row_inlet_get_segment (self);
  g_autoptr (GError) error = NULL;
  GstRowBatch *batch = self->read_frame (
      element, &(GstRowFrame){ buffer, self->n_frames++, &segment, caps }, &error);

  if (batch != NULL)
    return gst_row_buffer_wrap (batch, element, (GstRowSerial){ 0 });
  gst_row_post_error (element, error);
  gst_row_inlet_stop (self);
  return NULL;
}

GstFlowReturn
gst_row_inlet_chain (GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
  GstRowInlet *self = GST_ROW_INLET (pad);
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = NULL;

  if (self->payload == GST_ROW_PAYLOAD_MEDIA &&
      (buffer = read_frame (self, GST_ELEMENT (parent), buffer)) == NULL)
    return GST_FLOW_ERROR;
  locker = g_mutex_locker_new (&self->lock);
  enqueue_locked (self, buffer);
  return await_demand_locked (self);
}

static void
start_flush (GstRowInlet *self, GstRowElement *element, GstEvent *event)
{
  gboolean has_begun;

  g_mutex_lock (&self->lock);
  self->is_flushing = TRUE;
  self->flush_seqnum = gst_event_get_seqnum (event);
  gst_row_inlet_drop_queue_locked (self);
  g_mutex_unlock (&self->lock);

  has_begun = gst_row_restart_begin (element, self, gst_event_get_seqnum (event));
  g_mutex_lock (&self->lock);
  self->has_begun_restart |= has_begun;
  g_mutex_unlock (&self->lock);
}

static void
stop_flush (GstRowInlet *self, GstRowElement *element)
{
  gboolean has_begun;

  g_mutex_lock (&self->lock);
  has_begun = self->has_begun_restart;
  if (self->is_flushing)
    gst_row_inlet_reset_stream_locked (self);
  g_mutex_unlock (&self->lock);
  if (has_begun)
    gst_row_restart_finish (element);
}

static gboolean
leaves_part_out (GstPad *pad, const GstSegment *segment)
{
  gint64 duration;

  if ((segment->format == GST_FORMAT_TIME ? segment->time : segment->start) > 0 ||
      segment->rate < 0 || (segment->flags & GST_SEGMENT_FLAG_TRICKMODE))
    return TRUE;
  return segment->stop != (guint64) -1 &&
      (!gst_pad_peer_query_duration (pad, segment->format, &duration) ||
          segment->stop - segment->start < (guint64) duration);
}

static void
take_segment (GstRowInlet *self, GstEvent *event)
{
  const GstSegment *segment;
  gboolean is_partial;

  gst_event_parse_segment (event, &segment);
  is_partial =
      self->payload != GST_ROW_PAYLOAD_ROWS && leaves_part_out (GST_PAD (self), segment);
  g_mutex_lock (&self->lock);
  self->segment = *segment;
  self->is_partial |= is_partial && self->flush_seqnum != GST_SEQNUM_INVALID &&
      !drops_buffers_locked (self);
  self->segment_seqnum = gst_event_get_seqnum (event);
  g_mutex_unlock (&self->lock);
}

static void
take_end (GstRowInlet *self, GstElement *element)
{
  GstBuffer *columns = self->payload == GST_ROW_PAYLOAD_MEDIA && self->n_frames == 0
      ? read_frame (self, element, NULL)
      : NULL;
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  if (columns != NULL)
    enqueue_locked (self, columns);
  self->is_at_end = TRUE;
  g_cond_broadcast (&self->changed);
}

static void
take_other_event (GstRowInlet *self, GstEvent *event)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  /* Media has to flow for a player to preroll. */
  if (GST_EVENT_TYPE (event) == GST_EVENT_STREAM_START &&
      self->payload != GST_ROW_PAYLOAD_MEDIA && !self->pulls_from_filter)
    await_demand_locked (self);
  if (gst_event_has_name (event, GST_ROW_EVENT_COMPLETE))
    gst_row_tally_add_end (self->tally, event);
}

gboolean
gst_row_inlet_handle_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  GstRowInlet *self = GST_ROW_INLET (pad);

  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_FLUSH_START:
      if (gst_row_event_is_marked (event, GST_ROW_FIELD_FINAL))
        gst_row_inlet_stop (self);
      else if (GST_PAD_MODE (pad) == GST_PAD_MODE_PUSH)
        start_flush (self, GST_ROW_ELEMENT (parent), event);
      break;
    case GST_EVENT_FLUSH_STOP:
      stop_flush (self, GST_ROW_ELEMENT (parent));
      break;
    case GST_EVENT_SEGMENT:
      take_segment (self, event);
      break;
    case GST_EVENT_EOS:
      take_end (self, GST_ELEMENT (parent));
      break;
    default:
      take_other_event (self, event);
  }
  gst_event_unref (event);
  return TRUE;
}
