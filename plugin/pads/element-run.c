/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Starting and stopping an element's run. */
#include "base/machine.h"
#include "pads/element-log.h"
#include "pads/element-private.h"
#include "pads/outlet.h"
#include "pads/sent-eos.h"
#include "pads/task-pool.h"
#include "pads/upstream.h"
#include "pads/value-readers.h"
#include "stream/parallel-map.h"

/* After a flush the inlet is in use already. */
static GstRowInlet *
use_inlet (GstRowElement *self, const char *pad_name, GstRowPayload payload,
    GstRowFrameReader read_frame)
{
  GstRowElementPrivate *priv = gst_row_element_get_private (self);
  g_autoptr (GstPad) pad = gst_element_get_static_pad (GST_ELEMENT (self), pad_name);

  if (!g_ptr_array_find (priv->inlets, pad, NULL)) {
    gst_row_inlet_prepare (
        GST_ROW_INLET (pad), priv->job, payload, read_frame, priv->allow_gaps);
    GST_OBJECT_LOCK (self);
    g_ptr_array_add (priv->inlets, gst_object_ref (pad));
    GST_OBJECT_UNLOCK (self);
  }
  return GST_ROW_INLET (pad);
}

GstRowStream *
gst_row_element_read_rows (GstRowElement *self, const char *pad_name)
{
  return gst_row_inlet_stream_new (
      use_inlet (self, pad_name, GST_ROW_PAYLOAD_ROWS, NULL));
}

GstRowReader *
gst_row_element_read_bytes (GstRowElement *self, const char *pad_name)
{
  return gst_row_inlet_reader_new (
      use_inlet (self, pad_name, GST_ROW_PAYLOAD_BYTES, NULL));
}

GstRowStream *
gst_row_element_read_frames (
    GstRowElement *self, const char *pad_name, GstRowFrameReader read_frame)
{
  return gst_row_inlet_stream_new (
      use_inlet (self, pad_name, GST_ROW_PAYLOAD_MEDIA, read_frame));
}

GPtrArray *
gst_row_element_dup_pads (GstRowElement *self, GPtrArray *const *pads)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker =
      g_mutex_locker_new (GST_OBJECT_GET_LOCK (self));

  return *pads != NULL
      ? g_ptr_array_copy (*pads, (GCopyFunc) (GCallback) gst_object_ref, NULL)
      : g_ptr_array_new ();
}

static void
begin_run (GstRowElement *self)
{
  GstRowElementPrivate *priv = gst_row_element_get_private (self);

  priv->job = gst_row_job_enter (GST_ELEMENT (self));
  if (priv->allow_partial)
    gst_row_job_allow_partial (priv->job);
  gst_row_sent_eos_watch (self);

  GST_OBJECT_LOCK (self);
  priv->is_stopping = priv->is_restarting = priv->may_flow = priv->prerolls = FALSE;
  priv->restart_seqnum = priv->seek_seqnum = GST_SEQNUM_INVALID;
  gst_segment_init (&priv->segment, GST_FORMAT_TIME);
  priv->cancellable = g_cancellable_new ();
  priv->ending = g_cancellable_new ();
  priv->inlets = g_ptr_array_new_with_free_func (gst_object_unref);
  priv->side_pads = g_ptr_array_new_with_free_func (gst_object_unref);
  for (GList *link = GST_ELEMENT (self)->srcpads; link != NULL; link = link->next)
    if (link->data != priv->src)
      g_ptr_array_add (priv->side_pads, gst_object_ref (link->data));
  GST_OBJECT_UNLOCK (self);
}

/* Whether its columns are new ones. Those of stacked inputs are too. */
static gboolean
makes_columns (GstRowElement *self)
{
  for (GList *link = gst_element_get_pad_template_list (GST_ELEMENT (self)); link != NULL;
       link = link->next) {
    const GstCaps *caps = GST_PAD_TEMPLATE_CAPS (link->data);

    if (GST_PAD_TEMPLATE_DIRECTION (link->data) == GST_PAD_SINK &&
        GST_PAD_TEMPLATE_PRESENCE (link->data) == GST_PAD_ALWAYS &&
        gst_caps_get_size (caps) > 0 &&
        gst_structure_has_name (gst_caps_get_structure (caps, 0), GST_ROW_CAPS))
      return FALSE;
  }
  return TRUE;
}

static GstRowStream *
open_rows (GstRowElement *self, GError **error)
{
  GstRowStream *rows = GST_ROW_ELEMENT_GET_CLASS (self)->open_rows (self, error);

  return rows != NULL && makes_columns (self)
      ? gst_row_watch_for_value_readers (self, rows)
      : rows;
}

gboolean
gst_row_element_open_subclass (GstRowElement *self, guint32 seqnum, GError **error)
{
  GstRowElementPrivate *priv = gst_row_element_get_private (self);
  GstRowElementClass *klass = GST_ROW_ELEMENT_GET_CLASS (self);

  priv->offset = 0;
  priv->logged_schema = NULL;
  priv->was_refused = FALSE;
  g_atomic_int_set (&priv->is_over, FALSE);
  g_atomic_int_set (&priv->is_sink_at_end, FALSE);
  g_atomic_int_set (&priv->has_flowed, FALSE);
  g_atomic_int_set (&priv->forbids_restart, FALSE);
  g_atomic_int_set (&priv->requires_end, FALSE);
  g_atomic_int_set (&priv->is_restart_disabled, FALSE);
  GST_OBJECT_LOCK (self);
  priv->n_rows_given = priv->n_rows_expected = 0;
  for (GList *link = GST_ELEMENT (self)->srcpads; link != NULL; link = link->next)
    gst_row_outlet_prepare (link->data, seqnum);
  GST_OBJECT_UNLOCK (self);

  if (klass->open_rows != NULL)
    return (priv->rows = open_rows (self, error)) != NULL;
  if (klass->open_bytes != NULL)
    return (priv->bytes = klass->open_bytes (self, error)) != NULL;
  if (klass->open_timed != NULL)
    return (priv->timed = klass->open_timed (self, error)) != NULL;

  priv->target = klass->open_target (self, error);
  if (priv->target != NULL)
    gst_row_job_add_target (priv->job, priv->target);
  return priv->target != NULL;
}

