/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Mask primitives for CPUs that have no instruction for them. */
#pragma once

#include <glib.h>

static inline guint64
prefix_xor_by_shifts (guint64 bits)
{
  for (guint shift = 1; shift < 64; shift *= 2)
    bits ^= bits << shift;
  return bits;
}

/* Writes eight entries at a time even if fewer bits are left, since a loop over single
 * bits is often mispredicted. */
static inline void
write_positions_by_bits (guint32 *out, guint32 base, guint64 bits)
{
  do {
#pragma GCC unroll 8
    for (guint i = 0; i < 8; i++) {
      *out++ = base + (bits != 0 ? __builtin_ctzll (bits) : 64);
      bits &= bits - 1;
    }
  } while (bits != 0);
}
