/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/parquet/rle-decoder.h"

#define GROUP 8 /* packed numbers come in such groups */

gboolean
gst_row_parquet_read_varint (const guint8 **at, const guint8 *end, guint64 *value)
{
  *value = 0;
  for (guint shift = 0; shift < 64 && *at < end; shift += 7) {
    const guint8 byte = *(*at)++;

    *value |= (guint64) (byte & 0x7f) << shift;
    if (byte < 0x80)
      return TRUE;
  }
  return FALSE;
}

void
gst_row_rle_decoder_init (
    GstRowRleDecoder *self, const guint8 *bytes, gsize size, guint width)
{
  *self = (GstRowRleDecoder){ bytes, bytes + size, .width = width };
}

void
gst_row_rle_decoder_init_packed (GstRowRleDecoder *self, const guint8 *bytes, gsize size,
    guint width, gboolean is_msb_first)
{
  *self = (GstRowRleDecoder){ bytes + size, bytes + size, bytes,
    .n_left = (guint64) size * 8 / width, .width = width, .is_msb_first = is_msb_first };
}

static gboolean
start_run (GstRowRleDecoder *self)
{
  guint64 header, size;

  if (!gst_row_parquet_read_varint (&self->at, self->end, &header) ||
      header > G_MAXUINT32)
    return FALSE;
  self->n_left = header >> 1;
  self->packed = NULL;
  self->value = 0;
  if ((header & 1) == 0) {
    size = (self->width + 7) / 8;
    if (size > (gsize) (self->end - self->at))
      return FALSE;
    self->value = gst_row_parquet_load_bits (self->at, 0) & ((1ULL << 8 * size) - 1);
  } else if (self->width == 0) {
    size = 0;
    self->n_left *= GROUP;
  } else {
    /* Some writers leave out the end of the last group. */
    size = MIN (self->n_left * self->width, (gsize) (self->end - self->at));
    self->n_left = size * 8 / self->width;
    self->packed = self->at;
    self->bit = 0;
  }
  self->at += size;
  return TRUE;
}

/* With a constant @width, the shifts and offsets of a group are constants. */
static inline __attribute__ ((always_inline)) void
unpack_groups (const guint8 *bytes, guint32 *out, gsize n_groups, guint width)
{
  for (gsize i = 0; i < n_groups; i++, bytes += width, out += GROUP) {
#pragma GCC unroll 8
    for (guint k = 0; k < GROUP; k++)
      out[k] =
          gst_row_parquet_load_bits (bytes, (guint64) k * width) & ((1ULL << width) - 1);
  }
}

#define CASE(width) \
  case width: \
    unpack_groups (bytes, out, n_groups, width); \
    break;
#define FOUR_CASES(first) \
  CASE (first) CASE ((first) + 1) CASE ((first) + 2) CASE ((first) + 3)

static void
unpack_whole_groups (const guint8 *bytes, guint32 *out, gsize n_groups, guint width)
{
  switch (width) {
    FOUR_CASES (1)
    FOUR_CASES (5)
    FOUR_CASES (9)
    FOUR_CASES (13)
    default:
      unpack_groups (bytes, out, n_groups, width);
  }
}

static guint32
unpack_one (GstRowRleDecoder *self)
{
  const guint64 bit = self->bit;
  guint64 word;

  self->bit += self->width;
  if (!self->is_msb_first)
    return gst_row_parquet_load_bits (self->packed, bit) & ((1ULL << self->width) - 1);
  memcpy (&word, self->packed + bit / 8, sizeof word);
  return GUINT64_FROM_BE (word) << bit % 8 >> (64 - self->width);
}

static void
unpack (GstRowRleDecoder *self, guint32 *out, gsize count)
{
  gsize i = 0, n_groups;

  while (i < count && (self->bit % 8 != 0 || self->is_msb_first))
    out[i++] = unpack_one (self);
  n_groups = (count - i) / GROUP;
  unpack_whole_groups (self->packed + self->bit / 8, out + i, n_groups, self->width);
  self->bit += n_groups * GROUP * self->width;
  for (i += n_groups * GROUP; i < count; i++)
    out[i] = unpack_one (self);
}

gboolean
gst_row_rle_decoder_read (GstRowRleDecoder *self, guint32 *out, gsize count, guint32 max)
{
  guint32 is_bad = 0;

  for (gsize done = 0, step; done < count; done += step) {
    if (self->n_left == 0 && !start_run (self))
      return FALSE;
    step = MIN (count - done, self->n_left);
    self->n_left -= step;
    if (self->packed != NULL) {
      unpack (self, out + done, step);
    } else {
      const guint32 value = self->value;

      for (gsize i = 0; i < step; i++)
        out[done + i] = value;
    }
  }
  for (gsize i = 0; i < count; i++)
    is_bad |= out[i] > max;
  return !is_bad;
}

gboolean
gst_row_rle_decoder_skip_run (GstRowRleDecoder *self, guint32 value, gsize count)
{
  GstRowRleDecoder after = *self;

  if ((after.n_left == 0 && !start_run (&after)) || after.packed != NULL ||
      after.value != value || after.n_left < count)
    return FALSE;
  after.n_left -= count;
  *self = after;
  return TRUE;
}
