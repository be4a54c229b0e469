/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The index for a condition with bounds: a row's candidates are the ranges that meet its
 * own, in their input's order, or the reverse for match=last. */
#include <stdlib.h>

#include "expr/bounds.h"
#include "ops/join/index/range-table.h"

#define NO_ITEM G_MAXUINT32

/* A longer list is left to the thread that orders the rows, so that only one is held. */
#define MAX_POOLED_CANDIDATES 8192

/* For match, so many candidates are chosen one by one before all others are listed. */
#define MAX_CHOICES 16

static gboolean
fits (GstRowSearch *search, const GstRowIndexRequest *request)
{
  const GstRowSide build = request->build;
  GstRowBounds bounds;

  if (request->condition == NULL ||
      !gst_row_condition_find_bounds (request->condition, &bounds))
    return FALSE;
  gst_row_bounds_guess_types (&bounds, build, request->first);
  for (GstRowSide side = GST_ROW_LEFT; side <= GST_ROW_RIGHT; side++) {
    const GstRowBound *low = &bounds.by_start[side].start,
                      *high = &bounds.by_start[!side].end;
    GstRowRangeSide *own = side == build ? &search->held_ranges : &search->probe_ranges;
    GstRowKeyer **keyers = request->keyers[side]->measure_keyers;

    keyers[0] = low->keyer;
    keyers[1] = high->keyer;
    *own = (GstRowRangeSide){ { low->null_is_open, high->null_is_open },
      .is_point = low->keyer != NULL && high->keyer != NULL &&
          low->keyer->computed == NULL && high->keyer->computed == NULL &&
          gst_row_keyer_equal (low->keyer, high->keyer) };
    if (own->is_point)
      g_clear_pointer (&keyers[1], gst_row_keyer_free);
  }
  search->probe_ranges.is_strict[0] = bounds.by_start[!build].is_strict;
  search->probe_ranges.is_strict[1] = bounds.by_start[build].is_strict;
  search->is_whole = bounds.is_whole;
  return TRUE;
}

/* Goes down from the last item that starts early enough, a block of items at a time. */
typedef struct {
  const GstRowRangeTable *table;
  GstRowMeasure start; /* that an item's end must reach */
  gboolean is_exact;   /* an item that does, and is not rough, passes the condition */
  guint32 first;       /* item of the group */
  gsize next;          /* the block after the one to look at */
  guint level;
  GstRowChoice *const *choices; /* the table's, or those that match=once has left */
} Walk;

static inline Walk
start_walk (const GstRowRangeTable *table, const GstRowSearch *search,
    const GstRowLookup *lookup, const GstRowRange *range)
{
  return (Walk){ table, range->start, search->is_whole && !range->is_rough,
    ((const GstRowItemGroup *) lookup->resume)->start, lookup->position,
    .choices = table->choices };
}

static inline gboolean
has_block (const Walk *self)
{
  return self->next << (self->level * GST_ROW_FANOUT_BITS) > self->first;
}

static inline void
enter_block (Walk *self)
{
  self->level--;
  self->next *= GST_ROW_FANOUT;
}

static inline void
leave_block (Walk *self)
{
  if (--self->next > 0 && self->level == 0 &&
      self->table->reaches[self->next - 1] < self->start)
    self->next = 0;
  for (; self->next > 0 && self->next % GST_ROW_FANOUT == 0; self->next /= GST_ROW_FANOUT)
    self->level++;
}

/* The next item whose end in the levels @ends is at least @least, or NO_ITEM. */
static inline guint32
find_item (Walk *self, GstRowMeasure *const *ends, GstRowMeasure least)
{
  while (has_block (self)) {
    const guint32 block = self->next - 1;
    const gboolean reaches = ends[self->level][block] >= least;

    if (reaches && self->level > 0) {
      enter_block (self);
      continue;
    }
    leave_block (self);
    if (reaches)
      return block;
  }
  return NO_ITEM;
}

static inline guint32
find_next (Walk *self)
{
  return find_item (self, self->table->ends, self->start);
}

/* The item that match prefers of those after the rank @after, or NO_ITEM. A block whose
 * ranges all reach far enough is taken as one. */
static guint32
choose_item (Walk walk, guint32 after)
{
  GstRowChoice best = { .item = NO_ITEM, G_MAXUINT32 };

  while (has_block (&walk)) {
    const GstRowChoice *block = &walk.choices[walk.level][walk.next - 1];

    if (walk.table->ends[walk.level][walk.next - 1] >= walk.start &&
        block->rank < best.rank) {
      if (walk.level > 0 &&
          (block->least_end < walk.start || block->item < walk.first ||
              block->rank <= after)) {
        enter_block (&walk);
        continue;
      }
      if (block->rank > after)
        best = *block;
    }
    leave_block (&walk);
  }
  return best.item;
}

static inline const GstRowIndexEntry *
get_entry (const Walk *walk, guint32 item)
{
  return gst_row_item_entry (&walk->table->order.items[item]);
}

