/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "db/pool.h"

#include <unistd.h>

#include "db/backend.h"

struct _GstRowDbPool {
  pid_t owner;
  GMutex lock; /* for what follows */
  GstRowDb *idle;
  gboolean is_closed;
};

GstRowDbPool *
gst_row_db_pool_new (void)
{
  GstRowDbPool *self = g_atomic_rc_box_new0 (GstRowDbPool);

  self->owner = getpid ();
  g_mutex_init (&self->lock);
  return self;
}

GstRowDbPool *
gst_row_db_pool_ref (GstRowDbPool *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear (gpointer data)
{
  GstRowDbPool *self = data;

  gst_row_db_pool_close (self);
  g_mutex_clear (&self->lock);
}

void
gst_row_db_pool_unref (GstRowDbPool *self)
{
  g_atomic_rc_box_release_full (self, clear);
}

/* A forked child neither uses nor closes a connection of its parent. */
static gboolean
is_inherited (const GstRowDbPool *self)
{
  return self->owner != getpid ();
}

/* Makes @db the idle one, and returns the one that is left over. */
static GstRowDb *
exchange (GstRowDbPool *self, GstRowDb *db)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  GstRowDb *before = self->idle;

  if (self->is_closed && db != NULL)
    return db;
  self->idle = db;
  return before;
}

static GstRowDb *
take_idle (
    GstRowDbPool *self, const char *uri, gboolean may_create, GCancellable *cancellable)
{
  g_autoptr (GstRowDb) db = exchange (self, NULL);

  /* One that was opened for reading has not been checked for writing. */
  if (db == NULL || !g_str_equal (db->uri, uri) || (may_create && !db->may_create) ||
      (db->klass->resume != NULL && !db->klass->resume (db, cancellable)))
    return NULL;
  return g_steal_pointer (&db);
}

GstRowDb *
gst_row_db_pool_connect (GstRowDbPool *self, const char *uri, gboolean may_create,
    GCancellable *cancellable, GError **error)
{
  gboolean is_pooled = self != NULL && !is_inherited (self);
  GstRowDb *db = is_pooled ? take_idle (self, uri, may_create, cancellable) : NULL;

  if (db == NULL)
    db = (may_create ? gst_row_db_connect : gst_row_db_connect_existing) (
        uri, cancellable, error);
  if (db != NULL && is_pooled)
    db->pool = gst_row_db_pool_ref (self);
  return db;
}

void
gst_row_db_pool_keep (GstRowDbPool *self, GstRowDb *db)
{
  if (!is_inherited (self) && (db = exchange (self, db)) != NULL)
    gst_row_db_unref (db);
}

void
gst_row_db_pool_close (GstRowDbPool *self)
{
  if (is_inherited (self))
    return;
  g_mutex_lock (&self->lock);
  self->is_closed = TRUE;
  g_mutex_unlock (&self->lock);
  gst_row_db_pool_keep (self, NULL);
}
