/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/join/hash/pairs.h"

static void
free_pairs (GstRowOwner *owner)
{
  GstRowPairs *self = (GstRowPairs *) owner;

  gst_row_batch_unref (self->rows);
  gst_row_owner_unref (self->block);
  g_clear_error (&self->error);
  g_free (self);
}

GstRowPairWriter
gst_row_pair_writer_start (const GstRowJoinLayout *layout, GstRowSide probe, guint room)
{
  GstRowPairs *pairs = g_new0 (GstRowPairs, 1);

  gst_row_owner_init (&pairs->owner, 0, free_pairs);
  pairs->block = gst_row_block_new (room * sizeof (GstRowOutcome));
  pairs->outcomes = (GstRowOutcome *) pairs->block->data;
  pairs->rows = gst_row_batch_new (layout->view->schema, layout->view, room);
  if (layout->indicators != NULL)
    gst_row_batch_pin (pairs->rows, layout->indicators);
  return (GstRowPairWriter){ pairs, room, layout, probe, pairs->outcomes,
    pairs->rows->records };
}

GstRowPairs *
gst_row_pair_writer_finish (GstRowPairWriter *self, gpointer partners)
{
  GstRowPairs *pairs = self->pairs;

  pairs->n_outcomes = self->outcome - pairs->outcomes;
  pairs->rows->n_rows =
      (self->parts - pairs->rows->records) / self->layout->view->n_parts;
  gst_row_batch_pin (pairs->rows, partners);
  pairs->owner.weight = pairs->rows->owner.weight + pairs->block->capacity;
  return pairs;
}

void
gst_row_pairs_run_stages (GstRowPairs *self, const GstRowJoinLayout *layout)
{
  if (self->rows->n_rows == 0)
    return;
  gst_row_stage_list_run (layout->stages, self->rows);
  self->owner.weight = self->rows->owner.weight + self->block->capacity;
}
