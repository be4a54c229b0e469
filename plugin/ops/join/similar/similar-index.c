/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/join/similar/similar.h"
#include "spill/scratch.h"

GstRowSimilarSettings *
gst_row_similar_settings_new (
    const GstRowJoinOptions *options, const GstRowJoinListener *listener)
{
  GstRowSimilarSettings *self = g_new0 (GstRowSimilarSettings, 1);

  for (GstRowSide side = GST_ROW_LEFT; side <= GST_ROW_RIGHT; side++)
    self->names[side] = gst_row_join_options_parse_similar (options, side, NULL);
  /* The least score that reads as enough. */
  while ((double) self->min_score / GST_ROW_FULL_SCORE < options->min_score)
    self->min_score++;
  self->review = gst_row_review_new (options, listener);
  return self;
}

void
gst_row_similar_settings_free (GstRowSimilarSettings *self)
{
  g_strfreev (self->names[GST_ROW_LEFT]);
  g_strfreev (self->names[GST_ROW_RIGHT]);
  gst_row_review_free (self->review);
  g_free (self);
}

static gboolean
find_columns (GstRowSimilarJoin *self, GstRowSide side, GError **error)
{
  const GstRowJoinSide *own = &self->parent->joiner->sides[side];

  self->columns[side] = g_ptr_array_new_with_free_func (gst_row_owner_unref);
  for (GStrv name = self->settings->names[side]; *name != NULL && own->has_rows; name++) {
    GstRowField *field = NULL;
    guint column;

    if (!gst_row_field_resolve (own->schema, *name, own->name, &column, &field, error))
      return FALSE;
    if (field == NULL && column == GST_ROW_NO_COLUMN)
      return gst_row_schema_fail_unknown (own->schema, *name, own->name, error);
    g_ptr_array_add (self->columns[side],
        field != NULL ? field : gst_row_field_new (own->schema, column, NULL));
  }
  return TRUE;
}

static GstRowSimilarPartition
get_partition (const GstRowSimilarJoin *self, const GstRowSplitSides *sides, guint index)
{
  return (GstRowSimilarPartition){ self,
    { &sides->rows[GST_ROW_LEFT]->each[index],
        &sides->rows[GST_ROW_RIGHT]->each[index] } };
}

/* Weights */

/* About what one takes. */
#define COUNTS_SIZE ((gsize) 5 << 19)

typedef struct {
  GstRowTermCounts *terms;
  GstRowListSizes *lists;
} Counts;

static Counts *
new_counts (void)
{
  return g_memdup2 (&(Counts){ gst_row_term_counts_new (), gst_row_list_sizes_new () },
      sizeof (Counts));
}

static void
free_counts (Counts *self)
{
  gst_row_term_counts_free (self->terms);
  g_clear_pointer (&self->lists, gst_row_list_sizes_free);
  g_free (self);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Counts, free_counts)

static void
prepare_counting (gpointer task)
{
  ((GstRowTask *) task)->weight += COUNTS_SIZE;
}

/* The job's data is a queue of the counts that no thread is adding to. */
static gboolean
count_extent (gpointer data, GError **error)
{
  GstRowExtentTask *task = data;
  const gboolean is_right = task->job->side == GST_ROW_RIGHT;
  const GstRowReviewer *reviewer = &task->job->partition->join->settings->reviewer;
  Counts *counts = g_async_queue_try_pop (task->job->data);

  if (counts == NULL)
    counts = new_counts ();
  for (guint row = 0; row < task->rows.keys.n_rows; row++) {
    GstRowWords words;
    const GstRowSearchRow searched =
        gst_row_search_row_make (&words, &task->rows.keys.keys[row]);

    gst_row_extent_task_read_words (task, row, &words);
    gst_row_term_counts_add (counts->terms, &words, is_right);
    if (is_right)
      gst_row_list_sizes_add (counts->lists, &searched);
    /* Which decisions hold depends on which of their rows exist. */
    if (reviewer->identify != NULL)
      reviewer->identify (
          reviewer->data, task->job->side, &task->rows.batch->records[row]);
  }
  g_async_queue_push (task->job->data, counts);
  return TRUE;
}

