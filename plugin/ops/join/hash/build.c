/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/join/hash/build.h"

#include "ops/join/joiner-output.h"
#include "ops/join/joiner-stats.h"

/* A probe side's keys are used first if the build side has so many times its rows. */
#define MIN_RATIO_FOR_FILTER 16

/* The estimate of an index's size, from its first rows, is trusted this far. */
#define ESTIMATE_MARGIN 1.25

void
gst_row_build_clear (GstRowBuild *self)
{
  g_clear_pointer (&self->index, gst_row_owner_unref);
  g_clear_pointer (&self->spilled, gst_row_spilled_join_free);
  g_clear_pointer (&self->columns, g_array_unref);
  g_clear_pointer (&self->stage, gst_row_owner_unref);
  g_clear_pointer (&self->filter, gst_row_owner_unref);
  gst_row_line_map_clear (&self->lines);
}

/* The first rows and some without a partner are held anyway, for the near misses. */
static gboolean
is_filtering (const GstRowBuild *self)
{
  return self->n_misses >= GST_ROW_LATER_SAMPLED_ROWS;
}

/* Takes @stage. */
static void
set_stage (GstRowBuild *self, GstRowStage *stage)
{
  g_clear_pointer (&self->stage, gst_row_owner_unref);
  self->stage = is_filtering (self) ? gst_row_key_filter_wrap (self->filter, stage)
                                    : gst_row_owner_ref (stage);
  gst_row_owner_unref (stage);
}

/* Reading the probe side early must not show. */
static gboolean
may_filter (const GstRowBuild *self, const GstRowJoiner *joiner)
{
  const GstRowJoinSide *own = &joiner->sides[self->side];

  return self->search.kind->add == NULL && own->keyer->n_keys > 0 &&
      !own->wants_unmatched && !gst_row_joiner_needs_lines (joiner, self->side) &&
      joiner->rules.limit == GST_ROW_NO_LIMIT &&
      joiner->demand >= GST_ROW_READ_AHEAD_DEMAND &&
      own->n_expected_rows > 2 * (guint64) GST_ROW_FIRST_SAMPLED_ROWS;
}

/* With the @first rows, if any, both sides' columns are known. */
static gboolean
start_index (GstRowBuild *self, GstRowJoiner *joiner, const GstRowBatch *first,
    const GstRowBatch *probed, GError **error)
{
  const GstRowJoinSide *sides = joiner->sides;
  /* With validate one side has a row a key, so that testing all pairs is no dearer. */
  const gboolean may_use_condition = first != NULL && probed != NULL &&
      !sides[GST_ROW_LEFT].must_be_unique && !sides[GST_ROW_RIGHT].must_be_unique;
  const GstRowKeyer *keyer = sides[self->side].keyer;
  const gboolean had_measures = keyer->measure_keyers[0] != NULL;
  guint64 taken = 0;

  gst_row_search_choose_kind (&self->search,
      &(GstRowIndexRequest){ self->side,
          { sides[GST_ROW_LEFT].keyer, sides[GST_ROW_RIGHT].keyer },
          may_use_condition ? joiner->condition : NULL, joiner->rules.is_asof, first,
          joiner->rules.is_similar });
  if (self->search.kind->decide != NULL) {
    self->spilled = gst_row_spilled_join_new (joiner, self->side, &self->search, 0, NULL);
    set_stage (self, gst_row_owner_ref (gst_row_spilled_join_get_stage (self->spilled)));
    return TRUE;
  }
  self->index = gst_row_index_start (&self->search);
  if (first == NULL)
    return TRUE;
  if (probed != NULL && may_filter (self, joiner))
    self->filter = gst_row_key_filter_read (joiner, !self->side, probed,
        sides[self->side].n_expected_rows / MIN_RATIO_FOR_FILTER,
        joiner->budget.limit / 4, &taken);
  self->limit = joiner->budget.limit - MIN (taken, joiner->budget.limit / 2);
  self->columns = gst_row_joiner_list_few_used_columns (joiner, self->side);
  set_stage (self, gst_row_packer_new (self->limit, self->columns));
  return had_measures || self->search.kind->add == NULL ||
      gst_row_joiner_read_again (joiner, self->side, first, error);
}

