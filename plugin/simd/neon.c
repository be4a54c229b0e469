/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The NEON primitives for simd/kernels.h. */
#include <arm_neon.h>

#include "simd/bits.h"

/* Interleaved: byte i lies in vector i % 4, which makes masks cheap to gather. */
typedef uint8x16x4_t Chunk;

static inline Chunk
load (const char *bytes)
{
  return vld4q_u8 ((const guint8 *) bytes);
}

/* Each lane of the arguments is all ones or all zeros. */
static inline guint64
gather (uint8x16_t first, uint8x16_t second, uint8x16_t third, uint8x16_t fourth)
{
  uint8x16_t nibbles =
      vsriq_n_u8 (vsriq_n_u8 (fourth, third, 1), vsriq_n_u8 (second, first, 1), 2);
  uint8x16_t doubled = vsriq_n_u8 (nibbles, nibbles, 4);

  return vget_lane_u64 (
      vreinterpret_u64_u8 (vshrn_n_u16 (vreinterpretq_u16_u8 (doubled), 4)), 0);
}

static inline guint64
equal_to (Chunk chunk, char byte)
{
  uint8x16_t wanted = vdupq_n_u8 (byte);

  return gather (vceqq_u8 (chunk.val[0], wanted), vceqq_u8 (chunk.val[1], wanted),
      vceqq_u8 (chunk.val[2], wanted), vceqq_u8 (chunk.val[3], wanted));
}

static inline guint64
below (Chunk chunk, char byte)
{
  uint8x16_t limit = vdupq_n_u8 (byte);

  return gather (vcltq_u8 (chunk.val[0], limit), vcltq_u8 (chunk.val[1], limit),
      vcltq_u8 (chunk.val[2], limit), vcltq_u8 (chunk.val[3], limit));
}

static inline guint64
at_least (Chunk chunk, guint8 byte)
{
  uint8x16_t least = vdupq_n_u8 (byte);

  return gather (vcgeq_u8 (chunk.val[0], least), vcgeq_u8 (chunk.val[1], least),
      vcgeq_u8 (chunk.val[2], least), vcgeq_u8 (chunk.val[3], least));
}

#define prefix_xor prefix_xor_by_shifts
#define write_positions write_positions_by_bits

#include "simd/kernels.h"

const GstRowSimd gst_row_simd_neon = { "neon", KERNELS };
