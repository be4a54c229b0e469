/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The base class's pads and states. */
#include "base/machine.h"
#include "pads/element-private.h"
#include "pads/message.h"
#include "pads/outlet.h"
#include "pads/task-pool.h"
#include "stream/parallel-map.h"

GST_DEBUG_CATEGORY_STATIC (debug_category);
#define GST_CAT_DEFAULT debug_category

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (GstRowElement, gst_row_element, GST_TYPE_ELEMENT)

GstRowElementPrivate *
gst_row_element_get_private (GstRowElement *self)
{
  return gst_row_element_get_instance_private (self);
}

/* Starting and stopping */

static GstRowInlet *
use_inlet (GstRowElement *self, const char *pad_name, gboolean carries_rows)
{
  GstRowElementPrivate *priv = gst_row_element_get_private (self);
  GstRowInlet *inlet =
      GST_ROW_INLET (gst_element_get_static_pad (GST_ELEMENT (self), pad_name));

  gst_row_inlet_prepare (inlet, priv->job, carries_rows, priv->allow_gaps);
  GST_OBJECT_LOCK (self);
  g_ptr_array_add (priv->inlets, inlet);
  GST_OBJECT_UNLOCK (self);
  return inlet;
}

GstRowStream *
gst_row_element_read_rows (GstRowElement *self, const char *pad_name)
{
  return gst_row_inlet_stream_new (use_inlet (self, pad_name, TRUE));
}

GstRowReader *
gst_row_element_read_bytes (GstRowElement *self, const char *pad_name)
{
  return gst_row_inlet_reader_new (use_inlet (self, pad_name, FALSE));
}

static void
begin_run (GstRowElement *self)
{
  GstRowElementPrivate *priv = gst_row_element_get_private (self);

  priv->job = gst_row_job_enter (GST_ELEMENT (self));
  priv->offset = 0;
  priv->was_refused = FALSE;
  g_atomic_int_set (&priv->is_over, FALSE);
  g_atomic_int_set (&priv->is_sink_at_end, FALSE);

  GST_OBJECT_LOCK (self);
  priv->cancellable = g_cancellable_new ();
  priv->inlets = g_ptr_array_new_with_free_func (gst_object_unref);
  priv->asides = g_ptr_array_new_with_free_func (gst_object_unref);
  for (GList *link = GST_ELEMENT (self)->srcpads; link != NULL; link = link->next) {
    gst_row_outlet_prepare (link->data);
    if (link->data != priv->src)
      g_ptr_array_add (priv->asides, gst_object_ref (link->data));
  }
  GST_OBJECT_UNLOCK (self);
}

static gboolean
open_subclass (GstRowElement *self, GError **error)
{
  GstRowElementPrivate *priv = gst_row_element_get_private (self);
  GstRowElementClass *klass = GST_ROW_ELEMENT_GET_CLASS (self);
  G_GNUC_UNUSED g_autoptr (GRecMutexLocker) locker =
      g_rec_mutex_locker_new (&priv->flow_lock);

  if (klass->open_rows != NULL)
    return (priv->rows = klass->open_rows (self, error)) != NULL;
  if (klass->open_bytes != NULL)
    return (priv->bytes = klass->open_bytes (self, error)) != NULL;

  priv->target = klass->open_target (self, error);
  if (priv->target != NULL)
    gst_row_job_add_target (priv->job, priv->target);
  return priv->target != NULL;
}

/* An unlinked input would be waited for without end. */
static gboolean
check_linked (GPtrArray *pads, GError **error)
{
  for (guint i = 0; i < pads->len; i++)
    if (!gst_pad_is_linked (pads->pdata[i]))
      return gst_row_fail (error, SETTINGS, "the pad %s:%s is not linked.",
          GST_DEBUG_PAD_NAME (pads->pdata[i]));
  return TRUE;
}

static gboolean
set_inlets_active (GstRowElement *self, gboolean active)
{
  GPtrArray *inlets = gst_row_element_get_private (self)->inlets;

  for (guint i = 0; i < inlets->len; i++)
    if (!gst_pad_set_active (inlets->pdata[i], active) && active)
      return FALSE;
  return TRUE;
}