static inline gboolean
passes (const Walk *walk, guint32 item)
{
  return walk->is_exact && !gst_row_item_has_flag (&walk->table->order.items[item]);
}

/* Of several candidates that all come out, the first is known only once they are sorted.
 */
static inline void
find_first (const GstRowRangeTable *table, const GstRowSearch *search,
    const GstRowRange *range, GstRowLookup *lookup)
{
  const GstRowMatch match = search->match;
  Walk walk = start_walk (table, search, lookup, range);
  const guint32 item = match != GST_ROW_MATCH_ALL
      ? choose_item (start_walk (table, search, lookup, range), 0)
      : find_next (&walk);

  if (item == NO_ITEM)
    return;
  lookup->has_more =
      match != GST_ROW_MATCH_ALL ? !passes (&walk, item) : find_next (&walk) != NO_ITEM;
  if (match == GST_ROW_MATCH_ALL && lookup->has_more)
    return;
  gst_row_packed_prefetch (lookup->first = get_entry (&walk, item));
  lookup->verdict =
      passes (&walk, item) ? GST_ROW_VERDICT_PASSES : GST_ROW_VERDICT_UNTESTED;
}

static void
look_up_in_step (const GstRowRangeTable *self, const GstRowSearch *search,
    const GstRowKeys *keys, guint start, guint count, GstRowLookup *lookups)
{
  GstRowMeasure limits[GST_ROW_SEARCHES_IN_STEP] = { 0 };
  GstRowRange ranges[GST_ROW_SEARCHES_IN_STEP];

  for (guint i = 0; i < count; i++) {
    lookups[i] = gst_row_ordered_items_find_key (&self->order, &keys->keys[start + i]);
    ranges[i] = gst_row_range_read (&search->probe_ranges, keys, start + i);
    limits[i] = ranges[i].end;
  }
  gst_row_ordered_items_find_positions (&self->order, lookups, limits, count);
  for (guint i = 0; i < count; i++) {
    __builtin_prefetch (&self->ends[0][MAX (lookups[i].position, 1) - 1]);
    __builtin_prefetch (&self->reaches[MAX (lookups[i].position, 2) - 2]);
  }
  for (guint i = 0; i < count; i++)
    if (search->match == GST_ROW_MATCH_ONCE)
      lookups[i].has_more = lookups[i].resume != NULL;
    else if (lookups[i].resume != NULL)
      find_first (self, search, &ranges[i], &lookups[i]);
}

static void
look_up (const GstRowIndex *index, const GstRowSearch *search, const GstRowKeys *keys,
    GstRowLookup *lookups)
{
  for (guint start = 0; start < keys->n_rows; start += GST_ROW_SEARCHES_IN_STEP)
    look_up_in_step (index->table, search, keys, start,
        MIN (keys->n_rows - start, GST_ROW_SEARCHES_IN_STEP), lookups + start);
}

/* Listing */

static int
compare_numbers (const void *one, const void *other)
{
  guint32 a = ((const GstRowCandidate *) one)->number,
          b = ((const GstRowCandidate *) other)->number;

  return (a > b) - (a < b);
}

static int
compare_numbers_backward (const void *one, const void *other)
{
  return compare_numbers (other, one);
}

/* Those after the listing's rank. */
static gboolean
list_all (Walk walk, GstRowListing *listing)
{
  for (guint32 item; (item = find_next (&walk)) != NO_ITEM;) {
    const GstRowIndexEntry *entry = get_entry (&walk, item);

    if (listing->state == NULL &&
        gst_row_listing_count (listing) == MAX_POOLED_CANDIDATES)
      return FALSE;
    if (gst_row_range_rank (walk.table->match, entry->number) > listing->rank &&
        (walk.table->match != GST_ROW_MATCH_ONCE ||
            walk.choices[0][item].rank != GST_ROW_NO_CHOICE.rank))
      gst_row_listing_add (listing, entry, passes (&walk, item))->position = item;
  }
  return TRUE;
}

/* The state is a copy of the table's levels, in which an end is 0 once its item has been
 * a partner, and else at least 1. */
static void
get_unpaired_ends (
    const GstRowRangeTable *table, GstRowBlock **state, GstRowMeasure **ends)
{
  const gsize count = table->ends[table->n_levels] - table->ends[0];

  g_assert (table->n_levels <= GST_ROW_MAX_LEVELS);
  if (*state == NULL) {
    *state = gst_row_block_new (count * sizeof (GstRowMeasure));
    for (gsize i = 0; i < count; i++)
      ((GstRowMeasure *) (*state)->data)[i] = MAX (table->ends[0][i], 1);
  }
  for (guint level = 0; level <= table->n_levels; level++)
    ends[level] =
        (GstRowMeasure *) (*state)->data + (table->ends[level] - table->ends[0]);
}

