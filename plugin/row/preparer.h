/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Work that a consumer has done on a batch by the thread that makes it, while the rows
 * are in that thread's cache. Such batches carry their maker's mailbox, in which the
 * consumer leaves a preparer. Any batch may still come unprepared, and a slice always
 * does. */
#pragma once

#include "row/batch.h"

/* The first member of such work. It does not change once it is posted. */
typedef struct _GstRowPreparer GstRowPreparer;
struct _GstRowPreparer {
  GstRowOwner owner;
  /* Runs on any thread. Returns a GstRowOwner, or NULL to leave the batch to its
   * consumer. */
  gpointer (*prepare) (const GstRowPreparer *self, const GstRowBatch *batch);
};

/* A GstRowOwner. */
typedef struct _GstRowMailbox GstRowMailbox;

GstRowMailbox *gst_row_mailbox_new (void);

/* For the maker of @batch: puts the mailbox on it, and runs the preparer that was posted.
 */
void gst_row_mailbox_prepare (GstRowMailbox *self, GstRowBatch *batch);

static inline gboolean
gst_row_batch_has_mailbox (const GstRowBatch *self)
{
  return self->mailbox != NULL;
}

/* Has the maker of a batch with a mailbox run @preparer, and no other, on those to come.
 */
void gst_row_batch_post_preparer (const GstRowBatch *self, GstRowPreparer *preparer);

/* What @preparer has made of the batch, or NULL. It lasts as long as the batch. */
static inline gpointer
gst_row_batch_get_prepared (const GstRowBatch *self, const GstRowPreparer *preparer)
{
  return self->preparer == preparer ? self->prepared : NULL;
}
