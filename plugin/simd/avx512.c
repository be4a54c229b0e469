/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The AVX-512 primitives for simd/kernels.h. */
#include "simd/x86.h"

typedef __m512i Chunk;

static inline Chunk
load (const char *bytes)
{
  return _mm512_loadu_si512 (bytes);
}

static inline guint64
equal_to (Chunk chunk, char byte)
{
  return _mm512_cmpeq_epi8_mask (chunk, _mm512_set1_epi8 (byte));
}

static inline guint64
below (Chunk chunk, char byte)
{
  return _mm512_cmplt_epu8_mask (chunk, _mm512_set1_epi8 (byte));
}

static inline guint64
at_least (Chunk chunk, guint8 byte)
{
  return _mm512_cmpge_epu8_mask (chunk, _mm512_set1_epi8 ((char) byte));
}

static inline void
write_positions (guint32 *out, guint32 base, guint64 bits)
{
  const __m512i positions = _mm512_set_epi64 (0x3f3e3d3c3b3a3938, 0x3736353433323130,
      0x2f2e2d2c2b2a2928, 0x2726252423222120, 0x1f1e1d1c1b1a1918, 0x1716151413121110,
      0x0f0e0d0c0b0a0908, 0x0706050403020100);
  __m512i found = _mm512_maskz_compress_epi8 (bits, positions);
  const guint32 *end = out + __builtin_popcountll (bits);

  do {
    __m512i sixteen = _mm512_cvtepu8_epi32 (_mm512_castsi512_si128 (found));

    _mm512_storeu_si512 (out, _mm512_add_epi32 (sixteen, _mm512_set1_epi32 (base)));
    found = _mm512_alignr_epi32 (found, found, 4);
    out += 16;
  } while (out < end);
}

#include "simd/kernels.h"

const GstRowSimd gst_row_simd_avx512 = { "avx512", .has_avx512 = TRUE, KERNELS };