static void
end_run (GstRowElement *self)
{
  GstRowElementPrivate *priv = gst_row_element_get_private (self);

  g_rec_mutex_lock (&priv->flow_lock);
  g_clear_pointer (&priv->rows, gst_row_stream_free);
  g_clear_pointer (&priv->bytes, gst_row_output_free);
  g_queue_clear_full (&priv->held_errors, (GDestroyNotify) gst_mini_object_unref);
  if (priv->target != NULL) {
    gst_row_job_remove_target (priv->job, priv->target);
    priv->target->free (priv->target);
    priv->target = NULL;
  }
  g_rec_mutex_unlock (&priv->flow_lock);

  GST_OBJECT_LOCK (self);
  priv->has_task_ended = FALSE;
  g_clear_object (&priv->cancellable);
  g_clear_pointer (&priv->inlets, g_ptr_array_unref);
  g_clear_pointer (&priv->asides, g_ptr_array_unref);
  GST_OBJECT_UNLOCK (self);
  gst_row_job_release_files (priv->job, self);
  g_clear_pointer (&priv->job, gst_row_job_leave);
}

static void
stop (GstRowElement *self)
{
  GstRowElementPrivate *priv = gst_row_element_get_private (self);

  if (priv->job == NULL)
    return;
  GST_DEBUG_OBJECT (self, "stopping");

  /* The inputs go first, since the task may be waiting for one. */
  gst_row_element_interrupt (self);
  set_inlets_active (self, FALSE);
  if (priv->task != NULL) {
    gst_task_join (priv->task);
    gst_clear_object (&priv->task);
  }
  end_run (self);
}

static gboolean
start (GstRowElement *self, gboolean has_task)
{
  GstRowElementPrivate *priv = gst_row_element_get_private (self);
  g_autoptr (GError) error = NULL;
  g_autoptr (GstTaskPool) pool = NULL;

  GST_DEBUG_OBJECT (self, "starting %s a task", has_task ? "with" : "without");
  begin_run (self);
  if (!gst_row_machine_prepare (&error) || !gst_row_check_threads (&error) ||
      (has_task && (pool = gst_row_task_pool_new (&error)) == NULL) ||
      !open_subclass (self, &error) || !check_linked (priv->inlets, &error) ||
      !check_linked (priv->asides, &error) || !set_inlets_active (self, TRUE)) {
    if (error != NULL)
      gst_row_post_error (GST_ELEMENT (self), error);
    stop (self);
    return FALSE;
  }

  if (has_task) {
    priv->task = gst_task_new (gst_row_element_loop, self, NULL);
    gst_task_set_pool (priv->task, pool);
    gst_task_set_lock (priv->task, &priv->flow_lock);
    gst_object_set_name (GST_OBJECT (priv->task), GST_OBJECT_NAME (self));
  }
  return TRUE;
}

static gboolean
skip_preroll (GstElement *element, GstPad *pad, gpointer unused)
{
  gst_row_outlet_skip_preroll (pad, NULL);
  return TRUE;
}

static GstStateChangeReturn
change_state (GstElement *element, GstStateChange transition)
{
  GstRowElement *self = GST_ROW_ELEMENT (element);
  GstRowElementPrivate *priv = gst_row_element_get_private (self);
  gboolean is_sink = priv->src == NULL;
  GstStateChangeReturn result;

  if (transition == GST_STATE_CHANGE_NULL_TO_READY)
    gst_element_foreach_src_pad (element, skip_preroll, NULL);

  /* Elements other than sinks start and stop with their source pad, which a neighbour may
   * activate. */
  if (is_sink && transition == GST_STATE_CHANGE_READY_TO_PAUSED &&
      !start (self, GST_ROW_ELEMENT_GET_CLASS (self)->open_target != NULL))
    return GST_STATE_CHANGE_FAILURE;
  if (is_sink && transition == GST_STATE_CHANGE_PAUSED_TO_READY)
    stop (self);

  result = GST_ELEMENT_CLASS (gst_row_element_parent_class)
               ->change_state (element, transition);
  if (result == GST_STATE_CHANGE_FAILURE)
    return result;

  /* A bin forgets which sinks have ended whenever it starts to play. */
  if (transition == GST_STATE_CHANGE_PAUSED_TO_PLAYING)
    gst_row_element_announce_end (self);
  if (transition == GST_STATE_CHANGE_PAUSED_TO_PLAYING)
    gst_row_element_set_task_state (self, GST_TASK_STARTED);
  if (transition == GST_STATE_CHANGE_PLAYING_TO_PAUSED)
    gst_row_element_set_task_state (self, GST_TASK_PAUSED);
  if ((priv->task != NULL || is_sink) &&
      GST_STATE_TRANSITION_NEXT (transition) == GST_STATE_PAUSED)
    return GST_STATE_CHANGE_NO_PREROLL;
  return result;
}

