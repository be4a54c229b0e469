/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/parquet/chunk-bounds.h"

#include "formats/parquet/leaf-values.h"

#define MAX_SIZE GST_ROW_PARQUET_MAX_BOUND_SIZE

enum {
  LEAST,
  GREATEST,
};

typedef enum {
  ORDER_NONE,
  ORDER_SIGNED,
  ORDER_UNSIGNED,
  ORDER_FLOAT,
  ORDER_BYTES,
  ORDER_TEXT,         /* as bytes, and a bound is UTF-8 */
  ORDER_SIGNED_BYTES, /* of one length, big-endian */
} Order;

static Order
choose_order (const GstRowParquetLeaf *leaf)
{
  const gboolean is_fixed = leaf->type == GST_ROW_PARQUET_FIXED_LEN_BYTE_ARRAY;
  g_autofree char *extension = NULL;

  switch (leaf->node->type.kind) {
    case GST_ROW_ARROW_BOOLEAN:
    case GST_ROW_ARROW_UNSIGNED:
      return ORDER_UNSIGNED;
    case GST_ROW_ARROW_SIGNED:
    case GST_ROW_ARROW_DATE:
    case GST_ROW_ARROW_TIME:
    case GST_ROW_ARROW_TIMESTAMP:
    case GST_ROW_ARROW_DURATION:
      return ORDER_SIGNED;
    case GST_ROW_ARROW_DECIMAL:
      return is_fixed ? ORDER_SIGNED_BYTES : ORDER_SIGNED;
    case GST_ROW_ARROW_FLOAT:
      return is_fixed ? ORDER_NONE : ORDER_FLOAT;
    case GST_ROW_ARROW_TEXT:
      return ORDER_TEXT;
    case GST_ROW_ARROW_UUID:
      return ORDER_BYTES;
    case GST_ROW_ARROW_BINARY:
      /* Bytes that stand for something else, such as a geometry, have no order. */
      extension = gst_row_arrow_field_dup_metadata (
          leaf->node->field, GST_ROW_ARROW_EXTENSION_KEY);
      return extension != NULL || (is_fixed && leaf->length > MAX_SIZE) ? ORDER_NONE
                                                                        : ORDER_BYTES;
    default:
      return ORDER_NONE;
  }
}

void
gst_row_parquet_bounds_init (GstRowParquetBounds *self, const GstRowParquetLeaf *leaf)
{
  *self = (GstRowParquetBounds){ choose_order (leaf),
    gst_row_parquet_leaf_get_width (leaf), .keys = { G_MAXINT64, G_MININT64 } };
}

/* Numbers */

/* Turns the sign-extended bits of a value into its key, and back. */
static inline gint64
flip (gint64 bits, Order order, guint width)
{
  const gint64 greatest = (gint64) (G_MAXUINT64 >> (65 - 8 * width));

  if (order == ORDER_UNSIGNED)
    return bits ^ ~greatest;
  return order == ORDER_FLOAT ? bits ^ (bits >> 63 & greatest) : bits;
}

G_ALWAYS_INLINE static inline void
add_numbers (GstRowParquetBounds *self, const GstRowParquetRun *values, guint width)
{
  const Order order = self->order;
  gint64 least = self->keys[LEAST], greatest = self->keys[GREATEST];

  for (gsize i = 0; i < values->count; i++) {
    gint64 key;
    gint32 narrow;

    if (width == sizeof key) {
      memcpy (&key, values->bytes + i * width, sizeof key);
    } else {
      memcpy (&narrow, values->bytes + i * width, sizeof narrow);
      key = width == 1 ? (gint8) narrow : narrow;
    }
    key = flip (key, order, width);
    least = MIN (least, key);
    greatest = MAX (greatest, key);
  }
  self->keys[LEAST] = least;
  self->keys[GREATEST] = greatest;
}

/* Returns FALSE if there is a NaN: some readers have it above all else, and others would
 * not expect it. A zero may have either sign. */
static gboolean
settle_floats (GstRowParquetBounds *self)
{
  const gint64 infinity =
      self->width == sizeof (float) ? 0x7f800000 : (gint64) 0x7ff << 52;

  if (self->keys[LEAST] == 0)
    self->keys[LEAST] = -1;
  if (self->keys[GREATEST] == -1)
    self->keys[GREATEST] = 0;
  return self->keys[LEAST] >= ~infinity && self->keys[GREATEST] <= infinity;
}

