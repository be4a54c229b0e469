/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads Parquet's hybrid of repeated and bit-packed numbers: levels, booleans and a
 * dictionary's indices. All bytes lie in a block, whose padding is read. */
#pragma once

#include "base/block.h"

/* A copy reads on by itself. */
typedef struct {
  const guint8 *at, *end; /* the runs after this one */
  const guint8 *packed;   /* NULL in a run of @value */
  guint64 bit;            /* of the next packed number */
  guint64 n_left;         /* in this run */
  guint32 value;
  guint8 width;
  guint8 is_msb_first; /* the old encoding BIT_PACKED */
} GstRowRleDecoder;

/* @width is at most 32. */
void gst_row_rle_decoder_init (
    GstRowRleDecoder *self, const guint8 *bytes, gsize size, guint width);

/* For bytes that are one packed run, without its header. */
void gst_row_rle_decoder_init_packed (GstRowRleDecoder *self, const guint8 *bytes,
    gsize size, guint width, gboolean is_msb_first);

/* Fails if there are fewer numbers, or one is greater than @max. */
gboolean gst_row_rle_decoder_read (
    GstRowRleDecoder *self, guint32 *out, gsize count, guint32 max);

/* Skips @count numbers, but only if they are in one run of @value. */
gboolean gst_row_rle_decoder_skip_run (
    GstRowRleDecoder *self, guint32 value, gsize count);

/* An unsigned LEB128 number. */
gboolean gst_row_parquet_read_varint (
    const guint8 **at, const guint8 *end, guint64 *value);

/* At least 57 bits, from the bit @bit on. */
static inline guint64
gst_row_parquet_load_bits (const guint8 *bytes, guint64 bit)
{
  guint64 word;

  memcpy (&word, bytes + bit / 8, sizeof word);
  return GUINT64_FROM_LE (word) >> bit % 8;
}
