/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A table or query as a stream, whose batches are made straight from the values. */
#include <math.h>

#include "db/sqlite/sqlite.h"
#include "simd/simd.h"
#include "stream/read-ahead.h"
#include "value/hex.h"
#include "value/number-write.h"

#define MAX_BATCH_CELLS (16 << 10)
#define HIGH_BITS G_GUINT64_CONSTANT (0x8080808080808080)

typedef struct {
  GstRowStream parent;
  GstRowSqlite *db;        /* NULL once it has ended, so that the file is not locked */
  sqlite3_stmt *statement; /* likewise */
  gboolean has_begun;      /* a transaction, for the survey and the rows */
  const GstRowSimd *simd;
  GstRowSchema *schema;
  GstRowOrigin origin; /* of the next batch */
  guint64 n_left;      /* by the limit */
} Rows;

static GstRowSpelling
write_blob (const void *bytes, gsize size, gboolean is_expected, GstRowBlock **out)
{
  if (!is_expected)
    gst_row_block_append_byte (out, '\\');
  gst_row_block_append (out, "\\x", strlen ("\\x"));
  gst_row_hex_write (bytes, size, out);
  return is_expected ? GST_ROW_SPELLING_TEXT : GST_ROW_SPELLING_JSON_ESCAPED;
}

/* Cells are UTF-8, so other bytes are spelled as a blob's are. */
static inline GstRowSpelling
write_text (const Rows *self, const void *bytes, gsize size, GstRowBlock **out)
{
  char *to = gst_row_block_reserve (out, size);
  guint64 bits = 0, word;

  memset (mempcpy (to, bytes, size), 0, sizeof word);
  for (gsize i = 0; i < size; i += sizeof word) {
    memcpy (&word, to + i, sizeof word);
    bits |= word;
  }
  if (G_UNLIKELY (bits & HIGH_BITS) && !self->simd->is_utf8 (to, size))
    return write_blob (bytes, size, FALSE, out);
  (*out)->size += size;
  return GST_ROW_SPELLING_TEXT;
}

/* With a point or an exponent, which tells it from an integer. */
static GstRowSpelling
write_real (double value, gboolean is_expected, GstRowBlock **out)
{
  const gsize start = (*out)->size;

  gst_row_float_write (value, sizeof value, GST_ROW_FLOAT_STYLE, out);
  if (isinf (value))
    return is_expected ? GST_ROW_SPELLING_TEXT : GST_ROW_SPELLING_JSON_ESCAPED;
  if (memchr ((*out)->data + start, '.', (*out)->size - start) == NULL &&
      memchr ((*out)->data + start, 'e', (*out)->size - start) == NULL)
    gst_row_block_append (out, ".0", strlen (".0"));
  return GST_ROW_SPELLING_JSON;
}

static inline GstRowSpelling
write_cell (const Rows *self, guint column, GstRowBlock **out)
{
  sqlite3_value *value = sqlite3_column_value (self->statement, (int) column);
  const void *bytes;

  switch (sqlite3_value_type (value)) {
    case SQLITE_INTEGER:
      gst_row_scaled_write (sqlite3_value_int64 (value), 0, out);
      return GST_ROW_SPELLING_JSON;
    case SQLITE_FLOAT:
      return write_real (sqlite3_value_double (value),
          self->schema->columns[column].type == GST_ROW_COLUMN_TYPE_FLOAT, out);
    case SQLITE_TEXT:
      if ((bytes = sqlite3_value_text (value)) == NULL)
        g_error ("SQLite is out of memory.");
      return write_text (self, bytes, sqlite3_value_bytes (value), out);
    case SQLITE_BLOB:
      bytes = sqlite3_value_blob (value);
      return write_blob (bytes != NULL ? bytes : "", sqlite3_value_bytes (value),
          self->schema->columns[column].type == GST_ROW_COLUMN_TYPE_BINARY, out);
    default:
      return GST_ROW_SPELLING_NULL;
  }
}

/* The record gets its bytes once the block has stopped moving. */
static gboolean
add_row (const Rows *self, GstRowBatch *batch, guint32 *spans, GstRowBlock **text,
    GError **error)
{
  const guint n_columns = self->schema->n_columns;
  const gsize row = (*text)->size;

  for (guint i = 0; i < n_columns; i++) {
    const gsize start = (*text)->size;
    const GstRowSpelling spelling = write_cell (self, i, text);

    if (G_UNLIKELY ((*text)->size - row > GST_ROW_MAX_ROW_SIZE))
      return gst_row_fail (error, LIMIT,
          "{input:%s}: row %" G_GUINT64_FORMAT " is larger than %zu MiB.\n"
          "Leave out its large column, with a query or a view.",
          self->origin.name, self->origin.first + batch->n_rows,
          GST_ROW_MAX_ROW_SIZE >> 20);
    gst_row_span_set (spans, i, start - row, (*text)->size - start, spelling);
  }
  batch->records[batch->n_rows++] = (GstRowRecord){ NULL, spans,
    { n_columns, GST_ROW_FORM_SPANS }, (*text)->size - row };
  return TRUE;
}

