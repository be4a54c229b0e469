/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The queries that the base class answers. Upstream carries another stream, so only those
 * about time are passed on as they are. */
#include "pads/element-private.h"
#include "pads/outlet.h"
#include "pads/restart.h"

static gboolean
answer_with_segment (GstQuery *query, GstSegment segment)
{
  if (segment.format != GST_FORMAT_TIME)
    return FALSE;
  gst_query_set_segment (query, segment.rate, GST_FORMAT_TIME, (gint64) segment.time,
      (gint64) gst_segment_to_stream_time (&segment, GST_FORMAT_TIME, segment.stop));
  return TRUE;
}

/* The answer of the first media upstream. */
static gboolean
ask_media (GstRowElement *self, GstQuery *query)
{
  g_autoptr (GPtrArray) inlets =
      gst_row_element_dup_pads (self, &gst_row_element_get_private (self)->inlets);

  for (guint i = 0; i < inlets->len; i++) {
    GstRowPayload payload = gst_row_inlet_get_payload (inlets->pdata[i]);

    if (payload == GST_ROW_PAYLOAD_MEDIA && GST_QUERY_TYPE (query) == GST_QUERY_SEGMENT
            ? answer_with_segment (query, gst_row_inlet_get_segment (inlets->pdata[i]))
            : payload != GST_ROW_PAYLOAD_BYTES &&
                gst_pad_peer_query (inlets->pdata[i], query))
      return TRUE;
  }
  return FALSE;
}

gboolean
gst_row_element_ask_inputs (GstRowElement *self, const char *name)
{
  g_autoptr (GPtrArray) inlets =
      gst_row_element_dup_pads (self, &gst_row_element_get_private (self)->inlets);
  g_autoptr (GstQuery) query =
      gst_query_new_custom (GST_QUERY_CUSTOM, gst_structure_new_empty (name));

  for (guint i = 0; i < inlets->len; i++) {
    GstRowInlet *inlet = inlets->pdata[i];

    if (g_str_equal (name, GST_ROW_QUERY_MEDIA)
            ? gst_row_inlet_get_payload (inlet) == GST_ROW_PAYLOAD_MEDIA
            : gst_row_inlet_is_partial (inlet))
      return TRUE;
    if (gst_pad_peer_query (GST_PAD (inlet), query))
      return TRUE;
  }
  return FALSE;
}

static gboolean
answer_custom (GstRowElement *self, const GstStructure *question)
{
  return question != NULL &&
      (gst_structure_has_name (question, GST_ROW_QUERY_MEDIA) ||
          gst_structure_has_name (question, GST_ROW_QUERY_PARTIAL)) &&
      gst_row_element_ask_inputs (self, gst_structure_get_name (question));
}

GstSegment
gst_row_element_settle_timing (GstRowElement *self, const char *caps)
{
  GstRowElementPrivate *priv = gst_row_element_get_private (self);
  g_autoptr (GstQuery) query = gst_query_new_segment (GST_FORMAT_TIME);
  GstSegment segment;

  if (ask_media (self, query)) {
    gst_segment_init (&segment, GST_FORMAT_TIME);
    gst_query_parse_segment (
        query, &segment.rate, NULL, (gint64 *) &segment.start, (gint64 *) &segment.stop);
    segment.time = segment.position = segment.start;
  } else {
    GST_OBJECT_LOCK (self);
    segment = priv->segment;
    GST_OBJECT_UNLOCK (self);
  }
  gst_row_outlet_set_timing (priv->src, caps, &segment);
  return segment;
}

/* How far the inputs have been read, on average. Negative if none can tell. */
static double
measure_inputs (GstRowElement *self)
{
  g_autoptr (GPtrArray) inlets =
      gst_row_element_dup_pads (self, &gst_row_element_get_private (self)->inlets);
  double sum = 0;
  guint count = 0;

  for (guint i = 0; i < inlets->len; i++) {
    static const GstFormat formats[] = { [GST_ROW_PAYLOAD_ROWS] = GST_FORMAT_PERCENT,
      [GST_ROW_PAYLOAD_BYTES] = GST_FORMAT_BYTES,
      [GST_ROW_PAYLOAD_MEDIA] = GST_FORMAT_TIME };
    GstFormat format = formats[gst_row_inlet_get_payload (inlets->pdata[i])];
    gint64 position = (gint64) gst_row_inlet_count (inlets->pdata[i]), duration;

    if (gst_pad_peer_query_duration (inlets->pdata[i], format, &duration) &&
        duration > 0 &&
        (format == GST_FORMAT_BYTES ||
            gst_pad_peer_query_position (inlets->pdata[i], format, &position))) {
      sum += (double) position / (double) duration;
      count++;
    }
  }
  return count > 0 ? sum / count : -1;
}

