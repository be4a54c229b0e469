/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/keys/sampling-stage.h"

/* Rows are taken in vectors, so that their digests stay in the cache. */
#define VECTOR_SIZE 512
#define N_RECENT 4096

typedef struct {
  GstRowStage parent;
  GstRowSamplingPlan *plan;
  GstRowSchema *schema;
} Stage;

typedef struct {
  const Stage *stage;
  GstRowSampleHits *result;
  GstRowBlock *scratch;
  guint start, n_rows; /* of the vector */
  /* One more than the index of a hit that may be the same value, or 0. */
  guint32 recent[N_RECENT];
  GstRowDigest paired[GST_ROW_MAX_PAIRED_COLUMNS][VECTOR_SIZE];
  GstRowDigest other[VECTOR_SIZE];
} Work;

static inline void
add_hit (Work *work, guint sketch, guint row, GstRowDigest digest, guint64 limit)
{
  GstRowSampleHit *hits = (GstRowSampleHit *) work->result->hits->data;
  guint32 *recent = &work->recent[((digest.identity >> 32) + sketch) % N_RECENT];
  GstRowSampleHit hit = { digest, sketch, work->start + row, 1 };

  if (*recent != 0 && hits[*recent - 1].digest.identity == digest.identity &&
      hits[*recent - 1].sketch == sketch) {
    hits[*recent - 1].count++;
    return;
  }
  hit.rank = gst_row_sampling_plan_find_rank (work->stage->plan, digest.hash);
  if (digest.hash >= limit && hit.rank == GST_ROW_NOT_WATCHED)
    return;
  gst_row_block_append (&work->result->hits, &hit, sizeof hit);
  *recent = work->result->hits->size / sizeof hit;
}

static void
sample (Work *work, guint sketch, const GstRowDigest *first, const GstRowDigest *second)
{
  const GstRowSamplingPlan *plan = work->stage->plan;
  const guint64 limit = __atomic_load_n (&plan->limits[sketch], __ATOMIC_RELAXED);
  guint n_keys = 0;

  if (limit == 0 && plan->is_alone)
    return;
  for (guint row = 0; row < work->n_rows; row++) {
    GstRowDigest digest = first[row];

    if (digest.identity == 0 || (second != NULL && second[row].identity == 0))
      continue;
    if (second != NULL)
      digest = gst_row_digest_pair (digest, second[row]);
    n_keys++;
    if (digest.hash < limit || gst_row_sampling_plan_may_watch (plan, digest.hash))
      add_hit (work, sketch, row, digest, limit);
  }
  work->result->n_keys[sketch] += n_keys;
}

static void
digest_column (
    Work *work, const GstRowRecord *records, guint column, GstRowDigest *digests)
{
  const guint64 *frequent = work->stage->plan->frequent;

  for (guint row = 0; row < work->n_rows; row++) {
    GstRowCell cell = gst_row_record_cell (&records[row], column);
    GstRowDigest digest = { 0 };

    if (!gst_row_column_lacks_key (&work->stage->schema->columns[column], cell))
      digest = gst_row_cell_digest (cell, &work->result->clues[column], &work->scratch);
    if (frequent[digest.hash % GST_ROW_N_FREQUENT_SLOTS] == digest.hash)
      digest.hash %= GST_ROW_CERTAIN_HASHES;
    digests[row] = digest;
  }
}

static void
sample_vector (Work *work, const GstRowRecord *records)
{
  const GstRowSamplingPlan *plan = work->stage->plan;
  const guint n_columns =
      MIN (work->stage->schema->n_columns, GST_ROW_MAX_SURVEYED_COLUMNS);
  guint n_paired = 0, sketch = 0;

  for (guint column = 0; column < n_columns; column++) {
    GstRowDigest *digests = n_paired < plan->n_paired && plan->paired[n_paired] == column
        ? work->paired[n_paired++]
        : work->other;

    digest_column (work, records, column, digests);
    sample (work, gst_row_sampling_plan_count_pairs (plan) + column, digests, NULL);
  }
  for (guint second = 0; second < n_paired; second++)
    for (guint first = 0; first < second; first++)
      sample (work, sketch++, work->paired[first], work->paired[second]);
}

static void
free_hits (GstRowOwner *owner)
{
  gst_row_owner_unref (((GstRowSampleHits *) owner)->hits);
  g_free (owner);
}

static gpointer
run (const GstRowStage *stage, const GstRowBatch *batch, gconstpointer unused)
{
  const Stage *self = (const Stage *) stage;
  g_autofree Work *work = NULL;

  if (batch->view != NULL ||
      (batch->schema != self->schema && batch->schema != self->schema->original))
    return NULL;
  work = g_new (Work, 1);
  memset (work->recent, 0, sizeof work->recent);
  work->stage = self;
  work->scratch = gst_row_block_new (0);
  work->result = g_new0 (GstRowSampleHits, 1);
  work->result->hits = gst_row_block_new (0);
  for (work->start = 0; work->start < batch->n_rows; work->start += VECTOR_SIZE) {
    work->n_rows = MIN (batch->n_rows - work->start, VECTOR_SIZE);
    sample_vector (work, batch->records + work->start);
  }
  gst_row_owner_unref (work->scratch);
  gst_row_owner_init (&work->result->owner, work->result->hits->capacity, free_hits);
  return work->result;
}

static void
clear_stage (gpointer stage)
{
  gst_row_sampling_plan_unref (((Stage *) stage)->plan);
  gst_row_schema_unref (((Stage *) stage)->schema);
}

GstRowStage *
gst_row_sampling_stage_new (GstRowSamplingPlan *plan, GstRowSchema *schema)
{
  Stage *self = gst_row_stage_new (
      (GstRowStage){ .run = run, .reads_all = TRUE }, sizeof *self, clear_stage);

  self->plan = g_atomic_rc_box_acquire (plan);
  self->schema = gst_row_schema_ref (schema);
  return &self->parent;
}