void
gst_row_element_close_subclass (GstRowElement *self, gboolean is_restart)
{
  GstRowElementPrivate *priv = gst_row_element_get_private (self);

  g_clear_pointer (&priv->rows, gst_row_stream_free);
  g_clear_pointer (&priv->bytes, gst_row_output_free);
  g_queue_clear_full (&priv->held_errors, (GDestroyNotify) gst_mini_object_unref);
  if (priv->timed != NULL)
    priv->timed->free (priv->timed);
  if (priv->target != NULL) {
    gst_row_job_remove_target (priv->job, priv->target, is_restart);
    priv->target->free (priv->target);
  }
  priv->timed = NULL;
  priv->target = NULL;
  gst_row_job_release_files (priv->job, self);
}

static gboolean
open_first (GstRowElement *self, GError **error)
{
  G_GNUC_UNUSED g_autoptr (GRecMutexLocker) locker =
      g_rec_mutex_locker_new (&gst_row_element_get_private (self)->flow_lock);

  return gst_row_element_open_subclass (self, gst_util_seqnum_next (), error);
}

/* An unlinked input would be waited for without end, unless its pad is yet to appear. */
static gboolean
check_linked (GPtrArray *pads, GError **error)
{
  for (guint i = 0; i < pads->len; i++)
    if (!gst_pad_is_linked (pads->pdata[i]) &&
        !(GST_PAD_IS_SINK (pads->pdata[i]) &&
            gst_row_upstream_may_appear (pads->pdata[i])))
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
  gst_row_element_close_subclass (self, FALSE);
  g_rec_mutex_unlock (&priv->flow_lock);

  GST_OBJECT_LOCK (self);
  g_clear_object (&priv->cancellable);
  g_clear_object (&priv->ending);
  g_clear_pointer (&priv->inlets, g_ptr_array_unref);
  g_clear_pointer (&priv->side_pads, g_ptr_array_unref);
  GST_OBJECT_UNLOCK (self);
  gst_row_sent_eos_unwatch (self);
  g_clear_pointer (&priv->job, gst_row_job_leave);
}

void
gst_row_element_stop (GstRowElement *self)
{
  GstRowElementPrivate *priv = gst_row_element_get_private (self);
  g_autoptr (GstTask) task = NULL;

  if (priv->job == NULL)
    return;
  GST_DEBUG_OBJECT (self, "stopping");

  GST_OBJECT_LOCK (self);
  priv->is_stopping = TRUE;
  task = g_steal_pointer (&priv->task);
  if (task != NULL)
    gst_task_stop (task);
  g_cond_broadcast (&priv->restarted);
  GST_OBJECT_UNLOCK (self);

  /* The inputs go first, since the task may be waiting for one. */
  gst_row_element_interrupt (self);
  set_inlets_active (self, FALSE);
  if (task != NULL && gst_task_join (task)) {
    g_autoptr (GstTaskPool) pool = gst_task_get_pool (task);

    gst_task_pool_cleanup (pool);
  }
  end_run (self);
}

gboolean
gst_row_element_start (GstRowElement *self, gboolean has_task)
{
  GstRowElementPrivate *priv = gst_row_element_get_private (self);
  g_autoptr (GError) error = NULL;
  g_autoptr (GstTaskPool) pool = NULL;

  GST_DEBUG_OBJECT (self, "starting %s a task", has_task ? "with" : "without");
  gst_row_element_log_start (self);
  begin_run (self);
  if (!gst_row_machine_prepare (&error) || !gst_row_check_threads (&error) ||
      (has_task && (pool = gst_row_task_pool_new (&error)) == NULL) ||
      !open_first (self, &error) || !check_linked (priv->inlets, &error) ||
      !check_linked (priv->side_pads, &error) || !set_inlets_active (self, TRUE)) {
    if (error != NULL) {
      gst_row_element_log_end (self, error);
      gst_row_post_error (GST_ELEMENT (self), error);
    }
    if (pool != NULL)
      gst_task_pool_cleanup (pool);
    gst_row_element_stop (self);
    return FALSE;
  }

  if (has_task) {
    GstTask *task = gst_task_new (gst_row_element_loop, self, NULL);

    gst_task_set_pool (task, pool);
    gst_task_set_lock (task, &priv->flow_lock);
    gst_object_set_name (GST_OBJECT (task), GST_OBJECT_NAME (self));
    GST_OBJECT_LOCK (self);
    priv->task = task;
    GST_OBJECT_UNLOCK (self);
  }
  return TRUE;
}

void
gst_row_element_update_task (GstRowElement *self)
{
  GstRowElementPrivate *priv = gst_row_element_get_private (self);
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker =
      g_mutex_locker_new (GST_OBJECT_GET_LOCK (self));

  if (priv->task == NULL)
    return;
  if (priv->may_flow && !priv->is_restarting && !g_atomic_int_get (&priv->is_over))
    gst_task_start (priv->task);
  else if (gst_task_get_state (priv->task) == GST_TASK_STARTED)
    gst_task_pause (priv->task);
}
