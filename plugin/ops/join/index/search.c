/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An index outgrows the cache, so several rows are searched for in step, and each step's
 * item is prefetched. */
#include "ops/join/index/search.h"

#include <stdlib.h>

#define IN_STEP 32
#define PREFETCHED_ROWS 24

/* Rows with more candidates than this for each row of the batch are listed one at a time.
 */
#define LISTED_PER_ROW 8
#define UNLISTED G_MAXUINT32

#define FANOUT (1 << GST_ROW_FANOUT_BITS)

typedef struct _GstRowSearch {
  GstRowStage parent;
  GstRowIndex *index;
  GstRowSearchRule rule;
} Search;

typedef struct {
  const GstRowItemGroup *group; /* or NULL */
  guint32 position;             /* of the first item past the row's value */
  guint32 first, count;         /* in the candidates */
} List;

typedef struct {
  GstRowOwner owner;
  GstRowBlock *rows; /* of List */
  GstRowBlock *candidates;
} Lists;

static const GstRowItem *
get_items (const Search *self)
{
  return self->index->order->items;
}

/* A candidate has its entry for bytes until it is filled in, by when that has been
 * loaded. */
static inline void
add_candidate (GstRowBlock **candidates, const GstRowItem *item, gboolean is_sure)
{
  GstRowCandidate *candidate =
      (GstRowCandidate *) gst_row_block_reserve (candidates, sizeof *candidate);

  candidate->record.bytes = (const char *) gst_row_item_entry (item);
  candidate->is_sure = is_sure && !gst_row_item_is_rough (item);
  gst_row_packed_prefetch (gst_row_item_entry (item));
  (*candidates)->size += sizeof *candidate;
}

static inline void
fill_in (GstRowCandidate *candidate, const GstRowIndexEntry *entry)
{
  candidate->record = gst_row_packed_record (&entry->row);
  candidate->number = entry->number;
}

static int
compare_numbers (const void *one, const void *other)
{
  guint32 a = ((const GstRowCandidate *) one)->number,
          b = ((const GstRowCandidate *) other)->number;

  return (a > b) - (a < b);
}

static void
finish_list (GstRowCandidate *candidates, gsize count)
{
  for (gsize i = 0; i < count; i++)
    fill_in (&candidates[i], (const GstRowIndexEntry *) candidates[i].record.bytes);
  if (count > 1)
    qsort (candidates, count, sizeof *candidates, compare_numbers);
}

/* As-of values */

static void
start_walk (
    GstRowSearchCursor *self, const Search *search, const List *list, GstRowMeasure at)
{
  const GstRowItem *items = get_items (search);
  GstRowDirection direction = search->rule.asof.direction;

  self->search = search;
  self->at = at;
  self->below = self->above = items + list->position;
  self->first =
      direction != GST_ROW_DIRECTION_FORWARD ? items + list->group->start : self->below;
  self->last =
      direction != GST_ROW_DIRECTION_BACKWARD ? items + list->group->end : self->above;
}