static gboolean
weigh_terms (GstRowSimilarJoin *self, const GstRowSplitSides *sides, GError **error)
{
  g_autoptr (GAsyncQueue) counts = g_async_queue_new_full ((GDestroyNotify) free_counts);
  g_autoptr (Counts) all = NULL;

  g_async_queue_push (counts, new_counts ());
  for (guint i = 0; i < 2 * sides->n_partitions; i++) {
    const GstRowSimilarPartition partition = get_partition (self, sides, i / 2);
    GstRowExtentJob job = { &partition, i % 2, sizeof (GstRowExtentTask),
      prepare_counting, count_extent, .data = counts };

    if (!gst_row_extent_job_run (&job, error))
      return FALSE;
  }
  for (all = g_async_queue_pop (counts); g_async_queue_length (counts) > 0;) {
    g_autoptr (Counts) more = g_async_queue_pop (counts);

    gst_row_term_counts_merge (all->terms, more->terms);
    gst_row_list_sizes_merge (all->lists, more->lists);
  }
  self->weights = gst_row_term_weights_new (all->terms);
  self->sizes = g_steal_pointer (&all->lists);
  return TRUE;
}

/* The kind */

static gboolean
join_partition (GstRowSimilarPartition self, GstRowFrames *results, GstRowFrames *doubts,
    GError **error)
{
  const GstRowPartition *left = self.rows[GST_ROW_LEFT];
  g_autofree GstRowLeftStates *lefts =
      g_new0 (GstRowLeftStates, left->frames.extents->len);
  g_autoptr (GstRowBlock) rights = NULL;

  if (left->n_rows == 0)
    return TRUE;
  rights = gst_row_scratch_new (self.rows[GST_ROW_RIGHT]->n_rows * sizeof *self.rights,
      gst_row_budget_divide (self.join->parent->joiner->budget, 8), error);
  if (rights == NULL)
    return FALSE;
  self.rights = (GstRowRightState *) rights->data;
  self.lefts = lefts;
  return gst_row_similar_find_candidates (&self, error) &&
      gst_row_similar_choose_partners (&self, results, doubts, error);
}

static gboolean
join_partitions (
    const GstRowSimilarJoin *self, const GstRowSplitSides *sides, GError **error)
{
  const gboolean lists_doubts = self->settings->reviewer.list_doubt != NULL;
  GstRowFrames doubts[GST_ROW_MAX_PARTITIONS] = { { NULL } };
  gboolean is_well = TRUE;

  for (guint i = 0; i < sides->n_partitions && is_well; i++) {
    gst_row_frames_init (&doubts[i], self->parent->file, self->parent->extent_size);
    is_well = join_partition (get_partition (self, sides, i), &sides->results[i],
        lists_doubts ? &doubts[i] : NULL, error);
  }
  is_well = is_well && gst_row_doubts_list (self, doubts, sides->n_partitions, error);
  for (guint i = 0; i < sides->n_partitions; i++)
    gst_row_frames_clear (&doubts[i]);
  return is_well;
}

static gboolean
decide (const GstRowSplitSides *sides, GError **error)
{
  GstRowSimilarSettings *settings = sides->join->search->settings;
  GstRowSimilarJoin self = { sides->join, settings };
  const gboolean is_well =
      gst_row_index_check_count (0, MIN (sides->join->n_probe_rows, G_MAXUINT), error) &&
      find_columns (&self, GST_ROW_LEFT, error) &&
      find_columns (&self, GST_ROW_RIGHT, error) &&
      gst_row_review_begin (settings->review, sides->join->joiner, settings->names,
          &settings->reviewer, error) &&
      weigh_terms (&self, sides, error) &&
      gst_row_review_settle (settings->review, error) &&
      join_partitions (&self, sides, error) &&
      gst_row_review_finish (settings->review, error);

  g_clear_pointer (&self.columns[GST_ROW_LEFT], g_ptr_array_unref);
  g_clear_pointer (&self.columns[GST_ROW_RIGHT], g_ptr_array_unref);
  g_free (self.weights);
  g_clear_pointer (&self.sizes, gst_row_list_sizes_free);
  return is_well;
}

static gboolean
fits (GstRowSearch *search, const GstRowIndexRequest *request)
{
  return request->is_similar;
}

const GstRowIndexKind gst_row_similar_index = { .fits = fits, .decide = decide };
