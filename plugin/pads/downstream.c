/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "pads/downstream.h"

#include "pads/element.h"

static gboolean
can_skip_preroll (GstElement *element)
{
  return element != NULL && GST_OBJECT_FLAG_IS_SET (element, GST_ELEMENT_FLAG_SINK) &&
      g_object_class_find_property (G_OBJECT_GET_CLASS (element), "async") != NULL;
}

static gboolean
skips_preroll (GstElement *element)
{
  gboolean is_async = TRUE;

  if (can_skip_preroll (element))
    g_object_get (element, "async", &is_async, NULL);
  return !is_async;
}

static gboolean
is_timed (GstElement *element)
{
  return GST_IS_ROW_ELEMENT (element) &&
      GST_ROW_ELEMENT_GET_CLASS (element)->open_timed != NULL;
}

gboolean
gst_row_downstream_skip_preroll (GstPad *pad, gpointer unused)
{
  g_autoptr (GstPad) peer = gst_pad_get_peer (pad);
  g_autoptr (GstElement) neighbour =
      peer != NULL ? gst_pad_get_parent_element (peer) : NULL;

  if (can_skip_preroll (neighbour))
    g_object_set (neighbour, "async", FALSE, NULL);
  else if (peer != NULL && !GST_IS_ROW_INLET (peer))
    gst_pad_forward (peer, gst_row_downstream_skip_preroll, NULL);
  return FALSE;
}

gboolean
gst_row_downstream_needs_preroll (GstPad *pad, gpointer unused)
{
  g_autoptr (GstPad) peer = gst_pad_get_peer (pad);
  g_autoptr (GstElement) neighbour =
      peer != NULL ? gst_pad_get_parent_element (peer) : NULL;

  if (peer == NULL)
    return GST_IS_PROXY_PAD (pad);
  if (is_timed (neighbour))
    return TRUE;
  if (!GST_IS_PROXY_PAD (peer) && neighbour != NULL && neighbour->numsrcpads == 0)
    return !GST_IS_ROW_INLET (peer) && !skips_preroll (neighbour);
  return gst_pad_forward (peer, gst_row_downstream_needs_preroll, NULL);
}

gboolean
gst_row_downstream_has_unlinked_pad (GstPad *pad, gpointer unused)
{
  g_autoptr (GstPad) peer = gst_pad_get_peer (pad);

  return peer == NULL ||
      gst_pad_forward (peer, gst_row_downstream_has_unlinked_pad, NULL);
}

gboolean
gst_row_downstream_may_keep_rows (GstPad *pad, gpointer unused)
{
  g_autoptr (GstPad) peer = gst_pad_get_peer (pad);
  g_autoptr (GstElement) neighbour =
      peer != NULL ? gst_pad_get_parent_element (peer) : NULL;

  if (peer == NULL ||
      (neighbour != NULL && !GST_IS_PROXY_PAD (peer) && neighbour->numsrcpads == 0))
    return TRUE;
  return !is_timed (neighbour) &&
      gst_pad_forward (peer, gst_row_downstream_may_keep_rows, NULL);
}

gboolean
gst_row_downstream_is_stacked (GstPad *pad, gpointer unused)
{
  static const char *const names[] = { "rowconcat", "rowfileconcat", NULL };
  g_autoptr (GstElement) element = gst_pad_get_parent_element (pad);
  g_autoptr (GstPad) peer = gst_pad_get_peer (pad);
  GstElementFactory *factory = element != NULL ? gst_element_get_factory (element) : NULL;

  return (factory != NULL && g_strv_contains (names, GST_OBJECT_NAME (factory))) ||
      (peer != NULL && gst_pad_forward (peer, gst_row_downstream_is_stacked, NULL));
}
