/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "expr/scratch.h"

/* Chunks double up to this size. */
#define LARGE_CHUNK ((gsize) 256 << 10)

void
gst_row_scratch_init (GstRowScratch *self)
{
  *self = (GstRowScratch){
    .budget = G_MAXSIZE, .text = gst_row_block_new (0), .chunk = gst_row_block_new (0)
  };
}

void
gst_row_scratch_clear (GstRowScratch *self)
{
  gst_row_owner_unref (self->text);
  gst_row_decimal_clear (&self->operands[0]);
  gst_row_decimal_clear (&self->operands[1]);
  gst_row_decimal_clear (&self->result);
  gst_row_owner_unref (self->chunk);
  g_slist_free_full (self->full_chunks, gst_row_owner_unref);
}

void
gst_row_scratch_add_chunk (GstRowScratch *self, gsize room)
{
  self->full_chunks = g_slist_prepend (self->full_chunks, self->chunk);
  self->chunk = gst_row_block_new (room + MIN (self->size + room, LARGE_CHUNK));
}