static gboolean
finish_numbers (GstRowParquetBounds *self)
{
  if (self->order == ORDER_FLOAT && !settle_floats (self))
    return FALSE;
  for (guint side = LEAST; side <= GREATEST; side++) {
    const gint64 bits = flip (self->keys[side], self->order, self->width);

    memcpy (self->bytes[side], &bits, self->width);
    self->sizes[side] = self->width;
  }
  return TRUE;
}

/* Bytes */

/* One byte past MAX_SIZE is kept, which tells that the value is longer. */
static void
challenge (
    GstRowParquetBounds *self, guint side, gint64 key, const char *bytes, gsize size)
{
  int order = (key > self->keys[side]) - (key < self->keys[side]);

  size = MIN (size, MAX_SIZE + 1);
  if (order == 0)
    order = memcmp (bytes, self->bytes[side], MIN (size, self->sizes[side]));
  if (order == 0)
    order = (int) size - self->sizes[side];
  if (self->has_values && (side == LEAST ? order >= 0 : order <= 0))
    return;
  self->keys[side] = key;
  self->sizes[side] = size;
  memcpy (self->bytes[side], bytes, size);
}

static void
add_bytes (GstRowParquetBounds *self, GstRowParquetRun values)
{
  const guint64 sign = self->order == ORDER_SIGNED_BYTES ? 0 : (guint64) 1 << 63;

  for (gsize i = 0; i < values.count; i++) {
    gsize size;
    const char *bytes = gst_row_parquet_run_get (&values, i, &size);
    const guint n_bits = MIN (size, sizeof (guint64)) * 8;
    guint64 head;
    gint64 key;

    memcpy (&head, bytes, sizeof head);
    head = GUINT64_FROM_BE (head) & ~(G_MAXUINT64 >> n_bits / 2 >> n_bits / 2);
    key = (gint64) (head ^ sign);
    if (G_UNLIKELY (key <= self->keys[LEAST]))
      challenge (self, LEAST, key, bytes, size);
    if (G_UNLIKELY (key >= self->keys[GREATEST]))
      challenge (self, GREATEST, key, bytes, size);
    self->has_values = TRUE;
  }
}

static inline gboolean
continues_character (guint8 byte)
{
  return (byte & 0xc0) == 0x80;
}

/* Cuts a bound at a character's end, and raises the last byte of the greatest. Returns
 * FALSE if no byte can be raised. */
static gboolean
shorten (GstRowParquetBounds *self, guint side)
{
  const gboolean is_text = self->order == ORDER_TEXT;
  guint8 *bytes = self->bytes[side];

  for (guint size = MAX_SIZE; size > 0; size--) {
    const guint8 last = bytes[size - 1];

    if (is_text && continues_character (bytes[size]))
      continue;
    if (side == GREATEST && (last == 0xff || (is_text && (last == 0x7f || last == 0xbf))))
      continue;
    bytes[size - 1] += side == GREATEST;
    self->sizes[side] = size;
    return TRUE;
  }
  return FALSE;
}

/* Both */

void
gst_row_parquet_bounds_add (GstRowParquetBounds *self, const GstRowParquetRun *values)
{
  if (self->order == ORDER_NONE || values->count == 0)
    return;
  if (self->order >= ORDER_BYTES)
    add_bytes (self, *values);
  else if (values->width == sizeof (gint64))
    add_numbers (self, values, sizeof (gint64));
  else if (values->width == sizeof (gint32))
    add_numbers (self, values, sizeof (gint32));
  else
    add_numbers (self, values, 1);
  self->has_values = TRUE;
}

void
gst_row_parquet_bounds_finish (GstRowParquetBounds *self, GstRowParquetChunk *chunk)
{
  GstRowParquetBound bounds[2];

  if (!self->has_values || (self->order < ORDER_BYTES && !finish_numbers (self)))
    return;
  for (guint side = LEAST; side <= GREATEST; side++) {
    const gboolean is_exact = self->sizes[side] <= MAX_SIZE;

    if (!is_exact && !shorten (self, side))
      return;
    bounds[side] = (GstRowParquetBound){ (const char *) self->bytes[side],
      self->sizes[side], is_exact };
  }
  chunk->min = bounds[LEAST];
  chunk->max = bounds[GREATEST];
}