static void
remove_item (GstRowMeasure *const *ends, guint n_levels, gsize item)
{
  ends[0][item] = 0;
  for (guint level = 1; level < n_levels; level++) {
    const GstRowMeasure *below = ends[level - 1] + (item & -(gsize) GST_ROW_FANOUT);
    GstRowMeasure greatest = 0;

    for (guint i = 0; i < GST_ROW_FANOUT && below + i < ends[level]; i++)
      greatest = MAX (greatest, below[i]);
    ends[level][item >>= GST_ROW_FANOUT_BITS] = greatest;
  }
}

static void
note_partner (const GstRowIndex *index, const GstRowSearch *search,
    const GstRowListing *listing, const GstRowCandidate *candidate)
{
  const GstRowRangeTable *table = index->table;
  GstRowMeasure *ends[GST_ROW_MAX_LEVELS + 1] = { NULL };

  if (search->match == GST_ROW_MATCH_ONCE) {
    GstRowChoice *choices[GST_ROW_MAX_LEVELS] = { NULL };

    gst_row_range_table_get_free_choices (table, listing->state, choices);
    gst_row_range_table_take (table, choices, candidate->position);
  }
  if (!search->needs_each_once || listing->n_listings > 1)
    return;
  get_unpaired_ends (table, listing->state, ends);
  remove_item (ends, table->n_levels, candidate->position);
}

/* Those that no row has had for a partner. */
static void
list_unpaired (Walk walk, GstRowListing *listing)
{
  GstRowMeasure *ends[GST_ROW_MAX_LEVELS + 1] = { NULL };

  get_unpaired_ends (walk.table, listing->state, ends);
  for (guint32 item; (item = find_item (&walk, ends, MAX (walk.start, 1))) != NO_ITEM;)
    if (walk.table->ends[0][item] >= walk.start)
      gst_row_listing_add (listing, get_entry (&walk, item), passes (&walk, item))
          ->position = item;
  listing->rank = listing->lookup->position;
}

/* After those, more and more of the others, until one is a partner. The listing's rank is
 * the latest. */
static void
list_paired (Walk walk, GstRowListing *listing)
{
  const guint wanted = 1U << MIN (listing->n_listings - 1, 8);
  GstRowMeasure *ends[GST_ROW_MAX_LEVELS + 1] = { NULL };

  get_unpaired_ends (walk.table, listing->state, ends);
  walk.next = listing->rank;
  listing->is_done = listing->has_partner;
  while (!listing->is_done && gst_row_listing_count (listing) < wanted) {
    listing->rank = find_next (&walk);
    listing->is_done = listing->rank == NO_ITEM;
    if (!listing->is_done && ends[0][listing->rank] == 0)
      gst_row_listing_add (
          listing, get_entry (&walk, listing->rank), passes (&walk, listing->rank));
  }
}

static gboolean
list (const GstRowIndex *index, const GstRowSearch *search, GstRowListing *listing,
    guint wanted)
{
  const GstRowRange range =
      gst_row_range_read (&search->probe_ranges, listing->keys, listing->row);
  Walk walk = start_walk (index->table, search, listing->lookup, &range);
  const GstRowIndexEntry *first = listing->lookup->first;
  GstRowChoice *free_choices[GST_ROW_MAX_LEVELS] = { NULL };

  if (search->match == GST_ROW_MATCH_ONCE) {
    if (listing->state == NULL)
      return FALSE;
    gst_row_range_table_get_free_choices (index->table, listing->state, free_choices);
    walk.choices = free_choices;
  }
  if (listing->n_listings == 0)
    listing->rank = first != NULL ? gst_row_range_rank (search->match, first->number) : 0;
  if (search->match != GST_ROW_MATCH_ALL && listing->n_listings < MAX_CHOICES) {
    const guint32 item = choose_item (walk, listing->rank);

    listing->is_done = item == NO_ITEM;
    if (item != NO_ITEM) {
      gst_row_listing_add (listing, get_entry (&walk, item), passes (&walk, item))
          ->position = item;
      listing->rank = walk.table->choices[0][item].rank;
    }
    return TRUE;
  }

  if (search->needs_each_once && listing->state == NULL)
    return FALSE;
  if (search->needs_each_once)
    (listing->n_listings == 0 ? list_unpaired : list_paired) (walk, listing);
  else if (!(listing->is_done = list_all (walk, listing)))
    return FALSE;
  qsort (listing->candidates->data, gst_row_listing_count (listing),
      sizeof (GstRowCandidate),
      search->match == GST_ROW_MATCH_LAST ? compare_numbers_backward : compare_numbers);
  return TRUE;
}

const GstRowIndexKind gst_row_range_index = {
  .fits = fits,
  .row_size = GST_ROW_ITEM_SIZE + GST_ROW_RANGE_SIZE,
  .new_table = gst_row_range_table_new,
  .add = gst_row_range_table_add,
  .measure = gst_row_range_table_measure,
  .finish = gst_row_range_table_finish,
  .free_table = gst_row_range_table_free,
  .look_up = look_up,
  .list = list,
  .note_partner = note_partner,
};