static void
rows_close (GstRowStream *stream)
{
  Rows *self = (Rows *) stream;

  if (self->db == NULL)
    return;
  gst_row_sqlite_use (self->db, NULL);
  g_clear_pointer (&self->statement, sqlite3_finalize);
  if (self->has_begun)
    gst_row_db_execute (&self->db->parent, "ROLLBACK", NULL, NULL);
  gst_row_db_unref (&g_steal_pointer (&self->db)->parent);
}

/* FALSE at the end, or on an error. */
static gboolean
step (Rows *self, GError **error)
{
  const int code = self->n_left-- > 0 ? sqlite3_step (self->statement) : SQLITE_DONE;

  return code == SQLITE_ROW ||
      (code != SQLITE_DONE && gst_row_sqlite_fail (self->db, error));
}

static GstRowBatch *
rows_next (
    GstRowStream *stream, guint max_rows, GCancellable *cancellable, GError **error)
{
  Rows *self = (Rows *) stream;
  const gsize n_words = 2 * (gsize) self->schema->n_columns;
  const guint capacity =
      CLAMP (max_rows, 1, MAX_BATCH_CELLS / self->schema->n_columns + 1);
  g_autoptr (GstRowBlock) text = NULL, spans = NULL;
  GError *failure = NULL;
  gboolean has_more = TRUE;
  GstRowBatch *batch;
  const char *bytes;

  if (self->db == NULL || g_cancellable_set_error_if_cancelled (cancellable, error))
    return NULL;
  batch = gst_row_batch_new (self->schema, NULL, capacity);
  spans = gst_row_block_new (capacity * n_words * sizeof (guint32));
  text = gst_row_block_new (spans->capacity);
  gst_row_sqlite_use (self->db, cancellable);
  while (has_more && batch->n_rows < capacity && text->size < GST_ROW_DB_READ_SIZE)
    has_more = step (self, &failure) &&
        add_row (self, batch, (guint32 *) spans->data + batch->n_rows * n_words, &text,
            &failure);
  if (failure == NULL && !gst_row_sqlite_check_unchanged (self->db, &failure))
    batch->n_rows = 0;

  bytes = text->data;
  for (guint i = 0; i < batch->n_rows; bytes += batch->records[i++].size)
    batch->records[i].bytes = bytes;
  gst_row_batch_pin (batch, text);
  gst_row_batch_pin (batch, spans);
  gst_row_batch_set_origin (batch, &self->origin);
  batch->never_waits = TRUE;
  self->origin.first += batch->n_rows;
  if (!has_more || failure != NULL)
    rows_close (stream);
  if (failure != NULL)
    gst_row_stream_fail_later (stream, failure);
  return batch;
}

static void
rows_clear (GstRowStream *stream)
{
  Rows *self = (Rows *) stream;

  rows_close (stream);
  g_clear_pointer (&self->schema, gst_row_schema_unref);
  g_ref_string_release (self->origin.name);
}

/* Only a SELECT can stand in brackets. It then runs without them, which keeps its order
 * and the names of its columns. */
static sqlite3_stmt *
prepare (GstRowSqlite *db, const GstRowDbSource *source, const char *from,
    GCancellable *cancellable, GError **error)
{
  g_autofree char *sql = g_strconcat (
      "SELECT * FROM ", from, source->table != NULL ? " NOT INDEXED" : NULL, NULL);
  sqlite3_stmt *statement = gst_row_sqlite_prepare (db, sql, cancellable, error);

  if (source->table != NULL)
    return statement;
  if (statement == NULL) {
    if (sqlite3_errcode (gst_row_sqlite_use (db, NULL)) <= SQLITE_ERROR)
      gst_row_error_advise (error, "Correct the query, which has to be one SELECT.");
    return NULL;
  }
  sqlite3_finalize (statement);
  return gst_row_sqlite_prepare (db, source->query, cancellable, error);
}

static gboolean
has_no_pieces (GstRowStream *stream)
{
  return FALSE;
}

GstRowStream *
gst_row_sqlite_read (GstRowDb *db, const GstRowDbSource *source, const char *from,
    const char *name, GCancellable *cancellable, GError **error)
{
  static const GstRowStreamClass klass = { rows_next, rows_close, rows_clear };
  g_autoptr (GstRowStream) stream = gst_row_stream_new (&klass, sizeof (Rows));
  Rows *self = (Rows *) stream;

  self->db = (GstRowSqlite *) gst_row_db_ref (db);
  self->origin = (GstRowOrigin){ g_ref_string_new (name), .first = 1 };
  self->n_left = source->limit != NULL ? (guint64) *source->limit : G_MAXUINT64;
  self->has_begun = !source->needs_no_types;
  if ((self->simd = gst_row_simd_choose (error)) == NULL ||
      (self->has_begun &&
          !gst_row_db_execute (
              db, "BEGIN; SELECT count(*) FROM sqlite_schema", cancellable, error)) ||
      (self->statement = prepare (self->db, source, from, cancellable, error)) == NULL ||
      (self->schema = gst_row_sqlite_describe (
           self->db, source, from, self->statement, TRUE, cancellable, error)) == NULL)
    return NULL;
  return gst_row_read_ahead_new (g_steal_pointer (&stream), has_no_pieces);
}