/* Sets the position and the duration, or leaves them negative. Rows are the default
 * format; how many there will be is an estimate until the end. */
static void
measure (GstRowElement *self, GstFormat format, gint64 *position, gint64 *duration)
{
  GstRowElementPrivate *priv = gst_row_element_get_private (self);
  const gboolean is_over = g_atomic_int_get (&priv->is_over);
  guint64 n_given, n_expected;
  double share;

  GST_OBJECT_LOCK (self);
  n_given = priv->n_rows_given;
  n_expected = is_over ? n_given : priv->n_rows_expected;
  GST_OBJECT_UNLOCK (self);

  if (format == GST_FORMAT_DEFAULT &&
      GST_ROW_ELEMENT_GET_CLASS (self)->open_rows != NULL) {
    *position = (gint64) n_given;
    *duration = is_over || n_expected > 0 ? (gint64) MAX (n_given, n_expected) : -1;
  } else if (format == GST_FORMAT_PERCENT) {
    share = is_over ? 1 : measure_inputs (self);
    if (share < 0 && n_expected > 0)
      share = (double) n_given / (double) n_expected;
    if (share >= 0) {
      *position = (gint64) (MIN (share, 1) * GST_FORMAT_PERCENT_MAX);
      *duration = GST_FORMAT_PERCENT_MAX;
    }
  }
}

static gboolean
answer_extent (GstRowElement *self, GstQuery *query)
{
  const gboolean is_position = GST_QUERY_TYPE (query) == GST_QUERY_POSITION;
  gint64 position = -1, duration = -1;
  GstFormat format;

  (is_position ? gst_query_parse_position : gst_query_parse_duration) (
      query, &format, NULL);
  if (format == GST_FORMAT_TIME)
    return ask_media (self, query);
  measure (self, format, &position, &duration);
  if (is_position)
    gst_query_set_position (query, format, position);
  else
    gst_query_set_duration (query, format, duration);
  return (is_position ? position : duration) >= 0;
}

static gboolean
answer (GstRowElement *self, GstQuery *query)
{
  GstFormat format;

  switch (GST_QUERY_TYPE (query)) {
    case GST_QUERY_POSITION:
    case GST_QUERY_DURATION:
      return answer_extent (self, query);
    case GST_QUERY_SEGMENT:
      return ask_media (self, query);
    case GST_QUERY_CUSTOM:
      return answer_custom (self, gst_query_get_structure (query));
    case GST_QUERY_SEEKING:
      gst_query_parse_seeking (query, &format, NULL, NULL, NULL);
      gst_query_set_seeking (query, format,
          format == GST_FORMAT_TIME && gst_row_restart_is_possible (self), 0, -1);
      return TRUE;
    default:
      return FALSE;
  }
}

gboolean
gst_row_element_handle_src_query (GstPad *pad, GstObject *parent, GstQuery *query)
{
  switch (GST_QUERY_TYPE (query)) {
    case GST_QUERY_CAPS:
    case GST_QUERY_ACCEPT_CAPS:
    case GST_QUERY_LATENCY:
      return gst_pad_query_default (pad, parent, query);
    case GST_QUERY_SCHEDULING:
      /* The pull mode is not offered as such, since others would pull bytes. */
      gst_query_add_scheduling_mode (query, GST_PAD_MODE_PUSH);
      if (GST_PAD_GETRANGEFUNC (pad) != NULL)
        gst_structure_set (gst_query_writable_structure (query), GST_ROW_FIELD_DEMAND,
            G_TYPE_BOOLEAN, TRUE, NULL);
      return TRUE;
    default:
      return answer (GST_ROW_ELEMENT (parent), query);
  }
}

/* A row sink runs ahead of the clock, and a bin reports the greatest position of its
 * sinks. So a sink leaves the position in time to those that play. */
gboolean
gst_row_element_query (GstElement *element, GstQuery *query)
{
  GstFormat format = GST_FORMAT_UNDEFINED;

  if (GST_QUERY_TYPE (query) == GST_QUERY_POSITION)
    gst_query_parse_position (query, &format, NULL);
  if (format == GST_FORMAT_TIME &&
      GST_OBJECT_FLAG_IS_SET (element, GST_ELEMENT_FLAG_SINK))
    return FALSE;
  return answer (GST_ROW_ELEMENT (element), query);
}
