/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A row that is kept in any case has a null key in the spool. */
#include "ops/group/row-log.h"

#include <sys/mman.h>

/* The rows are read in their order, which is no faster from more memory. */
#define MAX_HELD_SIZE ((guint64) 32 << 20)

GstRowLog *
gst_row_log_new (GstRowBudget budget)
{
  GstRowLog *self = g_new (GstRowLog, 1);

  budget.limit = MIN (budget.limit / 2, MAX_HELD_SIZE);
  *self = (GstRowLog){ gst_row_spool_new (budget), .budget = budget };
  return self;
}

void
gst_row_log_free (GstRowLog *self)
{
  if (self->mapped_size > 0)
    munmap (self->marks, self->mapped_size);
  else
    g_free (self->marks);
  gst_row_spool_free (self->spool);
  g_free (self);
}

gboolean
gst_row_log_add (
    GstRowLog *self, const GstRowRecord *record, gboolean is_kept, GError **error)
{
  static const GstRowKey null = { .bytes = gst_row_no_bytes, GST_ROW_KEY_SIZE_NULL };

  self->n_rows++;
  return gst_row_spool_add_keyed (self->spool, record, is_kept ? &null : NULL, error);
}

gboolean
gst_row_log_end (GstRowLog *self, GError **error)
{
  const gsize size = self->n_rows / 8 + 1;
  g_autoptr (GstRowTempFile) file = NULL;

  if (size <= MAX (self->budget.limit, 64)) {
    self->marks = g_malloc0 (size);
    return TRUE;
  }
  file = gst_row_temp_file_new (self->budget.temp_dir);
  self->marks = (guint8 *) gst_row_temp_file_map (file, size, error);
  self->mapped_size = self->marks != NULL ? size : 0;
  return self->marks != NULL;
}

GstRowBatch *
gst_row_log_read (
    GstRowLog *self, GstRowSchema *schema, GstRowBlock **is_kept, GError **error)
{
  g_autoptr (GstRowBlock) block =
      gst_row_spool_read_block (self->spool, &self->cursor, error);
  GstRowBatch *batch;
  char *verdicts;

  if (block == NULL)
    return NULL;
  batch = gst_row_batch_new (schema, NULL, block->size / sizeof (GstRowPacked));
  verdicts = gst_row_block_reserve (is_kept, block->size / sizeof (GstRowPacked));
  gst_row_batch_pin (batch, block);
  for (gsize at = 0; at < block->size; self->n_read++) {
    const GstRowPacked *packed = (const GstRowPacked *) (block->data + at);

    verdicts[batch->n_rows] = (char) (packed->key_size == GST_ROW_KEY_SIZE_NULL ||
        (self->marks[self->n_read / 8] >> self->n_read % 8 & 1));
    batch->records[batch->n_rows++] = gst_row_packed_record (packed);
    at += gst_row_packed_size (packed);
  }
  return batch;
}
