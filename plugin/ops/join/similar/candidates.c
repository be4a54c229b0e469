/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The right rows go into a table, as many at a time as fit, and all left rows search each
 * table. What they have found waits on disk in between.
 *
 * Which pairs the condition meets depends on the tables. So a pair that it cannot test
 * passes for now, and is an error only if it stays among the candidates. */
#include "ops/join/similar/pair-tester.h"
#include "ops/join/similar/right-table.h"

static GstRowJoiner *
get_joiner (const GstRowSimilarPass *self)
{
  return self->partition->join->parent->joiner;
}

/* Searching */

/* Of a left row, from one table to the next. */
typedef struct {
  GstRowCandidates candidates;
  gboolean has_key;
} Found;

typedef struct {
  GstRowExtentTask parent;
  GstRowSimilarPass *pass;
  GstRowPairTester *tester; /* or NULL */
  GstRowBlock *found;
  GstRowBlock *states; /* in the last pass */
  guint row;           /* the next to search */
  gboolean is_on_pool;
  gboolean is_declined; /* the pool cannot test a pair of that row */
} Searching;

static gboolean
meets_condition (guint32 number, gpointer data)
{
  Searching *self = data;
  const GstRowSimilarPass *pass = self->pass;
  gboolean passes = TRUE;

  if (self->is_on_pool) {
    self->is_declined = self->is_declined || self->tester == NULL ||
        !gst_row_pair_tester_test (self->tester, number - pass->first, &passes);
    return self->is_declined || passes;
  }
  gst_row_partition_join_test (pass->partition->join->parent,
      &self->parent.rows.batch->records[self->row],
      &g_array_index (pass->records, GstRowRecord, number - pass->first), &passes);
  return passes;
}

static gboolean
fit_candidates (
    Searching *self, const GstRowWords *words, const Found *found, GError **error)
{
  const GstRowSimilarJoin *join = self->pass->partition->join;
  const GstRowReviewer *reviewer = &join->settings->reviewer;
  GstRowLeftState *left = (GstRowLeftState *) self->states->data + self->row;

  memset (left, 0, sizeof *left);
  left->identity = gst_row_extent_task_identify (&self->parent, self->row);
  left->flags = found->has_key ? GST_ROW_LEFT_HAS_KEY : 0;
  left->n_candidates = found->candidates.n_best;
  for (guint i = 0; i < left->n_candidates; i++) {
    GstRowStoredRight right;

    left->candidates[i] = found->candidates.best[i].number;
    if (!gst_row_extent_task_read_right (
            &self->parent, left->candidates[i], &right, NULL, error))
      return FALSE;
    left->fits[i] = gst_row_fit (join->weights, words, &right.words,
        found->candidates.best[i].likeness,
        left->n_candidates > 1 ? found->candidates.best[i == 0].likeness : 0);
    if (left->identity != GST_ROW_UNDECIDED && right.identity != GST_ROW_UNDECIDED &&
        reviewer->is_refused (reviewer->data, left->identity, right.identity))
      left->refused |= 1 << i;
  }
  return TRUE;
}

/* Goes on to the last row, or to one that the pool declines. */
static gboolean
search_rows (Searching *self, GError **error)
{
  const GstRowSimilarPass *pass = self->pass;
  const GstRowJoiner *joiner = get_joiner (pass);
  const GstRowKeys *keys = &self->parent.rows.keys;
  g_autoptr (GstRowSearcher) searcher = NULL;

  for (; self->row < keys->n_rows; self->row++) {
    Found found = ((Found *) self->found->data)[self->row];
    GstRowWords words;
    const GstRowSearchRow left = gst_row_search_row_make (&words, &keys->keys[self->row]);
    const gboolean has_key =
        gst_row_key_table_find (&pass->keys, &keys->keys[self->row]) != GST_ROW_NO_KEY;

    if (g_cancellable_set_error_if_cancelled (joiner->cancellable, error))
      return FALSE;
    if (searcher == NULL)
      searcher = gst_row_searcher_new ();
    gst_row_extent_task_read_words (&self->parent, self->row, &words);
    found.has_key |= has_key;
    if (self->tester != NULL)
      gst_row_pair_tester_set_left (
          self->tester, &self->parent.rows.batch->records[self->row]);
    gst_row_searcher_run (searcher, pass->table, &left,
        joiner->condition != NULL ? meets_condition : NULL, self, &found.candidates);
    if (self->is_on_pool && self->is_declined)
      return TRUE;
    ((Found *) self->found->data)[self->row] = found;
    if (pass->is_last && !fit_candidates (self, &words, &found, error))
      return FALSE;
  }
  return TRUE;
}

