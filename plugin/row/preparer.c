/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "row/preparer.h"

struct _GstRowMailbox {
  GstRowOwner owner;
  GMutex lock;
  GstRowPreparer *preparer; /* lock */
};

static void
free_mailbox (GstRowOwner *owner)
{
  GstRowMailbox *self = (GstRowMailbox *) owner;

  g_clear_pointer (&self->preparer, gst_row_owner_unref);
  g_mutex_clear (&self->lock);
  g_free (self);
}

GstRowMailbox *
gst_row_mailbox_new (void)
{
  GstRowMailbox *self = g_new0 (GstRowMailbox, 1);

  gst_row_owner_init (&self->owner, 0, free_mailbox);
  g_mutex_init (&self->lock);
  return self;
}

static GstRowPreparer *
ref_preparer (GstRowMailbox *self)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  return self->preparer != NULL ? gst_row_owner_ref (self->preparer) : NULL;
}

void
gst_row_mailbox_prepare (GstRowMailbox *self, GstRowBatch *batch)
{
  GstRowPreparer *preparer = ref_preparer (self);

  gst_row_batch_pin (batch, batch->mailbox = self);
  if (preparer == NULL)
    return;
  batch->prepared = preparer->prepare (preparer, batch);
  if (batch->prepared != NULL) {
    batch->preparer = preparer;
    gst_row_batch_pin (batch, preparer);
    gst_row_batch_pin (batch, batch->prepared);
    gst_row_owner_unref (batch->prepared);
  }
  gst_row_owner_unref (preparer);
}

void
gst_row_batch_post_preparer (const GstRowBatch *self, GstRowPreparer *preparer)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker =
      g_mutex_locker_new (&self->mailbox->lock);

  g_clear_pointer (&self->mailbox->preparer, gst_row_owner_unref);
  self->mailbox->preparer = gst_row_owner_ref (preparer);
}
