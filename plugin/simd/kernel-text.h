/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Checks UTF-8 and counts lines. Part of simd/kernels.h. */
#pragma once

/* ASCII is tested over this many bytes at once: per chunk, the branch is
 * unpredictable. */
#define ASCII_STRIDE (8 * GST_ROW_SIMD_CHUNK)

/* What a chunk's last bytes demand of the next chunk's first. */
typedef struct {
  guint64 continuations;
  guint64 narrowed; /* four bits: the last byte was E0, ED, F0 or F4 */
} Utf8State;

/* Returns the bytes that break the rules of table 3-7 in the Unicode standard. */
static inline guint64
find_utf8_faults (Utf8State *state, Chunk chunk, guint64 live)
{
  guint64 two = at_least (chunk, 0xc0) & live, three = at_least (chunk, 0xe0) & live;
  guint64 four = at_least (chunk, 0xf0) & live;
  guint64 continuations = at_least (chunk, 0x80) & ~two & live;
  guint64 from_90 = at_least (chunk, 0x90), from_a0 = at_least (chunk, 0xa0);
  guint64 e0 = equal_to (chunk, '\xe0'), ed = equal_to (chunk, '\xed');
  guint64 f0 = equal_to (chunk, '\xf0'), f4 = equal_to (chunk, '\xf4');

  guint64 misplaced =
      continuations ^ (two << 1 | three << 2 | four << 3 | state->continuations);
  guint64 bad_first = two & (~at_least (chunk, 0xc2) | at_least (chunk, 0xf5));
  guint64 bad_second = ((e0 << 1 | (state->narrowed & 1)) & ~from_a0) |
      ((ed << 1 | (state->narrowed >> 1 & 1)) & from_a0) |
      ((f0 << 1 | (state->narrowed >> 2 & 1)) & ~from_90) |
      ((f4 << 1 | state->narrowed >> 3) & from_90);

  state->continuations = two >> 63 | three >> 62 | four >> 61;
  state->narrowed = e0 >> 63 | ed >> 63 << 1 | f0 >> 63 << 2 | f4 >> 63 << 3;
  return misplaced | bad_first | (bad_second & live);
}

static inline gboolean
is_ascii_stride (const char *text)
{
  guint64 high = 0;

  for (gsize at = 0; at < ASCII_STRIDE; at += GST_ROW_SIMD_CHUNK)
    high |= at_least (load (text + at), 0x80);
  return high == 0;
}

static gboolean
is_utf8 (const char *text, gsize size)
{
  Utf8State state = { 0 };
  guint64 faults = 0;

  for (gsize start = 0; start < size; start += ASCII_STRIDE) {
    gsize end = MIN (start + ASCII_STRIDE, size);

    if (end - start == ASCII_STRIDE && state.continuations == 0 &&
        is_ascii_stride (text + start))
      continue;
    for (gsize at = start; at < end; at += GST_ROW_SIMD_CHUNK)
      faults |= find_utf8_faults (&state, load (text + at), live_bits (size - at));
  }
  return (faults | state.continuations) == 0;
}

static gsize
count_byte (const char *text, gsize size, char byte)
{
  gsize count = 0, at = 0;

  for (; at + GST_ROW_SIMD_CHUNK <= size; at += GST_ROW_SIMD_CHUNK)
    count += __builtin_popcountll (equal_to (load (text + at), byte));
  return count +
      __builtin_popcountll (equal_to (load (text + at), byte) & live_bits (size - at));
}
