/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/join/index/range-table.h"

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

GstRowRange
gst_row_range_read (const GstRowRangeSide *side, const GstRowKeys *keys, guint row)
{
  GstRowRange range = { 0 };
  gboolean is_misfit = FALSE;

  range.start = read_bound (side, keys, row, 0, &range, &is_misfit);
  range.end = read_bound (side, keys, row, 1, &range, &is_misfit);
  /* A value that cannot be read is left to the condition, which has the error. */
  return is_misfit ? (GstRowRange){ 0, GST_ROW_MEASURE_MAX, TRUE } : range;
}

gpointer
gst_row_range_table_new (const GstRowSearch *search)
{
  GstRowRangeTable *self = g_new0 (GstRowRangeTable, 1);

  gst_row_ordered_items_init (&self->order);
  self->row_ends = g_array_new (FALSE, FALSE, sizeof (GstRowMeasure));
  self->side = search->held_ranges;
  self->match = search->match;
  return self;
}

void
gst_row_range_table_free (gpointer table)
{
  GstRowRangeTable *self = table;

  gst_row_ordered_items_clear (&self->order);
  g_clear_pointer (&self->row_ends, g_array_unref);
  for (guint level = 0; level < self->n_levels; level++)
    g_free (self->choices[level]);
  g_clear_pointer (&self->tree, gst_row_owner_unref);
  g_free (self);
}

void
gst_row_range_table_add (gpointer table, const GstRowHeldRows *rows,
    const GstRowKeys *keys, guint32 first_number)
{
  GstRowRangeTable *self = table;
  GstRowHeldCursor cursor = { 0 };

  gst_row_ordered_items_reserve (&self->order, keys->n_rows);
  for (guint row = 0; row < keys->n_rows; row++) {
    GstRowIndexEntry *entry = gst_row_held_rows_next (rows, &cursor);
    const GstRowRange range = gst_row_range_read (&self->side, keys, row);

    __builtin_prefetch ((char *) entry + 1024, 1);
    entry->number = first_number + row;
    g_array_append_val (self->row_ends, range.end);
    gst_row_ordered_items_add (
        &self->order, entry, &keys->keys[row], range.start, range.is_rough);
  }
}

guint64
gst_row_range_table_measure (gconstpointer table)
{
  const GstRowRangeTable *self = table;

  return gst_row_ordered_items_measure (&self->order) +
      self->order.n_items *
      (GST_ROW_RANGE_SIZE - (self->match == GST_ROW_MATCH_ALL) * sizeof (GstRowChoice) +
          (self->match == GST_ROW_MATCH_ONCE) * sizeof (GstRowChoice));
}

static void
find_reaches (GstRowRangeTable *self)
{
  const GstRowItem *items = self->order.items;

  for (guint32 i = 0; i < self->order.groups->len; i++) {
    const GstRowItemGroup *group =
        &g_array_index (self->order.groups, GstRowItemGroup, i);
    GstRowMeasure reach = 0;

    for (guint32 at = group->start; at < group->end; at++) {
      __builtin_prefetch (items[MIN (at + 16, self->order.n_items - 1)].row);
      self->ends[0][at] = g_array_index (
          self->row_ends, GstRowMeasure, gst_row_item_entry (&items[at])->number);
      self->reaches[at] = reach = MAX (reach, self->ends[0][at]);
    }
  }
}

static void
make_tree (GstRowRangeTable *self)
{
  gsize count = self->order.n_items;
  const gsize size = (2 * count + count / (GST_ROW_FANOUT - 1) + GST_ROW_MAX_LEVELS) *
      sizeof (GstRowMeasure);

  self->tree = gst_row_block_new (size);
  self->reaches = memset (self->tree->data, 0, size);
  self->ends[self->n_levels++] = self->reaches + count;
  find_reaches (self);
  g_clear_pointer (&self->row_ends, g_array_unref);

  for (; count > 1; count = ((count - 1) >> GST_ROW_FANOUT_BITS) + 1) {
    GstRowMeasure *below = self->ends[self->n_levels - 1];
    GstRowMeasure *level = self->ends[self->n_levels++] = below + count;

    for (gsize i = 0; i < count; i++)
      level[i >> GST_ROW_FANOUT_BITS] = MAX (level[i >> GST_ROW_FANOUT_BITS], below[i]);
  }
  self->ends[self->n_levels] = self->ends[self->n_levels - 1] + count;
}

static gsize
count_blocks (const GstRowRangeTable *self, guint level)
{
  return self->ends[level + 1] - self->ends[level];
}

/* Sets a block's choice from those of the level below. */
static void
choose_for_block (
    const GstRowRangeTable *self, GstRowChoice *const *choices, guint level, gsize block)
{
  const gsize end = MIN ((block + 1) * GST_ROW_FANOUT, count_blocks (self, level - 1));
  GstRowChoice best = GST_ROW_NO_CHOICE;

  for (gsize i = block * GST_ROW_FANOUT; i < end; i++) {
    const GstRowChoice *below = &choices[level - 1][i];
    const GstRowMeasure least_end = MIN (best.least_end, below->least_end);

    if (below->rank < best.rank)
      best = *below;
    best.least_end = least_end;
  }
  choices[level][block] = best;
}

static void
stack_choices (GstRowRangeTable *self)
{
  const gsize count = self->order.n_items;

  self->choices[0] = g_new0 (GstRowChoice, count);
  for (gsize i = 0; i < count; i++) {
    guint32 number = gst_row_item_entry (&self->order.items[i])->number;

    self->choices[0][i] =
        (GstRowChoice){ self->ends[0][i], i, gst_row_range_rank (self->match, number) };
  }
  for (guint level = 1; level < self->n_levels; level++) {
    self->choices[level] = g_new0 (GstRowChoice, count_blocks (self, level));
    for (gsize block = 0; block < count_blocks (self, level); block++)
      choose_for_block (self, self->choices, level, block);
  }
}

void
gst_row_range_table_get_free_choices (
    const GstRowRangeTable *self, GstRowBlock **state, GstRowChoice **choices)
{
  if (*state == NULL) {
    *state = gst_row_block_new (
        (self->ends[self->n_levels] - self->ends[0]) * sizeof **choices);
    for (guint level = 0; level < self->n_levels; level++)
      gst_row_block_append (
          state, self->choices[level], count_blocks (self, level) * sizeof **choices);
  }
  for (guint level = 0; level < self->n_levels; level++)
    choices[level] =
        (GstRowChoice *) (*state)->data + (self->ends[level] - self->ends[0]);
}

void
gst_row_range_table_take (
    const GstRowRangeTable *self, GstRowChoice *const *choices, gsize item)
{
  choices[0][item] = GST_ROW_NO_CHOICE;
  for (guint level = 1; level < self->n_levels; level++)
    choose_for_block (self, choices, level, item >>= GST_ROW_FANOUT_BITS);
}

gboolean
gst_row_range_table_finish (GstRowIndex *index, GCancellable *cancellable, GError **error)
{
  GstRowRangeTable *self = index->table;

  if (!gst_row_ordered_items_finish (&self->order, cancellable, error))
    return FALSE;
  make_tree (self);
  if (self->match != GST_ROW_MATCH_ALL)
    stack_choices (self);
  return TRUE;
}