static void
prepare_search (gpointer data)
{
  Searching *self = data;
  GstRowCondition *condition;

  self->pass = self->parent.job->data;
  condition = get_joiner (self->pass)->condition;
  if (condition != NULL && gst_row_condition_get_predicate (condition) != NULL)
    self->tester = gst_row_pair_tester_new (gst_row_condition_get_predicate (condition),
        (const GstRowRecord *) self->pass->records->data, self->pass->records->len);
}

static GstRowBlock *
new_zeros (gsize size)
{
  GstRowBlock *block = gst_row_block_new (size);

  memset (block->data, 0, block->size = size);
  return block;
}

static gboolean
search_extent (gpointer data, GError **error)
{
  Searching *self = data;
  const GstRowSimilarPartition *partition = self->pass->partition;
  const guint n_rows = self->parent.rows.keys.n_rows;

  self->is_on_pool = TRUE;
  self->states = new_zeros (self->pass->is_last ? n_rows * sizeof (GstRowLeftState) : 0);
  self->found = self->pass->first == 0
      ? new_zeros (n_rows * sizeof (Found))
      : gst_row_extent_read (partition->join->parent->file,
            partition->lefts[self->parent.extent].extent, error);
  return self->found != NULL && search_rows (self, error);
}

/* Tests the left @row with any right row. If that fails, the pair becomes its error. */
static gboolean
test_stored (Searching *self, guint row, guint32 number, gboolean *passes, GError **error)
{
  GstRowLeftState *left = (GstRowLeftState *) self->states->data + row;
  GstRowStoredRight start;
  GstRowRecord right;

  if (!gst_row_extent_task_read_right (&self->parent, number, &start, &right, error))
    return FALSE;
  if (!gst_row_partition_join_test (self->pass->partition->join->parent,
          &self->parent.rows.batch->records[row], &right, passes)) {
    left->flags |= GST_ROW_LEFT_FAILS;
    left->candidates[0] = number;
  }
  return TRUE;
}

/* Pairs the left @row with the first right row that a decision accepts and that is free.
 */
static gboolean
apply_acceptance (Searching *self, guint row, GError **error)
{
  const GstRowSimilarPass *pass = self->pass;
  const GstRowReviewer *reviewer = &pass->partition->join->settings->reviewer;
  const GstRowJoiner *joiner = get_joiner (pass);
  GstRowLeftState *left = (GstRowLeftState *) self->states->data + row;
  const GstRowDecidedRights *rights = g_hash_table_lookup (pass->decided,
      GUINT_TO_POINTER (reviewer->find_accepted (reviewer->data, left->identity)));
  g_autoptr (GBytes) key = gst_row_similar_copy_key (&self->parent.rows.keys.keys[row]);

  /* A partition has the rows of many keys. */
  if (rights == NULL || !g_bytes_equal (key, rights->key))
    return TRUE;
  for (guint i = 0; i < rights->numbers->len; i++) {
    const guint32 number = g_array_index (rights->numbers, guint32, i);
    gboolean passes = !pass->partition->rights[number].is_taken;

    if (passes && joiner->condition != NULL &&
        !test_stored (self, row, number, &passes, error))
      return FALSE;
    if (passes) {
      left->flags |= GST_ROW_LEFT_IS_ACCEPTED;
      left->candidates[0] = number;
      pass->partition->rights[number].is_taken =
          joiner->rules.match == GST_ROW_MATCH_ONCE;
      break;
    }
  }
  return TRUE;
}

