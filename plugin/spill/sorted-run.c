/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "spill/sorted-run.h"

/* In sorted order, the rows in memory are all cache misses. */
#define PREFETCH_DISTANCE 24

#define ROWS_BETWEEN_CHECKS 4096

GstRowSortedRun *
gst_row_sorted_run_new (GstRowArena *arena, gsize n_rows)
{
  GstRowSortedRun *self = g_new0 (GstRowSortedRun, 1);
  gsize size = n_rows * sizeof (GstRowSortEntry);
  g_autoptr (GstRowBlock) spare = gst_row_block_new (size);
  GstRowSortEntry *entry;

  self->owner = self->arena = arena;
  self->entries = gst_row_block_new (size);
  self->entries->size = size;

  entry = (GstRowSortEntry *) self->entries->data;
  for (guint i = 0; i < arena->blocks->len; i++) {
    const GstRowBlock *block = arena->blocks->pdata[i];

    for (gsize at = 0; at < block->size; at += gst_row_packed_size ((entry++)->row))
      gst_row_sort_entry_init (entry, (const GstRowPacked *) (block->data + at));
  }
  gst_row_radix_sort (
      (GstRowSortEntry *) self->entries->data, (GstRowSortEntry *) spare->data, n_rows);
  return self;
}

void
gst_row_sorted_run_free (gpointer run)
{
  GstRowSortedRun *self = run;

  g_clear_pointer (&self->arena, gst_row_owner_unref);
  g_clear_pointer (&self->entries, gst_row_owner_unref);
  g_clear_pointer (&self->spool, gst_row_spool_free);
  g_clear_pointer (&self->block, gst_row_owner_unref);
  g_free (self);
}

static inline const GstRowPacked *
next_in_memory (GstRowSortedRun *self)
{
  const GstRowSortEntry *entry =
      (const GstRowSortEntry *) (self->entries->data + self->position);

  if (self->position == self->entries->size)
    return NULL;
  self->position += sizeof *entry;
  if (self->position + PREFETCH_DISTANCE * sizeof *entry < self->entries->size)
    gst_row_packed_prefetch (entry[PREFETCH_DISTANCE].row);
  return entry->row;
}

static inline const GstRowPacked *
next_on_disk (GstRowSortedRun *self, GError **error)
{
  const GstRowPacked *row;

  if (self->block == NULL || self->position == self->block->size) {
    g_clear_pointer (&self->block, gst_row_owner_unref);
    self->owner = self->block =
        gst_row_spool_read_block (self->spool, &self->cursor, error);
    self->position = 0;
    if (self->block == NULL)
      return NULL;
  }
  row = (const GstRowPacked *) (self->block->data + self->position);
  self->position += gst_row_packed_size (row);
  return row;
}

static inline gboolean
advance (GstRowSortedRun *self, GError **error)
{
  self->row = self->spool != NULL ? next_on_disk (self, error) : next_in_memory (self);
  if (self->row != NULL)
    self->key = gst_row_packed_key (self->row);
  return self->row != NULL || *error == NULL;
}

static inline gboolean
goes_before (const GstRowSortedRun *one, const GstRowSortedRun *other)
{
  if (G_UNLIKELY (one->row == NULL || other->row == NULL))
    return one->row != NULL;
  return gst_row_key_compare (&one->key, &other->key) < (one->rank < other->rank);
}

/* Plays the matches from @run's leaf to the root. While the tree is being filled, the
 * first run to reach a match waits there. */
static inline void
play (GstRowRunMerge *self, GstRowSortedRun *run)
{
  guint place = (self->n_runs + run->rank) / 2;

  for (; place > 0 && G_LIKELY (self->tree[place] != NULL); place /= 2) {
    /* Indexed, since a branch on the order cannot be predicted. */
    GstRowSortedRun *pair[] = { run, self->tree[place] };
    gboolean is_beaten = goes_before (pair[1], pair[0]);

    run = pair[is_beaten];
    self->tree[place] = pair[!is_beaten];
  }
  self->tree[place] = run;
}

gboolean
gst_row_run_merge_init (
    GstRowRunMerge *self, GstRowSortedRun *const *runs, guint count, GError **error)
{
  *self = (GstRowRunMerge){ g_new0 (GstRowSortedRun *, count), count };
  for (guint i = 0; i < count; i++) {
    runs[i]->rank = i;
    if (!advance (runs[i], error))
      return FALSE;
    play (self, runs[i]);
  }
  for (guint i = 0; i < count; i++)
    self->count += runs[i]->row != NULL;
  return TRUE;
}

void
gst_row_run_merge_clear (GstRowRunMerge *self)
{
  g_clear_pointer (&self->tree, g_free);
  self->count = 0;
}

gboolean
gst_row_run_merge_advance (GstRowRunMerge *self, GError **error)
{
  GstRowSortedRun *winner = self->tree[0];

  if (!advance (winner, error))
    return FALSE;
  self->count -= winner->row == NULL;
  play (self, winner);
  return TRUE;
}

GstRowSortedRun *
gst_row_sorted_run_write (GstRowSortedRun *const *runs, guint count, GstRowTempFile *file,
    GstRowBudget budget, GCancellable *cancellable, GError **error)
{
  g_auto (GstRowRunMerge) merge = { 0 };
  g_autoptr (GstRowSpool) spool = gst_row_spool_new_in (file, budget);
  GstRowSortedRun *next, *written;

  if (!gst_row_run_merge_init (&merge, runs, count, error))
    return NULL;
  for (guint64 n_rows = 0; (next = gst_row_run_merge_peek (&merge)) != NULL; n_rows++)
    if ((n_rows % ROWS_BETWEEN_CHECKS == 0 &&
            g_cancellable_set_error_if_cancelled (cancellable, error)) ||
        !gst_row_spool_add_packed (spool, next->row, error) ||
        !gst_row_run_merge_advance (&merge, error))
      return NULL;
  if (!gst_row_spool_flush (spool, error))
    return NULL;

  for (guint i = 0; i < count; i++)
    if (runs[i]->spool != NULL)
      gst_row_spool_discard (runs[i]->spool);
  written = g_new0 (GstRowSortedRun, 1);
  written->spool = g_steal_pointer (&spool);
  return written;
}
