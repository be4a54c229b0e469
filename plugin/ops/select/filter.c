/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/select/filter.h"

#include "row/stage.h"

typedef struct {
  GstRowStage parent;
  GstRowPredicate *predicate;
  guint n_parts;
} Stage;

struct _GstRowFilter {
  GstRowCondition *condition;
  Stage *stage;            /* or NULL */
  GstRowStageList *stages; /* the consumer's */
};

/* Those of the first @n_rows rows whose byte in @passes is 1. */
static GstRowBatch *
gather (const GstRowBatch *batch, const guint8 *passes, guint n_rows)
{
  GstRowBatch *kept = gst_row_batch_new (batch->schema, batch->view, n_rows);
  const guint n_parts = gst_row_batch_count_parts (batch);
  const GstRowRecord *from = batch->records;
  GstRowRecord *to = kept->records;
  guint n_kept = 0;

  /* No branch, since the outcome is hard to predict. */
  for (guint row = 0; row < n_rows; row++) {
    gst_row_prefetch_for_writing (&to[(gsize) n_kept * n_parts]);
    for (guint part = 0; part < n_parts; part++)
      to[(gsize) n_kept * n_parts + part] = *from++;
    n_kept += passes[row];
  }
  kept->n_rows = n_kept;
  return kept;
}

static gpointer
run_stage (const GstRowStage *stage, const GstRowBatch *batch, gconstpointer unused)
{
  const Stage *self = (const Stage *) stage;
  g_autofree guint8 *passes = g_malloc (batch->n_rows);
  GstRowBatch *kept;

  if (gst_row_batch_count_parts (batch) != self->n_parts ||
      !gst_row_predicate_test (
          self->predicate, batch->records, self->n_parts, batch->n_rows, passes))
    return NULL;
  kept = gather (batch, passes, batch->n_rows);
  gst_row_stage_list_run (stage->results_list, kept);
  return kept;
}

static void
clear_stage (gpointer stage)
{
  gst_row_owner_unref (((Stage *) stage)->predicate);
}

static GstRowBatch *
take_staged_rows (GstRowFilter *self, const GstRowBatch *batch)
{
  GstRowPredicate *predicate = gst_row_condition_get_predicate (self->condition);

  if (predicate == NULL)
    return NULL;
  if (self->stage == NULL || self->stage->predicate != predicate) {
    g_clear_pointer (&self->stage, gst_row_owner_unref);
    self->stage = gst_row_stage_new (
        (GstRowStage){ .run = run_stage, .results_list = self->stages }, sizeof (Stage),
        clear_stage);
    self->stage->predicate = gst_row_owner_ref (predicate);
    self->stage->n_parts = gst_row_batch_count_parts (batch);
  }
  return gst_row_batch_use_stage (batch, &self->stage->parent);
}

static GstRowBatch *
test_rows (GstRowFilter *self, const GstRowBatch *batch, GError **error)
{
  g_autofree guint8 *passes = g_malloc (batch->n_rows);
  const guint n_good = gst_row_condition_test_rows (self->condition, batch->records,
      gst_row_batch_count_parts (batch), batch->n_rows, passes, error);
  GstRowBatch *kept = gather (batch, passes, n_good);

  if (n_good < batch->n_rows)
    gst_row_error_locate (error, gst_row_batch_locate (batch, n_good), ", ");
  if (gst_row_batch_has_stage_list (batch))
    gst_row_stage_list_attach (self->stages, kept);
  return kept;
}

GstRowBatch *
gst_row_filter_apply (GstRowFilter *self, GstRowBatch *batch, GError **error)
{
  GstRowBatch *kept =
      gst_row_batch_has_stage_list (batch) ? take_staged_rows (self, batch) : NULL;

  if (kept == NULL)
    kept = test_rows (self, batch, error);
  gst_row_schema_replace (&kept->schema, batch->schema);
  gst_row_view_replace (&kept->view, batch->view);
  gst_row_batch_pin (kept, batch);
  kept->never_waits = batch->never_waits;
  kept->merged_columns = batch->merged_columns;
  kept->skipped = batch->skipped;
  /* Once rows are filtered out, a skipped one has no place among the rest. */
  kept->skipped.line = kept->skipped.n_rows_before = 0;
  /* Lines can still be counted in the text, but row numbers would now be wrong. */
  if (batch->origin.text != NULL || batch->origin.has_numbered_records)
    gst_row_batch_set_origin (kept, &batch->origin);
  return kept;
}

GstRowFilter *
gst_row_filter_new (GstRowCondition *condition)
{
  GstRowFilter *self = g_new (GstRowFilter, 1);

  *self = (GstRowFilter){ condition, NULL, gst_row_stage_list_new () };
  return self;
}

void
gst_row_filter_free (GstRowFilter *self)
{
  g_clear_pointer (&self->stage, gst_row_owner_unref);
  gst_row_owner_unref (self->stages);
  g_free (self);
}
