/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/parquet/parquet-chunk.h"

#include <math.h>

#include "formats/jsonl/jsonl.h"
#include "formats/parquet/json-check.h"
#include "value/date-write.h"
#include "value/hex.h"
#include "value/number-write.h"

#define GUESSED_CELL_SIZE 12

/* The lower bits of a time with a zone are its offset, which is 0 in Parquet. */
#define TIME_OFFSET_BITS 24

typedef struct Vector Vector;
struct Vector {
  const GstRowParquetField *field;
  const void *data;
  const guint64 *validity;
  Vector *children;
};

typedef struct {
  guint64 start, count;
} ListEntry;

typedef struct {
  guint64 low;
  gint64 high;
} Wide;

typedef struct {
  GstRowBlock *out;
  GstRowBlock *scratch;
} Writer;

#define VALUE(type) (((const type *) vector->data)[row])

static void
open_vector (Vector *self, const GstRowDuckdbLibrary *duck, DuckVector *vector,
    const GstRowParquetField *field)
{
  *self = (Vector){ field, duck->vector_get_data (vector),
    duck->vector_get_validity (vector), g_new (Vector, field->children->len) };
  for (guint i = 0; i < field->children->len; i++)
    open_vector (&self->children[i], duck,
        field->type == DUCK_TYPE_STRUCT ? duck->struct_vector_get_child (vector, i)
                                        : duck->list_vector_get_child (vector),
        field->children->pdata[i]);
}

static void
free_vectors (Vector *vectors, guint count)
{
  for (guint i = 0; i < count; i++)
    free_vectors (vectors[i].children, vectors[i].field->children->len);
  g_free (vectors);
}

/* Plain values */

static inline void
append_word (GstRowBlock **out, const char *word)
{
  gst_row_block_append (out, word, strlen (word));
}

static inline __int128_t
get_integer (const Vector *vector, guint64 row)
{
  switch (vector->field->storage) {
    case DUCK_TYPE_TINYINT:
      return VALUE (gint8);
    case DUCK_TYPE_SMALLINT:
      return VALUE (gint16);
    case DUCK_TYPE_INTEGER:
      return VALUE (gint32);
    case DUCK_TYPE_BIGINT:
      return VALUE (gint64);
    case DUCK_TYPE_UTINYINT:
      return VALUE (guint8);
    case DUCK_TYPE_USMALLINT:
      return VALUE (guint16);
    case DUCK_TYPE_UINTEGER:
      return VALUE (guint32);
    case DUCK_TYPE_UBIGINT:
      return VALUE (guint64);
    default:
      return VALUE (Wide).high * ((__int128_t) 1 << 64) + VALUE (Wide).low;
  }
}

/* DuckDB flips the first bit, so that UUIDs sort as signed numbers. */
static void
append_uuid (GstRowBlock **out, Wide value)
{
  const guint64 halves[] = { GUINT64_TO_BE (value.high ^ G_MININT64),
    GUINT64_TO_BE (value.low) };

  gst_row_uuid_write (halves, out);
}

static void
append_date (GstRowBlock **out, gint64 day)
{
  gst_row_date_write (
      ABS (day) == G_MAXINT32 ? day / G_MAXINT32 * GST_ROW_INFINITE_DAY : day, out);
}

static void
append_ticks (GstRowBlock **out, const GstRowParquetField *field, gint64 ticks)
{
  GstRowInstant time = field->type == DUCK_TYPE_TIMESTAMP_NS
      ? gst_row_instant_from_ticks (ticks, 1000000000)
      : gst_row_instant_from_ticks (ticks, 1000000);

  if (ticks == G_MAXINT64 || ticks == -G_MAXINT64) {
    gst_row_date_write (ticks / G_MAXINT64 * GST_ROW_INFINITE_DAY, out);
  } else if (ticks >= 0 &&
      (field->is_time || field->type == DUCK_TYPE_TIME ||
          field->type == DUCK_TYPE_TIME_TZ)) {
    gst_row_time_write (time, FALSE, out);
    append_word (out, field->has_zone ? "+00" : "");
  } else {
    gst_row_instant_write (time, field->has_zone, out);
  }
}

