/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Marks the bytes where JSON strings and numbers may end. Part of simd/kernels.h. */
#pragma once

#include <string.h>

static inline void
write_marks (guint8 *marks, gsize at, guint64 bits)
{
  bits = GUINT64_TO_LE (bits);
  memcpy (marks + at / 8, &bits, sizeof bits);
}

static inline void
mark_json_chunk (const GstRowJsonScan *scan, gsize at, guint64 past_end)
{
  Chunk chunk = load (scan->text + at);

  write_marks (scan->string_stops, at,
      equal_to (chunk, '"') | equal_to (chunk, '\\') | below (chunk, ' ') | past_end);
  write_marks (
      scan->non_digits, at, below (chunk, '0') | ~below (chunk, '9' + 1) | past_end);
}

static void
scan_json (const GstRowJsonScan *scan)
{
  const GstRowJsonScan in = *scan;
  gsize at = 0;

  for (; at + GST_ROW_SIMD_CHUNK <= in.size; at += GST_ROW_SIMD_CHUNK)
    mark_json_chunk (&in, at, 0);
  mark_json_chunk (&in, at, ~live_bits (in.size - at));

  for (at += GST_ROW_SIMD_CHUNK; at / 8 < GST_ROW_JSON_MARKS_SIZE (in.size);
       at += GST_ROW_SIMD_CHUNK) {
    write_marks (in.string_stops, at, G_MAXUINT64);
    write_marks (in.non_digits, at, G_MAXUINT64);
  }
}
