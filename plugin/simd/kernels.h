/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The algorithms, on masks with a bit for each of 64 bytes. A CPU's file defines these
 * primitives, includes this file and lists KERNELS in its GstRowSimd:
 *
 *   Chunk load (const char *bytes)
 *   guint64 equal_to (Chunk chunk, char byte)
 *   guint64 below (Chunk chunk, char byte)         unsigned, for an ASCII byte
 *   guint64 at_least (Chunk chunk, guint8 byte)    for a byte from 0x80 on
 *   guint64 prefix_xor (guint64 bits)              each bit xor all below it
 *   void write_positions (guint32 *out, guint32 base, guint64 bits)
 *                                                  may write up to 64 entries
 */
#pragma once

#include "simd/variants.h"

/* The bits of the bytes that belong to the text, when @left of them remain. */
static inline guint64
live_bits (gsize left)
{
  return left >= GST_ROW_SIMD_CHUNK ? G_MAXUINT64 : (G_GUINT64_CONSTANT (1) << left) - 1;
}

#include "simd/kernel-csv.h"
#include "simd/kernel-json.h"
#include "simd/kernel-text.h"

#define KERNELS \
  .scan_csv = scan_csv, .scan_json = scan_json, .is_utf8 = is_utf8, \
  .count_byte = count_byte
