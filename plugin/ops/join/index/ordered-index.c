/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/join/index/ordered-index.h"

#include <stdlib.h>

#include "stream/parallel-map.h"

#define ITEMS_PER_TASK 8192

/* The two ends mirror each other: @open is the value that passes every comparison. */
static inline GstRowMeasure
read_bound (const GstRowRangeSide *side, const GstRowKeys *keys, guint row, guint which,
    GstRowRange *range, gboolean *is_misfit)
{
  const GstRowMeasure open = which == 0 ? 0 : GST_ROW_MEASURE_MAX;
  const guint bound = side->is_point ? 0 : which;
  const int outward = which == 0 ? -1 : 1;
  const GstRowKey *key;
  GstRowMeasure value;

  if (keys->measures[bound] == NULL)
    return open;
  key = &keys->measures[bound][row];
  if (key->size == GST_ROW_KEY_SIZE_NULL)
    return side->null_is_open[which] ? open : ~open;
  *is_misfit |= gst_row_key_is_misfit (key);
  value = gst_row_key_measure (key);
  if (key->size <= GST_ROW_KEY_HEAD_SIZE && !keys->measures_are_text[bound])
    return side->is_strict[which] ? value - outward : value;
  range->is_rough = TRUE;
  return value != open ? value + outward : open;
}

void
gst_row_range_read (
    GstRowRange *self, const GstRowRangeSide *side, const GstRowKeys *keys, guint row)
{
  gboolean is_misfit = FALSE;

  self->is_rough = FALSE;
  self->start = read_bound (side, keys, row, 0, self, &is_misfit);
  self->end = read_bound (side, keys, row, 1, self, &is_misfit);
  /* A value that cannot be read is left to the condition, which has the error. */
  if (is_misfit)
    *self = (GstRowRange){ 0, GST_ROW_MEASURE_MAX, TRUE };
}

GstRowOrderedIndex *
gst_row_ordered_index_new (const GstRowRangeSide *ranges, GstRowMatch match)
{
  GstRowOrderedIndex *self = g_new0 (GstRowOrderedIndex, 1);

  gst_row_key_table_init (&self->keys);
  self->groups = g_array_new (FALSE, FALSE, sizeof (GstRowItemGroup));
  self->added = g_array_new (FALSE, FALSE, sizeof (GstRowItem));
  self->item_groups = g_array_new (FALSE, FALSE, sizeof (guint32));
  self->row_ends = g_array_new (FALSE, FALSE, sizeof (GstRowMeasure));
  self->has_ranges = ranges != NULL;
  self->match = match;
  if (ranges != NULL)
    self->side = *ranges;
  return self;
}

void
gst_row_ordered_index_free (GstRowOrderedIndex *self)
{
  gst_row_key_table_clear (&self->keys);
  g_array_unref (self->groups);
  g_clear_pointer (&self->added, g_array_unref);
  g_clear_pointer (&self->item_groups, g_array_unref);
  g_clear_pointer (&self->row_ends, g_array_unref);
  for (guint level = 0; level < self->n_levels; level++)
    g_free (self->choices[level]);
  g_clear_pointer (&self->samples, gst_row_owner_unref);
  g_clear_pointer (&self->tree, gst_row_owner_unref);
  g_free (self);
}

static GstRowItemGroup *
get_group (const GstRowOrderedIndex *self, guint32 number)
{
  return &g_array_index (self->groups, GstRowItemGroup, number);
}

static guint32
join_group (GstRowOrderedIndex *self, const GstRowKey *key, GstRowIndexEntry *entry)
{
  guint32 number = gst_row_key_table_add (&self->keys, key);

  if (number == self->groups->len)
    g_array_append_vals (self->groups, &(GstRowItemGroup){ entry }, 1);
  else if (get_group (self, number)->end == 1)
    get_group (self, number)->first->next = entry;
  get_group (self, number)->end++;
  return number;
}

