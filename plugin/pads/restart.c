/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "pads/restart.h"

#include "pads/element-private.h"
#include "pads/upstream.h"

typedef struct {
  GstRowElement *driver;
  GstRowJob *job;
  GPtrArray *members; /* each before those that it pulls from */
  GPtrArray *inlets;
  GPtrArray *outlets; /* the source pads that push, or that a filter pulls from */
} Group;

/* Makes deciding on a restart and outdating the inlets one step. Taken before any object
 * lock, and never held over an event. */
static GMutex begin_lock;

/* One restart leads to others on the same thread. The media that they wait for is rewound
 * after the outermost, which holds no lock of the rows' pads by then. */
static _Thread_local struct {
  guint depth;
  GQueue media;
} nesting;

static void
clear_group (Group *self)
{
  gst_row_job_leave (self->job);
  g_ptr_array_unref (self->members);
  g_ptr_array_unref (self->inlets);
  g_ptr_array_unref (self->outlets);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Group, clear_group)

/* Takes @last. The group of it and all that it pulls from. */
static Group
list_group_from (GstRowElement *last)
{
  Group self = { last, gst_row_job_enter (GST_ELEMENT (last)),
    g_ptr_array_new_with_free_func (gst_object_unref),
    g_ptr_array_new_with_free_func (gst_object_unref),
    g_ptr_array_new_with_free_func (gst_object_unref) };
  GstPad *src = gst_row_element_get_private (last)->src;

  g_ptr_array_add (self.members, last);
  if (src != NULL)
    g_ptr_array_add (self.outlets, gst_object_ref (src));
  for (guint i = 0, inlet = 0; i < self.members->len; i++) {
    GstRowElement *member = self.members->pdata[i];
    GstRowElementPrivate *priv = gst_row_element_get_private (member);

    if (i > 0 && priv->is_pulled_by_filter)
      g_ptr_array_add (self.outlets, gst_object_ref (priv->src));
    g_ptr_array_extend_and_steal (
        self.outlets, gst_row_element_dup_pads (member, &priv->side_pads));
    g_ptr_array_extend_and_steal (
        self.inlets, gst_row_element_dup_pads (member, &priv->inlets));
    for (; inlet < self.inlets->len; inlet++) {
      GstElement *pulled = gst_row_pad_find_pull_partner (self.inlets->pdata[inlet]);

      if (pulled != NULL)
        g_ptr_array_add (self.members, pulled);
    }
  }
  return self;
}

static Group
list_group (GstRowElement *member)
{
  GstRowElement *driver = gst_object_ref (member);
  GstElement *puller;
  GstPad *src;

  while ((src = gst_row_element_get_private (driver)->src) != NULL &&
      (puller = gst_row_pad_find_pull_partner (src)) != NULL) {
    gst_object_unref (driver);
    driver = GST_ROW_ELEMENT (puller);
  }
  return list_group_from (driver);
}

static gboolean
is_pushed (GstPad *inlet)
{
  return GST_PAD_MODE (inlet) == GST_PAD_MODE_PUSH;
}

static gboolean
is_restart_disabled (const Group *self)
{
  return g_atomic_int_get (
      &gst_row_element_get_private (self->driver)->is_restart_disabled);
}

static gboolean
has_failed (const Group *self)
{
  g_autoptr (GError) error = gst_row_job_dup_error (self->job);

  return error != NULL;
}

static GstRowElement *
find_obstacle (const Group *self)
{
  for (guint i = 0; i < self->members->len; i++) {
    GstRowElementPrivate *priv = gst_row_element_get_private (self->members->pdata[i]);

    if (g_atomic_int_get (&priv->forbids_restart) && g_atomic_int_get (&priv->has_flowed))
      return self->members->pdata[i];
  }
  return NULL;
}

static void
push_to_outlets (const Group *self, GstEvent *event, guint32 seqnum)
{
  gst_event_set_seqnum (event, seqnum);
  for (guint i = 0; i < self->outlets->len; i++)
    gst_pad_push_event (self->outlets->pdata[i], gst_event_ref (event));
  gst_event_unref (event);
}

