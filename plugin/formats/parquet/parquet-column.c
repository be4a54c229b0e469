/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/parquet/parquet-column.h"

#include "base/error.h"
#include "formats/parquet/json-check.h"
#include "io/duckdb-types.h"
#include "row/native-type.h"
#include "value/hex.h"

/* Where the native type tells no more. */
static const char *const formats[] = {
  [GST_ROW_COLUMN_TYPE_TEXT] = "U",
  [GST_ROW_COLUMN_TYPE_BOOLEAN] = "b",
  [GST_ROW_COLUMN_TYPE_INTEGER] = "l",
  [GST_ROW_COLUMN_TYPE_FLOAT] = "g",
  [GST_ROW_COLUMN_TYPE_DECIMAL] = ("d:" G_STRINGIFY (GST_ROW_MAX_NATIVE_DIGITS) ",0"),
  [GST_ROW_COLUMN_TYPE_DATE] = "tdD",
  [GST_ROW_COLUMN_TYPE_TIMESTAMP] = "tsu:",
  [GST_ROW_COLUMN_TYPE_TIMESTAMP_TZ] = "tsu:UTC",
  [GST_ROW_COLUMN_TYPE_BINARY] = "Z",
  [GST_ROW_COLUMN_TYPE_JSON] = "U",
};

static const char *
find_cast (const char *native)
{
  static const char *const casts[] = { "INTERVAL", "TIME", "UUID" };

  if (native != NULL && g_str_has_prefix (native, GST_ROW_DUCKDB_PREFIX))
    for (guint i = 0; i < G_N_ELEMENTS (casts); i++)
      if (g_str_equal (native + strlen (GST_ROW_DUCKDB_PREFIX), casts[i]))
        return casts[i];
  return NULL;
}

/* Takes @format. */
static void
set_format (GstRowParquetColumn *self, char *format)
{
  g_free (self->format);
  self->format = format;
  gst_row_arrow_type_parse (&self->arrow, format, NULL);
  self->arrow.has_infinity = TRUE;
}

/* DuckDB would round them if they had a zone, so that is put back later. */
static void
use_nanoseconds (GstRowParquetColumn *self)
{
  self->has_nanoseconds = TRUE;
  set_format (self, g_strdup ("tsn:"));
}

void
gst_row_parquet_column_init (GstRowParquetColumn *self, const GstRowColumn *column)
{
  const GstRowColumnType type = MAX (column->type, GST_ROW_COLUMN_TYPE_TEXT);
  char *native = gst_row_arrow_find_native_format (column);

  *self = (GstRowParquetColumn){ type, .scratch = gst_row_block_new (0),
    .cast = type == GST_ROW_COLUMN_TYPE_TEXT ? find_cast (column->native_type) : NULL,
    .needs_scale = type == GST_ROW_COLUMN_TYPE_DECIMAL && native == NULL };
  gst_row_column_inform (column, &self->convention);
  set_format (self, native != NULL ? native : g_strdup (formats[type]));
  if (self->arrow.kind == GST_ROW_ARROW_TIMESTAMP &&
      gst_row_column_has_nanoseconds (column))
    use_nanoseconds (self);
}

void
gst_row_parquet_column_sample (GstRowParquetColumn *self, GstRowCell cell)
{
  const gboolean is_timestamp = self->arrow.kind == GST_ROW_ARROW_TIMESTAMP;
  const int most = self->arrow.precision;

  if (!(self->needs_scale || is_timestamp) || (cell = gst_row_cell_trim (cell)).size == 0)
    return;
  gst_row_arrow_count_digits (cell, is_timestamp, &self->convention, &self->sampled);
  if (is_timestamp && self->sampled.fraction > 6 && !self->has_nanoseconds)
    use_nanoseconds (self);
  else if (!is_timestamp && MIN (self->sampled.fraction, most) > self->arrow.scale)
    set_format (self,
        g_strdup_printf ("d:%d,%d", most, (int) MIN (self->sampled.fraction, most)));
}

static void
drop_blocks (GstRowParquetColumn *self)
{
  g_clear_pointer (&self->validity, gst_row_owner_unref);
  g_clear_pointer (&self->values, gst_row_owner_unref);
  g_clear_pointer (&self->bytes, gst_row_owner_unref);
}