void
gst_row_ordered_index_add (GstRowOrderedIndex *self, const GstRowHeldRows *rows,
    const GstRowKeys *keys, guint32 first_number)
{
  guint n_items = self->n_items;
  GstRowItem *items =
      (GstRowItem *) g_array_set_size (self->added, n_items + keys->n_rows)->data;
  guint32 *groups =
      (guint32 *) g_array_set_size (self->item_groups, self->added->len)->data;
  GstRowHeldCursor cursor = { 0 };

  for (guint row = 0; row < keys->n_rows; row++) {
    GstRowIndexEntry *entry = gst_row_held_rows_next (rows, &cursor);
    GstRowRange range = { 0 };

    __builtin_prefetch ((char *) entry + 1024, 1);
    entry->number = first_number + row;
    if (self->has_ranges) {
      gst_row_range_read (&range, &self->side, keys, row);
      g_array_append_val (self->row_ends, range.end);
      self->match = range.is_rough ? GST_ROW_MATCH_ALL : self->match;
    } else if (keys->measures[0][row].is_skipped) {
      continue;
    } else {
      range.start = gst_row_key_measure (&keys->measures[0][row]);
    }
    if (keys->keys[row].is_skipped)
      continue;
    groups[n_items] = join_group (self, &keys->keys[row], entry);
    items[n_items++] = (GstRowItem){ { range.start >> 64, range.start },
      (const GstRowPacked *) ((char *) &entry->row + range.is_rough) };
  }
  self->items = items;
  self->n_items = n_items;
  g_array_set_size (self->item_groups, n_items);
}

guint64
gst_row_ordered_index_measure (const GstRowOrderedIndex *self)
{
  gsize item_size = sizeof (GstRowItem) + sizeof (guint32) +
      (self->has_ranges ? sizeof (GstRowItem) + 4 * sizeof (GstRowMeasure) : 0);

  item_size += self->match != GST_ROW_MATCH_ALL ? sizeof (GstRowChoice) : 0;
  return gst_row_key_table_measure (&self->keys) +
      self->groups->len * sizeof (GstRowItemGroup) + self->n_items * item_size;
}

/* Moves each item to its group's place, without a second array. */
static void
gather_groups (GstRowOrderedIndex *self)
{
  GstRowItem *items = self->items;
  guint32 *numbers = (guint32 *) self->item_groups->data;
  guint32 start = 0;

  /* An end counts the group's items at first, and then those that are in place. */
  for (guint32 i = 0; i < self->groups->len; i++) {
    GstRowItemGroup *group = get_group (self, i);

    group->start = start;
    start += group->end;
    group->end = group->start;
  }
  for (guint32 i = 0; i < self->groups->len; i++) {
    guint32 end =
        i + 1 < self->groups->len ? get_group (self, i + 1)->start : self->n_items;

    for (guint32 at = get_group (self, i)->end; at < end; at = get_group (self, i)->end) {
      guint32 number = numbers[at], to = get_group (self, number)->end++;
      GstRowItem item = items[at];

      __builtin_prefetch (&items[to + 3], 1);
      __builtin_prefetch (&numbers[to + 16], 1);
      items[at] = items[to];
      numbers[at] = numbers[to];
      items[to] = item;
    }
  }
  g_clear_pointer (&self->item_groups, g_array_unref);
}

static int
compare_numbers (const void *one, const void *other)
{
  guint32 a = gst_row_item_entry (one)->number, b = gst_row_item_entry (other)->number;

  return (a > b) - (a < b);
}

/* Gathering has mixed up the items, so equal ones are put in their input's order again.
 */
static void
sort_items (GstRowItem *items, gsize count, GstRowBlock **spare)
{
  gst_row_radix_sort_digits (
      items, (GstRowItem *) gst_row_block_reserve (spare, count * sizeof *items), count);
  for (gsize start = 0, end = 1; start < count; start = end++) {
    while (end < count &&
        gst_row_item_value (&items[end]) == gst_row_item_value (&items[start]))
      end++;
    if (end - start > 1)
      qsort (items + start, end - start, sizeof *items, compare_numbers);
  }
}

typedef struct {
  GstRowTask task;
  GstRowItem *items;
  const GstRowItemGroup *groups, *groups_end;
} Sorting;

static void
sort_groups (GstRowTask *task)
{
  const Sorting *self = (Sorting *) task;
  g_autoptr (GstRowBlock) spare = gst_row_block_new (0);

  for (const GstRowItemGroup *group = self->groups; group < self->groups_end; group++)
    sort_items (self->items + group->start, group->end - group->start, &spare);
}

static void
free_sorting (GstRowTask *task)
{
  g_free (task);
}

