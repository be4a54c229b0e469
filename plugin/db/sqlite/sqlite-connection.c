/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Opening a file, waiting for its locks, and the errors of a connection. */
#include <sys/stat.h>
#include <unistd.h>

#include "db/sqlite/sqlite.h"

#define LOCK_SECONDS 5
#define LOCK_RETRY_US (G_USEC_PER_SEC / 100)
#define STEPS_BETWEEN_CHECKS 20000

/* The byte of the file's header that is 2 if it has a write-ahead log. */
#define WAL_OFFSET 18
#define WAL_VERSION 2

struct _GstRowSqliteConnection {
  sqlite3 *handle;
  GCancellable *cancellable; /* of the call under way */
  gint64 deadline;           /* of the wait for a lock */
  gboolean is_unlocked;      /* the file is read without locks, and then */
  struct stat status;
};

static int
is_cancelled (gpointer data)
{
  return g_cancellable_is_cancelled (((GstRowSqliteConnection *) data)->cancellable);
}

static int
wait_for_lock (gpointer data, int n_waits)
{
  GstRowSqliteConnection *self = data;

  if (n_waits == 0)
    self->deadline = g_get_monotonic_time () + (gint64) LOCK_SECONDS * G_USEC_PER_SEC;
  g_usleep (LOCK_RETRY_US);
  return !is_cancelled (self) && g_get_monotonic_time () < self->deadline;
}

static int
open_handle (GstRowSqliteConnection *self, const char *name, int flags)
{
  sqlite3_close (self->handle);
  return sqlite3_open_v2 (name, &self->handle, flags | SQLITE_OPEN_NOMUTEX, NULL);
}

/* Through SQLite's descriptor, since closing another would end the process's locks. */
static gboolean
is_in_wal_mode (sqlite3 *handle)
{
  sqlite3_file *file = NULL;
  guint8 version = 0;

  sqlite3_file_control (handle, "main", SQLITE_FCNTL_FILE_POINTER, (gpointer) &file);
  return file != NULL && file->pMethods != NULL &&
      file->pMethods->xRead (file, &version, 1, WAL_OFFSET) == SQLITE_OK &&
      version == WAL_VERSION;
}

/* In WAL mode, any reader makes two files beside the database, and only one that may
 * write removes them again. That one would also move a log's rows into the database. */
static int
open_for_reading (GstRowSqliteConnection *self, const char *given)
{
  int code = open_handle (self, given, SQLITE_OPEN_READONLY);
  g_autofree char *path = NULL, *folder = NULL, *log = NULL, *escaped = NULL, *uri = NULL;
  struct stat status;
  gboolean has_log;

  if (code != SQLITE_OK || !is_in_wal_mode (self->handle))
    return code;
  path = g_strdup (sqlite3_db_filename (self->handle, "main")); /* without links */
  folder = g_path_get_dirname (path);
  log = g_strconcat (path, "-wal", NULL);
  has_log = stat (log, &status) == 0;
  if (access (path, W_OK) == 0 && access (folder, W_OK) == 0)
    return has_log && status.st_size > 0
        ? code
        : open_handle (self, path, SQLITE_OPEN_READWRITE);
  if (has_log)
    return code;

  self->is_unlocked = stat (path, &self->status) == 0;
  escaped = g_uri_escape_string (path, "/", FALSE);
  uri = g_strconcat ("file://", escaped, "?immutable=1", NULL);
  return open_handle (self, uri, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI);
}

