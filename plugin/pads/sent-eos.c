/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Media that such an EOS has cut short ends as if it were complete. Its sequence number
 * does not tell, since a demuxer makes an EOS of its own, and a duration may be unknown
 * or an estimate. So the element that takes the media has to get the EOS first: an end
 * that has come by then is the real one. A bin sends it in the order of its children. */
#include "pads/sent-eos.h"

#include "pads/element-private.h"
#include "pads/upstream.h"

static gboolean
takes_media (gpointer element)
{
  return GST_IS_ROW_ELEMENT (element) && GST_ELEMENT (element)->numsinkpads > 0 &&
      GST_OBJECT_FLAG_IS_SET (element, GST_ELEMENT_FLAG_SOURCE);
}

/* Makes @child the first in its bin, and that bin the first in its own. */
static void
move_to_front (GstObject *child)
{
  g_autoptr (GstObject) parent = gst_object_get_parent (child);
  GstBin *bin;
  GList *link;

  if (!GST_IS_BIN (parent))
    return;
  bin = GST_BIN (parent);
  GST_OBJECT_LOCK (bin);
  link = g_list_find (bin->children, child);
  if (link != NULL && link != bin->children) {
    bin->children = g_list_concat (link, g_list_remove_link (bin->children, link));
    bin->children_cookie++;
  }
  GST_OBJECT_UNLOCK (bin);
  move_to_front (parent);
}

/* A bin puts a new child first. */
static void
on_element_added (GstBin *top, GstBin *bin, GstElement *added, gpointer element)
{
  if (gst_object_has_as_ancestor (element, GST_OBJECT (bin)))
    move_to_front (element);
}

void
gst_row_sent_eos_watch (GstRowElement *element)
{
  g_autoptr (GstObject) top = gst_row_find_top (GST_ELEMENT (element));

  if (!takes_media (element) || !GST_IS_BIN (top))
    return;
  g_signal_connect_object (
      top, "deep-element-added", G_CALLBACK (on_element_added), element, 0);
  move_to_front (GST_OBJECT (element));
}

void
gst_row_sent_eos_unwatch (GstRowElement *element)
{
  g_autoptr (GstObject) top = gst_row_find_top (GST_ELEMENT (element));

  g_signal_handlers_disconnect_by_func (top, on_element_added, element);
}

static gboolean
is_at_end (GstElement *element, GstPad *pad, gpointer unused)
{
  g_autoptr (GstPad) peer = gst_pad_get_peer (pad);
  g_autoptr (GstEvent) end =
      peer != NULL ? gst_pad_get_sticky_event (peer, GST_EVENT_EOS, 0) : NULL;

  return end != NULL;
}

/* A source takes the EOS only once its push has returned. */
static gboolean
close_inlet (GstElement *element, GstPad *pad, gpointer unused)
{
  gst_row_inlet_close (GST_ROW_INLET (pad));
  return TRUE;
}

static void
end_early (GstRowElement *element)
{
  GstRowElementPrivate *priv = gst_row_element_get_private (element);
  g_autoptr (GCancellable) ending = NULL;
  g_autoptr (GError) error = NULL;

  if (g_atomic_int_get (&priv->is_over))
    return;
  if (gst_row_element_may_end_early (element)) {
    GST_OBJECT_LOCK (element);
    g_set_object (&ending, priv->ending);
    GST_OBJECT_UNLOCK (element);
    g_cancellable_cancel (ending);
    return;
  }
  gst_row_set_error (&error, INCOMPLETE,
      "%s was interrupted before the end of its rows.\n"
      "To keep the rows so far, set {allow-partial=true} on the last row element.",
      GST_OBJECT_NAME (element));
  gst_row_post_error (GST_ELEMENT (element), error);
  gst_row_element_interrupt (element);
  gst_element_foreach_sink_pad (GST_ELEMENT (element), close_inlet, NULL);
}

/* Live media has no other end. */
static void
end_media (GstElement *element)
{
  if (!gst_row_upstream_is_live (element) &&
      !gst_element_foreach_sink_pad (element, is_at_end, NULL))
    end_early (GST_ROW_ELEMENT (element));
}

void
gst_row_sent_eos_take (GstRowElement *element)
{
  g_autoptr (GPtrArray) all = gst_row_pipeline_list_elements (GST_ELEMENT (element));
  gboolean is_recording = FALSE;

  for (guint i = 0; i < all->len; i++) {
    if (!takes_media (all->pdata[i]))
      continue;
    /* Only one of them can be the first. */
    if (takes_media (element))
      end_media (all->pdata[i]);
    else
      is_recording |= gst_row_upstream_is_live (all->pdata[i]);
  }
  /* Beside a recording, a file or a table is read on as far as it is needed. */
  if (!takes_media (element) && (!is_recording || gst_row_element_is_pipe (element)))
    end_early (element);
}