/* The first item from @low on that is past @at. */
static const GstRowItem *
skip_equal (const GstRowItem *low, const GstRowItem *high, GstRowMeasure at)
{
  while (low < high) {
    const GstRowItem *middle = low + (high - low) / 2;

    if (gst_row_item_value (middle) <= at)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static inline const GstRowItem *
step_outward (GstRowSearchCursor *self)
{
  const GstRowAsof *asof = &self->search->rule.asof;

  if (!asof->exact_matches && self->above < self->last &&
      gst_row_item_value (self->above) == self->at)
    self->above = skip_equal (self->above, self->last, self->at);
  if (self->below > self->first &&
      (self->above == self->last ||
          gst_row_asof_prefers_below (asof, gst_row_item_value (self->below - 1),
              self->at, gst_row_item_value (self->above))))
    return gst_row_asof_is_within (asof, gst_row_item_value (self->below - 1), self->at)
        ? --self->below
        : NULL;
  return self->above < self->last &&
          gst_row_asof_is_within (asof, self->at, gst_row_item_value (self->above))
      ? self->above++
      : NULL;
}

const GstRowCandidate *
gst_row_search_walk (GstRowSearchCursor *self)
{
  const GstRowItem *item = step_outward (self);

  if (item == NULL)
    return NULL;
  fill_in (&self->walked, gst_row_item_entry (item));
  return &self->walked;
}

/* Ranges */

/* Lists only the candidate that match prefers. A block whose ranges all pass is taken as
 * one. */
static void
choose_range (const GstRowOrderedIndex *order, const List *list, const GstRowRange *range,
    GstRowBlock **candidates)
{
  GstRowChoice best = { .rank = G_MAXUINT32 };
  gsize next = list->position;
  guint level = 0;

  while (next << (level * GST_ROW_FANOUT_BITS) > list->group->start) {
    const GstRowChoice *block = &order->choices[level][next - 1];

    if (order->ends[level][next - 1] >= range->start && block->rank < best.rank) {
      if (level > 0 &&
          (block->least_end < range->start || block->item < list->group->start)) {
        level--;
        next *= FANOUT;
        continue;
      }
      best = *block;
    }
    if (--next > 0 && level == 0 && order->reaches[next - 1] < range->start)
      break;
    for (; next > 0 && next % FANOUT == 0; next /= FANOUT)
      level++;
  }
  if (best.rank != G_MAXUINT32)
    add_candidate (candidates, &order->items[best.item], TRUE);
}

/* Goes down from the last item that starts early enough, and steps over each block of
 * items that all end too early. Returns FALSE once @candidates has more than @most bytes.
 */
static gboolean
list_ranges (const Search *self, const List *list, const GstRowRange *range,
    GstRowBlock **candidates, gsize most)
{
  const GstRowOrderedIndex *order = self->index->order;
  gsize next = list->position; /* the block after the one to look at */
  guint level = 0;

  /* A first or last partner is found without visiting every range that fits. */
  if (order->choices[0] != NULL && self->rule.is_whole && !range->is_rough) {
    choose_range (order, list, range, candidates);
    return TRUE;
  }
  while (next << (level * GST_ROW_FANOUT_BITS) > list->group->start) {
    if (order->ends[level][next - 1] >= range->start) {
      if (level > 0) {
        level--;
        next *= FANOUT;
        continue;
      }
      if ((*candidates)->size >= most)
        return FALSE;
      add_candidate (candidates, &get_items (self)[next - 1],
          self->rule.is_whole && !range->is_rough);
    }
    if (--next > 0 && level == 0 && order->reaches[next - 1] < range->start)
      break;
    for (; next > 0 && next % FANOUT == 0; next /= FANOUT)
      level++;
  }
  return TRUE;
}

/* Listing a batch */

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
  return ((guint64) n_items + FANOUT - 1) / FANOUT;
}

/* Sets each list's position to the first item of its group that is greater than its
 * limit. */
static void
find_positions (const Search *self, List *lists, const GstRowMeasure *limits, guint count)
{
  static const GstRowItemGroup no_group;
  const GstRowItem *items = get_items (self);
  guint32 starts[IN_STEP], sizes[IN_STEP];

  for (guint i = 0; i < count; i++) {
    const GstRowItemGroup *group = lists[i].group != NULL ? lists[i].group : &no_group;

    starts[i] = count_samples (group->start);
    sizes[i] = count_samples (group->end) - starts[i];
  }
  bisect (self->index->order->samples->data, sizeof items->digits, starts, sizes, limits,
      count);

  for (guint i = 0; i < count; i++) {
    const GstRowItemGroup *group = lists[i].group != NULL ? lists[i].group : &no_group;
    const gint64 greater = (gint64) starts[i] * FANOUT;

    starts[i] = MAX (greater - FANOUT + 1, group->start);
    sizes[i] = MIN (greater, group->end) - starts[i];
    gst_row_packed_prefetch (&items[starts[i]]);
  }
  bisect ((const char *) items, sizeof *items, starts, sizes, limits, count);
  for (guint i = 0; i < count; i++)
    lists[i].position = starts[i];
}

static void
list_closest (const Search *self, List *list, GstRowMeasure at, GstRowBlock **candidates)
{
  GstRowSearchCursor cursor;
  const GstRowItem *item;

  start_walk (&cursor, self, list, at);
  if ((item = step_outward (&cursor)) != NULL)
    add_candidate (candidates, item, TRUE);
}

static void
list_in_step (
    const Search *self, const GstRowKeys *keys, guint start, guint count, Lists *result)
{
  const GstRowOrderedIndex *order = self->index->order;
  const gsize most = keys->n_rows * sizeof (GstRowCandidate) * LISTED_PER_ROW;
  List *lists = (List *) result->rows->data + start;
  GstRowMeasure limits[IN_STEP];
  GstRowRange ranges[IN_STEP];

  for (guint i = 0; i < count; i++) {
    const GstRowKey *key = &keys->keys[start + i];
    guint32 number =
        key->is_skipped ? GST_ROW_NO_KEY : gst_row_key_table_find (&order->keys, key);

    if (order->has_ranges) {
      gst_row_range_read (&ranges[i], &self->rule.ranges, keys, start + i);
      limits[i] = ranges[i].end;
    } else {
      key = &keys->measures[0][start + i];
      number = key->is_skipped ? GST_ROW_NO_KEY : number;
      limits[i] = ranges[i].start = gst_row_key_measure (key);
      limits[i] -= !gst_row_asof_is_behind (&self->rule.asof, limits[i], limits[i]);
    }
    lists[i] = (List){ number != GST_ROW_NO_KEY
          ? &g_array_index (order->groups, GstRowItemGroup, number)
          : NULL };
  }
  find_positions (self, lists, limits, count);
  for (guint i = 0; i < count && order->has_ranges; i++) {
    __builtin_prefetch (&order->ends[0][MAX (lists[i].position, 1) - 1]);
    __builtin_prefetch (&order->reaches[MAX (lists[i].position, 2) - 2]);
  }

  for (guint i = 0; i < count; i++) {
    gsize size = result->candidates->size;
    gboolean is_listed = TRUE;

    if (lists[i].group == NULL)
      continue;
    if (order->has_ranges)
      is_listed = list_ranges (self, &lists[i], &ranges[i], &result->candidates, most);
    else if ((is_listed = self->rule.is_whole))
      list_closest (self, &lists[i], ranges[i].start, &result->candidates);
    lists[i].first = size / sizeof (GstRowCandidate);
    lists[i].count = is_listed
        ? (result->candidates->size - size) / sizeof (GstRowCandidate)
        : UNLISTED;
  }
  for (guint i = 0; i < count; i++)
    if (lists[i].count != UNLISTED)
      finish_list (
          (GstRowCandidate *) result->candidates->data + lists[i].first, lists[i].count);
}

static void
free_lists (GstRowOwner *owner)
{
  gst_row_owner_unref (((Lists *) owner)->rows);
  gst_row_owner_unref (((Lists *) owner)->candidates);
  g_free (owner);
}

static gpointer
list_batch (const GstRowStage *stage, const GstRowBatch *batch, gconstpointer input)
{
  const GstRowKeys *keys = input;
  const guint n_rows = keys->n_rows;
  Lists *result = g_new (Lists, 1);

  gst_row_owner_init (&result->owner, 0, free_lists);
  result->rows = gst_row_block_new (n_rows * sizeof (List));
  result->candidates = gst_row_block_new (n_rows * sizeof (GstRowCandidate));
  for (guint start = 0; start < n_rows; start += IN_STEP)
    list_in_step ((Search *) stage, keys, start, MIN (n_rows - start, IN_STEP), result);
  return result;
}

static void
free_search (GstRowOwner *owner)
{
  gst_row_owner_unref (((Search *) owner)->index);
  g_free (owner);
}

GstRowStage *
gst_row_search_new (GstRowIndex *index, const GstRowSearchRule *rule)
{
  Search *self = g_new (Search, 1);

  *self = (Search){ { .run = list_batch }, gst_row_owner_ref (index), *rule };
  gst_row_owner_init (&self->parent.owner, 0, free_search);
  return &self->parent;
}

/* One row */

void
gst_row_search_prefetch_marks (gconstpointer lists, const guint8 *marks, guint row)
{
  const Lists *own = lists;
  const List *list = (const List *) own->rows->data + row;

  if (list->count != 0 && list->count != UNLISTED)
    __builtin_prefetch (
        &marks[((const GstRowCandidate *) own->candidates->data)[list->first].number], 1);
}

static void
list_alone (GstRowSearchCursor *self, const Search *search, const List *list,
    const GstRowKeys *keys, guint row)
{
  GstRowRange range;
  gsize count;

  gst_row_range_read (&range, &search->rule.ranges, keys, row);
  if (self->own == NULL)
    self->own = gst_row_block_new (0);
  self->own->size = 0;
  list_ranges (search, list, &range, &self->own, G_MAXSIZE);
  count = self->own->size / sizeof (GstRowCandidate);
  finish_list ((GstRowCandidate *) self->own->data, count);
  self->next = (const GstRowCandidate *) self->own->data;
  self->end = self->next + count;
}

const GstRowIndexEntry *
gst_row_search_start (GstRowSearchCursor *self, const GstRowStage *stage,
    gconstpointer lists, const GstRowKeys *keys, guint row)
{
  const Search *search = (const Search *) stage;
  const List *list = (const List *) ((const Lists *) lists)->rows->data + row;

  __builtin_prefetch (list + PREFETCHED_ROWS);
  self->search = NULL;
  self->end = self->next =
      (const GstRowCandidate *) ((const Lists *) lists)->candidates->data + list->first;
  __builtin_prefetch (self->next + PREFETCHED_ROWS);
  if (list->count != UNLISTED)
    self->end += list->count;
  else if (search->index->order->has_ranges)
    list_alone (self, search, list, keys, row);
  else
    start_walk (self, search, list, gst_row_key_measure (&keys->measures[0][row]));
  return list->group != NULL ? list->group->first : NULL;
}

void
gst_row_search_cursor_clear (GstRowSearchCursor *self)
{
  g_clear_pointer (&self->own, gst_row_owner_unref);
}