GstRowSqliteConnection *
gst_row_sqlite_connect (
    const GstRowDb *db, const char *path, gboolean writes, GError **error)
{
  GstRowSqliteConnection *self = g_new0 (GstRowSqliteConnection, 1);
  int code;

  if (path == NULL) /* a file that is attached takes over these flags */
    code = open_handle (self, "", SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE);
  else if (writes)
    code = open_handle (self, path, SQLITE_OPEN_READWRITE);
  else
    code = open_for_reading (self, path);
  if (code != SQLITE_OK) {
    gst_row_db_fail_connecting (
        db, sqlite3_errstr (code), "Check the path, and the file's permissions.", error);
    gst_row_sqlite_disconnect (self);
    return NULL;
  }
  sqlite3_db_config (self->handle, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
  sqlite3_db_config (self->handle, SQLITE_DBCONFIG_ENABLE_FTS3_TOKENIZER, 0, NULL);
  /* A library may be built with them on, and a replace would then empty other tables. */
  sqlite3_db_config (self->handle, SQLITE_DBCONFIG_ENABLE_FKEY, 0, NULL);
  sqlite3_busy_handler (self->handle, wait_for_lock, self);
  sqlite3_progress_handler (self->handle, STEPS_BETWEEN_CHECKS, is_cancelled, self);
  return self;
}

void
gst_row_sqlite_disconnect (GstRowSqliteConnection *self)
{
  /* Two that close at once would each leave the log's files to the other. */
  static GMutex closing;

  self->cancellable = NULL;
  g_mutex_lock (&closing);
  sqlite3_close (self->handle);
  g_mutex_unlock (&closing);
  g_free (self);
}

sqlite3 *
gst_row_sqlite_use (GstRowSqlite *self, GCancellable *cancellable)
{
  self->connection->cancellable = cancellable;
  return self->connection->handle;
}

static const char *
find_advice (int code)
{
  if (code == SQLITE_READONLY_ROLLBACK)
    return "A writer was killed. Open the file once with sqlite3, which undoes its changes.";
  switch (code & 0xff) {
    case SQLITE_BUSY:
      return "Another connection has held it for " G_STRINGIFY (
          LOCK_SECONDS) " seconds. Try again when that is done.";
    case SQLITE_NOTADB:
      return "It is of another kind, or encrypted. Name any other file without sqlite: before it.";
    case SQLITE_CORRUPT:
      return "Use another copy, or save what is left with sqlite3's .recover.";
    case SQLITE_READONLY:
    case SQLITE_CANTOPEN:
      return "Check the permissions of the file and of its folder.";
    case SQLITE_FULL:
      return "Make room beside the file, and in TMPDIR.";
    default:
      return NULL;
  }
}

gboolean
gst_row_sqlite_fail (GstRowSqlite *self, GError **error)
{
  const GstRowSqliteConnection *connection = self->connection;
  const char *cause = sqlite3_errmsg (connection->handle);
  const int code = sqlite3_extended_errcode (connection->handle);

  if (g_cancellable_set_error_if_cancelled (connection->cancellable, error) ||
      !gst_row_sqlite_check_unchanged (self, error))
    return FALSE;
  gst_row_db_fail (&self->parent, cause, error);
  if ((code & 0xff) == SQLITE_CONSTRAINT || code == SQLITE_MISMATCH)
    return gst_row_error_set_reason (error, GST_ROW_REASON_SERVER_VALUE);
  /* It has no code of its own. */
  if (g_str_has_prefix (cause, "no such table")) {
    gst_row_error_set_reason (error, GST_ROW_REASON_NO_SUCH_TABLE);
    return gst_row_error_advise (
        error, "Check the name. rowjoin show lists the tables of a file.");
  }
  return gst_row_error_advise (error, find_advice (code));
}

gboolean
gst_row_sqlite_check_unchanged (GstRowSqlite *self, GError **error)
{
  const struct stat *before = &self->connection->status;
  struct stat now;

  return !self->connection->is_unlocked ||
      (stat (self->path, &now) == 0 && now.st_size == before->st_size &&
          now.st_mtim.tv_sec == before->st_mtim.tv_sec &&
          now.st_mtim.tv_nsec == before->st_mtim.tv_nsec) ||
      gst_row_fail (error, DATABASE,
          "{input:%s}: the file changed while it was read.\nTry again.",
          self->parent.name);
}
