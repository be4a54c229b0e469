/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A radix sort from the most significant byte on. An entry's digits are 15 bytes of its
 * key and then how many bytes were left, so equal digits mean equal keys, unless the last
 * digit is HAS_MORE. */
#include "spill/radix-sort.h"

#define KEY_BYTES 15
#define N_DIGITS 16
#define HAS_MORE (KEY_BYTES + 2)

#define FEW_ENTRIES 32

/* Keys that agree for this long are compared instead, which bounds the recursion. */
#define MAX_DEPTH (4 * KEY_BYTES)

static inline void
load_digits (GstRowSortEntry *self, gint32 depth)
{
  gint32 left = self->row->key_size - depth;
  GstRowKey key =
      gst_row_key_make (gst_row_packed_text (self->row) + self->row->key_start + depth,
          MIN (left, KEY_BYTES));

  self->digits[0] = key.head[0];
  self->digits[1] = key.head[1] | MIN (left + 1, HAS_MORE);
}

void
gst_row_sort_entry_init (GstRowSortEntry *self, const GstRowPacked *row)
{
  self->row = row;
  load_digits (self, 0);
}

static inline __uint128_t
get_number (const GstRowSortEntry *self)
{
  return (__uint128_t) self->digits[0] << 64 | self->digits[1];
}

/* Ranks each entry by counting smaller ones, so that no branch depends on the keys. */
static void
sort_few (GstRowSortEntry *entries, GstRowSortEntry *spare, gsize count)
{
  guint8 ranks[FEW_ENTRIES] = { 0 };

  for (gsize i = 1; i < count; i++) {
    __uint128_t later = get_number (&entries[i]);
    guint rank = i;

    for (gsize j = 0; j < i; j++) {
      guint goes_before = later < get_number (&entries[j]);

      ranks[j] += goes_before;
      rank -= goes_before;
    }
    ranks[i] = rank;
  }
  for (gsize i = 0; i < count; i++)
    spare[ranks[i]] = entries[i];
  memcpy (entries, spare, count * sizeof *entries);
}

/* The first digit in which the entries differ, or N_DIGITS. */
static guint
find_telling_digit (const GstRowSortEntry *entries, gsize count)
{
  guint64 high = 0, low = 0;

  for (gsize i = 1; i < count; i++) {
    high |= entries[i].digits[0] ^ entries[0].digits[0];
    low |= entries[i].digits[1] ^ entries[0].digits[1];
  }
  if (high != 0)
    return __builtin_clzll (high) / 8;
  return low != 0 ? 8 + __builtin_clzll (low) / 8 : N_DIGITS;
}

void
gst_row_radix_sort_digits (GstRowSortEntry *entries, GstRowSortEntry *spare, gsize count)
{
  guint32 ends[256] = { 0 };
  guint digit, word, shift;

  if (count <= FEW_ENTRIES) {
    sort_few (entries, spare, count);
    return;
  }
  digit = find_telling_digit (entries, count);
  if (digit == N_DIGITS)
    return;
  word = digit / 8;
  shift = 56 - digit % 8 * 8;

  for (gsize i = 0; i < count; i++)
    ends[entries[i].digits[word] >> shift & 0xff]++;
  for (guint32 value = 0, start = 0; value < G_N_ELEMENTS (ends); value++) {
    guint32 size = ends[value];

    ends[value] = start;
    start += size;
  }
  for (gsize i = 0; i < count; i++)
    spare[ends[entries[i].digits[word] >> shift & 0xff]++] = entries[i];

  for (guint32 value = 0, start = 0; start < count; start = ends[value++]) {
    guint32 size = ends[value] - start;

    if (size > 1)
      gst_row_radix_sort_digits (spare + start, entries + start, size);
    if (size > 0)
      memcpy (entries + start, spare + start, size * sizeof *entries);
  }
}

static int
compare_keys (gconstpointer a, gconstpointer b, gpointer data)
{
  GstRowKey first = gst_row_packed_key (((const GstRowSortEntry *) a)->row);
  GstRowKey second = gst_row_packed_key (((const GstRowSortEntry *) b)->row);

  return gst_row_key_compare (&first, &second);
}

/* The keys agree in their first @depth bytes, and the digits hold those that follow. */
static void
sort_from (GstRowSortEntry *entries, GstRowSortEntry *spare, gsize count, gint32 depth)
{
  gst_row_radix_sort_digits (entries, spare, count);

  for (gsize start = 0, end = 1; start < count; start = end++) {
    if ((entries[start].digits[1] & 0xff) != HAS_MORE)
      continue;
    while (end < count && get_number (&entries[end]) == get_number (&entries[start]))
      end++;
    if (end - start == 1)
      continue;

    if (depth == MAX_DEPTH) {
      g_qsort_with_data (
          entries + start, end - start, sizeof *entries, compare_keys, NULL);
      continue;
    }
    for (gsize i = start; i < end; i++)
      load_digits (&entries[i], depth + KEY_BYTES);
    sort_from (entries + start, spare, end - start, depth + KEY_BYTES);
  }
}

void
gst_row_radix_sort (GstRowSortEntry *entries, GstRowSortEntry *spare, gsize count)
{
  sort_from (entries, spare, count, 0);
}
