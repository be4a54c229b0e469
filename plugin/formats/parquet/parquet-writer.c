/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* On the pool, DuckDB makes a small file of each row group. These are spliced into one,
 * which goes out as it grows. */
#include "formats/parquet/parquet-writer.h"

#include <sys/stat.h>

#include "formats/parquet/parquet-footer.h"
#include "formats/parquet/parquet-scan.h"
#include "formats/parquet/parquet-splice.h"
#include "spill/budget.h"
#include "stream/parallel-map.h"

/* More would only wait for the thread that gathers the rows. */
#define MAX_TASKS 5

typedef struct {
  GstRowOutput parent;
  GstRowParquetGroups groups;
  const char *temp_dir;
  GstRowParquetSession sessions[MAX_TASKS]; /* the tasks use them in turn */
  GstRowMap *map;
  guint64 n_added, n_taken;
  GstRowParquetSplice splice;
  gboolean has_all_rows;
  gboolean has_ended;
} Writer;

typedef struct {
  GstRowTask task;
  const GstRowParquetGroups *groups;
  GstRowParquetSession *session;
  GstRowParquetScan *scan;
  GstRowTempFile *file;
  GstRowBlock *bytes;
  GError *error;
} Task;

/* DuckDB would change these names. */
static gboolean
check_names (const GstRowSchema *schema, GError **error)
{
  g_autoptr (GHashTable) seen =
      g_hash_table_new_full (gst_row_schema_hash_name, g_str_equal, g_free, NULL);

  for (guint i = 0; i < schema->n_columns; i++) {
    const char *name = schema->columns[i].name;
    g_autofree char *quoted = NULL;

    if (*name != '\0' && g_hash_table_add (seen, g_ascii_strdown (name, -1)))
      continue;
    quoted = gst_row_quote (name, -1);
    return gst_row_fail (error, COLUMN,
        "the column %s cannot be written to Parquet: its name %s.\n"
        "Rename it with {select}.",
        quoted, *name == '\0' ? "is empty" : "differs from another only in letter case");
  }
  return TRUE;
}

static char *
write_statement (const GstRowParquetGroups *groups, int fd)
{
  g_autofree char *path = gst_row_parquet_quote_path (fd);
  GString *sql = g_string_new ("COPY (SELECT ");

  for (guint i = 0; i < groups->schema->n_columns; i++) {
    g_autoptr (GString) name = g_string_new (groups->schema->columns[i].name);

    g_string_replace (name, "\"", "\"\"", 0);
    g_string_append_printf (sql, "%s#%u", i > 0 ? ", " : "", i + 1);
    if (groups->columns[i].cast != NULL)
      g_string_append_printf (sql, "::%s", groups->columns[i].cast);
    g_string_append_printf (sql, " AS \"%s\"", name->str);
  }
  g_string_append_printf (sql,
      " FROM source) TO %s (FORMAT parquet, USE_TMP_FILE false, WRITE_BLOOM_FILTER false, ROW_GROUP_SIZE %u)",
      path, groups->group_size);
  return g_string_free (sql, FALSE);
}

static gboolean
restore_zones (Task *self, guint64 size)
{
  g_autoptr (GArray) have_zones = g_array_new (FALSE, FALSE, sizeof (gboolean));

  for (guint i = 0; i < self->groups->schema->n_columns; i++) {
    const GstRowParquetColumn *column = &self->groups->columns[i];
    gboolean has_zone = column->type == GST_ROW_COLUMN_TYPE_TIMESTAMP_TZ;

    if (column->has_nanoseconds)
      g_array_append_val (have_zones, has_zone);
  }
  return have_zones->len == 0 ||
      gst_row_parquet_relabel_nanoseconds (self->file, size, have_zones, &self->error);
}

