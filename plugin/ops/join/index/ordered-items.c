/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/join/index/ordered-items.h"

#include <stdlib.h>

#include "stream/parallel-map.h"

#define ITEMS_PER_TASK 8192
#define ITEMS_PER_SAMPLE 8

void
gst_row_ordered_items_init (GstRowOrderedItems *self)
{
  gst_row_key_table_init (&self->keys);
  self->groups = g_array_new (FALSE, FALSE, sizeof (GstRowItemGroup));
  self->added = g_array_new (FALSE, FALSE, sizeof (GstRowItem));
  self->item_groups = g_array_new (FALSE, FALSE, sizeof (guint32));
}

void
gst_row_ordered_items_clear (GstRowOrderedItems *self)
{
  gst_row_key_table_clear (&self->keys);
  g_array_unref (self->groups);
  g_array_unref (self->added);
  g_clear_pointer (&self->item_groups, g_array_unref);
  g_clear_pointer (&self->samples, gst_row_owner_unref);
}

static GstRowItemGroup *
get_group (const GstRowOrderedItems *self, guint32 number)
{
  return &g_array_index (self->groups, GstRowItemGroup, number);
}

void
gst_row_ordered_items_reserve (GstRowOrderedItems *self, guint n_more)
{
  self->items =
      (GstRowItem *) g_array_set_size (self->added, self->n_items + n_more)->data;
  g_array_set_size (self->item_groups, self->added->len);
}

void
gst_row_ordered_items_add (GstRowOrderedItems *self, const GstRowIndexEntry *entry,
    const GstRowKey *key, GstRowMeasure value, gboolean flag)
{
  guint32 number;

  if (entry->next == NULL)
    return;
  number = gst_row_key_table_add (&self->keys, key);
  if (number == self->groups->len)
    g_array_append_vals (self->groups, &(GstRowItemGroup){ entry->number }, 1);
  get_group (self, number)->end++;
  g_array_index (self->item_groups, guint32, self->n_items) = number;
  self->items[self->n_items++] = (GstRowItem){ { value >> 64, value },
    (const GstRowPacked *) ((const char *) &entry->row + flag) };
}

guint64
gst_row_ordered_items_measure (const GstRowOrderedItems *self)
{
  /* Sorting a group takes a copy of its items. */
  return gst_row_key_table_measure (&self->keys) +
      self->groups->len * sizeof (GstRowItemGroup) +
      self->n_items * (sizeof (GstRowItem) + sizeof (guint32)) +
      self->n_items / MAX (self->groups->len, 1) * sizeof (GstRowItem);
}

/* Moves each item to its group's place, without a second array. */
static void
gather_groups (GstRowOrderedItems *self)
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
sort_all_groups (GstRowOrderedItems *self, GCancellable *cancellable, GError **error)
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

gboolean
gst_row_ordered_items_finish (
    GstRowOrderedItems *self, GCancellable *cancellable, GError **error)
{
  gather_groups (self);
  if (!sort_all_groups (self, cancellable, error))
    return FALSE;
  self->samples = gst_row_block_new (
      (self->n_items / ITEMS_PER_SAMPLE + 1) * sizeof self->items->digits);
  for (gsize i = 0; i < self->n_items; i += ITEMS_PER_SAMPLE)
    gst_row_block_append (
        &self->samples, self->items[i].digits, sizeof self->items->digits);
  return TRUE;
}

/* Searching */

GstRowLookup
gst_row_ordered_items_find_key (const GstRowOrderedItems *self, const GstRowKey *key)
{
  guint32 number =
      key->is_skipped ? GST_ROW_NO_KEY : gst_row_key_table_find (&self->keys, key);
  const GstRowItemGroup *group;

  if (number == GST_ROW_NO_KEY)
    return (GstRowLookup){ .key = GST_ROW_NO_KEY };
  group = get_group (self, number);
  return (GstRowLookup){
    .key = group->number, .key_repeats = group->end - group->start > 1, .resume = group
  };
}

/* Narrows each span of the sorted @values, which are @stride bytes apart, down to the
 * first that is greater than its limit. */
G_ALWAYS_INLINE static inline void
bisect (const char *values, gsize stride, guint32 *starts, guint32 *sizes,
    const GstRowMeasure *limits, guint count)
{
  guint32 largest = 0;

  for (guint i = 0; i < count; i++)
    largest = MAX (largest, sizes[i]);
  for (; largest > 0; largest /= 2) {
    for (guint i = 0; i < count; i++) {
      const guint32 half = sizes[i] / 2;
      const guint64 *value = (const guint64 *) (values + (starts[i] + half) * stride);
      guint32 is_past;

      if (sizes[i] == 0)
        continue;
      is_past = ((GstRowMeasure) value[0] << 64 | value[1]) <= limits[i];
      starts[i] += (sizes[i] - half) & -is_past;
      sizes[i] = half;
      __builtin_prefetch (values + (starts[i] + half / 2) * stride);
    }
  }
}

static inline guint32
count_samples (guint32 n_items)
{
  return ((guint64) n_items + ITEMS_PER_SAMPLE - 1) / ITEMS_PER_SAMPLE;
}

void
gst_row_ordered_items_find_positions (const GstRowOrderedItems *self,
    GstRowLookup *lookups, const GstRowMeasure *limits, guint count)
{
  static const GstRowItemGroup no_group;
  const GstRowItem *items = self->items;
  guint32 starts[GST_ROW_SEARCHES_IN_STEP], sizes[GST_ROW_SEARCHES_IN_STEP];

  for (guint i = 0; i < count; i++) {
    const GstRowItemGroup *group =
        lookups[i].resume != NULL ? lookups[i].resume : &no_group;

    starts[i] = count_samples (group->start);
    sizes[i] = count_samples (group->end) - starts[i];
  }
  bisect (self->samples->data, sizeof items->digits, starts, sizes, limits, count);

  for (guint i = 0; i < count; i++) {
    const GstRowItemGroup *group =
        lookups[i].resume != NULL ? lookups[i].resume : &no_group;
    const gint64 greater = (gint64) starts[i] * ITEMS_PER_SAMPLE;

    starts[i] = MAX (greater - ITEMS_PER_SAMPLE + 1, group->start);
    sizes[i] = MIN (greater, group->end) - starts[i];
    gst_row_packed_prefetch (&items[starts[i]]);
  }
  bisect ((const char *) items, sizeof *items, starts, sizes, limits, count);
  for (guint i = 0; i < count; i++)
    lookups[i].position = starts[i];
}