/* @inlet is NULL if the restart does not come from a flush. */
static gboolean
decide (const Group *self, GstRowInlet *inlet, guint32 *seqnum)
{
  GstRowElementPrivate *priv = gst_row_element_get_private (self->driver);
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&begin_lock);
  gboolean begins;

  if (inlet != NULL && gst_row_inlet_is_stale (inlet))
    return FALSE;
  GST_OBJECT_LOCK (self->driver);
  begins = priv->cancellable != NULL && !priv->is_stopping && !priv->is_restarting &&
      !is_restart_disabled (self) && (inlet != NULL || *seqnum != priv->restart_seqnum);
  /* A source that got one seek twice flushes twice, and so others must rewind twice. */
  if (begins && inlet != NULL &&
      gst_row_job_is_same_seek (self->job, *seqnum, priv->restart_seqnum))
    *seqnum = gst_row_job_repeat_seek (self->job, *seqnum);
  if (begins) {
    priv->restart_seqnum = *seqnum;
    priv->is_restarting = TRUE;
  }
  GST_OBJECT_UNLOCK (self->driver);
  for (guint i = 0; begins && i < self->inlets->len; i++)
    gst_row_inlet_outdate (self->inlets->pdata[i]);
  return begins;
}

static gboolean
begin (const Group *self, GstRowInlet *inlet, guint32 seqnum)
{
  if (!decide (self, inlet, &seqnum))
    return FALSE;
  GST_DEBUG_OBJECT (self->driver, "restarting %u elements", self->members->len);
  gst_row_element_update_task (self->driver);
  for (guint i = 0; i < self->members->len; i++)
    gst_row_element_cancel (self->members->pdata[i]);
  push_to_outlets (self, gst_event_new_flush_start (), seqnum);
  return TRUE;
}

/* Fails without an error if the element is being stopped. */
static gboolean
renew_member (GstRowElement *member, guint32 seqnum)
{
  GstRowElementPrivate *priv = gst_row_element_get_private (member);
  G_GNUC_UNUSED g_autoptr (GRecMutexLocker) locker =
      g_rec_mutex_locker_new (&priv->flow_lock);
  g_autoptr (GError) error = NULL;
  gboolean is_running;

  GST_OBJECT_LOCK (member);
  is_running = priv->cancellable != NULL && !priv->is_stopping;
  if (is_running) {
    g_object_unref (priv->cancellable);
    priv->cancellable = g_cancellable_new ();
  }
  GST_OBJECT_UNLOCK (member);
  if (!is_running || !g_atomic_int_get (&priv->has_flowed))
    return is_running;

  gst_row_element_close_subclass (member, TRUE);
  if (gst_row_element_open_subclass (member, seqnum, &error))
    return TRUE;
  gst_row_post_error (GST_ELEMENT (member), error);
  return FALSE;
}

static void
fail_on_obstacle (const Group *self, gpointer obstacle)
{
  g_autofree char *name = GST_IS_PAD (obstacle)
      ? g_strdup_printf ("the input of %s:%s", GST_DEBUG_PAD_NAME (obstacle))
      : gst_object_get_name (obstacle);
  g_autoptr (GError) error = NULL;

  gst_row_set_error (&error, INCOMPLETE,
      "a seek has flushed the rows, and %s cannot start again.\n"
      "Use a regular file there, or do not seek.",
      name);
  gst_row_post_error (GST_ELEMENT (self->driver), error);
}

/* With the driver's flow lock held, so that no request is under way. */
static gboolean
renew_members (const Group *self, guint32 seqnum)
{
  GstRowElement *obstacle = find_obstacle (self);

  if (has_failed (self))
    return FALSE;
  if (obstacle != NULL) {
    fail_on_obstacle (self, obstacle);
    return FALSE;
  }
  for (guint i = 0; i < self->members->len; i++)
    if (!renew_member (self->members->pdata[i], seqnum))
      return FALSE;
  return TRUE;
}

static gboolean
rewind_inlet (GstRowInlet *inlet, guint32 seqnum)
{
  GstRowPayload payload = gst_row_inlet_get_payload (inlet);
  GstEvent *event;

  if (!gst_row_inlet_awaits_flush (inlet))
    return TRUE;
  if (payload == GST_ROW_PAYLOAD_MEDIA) {
    g_queue_push_tail (&nesting.media, gst_object_ref (inlet));
    return TRUE;
  }
  event = payload == GST_ROW_PAYLOAD_ROWS
      ? gst_row_event_new (GST_EVENT_CUSTOM_UPSTREAM, GST_ROW_EVENT_REWIND)
      : gst_event_new_seek (1, GST_FORMAT_BYTES, GST_SEEK_FLAG_FLUSH, GST_SEEK_TYPE_SET,
            0, GST_SEEK_TYPE_NONE, -1);
  gst_event_set_seqnum (event, seqnum);
  return gst_pad_push_event (GST_PAD (inlet), event) ||
      GST_PAD_MODE (inlet) == GST_PAD_MODE_NONE;
}