void
gst_row_parquet_column_clear (GstRowParquetColumn *self)
{
  drop_blocks (self);
  gst_row_owner_unref (self->scratch);
  g_free (self->format);
}

static GstRowBlock *
new_filled (gsize size, int byte)
{
  GstRowBlock *block = gst_row_block_new (size);

  memset (block->data, byte, size);
  return block;
}

void
gst_row_parquet_column_start (GstRowParquetColumn *self, guint capacity)
{
  gsize last_size = self->bytes != NULL ? self->bytes->size : 0;

  drop_blocks (self);
  self->validity = new_filled (capacity / 8 + 1, 0xff);
  self->values = new_filled (((gsize) capacity + 1) * self->arrow.width, 0);
  if (self->arrow.layout == GST_ROW_ARROW_OFFSETS)
    self->bytes = gst_row_block_new (last_size + last_size / 16);
  self->n_rows = self->n_nulls = 0;
}

static inline void
flip_bit (GstRowBlock *bits, guint index)
{
  ((guint8 *) bits->data)[index / 8] ^= 1 << index % 8;
}

static gboolean
set_value (GstRowParquetColumn *self, GstRowCell cell, GError **error)
{
  guint8 is_true;

  if (self->type != GST_ROW_COLUMN_TYPE_BOOLEAN)
    return gst_row_arrow_parse (&self->arrow, cell, &self->convention,
        self->values->data + (gsize) self->n_rows * self->arrow.width, error);
  if (!gst_row_arrow_parse (&self->arrow, cell, NULL, &is_true, error))
    return FALSE;
  if (is_true)
    flip_bit (self->values, self->n_rows);
  return TRUE;
}

static gboolean
append_bytes (GstRowParquetColumn *self, GstRowCell cell)
{
  gssize size;

  if (self->type == GST_ROW_COLUMN_TYPE_JSON) {
    gst_row_block_append (&self->bytes, cell.bytes, cell.size);
    return cell.spelling == GST_ROW_SPELLING_JSON ||
        gst_row_cell_is_json_value (cell, &self->scratch);
  }
  size = gst_row_binary_parse (cell, gst_row_block_reserve (&self->bytes, cell.size));
  self->bytes->size += MAX (size, 0);
  return size >= 0;
}

static char *
name_type (const GstRowParquetColumn *self)
{
  const GstRowArrowType *type = &self->arrow;
  const char *name = gst_row_column_type_names[self->type];

  if (type->kind == GST_ROW_ARROW_DECIMAL)
    return g_strdup_printf ("%s(%d,%d)%s", name, type->precision, type->scale,
        self->needs_scale ? ", which has the places of the first rows" : "");
  return g_strdup (name);
}

static gboolean
fail (const GstRowParquetColumn *self, GstRowCell cell, GError **error)
{
  g_autofree char *value = gst_row_cell_describe (cell);
  g_autofree char *type = name_type (self);

  if (*error == NULL)
    gst_row_set_error (error, FORMAT, "%s does not fit the type %s.", value, type);
  return gst_row_error_advise (
      error, "Correct or round it, or make the column text with {column-types}.");
}

gboolean
gst_row_parquet_column_add_other (
    GstRowParquetColumn *self, GstRowCell cell, GError **error)
{
  gboolean is_null = gst_row_cell_is_null (cell);

  /* CSV has no other way than an empty cell to leave a value out. */
  if (self->type != GST_ROW_COLUMN_TYPE_TEXT &&
      self->type != GST_ROW_COLUMN_TYPE_BINARY) {
    cell = self->bytes == NULL ? gst_row_cell_trim (cell) : cell;
    is_null |= cell.size == 0;
  }
  if (is_null) {
    self->n_nulls++;
    flip_bit (self->validity, self->n_rows);
  } else if (!(self->bytes != NULL ? append_bytes (self, cell)
                                   : set_value (self, cell, error))) {
    return fail (self, cell, error);
  }
  self->n_rows++;
  if (self->bytes != NULL)
    ((gint64 *) self->values->data)[self->n_rows] = (gint64) self->bytes->size;
  return TRUE;
}
