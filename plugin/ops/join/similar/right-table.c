/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/join/similar/right-table.h"

guint32
gst_row_extent_task_identify (const GstRowExtentTask *task, guint row)
{
  const GstRowReviewer *reviewer = &task->job->partition->join->settings->reviewer;

  return reviewer->identify != NULL ? reviewer->identify (reviewer->data, task->job->side,
                                          &task->rows.batch->records[row])
                                    : GST_ROW_UNDECIDED;
}

GBytes *
gst_row_similar_copy_key (const GstRowKey *key)
{
  const GstRowSearchRow row = gst_row_search_row_make (NULL, key);

  return g_bytes_new (row.group, row.group_size);
}

typedef struct {
  GstRowExtentTask parent;
  GstRowBlock *bytes;
  gsize *starts; /* of each row in the bytes, and their end */
} Filling;

static gboolean
encode_rights (gpointer data, GError **error)
{
  Filling *self = data;
  const GstRowPartitionRows *rows = &self->parent.rows;

  self->bytes = gst_row_block_new (0);
  self->starts = g_new0 (gsize, rows->keys.n_rows + 1);
  for (guint row = 0; row < rows->keys.n_rows; row++) {
    GstRowStoredRight start;

    start.number = rows->tags[row] + rows->offsets[row];
    start.identity = gst_row_extent_task_identify (&self->parent, row);
    gst_row_extent_task_read_words (&self->parent, row, &start.words);
    gst_row_stored_right_put (&self->bytes, &start, &rows->batch->records[row]);
    self->starts[row + 1] = self->bytes->size;
  }
  return TRUE;
}

static void
note_decided (
    GstRowSimilarPass *self, guint32 identity, const GstRowKey *key, guint32 number)
{
  GstRowDecidedRights *rights =
      g_hash_table_lookup (self->decided, GUINT_TO_POINTER (identity));

  if (rights == NULL) {
    rights = g_new (GstRowDecidedRights, 1);
    *rights = (GstRowDecidedRights){ gst_row_similar_copy_key (key),
      g_array_new (FALSE, FALSE, sizeof number) };
    g_hash_table_insert (self->decided, GUINT_TO_POINTER (identity), rights);
  }
  g_array_append_val (rights->numbers, number);
}

static gboolean
add_rights (gpointer data, GError **error)
{
  const Filling *task = data;
  const GstRowPartitionRows *rows = &task->parent.rows;
  GstRowSimilarPass *self = task->parent.job->data;
  const GstRowPartitionJoin *join = self->partition->join->parent;
  GstRowExtent extent;

  if (!gst_row_extent_write (join->file, task->bytes, &extent, error))
    return FALSE;
  for (guint row = 0; row < rows->keys.n_rows; row++, self->end++) {
    const gsize size = task->starts[row + 1] - task->starts[row];
    GstRowStoredRight start;
    const GstRowSearchRow right =
        gst_row_search_row_make (&start.words, &rows->keys.keys[row]);

    memcpy (&start, task->bytes->data + task->starts[row], MIN (size, sizeof start));
    self->partition->rights[self->end] =
        (GstRowRightState){ extent.offset + task->starts[row], size };
    gst_row_inverted_table_add (self->table, &right, self->end);
    gst_row_key_table_add (&self->keys, &rows->keys.keys[row]);
    if (start.identity != GST_ROW_UNDECIDED)
      note_decided (self, start.identity, &rows->keys.keys[row], self->end);
  }
  if (join->joiner->condition != NULL) {
    g_array_append_vals (self->records, rows->batch->records, rows->keys.n_rows);
    g_ptr_array_add (self->batches, gst_row_batch_ref (rows->batch));
    self->weight += rows->batch->owner.weight + rows->keys.n_rows * sizeof (GstRowRecord);
  }
  self->right.is_full = gst_row_inverted_table_is_full (self->table) ||
      gst_row_inverted_table_measure (self->table) +
              gst_row_key_table_measure (&self->keys) + self->weight >=
          self->max_size;
  return TRUE;
}

static void
clear_filling (gpointer data)
{
  Filling *self = data;

  g_clear_pointer (&self->bytes, gst_row_owner_unref);
  g_free (self->starts);
}

GstRowExtentJob
gst_row_similar_pass_make_filling (GstRowSimilarPass *self)
{
  return (GstRowExtentJob){ self->partition, GST_ROW_RIGHT, sizeof (Filling), NULL,
    encode_rights, add_rights, clear_filling, self };
}