static guint64
measure (const GstRowBuild *self, const GstRowJoiner *joiner)
{
  /* Validate keeps the first probe row of each key. */
  return gst_row_index_measure (self->index) +
      joiner->sides[!self->side].must_be_unique * sizeof (guint64) *
      self->index->rows->n_rows;
}

/* What the whole index would take, or 0 if that is unknown. */
static guint64
estimate_size (const GstRowBuild *self, const GstRowJoiner *joiner)
{
  const guint64 n_expected = joiner->sides[self->side].n_expected_rows;

  if (self->filter != NULL || n_expected < self->n_read || self->n_read == 0)
    return 0;
  return (guint64) ((double) measure (self, joiner) / (double) self->n_read *
      (double) n_expected);
}

/* Moves the index's rows to disk. */
static gboolean
spill (GstRowBuild *self, GstRowJoiner *joiner, GError **error)
{
  const GstRowJoinSide *own = &joiner->sides[self->side];
  g_autoptr (GstRowHeldRows) rows = gst_row_owner_ref (self->index->rows);
  g_autoptr (GstRowKeyer) keyer = gst_row_keyer_copy (own->keyer);
  GstRowHeldCursor cursor = { 0 };
  GstRowStage *stage;

  gst_row_joiner_record_spill (joiner);
  self->spilled = gst_row_spilled_join_new (
      joiner, self->side, &self->search, estimate_size (self, joiner), self->columns);
  g_clear_pointer (&self->index, gst_row_owner_unref);
  stage = gst_row_spilled_join_get_stage (self->spilled);
  set_stage (self, gst_row_owner_ref (stage));
  gst_row_keyer_learn_from (keyer, own->keyer);
  for (;;) {
    g_autoptr (GstRowBatch) batch = gst_row_held_rows_take (rows, &cursor, own->schema);
    g_autoptr (GstRowOwner) result = NULL;

    if (batch == NULL)
      return TRUE;
    if (!gst_row_keyer_read (keyer, batch, error) ||
        !gst_row_keyer_check_rows (keyer, error))
      return FALSE;
    result = gst_row_keyer_run_stage (keyer, batch, stage);
    if (!gst_row_spilled_join_add (self->spilled, result, error))
      return FALSE;
  }
}

static gboolean
hold (GstRowBuild *self, GstRowJoiner *joiner, GstRowHeldRows *rows,
    const GstRowKeys *keys, GError **error)
{
  GstRowCondition *test = gst_row_joiner_get_held_test (joiner, self->side);
  guint64 size;

  if (test != NULL)
    gst_row_held_rows_exclude (rows, test);
  if (!gst_row_index_add (self->index, rows, keys, error))
    return FALSE;
  size = measure (self, joiner);
  /* Rows that will not fit are not held first. */
  if (size > self->limit / 8)
    size =
        MAX (size, (guint64) ((double) estimate_size (self, joiner) / ESTIMATE_MARGIN));
  return size <= self->limit || self->index->rows->n_rows == 0 ||
      spill (self, joiner, error);
}

static gboolean
add_batch (GstRowBuild *self, GstRowJoiner *joiner, GstRowBatch *batch, GError **error)
{
  const GstRowJoinSide *own = &joiner->sides[self->side];
  const GstRowKeys keys = gst_row_keyer_get_keys (own->keyer);
  g_autoptr (GstRowOwner) result = NULL;

  if (!gst_row_keyer_check_rows (own->keyer, error))
    return FALSE;
  if (gst_row_joiner_needs_lines (joiner, self->side))
    gst_row_line_map_add (&self->lines, batch);
  for (guint row = 0; keys.has_skipped && row < keys.n_rows; row++)
    self->n_skipped += keys.keys[row].is_skipped;
  result = gst_row_keyer_run_stage (own->keyer, batch, self->stage);
  if (self->filter != NULL && !is_filtering (self) &&
      self->n_read >= GST_ROW_FIRST_SAMPLED_ROWS) {
    self->n_misses += gst_row_key_filter_count_misses (self->filter, &keys);
    set_stage (self, gst_row_owner_ref (self->stage));
  }
  self->n_read += keys.n_rows;
  return self->spilled != NULL
      ? gst_row_spilled_join_add (self->spilled, result, error)
      : hold (self, joiner, (GstRowHeldRows *) result, &keys, error);
}

