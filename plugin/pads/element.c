/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The base class's pads and states. */
#include "pads/downstream.h"
#include "pads/element-log.h"
#include "pads/element-private.h"
#include "pads/late-pads.h"
#include "pads/message.h"
#include "pads/restart.h"
#include "pads/sent-eos.h"
#include "pads/upstream.h"

GST_DEBUG_CATEGORY (gst_row_element_debug);

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (GstRowElement, gst_row_element, GST_TYPE_ELEMENT)

GstRowElementPrivate *
gst_row_element_get_private (GstRowElement *self)
{
  return gst_row_element_get_instance_private (self);
}

static gboolean
skip_preroll (GstElement *element, GstPad *pad, gpointer unused)
{
  gst_row_downstream_skip_preroll (pad, NULL);
  return TRUE;
}

/* Whether holding back pushed bytes until they are asked for would keep another branch of
 * a tee from prerolling. */
static gboolean
holds_up_others (GstRowElement *self)
{
  g_autoptr (GPtrArray) inlets =
      gst_row_element_dup_pads (self, &gst_row_element_get_private (self)->inlets);

  for (guint i = 0; i < inlets->len; i++)
    if (gst_row_inlet_get_payload (inlets->pdata[i]) == GST_ROW_PAYLOAD_BYTES &&
        gst_pad_is_linked (inlets->pdata[i]) &&
        !gst_row_upstream_is_exclusive (inlets->pdata[i]))
      return TRUE;
  return FALSE;
}

static gboolean
has_to_preroll (GstRowElement *self)
{
  GstPad *src = gst_row_element_get_private (self)->src;

  return src != NULL &&
      (GST_ROW_ELEMENT_GET_CLASS (self)->open_timed != NULL ||
          gst_row_downstream_needs_preroll (src, NULL));
}

static gboolean
can_wait (GstElement *element, GstPad *pad, gpointer unused)
{
  return pad == gst_row_element_get_private (GST_ROW_ELEMENT (element))->src
      ? !gst_row_downstream_has_unlinked_pad (pad, NULL)
      : !gst_row_downstream_needs_preroll (pad, NULL);
}

/* An element that gives no rows until it plays has to be live if some sink may be waiting
 * for them: one that is linked later, or one that the application feeds from them. */
static gboolean
is_live (GstRowElement *self)
{
  GstElement *element = GST_ELEMENT (self);
  GstPad *src = gst_row_element_get_private (self)->src;

  if (holds_up_others (self))
    return TRUE;
  if (has_to_preroll (self))
    return FALSE;
  return (src != NULL && !gst_element_foreach_src_pad (element, can_wait, NULL)) ||
      gst_row_pipeline_has_appsrc (element);
}

static void
follow_state (GstRowElement *self, GstStateChange transition)
{
  GstRowElementPrivate *priv = gst_row_element_get_private (self);
  g_autoptr (GPtrArray) inlets = gst_row_element_dup_pads (self, &priv->inlets);
  GstState next = GST_STATE_TRANSITION_NEXT (transition);
  gboolean prerolls =
      transition == GST_STATE_CHANGE_READY_TO_PAUSED && has_to_preroll (self);

  GST_OBJECT_LOCK (self);
  priv->prerolls |= prerolls;
  priv->may_flow =
      next == GST_STATE_PLAYING || (next == GST_STATE_PAUSED && priv->prerolls);
  GST_OBJECT_UNLOCK (self);
  for (guint i = 0; i < inlets->len; i++)
    gst_row_inlet_set_playing (inlets->pdata[i], next == GST_STATE_PLAYING);
  /* A bin forgets which sinks have ended whenever it starts to play, as after a seek. */
  if (next == GST_STATE_PLAYING)
    gst_row_element_announce_end (self);
  gst_row_late_pads_check (self);
  gst_row_element_update_task (self);
}

static GstStateChangeReturn
change_state (GstElement *element, GstStateChange transition)
{
  GstRowElement *self = GST_ROW_ELEMENT (element);
  GstRowElementPrivate *priv = gst_row_element_get_private (self);
  gboolean is_sink = priv->src == NULL;
  GstStateChangeReturn result;

  if (transition == GST_STATE_CHANGE_NULL_TO_READY &&
      GST_ROW_ELEMENT_GET_CLASS (self)->open_timed == NULL)
    gst_element_foreach_src_pad (element, skip_preroll, NULL);
  if (transition == GST_STATE_CHANGE_NULL_TO_READY)
    gst_row_late_pads_watch (self);

  /* Elements other than sinks start and stop with their source pad, which a neighbour may
   * activate. */
  if (is_sink && transition == GST_STATE_CHANGE_READY_TO_PAUSED &&
      !gst_row_element_start (
          self, GST_ROW_ELEMENT_GET_CLASS (self)->open_target != NULL))
    return GST_STATE_CHANGE_FAILURE;
  if (is_sink && transition == GST_STATE_CHANGE_PAUSED_TO_READY)
    gst_row_element_stop (self);

  result = GST_ELEMENT_CLASS (gst_row_element_parent_class)
               ->change_state (element, transition);
  if (result == GST_STATE_CHANGE_FAILURE)
    return result;

  follow_state (self, transition);
  if (GST_STATE_TRANSITION_NEXT (transition) == GST_STATE_PAUSED && is_live (self))
    return GST_STATE_CHANGE_NO_PREROLL;
  return result;
}

