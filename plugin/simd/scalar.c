/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The portable variant: eight bytes at a time in ordinary words. */
#include <string.h>

#include "simd/bits.h"

#define EACH_BYTE G_GUINT64_CONSTANT (0x0101010101010101)
#define LOW_BITS (EACH_BYTE * 0x7f)

typedef const char *Chunk;

static inline Chunk
load (const char *bytes)
{
  return bytes;
}

static inline guint64
load_word (Chunk chunk, guint index)
{
  guint64 word;

  memcpy (&word, chunk + index * sizeof word, sizeof word);
  return GUINT64_FROM_LE (word);
}

/* The top bit of each byte, as eight neighbouring bits. */
static inline guint64
gather_top_bits (guint64 word)
{
  return (word & ~LOW_BITS) * G_GUINT64_CONSTANT (0x0002040810204081) >> 56;
}

static inline guint64
equal_to (Chunk chunk, char byte)
{
  guint64 bits = 0;

  for (guint i = 0; i < 8; i++) {
    guint64 difference = load_word (chunk, i) ^ EACH_BYTE * (guint8) byte;

    bits |= gather_top_bits (~(((difference & LOW_BITS) + LOW_BITS) | difference))
        << 8 * i;
  }
  return bits;
}

static inline guint64
below (Chunk chunk, char byte)
{
  guint64 bits = 0;

  for (guint i = 0; i < 8; i++) {
    guint64 word = load_word (chunk, i);

    bits |= gather_top_bits (~(((word & LOW_BITS) + EACH_BYTE * (0x80 - byte)) | word))
        << 8 * i;
  }
  return bits;
}

static inline guint64
at_least (Chunk chunk, guint8 byte)
{
  guint64 bits = 0;

  for (guint i = 0; i < 8; i++) {
    guint64 word = load_word (chunk, i);

    bits |= gather_top_bits (((word & LOW_BITS) + EACH_BYTE * (0x100 - byte)) & word)
        << 8 * i;
  }
  return bits;
}

#define prefix_xor prefix_xor_by_shifts
#define write_positions write_positions_by_bits

#include "simd/kernels.h"

const GstRowSimd gst_row_simd_scalar = { "scalar", KERNELS };
