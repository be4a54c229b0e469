/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* DuckDB writes to a temporary file, whose bytes then go out as those of any format do:
 * to a pipe, through a compressor, or to a file that appears only on success. */
#include "formats/parquet/parquet-writer.h"

#include <sys/stat.h>

#include "formats/parquet/parquet-footer.h"
#include "formats/parquet/parquet-scan.h"
#include "spill/budget.h"
#include "stream/parallel-map.h"

/* More would only wait for the one that gathers the rows, and hold groups meanwhile. */
#define MAX_THREADS 4

typedef struct {
  GstRowOutput parent;
  GstRowParquetGroups groups;
  GstRowTempFile *file;
  guint64 size; /* 0 until the file is written */
  guint64 offset;
} Writer;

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
      " FROM source) TO %s (FORMAT parquet, USE_TMP_FILE false, ROW_GROUP_SIZE %u)", path,
      groups->group_size);
  return g_string_free (sql, FALSE);
}

static gboolean
restore_zones (Writer *self, GError **error)
{
  g_autoptr (GArray) have_zones = g_array_new (FALSE, FALSE, sizeof (gboolean));

  for (guint i = 0; i < self->groups.schema->n_columns; i++) {
    const GstRowParquetColumn *column = &self->groups.columns[i];
    gboolean has_zone = column->type == GST_ROW_COLUMN_TYPE_TIMESTAMP_TZ;

    if (column->has_nanoseconds)
      g_array_append_val (have_zones, has_zone);
  }
  return have_zones->len == 0 ||
      gst_row_parquet_relabel_nanoseconds (self->file, self->size, have_zones, error);
}

static gboolean
write_file (Writer *self, GCancellable *cancellable, GError **error)
{
  g_auto (GstRowParquetSession) session = { 0 };
  g_autofree char *sql = NULL;
  struct stat status;

  if (!gst_row_parquet_session_open (
          &session, NULL, MIN (gst_row_count_threads (), MAX_THREADS), error) ||
      !gst_row_temp_file_extend (self->file, 0, &self->offset, error) ||
      !gst_row_parquet_groups_start (&self->groups, cancellable, error) ||
      !check_names (self->groups.schema, error))
    return FALSE;
  sql = write_statement (&self->groups, gst_row_temp_file_get_fd (self->file));
  if (!gst_row_parquet_scan (&session, &self->groups, sql, cancellable, error))
    return FALSE;
  if (fstat (gst_row_temp_file_get_fd (self->file), &status) != 0)
    return gst_row_fail_errno (error, "Cannot read", "a temporary file");
  self->size = status.st_size;
  self->parent.never_waits = TRUE;
  return restore_zones (self, error);
}

static GstRowBlock *
writer_next (GstRowOutput *output, GCancellable *cancellable, GError **error)
{
  Writer *self = (Writer *) output;
  g_autoptr (GstRowBlock) block = NULL;

  if (g_cancellable_set_error_if_cancelled (cancellable, error) ||
      (self->size == 0 && !write_file (self, cancellable, error)) ||
      self->offset == self->size)
    return NULL;
  block = gst_row_block_new (GST_ROW_OUTPUT_SIZE);
  block->size = MIN (GST_ROW_OUTPUT_SIZE, self->size - self->offset);
  if (!gst_row_temp_file_read (self->file, self->offset, block->data, block->size, error))
    return NULL;
  gst_row_temp_file_discard (self->file, self->offset, block->size);
  self->offset += block->size;
  return g_steal_pointer (&block);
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

  gst_row_parquet_groups_clear (&self->groups);
  gst_row_temp_file_unref (self->file);
  g_free (self);
}

GstRowOutput *
gst_row_parquet_write (
    GstRowStream *rows, const GstRowWriteOptions *options, GError **error)
{
  Writer *self = g_new0 (Writer, 1);

  self->parent = (GstRowOutput){ writer_next, writer_close, writer_free };
  self->file =
      gst_row_temp_file_new (gst_row_choose_temp_dir (options->encoder.temp_dir));
  if (gst_row_parquet_groups_init (&self->groups, rows, options, error))
    return &self->parent;
  writer_free (&self->parent);
  return NULL;
}
