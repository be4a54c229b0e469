/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/parquet/parquet-column.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "base/error.h"
#include "formats/parquet/json-check.h"
#include "io/duckdb-types.h"
#include "row/native-type.h"
#include "value/date-parse.h"
#include "value/number-parse.h"
#include "value/text-cursor.h"

/* The most that a double can have. */
#define MAX_FLOAT_DIGITS 767

typedef struct {
  GstRowColumnType type;
  const char *native; /* DuckDB's name, or NULL for any other */
  const char *format;
  guint width;
} Layout;

#define OFFSET_WIDTH sizeof (gint64)

static const Layout layouts[] = {
  { GST_ROW_COLUMN_TYPE_BOOLEAN, NULL, "b", 1 },
  { GST_ROW_COLUMN_TYPE_INTEGER, "TINYINT", "c", 1 },
  { GST_ROW_COLUMN_TYPE_INTEGER, "UTINYINT", "C", 1 },
  { GST_ROW_COLUMN_TYPE_INTEGER, "SMALLINT", "s", 2 },
  { GST_ROW_COLUMN_TYPE_INTEGER, "USMALLINT", "S", 2 },
  { GST_ROW_COLUMN_TYPE_INTEGER, "INTEGER", "i", 4 },
  { GST_ROW_COLUMN_TYPE_INTEGER, "UINTEGER", "I", 4 },
  { GST_ROW_COLUMN_TYPE_INTEGER, NULL, "l", 8 },
  { GST_ROW_COLUMN_TYPE_FLOAT, "FLOAT", "f", 4 },
  { GST_ROW_COLUMN_TYPE_FLOAT, NULL, "g", 8 },
  { GST_ROW_COLUMN_TYPE_DECIMAL, "UBIGINT", "L", 8 },
  { GST_ROW_COLUMN_TYPE_DECIMAL, NULL, "d", 16 },
  { GST_ROW_COLUMN_TYPE_DATE, NULL, "tdD", 4 },
  { GST_ROW_COLUMN_TYPE_TIMESTAMP, NULL, "tsu:", 8 },
  { GST_ROW_COLUMN_TYPE_TIMESTAMP_TZ, NULL, "tsu:UTC", 8 },
  { GST_ROW_COLUMN_TYPE_BINARY, NULL, "Z", OFFSET_WIDTH },
  { GST_ROW_COLUMN_TYPE_JSON, NULL, "U", OFFSET_WIDTH },
  { GST_ROW_COLUMN_TYPE_TEXT, "INTERVAL", "U", OFFSET_WIDTH },
  { GST_ROW_COLUMN_TYPE_TEXT, "TIME", "U", OFFSET_WIDTH },
  { GST_ROW_COLUMN_TYPE_TEXT, "UUID", "U", OFFSET_WIDTH },
  { GST_ROW_COLUMN_TYPE_TEXT, NULL, "U", OFFSET_WIDTH },
};

static const Layout *
find_layout (GstRowColumnType type, const char *native)
{
  const Layout *layout = layouts;

  native = native != NULL && g_str_has_prefix (native, GST_ROW_DUCKDB_PREFIX)
      ? native + strlen (GST_ROW_DUCKDB_PREFIX)
      : "";
  while (layout->type != type ||
      (layout->native != NULL && !g_str_equal (layout->native, native)))
    layout++;
  return layout;
}

static void
set_scale (GstRowParquetColumn *self, guint scale)
{
  self->scale = scale;
  g_snprintf (self->format, sizeof self->format, "d:%u,%u", self->precision, scale);
  g_free (self->title);
  self->title = g_strdup_printf ("decimal(%u,%u)", self->precision, scale);
}

void
gst_row_parquet_column_init (GstRowParquetColumn *self, const GstRowColumn *column)
{
  const GstRowColumnType type = MAX (column->type, GST_ROW_COLUMN_TYPE_TEXT);
  const Layout *layout = find_layout (type, column->native_type);
  guint scale = 0;

  *self = (GstRowParquetColumn){ type, .width = layout->width,
    .precision = GST_ROW_MAX_NATIVE_DIGITS, .scratch = gst_row_block_new (0) };
  self->title = g_ascii_strdown (
      layout->native != NULL ? layout->native : gst_row_column_type_names[type], -1);
  self->is_unsigned = layout->native != NULL && *layout->native == 'U';
  self->cast = type == GST_ROW_COLUMN_TYPE_TEXT ? layout->native : NULL;
  self->has_nanoseconds = *layout->format == 't' && type != GST_ROW_COLUMN_TYPE_DATE &&
      gst_row_column_has_nanoseconds (column);
  g_strlcpy (
      self->format, self->has_nanoseconds ? "tsn:" : layout->format, sizeof self->format);
  if (*layout->format == 'd') {
    self->needs_scale =
        !gst_row_column_get_decimal_size (column, &self->precision, &scale);
    set_scale (self, scale);
  }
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
  g_free (self->title);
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
  self->values = new_filled (((gsize) capacity + 1) * self->width, 0);
  if (*self->format == 'U' || *self->format == 'Z')
    self->bytes = gst_row_block_new (last_size + last_size / 16);
  self->n_rows = self->n_nulls = 0;
}

