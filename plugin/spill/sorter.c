/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "spill/sorter.h"

#include "spill/sorted-run.h"

#define MAX_MERGED_RUNS 64

/* Sorting a run cannot be interrupted, so it has to be brief. */
#define MAX_RUN_ROWS (2 << 20)

struct _GstRowSorter {
  GstRowBudget budget;
  GstRowArena *arena; /* the run under way; NULL once reading has begun */
  gsize n_in_arena;
  GPtrArray *runs;   /* in the order of their rows' arrival */
  gsize run_memory;  /* taken by the runs that are in memory */
  guint n_in_memory; /* those runs are the last in the array */
  GstRowRunMerge merge;
};

GstRowSorter *
gst_row_sorter_new (GstRowBudget budget)
{
  GstRowSorter *self = g_new0 (GstRowSorter, 1);

  self->budget = budget;
  self->arena = gst_row_arena_new (budget.limit / 4);
  self->runs = g_ptr_array_new_with_free_func (gst_row_sorted_run_free);
  return self;
}

void
gst_row_sorter_free (GstRowSorter *self)
{
  gst_row_run_merge_clear (&self->merge);
  g_ptr_array_unref (self->runs);
  g_clear_pointer (&self->arena, gst_row_owner_unref);
  g_free (self);
}

static GstRowSortedRun **
get_last_runs (GstRowSorter *self, guint count)
{
  return (GstRowSortedRun **) self->runs->pdata + self->runs->len - count;
}

static void
sort_arena (GstRowSorter *self)
{
  self->run_memory += self->arena->size + self->n_in_arena * sizeof (GstRowSortEntry);
  self->n_in_memory++;
  g_ptr_array_add (self->runs,
      gst_row_sorted_run_new (g_steal_pointer (&self->arena), self->n_in_arena));
  self->n_in_arena = 0;
}

/* Only neighbours are merged, which keeps the sort stable. */
static gboolean
write_last_runs (
    GstRowSorter *self, guint count, GCancellable *cancellable, GError **error)
{
  GstRowSortedRun *written = gst_row_sorted_run_write (get_last_runs (self, count), count,
      gst_row_budget_divide (self->budget, MAX_MERGED_RUNS), cancellable, error);

  if (written == NULL)
    return FALSE;
  g_ptr_array_set_size (self->runs, self->runs->len - count);
  g_ptr_array_add (self->runs, written);
  self->run_memory = self->n_in_memory = 0;
  return TRUE;
}

/* An eighth of the budget is for the blocks that merging reads. */
static gboolean
is_over_budget (const GstRowSorter *self)
{
  return self->run_memory + self->arena->size +
      2 * self->n_in_arena * sizeof (GstRowSortEntry) >
      self->budget.limit - self->budget.limit / 8;
}

static gboolean
end_run (GstRowSorter *self, GCancellable *cancellable, GError **error)
{
  gboolean must_write = is_over_budget (self);

  sort_arena (self);
  self->arena = gst_row_arena_new (self->budget.limit / 4);
  if (!must_write)
    return TRUE;

  if (!write_last_runs (self, self->n_in_memory, cancellable, error))
    return FALSE;
  while (self->runs->len >= MAX_MERGED_RUNS &&
      get_last_runs (self, MAX_MERGED_RUNS)[0]->level ==
          get_last_runs (self, 1)[0]->level)
    if (!write_last_runs (self, MAX_MERGED_RUNS, cancellable, error))
      return FALSE;
  return TRUE;
}

gboolean
gst_row_sorter_add (GstRowSorter *self, const GstRowRecord *records,
    const GstRowKey *keys, guint n_rows, GCancellable *cancellable, GError **error)
{
  for (guint i = 0; i < n_rows; i++) {
    if (self->n_in_arena > 0 &&
        (is_over_budget (self) || self->n_in_arena == MAX_RUN_ROWS) &&
        !end_run (self, cancellable, error))
      return FALSE;
    gst_row_arena_add (self->arena, &records[i], &keys[i]);
    self->n_in_arena++;
  }
  return TRUE;
}

static gboolean
start_reading (GstRowSorter *self, GCancellable *cancellable, GError **error)
{
  sort_arena (self);
  while (self->runs->len - self->n_in_memory > MAX_MERGED_RUNS)
    if (!write_last_runs (
            self, MAX (self->n_in_memory, MAX_MERGED_RUNS), cancellable, error))
      return FALSE;
  return gst_row_run_merge_init (
      &self->merge, get_last_runs (self, self->runs->len), self->runs->len, error);
}

GstRowBatch *
gst_row_sorter_read (GstRowSorter *self, GstRowSchema *schema, guint max_rows,
    GCancellable *cancellable, GError **error)
{
  g_autoptr (GstRowBatch) batch = NULL;
  g_autofree gpointer *pinned = NULL; /* the latest for each run */
  gsize max_weight;
  GstRowSortedRun *next;

  if (self->arena != NULL && !start_reading (self, cancellable, error))
    return NULL;
  if (gst_row_run_merge_peek (&self->merge) == NULL)
    return NULL;

  max_rows = MIN (max_rows, GST_ROW_BULK_DEMAND);
  batch = gst_row_batch_new (schema, NULL, max_rows);
  batch->never_waits = TRUE;
  pinned = g_new0 (gpointer, self->runs->len);
  max_weight = batch->owner.weight + self->budget.limit / 4;

  do {
    next = gst_row_run_merge_peek (&self->merge);
    if (pinned[next->rank] != next->owner)
      gst_row_batch_pin (batch, pinned[next->rank] = next->owner);
    batch->records[batch->n_rows++] = gst_row_packed_record (next->row);
    if (!gst_row_run_merge_advance (&self->merge, error))
      return NULL;
  } while (self->merge.count > 0 && batch->n_rows < max_rows &&
      batch->owner.weight <= max_weight);
  return g_steal_pointer (&batch);
}
