/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/join/merge/waiting-rows.h"

#define COPIES_SIZE ((gsize) 64 << 10)
#define ROW_OVERHEAD \
  (sizeof (GstRowWaiting) + sizeof (GstRowBlock) + 2 * (gsize) GST_ROW_PADDING)

void
gst_row_waiting_rows_init (GstRowWaitingRows *self)
{
  *self = (GstRowWaitingRows){ g_array_new (FALSE, TRUE, sizeof (GstRowWaitingQueue)),
    .copies = gst_row_block_new (0) };
  gst_row_key_table_init (&self->keys);
}

static void
free_rows (GstRowWaiting *row)
{
  while (row != NULL) {
    g_autofree GstRowWaiting *freed = row;

    gst_row_owner_unref (freed->packed);
    row = freed->next;
  }
}

void
gst_row_waiting_rows_clear (GstRowWaitingRows *self)
{
  for (guint32 i = 0; i < self->queues->len; i++)
    free_rows (gst_row_waiting_rows_get (self, i)->first);
  free_rows (self->spares);
  g_array_unref (self->queues);
  gst_row_key_table_clear (&self->keys);
  gst_row_owner_unref (self->copies);
}

guint32
gst_row_waiting_rows_find (GstRowWaitingRows *self, const GstRowKey *key, gboolean makes)
{
  guint32 number = makes ? gst_row_key_table_add (&self->keys, key)
                         : gst_row_key_table_find (&self->keys, key);

  if (number == self->queues->len)
    g_array_set_size (self->queues, number + 1);
  return number;
}

void
gst_row_waiting_rows_push (GstRowWaitingRows *self, GstRowWaitingQueue *queue,
    const GstRowRecord *record, GstRowMeasure value)
{
  GstRowWaiting *row = self->spares != NULL ? self->spares : g_new0 (GstRowWaiting, 1);
  GstRowBlock *packed = row->packed != NULL ? row->packed : gst_row_block_new (0);

  self->spares = row->next;
  gst_row_pack (&packed, record, NULL);
  *row = (GstRowWaiting){ NULL, queue->last, value, .packed = packed };
  *(queue->last != NULL ? &queue->last->next : &queue->first) = row;
  queue->last = row;
  if (queue->ahead == NULL)
    queue->ahead = row;
  self->n_rows++;
  self->size += packed->capacity + ROW_OVERHEAD;
}

void
gst_row_waiting_rows_drop_first (GstRowWaitingRows *self, GstRowWaitingQueue *queue)
{
  GstRowWaiting *row = queue->first;

  queue->first = row->next;
  *(row->next != NULL ? &row->next->previous : &queue->last) = NULL;
  if (queue->ahead == row)
    queue->ahead = row->next;
  row->next = self->spares;
  self->spares = row;
  self->n_rows--;
  self->size -= row->packed->capacity + ROW_OVERHEAD;
}

void
gst_row_waiting_rows_part_copies (GstRowWaitingRows *self)
{
  self->copies->size =
      MIN (self->copies->size + 2 * (gsize) GST_ROW_PADDING, self->copies->capacity);
}

GstRowRecord
gst_row_waiting_rows_copy (
    GstRowWaitingRows *self, const GstRowWaiting *row, gpointer *owner)
{
  gsize size = gst_row_packed_size ((const GstRowPacked *) row->packed->data);
  char *copy;

  if (self->copies->capacity - self->copies->size < size) {
    gst_row_owner_unref (self->copies);
    self->copies = gst_row_block_new (MAX (size + GST_ROW_PADDING, COPIES_SIZE));
  }
  copy = memcpy (self->copies->data + self->copies->size, row->packed->data, size);
  self->copies->size += size;
  *owner = self->copies;
  return gst_row_packed_record ((const GstRowPacked *) copy);
}
