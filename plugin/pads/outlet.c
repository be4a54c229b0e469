/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "pads/outlet.h"

#include "pads/buffer.h"

#define STATE_KEY "gst-row-outlet"

typedef struct {
  GstRowSerial next;
  const char *caps; /* NULL for the template's */
  GstSegment segment;
  guint32 seqnum;
} State;

static State *
get_state (GstPad *pad)
{
  return g_object_get_data (G_OBJECT (pad), STATE_KEY);
}

void
gst_row_outlet_prepare (GstPad *pad, guint32 seqnum)
{
  State state = { gst_row_serial_start (), .seqnum = seqnum };

  gst_segment_init (&state.segment, GST_FORMAT_BYTES);
  g_object_set_data_full (
      G_OBJECT (pad), STATE_KEY, g_memdup2 (&state, sizeof state), g_free);
}

void
gst_row_outlet_set_timing (GstPad *pad, const char *caps, const GstSegment *segment)
{
  get_state (pad)->caps = caps;
  get_state (pad)->segment = *segment;
}

GstBuffer *
gst_row_outlet_wrap (GstPad *pad, GstRowBatch *batch)
{
  GstRowSerial *next = &get_state (pad)->next;
  GstBuffer *buffer = gst_row_buffer_wrap (batch, GST_PAD_PARENT (pad), *next);

  next->index++;
  return buffer;
}

static gboolean
has_sent (GstPad *pad, GstEventType type)
{
  g_autoptr (GstEvent) event = gst_pad_get_sticky_event (pad, type, 0);

  return event != NULL;
}

static void
push_numbered (GstPad *pad, GstEvent *event)
{
  gst_event_set_seqnum (event, get_state (pad)->seqnum);
  gst_pad_push_event (pad, event);
}

/* A flush drops the segment, and may have kept the others from being sent. */
void
gst_row_outlet_start (GstPad *pad)
{
  const State *state = get_state (pad);

  if (has_sent (pad, GST_EVENT_SEGMENT))
    return;
  if (!has_sent (pad, GST_EVENT_STREAM_START)) {
    /* gst_pad_create_stream_id() refuses an element with several sink pads. */
    g_autofree char *id = g_uuid_string_random ();
    GstEvent *event = gst_event_new_stream_start (id);

    if (state->caps != NULL)
      gst_event_set_stream_flags (event, GST_STREAM_FLAG_SPARSE);
    gst_pad_push_event (pad, event);
  }
  if (!has_sent (pad, GST_EVENT_CAPS)) {
    g_autoptr (GstCaps) caps = state->caps != NULL ? gst_caps_from_string (state->caps)
                                                   : gst_pad_get_pad_template_caps (pad);

    gst_pad_push_event (pad, gst_event_new_caps (caps));
  }
  push_numbered (pad, gst_event_new_segment (&state->segment));
}

GstFlowReturn
gst_row_outlet_push (GstPad *pad, GstMiniObject *item)
{
  gst_row_outlet_start (pad);
  if (GST_IS_BUFFER (item))
    return gst_pad_push (pad, GST_BUFFER (item));
  gst_pad_push_event (pad, GST_EVENT (item));
  return GST_FLOW_OK;
}

void
gst_row_outlet_end (GstPad *pad, gboolean is_complete)
{
  gst_row_outlet_start (pad);
  /* Not after timed buffers: textoverlay would pass it on to a paused video sink, where
   * no flush of the text ends the wait. */
  if (is_complete && get_state (pad)->caps == NULL)
    gst_pad_push_event (pad, gst_row_complete_event_new (get_state (pad)->next));
  push_numbered (pad, gst_event_new_eos ());
}
