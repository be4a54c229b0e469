/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "pads/outlet.h"

#include "pads/buffer.h"
#include "pads/inlet.h"

#define SERIAL_KEY "gst-row-serial"

void
gst_row_outlet_prepare (GstPad *pad)
{
  GstRowSerial first = gst_row_serial_start ();

  g_object_set_data_full (
      G_OBJECT (pad), SERIAL_KEY, g_memdup2 (&first, sizeof first), g_free);
}

static GstRowSerial *
get_next_serial (GstPad *pad)
{
  return g_object_get_data (G_OBJECT (pad), SERIAL_KEY);
}

GstBuffer *
gst_row_outlet_wrap (GstPad *pad, GstRowBatch *batch)
{
  GstRowSerial *next = get_next_serial (pad);
  GstBuffer *buffer = gst_row_buffer_new (batch, GST_PAD_PARENT (pad), *next);

  next->index++;
  return buffer;
}

static void
start_once (GstPad *pad)
{
  g_autoptr (GstEvent) started =
      gst_pad_get_sticky_event (pad, GST_EVENT_STREAM_START, 0);
  g_autoptr (GstCaps) caps = NULL;
  g_autofree char *id = NULL;
  GstSegment segment;

  if (started != NULL)
    return;

  /* gst_pad_create_stream_id() refuses an element with several sink pads. */
  id = g_uuid_string_random ();
  caps = gst_pad_get_pad_template_caps (pad);
  gst_segment_init (&segment, GST_FORMAT_BYTES);
  gst_pad_push_event (pad, gst_event_new_stream_start (id));
  gst_pad_push_event (pad, gst_event_new_caps (caps));
  gst_pad_push_event (pad, gst_event_new_segment (&segment));
}

GstFlowReturn
gst_row_outlet_push (GstPad *pad, GstBuffer *buffer)
{
  start_once (pad);
  return gst_pad_push (pad, buffer);
}

void
gst_row_outlet_end (GstPad *pad, gboolean is_complete)
{
  start_once (pad);
  if (is_complete)
    gst_pad_push_event (pad, gst_row_complete_event_new (*get_next_serial (pad)));
  gst_pad_push_event (pad, gst_event_new_eos ());
}

gboolean
gst_row_outlet_skip_preroll (GstPad *pad, gpointer unused)
{
  g_autoptr (GstPad) peer = gst_pad_get_peer (pad);
  g_autoptr (GstElement) neighbour =
      peer != NULL ? gst_pad_get_parent_element (peer) : NULL;

  if (neighbour != NULL && GST_OBJECT_FLAG_IS_SET (neighbour, GST_ELEMENT_FLAG_SINK) &&
      g_object_class_find_property (G_OBJECT_GET_CLASS (neighbour), "async") != NULL)
    g_object_set (neighbour, "async", FALSE, NULL);
  else if (peer != NULL && !GST_IS_ROW_INLET (peer))
    gst_pad_forward (peer, gst_row_outlet_skip_preroll, NULL);
  return FALSE;
}

/* What lies upstream is another stream, so nothing is passed on. */
gboolean
gst_row_outlet_handle_query (GstPad *pad, GstObject *parent, GstQuery *query)
{
  switch (GST_QUERY_TYPE (query)) {
    case GST_QUERY_CAPS:
    case GST_QUERY_ACCEPT_CAPS:
      return gst_pad_query_default (pad, parent, query);
    case GST_QUERY_SCHEDULING:
      /* Offer only push: inlets pull without asking, and others would pull bytes. */
      gst_query_add_scheduling_mode (query, GST_PAD_MODE_PUSH);
      return TRUE;
    case GST_QUERY_LATENCY:
      gst_query_set_latency (query, TRUE, 0, GST_CLOCK_TIME_NONE);
      return TRUE;
    default:
      return FALSE;
  }
}