/* An EOS sent to a source asks it to end early, which must not pass for its real end. */
static gboolean
send_event (GstElement *element, GstEvent *event)
{
  GstRowElement *self = GST_ROW_ELEMENT (element);
  gboolean is_interrupt = GST_EVENT_TYPE (event) == GST_EVENT_EOS &&
      GST_OBJECT_FLAG_IS_SET (self, GST_ELEMENT_FLAG_SOURCE);
  gboolean is_handled = is_interrupt || GST_EVENT_TYPE (event) == GST_EVENT_LATENCY;

  gst_event_unref (event);
  if (is_interrupt && !g_atomic_int_get (&gst_row_element_get_private (self)->is_over)) {
    g_autoptr (GError) error = g_error_new (GST_ROW_ERROR, GST_ROW_ERROR_INCOMPLETE,
        "%s was interrupted before the end of its rows.", GST_OBJECT_NAME (self));

    gst_row_post_error (element, error);
    gst_row_element_interrupt (self);
  }
  return is_handled;
}

/* Pads */

static gboolean
activate_src (GstPad *pad, GstObject *parent, GstPadMode mode, gboolean active)
{
  if (active)
    return start (GST_ROW_ELEMENT (parent), mode == GST_PAD_MODE_PUSH);
  stop (GST_ROW_ELEMENT (parent));
  return TRUE;
}

/* Refuses seeks: rows are read once. */
static gboolean
handle_src_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  gboolean is_handled = GST_EVENT_TYPE (event) != GST_EVENT_SEEK;

  if (gst_event_has_name (event, GST_ROW_EVENT_ENOUGH))
    gst_row_element_close (GST_ROW_ELEMENT (parent));
  else if (gst_event_has_name (event, GST_ROW_EVENT_INTERRUPT))
    gst_row_element_interrupt (GST_ROW_ELEMENT (parent));
  gst_event_unref (event);
  return is_handled;
}

static GstPad *
make_src_pad (GstRowElement *self, GstPadTemplate *templ, const char *name)
{
  GstPad *pad = gst_pad_new_from_template (templ, name);

  gst_pad_set_event_function (pad, handle_src_event);
  gst_pad_set_query_function (pad, gst_row_outlet_handle_query);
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

static void
constructed (GObject *object)
{
  GstRowElement *self = GST_ROW_ELEMENT (object);
  gboolean has_sinks = FALSE;

  G_OBJECT_CLASS (gst_row_element_parent_class)->constructed (object);
  gst_row_element_init_options (self);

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
  g_rec_mutex_clear (&gst_row_element_get_private (self)->flow_lock);
  G_OBJECT_CLASS (gst_row_element_parent_class)->finalize (object);
}

static void
gst_row_element_class_init (GstRowElementClass *klass)
{
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);

  GST_DEBUG_CATEGORY_INIT (debug_category, "rowelement", 0, "Scheduling of row elements");
  G_OBJECT_CLASS (klass)->constructed = constructed;
  G_OBJECT_CLASS (klass)->finalize = finalize;
  element_class->change_state = change_state;
  element_class->send_event = send_event;
  element_class->release_pad = release_pad;
}

static void
gst_row_element_init (GstRowElement *self)
{
  g_rec_mutex_init (&gst_row_element_get_private (self)->flow_lock);
}
