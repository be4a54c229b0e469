/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The server drops a reader that takes nothing for http_send_timeout, which a query
 * cannot change. So while the reader pauses, a thread goes on taking the response,
 * slowly, and keeps it in a temporary file. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "db/clickhouse/clickhouse.h"

#define PAUSE G_TIME_SPAN_SECOND
/* After each pause. It takes about this much to make room in the sockets' buffers. */
#define SIP_SIZE (2 << 20)
#define SIP_TIME (200 * G_TIME_SPAN_MILLISECOND)
#define POLL_MILLISECONDS 20

struct _GstRowClickhouseSpool {
  CURLM *multi;
  GThread *thread;
  GMutex lock; /* for what follows, and for the request */
  GCond stopped;
  gboolean is_stopped;
  gboolean was_held; /* by the reader, during this pause */
  gboolean is_sipping;
  int file; /* or -1 */
  off_t given, size;
  int failure; /* an errno */
};

static void
sip_locked (GstRowClickhouseSpool *self)
{
  gint64 deadline = g_get_monotonic_time () + SIP_TIME;
  off_t enough = self->size + SIP_SIZE;
  int n_running = 0;

  self->is_sipping = TRUE;
  do
    curl_multi_perform (self->multi, &n_running);
  while (n_running > 0 && self->size < enough && g_get_monotonic_time () < deadline &&
      curl_multi_poll (self->multi, NULL, 0, POLL_MILLISECONDS, NULL) == CURLM_OK);
  self->is_sipping = FALSE;
}

static gpointer
watch (gpointer data)
{
  GstRowClickhouseSpool *self = data;

  g_mutex_lock (&self->lock);
  while (!self->is_stopped) {
    self->was_held = FALSE;
    g_cond_wait_until (&self->stopped, &self->lock, g_get_monotonic_time () + PAUSE);
    if (!self->is_stopped && !self->was_held)
      sip_locked (self);
  }
  g_mutex_unlock (&self->lock);
  return NULL;
}

GstRowClickhouseSpool *
gst_row_clickhouse_spool_new (CURLM *multi)
{
  GstRowClickhouseSpool *self = g_new (GstRowClickhouseSpool, 1);

  *self = (GstRowClickhouseSpool){ multi, .file = -1 };
  g_mutex_init (&self->lock);
  g_cond_init (&self->stopped);
  self->thread = g_thread_new ("rowjoin-spool", watch, self);
  return self;
}

void
gst_row_clickhouse_spool_free (GstRowClickhouseSpool *self)
{
  g_mutex_lock (&self->lock);
  self->is_stopped = TRUE;
  g_cond_signal (&self->stopped);
  g_mutex_unlock (&self->lock);
  g_thread_join (self->thread);
  if (self->file >= 0)
    close (self->file);
  g_cond_clear (&self->stopped);
  g_mutex_clear (&self->lock);
  g_free (self);
}

void
gst_row_clickhouse_spool_hold (GstRowClickhouseSpool *self)
{
  g_mutex_lock (&self->lock);
  self->was_held = TRUE;
}

void
gst_row_clickhouse_spool_release (GstRowClickhouseSpool *self)
{
  g_mutex_unlock (&self->lock);
}

gboolean
gst_row_clickhouse_spool_is_sipping (const GstRowClickhouseSpool *self)
{
  return self != NULL && self->is_sipping;
}

static gboolean
open_file (GstRowClickhouseSpool *self)
{
  g_autofree char *path =
      g_build_filename (g_get_tmp_dir (), "rowjoin-spool-XXXXXX", NULL);

  self->file = g_mkstemp_full (path, O_RDWR | O_CLOEXEC, 0600);
  return self->file >= 0 && unlink (path) == 0;
}

gsize
gst_row_clickhouse_spool_put (GstRowClickhouseSpool *self, const char *bytes, gsize size)
{
  for (gsize done = 0; done < size;) {
    gssize count = self->file >= 0 || open_file (self)
        ? pwrite (self->file, bytes + done, size - done, self->size)
        : -1;

    if (count < 0) {
      self->failure = errno;
      return 0;
    }
    done += count;
    self->size += count;
  }
  return size;
}

int
gst_row_clickhouse_spool_take (GstRowClickhouseSpool *self, GString *response)
{
  gsize start = response->len;
  gsize size = MIN ((gsize) (self->size - self->given), GST_ROW_DB_READ_SIZE);

  if (self->failure != 0 || size == 0)
    return self->failure;
  g_string_set_size (response, start + size);
  if (pread (self->file, response->str + start, size, self->given) != (gssize) size)
    return EIO;
  self->given += (off_t) size;
  if (self->given == self->size)
    self->given = self->size = 0;
  return 0;
}
