/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/parquet/value-conversion.h"

#define SECONDS_A_DAY G_GINT64_CONSTANT (86400)
#define NANOSECONDS_A_DAY (SECONDS_A_DAY * 1000000000)
#define JULIAN_DAY_OF_1970 2440588
#define FIRST_GREGORIAN_DAY (-141427) /* 1582-10-15 */
/* The first of March in the year 0 of each calendar. */
#define JULIAN_ORIGIN (-719470)
#define GREGORIAN_ORIGIN (-719468)

typedef __int128 Wide;

static Wide
divide_down (Wide number, gint64 divisor)
{
  return number / divisor - (number % divisor < 0);
}

/* The days to add so that a date of the Julian calendar keeps its year, month and day. As
 * in Spark, a 29 February that our calendar lacks becomes 1 March. */
static gint64
find_julian_shift (Wide day)
{
  Wide year; /* which starts in March */

  if (day >= FIRST_GREGORIAN_DAY)
    return 0;
  year = divide_down (4 * (day - JULIAN_ORIGIN) + 3, 4 * 365 + 1);
  return (gint64) (GREGORIAN_ORIGIN - JULIAN_ORIGIN - divide_down (year, 100) +
      divide_down (year, 400));
}

static Wide
rebase (Wide ticks, gint64 ticks_a_day)
{
  if (ticks >= 0)
    return ticks;
  return ticks +
      (Wide) find_julian_shift (divide_down (ticks, ticks_a_day)) * ticks_a_day;
}

static gboolean
rebase_all (
    const GstRowParquetLeaf *leaf, const GstRowParquetValues *values, gpointer out)
{
  const GstRowArrowType *type = &leaf->node->type;
  const gint64 ticks_a_day =
      type->ticks * (type->kind == GST_ROW_ARROW_DATE ? 1 : SECONDS_A_DAY);
  const gint32 *days = values->data.data;
  const gint64 *ticks = values->data.data;
  gboolean overflows = FALSE;

  for (guint i = 0; i < values->n_values; i++)
    overflows |= leaf->type == GST_ROW_PARQUET_INT32
        ? __builtin_add_overflow (rebase (days[i], 1), 0, (gint32 *) out + i)
        : __builtin_add_overflow (rebase (ticks[i], ticks_a_day), 0, (gint64 *) out + i);
  return !overflows;
}

static gboolean
convert_int96 (
    const GstRowParquetLeaf *leaf, const GstRowParquetValues *values, gpointer out)
{
  Wide *to = out;
  const char *from = values->data.data;

  for (guint i = 0; i < values->n_values; i++) {
    gint64 nanosecond;
    gint32 day;

    memcpy (&nanosecond, from, sizeof nanosecond);
    memcpy (&day, from + sizeof nanosecond, sizeof day);
    from += sizeof nanosecond + sizeof day;
    to[i] = ((Wide) day - JULIAN_DAY_OF_1970) * NANOSECONDS_A_DAY + nanosecond;
    /* Spark's 64 bits of microseconds wrap around for its latest times. */
    if (to[i] < (Wide) G_MININT64 * 1000)
      to[i] += (Wide) 1000 << 64;
    if (leaf->is_julian)
      to[i] = rebase (to[i], NANOSECONDS_A_DAY);
  }
  return TRUE;
}

static gboolean
convert_decimal (const guint8 *from, gsize size, guint8 *to, gsize width)
{
  const guint8 sign = size > 0 && *from >= 0x80 ? 0xff : 0;

  for (; size > width; size--)
    if (*from++ != sign || (*from ^ sign) >= 0x80)
      return FALSE;
  memset (to, sign, width);
  for (gsize i = 0; i < size; i++)
    to[i] = from[size - 1 - i];
  return size > 0;
}

static gboolean
convert_decimals (
    const GstRowParquetLeaf *leaf, const GstRowParquetValues *values, gpointer out)
{
  const guint32 *offsets = values->offsets.data;
  const guint8 *from = values->data.data;
  const gsize width = leaf->node->type.width;

  for (gsize i = 0; i < values->n_values; i++) {
    const gsize size = leaf->type == GST_ROW_PARQUET_BYTE_ARRAY
        ? offsets[i + 1] - offsets[i]
        : leaf->length;

    if (!convert_decimal (from, size, (guint8 *) out + i * width, width))
      return FALSE;
    from += size;
  }
  return TRUE;
}

static gboolean
narrow (const GstRowParquetLeaf *leaf, const GstRowParquetValues *values, gpointer out)
{
  const GstRowArrowType *type = &leaf->node->type;
  const guint32 *from = values->data.data, range = 1U << 8 * type->width,
                bias = type->kind == GST_ROW_ARROW_SIGNED ? range / 2 : 0;
  guint32 bits = 0;

  for (guint i = 0; i < values->n_values; i++) {
    bits |= from[i] + bias;
    if (type->width == 1)
      ((guint8 *) out)[i] = from[i];
    else
      ((guint16 *) out)[i] = from[i];
  }
  return bits < range;
}

/* From unsigned months, days and milliseconds to signed ones and nanoseconds. */
static gboolean
convert_intervals (
    const GstRowParquetLeaf *leaf, const GstRowParquetValues *values, gpointer out)
{
  const guint32 *from = values->data.data;
  struct {
    guint32 months, days;
    guint64 nanoseconds;
  } *to = out;

  for (guint i = 0; i < values->n_values; i++, from += 3) {
    if ((from[0] | from[1]) > G_MAXINT32)
      return FALSE;
    to[i].months = from[0];
    to[i].days = from[1];
    to[i].nanoseconds = (guint64) from[2] * 1000000;
  }
  return TRUE;
}

typedef gboolean (*Convert) (
    const GstRowParquetLeaf *leaf, const GstRowParquetValues *values, gpointer out);

/* NULL if the plain encoding is Arrow's too. */
static Convert
choose_conversion (const GstRowParquetLeaf *leaf)
{
  const GstRowArrowType *type = &leaf->node->type;

  if (leaf->type == GST_ROW_PARQUET_INT96)
    return convert_int96;
  if (type->kind == GST_ROW_ARROW_INTERVAL)
    return convert_intervals;
  if (type->kind == GST_ROW_ARROW_DECIMAL && leaf->type >= GST_ROW_PARQUET_BYTE_ARRAY)
    return convert_decimals;
  if (leaf->type == GST_ROW_PARQUET_INT32 && type->width < sizeof (gint32))
    return narrow;
  if (leaf->is_julian &&
      (type->kind == GST_ROW_ARROW_DATE || type->kind == GST_ROW_ARROW_TIMESTAMP))
    return rebase_all;
  return NULL;
}

gboolean
gst_row_parquet_convert_values (const GstRowParquetLeaf *leaf,
    GstRowParquetValues *values, GstRowParquetScratch *scratch, GError **error)
{
  const Convert convert = choose_conversion (leaf);
  gpointer out;

  if (convert == NULL)
    return TRUE;
  out = gst_row_parquet_scratch_alloc (
      scratch, (gsize) values->n_values * leaf->node->type.width);
  if (!convert (leaf, values, out))
    return gst_row_parquet_fail_on_page (error, "a value does not fit its type");
  values->data = (GstRowParquetBuffer){ out };
  return TRUE;
}
