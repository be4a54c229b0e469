/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A stage is work that a consumer has done on a batch by the thread that makes the batch,
 * while its rows are in that thread's cache. A source that makes batches on the pool has
 * a list of stages, which its batches carry to the consumer.
 *
 * A stage only saves time. Any batch may come without its result, and a part of one
 * always does. A stage declines whatever would fail, warn or teach its consumer
 * something, so that this happens in the order of the rows.
 *
 * On its way a batch may get another schema or view, and keeps its results. So a stage
 * reads the records by its own, and a consumer makes a new stage when these change.
 *
 * A stage whose result is a batch, such as a filter, is a source in turn: it runs the
 * list of its own consumer on that batch.
 */
#pragma once

#include "row/batch.h"

/* A small batch of fewer rows is not worth a task. */
#define GST_ROW_MIN_STAGED_ROWS 64

/* A GstRowOwner. */
typedef struct _GstRowStageList GstRowStageList;

/* The first member of such work. It does not change once it is in a list. */
typedef struct _GstRowStage GstRowStage;
struct _GstRowStage {
  GstRowOwner owner;
  /* Runs on any thread. @input is the result of the stage before, if there is one.
   * Returns a GstRowOwner, or NULL to decline, and then no later stage runs. @batch holds
   * the result, which therefore must not hold @batch; whoever takes it keeps @batch
   * alive. */
  gpointer (*run) (
      const GstRowStage *self, const GstRowBatch *batch, gconstpointer input);
  /* Whether batches may be made before they are asked for: the consumer takes all rows,
   * or does so whenever the first stage of @results_list does. */
  gboolean reads_all;
  GstRowStageList *results_list; /* or NULL */

  /*< private >*/
  GDestroyNotify clear;
};

/* A zeroed stage of @size bytes that starts as @base. @clear, which may be NULL, frees
 * what it adds to that.
 */
gpointer gst_row_stage_new (GstRowStage base, gsize size, GDestroyNotify clear);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstRowStage, gst_row_owner_unref)

GstRowStageList *gst_row_stage_list_new (void);

/* For a new list. */
void gst_row_stage_list_set_first (GstRowStageList *self, GstRowStage *stage);

/* For the maker of @batch, before anyone else sees it: runs the stages, and has the batch
 * carry their results and the list. */
void gst_row_stage_list_run (GstRowStageList *self, GstRowBatch *batch);

/* For a batch that was made without its stages: has it carry the list alone. */
void gst_row_stage_list_attach (GstRowStageList *self, GstRowBatch *batch);

/* For a stage whose consumer passes flat batches on as they are: runs the list on a new
 * batch that has the records of @batch, but does not hold it. */
GstRowBatch *gst_row_stage_list_run_on_twin (
    GstRowStageList *self, const GstRowBatch *batch);

/* Has @self carry the list and the results of @twin, which has the same records. Its
 * weight must include them already. */
void gst_row_batch_adopt_results (GstRowBatch *self, const GstRowBatch *twin);

/* Whether the list's consumer takes all rows. */
gboolean gst_row_stage_list_reads_all (GstRowStageList *self);

/* The list that the batch carries, or NULL. */
GstRowStageList *gst_row_batch_get_stage_list (const GstRowBatch *self);

/* Whether the first stage of the batch's list has already run on it. */
gboolean gst_row_batch_is_staged (const GstRowBatch *self);

/* Whether the maker of the batch runs stages. */
static inline gboolean
gst_row_batch_has_stage_list (const GstRowBatch *self)
{
  return self->staged != NULL;
}

/* Has the batch's maker run @stage on those to come, in place of all stages after
 * @previous. That is NULL for the first. Does nothing if there is no list, or @previous
 * is not in it. */
void gst_row_batch_add_stage (
    const GstRowBatch *self, const GstRowStage *previous, GstRowStage *stage);

/* Takes what @stage has made of the batch, or NULL. */
gpointer gst_row_batch_take_result (const GstRowBatch *self, const GstRowStage *stage);

/* For a consumer with one @stage: takes its result, or else adds it and returns NULL. */
gpointer gst_row_batch_use_stage (const GstRowBatch *self, GstRowStage *stage);
