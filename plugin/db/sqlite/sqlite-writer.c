/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A file has one writer at a time. So the loads of a run into one file share a
 * connection, and its transaction. */
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "db/sqlite/sqlite.h"

/* The schema as which a file is attached that did not exist when the loads began. */
#define NEW_SCHEMA "new_file"

struct _GstRowSqliteWriter {
  gconstpointer run;
  char *path;    /* without links */
  GSList *loads; /* writers_lock */

  GMutex lock; /* for what follows */
  GstRowSqliteConnection *connection;
  gboolean is_attached_later;
  gboolean has_created_file;
  gboolean has_begun;
  gboolean is_committed;
};

static GMutex writers_lock;
static GSList *writers;

/* Sets errno if the file can be neither written nor created. */
static char *
find_real_path (const char *path, gboolean *exists)
{
  g_autofree char *folder = g_path_get_dirname (path), *name = g_path_get_basename (path);
  g_autofree char *real = realpath (path, NULL);

  if (!(*exists = real != NULL))
    real = realpath (folder, NULL);
  if (real == NULL || access (real, W_OK) != 0)
    return NULL;
  return g_build_filename (real, *exists ? NULL : name, NULL);
}

static GstRowSqliteWriter *
find_writer_locked (GstRowDbLoad *load, GError **error)
{
  gboolean exists;
  g_autofree char *path = find_real_path (((GstRowSqlite *) load->db)->path, &exists);
  GstRowSqliteConnection *connection;
  GstRowSqliteWriter *self;

  if (path == NULL) {
    gst_row_set_error (error, DATABASE,
        "{input:%s}: cannot write the file: %s.\nCheck the path and its permissions.",
        load->db->name, g_strerror (errno));
    return NULL;
  }
  for (const GSList *at = writers; at != NULL && load->run != NULL; at = at->next) {
    self = at->data;
    if (self->run == load->run && g_str_equal (self->path, path))
      return self;
  }
  if (!(connection =
              gst_row_sqlite_connect (load->db, exists ? path : NULL, TRUE, error)))
    return NULL;
  self = g_new (GstRowSqliteWriter, 1);
  *self = (GstRowSqliteWriter){ load->run, g_steal_pointer (&path),
    .connection = connection, .is_attached_later = !exists };
  g_mutex_init (&self->lock);
  writers = g_slist_prepend (writers, self);
  return self;
}

gboolean
gst_row_sqlite_writer_join (GstRowDbLoad *load, GError **error)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&writers_lock);
  GstRowSqlite *db = (GstRowSqlite *) load->db;
  GstRowSqliteWriter *self = find_writer_locked (load, error);
  g_autofree char *quoted = gst_row_quote (load->table.name, -1);

  if (self == NULL)
    return FALSE;
  if (g_slist_find_custom (self->loads, load, gst_row_db_load_compare_tables) != NULL)
    return gst_row_fail (error, SETTINGS,
        "{input:%s}: two outputs go to the table %s.\nGive each a table of its own.",
        load->db->name, quoted);
  self->loads = g_slist_prepend (self->loads, load);
  gst_row_sqlite_disconnect (db->connection);
  db->connection = self->connection;
  db->writer = self;
  return TRUE;
}

/* Closing rolls back. */
static void
writer_free (GstRowSqliteWriter *self)
{
  struct stat status;

  gst_row_sqlite_disconnect (self->connection);
  if (self->has_created_file && !self->is_committed && stat (self->path, &status) == 0 &&
      status.st_size == 0)
    unlink (self->path);
  g_mutex_clear (&self->lock);
  g_free (self->path);
  g_free (self);
}

void
gst_row_sqlite_writer_leave (GstRowDbLoad *load)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&writers_lock);
  GstRowSqlite *db = (GstRowSqlite *) load->db;
  GstRowSqliteWriter *self = g_steal_pointer (&db->writer);

  db->connection = NULL;
  if ((self->loads = g_slist_remove (self->loads, load)) != NULL)
    return;
  writers = g_slist_remove (writers, self);
  writer_free (self);
}

GMutex *
gst_row_sqlite_writer_get_lock (GstRowDbLoad *load)
{
  return &((GstRowSqlite *) load->db)->writer->lock;
}

/* With an exclusive lock, the commit has no reader to wait for. */
const char *
gst_row_sqlite_writer_begin_locked (
    GstRowDbLoad *load, GCancellable *cancellable, GError **error)
{
  GstRowSqliteWriter *self = ((GstRowSqlite *) load->db)->writer;
  g_autofree char *path = gst_row_db_quote_text (load->db, self->path);

  if (!self->has_begun && self->is_attached_later) {
    self->has_created_file = access (self->path, F_OK) != 0;
    if (!gst_row_db_executef (
            load->db, cancellable, error, "ATTACH %s AS " NEW_SCHEMA, path))
      return NULL;
  }
  if (!self->has_begun &&
      !gst_row_db_execute (load->db, "BEGIN EXCLUSIVE", cancellable, error))
    return NULL;
  self->has_begun = TRUE;
  return self->is_attached_later ? NEW_SCHEMA : "main";
}

gboolean
gst_row_sqlite_writer_commit (
    GstRowDbLoad *load, GCancellable *cancellable, GError **error)
{
  GstRowSqliteWriter *self = ((GstRowSqlite *) load->db)->writer;
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  self->is_committed =
      self->is_committed || gst_row_db_execute (load->db, "COMMIT", NULL, error);
  return self->is_committed;
}
