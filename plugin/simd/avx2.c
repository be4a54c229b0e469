/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The AVX2 primitives for simd/kernels.h. */
#include "simd/bits.h"
#include "simd/x86.h"

typedef struct {
  __m256i low, high;
} Chunk;

static inline Chunk
load (const char *bytes)
{
  const __m256i *halves = (const __m256i *) bytes;

  return (Chunk){ _mm256_loadu_si256 (halves), _mm256_loadu_si256 (halves + 1) };
}

static inline guint64
top_bits (__m256i low, __m256i high)
{
  return (guint32) _mm256_movemask_epi8 (low) |
      (guint64) _mm256_movemask_epi8 (high) << 32;
}

static inline guint64
equal_to (Chunk chunk, char byte)
{
  __m256i wanted = _mm256_set1_epi8 (byte);

  return top_bits (
      _mm256_cmpeq_epi8 (chunk.low, wanted), _mm256_cmpeq_epi8 (chunk.high, wanted));
}

static inline guint64
below (Chunk chunk, char byte)
{
  __m256i lack = _mm256_set1_epi8 ((char) (0x80 - byte));

  return ~top_bits (
      _mm256_adds_epu8 (chunk.low, lack), _mm256_adds_epu8 (chunk.high, lack));
}

static inline guint64
at_least (Chunk chunk, guint8 byte)
{
  __m256i excess = _mm256_set1_epi8 ((char) (byte - 0x80));

  return top_bits (
      _mm256_subs_epu8 (chunk.low, excess), _mm256_subs_epu8 (chunk.high, excess));
}

#define write_positions write_positions_by_bits

#include "simd/kernels.h"

const GstRowSimd gst_row_simd_avx2 = { "avx2", KERNELS };
