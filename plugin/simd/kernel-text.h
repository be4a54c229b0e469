/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Checks UTF-8 and counts lines. Part of simd/kernels.h. */
#pragma once

#define UTF8_STRIDE (64 * GST_ROW_SIMD_CHUNK)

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

/* A bit for each chunk that is not all ASCII. A branch on each would be unpredictable. */
static inline guint64
find_other_chunks (const char *text, gsize size)
{
  guint64 found = 0;

  for (gsize i = 0; i * GST_ROW_SIMD_CHUNK < size; i++)
    found |= (guint64) (at_least (load (text + i * GST_ROW_SIMD_CHUNK), 0x80) != 0) << i;
  return found;
}

static gboolean
is_utf8 (const char *text, gsize size)
{
  Utf8State state = { 0 };
  guint64 faults = 0;
  gsize next = 0;

  for (gsize start = 0; start < size; start += UTF8_STRIDE) {
    guint64 others = find_other_chunks (text + start, MIN (size - start, UTF8_STRIDE));

    for (; others != 0; others &= others - 1) {
      gsize at = start + (gsize) __builtin_ctzll (others) * GST_ROW_SIMD_CHUNK;

      /* ASCII that was stepped over continues no character. */
      faults |= state.continuations & -(guint64) (at != next);
      faults |= find_utf8_faults (&state, load (text + at), live_bits (size - at));
      next = at + GST_ROW_SIMD_CHUNK;
    }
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