static gboolean
send_event (GstElement *element, GstEvent *given)
{
  g_autoptr (GstEvent) event = given;

  if (GST_EVENT_TYPE (event) == GST_EVENT_SEEK)
    return gst_row_restart_seek (GST_ROW_ELEMENT (element), event);
  if (GST_EVENT_TYPE (event) != GST_EVENT_EOS ||
      !GST_OBJECT_FLAG_IS_SET (element, GST_ELEMENT_FLAG_SOURCE))
    return GST_EVENT_TYPE (event) == GST_EVENT_LATENCY;
  gst_row_sent_eos_take (GST_ROW_ELEMENT (element));
  return TRUE;
}

/* Pads */

static gboolean
activate_src (GstPad *pad, GstObject *parent, GstPadMode mode, gboolean active)
{
  GstRowElement *self = GST_ROW_ELEMENT (parent);

  if (!active) {
    gst_row_element_stop (self);
    return TRUE;
  }
  gst_row_element_get_private (self)->is_pulled_by_filter =
      mode == GST_PAD_MODE_PULL && gst_row_pad_has_foreign_peer (pad);
  return gst_row_element_start (self, mode == GST_PAD_MODE_PUSH);
}

/* Nothing is passed on as it is: upstream carries another stream. */
static gboolean
handle_src_event (GstPad *pad, GstObject *parent, GstEvent *given)
{
  GstRowElement *self = GST_ROW_ELEMENT (parent);
  g_autoptr (GstEvent) event = given;

  if (GST_EVENT_TYPE (event) == GST_EVENT_SEEK)
    return gst_row_restart_seek (self, event);
  if (gst_event_has_name (event, GST_ROW_EVENT_REWIND))
    return gst_row_restart_rewind (self, gst_event_get_seqnum (event));
  if (gst_event_has_name (event, GST_ROW_EVENT_ENOUGH))
    gst_row_element_close (self);
  else if (gst_event_has_name (event, GST_ROW_EVENT_INTERRUPT))
    gst_row_element_interrupt (self);
  return TRUE;
}

static GstPad *
make_src_pad (GstRowElement *self, GstPadTemplate *templ, const char *name)
{
  GstPad *pad = gst_pad_new_from_template (templ, name);

  gst_pad_set_event_function (pad, handle_src_event);
  gst_pad_set_query_function (pad, gst_row_element_handle_src_query);
  if (g_str_equal (name, "src")) {
    gst_row_element_get_private (self)->src = pad;
    gst_pad_set_activatemode_function (pad, activate_src);
    if (GST_ROW_ELEMENT_GET_CLASS (self)->open_rows != NULL)
      gst_pad_set_getrange_function (pad, gst_row_element_get_range);
  }
  return pad;
}

GstPad *
gst_row_element_add_pad (GstRowElement *self, GstPadTemplate *templ, const char *name)
{
  g_autoptr (GstPad) taken = gst_element_get_static_pad (GST_ELEMENT (self), name);
  GstPad *pad;

  if (taken != NULL || gst_row_element_get_private (self)->job != NULL)
    return NULL;
  pad = GST_PAD_TEMPLATE_DIRECTION (templ) == GST_PAD_SINK
      ? gst_row_inlet_new (templ, name)
      : make_src_pad (self, templ, name);
  gst_element_add_pad (GST_ELEMENT (self), pad);
  return pad;
}

static void
release_pad (GstElement *element, GstPad *pad)
{
  gst_pad_set_active (pad, FALSE);
  gst_element_remove_pad (element, pad);
}

static const GstRowOption inlet_options[] = {
  GST_ROW_OPTION_BOOLEAN ("allow-gaps", GstRowElementPrivate, allow_gaps, FALSE,
      "Go on when an element upstream has dropped buffers of rows"),
  GST_ROW_OPTION_BOOLEAN ("allow-partial", GstRowElementPrivate, allow_partial, FALSE,
      "Count the pipeline's rows as complete when an EOS ends them or a seek leaves some out"),
  { NULL },
};

