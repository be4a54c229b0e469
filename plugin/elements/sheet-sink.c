/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "elements/sheet-sink.h"

#include "formats/xlsx/sheet-name.h"

#define SIDE_RANK (1U << 31)

static gboolean
comes_from_side_pad (GstPad *pad, gpointer unused)
{
  g_autoptr (GstPad) peer = gst_pad_get_peer (pad);
  g_autoptr (GstObject) element = peer != NULL ? gst_pad_get_parent (peer) : NULL;

  return element != NULL &&
      ((GST_IS_ROW_ELEMENT (element) && !g_str_equal (GST_PAD_NAME (peer), "src")) ||
          gst_pad_forward (peer, comes_from_side_pad, NULL));
}

/* Counts the elements in and before @object, which a bin lists from the latest on.
 * Returns TRUE once it has reached @sink. */
static gboolean
count_up_to (GstObject *object, GstRowElement *sink, guint *count)
{
  g_autolist (GstObject) children = NULL;

  ++*count;
  if (!GST_IS_BIN (object))
    return object == GST_OBJECT (sink);
  GST_OBJECT_LOCK (object);
  for (GList *link = GST_BIN_CHILDREN (object); link != NULL; link = link->next)
    children = g_list_prepend (children, gst_object_ref (link->data));
  GST_OBJECT_UNLOCK (object);
  for (GList *link = children; link != NULL; link = link->next)
    if (count_up_to (link->data, sink, count))
      return TRUE;
  return FALSE;
}

guint
gst_row_sheet_sink_rank (GstRowElement *sink)
{
  g_autoptr (GstPad) pad = gst_element_get_static_pad (GST_ELEMENT (sink), "sink");
  g_autoptr (GstObject) top = gst_row_find_top (GST_ELEMENT (sink));
  guint rank = comes_from_side_pad (pad, NULL) ? SIDE_RANK : 0;

  count_up_to (top, sink, &rank);
  return rank;
}

/* Of the row elements, only rowselect passes a summary on. */
static gboolean
comes_from_diff (GstPad *pad, gpointer unused)
{
  g_autoptr (GstPad) peer = gst_pad_get_peer (pad);
  g_autoptr (GstObject) element = peer != NULL ? gst_pad_get_parent (peer) : NULL;

  if (element == NULL)
    return FALSE;
  if (GST_IS_ROW_ELEMENT (element) &&
      !g_str_equal (G_OBJECT_TYPE_NAME (element), "GstRowSelect"))
    return g_str_equal (G_OBJECT_TYPE_NAME (element), "GstRowDiff");
  return gst_pad_forward (peer, comes_from_diff, NULL);
}

gboolean
gst_row_sheet_sink_check_name (GstRowElement *sink, const char *sheet, GError **error)
{
  g_autoptr (GstPad) pad = gst_element_get_static_pad (GST_ELEMENT (sink), "sink");
  g_autofree char *summary = NULL;

  if (!gst_row_sheet_name_check (sheet, error))
    return FALSE;
  if (!comes_from_diff (pad, NULL))
    return TRUE;
  summary = gst_row_sheet_name_for_summary (sheet, error);
  return summary != NULL;
}
