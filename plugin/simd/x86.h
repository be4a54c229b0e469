/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the x86 variants share. */
#pragma once

#include <glib.h>
#include <immintrin.h>

static inline guint64
prefix_xor (guint64 bits)
{
  return _mm_cvtsi128_si64 (
      _mm_clmulepi64_si128 (_mm_cvtsi64_si128 (bits), _mm_set1_epi8 (-1), 0));
}