/* Each of the functions that set a value returns FALSE if the cell does not fit. */

static inline void
flip_bit (GstRowBlock *bits, guint index)
{
  ((guint8 *) bits->data)[index / 8] ^= 1 << index % 8;
}

#define VALUE(type) (((type *) self->values->data)[self->n_rows])

/* Numbers */

static gint64
count_digits (const GstRowNumber *number)
{
  gint64 count = 0;

  for (gsize i = 0; i < number->size; i++)
    count += gst_row_is_digit (number->digits[i]);
  return count;
}

void
gst_row_parquet_column_sample (GstRowParquetColumn *self, GstRowCell cell)
{
  GstRowNumber number;
  const char *mark;
  gint64 places = 0;

  if (!self->needs_scale || (cell = gst_row_cell_trim (cell)).size == 0 ||
      !gst_row_number_parse (
          &number, cell, GST_ROW_DECIMAL_MARK_AUTO, &self->convention, NULL))
    return;
  /* Zeros at the end count too, so that 5.00 stays as it is. */
  mark = memchr (
      cell.bytes, number.mark == GST_ROW_DECIMAL_MARK_COMMA ? ',' : '.', cell.size);
  if (mark != NULL)
    places = (gint64) gst_row_cursor_count_digits (
        &(GstRowCursor){ mark + 1, cell.bytes + cell.size });
  if (number.kind == GST_ROW_NUMBER_FINITE)
    places = MAX (places, count_digits (&number) - number.exponent);
  if (places > self->scale)
    set_scale (self, MIN (places, self->precision));
}

static gboolean
set_integer (GstRowParquetColumn *self, __int128_t value)
{
  const __int128_t half =
      self->width < sizeof value ? (__int128_t) 1 << (8 * self->width - 1) : 0;

  switch (self->width) {
    case 1:
      VALUE (guint8) = value;
      break;
    case 2:
      VALUE (guint16) = value;
      break;
    case 4:
      VALUE (guint32) = value;
      break;
    case 8:
      VALUE (guint64) = value;
      break;
    default:
      memcpy (self->values->data + self->n_rows * sizeof value, &value, sizeof value);
      return TRUE;
  }
  return self->is_unsigned ? value >= 0 && value < 2 * half
                           : value >= -half && value < half;
}

static gboolean
set_exact (GstRowParquetColumn *self, const GstRowNumber *number)
{
  gint64 n_left = number->exponent + self->scale;
  __int128_t value = 0;

  if (number->kind != GST_ROW_NUMBER_FINITE)
    return number->kind == GST_ROW_NUMBER_ZERO;
  if (n_left > self->precision)
    return FALSE;
  for (gsize i = 0; i < number->size; i++) {
    if (!gst_row_is_digit (number->digits[i]))
      continue;
    if (n_left-- <= 0)
      return FALSE;
    value = 10 * value + (number->digits[i] - '0');
  }
  for (; n_left > 0; n_left--)
    value *= 10;
  return set_integer (self, number->is_negative ? -value : value);
}

static gboolean
has_digits (double value, const char *digits, int count)
{
  char text[MAX_FLOAT_DIGITS + 16], format[16];

  g_snprintf (format, sizeof format, "%%.%de", count - 1);
  g_ascii_formatd (text, sizeof text, format, value);
  return text[0] == digits[0] && memcmp (text + 2, digits + 1, count - 1) == 0;
}

/* The nearest float stands for a fraction of up to 17 digits, as in any program. A whole
 * number or a longer one has to keep its digits. */
static gboolean
read_float (const GstRowNumber *number, gboolean is_single, double *value)
{
  char text[MAX_FLOAT_DIGITS + 32];
  int count = 0;

  if (number->size > MAX_FLOAT_DIGITS)
    return FALSE;
  for (gsize i = 0; i < number->size; i++)
    if (gst_row_is_digit (number->digits[i]))
      text[count++] = number->digits[i];
  g_snprintf (
      text + count, sizeof text - count, "e%" G_GINT64_FORMAT, number->exponent - count);
  *value = is_single ? strtof (text, NULL) : strtod (text, NULL);
  if (*value == 0 || isinf (*value))
    return FALSE;
  return count <= DBL_DIG ||
      (count <= DBL_DECIMAL_DIG &&
          (number->exponent < count || number->exponent > DBL_DECIMAL_DIG + 3)) ||
      has_digits (*value, text, count);
}

