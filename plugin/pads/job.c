/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/wait.h"
#include "pads/job-private.h"
#include "pads/message.h"

#define DATA_KEY "gst-row-job"

GMutex gst_row_jobs_lock;

static _Thread_local struct {
  GstObject *top;
  GQueue *messages;
} held;

GstObject *
gst_row_find_top (GstElement *element)
{
  GstObject *top = gst_object_ref (element), *parent;

  while ((parent = gst_object_get_parent (top)) != NULL) {
    gst_object_unref (top);
    top = parent;
  }
  return top;
}

/* Keeps the run's first error. Returns whether @error is news: the application has had
 * none so far, and this is no copy of one that is held back. */
static gboolean
note_error (GstObject *top, const GError *error, gboolean is_held)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&gst_row_jobs_lock);
  GstRowJob *self = g_object_get_data (G_OBJECT (top), DATA_KEY);

  if (self == NULL)
    return TRUE;
  if (self->error == NULL)
    self->error = g_error_copy (error);
  else if (self->has_posted_error || gst_row_error_is_same (self->error, error))
    return FALSE;
  self->has_posted_error = !is_held;
  return TRUE;
}

/* Does what the bin's own handler of its children's bus does, after noting errors. On the
 * pipeline's bus the application's handler comes first, and may drop them. */
static GstBusSyncReply
on_child_message (GstBus *bus, GstMessage *message, gpointer bin)
{
  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR) {
    g_autoptr (GError) error = gst_row_message_dup_error (message);

    note_error (bin, error, FALSE);
  }
  GST_BIN_GET_CLASS (bin)->handle_message (bin, message);
  return GST_BUS_DROP;
}

/* A bin posts EOS only if the last state that it has finished announcing is playing.
 * Where decodebin ends the preroll and no sink does, the application can have it playing
 * before that thread has finished announcing the paused state. So it is announced again.
 */
static void
on_async_done (GstBus *bus, GstMessage *message, gpointer top)
{
  gboolean is_playing;

  if (GST_MESSAGE_SRC (message) != top)
    return;
  GST_OBJECT_LOCK (top);
  is_playing = GST_STATE (top) == GST_STATE_PLAYING &&
      GST_STATE_PENDING (top) == GST_STATE_VOID_PENDING;
  GST_OBJECT_UNLOCK (top);
  if (is_playing)
    gst_element_post_message (top,
        gst_message_new_state_changed (
            top, GST_STATE_PLAYING, GST_STATE_PLAYING, GST_STATE_VOID_PENDING));
}

static GstRowJob *
start_locked (GstObject *top, GstBus *bus)
{
  GstRowJob *self = g_new0 (GstRowJob, 1);

  self->top = gst_object_ref (top);
  self->targets = g_ptr_array_new ();
  self->inputs = gst_row_job_inputs_new ();
  self->claims = gst_row_job_claims_new ();
  self->tallies = g_hash_table_new_full (
      g_str_hash, g_str_equal, g_free, (GDestroyNotify) g_hash_table_unref);
  g_mutex_init (&self->commit_lock);
  if (bus != NULL) {
    self->bus = gst_object_ref (bus);
    gst_bus_enable_sync_message_emission (bus);
    self->preroll_handler = g_signal_connect (
        bus, "sync-message::async-done", G_CALLBACK (on_async_done), top);
  }
  if (GST_IS_BIN (top))
    gst_bus_set_sync_handler (GST_BIN (top)->child_bus, on_child_message, top, NULL);
  g_object_set_data (G_OBJECT (top), DATA_KEY, self);
  return self;
}

GstRowJob *
gst_row_job_enter (GstElement *element)
{
  g_autoptr (GstObject) top = gst_row_find_top (element);
  g_autoptr (GstBus) bus = gst_element_get_bus (GST_ELEMENT (top));
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&gst_row_jobs_lock);
  GstRowJob *self = g_object_get_data (G_OBJECT (top), DATA_KEY);

  if (self == NULL)
    self = start_locked (top, bus);
  self->n_members++;
  return self;
}

