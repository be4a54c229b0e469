/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "pads/job.h"

#include "pads/message.h"

#define DATA_KEY "gst-row-job"

struct _GstRowJob {
  guint n_members; /* jobs_lock */
  GstObject *top;
  GstBus *bus;
  gulong handler;
  GError *error; /* jobs_lock */

  GMutex commit_lock;  /* taken before jobs_lock */
  GPtrArray *targets;  /* commit_lock */
  guint n_unwritten;   /* commit_lock */
  gboolean was_halted; /* commit_lock; a target left early */
};

static GMutex jobs_lock;

static GstObject *
find_top (GstElement *element)
{
  GstObject *top = gst_object_ref (element), *parent;

  while ((parent = gst_object_get_parent (top)) != NULL) {
    gst_object_unref (top);
    top = parent;
  }
  return top;
}

/* Keeps the run's first error. Returns TRUE if @error repeats that error. */
static gboolean
note_error (GstObject *top, const GError *error)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&jobs_lock);
  GstRowJob *self = g_object_get_data (G_OBJECT (top), DATA_KEY);

  if (self == NULL)
    return FALSE;
  if (self->error != NULL)
    return g_str_equal (self->error->message, error->message);
  self->error = g_error_copy (error);
  return FALSE;
}

static void
on_error_message (GstBus *bus, GstMessage *message, gpointer top)
{
  g_autoptr (GError) error = NULL;

  gst_message_parse_error (message, &error, NULL);
  if (GST_MESSAGE_SRC (message) != NULL &&
      gst_object_has_as_ancestor (GST_MESSAGE_SRC (message), top))
    note_error (top, error);
}

static GstRowJob *
start_locked (GstObject *top, GstBus *bus)
{
  GstRowJob *self = g_new0 (GstRowJob, 1);

  self->top = gst_object_ref (top);
  self->targets = g_ptr_array_new ();
  g_mutex_init (&self->commit_lock);
  if (bus != NULL) {
    self->bus = gst_object_ref (bus);
    gst_bus_enable_sync_message_emission (bus);
    self->handler =
        g_signal_connect (bus, "sync-message::error", G_CALLBACK (on_error_message), top);
  }
  g_object_set_data (G_OBJECT (top), DATA_KEY, self);
  return self;
}

GstRowJob *
gst_row_job_enter (GstElement *element)
{
  g_autoptr (GstObject) top = find_top (element);
  g_autoptr (GstBus) bus = gst_element_get_bus (GST_ELEMENT (top));
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&jobs_lock);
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

  g_mutex_lock (&jobs_lock);
  is_last = --self->n_members == 0;
  if (is_last)
    g_object_set_data (G_OBJECT (self->top), DATA_KEY, NULL);
  g_mutex_unlock (&jobs_lock);
  if (!is_last)
    return;

  if (self->bus != NULL) {
    g_signal_handler_disconnect (self->bus, self->handler);
    gst_bus_disable_sync_message_emission (self->bus);
    gst_object_unref (self->bus);
  }
  gst_object_unref (self->top);
  g_clear_error (&self->error);
  g_ptr_array_unref (self->targets);
  g_mutex_clear (&self->commit_lock);
  g_free (self);
}

GError *
gst_row_job_dup_error (GstRowJob *self)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&jobs_lock);

  return self->error != NULL ? g_error_copy (self->error) : NULL;
}

void
gst_row_job_add_target (GstRowJob *self, GstRowTarget *target)
{
  g_mutex_lock (&self->commit_lock);
  g_ptr_array_add (self->targets, target);
  self->n_unwritten++;
  g_mutex_unlock (&self->commit_lock);
}

void
gst_row_job_remove_target (GstRowJob *self, GstRowTarget *target)
{
  g_mutex_lock (&self->commit_lock);
  self->was_halted |= g_ptr_array_remove (self->targets, target);
  g_mutex_unlock (&self->commit_lock);
}

gboolean
gst_row_job_commit (GstRowJob *self, GError **error)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->commit_lock);
  GError *failure = gst_row_job_dup_error (self);

  if (failure != NULL) {
    g_propagate_error (error, failure);
    return FALSE;
  }
  if (--self->n_unwritten > 0)
    return TRUE;
  if (self->was_halted)
    return gst_row_fail (
        error, INCOMPLETE, "another output was stopped, so none is kept.");

  while (self->targets->len > 0) {
    GstRowTarget *target = g_ptr_array_steal_index (self->targets, 0);

    if (!target->commit (target, error))
      return FALSE;
  }
  return TRUE;
}

void
gst_row_post_error (GstElement *element, const GError *error)
{
  g_autoptr (GstObject) top = find_top (element);

  if (!note_error (top, error))
    gst_element_post_message (
        element, gst_row_message_new (GST_MESSAGE_ERROR, element, error));
}
