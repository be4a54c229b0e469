/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "pads/siblings.h"

GList *
gst_row_list_siblings (GstElement *element)
{
  g_autoptr (GstObject) bin = gst_object_get_parent (GST_OBJECT (element));
  GList *children = NULL;

  if (!GST_IS_BIN (bin))
    return g_list_prepend (NULL, gst_object_ref (element));
  GST_OBJECT_LOCK (bin);
  for (GList *link = GST_BIN_CHILDREN (bin); link != NULL; link = link->next)
    children = g_list_prepend (children, gst_object_ref (link->data));
  GST_OBJECT_UNLOCK (bin);
  return children;
}