static gboolean
sort_all_groups (GstRowOrderedIndex *self, GCancellable *cancellable, GError **error)
{
  g_autoptr (GstRowMap) map = gst_row_map_new ();
  guint32 next = 0;

  while (next < self->groups->len || !gst_row_map_is_empty (map)) {
    guint32 first = next;

    if (g_cancellable_set_error_if_cancelled (cancellable, error))
      return FALSE;
    if (next == self->groups->len || !gst_row_map_has_room (map)) {
      free_sorting (gst_row_map_take (map));
      continue;
    }
    while (next < self->groups->len &&
        get_group (self, next)->start - get_group (self, first)->start < ITEMS_PER_TASK)
      next++;
    gst_row_map_add (map,
        g_memdup2 (&(Sorting){ { sort_groups, free_sorting }, self->items,
                       get_group (self, first), get_group (self, next) },
            sizeof (Sorting)));
  }
  return TRUE;
}

static void
find_reaches (GstRowOrderedIndex *self)
{
  for (guint32 i = 0; i < self->groups->len; i++) {
    GstRowMeasure reach = 0;

    for (guint32 at = get_group (self, i)->start; at < get_group (self, i)->end; at++) {
      __builtin_prefetch (self->items[MIN (at + 16, self->n_items - 1)].row);
      self->ends[0][at] = g_array_index (
          self->row_ends, GstRowMeasure, gst_row_item_entry (&self->items[at])->number);
      self->reaches[at] = reach = MAX (reach, self->ends[0][at]);
    }
  }
}

static void
make_tree (GstRowOrderedIndex *self)
{
  const gsize n_measures =
      2 * (gsize) self->n_items + self->n_items / 7 + GST_ROW_MAX_LEVELS;
  gsize count = self->n_items;

  self->tree = gst_row_block_new (
      n_measures * sizeof (GstRowMeasure) + count * sizeof (GstRowItem));
  self->reaches = memset (self->tree->data, 0, n_measures * sizeof (GstRowMeasure));
  self->ends[self->n_levels++] = self->reaches + count;
  find_reaches (self);
  g_clear_pointer (&self->row_ends, g_array_unref);
  if (count > 0)
    self->items =
        memcpy (self->reaches + n_measures, self->items, count * sizeof (GstRowItem));
  g_clear_pointer (&self->added, g_array_unref);

  for (; count > 1; count = ((count - 1) >> GST_ROW_FANOUT_BITS) + 1) {
    GstRowMeasure *below = self->ends[self->n_levels - 1];
    GstRowMeasure *level = self->ends[self->n_levels++] = below + count;

    for (gsize i = 0; i < count; i++)
      level[i >> GST_ROW_FANOUT_BITS] = MAX (level[i >> GST_ROW_FANOUT_BITS], below[i]);
  }
}

static void
stack_choices (GstRowOrderedIndex *self)
{
  gsize count = self->n_items;

  self->choices[0] = g_new0 (GstRowChoice, count);
  for (gsize i = 0; i < count; i++) {
    guint32 number = gst_row_item_entry (&self->items[i])->number;

    self->choices[0][i] = (GstRowChoice){ self->ends[0][i], i,
      self->match == GST_ROW_MATCH_FIRST ? number : G_MAXUINT32 - 1 - number };
  }
  for (guint level = 1; level < self->n_levels; level++) {
    self->choices[level] =
        g_new0 (GstRowChoice, ((count - 1) >> GST_ROW_FANOUT_BITS) + 1);
    for (gsize i = 0; i < count; i++) {
      const GstRowChoice *below = &self->choices[level - 1][i];
      GstRowChoice *block = &self->choices[level][i >> GST_ROW_FANOUT_BITS];
      gboolean is_first = i % (1 << GST_ROW_FANOUT_BITS) == 0;
      GstRowMeasure least_end =
          is_first ? below->least_end : MIN (block->least_end, below->least_end);

      if (is_first || below->rank < block->rank)
        *block = *below;
      block->least_end = least_end;
    }
    count = ((count - 1) >> GST_ROW_FANOUT_BITS) + 1;
  }
}

gboolean
gst_row_ordered_index_finish (
    GstRowOrderedIndex *self, GCancellable *cancellable, GError **error)
{
  gather_groups (self);
  if (!sort_all_groups (self, cancellable, error))
    return FALSE;
  self->samples = gst_row_block_new (
      ((self->n_items >> GST_ROW_FANOUT_BITS) + 1) * sizeof self->items->digits);
  for (gsize i = 0; i < self->n_items; i += 1 << GST_ROW_FANOUT_BITS)
    gst_row_block_append (
        &self->samples, self->items[i].digits, sizeof self->items->digits);
  if (self->has_ranges)
    make_tree (self);
  if (self->match != GST_ROW_MATCH_ALL)
    stack_choices (self);
  return TRUE;
}
