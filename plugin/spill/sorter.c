/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Runs end, and are waited for, by the budget alone, so that the size of the pool changes
 * nothing but the time. */
#include "spill/sorter.h"

#include "spill/sorted-run.h"
#include "stream/parallel-map.h"

/* One run fills while the others are sorted and written. */
#define RUNS_PER_BUDGET 4

/* Sorting a run cannot be interrupted, so it has to be brief. */
#define MAX_RUN_ROWS (512 << 10)

/* A smaller run is not worth waking a thread. */
#define MIN_POOLED_SIZE ((gsize) 32 << 10)

#define MAX_MERGED_RUNS 128
#define MIN_MERGE_MEMORY ((guint64) 1 << 20)

/* Runs on disk take some memory too, so this many are merged before the input ends. */
#define MAX_RUNS 4096

#define MAX_BATCH_TEXT ((gsize) 1 << 20)

/* Sorts a run, writes it, or both. */
typedef struct {
  GstRowTask task;
  GstRowArena *arena; /* until it is sorted */
  gsize n_rows;
  GstRowSortedRun *run;
  GstRowTempFile *file; /* NULL if the run stays in memory */
  GstRowBudget buffer;
  GError *error;
} Job;

struct _GstRowSorter {
  GstRowBudget budget;
  GstRowArena *arena; /* the run under way; NULL once reading has begun */
  gsize n_in_arena;
  gsize largest_row;
  GstRowMap *jobs;
  GPtrArray *runs;  /* before those of the jobs, in the order of their rows' arrival */
  guint n_merged;   /* the first runs, which have been through a merge */
  gsize run_memory; /* taken by the jobs and by the runs that are in memory */
  GstRowTempFile *file; /* NULL while all rows fit the budget */
  GstRowRunMerge merge;
};

static void
start_arena (GstRowSorter *self)
{
  self->arena = gst_row_arena_new (self->budget.limit / RUNS_PER_BUDGET);
  self->n_in_arena = 0;
}

GstRowSorter *
gst_row_sorter_new (GstRowBudget budget)
{
  GstRowSorter *self = g_new0 (GstRowSorter, 1);

  self->budget = budget;
  self->jobs = gst_row_map_new ();
  self->runs = g_ptr_array_new_with_free_func (gst_row_sorted_run_free);
  start_arena (self);
  return self;
}

void
gst_row_sorter_free (GstRowSorter *self)
{
  gst_row_map_free (self->jobs);
  gst_row_run_merge_clear (&self->merge);
  g_ptr_array_unref (self->runs);
  g_clear_pointer (&self->arena, gst_row_owner_unref);
  g_clear_pointer (&self->file, gst_row_temp_file_unref);
  g_free (self);
}

/* A run is read back in blocks of an eighth of this. */
static GstRowBudget
get_run_buffer (const GstRowSorter *self)
{
  GstRowBudget buffer = gst_row_budget_divide (self->budget, MAX_MERGED_RUNS / 2);

  buffer.limit = MIN (buffer.limit, GST_ROW_HUGE_PAGE);
  return buffer;
}

/* Jobs */

static void
run_job (GstRowTask *task)
{
  Job *self = (Job *) task;
  GstRowSortedRun *sorted = self->run;

  if (sorted == NULL)
    sorted = gst_row_sorted_run_new (g_steal_pointer (&self->arena), self->n_rows);
  self->run = sorted;
  if (self->file != NULL) {
    self->run = gst_row_sorted_run_write (
        &sorted, 1, self->file, self->buffer, NULL, &self->error);
    gst_row_sorted_run_free (sorted);
  }
}

static void
free_job (GstRowTask *task)
{
  Job *self = (Job *) task;

  g_clear_pointer (&self->arena, gst_row_owner_unref);
  g_clear_pointer (&self->run, gst_row_sorted_run_free);
  g_clear_error (&self->error);
  g_free (self);
}

static void
add_job (GstRowSorter *self, Job plan, gsize weight)
{
  Job *job = g_memdup2 (&plan, sizeof plan);

  job->task =
      (GstRowTask){ weight >= MIN_POOLED_SIZE ? run_job : NULL, free_job, weight };
  job->buffer = get_run_buffer (self);
  if (job->task.run == NULL)
    run_job (&job->task);
  gst_row_map_add (self->jobs, &job->task);
}

static gboolean
finish_job (GstRowSorter *self, GError **error)
{
  Job *job = gst_row_map_take (self->jobs);
  gboolean is_done = job->run != NULL;

  if (job->file != NULL)
    self->run_memory -= job->task.weight;
  if (is_done)
    g_ptr_array_add (self->runs, g_steal_pointer (&job->run));
  else
    g_propagate_error (error, g_steal_pointer (&job->error));
  free_job (&job->task);
  return is_done;
}

static gboolean
finish_all_jobs (GstRowSorter *self, GCancellable *cancellable, GError **error)
{
  while (!gst_row_map_is_empty (self->jobs))
    if (g_cancellable_set_error_if_cancelled (cancellable, error) ||
        !finish_job (self, error))
      return FALSE;
  return TRUE;
}

/* Merging on disk */

/* Each run of a merge holds a whole row in memory. */
static guint
count_mergeable_runs (const GstRowSorter *self)
{
  guint64 count =
      MAX (self->budget.limit / 2, MIN_MERGE_MEMORY) / (self->largest_row + 1);

  return CLAMP (count, 2, MAX_MERGED_RUNS);
}

/* Merges the runs from @first on, each at most once, until @goal runs are left. Only
 * neighbours are merged, which keeps the sort stable. */