static GstRowSpelling
append_float (GstRowBlock **out, double value, guint width)
{
  gst_row_float_write (value, width, GST_ROW_FLOAT_STYLE, out);
  return isfinite (value) ? GST_ROW_SPELLING_JSON : GST_ROW_SPELLING_TEXT;
}

static inline GstRowSpelling
append_string (Writer *self, const DuckString *string, gboolean is_json)
{
  GstRowCell text = { gst_row_duckdb_get_bytes (string), string->inside.size };

  if (text.size <= sizeof string->inside.bytes) {
    memcpy (gst_row_block_reserve (&self->out, text.size), text.bytes,
        sizeof string->inside.bytes);
    self->out->size += text.size;
  } else {
    gst_row_block_append (&self->out, text.bytes, text.size);
  }
  return is_json && gst_row_cell_is_json_value (text, &self->scratch)
      ? GST_ROW_SPELLING_JSON
      : GST_ROW_SPELLING_TEXT;
}

static void append_nested (Writer *self, const Vector *vector, guint64 row);

G_ALWAYS_INLINE static inline GstRowSpelling
append_value (Writer *self, const Vector *vector, guint64 row)
{
  const GstRowParquetField *field = vector->field;
  GstRowBlock **out = &self->out;

  if (gst_row_duckdb_is_null (vector->validity, row))
    return GST_ROW_SPELLING_NULL;
  switch (field->type) {
    case DUCK_TYPE_NULL:
      return GST_ROW_SPELLING_NULL;
    case DUCK_TYPE_VARCHAR:
      return append_string (self, &VALUE (DuckString), field->is_json);
    case DUCK_TYPE_BOOLEAN:
      append_word (out, VALUE (guint8) ? "true" : "false");
      return GST_ROW_SPELLING_JSON;
    case DUCK_TYPE_FLOAT:
      return append_float (out, VALUE (float), sizeof (float));
    case DUCK_TYPE_DOUBLE:
      return append_float (out, VALUE (double), sizeof (double));
    case DUCK_TYPE_DATE:
      append_date (out, VALUE (gint32));
      return GST_ROW_SPELLING_TEXT;
    case DUCK_TYPE_TIME:
    case DUCK_TYPE_TIMESTAMP:
    case DUCK_TYPE_TIMESTAMP_NS:
    case DUCK_TYPE_TIMESTAMP_TZ:
      append_ticks (out, field, VALUE (gint64));
      return GST_ROW_SPELLING_TEXT;
    case DUCK_TYPE_TIME_TZ:
      append_ticks (out, field, (gint64) (VALUE (guint64) >> TIME_OFFSET_BITS));
      return GST_ROW_SPELLING_TEXT;
    case DUCK_TYPE_BLOB:
      append_word (out, "\\x");
      gst_row_hex_write (gst_row_duckdb_get_bytes (&VALUE (DuckString)),
          VALUE (DuckString).inside.size, out);
      return GST_ROW_SPELLING_TEXT;
    case DUCK_TYPE_UUID:
      append_uuid (out, VALUE (Wide));
      return GST_ROW_SPELLING_TEXT;
    case DUCK_TYPE_LIST:
    case DUCK_TYPE_MAP:
    case DUCK_TYPE_STRUCT:
      append_nested (self, vector, row);
      return GST_ROW_SPELLING_JSON;
    default:
      gst_row_scaled_write (get_integer (vector, row), (int) field->scale, out);
      return GST_ROW_SPELLING_JSON;
  }
}

/* Nested values */

/* Makes a JSON string of what was written from @start on. */
static void
enquote (Writer *self, gsize start)
{
  gsize size = self->out->size - start;
  char *text = memcpy (
      gst_row_block_reserve (&self->scratch, size), self->out->data + start, size);

  self->out->size = start;
  gst_row_json_append_string (
      (GstRowCell){ text, size, GST_ROW_SPELLING_TEXT }, &self->out);
}

static void
append_json (Writer *self, const Vector *vector, guint64 row, gboolean is_key)
{
  gsize start = self->out->size;
  GstRowSpelling spelling = append_value (self, vector, row);

  if (spelling == GST_ROW_SPELLING_NULL)
    append_word (&self->out, "null");
  if (spelling == GST_ROW_SPELLING_TEXT || is_key)
    enquote (self, start);
}

