/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Nothing says which element an unlinked pad waits for. So it is given up once all that
 * add pads have emitted no-more-pads. */
#include "pads/late-pads.h"

#include "pads/element-private.h"
#include "pads/upstream.h"

#define HAS_ALL_PADS_KEY "gst-row-has-all-pads"

/* Sets *@found to the unlinked pad at which the chain of others' elements before @pad
 * starts. A GstPadForwardFunction. */
static gboolean
find_unlinked (GstPad *pad, gpointer found)
{
  g_autoptr (GstPad) peer = gst_pad_get_peer (pad);
  g_autoptr (GstElement) neighbour =
      peer != NULL ? gst_pad_get_parent_element (peer) : NULL;

  if (peer == NULL) {
    *(GstPad **) found = gst_object_ref (pad);
    return TRUE;
  }
  /* Of several sink pads some may be optional, as the text of textoverlay is. */
  return (GST_IS_PROXY_PAD (peer) ||
             (neighbour != NULL && !GST_IS_ROW_ELEMENT (neighbour) &&
                 neighbour->numsinkpads == 1)) &&
      gst_pad_forward (peer, find_unlinked, found);
}

static gboolean
is_linked (GstElement *element, GstPad *pad, gpointer found)
{
  return !find_unlinked (pad, found);
}

/* Whether @other adds pads that @element could be linked to. A bin such as decodebin
 * speaks for its children. */
static gboolean
may_link (GstElement *other, GstRowElement *element)
{
  g_autoptr (GstObject) bin = gst_object_get_parent (GST_OBJECT (other));

  if (!gst_row_adds_pads (other) ||
      gst_object_has_as_ancestor (GST_OBJECT (element), GST_OBJECT (other)))
    return FALSE;
  while (bin != NULL && !gst_object_has_as_ancestor (GST_OBJECT (element), bin)) {
    g_autoptr (GstObject) inner = bin;

    bin = gst_object_get_parent (inner);
    if (gst_row_adds_pads (GST_ELEMENT (inner)))
      return FALSE;
  }
  return TRUE;
}

static gboolean
have_all_appeared (GstRowElement *element)
{
  g_autoptr (GPtrArray) all = gst_row_pipeline_list_elements (GST_ELEMENT (element));
  gboolean has_any = FALSE;

  for (guint i = 0; i < all->len; i++) {
    if (!may_link (all->pdata[i], element))
      continue;
    if (g_object_get_data (all->pdata[i], HAS_ALL_PADS_KEY) == NULL)
      return FALSE;
    has_any = TRUE;
  }
  return has_any;
}

void
gst_row_late_pads_check (GstRowElement *element)
{
  GstRowElementPrivate *priv = gst_row_element_get_private (element);
  g_autoptr (GstPad) unlinked = NULL;
  g_autoptr (GError) error = NULL;
  gboolean is_needed;

  /* Until then an application may still choose among the pads. */
  GST_OBJECT_LOCK (element);
  is_needed = priv->may_flow && !priv->is_stopping;
  GST_OBJECT_UNLOCK (element);
  if (!is_needed || !g_atomic_int_get (&priv->awaits_pad) || !have_all_appeared (element))
    return;
  gst_element_foreach_sink_pad (GST_ELEMENT (element), is_linked, &unlinked);
  if (unlinked == NULL)
    return;
  gst_row_set_error (&error, SETTINGS,
      "the pad %s:%s is not linked, and no more pads will appear.\n"
      "Check that the media has such a stream, and the name of the pad that should give it.",
      GST_DEBUG_PAD_NAME (unlinked));
  gst_row_post_error (GST_ELEMENT (element), error);
  gst_row_element_interrupt (element);
}

static void
on_no_more_pads (GstElement *other, gpointer element)
{
  g_object_set_data (G_OBJECT (other), HAS_ALL_PADS_KEY, other);
  gst_row_late_pads_check (element);
}

/* It is stopping, or starting on other streams. */
static void
on_pads_changed (GstElement *other, GstPad *pad, gpointer element)
{
  g_object_set_data (G_OBJECT (other), HAS_ALL_PADS_KEY, NULL);
}

void
gst_row_late_pads_watch (GstRowElement *element)
{
  g_autoptr (GPtrArray) all = NULL;
  g_autoptr (GstPad) unlinked = NULL;

  gst_element_foreach_sink_pad (GST_ELEMENT (element), is_linked, &unlinked);
  g_atomic_int_set (&gst_row_element_get_private (element)->awaits_pad, unlinked != NULL);
  if (unlinked == NULL)
    return;
  all = gst_row_pipeline_list_elements (GST_ELEMENT (element));
  for (guint i = 0; i < all->len; i++) {
    GstElement *other = all->pdata[i];

    if (!may_link (other, element))
      continue;
    g_signal_handlers_disconnect_by_func (other, on_no_more_pads, element);
    g_signal_handlers_disconnect_by_func (other, on_pads_changed, element);
    /* After the application's handler, which may link. */
    g_signal_connect_object (
        other, "no-more-pads", G_CALLBACK (on_no_more_pads), element, G_CONNECT_AFTER);
    g_signal_connect_object (
        other, "pad-added", G_CALLBACK (on_pads_changed), element, 0);
    g_signal_connect_object (
        other, "pad-removed", G_CALLBACK (on_pads_changed), element, 0);
  }
}