void
gst_row_job_leave (GstRowJob *self)
{
  gboolean is_last;

  g_mutex_lock (&gst_row_jobs_lock);
  is_last = --self->n_members == 0;
  if (is_last)
    g_object_set_data (G_OBJECT (self->top), DATA_KEY, NULL);
  g_mutex_unlock (&gst_row_jobs_lock);
  if (!is_last)
    return;

  if (self->bus != NULL) {
    g_signal_handler_disconnect (self->bus, self->preroll_handler);
    gst_bus_disable_sync_message_emission (self->bus);
    gst_object_unref (self->bus);
  }
  gst_object_unref (self->top);
  g_clear_error (&self->error);
  g_tree_unref (self->inputs);
  gst_clear_event (&self->seek);
  gst_clear_event (&self->repeated_seek);
  g_array_unref (self->claims);
  g_hash_table_unref (self->tallies);
  g_ptr_array_unref (self->targets);
  g_mutex_clear (&self->commit_lock);
  g_free (self);
}

GError *
gst_row_job_dup_error (GstRowJob *self)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&gst_row_jobs_lock);

  if (self->top == held.top && held.messages->length > 0)
    return gst_row_message_dup_error (g_queue_peek_tail (held.messages));
  return self->error != NULL ? g_error_copy (self->error) : NULL;
}

guint
gst_row_job_tally (GstRowJob *self, const char *fact, gconstpointer subject)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&gst_row_jobs_lock);
  GHashTable *subjects = g_hash_table_lookup (self->tallies, fact);

  if (subjects == NULL) {
    subjects = g_hash_table_new (NULL, NULL);
    g_hash_table_insert (self->tallies, g_strdup (fact), subjects);
  }
  g_hash_table_add (subjects, (gpointer) subject);
  return g_hash_table_size (subjects);
}

void
gst_row_job_allow_partial (GstRowJob *self)
{
  g_atomic_int_set (&self->allows_partial, TRUE);
}

gboolean
gst_row_job_allows_partial (GstRowJob *self)
{
  return g_atomic_int_get (&self->allows_partial);
}

void
gst_row_job_hold_errors (GstRowJob *self, GQueue *messages)
{
  held.top = messages != NULL ? self->top : NULL;
  held.messages = messages;
}

typedef struct {
  GMutex lock;
  GCond changed;
  gboolean has_run;
} Listener;

static gboolean
on_loop_running (gpointer data)
{
  Listener *listener = data;
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&listener->lock);

  listener->has_run = TRUE;
  g_cond_broadcast (&listener->changed);
  return G_SOURCE_REMOVE;
}

static gboolean
has_run_locked (gpointer listener)
{
  return ((Listener *) listener)->has_run;
}

void
gst_row_job_await_listener (GCancellable *cancellable)
{
  /* Static, since the source may outlive a wait that is cancelled. */
  static Listener listener;
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = NULL;

  if (g_strcmp0 (g_get_prgname (), "gst-launch-1.0") != 0)
    return;
  g_idle_add (on_loop_running, &listener);
  locker = g_mutex_locker_new (&listener.lock);
  gst_row_wait_locked (
      &listener.changed, &listener.lock, has_run_locked, &listener, cancellable, NULL);
}

static int
compare_error (gconstpointer message, gconstpointer error)
{
  g_autoptr (GError) own = gst_row_message_dup_error ((GstMessage *) message);

  return !gst_row_error_is_same (own, error);
}

/* The latest comes last. One that is only passed on keeps its first source. */
static void
hold_error (GstElement *element, const GError *error)
{
  GList *link = g_queue_find_custom (held.messages, error, compare_error);

  g_queue_push_tail (held.messages,
      link != NULL ? link->data
                   : gst_row_message_new (GST_MESSAGE_ERROR, element, error));
  if (link != NULL)
    g_queue_delete_link (held.messages, link);
}

void
gst_row_post_error (GstElement *element, const GError *error)
{
  g_autoptr (GstObject) top = gst_row_find_top (element);

  if (!note_error (top, error, top == held.top))
    return;
  if (top == held.top)
    hold_error (element, error);
  else
    gst_element_post_message (
        element, gst_row_message_new (GST_MESSAGE_ERROR, element, error));
}

void
gst_row_post_error_if_reached (GstElement *element, const GError *error)
{
  g_autoptr (GstObject) top = gst_row_find_top (element);

  if (top == held.top)
    hold_error (element, error);
  else
    gst_row_post_error (element, error);
}
