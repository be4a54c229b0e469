/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/parquet/delta-decoder.h"

#include "formats/parquet/rle-decoder.h"

static gboolean
read_zigzag (GstRowDeltaDecoder *self, guint64 *value)
{
  if (!gst_row_parquet_read_varint (&self->at, self->end, value))
    return FALSE;
  *value = *value >> 1 ^ -(*value & 1);
  return TRUE;
}

gboolean
gst_row_delta_decoder_init (
    GstRowDeltaDecoder *self, const guint8 *bytes, const guint8 *end)
{
  guint64 block_size, n_miniblocks, count;

  *self = (GstRowDeltaDecoder){ bytes, end };
  /* A page of nulls may have no header. */
  if (bytes == end)
    return TRUE;
  if (!gst_row_parquet_read_varint (&self->at, end, &block_size) ||
      !gst_row_parquet_read_varint (&self->at, end, &n_miniblocks) ||
      !gst_row_parquet_read_varint (&self->at, end, &count) ||
      !read_zigzag (self, &self->value) || block_size > G_MAXINT32 ||
      count > G_MAXINT32 || n_miniblocks == 0 || n_miniblocks > block_size ||
      block_size % (8 * n_miniblocks) != 0)
    return FALSE;
  self->n_left = count;
  self->n_miniblocks = n_miniblocks;
  self->miniblock_size = block_size / n_miniblocks;
  self->is_at_first = count > 0;
  return TRUE;
}

static gboolean
start_miniblock (GstRowDeltaDecoder *self)
{
  gsize room;

  if (self->n_widths == 0) {
    if (!read_zigzag (self, &self->min_delta) ||
        self->n_miniblocks > (gsize) (self->end - self->at))
      return FALSE;
    self->widths = self->at;
    self->n_widths = self->n_miniblocks;
    self->at += self->n_miniblocks;
  }
  self->n_widths--;
  self->width = *self->widths++;
  self->n_packed = MIN (self->miniblock_size, self->n_left);
  self->packed = self->at;
  self->bit = 0;
  room = self->end - self->at;
  self->at += MIN ((guint64) self->miniblock_size / 8 * self->width, room);
  return self->width <= 64 &&
      (guint64) self->n_packed * self->width <= (guint64) room * 8;
}

static inline void
store (gpointer out, gsize index, guint width, guint64 value)
{
  if (width == sizeof (guint32))
    ((guint32 *) out)[index] = value;
  else
    ((guint64 *) out)[index] = value;
}

static void
unpack (GstRowDeltaDecoder *self, gpointer out, gsize count, guint width)
{
  const guint8 *packed = self->packed;
  const guint n_bits = self->width;
  const guint64 mask = n_bits < 64 ? (1ULL << n_bits) - 1 : G_MAXUINT64,
                min_delta = self->min_delta;
  guint64 value = self->value, bit = self->bit;

  for (gsize i = 0; i < count; i++, bit += n_bits) {
    guint64 delta = gst_row_parquet_load_bits (packed, bit);

    if (n_bits > 56)
      delta |= gst_row_parquet_load_bits (packed, bit + 32) << 32;
    value += min_delta + (delta & mask);
    store (out, i, width, value);
  }
  self->value = value;
  self->bit = bit;
}

gboolean
gst_row_delta_decoder_read (
    GstRowDeltaDecoder *self, gpointer out, gsize count, guint width)
{
  if (count > self->n_left)
    return FALSE;
  for (gsize done = 0, step; done < count; done += step) {
    if (self->is_at_first) {
      self->is_at_first = FALSE;
      store (out, 0, width, self->value);
      step = 1;
    } else {
      if (self->n_packed == 0 && !start_miniblock (self))
        return FALSE;
      step = MIN (count - done, self->n_packed);
      unpack (self, (char *) out + done * width, step, width);
      self->n_packed -= step;
    }
    self->n_left -= step;
  }
  return TRUE;
}

const guint8 *
gst_row_delta_decoder_find_end (const GstRowDeltaDecoder *self)
{
  GstRowDeltaDecoder rest = *self;

  rest.n_left -= rest.is_at_first;
  while ((rest.n_left -= rest.n_packed) > 0)
    if (!start_miniblock (&rest))
      return NULL;
  return rest.at;
}