/* Decisions change no other row's score, so the fits count first. */
static gboolean
finish_row (Searching *self, guint row, GError **error)
{
  const GstRowSimilarPartition *partition = self->pass->partition;
  GstRowPartitionJoin *join = partition->join->parent;
  const GstRowLeftState *left = (GstRowLeftState *) self->states->data + row;
  gboolean passes;

  for (guint i = 0; i < left->n_candidates; i++) {
    guint16 *best_fit = &partition->rights[left->candidates[i]].best_fit;

    *best_fit = MAX (*best_fit, left->fits[i]);
  }
  for (guint i = 0; i < left->n_candidates && join->first_failure != NULL &&
       !(left->flags & GST_ROW_LEFT_FAILS);
       i++)
    if (!test_stored (self, row, left->candidates[i], &passes, error))
      return FALSE;
  if (left->identity != GST_ROW_UNDECIDED && !(left->flags & GST_ROW_LEFT_FAILS) &&
      !apply_acceptance (self, row, error))
    return FALSE;
  join->joiner->warnings.has_compared_texts |= (left->flags & GST_ROW_LEFT_HAS_KEY) != 0;
  join->joiner->stats.n_decided +=
      left->refused != 0 || (left->flags & GST_ROW_LEFT_IS_ACCEPTED);
  return TRUE;
}

static gboolean
take_search (gpointer data, GError **error)
{
  Searching *self = data;
  GstRowSimilarPass *pass = self->pass;
  GstRowTempFile *file = pass->partition->join->parent->file;
  GstRowLeftStates *states = &pass->partition->lefts[self->parent.extent];
  const GstRowBlock *block = pass->is_last ? self->states : self->found;

  self->is_on_pool = FALSE;
  if (!search_rows (self, error))
    return FALSE;
  for (guint row = 0; pass->is_last && row < self->row; row++)
    if (!finish_row (self, row, error))
      return FALSE;
  states->first = pass->n_searched;
  pass->n_searched += self->row;
  return block->size == states->extent.size
      ? gst_row_temp_file_write (
            file, states->extent.offset, block->data, block->size, error)
      : gst_row_extent_write (file, block, &states->extent, error);
}

static void
clear_search (gpointer data)
{
  Searching *self = data;

  g_clear_pointer (&self->tester, gst_row_pair_tester_free);
  g_clear_pointer (&self->found, gst_row_owner_unref);
  g_clear_pointer (&self->states, gst_row_owner_unref);
}

/* The passes */

static void
free_decided (gpointer data)
{
  GstRowDecidedRights *self = data;

  g_bytes_unref (self->key);
  g_array_unref (self->numbers);
  g_free (self);
}

static gboolean
run_pass (GstRowSimilarPass *self, GError **error)
{
  const GstRowSimilarJoin *join = self->partition->join;
  g_autoptr (GstRowInvertedTable) table =
      gst_row_inverted_table_new (join->weights, join->sizes, join->parent->n_probe_rows);
  g_autoptr (GArray) records = g_array_new (FALSE, FALSE, sizeof (GstRowRecord));
  g_autoptr (GPtrArray) batches = g_ptr_array_new_with_free_func (gst_row_owner_unref);
  gboolean is_well;

  self->table = table;
  self->records = records;
  self->batches = batches;
  self->max_size = gst_row_inverted_table_measure (table) + join->parent->index_limit;
  self->first = self->end;
  self->weight = self->n_searched = self->left.next = 0;
  gst_row_key_table_init (&self->keys);
  if ((is_well = gst_row_extent_job_run (&self->right, error))) {
    self->is_last = self->end == self->partition->rows[GST_ROW_RIGHT]->n_rows;
    gst_row_inverted_table_finish (table);
    is_well = gst_row_extent_job_run (&self->left, error);
  }
  gst_row_key_table_clear (&self->keys);
  return is_well;
}

gboolean
gst_row_similar_find_candidates (GstRowSimilarPartition *self, GError **error)
{
  g_autoptr (GHashTable) decided = g_hash_table_new_full (NULL, NULL, NULL, free_decided);
  GstRowSimilarPass pass = { .partition = self, .decided = decided };

  pass.right = gst_row_similar_pass_make_filling (&pass);
  pass.left = (GstRowExtentJob){ self, GST_ROW_LEFT, sizeof (Searching), prepare_search,
    search_extent, take_search, clear_search, &pass };
  while (!pass.is_last)
    if (!run_pass (&pass, error))
      return FALSE;
  return TRUE;
}
