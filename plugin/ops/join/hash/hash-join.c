/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The hash join: holds the build side in an index, and streams the other, the probe side.
 *
 * start    read the probe side's columns, so that a wrong name fails before the build
 * build    fill the index; if it outgrows the budget, or rows pair in order, sort
 *          both sides and merge instead
 * probe    give each probe row's pairs, and the row alone if the join's kind wants that
 * sweep    give the build rows that the join's kind wants alone, as a right join does
 *
 * For an as-of join, or a condition with bounds, the index is an ordered one. If ranges
 * outgrow the budget, all this is done once for each part of the build side.
 */
#include "base/error.h"
#include "ops/join/hash/hash-matcher.h"
#include "ops/join/merge/merge-matcher.h"

/* With fewer rows a key, testing all its pairs after a sort is quicker than several
 * passes. */
#define MIN_ROWS_PER_KEY_FOR_PASSES 64

static GstRowStep start (GstRowHash *self, GstRowJoiner *joiner, GError **error);

/* Gives both inputs back the rows that were read. */
static void
undo_reading (GstRowHash *self, GstRowJoiner *joiner)
{
  GstRowJoinSide *built = &joiner->sides[self->build];

  built->input =
      gst_row_held_rows_dissolve (self->index->rows, self->index->head, built->input);
  g_clear_pointer (&self->index, gst_row_owner_unref);
  if (self->batch != NULL)
    gst_row_stream_put_back (
        joiner->sides[self->probe].input, g_steal_pointer (&self->batch));
  joiner->stats.has_spilled = TRUE;
}

static GstRowStep
go_on_in_passes (GstRowHash *self, GstRowJoiner *joiner, GError **error)
{
  undo_reading (self, joiner);
  self->passes = gst_row_passes_new (joiner, self->build, error);
  return self->passes != NULL ? GST_ROW_STEP_GO_ON : GST_ROW_STEP_ERROR;
}

static GstRowStep
start_next_pass (GstRowHash *self, GstRowJoiner *joiner)
{
  if (gst_row_joiner_count_output (joiner) > 0)
    return GST_ROW_STEP_PAUSE;
  g_clear_pointer (&self->lookup, gst_row_owner_unref);
  g_clear_pointer (&self->index, gst_row_owner_unref);
  g_clear_pointer (&self->marks, g_free);
  self->swept = (GstRowHeldCursor){ 0 };
  self->n_tests = joiner->stats.sides[self->probe].n_read = 0;
  joiner->stats.sides[self->probe].n_blank_keys = 0;
  joiner->counts_keys = FALSE;
  gst_row_passes_next (self->passes, joiner);
  self->state = start;
  return GST_ROW_STEP_GO_ON;
}

/* The index has outgrown the budget: sorts both sides, replaces this matcher with a merge
 * matcher, and frees @self. */
static GstRowStep
go_on_by_sorting (GstRowHash *self, GstRowJoiner *joiner, GError **error)
{
  GstRowBudget eighth = gst_row_budget_divide (joiner->budget, 8);
  GstRowJoinSide *built = &joiner->sides[self->build];
  GstRowBatch *first;

  undo_reading (self, joiner);
  for (guint i = 0; i < 4 && self->has_ranges; i++)
    g_clear_pointer (
        &joiner->sides[i / 2].keyer->measure_keyers[i % 2], gst_row_keyer_free);
  gst_row_joiner_sort_inputs (joiner);
  joiner->awaits_key_types = FALSE;
  joiner->matcher = gst_row_merge_matcher_new (
      joiner, GST_ROW_CHECK_ORDER_ALL, GST_ROW_ASOF_ORDER_KEY, eighth);
  self->parent.free (&self->parent);

  /* The index's rows fill the budget, so sort them, and free the index, before the other
   * side. */
  first = gst_row_stream_next (built->input, 1, joiner->cancellable, error);
  if (first != NULL)
    gst_row_stream_put_back (built->input, first);
  return *error == NULL ? GST_ROW_STEP_GO_ON : GST_ROW_STEP_ERROR;
}

/* Has each side's keyer read the bounds in the condition too, if there are any. With
 * validate, one side has a row a key, so that testing all pairs is no dearer. */
