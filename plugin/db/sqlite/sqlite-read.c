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

/* FALSE if it is not UTF-8. */
static inline gboolean
write_text (const Rows *self, const void *bytes, gsize size, GstRowBlock **out)
{
  char *to = gst_row_block_reserve (out, size);
  guint64 bits = 0, word;

  memset (mempcpy (to, bytes, size), 0, sizeof word);
  for (gsize i = 0; i < size; i += sizeof word) {
    memcpy (&word, to + i, sizeof word);
    bits |= word;
  }
  (*out)->size += size;
  return G_LIKELY (!(bits & HIGH_BITS)) || self->simd->is_utf8 (to, size);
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

static gboolean
fail_on_cell (
    const Rows *self, guint64 row, guint column, const char *fault, GError **error)
{
  g_autofree char *name = gst_row_quote (self->schema->columns[column].name, -1);

  return gst_row_fail (error, VALUE,
      "{input:%s}: in row %" G_GUINT64_FORMAT ", the value of %s %s", self->origin.name,
      row, name, fault);
}

/* A view runs again after its survey, and may then give other values. */
static inline gboolean
fits (int class, GstRowColumnType type)
{
  return class == SQLITE_NULL || type <= GST_ROW_COLUMN_TYPE_TEXT ||
      (type == GST_ROW_COLUMN_TYPE_BINARY ? class == SQLITE_BLOB
                                          : class == SQLITE_INTEGER ||
                  (class == SQLITE_FLOAT && type == GST_ROW_COLUMN_TYPE_FLOAT));
}

static inline gboolean
write_cell (const Rows *self, guint64 row, guint column, GstRowBlock **out,
    GstRowSpelling *spelling, GError **error)
{
  sqlite3_value *value = sqlite3_column_value (self->statement, (int) column);
  const GstRowColumnType type = self->schema->columns[column].type;
  const int class = sqlite3_value_type (value);
  const void *bytes;

  if (G_UNLIKELY (!fits (class, type)) && self->has_begun)
    return fail_on_cell (self, row, column,
        "has another type than in the first pass.\n"
        "Read the view with a query, which runs only once.",
        error);
  switch (class) {
    case SQLITE_INTEGER:
      gst_row_scaled_write (sqlite3_value_int64 (value), 0, out);
      *spelling = GST_ROW_SPELLING_JSON;
      return TRUE;
    case SQLITE_FLOAT:
      *spelling = write_real (
          sqlite3_value_double (value), type == GST_ROW_COLUMN_TYPE_FLOAT, out);
      return TRUE;
    case SQLITE_TEXT:
      if ((bytes = sqlite3_value_text (value)) == NULL)
        g_error ("SQLite is out of memory.");
      *spelling = GST_ROW_SPELLING_TEXT;
      return write_text (self, bytes, sqlite3_value_bytes (value), out) ||
          fail_on_cell (self, row, column,
              "is text that is not UTF-8.\n"
              "Read its bytes with CAST(... AS BLOB), in a query or a view.",
              error);
    case SQLITE_BLOB:
      bytes = sqlite3_value_blob (value);
      *spelling = write_blob (bytes != NULL ? bytes : "", sqlite3_value_bytes (value),
          type == GST_ROW_COLUMN_TYPE_BINARY, out);
      return TRUE;
    default:
      *spelling = GST_ROW_SPELLING_NULL;
      return TRUE;
  }
}

/* The record gets its bytes once the block has stopped moving. */
static gboolean
add_row (const Rows *self, GstRowBatch *batch, guint32 *spans, GstRowBlock **text,
    GError **error)
{
  const guint n_columns = self->schema->n_columns;
  const guint64 number = self->origin.first + batch->n_rows;
  const gsize row = (*text)->size;

  for (guint i = 0; i < n_columns; i++) {
    const gsize start = (*text)->size;
    GstRowSpelling spelling = GST_ROW_SPELLING_NULL;

    if (!write_cell (self, number, i, text, &spelling, error))
      return FALSE;
    if (G_UNLIKELY ((*text)->size - row > GST_ROW_MAX_ROW_SIZE))
      return gst_row_fail (error, LIMIT,
          "{input:%s}: row %" G_GUINT64_FORMAT " is larger than %zu MiB.\n"
          "Leave out its large column, with a query or a view.",
          self->origin.name, number, GST_ROW_MAX_ROW_SIZE >> 20);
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

static gboolean
start (Rows *self, const GstRowDbSource *source, const char *from,
    GCancellable *cancellable, GError **error)
{
  g_autofree char *scan = g_strconcat ("SELECT * FROM ", from, " NOT INDEXED", NULL);
  const gboolean stores = source->table == NULL && !source->needs_no_types;

  self->statement = source->table != NULL
      ? gst_row_sqlite_prepare (self->db, scan, cancellable, error)
      : gst_row_sqlite_query_prepare (self->db, source->query, from, cancellable, error);
  if (self->statement == NULL ||
      (stores &&
          !gst_row_sqlite_query_store (self->db, self->statement, cancellable, error)))
    return FALSE;
  self->schema = gst_row_sqlite_describe (self->db, source,
      stores ? GST_ROW_SQLITE_QUERY_ROWS : from, self->statement, TRUE, cancellable,
      error);
  if (self->schema == NULL || !stores)
    return self->schema != NULL;
  sqlite3_finalize (self->statement);
  self->statement = gst_row_sqlite_prepare (
      self->db, "SELECT * FROM " GST_ROW_SQLITE_QUERY_ROWS, cancellable, error);
  return self->statement != NULL;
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
      !start (self, source, from, cancellable, error))
    return NULL;
  return gst_row_read_ahead_new (g_steal_pointer (&stream), has_no_pieces);
}
