/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/parquet/plain-encoder.h"

#include "formats/parquet/leaf-values.h"
#include "value/interval.h"

#define MILLISECOND 1000000 /* in nanoseconds */

#define SLOT(index) (slots != NULL ? slots[index] : (index))

G_ALWAYS_INLINE static inline void
gather (char *to, const char *from, const guint32 *slots, gsize count, gsize width)
{
  for (gsize i = 0; i < count; i++)
    memcpy (to + i * width, from + slots[i] * width, width);
}

static void
copy_fixed (char *to, const char *from, const guint32 *slots, gsize count, gsize width)
{
  if (slots == NULL)
    memcpy (to, from, count * width);
  else if (width == sizeof (guint32))
    gather (to, from, slots, count, sizeof (guint32));
  else if (width == sizeof (guint64))
    gather (to, from, slots, count, sizeof (guint64));
  else
    gather (to, from, slots, count, width);
}

static inline gint32
widen (const GstRowArrowType *type, const void *values, gsize slot)
{
  if (type->kind == GST_ROW_ARROW_SIGNED)
    return type->width == 1 ? ((const gint8 *) values)[slot]
                            : ((const gint16 *) values)[slot];
  return type->width == 1 ? ((const guint8 *) values)[slot]
                          : ((const guint16 *) values)[slot];
}

/* Sets the months, days and milliseconds. Returns FALSE if they cannot say the same. */
static gboolean
split_interval (const void *values, gsize slot, guint32 parts[3])
{
  const GstRowInterval interval = ((const GstRowInterval *) values)[slot];

  parts[0] = interval.months;
  parts[1] = interval.days;
  parts[2] = interval.nanoseconds / MILLISECOND;
  return interval.months >= 0 && interval.days >= 0 &&
      (gint64) parts[2] * MILLISECOND == interval.nanoseconds;
}

gboolean
gst_row_parquet_value_fits (
    const GstRowParquetNode *node, const ArrowArray *array, gsize slot)
{
  return node->type.kind != GST_ROW_ARROW_INTERVAL ||
      split_interval (array->buffers[1], slot, (guint32[3]){ 0 });
}

void
gst_row_parquet_write_plain (const GstRowParquetLeaf *leaf, const ArrowArray *array,
    const guint32 *slots, gsize count, char *to)
{
  const GstRowArrowType *type = &leaf->node->type;
  const gsize width = gst_row_parquet_leaf_get_width (leaf);
  const char *from = count > 0 ? array->buffers[1] : "";

  if (leaf->type == GST_ROW_PARQUET_BOOLEAN)
    for (gsize i = 0; i < count; i++)
      to[i] = (char) gst_row_parquet_get_bit (from, SLOT (i));
  else if (type->kind == GST_ROW_ARROW_DECIMAL &&
      leaf->type == GST_ROW_PARQUET_FIXED_LEN_BYTE_ARRAY)
    for (gsize i = 0; i < count; i++)
      for (gsize byte = 0; byte < width; byte++) /* big-endian */
        *to++ = from[SLOT (i) * type->width + width - 1 - byte];
  else if (type->kind == GST_ROW_ARROW_INTERVAL)
    for (gsize i = 0; i < count; i++)
      split_interval (from, SLOT (i), (guint32 *) (to + i * width));
  else if (type->width < width)
    for (gsize i = 0; i < count; i++)
      ((gint32 *) to)[i] = widen (type, from, SLOT (i));
  else
    copy_fixed (to, from, slots, count, width);
}