static gboolean
read_side (
    GstRowBuild *self, GstRowJoiner *joiner, const GstRowBatch *probed, GError **error)
{
  for (;;) {
    g_autoptr (GstRowBatch) batch = NULL;

    if (gst_row_joiner_read (joiner, self->side, GST_ROW_BULK_DEMAND, &batch, error) !=
        GST_ROW_STEP_GO_ON)
      return FALSE;
    if (batch != NULL && batch->n_rows == 0 && self->search.kind == NULL)
      continue;
    if (self->search.kind == NULL && !start_index (self, joiner, batch, probed, error))
      return FALSE;
    if (batch == NULL)
      break;
    if (!add_batch (self, joiner, batch, error))
      return FALSE;
  }
  g_clear_pointer (&self->stage, gst_row_owner_unref);
  gst_row_joiner_fix_columns (joiner, self->side);
  return self->index == NULL ||
      gst_row_index_finish (self->index, joiner->cancellable, error);
}

static gboolean
take_index (GstRowBuild *self, GstRowJoiner *joiner, GstRowIndex *index, GError **error)
{
  self->index = gst_row_owner_ref (index);
  self->search.kind = index->kind;
  self->n_read = index->rows->n_rows;
  self->n_skipped = index->n_skipped;
  return (index->head == NULL ||
             gst_row_joiner_accept (joiner, self->side, index->head, error)) &&
      gst_row_joiner_accept (joiner, self->side, NULL, error);
}

gboolean
gst_row_build_run (GstRowBuild *self, GstRowJoiner *joiner, GstRowIndex *index,
    const GstRowBatch *probed, GError **error)
{
  const GstRowJoinRules *rules = &joiner->rules;

  self->search = (GstRowSearch){ .match = rules->match,
    .asof = joiner->asof,
    .is_whole = joiner->condition == NULL,
    .needs_each_once = !rules->gives_pairs && !rules->keeps_one_partner,
    .settings = self->settings };
  if (index != NULL ? !take_index (self, joiner, index, error)
                    : !read_side (self, joiner, probed, error))
    return FALSE;
  if (self->spilled != NULL) {
    self->n_held = gst_row_spilled_join_count (self->spilled, self->n_blank_rows);
  } else {
    self->n_held = self->index->rows->n_rows;
    memcpy (
        self->n_blank_rows, self->index->rows->n_blank_rows, sizeof self->n_blank_rows);
  }
  return TRUE;
}

static gboolean
fail_on_repeat (const GstRowBuild *self, GstRowJoiner *joiner, const GstRowPacked *row,
    guint32 first, guint32 second, GError **error)
{
  const char *input = joiner->sides[self->side].name;
  const GstRowRecord record = gst_row_packed_record (row);

  return gst_row_joiner_fail_on_repeat (joiner, self->side, &record,
      (GstRowPlace[]){ gst_row_line_map_locate (&self->lines, input, first),
          gst_row_line_map_locate (&self->lines, input, second) },
      error);
}

gboolean
gst_row_build_finish (GstRowBuild *self, GstRowJoiner *joiner, GError **error)
{
  const GstRowIndex *index = self->index;
  const GstRowRepeat *repeat =
      index == NULL ? gst_row_spilled_join_get_repeat (self->spilled) : NULL;

  if (repeat != NULL && repeat->row != NULL)
    return fail_on_repeat (self, joiner, (const GstRowPacked *) repeat->row->data,
        repeat->numbers[0], repeat->numbers[1], error);
  if (index != NULL && index->repeat != NULL && joiner->sides[self->side].must_be_unique)
    return fail_on_repeat (self, joiner, &index->repeat->row, index->repeated_number,
        index->repeat->number, error);
  gst_row_joiner_record_read (joiner, self->side, (gint64) self->n_read, self->n_skipped);
  return TRUE;
}

gboolean
gst_row_build_read (GstRowBuild *self, guint32 number, GstRowRecord *record,
    gpointer *owner, GError **error)
{
  if (self->spilled != NULL)
    return gst_row_spilled_join_read_held (self->spilled, number, record, owner, error);
  if (number <= self->last_read)
    self->cursor = (GstRowHeldCursor){ 0 };
  self->last_read = number;
  *record = gst_row_packed_record (
      &gst_row_held_rows_seek (self->index->rows, &self->cursor, number)->row);
  *owner = self->index;
  return TRUE;
}
