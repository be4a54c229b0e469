/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A group goes to its partition as a row: its key, and then its state as the one cell. */
#include "ops/group/group-table.h"

/* Splitting fewer makes no room, since no one state takes much. */
#define MIN_SPILLED_GROUPS 16

#define MOVED_AT_ONCE 2048
#define MAX_MOVED_SIZE ((gsize) 256 << 10)
#define MAX_EXTENT_SIZE ((gsize) 64 << 10)

typedef struct {
  GstRowPartitions *partitions;
  guint next;
} Split;

static void
clear_split (gpointer split)
{
  gst_row_partitions_free (((Split *) split)->partitions);
}

static void
start (GstRowGroupTable *self)
{
  gst_row_key_table_init (&self->keys);
  self->states = g_array_new (FALSE, TRUE, self->kind.size);
}

static void
stop (GstRowGroupTable *self)
{
  gst_row_key_table_clear (&self->keys);
  g_array_unref (self->states);
  gst_row_state_heap_clear (&self->heap);
}

GstRowGroupTable *
gst_row_group_table_new (GstRowStateKind kind, GstRowBudget budget)
{
  GstRowGroupTable *self = g_new (GstRowGroupTable, 1);

  *self = (GstRowGroupTable){ .kind = kind,
    .budget = budget,
    .numbers = gst_row_block_new (0),
    .splits = g_array_new (FALSE, FALSE, sizeof (Split)) };
  g_array_set_clear_func (self->splits, clear_split);
  start (self);
  return self;
}

void
gst_row_group_table_free (GstRowGroupTable *self)
{
  stop (self);
  gst_row_owner_unref (self->numbers);
  g_clear_pointer (&self->partitions, gst_row_partitions_free);
  g_array_unref (self->splits);
  g_free (self);
}

const guint32 *
gst_row_group_table_add (GstRowGroupTable *self, const GstRowKey *keys, guint n_keys)
{
  guint32 *numbers =
      (guint32 *) gst_row_block_reserve (&self->numbers, n_keys * sizeof *numbers);

  gst_row_key_table_add_all (&self->keys, keys, n_keys, numbers);
  return numbers;
}

char *
gst_row_group_table_get_states (GstRowGroupTable *self)
{
  return g_array_set_size (self->states, gst_row_group_table_count (self))->data;
}

/* Spilling */

/* An eighth of the budget is for the partitions' buffers. */
static GstRowPartitions *
new_partitions (GstRowBudget budget)
{
  g_autoptr (GstRowTempFile) file = gst_row_temp_file_new (budget.temp_dir);
  const guint64 room = budget.limit / 8;
  const guint count = CLAMP (room / (8 << 10), 8, GST_ROW_MAX_PARTITIONS);

  return gst_row_partitions_new ((GstRowPartitionFormat){ .has_records = TRUE }, count,
      file, CLAMP (room / count, 1 << 10, MAX_EXTENT_SIZE));
}

typedef struct {
  GstRowRecord records[MOVED_AT_ONCE];
  guint32 spans[MOVED_AT_ONCE][2];
  GstRowKey keys[MOVED_AT_ONCE];
  guint8 routes[MOVED_AT_ONCE];
} Moved;

/* Makes rows of the groups from @first on, and returns how many. */
static guint
save_groups (GstRowGroupTable *self, guint32 first, Moved *moved, GstRowBlock **bytes)
{
  const char *states = gst_row_group_table_get_states (self), *text;
  const guint most = MIN (gst_row_group_table_count (self) - first, MOVED_AT_ONCE);
  guint count = 0;

  for ((*bytes)->size = 0; count < most && (*bytes)->size < MAX_MOVED_SIZE; count++) {
    const gsize row_start = (*bytes)->size;
    gsize state_start;

    moved->keys[count] = gst_row_key_table_copy (&self->keys, first + count, bytes);
    state_start = (*bytes)->size;
    self->kind.save (self->kind.data, states + (first + count) * self->kind.size, bytes);
    gst_row_span_set (moved->spans[count], 0, state_start - row_start,
        (*bytes)->size - state_start, GST_ROW_SPELLING_TEXT);
    moved->records[count] = (GstRowRecord){ NULL, moved->spans[count],
      { 1, GST_ROW_FORM_SPANS }, (*bytes)->size - row_start };
  }
  /* The block may have moved. */
  text = (*bytes)->data;
  for (guint i = 0; i < count; text += moved->records[i++].size)
    moved->keys[i].bytes = moved->records[i].bytes = text;
  return count;
}

