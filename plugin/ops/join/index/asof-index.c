/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The index of an as-of join: a row's candidates come from the closest on. */
#include "ops/join/index/ordered-items.h"

/* Goes outward from a value, through the items from first up to last. */
typedef struct {
  const GstRowAsof *asof;
  GstRowMeasure at;
  const GstRowItem *first, *below, *above, *last;
} Walk;

static gboolean
fits (GstRowSearch *search, const GstRowIndexRequest *request)
{
  return request->is_asof;
}

static gpointer
new_table (const GstRowSearch *search)
{
  GstRowOrderedItems *self = g_new0 (GstRowOrderedItems, 1);

  gst_row_ordered_items_init (self);
  return self;
}

static void
free_table (gpointer table)
{
  gst_row_ordered_items_clear (table);
  g_free (table);
}

static void
add (gpointer table, const GstRowHeldRows *rows, const GstRowKeys *keys,
    guint32 first_number)
{
  GstRowHeldCursor cursor = { 0 };

  gst_row_ordered_items_reserve (table, keys->n_rows);
  for (guint row = 0; row < keys->n_rows; row++) {
    GstRowIndexEntry *entry = gst_row_held_rows_next (rows, &cursor);

    __builtin_prefetch ((char *) entry + 1024, 1);
    entry->number = first_number + row;
    if (!keys->measures[0][row].is_skipped)
      gst_row_ordered_items_add (table, entry, &keys->keys[row],
          gst_row_key_measure (&keys->measures[0][row]), FALSE);
  }
}

static guint64
measure (gconstpointer table)
{
  return gst_row_ordered_items_measure (table);
}

static gboolean
finish (GstRowIndex *index, GCancellable *cancellable, GError **error)
{
  return gst_row_ordered_items_finish (index->table, cancellable, error);
}

static inline Walk
start_walk (const GstRowOrderedItems *self, const GstRowAsof *asof,
    const GstRowLookup *lookup, const GstRowKey *value)
{
  const GstRowItemGroup *group = lookup->resume;
  const GstRowItem *start = self->items + lookup->position;

  return (Walk){ asof, gst_row_key_measure (value),
    asof->direction != GST_ROW_DIRECTION_FORWARD ? self->items + group->start : start,
    start, start,
    asof->direction != GST_ROW_DIRECTION_BACKWARD ? self->items + group->end : start };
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
step_outward (Walk *self)
{
  const GstRowAsof *asof = self->asof;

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

static void
look_up_in_step (const GstRowOrderedItems *self, const GstRowSearch *search,
    const GstRowKeys *keys, guint start, guint count, GstRowLookup *lookups)
{
  const GstRowKey *values = keys->measures[0] + start;
  GstRowMeasure limits[GST_ROW_SEARCHES_IN_STEP] = { 0 };

  for (guint i = 0; i < count; i++) {
    lookups[i] = gst_row_ordered_items_find_key (
        self, values[i].is_skipped ? &values[i] : &keys->keys[start + i]);
    limits[i] = gst_row_key_measure (&values[i]);
    limits[i] -= !gst_row_asof_is_behind (&search->asof, limits[i], limits[i]);
  }
  gst_row_ordered_items_find_positions (self, lookups, limits, count);

  for (guint i = 0; i < count; i++) {
    const GstRowItem *closest;
    Walk walk;

    if (lookups[i].resume == NULL)
      continue;
    walk = start_walk (self, &search->asof, &lookups[i], &values[i]);
    if ((closest = step_outward (&walk)) == NULL)
      continue;
    gst_row_packed_prefetch (lookups[i].first = gst_row_item_entry (closest));
    lookups[i].verdict =
        search->is_whole ? GST_ROW_VERDICT_PASSES : GST_ROW_VERDICT_UNTESTED;
    lookups[i].has_more = !search->is_whole;
  }
}

static void
look_up (const GstRowIndex *index, const GstRowSearch *search, const GstRowKeys *keys,
    GstRowLookup *lookups)
{
  for (guint start = 0; start < keys->n_rows; start += GST_ROW_SEARCHES_IN_STEP)
    look_up_in_step (index->table, search, keys, start,
        MIN (keys->n_rows - start, GST_ROW_SEARCHES_IN_STEP), lookups + start);
}

static gboolean
list (const GstRowIndex *index, const GstRowSearch *search, GstRowListing *listing,
    guint wanted)
{
  Walk walk = start_walk (index->table, &search->asof, listing->lookup,
      &listing->keys->measures[0][listing->row]);
  const GstRowItem *item;

  if (listing->n_listings == 0) {
    step_outward (&walk);
  } else {
    walk.below = listing->places[0];
    walk.above = listing->places[1];
  }
  for (; wanted > 0 && (item = step_outward (&walk)) != NULL; wanted--)
    gst_row_listing_add (listing, gst_row_item_entry (item), FALSE);
  listing->is_done = wanted > 0;
  listing->places[0] = walk.below;
  listing->places[1] = walk.above;
  return TRUE;
}

static gboolean
prefers_later (const GstRowSearch *search, GstRowMeasure own, GstRowMeasure earlier,
    GstRowMeasure later)
{
  const gboolean is_behind = gst_row_asof_is_behind (&search->asof, later, own);

  if (is_behind == gst_row_asof_is_behind (&search->asof, earlier, own))
    return is_behind ? later >= earlier : later < earlier;
  return is_behind ? gst_row_asof_prefers_below (&search->asof, later, own, earlier)
                   : !gst_row_asof_prefers_below (&search->asof, earlier, own, later);
}

const GstRowIndexKind gst_row_asof_index = {
  .fits = fits,
  .row_size = GST_ROW_ITEM_SIZE,
  .new_table = new_table,
  .add = add,
  .measure = measure,
  .finish = finish,
  .free_table = free_table,
  .look_up = look_up,
  .list = list,
  .prefers_later = prefers_later,
};
