/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/parquet/bit-encoder.h"

#include "base/cell.h"

/* Values are packed in groups of this many. */
#define GROUP 8

/* A shorter run is not worth the two headers that it costs. */
#define MIN_RUN_BITS 32

#define DELTA_BLOCK 128
#define MINIBLOCK 32
#define N_MINIBLOCKS (DELTA_BLOCK / MINIBLOCK)

typedef struct {
  char *at;
  guint64 bits;
  guint n_bits;
} Packer;

/* @width is at most 56. */
static inline void
pack (Packer *self, guint64 value, guint width)
{
  self->bits |= value << self->n_bits;
  self->n_bits += width;
  memcpy (self->at, &self->bits, sizeof self->bits);
  self->at += self->n_bits / 8;
  self->bits >>= self->n_bits & ~7U;
  self->n_bits %= 8;
}

static void
write_varint (guint64 value, GstRowBlock **out)
{
  for (; value >= 0x80; value >>= 7)
    gst_row_block_append_byte (out, (char) (value | 0x80));
  gst_row_block_append_byte (out, (char) value);
}

static void
write_zigzag (gint64 value, GstRowBlock **out)
{
  write_varint ((guint64) value << 1 ^ (guint64) (value >> 63), out);
}

static void
pack_groups (const guint16 *values, gsize n_groups, guint width, GstRowBlock **out)
{
  Packer packer = { gst_row_block_reserve (out, n_groups * width) };

  for (const guint16 *end = values + n_groups * GROUP; values < end; values += 4) {
    const guint64 low = values[0] | (guint64) values[1] << width;
    const guint64 high = values[2] | (guint64) values[3] << width;

    if (4 * width <= GST_ROW_PARQUET_MAX_DELTA_BITS) {
      pack (&packer, low | high << 2 * width, 4 * width);
    } else {
      pack (&packer, low, 2 * width);
      pack (&packer, high, 2 * width);
    }
  }
  (*out)->size += n_groups * width;
}

void
gst_row_parquet_write_bits (guint16 *values, gsize count, GstRowBlock **out)
{
  memset (values + count, 0, GROUP * sizeof *values);
  pack_groups (values, (count + GROUP - 1) / GROUP, 1, out);
}

void
gst_row_parquet_write_repeat (guint16 value, gsize count, guint width, GstRowBlock **out)
{
  write_varint (count << 1, out);
  gst_row_block_append (out, &value, (width + 7) / 8);
}

static void
write_literals (const guint16 *values, gsize count, guint width, GstRowBlock **out)
{
  const gsize n_groups = (count + GROUP - 1) / GROUP;

  if (count == 0)
    return;
  write_varint (n_groups << 1 | 1, out);
  pack_groups (values, n_groups, width, out);
}

/* Only the last literals may be fewer than a group, so a run starts where one ends. */
void
gst_row_parquet_write_hybrid (
    guint16 *values, gsize count, guint width, GstRowBlock **out)
{
  gsize start = 0, at = 0;

  memset (values + count, 0, GROUP * sizeof *values);
  while (at + GROUP <= count) {
    gsize end = at + GROUP;
    guint64 halves[2];

    memcpy (halves, values + at, sizeof halves);
    if (((halves[0] ^ halves[1]) | (halves[0] ^ halves[0] >> 16) << 16) == 0)
      while (end < count && values[end] == values[at])
        end++;
    if (end > at + GROUP && (end - at) * width >= MIN_RUN_BITS) {
      write_literals (values + start, at - start, width, out);
      gst_row_parquet_write_repeat (values[at], end - at, width, out);
      start = at = end;
    } else {
      at += GROUP;
    }
  }
  write_literals (values + start, count - start, width, out);
}

/* Returns the width. */
static guint
pack_miniblock (const guint64 *values, GstRowBlock **out)
{
  Packer packer = { gst_row_block_reserve (out, MINIBLOCK * sizeof *values) };
  guint64 all = 0;
  guint width;

  for (guint i = 0; i < MINIBLOCK; i++)
    all |= values[i];
  if (all == 0)
    return 0;
  width = g_bit_storage (all);
  if (2 * width <= GST_ROW_PARQUET_MAX_DELTA_BITS)
    for (guint i = 0; i < MINIBLOCK; i += 2)
      pack (&packer, values[i] | values[i + 1] << width, 2 * width);
  else
    for (guint i = 0; i < MINIBLOCK; i++)
      pack (&packer, values[i], width);
  (*out)->size += (gsize) width * MINIBLOCK / 8;
  return width;
}

/* The @count differences after the first of @values. */
static void
write_delta_block (const gint64 *values, guint count, GstRowBlock **out)
{
  guint64 rests[DELTA_BLOCK];
  gint64 least = G_MAXINT64;
  gsize widths;

  for (guint i = 0; i < count; i++)
    least = MIN (least, values[i + 1] - values[i]);
  for (guint i = 0; i < count; i++)
    rests[i] = values[i + 1] - values[i] - least;
  memset (rests + count, 0, (DELTA_BLOCK - count) * sizeof *rests);

  write_zigzag (least, out);
  widths = (*out)->size;
  gst_row_block_append (out, gst_row_no_bytes, N_MINIBLOCKS);
  for (gsize i = 0; i < N_MINIBLOCKS; i++) {
    const guint width = pack_miniblock (rests + i * MINIBLOCK, out);

    (*out)->data[widths + i] = (char) width;
  }
}

void
gst_row_parquet_write_deltas (const gint64 *values, gsize count, GstRowBlock **out)
{
  write_varint (DELTA_BLOCK, out);
  write_varint (N_MINIBLOCKS, out);
  write_varint (count, out);
  write_zigzag (values[0], out);
  for (gsize at = 0; at + 1 < count; at += DELTA_BLOCK)
    write_delta_block (values + at, MIN (count - 1 - at, DELTA_BLOCK), out);
}