void
gst_row_element_class_add_pad (GstRowElementClass *klass, const char *name,
    GstPadDirection direction, GstPadPresence presence, const char *caps)
{
  g_autoptr (GstCaps) parsed = gst_caps_from_string (caps != NULL ? caps : "ANY");

  gst_element_class_add_pad_template (GST_ELEMENT_CLASS (klass),
      gst_pad_template_new (name, direction, presence, parsed));
  if (direction == GST_PAD_SINK && g_strcmp0 (caps, GST_ROW_CAPS) == 0 &&
      g_object_class_find_property (G_OBJECT_CLASS (klass), inlet_options->name) == NULL)
    gst_row_element_class_add_options (
        klass, inlet_options, GstRowElement_private_offset);
}

static void
post_warning (gpointer element, const GError *warning)
{
  gst_element_post_message (
      element, gst_row_message_new (GST_MESSAGE_WARNING, element, warning));
}

GstRowWarnings
gst_row_element_get_warnings (GstRowElement *self)
{
  return (GstRowWarnings){ post_warning, self };
}

static void
post_failure (gpointer element, const GError *error)
{
  gst_row_post_error (element, error);
}

GstRowWarnings
gst_row_element_get_failures (GstRowElement *self)
{
  return (GstRowWarnings){ post_failure, self };
}

GstRowJob *
gst_row_element_get_job (GstRowElement *self)
{
  return gst_row_element_get_private (self)->job;
}

void
gst_row_element_forbid_restart (GstRowElement *self)
{
  g_atomic_int_set (&gst_row_element_get_private (self)->forbids_restart, TRUE);
}

gboolean
gst_row_element_is_pipe (GstRowElement *self)
{
  return g_atomic_int_get (&gst_row_element_get_private (self)->forbids_restart);
}

gboolean
gst_row_element_may_end_early (GstRowElement *self)
{
  GstPad *src = gst_row_element_get_private (self)->src;
  GstRowJob *job = gst_row_job_enter (GST_ELEMENT (self));
  gboolean is_allowed = gst_row_job_allows_partial (job);

  gst_row_job_leave (job);
  return is_allowed || (src != NULL && !gst_row_downstream_may_keep_rows (src, NULL));
}

GCancellable *
gst_row_element_get_ending (GstRowElement *self)
{
  return gst_row_element_get_private (self)->ending;
}

static void
constructed (GObject *object)
{
  GstRowElement *self = GST_ROW_ELEMENT (object);
  gboolean has_sinks = FALSE;

  G_OBJECT_CLASS (gst_row_element_parent_class)->constructed (object);
  gst_row_element_init_options (self);
  gst_row_element_log_init (self);

  for (GList *link = gst_element_get_pad_template_list (GST_ELEMENT (self)); link != NULL;
       link = link->next) {
    GstPadTemplate *templ = link->data;

    has_sinks |= GST_PAD_TEMPLATE_DIRECTION (templ) == GST_PAD_SINK;
    if (GST_PAD_TEMPLATE_PRESENCE (templ) == GST_PAD_ALWAYS)
      gst_row_element_add_pad (self, templ, GST_PAD_TEMPLATE_NAME_TEMPLATE (templ));
  }
  if (!has_sinks)
    GST_OBJECT_FLAG_SET (self, GST_ELEMENT_FLAG_SOURCE);
  if (gst_row_element_get_private (self)->src == NULL)
    GST_OBJECT_FLAG_SET (self, GST_ELEMENT_FLAG_SINK);
}

static void
finalize (GObject *object)
{
  GstRowElement *self = GST_ROW_ELEMENT (object);

  gst_row_element_clear_options (self);
  g_cond_clear (&gst_row_element_get_private (self)->restarted);
  g_rec_mutex_clear (&gst_row_element_get_private (self)->flow_lock);
  G_OBJECT_CLASS (gst_row_element_parent_class)->finalize (object);
}

static void
gst_row_element_class_init (GstRowElementClass *klass)
{
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);

  GST_DEBUG_CATEGORY_INIT (
      gst_row_element_debug, "rowelement", 0, "Scheduling of row elements");
  G_OBJECT_CLASS (klass)->constructed = constructed;
  G_OBJECT_CLASS (klass)->finalize = finalize;
  element_class->change_state = change_state;
  element_class->send_event = send_event;
  element_class->query = gst_row_element_query;
  element_class->release_pad = release_pad;
}

static void
gst_row_element_init (GstRowElement *self)
{
  g_cond_init (&gst_row_element_get_private (self)->restarted);
  g_rec_mutex_init (&gst_row_element_get_private (self)->flow_lock);
}
