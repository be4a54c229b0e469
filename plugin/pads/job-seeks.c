/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The latest seek that a job has seen. */
#include "pads/job-private.h"

static gboolean
has_seqnum (GstEvent *event, guint32 seqnum)
{
  return event != NULL && gst_event_get_seqnum (event) == seqnum;
}

void
gst_row_job_note_seek (GstRowJob *self, GstEvent *seek)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&gst_row_jobs_lock);

  if (!has_seqnum (self->seek, gst_event_get_seqnum (seek)))
    gst_clear_event (&self->repeated_seek);
  gst_event_replace (&self->seek, seek);
}

gboolean
gst_row_job_is_jump (GstRowJob *self, guint32 seqnum)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&gst_row_jobs_lock);
  GstSeekFlags flags = GST_SEEK_FLAG_FLUSH;

  if (has_seqnum (self->seek, seqnum))
    gst_event_parse_seek (self->seek, NULL, NULL, &flags, NULL, NULL, NULL, NULL);
  return !(flags & GST_SEEK_FLAG_FLUSH);
}

guint32
gst_row_job_repeat_seek (GstRowJob *self, guint32 seqnum)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&gst_row_jobs_lock);
  const guint32 next = gst_util_seqnum_next ();

  if (has_seqnum (self->seek, seqnum)) {
    gst_event_take (&self->repeated_seek, gst_event_copy (self->seek));
    gst_event_set_seqnum (self->repeated_seek, next);
  }
  return next;
}

gboolean
gst_row_job_is_same_seek (GstRowJob *self, guint32 seqnum, guint32 earlier)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&gst_row_jobs_lock);

  return seqnum == earlier ||
      (has_seqnum (self->seek, seqnum) && has_seqnum (self->repeated_seek, earlier));
}

GstEvent *
gst_row_job_dup_repeated_seek (GstRowJob *self, guint32 seqnum)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&gst_row_jobs_lock);

  return has_seqnum (self->repeated_seek, seqnum) ? gst_event_ref (self->repeated_seek)
                                                  : NULL;
}