static gboolean
spill (GstRowGroupTable *self, GError **error)
{
  g_autofree Moved *moved = g_new (Moved, 1);
  g_autoptr (GstRowBlock) bytes = gst_row_block_new (0);
  GstRowPartitions *partitions;

  if (self->partitions == NULL)
    self->partitions = new_partitions (self->budget);
  partitions = self->partitions;
  self->has_spilled = TRUE;
  for (guint32 first = 0; first < gst_row_group_table_count (self);) {
    const guint count = save_groups (self, first, moved, &bytes);
    g_autoptr (GstRowOwner) scatter = NULL;

    gst_row_route_by_hash (moved->keys, count, partitions->count, self->splits->len,
        GST_ROW_NO_PARTITION, moved->routes);
    scatter = (GstRowOwner *) gst_row_scatter_new (&partitions->format, partitions->count,
        moved->records, &(GstRowKeys){ .keys = moved->keys, count }, NULL, moved->routes);
    if (!gst_row_partitions_add (partitions, 0, (GstRowScatter *) scatter, error))
      return FALSE;
    first += count;
  }
  stop (self);
  start (self);
  return TRUE;
}

gboolean
gst_row_group_table_make_room (GstRowGroupTable *self, GError **error)
{
  const guint32 count = gst_row_group_table_count (self);
  const guint64 size =
      gst_row_key_table_measure (&self->keys) + count * self->kind.size + self->heap.size;

  return count < MIN_SPILLED_GROUPS ||
      (size <= self->budget.limit - self->budget.limit / 4 && count < G_MAXINT32) ||
      spill (self, error);
}

/* Merging */

static gboolean
merge_extent (GstRowGroupTable *self, const GstRowPartition *partition,
    const GstRowPartitionFormat *format, guint extent, GError **error)
{
  g_auto (GstRowPartitionRows) rows = { NULL };
  guint32 n_known = gst_row_group_table_count (self);
  const guint32 *numbers;
  char *states;

  if (!gst_row_partition_read (partition, format, extent, &rows, error))
    return FALSE;
  numbers = gst_row_group_table_add (self, rows.keys.keys, rows.keys.n_rows);
  states = gst_row_group_table_get_states (self);
  for (guint row = 0; row < rows.keys.n_rows; row++) {
    const gboolean is_new = numbers[row] == n_known;

    n_known += is_new;
    self->kind.merge_saved (self->kind.data, states + numbers[row] * self->kind.size,
        is_new, gst_row_record_cell (&rows.batch->records[row], 0));
  }
  return gst_row_group_table_make_room (self, error);
}

static gboolean
start_split (GstRowGroupTable *self, GError **error)
{
  if (!spill (self, error) || !gst_row_partitions_flush (self->partitions, error))
    return FALSE;
  g_array_append_vals (self->splits, &(Split){ g_steal_pointer (&self->partitions) }, 1);
  return TRUE;
}

gboolean
gst_row_group_table_load_next (
    GstRowGroupTable *self, GCancellable *cancellable, GError **error)
{
  const gboolean is_first = !self->is_merging;

  self->is_merging = TRUE;
  if (is_first && !self->has_spilled)
    return TRUE;
  for (;;) {
    const GstRowPartition *partition;
    Split *split;

    if (self->partitions != NULL && !start_split (self, error))
      return FALSE;
    stop (self);
    start (self);
    if (self->splits->len == 0)
      return FALSE;
    split = &g_array_index (self->splits, Split, self->splits->len - 1);
    if (split->next == split->partitions->count) {
      g_array_set_size (self->splits, self->splits->len - 1);
      continue;
    }
    partition = &split->partitions->each[split->next++];
    for (guint i = 0; i < partition->frames.extents->len; i++)
      if (g_cancellable_set_error_if_cancelled (cancellable, error) ||
          !merge_extent (self, partition, &split->partitions->format, i, error))
        return FALSE;
    if (self->partitions == NULL)
      return TRUE;
  }
}
