/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/parquet/parquet-session.h"

#include "base/error.h"
#include "spill/budget.h"

static gboolean
fail (const GstRowParquetSession *self, const char *message, GError **error)
{
  /* The kind of error, the path and the excerpt of SQL mean nothing to the user. */
  g_autoptr (GRegex) noise = g_regex_new (
      "^[\\w ]*Error: | ?['\"]/proc/[^'\"]*['\"]|[.]?\n.*|[.]$", G_REGEX_DOTALL, 0, NULL);
  g_autofree char *valid = g_utf8_make_valid (message != NULL ? message : "failed", -1);
  g_autofree char *cause = g_regex_replace_literal (noise, valid, -1, 0, "", 0, NULL);

  if (self->input == NULL)
    return gst_row_fail (
        error, IO, "Cannot make the Parquet file in the temporary folder: %s.", cause);
  return gst_row_fail (
      error, FORMAT, "{input:%s} cannot be read as Parquet: %s.", self->input, cause);
}

gboolean
gst_row_parquet_session_open (
    GstRowParquetSession *self, const char *input, GError **error)
{
  g_autofree char *memory = NULL;
  const GstRowDuckdbLibrary *duck;
  DuckConfig *config = NULL;
  GstRowBudget budget;
  char *cause = NULL;
  gboolean is_open;

  self->input = input;
  duck = self->duck = gst_row_duckdb_library_get (GST_ROW_ERROR_FORMAT, error);
  if (duck == NULL || !gst_row_budget_parse (&budget, &(GstRowMemoryOptions){ 0 }, error))
    return FALSE;
  memory = g_strdup_printf ("%" G_GUINT64_FORMAT "B", budget.limit);

  duck->create_config (&config);
  duck->set_config (config, "autoinstall_known_extensions", "false");
  duck->set_config (config, "autoload_known_extensions", "false");
  duck->set_config (config, "enable_external_file_cache", "false");
  duck->set_config (config, "memory_limit", memory);
  duck->set_config (config, "temp_directory", "");
  duck->set_config (config, "threads", "1");
  is_open = (duck->open_ext (NULL, &self->database, config, &cause) == DUCK_SUCCESS &&
                duck->connect (self->database, &self->connection) == DUCK_SUCCESS) ||
      fail (self, cause, error);
  duck->free (cause);
  duck->destroy_config (&config);
  return is_open;
}

void
gst_row_parquet_session_clear (GstRowParquetSession *self)
{
  if (self->duck == NULL)
    return;
  self->duck->destroy_result (&self->result);
  self->duck->disconnect (&self->connection);
  self->duck->close (&self->database);
}

gboolean
gst_row_parquet_session_run (GstRowParquetSession *self, const char *sql, GError **error)
{
  const GstRowDuckdbLibrary *duck = self->duck;
  DuckStatement *statement = NULL;
  DuckPending *pending = NULL;
  gboolean is_ok = TRUE;

  duck->destroy_result (&self->result);
  if (duck->prepare (self->connection, sql, &statement) != DUCK_SUCCESS)
    is_ok = fail (self, duck->prepare_error (statement), error);
  else if (duck->pending_prepared_streaming (statement, &pending) != DUCK_SUCCESS)
    is_ok = fail (self, duck->pending_error (pending), error);
  else if (duck->execute_pending (pending, &self->result) != DUCK_SUCCESS)
    is_ok = fail (self, duck->result_error (&self->result), error);
  duck->destroy_pending (&pending);
  duck->destroy_prepare (&statement);
  return is_ok;
}

DuckChunk *
gst_row_parquet_session_fetch (GstRowParquetSession *self, GError **error)
{
  DuckChunk *chunk = self->duck->fetch_chunk (self->result);
  const char *cause = chunk == NULL ? self->duck->result_error (&self->result) : NULL;

  if (cause != NULL)
    fail (self, cause, error);
  return chunk;
}

static GStrv
copy_row (const GstRowDuckdbLibrary *duck, DuckChunk *chunk, guint row)
{
  guint n_columns = duck->data_chunk_get_column_count (chunk);
  GStrv cells = g_new0 (char *, n_columns + 1);

  for (guint i = 0; i < n_columns; i++) {
    DuckVector *vector = duck->data_chunk_get_vector (chunk, i);
    const DuckString *text = (const DuckString *) duck->vector_get_data (vector) + row;

    cells[i] = gst_row_duckdb_is_null (duck->vector_get_validity (vector), row)
        ? g_strdup ("")
        : g_strndup (gst_row_duckdb_get_bytes (text), text->inside.size);
  }
  return cells;
}

GPtrArray *
gst_row_parquet_session_list (GstRowParquetSession *self, const char *sql, GError **error)
{
  g_autoptr (GPtrArray) rows =
      g_ptr_array_new_with_free_func ((GDestroyNotify) g_strfreev);
  DuckChunk *chunk;

  if (!gst_row_parquet_session_run (self, sql, error))
    return NULL;
  while ((chunk = gst_row_parquet_session_fetch (self, error)) != NULL) {
    for (guint i = 0; i < self->duck->data_chunk_get_size (chunk); i++)
      g_ptr_array_add (rows, copy_row (self->duck, chunk, i));
    self->duck->destroy_data_chunk (&chunk);
  }
  return *error == NULL ? g_steal_pointer (&rows) : NULL;
}

char *
gst_row_parquet_quote_path (int fd)
{
  return g_strdup_printf ("'/proc/self/fd/%d'", fd);
}
