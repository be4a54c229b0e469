/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "pads/live-input.h"

#include "pads/element-private.h"
#include "pads/upstream.h"

/* A GstPadForwardFunction. */
static gboolean
is_live (GstPad *pad, gpointer unused)
{
  g_autoptr (GstPad) peer = gst_pad_get_peer (pad);
  g_autoptr (GstElement) neighbour =
      peer != NULL ? gst_pad_get_parent_element (peer) : NULL;

  if (GST_IS_ROW_INLET (pad) &&
      gst_row_inlet_get_payload (GST_ROW_INLET (pad)) == GST_ROW_PAYLOAD_MEDIA)
    return peer == NULL || gst_row_upstream_is_live (GST_PAD_PARENT (pad));
  if (peer == NULL)
    return FALSE;
  if (GST_IS_ROW_ELEMENT (neighbour) &&
      gst_row_element_is_pipe (GST_ROW_ELEMENT (neighbour)))
    return TRUE;
  if (GST_IS_PROXY_PAD (peer) || neighbour == NULL || neighbour->numsinkpads > 0)
    return gst_pad_forward (peer, is_live, NULL);
  return !GST_IS_ROW_ELEMENT (neighbour) && !gst_row_upstream_reads_file (pad);
}

gboolean
gst_row_input_is_live (GstPad *pad)
{
  return is_live (pad, NULL);
}

typedef struct {
  GstRowStream parent;
  GstRowStream *rows;
  GstPad *pad;
  gboolean was_interrupted;
} Input;

/* Whether no element that @pad pulls from has another output, which needs all its rows.
 */
static gboolean
is_only_output (GstElement *element, GstPad *pad, gpointer unused)
{
  g_autoptr (GstElement) pulled = gst_row_pad_find_pull_partner (pad);

  return pulled == NULL ||
      (pulled->numsrcpads == 1 &&
          (pulled->numsinkpads == 0 ||
              gst_element_foreach_sink_pad (pulled, is_only_output, NULL)));
}

static void
on_cancelled (GCancellable *cancellable, gpointer data)
{
  Input *self = data;

  self->was_interrupted = is_only_output (NULL, self->pad, NULL);
  if (self->was_interrupted)
    gst_row_inlet_interrupt (GST_ROW_INLET (self->pad));
}

static GstRowBatch *
input_next (
    GstRowStream *stream, guint max_rows, GCancellable *cancellable, GError **error)
{
  const gulong handler =
      g_cancellable_connect (cancellable, G_CALLBACK (on_cancelled), stream, NULL);
  GstRowBatch *batch =
      gst_row_stream_next (((Input *) stream)->rows, max_rows, cancellable, error);

  g_cancellable_disconnect (cancellable, handler);
  return batch;
}

/* An interrupted element counts as ended, and so ignores that no more is needed. What
 * pushes to it would wait for demand, and hold up the other branches of a tee. */
static gboolean
close_interrupted (GstElement *element, GstPad *pad, gpointer unused)
{
  g_autoptr (GstElement) pulled = gst_row_pad_find_pull_partner (pad);
  GstRowElementPrivate *priv;

  if (pulled == NULL)
    return TRUE;
  priv = gst_row_element_get_private (GST_ROW_ELEMENT (pulled));
  g_rec_mutex_lock (&priv->flow_lock);
  if (priv->rows != NULL)
    gst_row_stream_close (priv->rows);
  g_rec_mutex_unlock (&priv->flow_lock);
  gst_element_foreach_sink_pad (pulled, close_interrupted, NULL);
  return TRUE;
}

static void
input_close (GstRowStream *stream)
{
  Input *self = (Input *) stream;

  gst_row_stream_close (self->rows);
  if (self->was_interrupted)
    close_interrupted (NULL, self->pad, NULL);
}

static void
input_clear (GstRowStream *stream)
{
  gst_row_stream_free (((Input *) stream)->rows);
  gst_object_unref (((Input *) stream)->pad);
}

GstRowStream *
gst_row_input_make_cancellable (GstPad *pad, GstRowStream *rows)
{
  static const GstRowStreamClass klass = { input_next, input_close, input_clear };
  Input *self = gst_row_stream_new (&klass, sizeof *self);

  self->rows = rows;
  self->pad = gst_object_ref (pad);
  return &self->parent;
}