static void
append_nested (Writer *self, const Vector *vector, guint64 row)
{
  const DuckTypeId type = vector->field->type;
  const Vector *children = vector->children;
  ListEntry items = type == DUCK_TYPE_STRUCT
      ? (ListEntry){ 0, vector->field->children->len }
      : VALUE (ListEntry);

  gst_row_block_append_byte (&self->out, type == DUCK_TYPE_LIST ? '[' : '{');
  for (guint64 i = items.start; i < items.start + items.count; i++) {
    if (i > items.start)
      gst_row_block_append_byte (&self->out, ',');
    if (type == DUCK_TYPE_LIST) {
      append_json (self, children, i, FALSE);
    } else if (type == DUCK_TYPE_MAP) {
      append_json (self, &children->children[0], i, TRUE);
      gst_row_block_append_byte (&self->out, ':');
      append_json (self, &children->children[1], i, FALSE);
    } else {
      gsize start = self->out->size;

      append_word (&self->out, children[i].field->name);
      enquote (self, start);
      gst_row_block_append_byte (&self->out, ':');
      append_json (self, &children[i], row, FALSE);
    }
  }
  gst_row_block_append_byte (&self->out, type == DUCK_TYPE_LIST ? ']' : '}');
}

/* Rows */

/* Stops before a row that is too large. The records get their bytes later, since the
 * block may move. */
static void
append_rows (
    Writer *self, const Vector *columns, guint n_rows, guint32 *spans, GstRowBatch *batch)
{
  const guint n_columns = batch->schema->n_columns;

  for (guint row = 0; row < n_rows; row++, spans += 2 * (gsize) n_columns) {
    gsize row_start = self->out->size;

    for (guint i = 0; i < n_columns; i++) {
      gsize start = self->out->size;
      GstRowSpelling spelling = append_value (self, &columns[i], row);

      gst_row_span_set (spans, i, start - row_start, self->out->size - start, spelling);
    }
    if (self->out->size - row_start > GST_ROW_MAX_ROW_SIZE)
      return;
    batch->records[batch->n_rows++] = (GstRowRecord){ NULL, spans,
      { n_columns, GST_ROW_FORM_SPANS }, self->out->size - row_start };
  }
}

GstRowBatch *
gst_row_parquet_chunk_to_batch (const GstRowDuckdbLibrary *duck, DuckChunk *chunk,
    const GstRowParquetFields *fields, const GstRowOrigin *origin, GError **error)
{
  const guint n_rows = duck->data_chunk_get_size (chunk), n_columns = fields->fields->len;
  const gsize n_cells = (gsize) n_rows * n_columns;
  g_autoptr (GstRowBatch) batch = gst_row_batch_new (fields->schema, NULL, n_rows);
  g_autoptr (GstRowBlock) spans = gst_row_block_new (n_cells * 2 * sizeof (guint32));
  Writer writer = { gst_row_block_new (n_cells * GUESSED_CELL_SIZE),
    gst_row_block_new (0) };
  Vector *columns = g_new (Vector, n_columns);
  const char *bytes;

  for (guint i = 0; i < n_columns; i++)
    open_vector (&columns[i], duck, duck->data_chunk_get_vector (chunk, i),
        fields->fields->pdata[i]);
  append_rows (&writer, columns, n_rows, (guint32 *) spans->data, batch);
  bytes = writer.out->data;
  for (guint row = 0; row < batch->n_rows; row++) {
    batch->records[row].bytes = bytes;
    bytes += batch->records[row].size;
  }
  gst_row_batch_pin (batch, spans);
  gst_row_batch_pin (batch, writer.out);
  gst_row_batch_set_origin (batch, origin);
  gst_row_owner_unref (writer.out);
  gst_row_owner_unref (writer.scratch);
  free_vectors (columns, n_columns);

  if (batch->n_rows == n_rows)
    return g_steal_pointer (&batch);
  gst_row_set_error (error, FORMAT, "the row is larger than %" G_GSIZE_FORMAT " MiB.",
      GST_ROW_MAX_ROW_SIZE >> 20);
  gst_row_error_locate (error, gst_row_batch_locate (batch, batch->n_rows), ": ");
  return NULL;
}
