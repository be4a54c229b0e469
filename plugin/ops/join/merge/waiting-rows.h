/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Copies of the right rows that a later left row may still choose, in a queue for each
 * key. A row's memory is used again for the next, so that no row allocates. */
#pragma once

#include "row/key-table.h"
#include "spill/packed-row.h"

typedef struct _GstRowWaiting GstRowWaiting;
struct _GstRowWaiting {
  GstRowWaiting *next, *previous;
  GstRowMeasure value;
  guint64 number;     /* of the row in its input */
  guint64 first_user; /* the number of the first left row that has chosen it */
  gboolean is_matched;
  gboolean is_reused;
  GstRowBlock *packed;
};

typedef struct {
  GstRowWaiting *first, *last;
  GstRowWaiting *ahead; /* the first that the left has not passed, or NULL */
} GstRowWaitingQueue;

typedef struct {
  GArray *queues; /* by the number of the key */
  guint64 n_rows;
  guint64 size;

  /*< private >*/
  GstRowKeyTable keys;
  GstRowWaiting *spares;
  GstRowBlock *copies;
} GstRowWaitingRows;

void gst_row_waiting_rows_init (GstRowWaitingRows *self);
void gst_row_waiting_rows_clear (GstRowWaitingRows *self);

/* The number of a key's queue. Without @makes, it may be GST_ROW_NO_KEY. */
guint32 gst_row_waiting_rows_find (
    GstRowWaitingRows *self, const GstRowKey *key, gboolean makes);

static inline GstRowWaitingQueue *
gst_row_waiting_rows_get (const GstRowWaitingRows *self, guint32 number)
{
  return &g_array_index (self->queues, GstRowWaitingQueue, number);
}

void gst_row_waiting_rows_push (GstRowWaitingRows *self, GstRowWaitingQueue *queue,
    const GstRowRecord *record, GstRowMeasure value);
void gst_row_waiting_rows_drop_first (GstRowWaitingRows *self, GstRowWaitingQueue *queue);

/* A copy of @row that lasts as long as *@owner, which gives no reference. */
GstRowRecord gst_row_waiting_rows_copy (
    GstRowWaitingRows *self, const GstRowWaiting *row, gpointer *owner);

/* Leaves padding after the copies so far, which another thread may now read. */
void gst_row_waiting_rows_part_copies (GstRowWaitingRows *self);