static void
find_ranges (GstRowHash *self, GstRowJoiner *joiner, const GstRowBatch *batch)
{
  GstRowBounds bounds;

  if (joiner->condition == NULL || joiner->sides[self->probe].schema == NULL ||
      joiner->sides[GST_ROW_LEFT].must_be_unique ||
      joiner->sides[GST_ROW_RIGHT].must_be_unique ||
      !gst_row_condition_find_bounds (joiner->condition, &bounds))
    return;
  gst_row_bounds_guess_types (&bounds, self->build, batch);
  self->has_ranges = TRUE;
  for (GstRowSide side = GST_ROW_LEFT; side <= GST_ROW_RIGHT; side++) {
    const GstRowBound *low = &bounds.by_start[side].start,
                      *high = &bounds.by_start[!side].end;
    GstRowKeyer **measure_keyers = joiner->sides[side].keyer->measure_keyers;

    measure_keyers[0] = low->keyer;
    measure_keyers[1] = high->keyer;
    self->ranges[side] = (GstRowRangeSide){ { low->null_is_open, high->null_is_open },
      .is_point = low->keyer != NULL && high->keyer != NULL &&
          low->keyer->computed == NULL && high->keyer->computed == NULL &&
          gst_row_keyer_equal (low->keyer, high->keyer) };
    if (self->ranges[side].is_point)
      g_clear_pointer (&measure_keyers[1], gst_row_keyer_free);
  }
  self->ranges[self->probe].is_strict[0] = bounds.by_start[self->probe].is_strict;
  self->ranges[self->probe].is_strict[1] = bounds.by_start[self->build].is_strict;
  self->rule = (GstRowSearchRule){ .ranges = self->ranges[self->probe],
    .is_whole = bounds.is_whole };
}

/* With the build side's first batch, both sides' columns are known. */
static gboolean
choose_index (
    GstRowHash *self, GstRowJoiner *joiner, const GstRowBatch *batch, GError **error)
{
  GArray *columns = gst_row_joiner_list_few_used_columns (joiner, self->build);

  if (columns != NULL) {
    gst_row_owner_unref (self->index->packer);
    self->index->packer = gst_row_packer_new (joiner->budget.limit, columns);
  }
  if (joiner->is_asof) {
    self->index->order = gst_row_ordered_index_new (NULL, GST_ROW_MATCH_ALL);
    self->rule.is_whole = joiner->condition == NULL;
    return TRUE;
  }
  if (!self->has_ranges)
    find_ranges (self, joiner, batch);
  if (!self->has_ranges)
    return TRUE;
  self->index->order =
      gst_row_ordered_index_new (&self->ranges[self->build], joiner->match);
  return gst_row_joiner_read_again (joiner, self->build, batch, error);
}

/* Rows from the disk come in key order. Passes keep that, but for the build rows that
 * come alone. */
static GstRowStep
go_on_with_disk (GstRowHash *self, GstRowJoiner *joiner, GError **error)
{
  const GstRowOrderedIndex *order = self->index->order;
  const GstRowJoinSide *built = &joiner->sides[self->build];

  if (self->has_ranges &&
      (built->keyer->n_keys == 0 ||
          (order->n_items / MIN_ROWS_PER_KEY_FOR_PASSES > order->groups->len &&
              !built->gives_matched && !built->gives_unmatched)))
    return go_on_in_passes (self, joiner, error);
  return go_on_by_sorting (self, joiner, error);
}

static GstRowStep
build (GstRowHash *self, GstRowJoiner *joiner, GError **error)
{
  GstRowKeyer *keyer = joiner->sides[self->build].keyer;

  self->index = gst_row_index_start (keyer, joiner->budget.limit);
  for (;;) {
    g_autoptr (GstRowBatch) batch = NULL;

    if (gst_row_joiner_read (joiner, self->build, GST_ROW_BULK_DEMAND, &batch, error) !=
        GST_ROW_STEP_GO_ON)
      return GST_ROW_STEP_ERROR;
    if (batch == NULL)
      break;
    if ((self->index->head == NULL && !choose_index (self, joiner, batch, error)) ||
        !gst_row_index_add (self->index, batch, keyer, error))
      return GST_ROW_STEP_ERROR;
    if (joiner->sides[self->build].must_be_unique)
      gst_row_line_map_add (&self->lines[self->build], batch);
    if (batch->n_rows > 0 && self->passes == NULL &&
        (joiner->pairs_in_order ||
            gst_row_index_measure (self->index) > joiner->budget.limit))
      return go_on_with_disk (self, joiner, error);
  }
  if (!gst_row_index_finish (self->index, joiner->cancellable, error))
    return GST_ROW_STEP_ERROR;
  if (self->passes == NULL)
    gst_row_joiner_fix_columns (joiner, self->build);
  return gst_row_hash_start_probing (self, joiner, error);
}

