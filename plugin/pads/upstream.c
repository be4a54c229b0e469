/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "pads/upstream.h"

#include <fcntl.h>

#include "pads/buffer.h"
#include "pads/element.h"

/* The element's pad behind any ghost pads, or NULL. */
static GstPad *
find_real_peer (GstPad *pad)
{
  GstPad *peer = gst_pad_get_peer (pad);

  while (peer != NULL && GST_IS_PROXY_PAD (peer)) {
    g_autoptr (GstPad) proxy = peer;
    g_autoptr (GstPad) inner =
        GST_PAD (gst_proxy_pad_get_internal (GST_PROXY_PAD (proxy)));

    peer = inner != NULL ? gst_pad_get_peer (inner) : NULL;
  }
  return peer;
}

static GstElement *
find_neighbour (GstPad *pad)
{
  g_autoptr (GstPad) peer = find_real_peer (pad);

  return peer != NULL ? gst_pad_get_parent_element (peer) : NULL;
}

/* The pad on the far side of @element, if that is another's filter that can be pulled
 * from. */
static GstPad *
cross_filter (GstElement *element, GstPadDirection direction)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker =
      g_mutex_locker_new (GST_OBJECT_GET_LOCK (element));

  if (element->numsinkpads != 1 || element->numsrcpads != 1 ||
      GST_PAD_GETRANGEFUNC (element->srcpads->data) == NULL)
    return NULL;
  return gst_object_ref (
      (direction == GST_PAD_SRC ? element->srcpads : element->sinkpads)->data);
}

/* The next row element from @pad on, behind any such filters. */
static GstElement *
find_row_element (GstPad *pad)
{
  g_autoptr (GstElement) neighbour = find_neighbour (pad);
  g_autoptr (GstPad) further = NULL;

  if (neighbour == NULL || GST_IS_ROW_ELEMENT (neighbour))
    return g_steal_pointer (&neighbour);
  further = cross_filter (neighbour, GST_PAD_DIRECTION (pad));
  return further != NULL ? find_row_element (further) : NULL;
}

gboolean
gst_row_upstream_serves_rows (GstPad *pad)
{
  g_autoptr (GstElement) source = find_row_element (pad);
  g_autoptr (GstQuery) query = gst_query_new_scheduling ();

  /* A filter that pulls in its own way, as queue2 does, gives its own answer. */
  return source != NULL && gst_pad_peer_query (pad, query) &&
      gst_structure_has_field (gst_query_get_structure (query), GST_ROW_FIELD_DEMAND);
}

GstElement *
gst_row_pad_find_pull_partner (GstPad *pad)
{
  return GST_PAD_MODE (pad) == GST_PAD_MODE_PULL ? find_row_element (pad) : NULL;
}

gboolean
gst_row_pad_has_foreign_peer (GstPad *pad)
{
  g_autoptr (GstElement) neighbour = find_neighbour (pad);

  return neighbour != NULL && !GST_IS_ROW_ELEMENT (neighbour);
}

gboolean
gst_row_adds_pads (GstElement *element)
{
  for (GList *link = gst_element_get_pad_template_list (element); link != NULL;
       link = link->next)
    if (GST_PAD_TEMPLATE_DIRECTION (link->data) == GST_PAD_SRC &&
        GST_PAD_TEMPLATE_PRESENCE (link->data) == GST_PAD_SOMETIMES)
      return TRUE;
  return FALSE;
}

static gboolean
has_signal (gpointer element, const char *name)
{
  return g_signal_lookup (name, G_OBJECT_TYPE (element)) != 0;
}

static gboolean
is_appsrc (GstElement *element)
{
  return has_signal (element, "push-buffer");
}

gboolean
gst_row_upstream_has_application (GstPad *pad, gpointer unused)
{
  g_autoptr (GstPad) peer = find_real_peer (pad);
  g_autoptr (GstElement) neighbour = find_neighbour (pad);

  return neighbour != NULL &&
      (has_signal (neighbour, "need-rows") || has_signal (neighbour, "need-data") ||
          gst_pad_forward (peer, gst_row_upstream_has_application, NULL));
}

GPtrArray *
gst_row_pipeline_list_elements (GstElement *element)
{
  GPtrArray *all = g_ptr_array_new_with_free_func (gst_object_unref);

  g_ptr_array_add (all, gst_row_find_top (element));
  for (guint i = 0; i < all->len; i++) {
    gpointer bin = all->pdata[i];

    if (!GST_IS_BIN (bin))
      continue;
    GST_OBJECT_LOCK (bin);
    for (GList *link = GST_BIN_CHILDREN (bin); link != NULL; link = link->next)
      g_ptr_array_add (all, gst_object_ref (link->data));
    GST_OBJECT_UNLOCK (bin);
  }
  return all;
}

