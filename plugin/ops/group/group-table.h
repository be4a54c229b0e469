/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A state for each distinct key, within a budget.
 *
 * A full table moves all its keys and states to partitions, and starts again. In the end
 * each partition's states are merged in memory, in the order in which they were saved.
 * One that does not fit is split again. */
#pragma once

#include <gio/gio.h>

#include "ops/group/state-heap.h"
#include "row/key-table.h"
#include "spill/budget.h"
#include "spill/partitions.h"

typedef struct {
  gsize size; /* a multiple of 8. A state starts as zeros, and may be moved */
  gpointer data;
  /* Appends at least one byte. */
  void (*save) (gpointer data, gconstpointer state, GstRowBlock **out);
  /* @saved lies in a block, and comes after all that @state has had. */
  void (*merge_saved) (gpointer data, gpointer state, gboolean is_new, GstRowCell saved);
} GstRowStateKind;

typedef struct {
  GstRowStateHeap heap; /* for what the states point to */
  gboolean has_spilled;

  /*< private >*/
  GstRowStateKind kind;
  GstRowBudget budget;
  GstRowKeyTable keys;
  GArray *states;
  GstRowBlock *numbers;
  GstRowPartitions *partitions; /* where the table is moved to, or NULL */
  GArray *splits;               /* those that are being merged, the outermost first */
  gboolean is_merging;
} GstRowGroupTable;

GstRowGroupTable *gst_row_group_table_new (GstRowStateKind kind, GstRowBudget budget);
void gst_row_group_table_free (GstRowGroupTable *self);

static inline guint32
gst_row_group_table_count (const GstRowGroupTable *self)
{
  return self->keys.n_keys;
}

/* The number of each key's group, until the next call: see gst_row_key_table_add_all().
 */
const guint32 *gst_row_group_table_add (
    GstRowGroupTable *self, const GstRowKey *keys, guint n_keys);

/* The states by number, until more keys are added. They take no memory before this. */
char *gst_row_group_table_get_states (GstRowGroupTable *self);

/* Empties the table if it is past its budget. */
gboolean gst_row_group_table_make_room (GstRowGroupTable *self, GError **error);

/* After the last key: has the table hold the next groups, each complete. Returns FALSE
 * once it has had all, or on an error. */
gboolean gst_row_group_table_load_next (
    GstRowGroupTable *self, GCancellable *cancellable, GError **error);