static gboolean
set_float (GstRowParquetColumn *self, const GstRowNumber *number, GstRowCell cell)
{
  const gboolean is_single = self->width == sizeof (float);
  double value = number->kind == GST_ROW_NUMBER_ZERO ? 0
      : number->kind == GST_ROW_NUMBER_NAN           ? NAN
                                                     : INFINITY;

  if (number->kind == GST_ROW_NUMBER_FINITE && !read_float (number, is_single, &value))
    return FALSE;
  if (number->is_negative || (value == 0 && *cell.bytes == '-'))
    value = -value;
  if (is_single)
    VALUE (float) = (float) value;
  else
    VALUE (double) = value;
  return TRUE;
}

/* Other values */

static gboolean
set_boolean (GstRowParquetColumn *self, GstRowCell cell)
{
  static const char *const words[] = { "false", "true", "f", "t", "0", "1" };

  for (guint i = 0; i < G_N_ELEMENTS (words); i++) {
    if (cell.size == strlen (words[i]) &&
        g_ascii_strncasecmp (cell.bytes, words[i], cell.size) == 0) {
      if (i % 2 == 1)
        flip_bit (self->values, self->n_rows);
      return TRUE;
    }
  }
  return FALSE;
}

/* The greatest value and its negative stand for infinity. */
static gboolean
set_date_time (GstRowParquetColumn *self, const GstRowDateTime *time)
{
  const gboolean is_date = self->type == GST_ROW_COLUMN_TYPE_DATE;
  const gint64 infinity = is_date ? G_MAXINT32 : G_MAXINT64;
  const gsize n_places = is_date ? 0 : self->has_nanoseconds ? 9 : 6;
  __int128_t value =
      is_date ? time->day : time->day * GST_ROW_SECONDS_A_DAY + time->second;

  if (ABS (time->day) == GST_ROW_INFINITE_DAY)
    return set_integer (self, time->day < 0 ? -infinity : infinity);
  if (time->fraction_size > n_places || (is_date && time->second != 0))
    return FALSE;
  for (gsize i = 0; i < n_places; i++)
    value = 10 * value + (i < time->fraction_size ? time->fraction[i] - '0' : 0);
  return ABS (value) < infinity && set_integer (self, value);
}

static gboolean
set_value (GstRowParquetColumn *self, GstRowCell cell, GError **error)
{
  GstRowDateTime time;
  GstRowNumber number;

  switch (self->type) {
    case GST_ROW_COLUMN_TYPE_BOOLEAN:
      return set_boolean (self, cell);
    case GST_ROW_COLUMN_TYPE_INTEGER:
    case GST_ROW_COLUMN_TYPE_FLOAT:
    case GST_ROW_COLUMN_TYPE_DECIMAL:
      return gst_row_number_parse (
                 &number, cell, GST_ROW_DECIMAL_MARK_AUTO, &self->convention, error) &&
          (self->type == GST_ROW_COLUMN_TYPE_FLOAT ? set_float (self, &number, cell)
                                                   : set_exact (self, &number));
    default:
      return gst_row_date_time_parse (
                 &time, cell, GST_ROW_DATE_ORDER_AUTO, &self->convention, error) &&
          set_date_time (self, &time);
  }
}

/* Text that is not \x and pairs of hexadecimal digits is its own bytes, as for sqlsink.
 */
static gboolean
append_unhexed (GstRowBlock **out, GstRowCell cell)
{
  char *to = gst_row_block_reserve (out, cell.size / 2);

  if (cell.size < 2 || cell.size % 2 != 0 || memcmp (cell.bytes, "\\x", 2) != 0)
    return FALSE;
  for (gsize i = 2; i < cell.size; i += 2) {
    int high = g_ascii_xdigit_value (cell.bytes[i]),
        low = g_ascii_xdigit_value (cell.bytes[i + 1]);

    if (high < 0 || low < 0)
      return FALSE;
    *to++ = (char) (high << 4 | low);
  }
  (*out)->size = to - (*out)->data;
  return TRUE;
}

static inline gboolean
append_bytes (GstRowParquetColumn *self, GstRowCell cell)
{
  if (self->type != GST_ROW_COLUMN_TYPE_BINARY || !append_unhexed (&self->bytes, cell)) {
    gst_row_copy_padded (
        gst_row_block_reserve (&self->bytes, cell.size), cell.bytes, cell.size);
    self->bytes->size += cell.size;
  }
  return self->type != GST_ROW_COLUMN_TYPE_JSON ||
      cell.spelling == GST_ROW_SPELLING_JSON ||
      gst_row_cell_is_json_value (cell, &self->scratch);
}

static gboolean
fail (const GstRowParquetColumn *self, GstRowCell cell, GError **error)
{
  g_autofree char *value = gst_row_cell_describe (cell);

  if (*error == NULL)
    gst_row_set_error (error, FORMAT, "%s does not fit the type %s%s.", value,
        self->title, self->needs_scale ? ", which has the places of the first rows" : "");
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
    VALUE (gint64) = (gint64) self->bytes->size;
  return TRUE;
}