/* No seek of the application's would flush the media for a second restart. */
static void
rewind_media (const Group *self, guint32 seqnum)
{
  g_autoptr (GstEvent) seek = gst_row_job_dup_repeated_seek (self->job, seqnum);

  while (!g_queue_is_empty (&nesting.media)) {
    g_autoptr (GstRowInlet) inlet = g_queue_pop_head (&nesting.media);

    if (seek != NULL && gst_row_inlet_awaits_flush (inlet))
      gst_pad_push_event (GST_PAD (inlet), gst_event_ref (seek));
  }
}

static void
finish (const Group *self)
{
  GstRowElementPrivate *priv = gst_row_element_get_private (self->driver);
  gboolean is_renewed;
  guint32 seqnum;

  GST_OBJECT_LOCK (self->driver);
  seqnum = priv->restart_seqnum;
  GST_OBJECT_UNLOCK (self->driver);

  nesting.depth++;
  g_rec_mutex_lock (&priv->flow_lock);
  is_renewed = renew_members (self, seqnum);
  if (!is_renewed)
    g_atomic_int_set (&priv->is_over, TRUE);
  for (guint i = 0; i < self->inlets->len; i++)
    gst_row_inlet_renew (self->inlets->pdata[i], is_renewed);
  push_to_outlets (self, gst_event_new_flush_stop (TRUE), seqnum);

  GST_OBJECT_LOCK (self->driver);
  priv->is_restarting = FALSE;
  priv->n_restarts += is_renewed;
  g_cond_broadcast (&priv->restarted);
  GST_OBJECT_UNLOCK (self->driver);
  g_rec_mutex_unlock (&priv->flow_lock);

  for (guint i = 0; is_renewed && i < self->inlets->len; i++)
    if (!rewind_inlet (self->inlets->pdata[i], seqnum)) {
      fail_on_obstacle (self, self->inlets->pdata[i]);
      gst_row_element_interrupt (self->driver);
    }
  gst_row_element_update_task (self->driver);
  if (--nesting.depth == 0)
    rewind_media (self, seqnum);
}

static void
restart (const Group *self, guint32 seqnum)
{
  if (begin (self, NULL, seqnum))
    finish (self);
}

gboolean
gst_row_restart_begin (GstRowElement *element, GstRowInlet *inlet, guint32 seqnum)
{
  g_auto (Group) group = list_group (element);

  if (begin (&group, inlet, seqnum))
    return TRUE;
  /* What comes after the flush is dropped, so that it holds up no other branch. */
  if (is_restart_disabled (&group))
    gst_row_inlet_renew (inlet, FALSE);
  return FALSE;
}

void
gst_row_restart_finish (GstRowElement *element)
{
  g_auto (Group) group = list_group (element);

  finish (&group);
}

static gboolean
can_seek (GstRowInlet *inlet)
{
  g_autoptr (GstQuery) query = gst_query_new_seeking (
      gst_row_inlet_get_payload (inlet) == GST_ROW_PAYLOAD_BYTES ? GST_FORMAT_BYTES
                                                                 : GST_FORMAT_TIME);
  gboolean is_seekable = FALSE;

  if (gst_pad_peer_query (GST_PAD (inlet), query))
    gst_query_parse_seeking (query, NULL, &is_seekable, NULL, NULL);
  return is_seekable;
}

static gboolean
is_possible (const Group *self)
{
  for (guint i = 0; i < self->inlets->len; i++)
    if (is_pushed (self->inlets->pdata[i]) && !can_seek (self->inlets->pdata[i]))
      return FALSE;
  return find_obstacle (self) == NULL && !has_failed (self);
}

gboolean
gst_row_restart_is_possible (GstRowElement *element)
{
  g_auto (Group) group = list_group (element);

  return is_possible (&group);
}