static gboolean
merge_once (GstRowSorter *self, guint first, guint goal, GCancellable *cancellable,
    GError **error)
{
  for (; self->runs->len > MAX (goal, first + 1); first++) {
    GstRowSortedRun **runs = (GstRowSortedRun **) self->runs->pdata + first;
    guint count =
        MIN (count_mergeable_runs (self), self->runs->len - MAX (first, goal - 1));
    GstRowSortedRun *written = gst_row_sorted_run_write (
        runs, count, self->file, get_run_buffer (self), cancellable, error);

    if (written == NULL)
      return FALSE;
    g_ptr_array_remove_range (self->runs, first, count);
    g_ptr_array_insert (self->runs, first, written);
  }
  return TRUE;
}

static gboolean
thin_out_runs (GstRowSorter *self, GCancellable *cancellable, GError **error)
{
  if (!finish_all_jobs (self, cancellable, error) ||
      !merge_once (self, self->n_merged, 1, cancellable, error))
    return FALSE;
  self->n_merged = self->runs->len < MAX_RUNS / 2 ? self->runs->len : 0;
  return TRUE;
}

/* Adding */

static inline gsize
measure_run (const GstRowArena *arena, gsize n_rows)
{
  return arena->size + 2 * n_rows * sizeof (GstRowSortEntry);
}

static void
end_run (GstRowSorter *self, GstRowTempFile *file)
{
  gsize weight = measure_run (self->arena, self->n_in_arena);

  self->run_memory += weight;
  add_job (self,
      (Job){ .arena = g_steal_pointer (&self->arena),
          .n_rows = self->n_in_arena,
          .file = file },
      weight);
}

static gboolean
start_spilling (GstRowSorter *self, GCancellable *cancellable, GError **error)
{
  g_autofree GstRowSortedRun **runs = NULL;
  gsize count;

  if (!finish_all_jobs (self, cancellable, error))
    return FALSE;
  self->file = gst_row_temp_file_new (self->budget.temp_dir);
  runs = (GstRowSortedRun **) g_ptr_array_steal (self->runs, &count);
  for (gsize i = 0; i < count; i++)
    add_job (self, (Job){ .run = runs[i], .file = self->file },
        measure_run (runs[i]->arena, runs[i]->entries->size / sizeof (GstRowSortEntry)));
  return TRUE;
}

/* An eighth of the budget is for the blocks that are being written. */
static inline gboolean
is_over_budget (const GstRowSorter *self)
{
  return self->run_memory > 0 &&
      self->run_memory + measure_run (self->arena, self->n_in_arena) >
      self->budget.limit - self->budget.limit / 8;
}

static inline gboolean
is_run_full (const GstRowSorter *self)
{
  return self->n_in_arena == MAX_RUN_ROWS ||
      measure_run (self->arena, self->n_in_arena) > self->budget.limit / RUNS_PER_BUDGET;
}

static gboolean
keep_to_budget (GstRowSorter *self, GCancellable *cancellable, GError **error)
{
  if (is_run_full (self)) {
    end_run (self, self->file);
    start_arena (self);
  }
  while (is_over_budget (self))
    if (self->file == NULL ? !start_spilling (self, cancellable, error)
                           : !finish_job (self, error))
      return FALSE;
  return self->file == NULL || self->runs->len < MAX_RUNS ||
      thin_out_runs (self, cancellable, error);
}

gboolean
gst_row_sorter_add (GstRowSorter *self, const GstRowRecord *records,
    const GstRowKey *keys, guint n_rows, GCancellable *cancellable, GError **error)
{
  for (guint i = 0; i < n_rows; i++) {
    gsize size;

    if (G_UNLIKELY (is_run_full (self) || is_over_budget (self)) &&
        !keep_to_budget (self, cancellable, error))
      return FALSE;
    size =
        gst_row_packed_tail_size (gst_row_arena_add (self->arena, &records[i], &keys[i]));
    self->largest_row = MAX (self->largest_row, size);
    self->n_in_arena++;
  }
  return TRUE;
}

gboolean
gst_row_sorter_make_room (GstRowSorter *self, GCancellable *cancellable, GError **error)
{
  if (self->file == NULL &&
      self->run_memory + measure_run (self->arena, self->n_in_arena) <=
          self->budget.limit / 2)
    return TRUE;
  if (self->file == NULL && !start_spilling (self, cancellable, error))
    return FALSE;
  end_run (self, self->file);
  start_arena (self);
  return TRUE;
}

/* Reading */

static gboolean
start_reading (GstRowSorter *self, GCancellable *cancellable, GError **error)
{
  guint goal = count_mergeable_runs (self);

  end_run (self, NULL);
  if (!finish_all_jobs (self, cancellable, error))
    return FALSE;
  while (self->file != NULL && self->runs->len > goal)
    if (!merge_once (self, 0, goal, cancellable, error))
      return FALSE;
  return gst_row_run_merge_init (
      &self->merge, (GstRowSortedRun **) self->runs->pdata, self->runs->len, error);
}

GstRowBatch *
gst_row_sorter_read (GstRowSorter *self, GstRowSchema *schema, guint max_rows,
    GCancellable *cancellable, GError **error)
{
  g_autoptr (GstRowBatch) batch = NULL;
  g_autofree gpointer *pinned = NULL; /* the latest for each run */
  gsize max_weight, text_size = 0;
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
    text_size += next->row->text_size;
    if (!gst_row_run_merge_advance (&self->merge, error))
      return NULL;
  } while (self->merge.count > 0 && batch->n_rows < max_rows &&
      batch->owner.weight <= max_weight && text_size < MAX_BATCH_TEXT);

  /* Rows in an arena weigh nothing, but those who queue the batch will copy them. */
  batch->owner.weight = MAX (batch->owner.weight, text_size);
  return g_steal_pointer (&batch);
}