static gboolean
search_pipeline (GstElement *element, gboolean (*matches) (GstElement *))
{
  g_autoptr (GPtrArray) all = gst_row_pipeline_list_elements (element);

  for (guint i = 1; i < all->len; i++)
    if (matches (all->pdata[i]))
      return TRUE;
  return FALSE;
}

gboolean
gst_row_upstream_may_appear (GstPad *pad)
{
  return search_pipeline (GST_PAD_PARENT (pad), gst_row_adds_pads);
}

gboolean
gst_row_pipeline_has_appsrc (GstElement *element)
{
  return search_pipeline (element, is_appsrc);
}

static gboolean
is_not_live (GstElement *element, GstPad *pad, gpointer unused)
{
  g_autoptr (GstQuery) query = gst_query_new_latency ();
  gboolean is_live = FALSE;
  gint64 duration;

  if (gst_pad_peer_query (pad, query))
    gst_query_parse_latency (query, &is_live, NULL, NULL);
  /* A file behind clocksync calls itself live too, but has an end. */
  return !is_live ||
      (gst_pad_peer_query_duration (pad, GST_FORMAT_TIME, &duration) && duration > 0);
}

gboolean
gst_row_upstream_is_live (GstElement *element)
{
  return element->numsinkpads > 0 &&
      !gst_element_foreach_sink_pad (element, is_not_live, NULL);
}

static char *
query_uri (GstPad *pad)
{
  g_autoptr (GstQuery) query = gst_query_new_uri ();
  char *uri = NULL;

  if (gst_pad_peer_query (pad, query))
    gst_query_parse_uri (query, &uri);
  return uri;
}

static char *
find_regular_file (GstPad *pad)
{
  g_autofree char *uri = query_uri (pad);
  g_autofree char *path = uri != NULL ? g_filename_from_uri (uri, NULL, NULL) : NULL;

  return path != NULL && g_file_test (path, G_FILE_TEST_IS_REGULAR)
      ? g_steal_pointer (&path)
      : NULL;
}

gboolean
gst_row_upstream_reads_file (GstPad *pad)
{
  g_autofree char *path = find_regular_file (pad);

  return path != NULL;
}

int
gst_row_upstream_open_file (GstPad *pad)
{
  g_autofree char *path = find_regular_file (pad);

  return path != NULL ? open (path, O_RDONLY | O_NONBLOCK | O_CLOEXEC) : -1;
}

gboolean
gst_row_upstream_serves_bytes (GstPad *pad)
{
  g_autoptr (GstElement) neighbour = find_neighbour (pad);
  g_autoptr (GstQuery) query = gst_query_new_scheduling ();
  g_autofree char *path = find_regular_file (pad);

  /* Check the path before the query: to answer the query filesrc opens and closes its
   * file, and a FIFO loses data by that. */
  return neighbour != NULL && neighbour->numsinkpads == 0 && path != NULL &&
      gst_pad_peer_query (pad, query) &&
      gst_query_has_scheduling_mode_with_flags (
          query, GST_PAD_MODE_PULL, GST_SCHEDULING_FLAG_SEEKABLE);
}

gboolean
gst_row_upstream_is_exclusive (GstPad *pad)
{
  g_autoptr (GstElement) neighbour = find_neighbour (pad);
  g_autoptr (GstPad) further = NULL;

  if (neighbour == NULL)
    return FALSE;
  if (GST_IS_ROW_ELEMENT (neighbour))
    return TRUE;
  if (neighbour->numsrcpads != 1)
    return FALSE;
  further = gst_element_get_static_pad (neighbour, "sink");
  return further != NULL ? gst_row_upstream_is_exclusive (further)
                         : neighbour->numsinkpads == 0;
}

gboolean
gst_row_upstream_starts_at (GstPad *pad, const char *factory_name)
{
  g_autoptr (GstElement) neighbour = find_neighbour (pad);
  g_autoptr (GstPad) further = NULL;
  GstElementFactory *factory;

  if (neighbour == NULL || GST_IS_ROW_ELEMENT (neighbour))
    return FALSE;
  if ((further = gst_element_get_static_pad (neighbour, "sink")) != NULL)
    return gst_row_upstream_starts_at (further, factory_name);
  factory = gst_element_get_factory (neighbour);
  return factory != NULL && g_str_equal (GST_OBJECT_NAME (factory), factory_name);
}

char *
gst_row_upstream_describe (GstPad *pad)
{
  g_autofree char *uri = query_uri (pad);
  g_autofree char *path = uri != NULL ? g_filename_from_uri (uri, NULL, NULL) : NULL;
  g_autofree char *folder = g_get_current_dir ();
  gsize length = strlen (folder);

  if (g_strcmp0 (uri, "fd://0") == 0)
    return g_strdup ("standard input");
  if (path == NULL)
    return g_strdup_printf ("the input of %s", GST_OBJECT_NAME (GST_OBJECT_PARENT (pad)));
  return g_filename_display_name (
      g_str_has_prefix (path, folder) && path[length] == '/' ? path + length + 1 : path);
}