gboolean
gst_row_restart_rewind (GstRowElement *element, guint32 seqnum)
{
  g_auto (Group) group = list_group (element);

  if (is_restart_disabled (&group) || find_obstacle (&group) != NULL)
    return FALSE;
  restart (&group, seqnum);
  return TRUE;
}

/* Takes a flushing seek in time that plays forward, and keeps its segment. */
static gboolean
accept_seek (GstRowElement *driver, GstEvent *seek, gboolean *is_new)
{
  GstRowElementPrivate *priv = gst_row_element_get_private (driver);
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker =
      g_mutex_locker_new (GST_OBJECT_GET_LOCK (driver));
  GstSeekType start_type, stop_type;
  gint64 start, stop;
  GstSeekFlags flags;
  GstFormat format;
  double rate;

  gst_event_parse_seek (
      seek, &rate, &format, &flags, &start_type, &start, &stop_type, &stop);
  if (priv->cancellable == NULL || rate <= 0 || !(flags & GST_SEEK_FLAG_FLUSH) ||
      format != GST_FORMAT_TIME)
    return FALSE;
  *is_new = priv->seek_seqnum != gst_event_get_seqnum (seek);
  priv->seek_seqnum = gst_event_get_seqnum (seek);
  return !*is_new ||
      gst_segment_do_seek (&priv->segment, rate, format, flags & ~GST_SEEK_FLAG_SEGMENT,
          start_type, start, stop_type, stop, NULL);
}

/* Whatever pushes rows or media answers with a flush, which restarts the group. */
static gboolean
pass_on (const Group *self, GstEvent *seek, gboolean *is_passed_on)
{
  for (guint i = 0; i < self->inlets->len; i++) {
    GstRowInlet *inlet = self->inlets->pdata[i];
    GstRowPayload payload = gst_row_inlet_get_payload (inlet);

    if (!is_pushed (GST_PAD (inlet)) || payload == GST_ROW_PAYLOAD_BYTES)
      continue;
    *is_passed_on = TRUE;
    /* Media may have had the seek through another branch. */
    if (payload == GST_ROW_PAYLOAD_MEDIA &&
        gst_row_inlet_get_flush_seqnum (inlet) == gst_event_get_seqnum (seek))
      continue;
    if (!gst_pad_push_event (GST_PAD (inlet), gst_event_ref (seek)))
      return FALSE;
  }
  return TRUE;
}

static guint
count_restarts (const Group *self)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker =
      g_mutex_locker_new (GST_OBJECT_GET_LOCK (self->driver));

  return gst_row_element_get_private (self->driver)->n_restarts;
}

/* Whether the driver gives buffers whose segment only a seek can tell it. */
static gboolean
needs_segment (const Group *self)
{
  return GST_ROW_ELEMENT_GET_CLASS (self->driver)->open_timed != NULL &&
      !gst_row_element_ask_inputs (self->driver, GST_ROW_QUERY_MEDIA);
}

gboolean
gst_row_restart_seek (GstRowElement *element, GstEvent *seek)
{
  g_auto (Group) group = list_group (element);
  const guint32 seqnum = gst_event_get_seqnum (seek);
  const guint n_restarts = count_restarts (&group);
  gboolean is_new, is_passed_on = FALSE;

  gst_row_job_note_seek (group.job, seek);
  if (is_restart_disabled (&group)) {
    gst_row_element_announce_end (group.driver);
    return TRUE;
  }
  if (!is_possible (&group) || !accept_seek (group.driver, seek, &is_new))
    return FALSE;
  if (!is_new)
    return TRUE;
  if (!pass_on (&group, seek, &is_passed_on))
    return FALSE;
  if (!is_passed_on)
    restart (&group, seqnum);
  /* Another branch of a tee has had the source restart before the segment was known. */
  if (count_restarts (&group) == n_restarts && needs_segment (&group))
    restart (&group, gst_row_job_repeat_seek (group.job, seqnum));
  return TRUE;
}

gboolean
gst_row_restart_disable (GstRowElement *sink, GError **error)
{
  GstRowElementPrivate *priv = gst_row_element_get_private (sink);
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker =
      g_mutex_locker_new (GST_OBJECT_GET_LOCK (sink));

  g_atomic_int_set (&priv->is_restart_disabled, !priv->is_restarting);
  return !priv->is_restarting || gst_row_fail_stopped (error);
}