static GstRowStep
start (GstRowHash *self, GstRowJoiner *joiner, GError **error)
{
  if (gst_row_joiner_read (joiner, self->probe, joiner->demand, &self->batch, error) !=
      GST_ROW_STEP_GO_ON)
    return GST_ROW_STEP_ERROR;
  if (self->index == NULL)
    return build (self, joiner, error);

  if ((self->index->head != NULL &&
          !gst_row_joiner_accept (joiner, self->build, self->index->head, error)) ||
      !gst_row_joiner_accept (joiner, self->build, NULL, error))
    return GST_ROW_STEP_ERROR;
  return gst_row_hash_start_probing (self, joiner, error);
}

static GstRowStep
hash_run (GstRowMatcher *matcher, GstRowJoiner *joiner, GError **error)
{
  GstRowHash *self = (GstRowHash *) matcher;
  GstRowStep step = self->state (self, joiner, error);

  /* A step that gives GST_ROW_STEP_GO_ON may have freed the matcher. */
  if (step == GST_ROW_STEP_END && self->passes != NULL &&
      !gst_row_passes_is_last (self->passes))
    return start_next_pass (self, joiner);
  return step;
}

static void
hash_free (GstRowMatcher *matcher)
{
  GstRowHash *self = (GstRowHash *) matcher;

  g_clear_pointer (&self->index, gst_row_owner_unref);
  g_clear_pointer (&self->batch, gst_row_batch_unref);
  g_clear_pointer (&self->passes, gst_row_passes_free);
  gst_row_search_cursor_clear (&self->cursor);
  g_clear_pointer (&self->unmatched_keys, gst_row_unmatched_keys_free);
  gst_row_line_map_clear (&self->lines[GST_ROW_LEFT]);
  gst_row_line_map_clear (&self->lines[GST_ROW_RIGHT]);
  g_clear_pointer (&self->first_probes, gst_row_owner_unref);
  g_clear_pointer (&self->lookup, gst_row_owner_unref);
  g_clear_pointer (&self->found, gst_row_owner_unref);
  g_free (self->marks);
  g_free (self);
}

static gboolean
check_index (const GstRowIndex *index, const GstRowJoiner *joiner, GstRowSide build,
    GError **error)
{
  const GstRowKeyer *keyer = joiner->sides[build].keyer;
  g_autofree char *names = NULL;

  if (index != NULL &&
      (joiner->is_asof || (joiner->keeps_one_partner && build == GST_ROW_LEFT)))
    return gst_row_fail (error, SETTINGS,
        "an index cannot serve {asof}, nor {match} from the left.\nLink the rows themselves instead.");
  if (index == NULL || gst_row_keyer_equal (index->keyer, keyer))
    return TRUE;
  names = gst_row_keyer_describe_names (index->keyer);
  return gst_row_fail (error, SETTINGS,
      "the index was made for other keys.\n"
      "Give the build side the key %s, and the key properties that the index was made with.",
      names);
}

GstRowStream *
gst_row_hash_join_new (GstRowStream *inputs[2], GstRowIndex *index,
    const GstRowJoinOptions *options, const GstRowJoinListener *listener, GError **error)
{
  GstRowJoiner *joiner = gst_row_joiner_new (inputs, options, listener, error);
  g_autoptr (GstRowStream) stream = (GstRowStream *) joiner;
  GstRowHash *self;

  if (joiner == NULL || !check_index (index, joiner, options->build, error))
    return NULL;
  if (options->bad_rows == GST_ROW_BAD_ROWS_SKIP)
    gst_row_joiner_skip_bad_rows (joiner, GST_ROW_REQUIRE_NO_ORDER);

  self = g_new0 (GstRowHash, 1);
  self->parent = (GstRowMatcher){ hash_run, hash_free };
  self->state = start;
  self->build = joiner->keeps_one_partner ? GST_ROW_RIGHT : options->build;
  self->probe = !self->build;
  self->index = index != NULL ? gst_row_owner_ref (index) : NULL;
  joiner->has_text_index = index != NULL;
  joiner->index_head = index != NULL ? index->head : NULL;
  joiner->matcher = &self->parent;
  return g_steal_pointer (&stream);
}