static void
run_task (GstRowTask *task)
{
  Task *self = (Task *) task;
  g_autofree char *sql = NULL;
  struct stat status;
  guint64 start;

  if (!gst_row_temp_file_extend (self->file, 0, &start, &self->error))
    return;
  sql = write_statement (self->groups, gst_row_temp_file_get_fd (self->file));
  if (!gst_row_parquet_scan_run (self->scan, self->session, sql, &self->error))
    return;
  if (fstat (gst_row_temp_file_get_fd (self->file), &status) != 0) {
    gst_row_fail_errno (&self->error, "Cannot read", "a temporary file");
  } else if (restore_zones (self, status.st_size)) {
    self->bytes = gst_row_block_new (status.st_size);
    self->bytes->size = status.st_size;
    gst_row_temp_file_read (
        self->file, start, self->bytes->data, self->bytes->size, &self->error);
  }
}

static void
free_task (GstRowTask *task)
{
  Task *self = (Task *) task;

  gst_row_parquet_scan_free (self->scan);
  gst_row_temp_file_unref (self->file);
  g_clear_pointer (&self->bytes, gst_row_owner_unref);
  g_clear_error (&self->error);
  g_free (self);
}

/* Even a result without rows gets one task, whose file has the columns. */
static gboolean
add_task (Writer *self, GstRowParquetSession *session, GCancellable *cancellable,
    GError **error)
{
  GstRowParquetGroups *groups = &self->groups;
  Task *task;

  if (self->n_added == 0 &&
      (!gst_row_parquet_session_open (session, NULL, error) ||
          !gst_row_parquet_groups_start (groups, cancellable, error) ||
          !check_names (groups->schema, error)))
    return FALSE;
  if (!gst_row_parquet_groups_fill (groups, cancellable, error))
    return FALSE;
  self->has_all_rows = groups->columns->n_rows == 0;
  if (self->has_all_rows && self->n_added > 0)
    return TRUE;
  if (session->connection == NULL && !gst_row_parquet_session_open (session, NULL, error))
    return FALSE;

  task = g_new (Task, 1);
  *task = (Task){ { run_task, free_task }, groups, session,
    gst_row_parquet_scan_new (groups), gst_row_temp_file_new (self->temp_dir) };
  gst_row_map_add (self->map, &task->task);
  self->n_added++;
  return TRUE;
}

static GstRowBlock *
writer_next (GstRowOutput *output, GCancellable *cancellable, GError **error)
{
  Writer *self = (Writer *) output;
  const guint n_tasks = MIN (2 * gst_row_count_threads () - 1, MAX_TASKS);
  GstRowBlock *bytes = NULL;
  Task *task;

  if (self->has_ended || g_cancellable_set_error_if_cancelled (cancellable, error))
    return NULL;
  while (!self->has_all_rows && self->n_added - self->n_taken < n_tasks)
    if (!add_task (self, &self->sessions[self->n_added % n_tasks], cancellable, error))
      return NULL;
  self->has_ended = (task = gst_row_map_take (self->map)) == NULL;
  if (self->has_ended)
    return gst_row_parquet_splice_finish (&self->splice);

  self->n_taken++;
  if ((*error = g_steal_pointer (&task->error)) == NULL) {
    bytes = g_steal_pointer (&task->bytes);
    gst_row_parquet_splice_add (&self->splice, bytes);
  }
  free_task (&task->task);
  return bytes;
}

static void
writer_close (GstRowOutput *output)
{
  gst_row_stream_close (((Writer *) output)->groups.rows);
}

static void
writer_free (GstRowOutput *output)
{
  Writer *self = (Writer *) output;

  gst_row_map_free (self->map);
  for (guint i = 0; i < MAX_TASKS; i++)
    gst_row_parquet_session_clear (&self->sessions[i]);
  gst_row_parquet_groups_clear (&self->groups);
  gst_row_parquet_splice_clear (&self->splice);
  g_free (self);
}

GstRowOutput *
gst_row_parquet_write (
    GstRowStream *rows, const GstRowWriteOptions *options, GError **error)
{
  Writer *self = g_new0 (Writer, 1);

  self->parent = (GstRowOutput){ writer_next, writer_close, writer_free };
  self->temp_dir = gst_row_choose_temp_dir (options->encoder.temp_dir);
  self->map = gst_row_map_new ();
  if (gst_row_parquet_groups_init (&self->groups, rows, options, error))
    return &self->parent;
  writer_free (&self->parent);
  return NULL;
}
