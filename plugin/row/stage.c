/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "row/stage.h"

#define MAX_STAGES 3

struct _GstRowStageList {
  GstRowOwner owner;
  GMutex lock;
  GstRowStage *stages[MAX_STAGES]; /* lock; those in use come first */
};

/* What a batch carries. It holds the stages, so that no new one gets their addresses. */
typedef struct _GstRowStaged {
  GstRowOwner owner;
  GstRowStageList *list;
  GstRowStage *stages[MAX_STAGES];
  gpointer results[MAX_STAGES]; /* atomic */
} GstRowStaged;

static void
free_stage (GstRowOwner *owner)
{
  GstRowStage *self = (GstRowStage *) owner;

  if (self->clear != NULL)
    self->clear (self);
  g_clear_pointer (&self->results_list, gst_row_owner_unref);
  g_free (self);
}

gpointer
gst_row_stage_new (GstRowStage base, gsize size, GDestroyNotify clear)
{
  GstRowStage *self = g_malloc0 (size);

  *self = base;
  self->clear = clear;
  gst_row_owner_init (&self->owner, 0, free_stage);
  if (self->results_list != NULL)
    gst_row_owner_ref (self->results_list);
  return self;
}

static void
clear_stages (GstRowStage **stages, guint first)
{
  for (guint i = first; i < MAX_STAGES; i++)
    g_clear_pointer (&stages[i], gst_row_owner_unref);
}

static void
free_list (GstRowOwner *owner)
{
  GstRowStageList *self = (GstRowStageList *) owner;

  clear_stages (self->stages, 0);
  g_mutex_clear (&self->lock);
  g_free (self);
}

GstRowStageList *
gst_row_stage_list_new (void)
{
  GstRowStageList *self = g_new0 (GstRowStageList, 1);

  gst_row_owner_init (&self->owner, 0, free_list);
  g_mutex_init (&self->lock);
  return self;
}

void
gst_row_stage_list_set_first (GstRowStageList *self, GstRowStage *stage)
{
  self->stages[0] = gst_row_owner_ref (stage);
}

static void
free_staged (GstRowOwner *owner)
{
  GstRowStaged *self = (GstRowStaged *) owner;

  for (guint i = 0; i < MAX_STAGES; i++)
    g_clear_pointer (&self->results[i], gst_row_owner_unref);
  clear_stages (self->stages, 0);
  gst_row_owner_unref (self->list);
  g_free (self);
}

static GstRowStaged *
new_staged (GstRowStageList *list)
{
  GstRowStaged *self = g_new0 (GstRowStaged, 1);

  gst_row_owner_init (&self->owner, 0, free_staged);
  self->list = gst_row_owner_ref (list);
  return self;
}

void
gst_row_stage_list_attach (GstRowStageList *self, GstRowBatch *batch)
{
  gst_row_batch_pin (batch, batch->staged = new_staged (self));
  gst_row_owner_unref (batch->staged);
}

GstRowBatch *
gst_row_stage_list_run_on_twin (GstRowStageList *self, const GstRowBatch *batch)
{
  GstRowBatch *twin = gst_row_batch_new (batch->schema, NULL, 0);

  twin->records = batch->records;
  twin->n_rows = batch->n_rows;
  gst_row_stage_list_run (self, twin);
  return twin;
}

void
gst_row_batch_adopt_results (GstRowBatch *self, const GstRowBatch *twin)
{
  g_ptr_array_add (self->pins, self->staged = gst_row_owner_ref (twin->staged));
}

gboolean
gst_row_stage_list_reads_all (GstRowStageList *self)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  const GstRowStage *first = self->stages[0];

  return first != NULL &&
      (first->reads_all ||
          (first->results_list != NULL &&
              gst_row_stage_list_reads_all (first->results_list)));
}

GstRowStageList *
gst_row_batch_get_stage_list (const GstRowBatch *self)
{
  return self->staged != NULL ? self->staged->list : NULL;
}

gboolean
gst_row_batch_is_staged (const GstRowBatch *self)
{
  GstRowStageList *list = gst_row_batch_get_stage_list (self);
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker =
      list != NULL ? g_mutex_locker_new (&list->lock) : NULL;

  return list != NULL && list->stages[0] == self->staged->stages[0];
}

void
gst_row_stage_list_run (GstRowStageList *self, GstRowBatch *batch)
{
  GstRowStaged *staged = new_staged (self);
  const GstRowOwner *result = NULL;

  g_mutex_lock (&self->lock);
  for (guint i = 0; i < MAX_STAGES && self->stages[i] != NULL; i++)
    staged->stages[i] = gst_row_owner_ref (self->stages[i]);
  g_mutex_unlock (&self->lock);

  for (guint i = 0; i < MAX_STAGES && staged->stages[i] != NULL; i++) {
    result = staged->results[i] =
        staged->stages[i]->run (staged->stages[i], batch, result);
    if (result == NULL)
      break;
    staged->owner.weight += result->weight;
  }
  gst_row_batch_pin (batch, batch->staged = staged);
  gst_row_owner_unref (staged);
}

void
gst_row_batch_add_stage (
    const GstRowBatch *self, const GstRowStage *previous, GstRowStage *stage)
{
  GstRowStageList *list = gst_row_batch_get_stage_list (self);

  if (list == NULL)
    return;
  g_mutex_lock (&list->lock);
  for (guint i = 0; i < MAX_STAGES; i++) {
    if ((i > 0 ? list->stages[i - 1] : NULL) != previous)
      continue;
    if (list->stages[i] != stage) {
      clear_stages (list->stages, i);
      list->stages[i] = gst_row_owner_ref (stage);
    }
    break;
  }
  g_mutex_unlock (&list->lock);
}

gpointer
gst_row_batch_take_result (const GstRowBatch *self, const GstRowStage *stage)
{
  for (guint i = 0; self->staged != NULL && i < MAX_STAGES; i++)
    if (self->staged->stages[i] == stage)
      return g_atomic_pointer_exchange (&self->staged->results[i], NULL);
  return NULL;
}

gpointer
gst_row_batch_use_stage (const GstRowBatch *self, GstRowStage *stage)
{
  gpointer result = gst_row_batch_take_result (self, stage);

  if (result == NULL)
    gst_row_batch_add_stage (self, NULL, stage);
  return result;
}
