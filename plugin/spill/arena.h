/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An arena for rows that are kept for long, so that they do not tie up their input's
 * blocks. It is a GstRowOwner. */
#pragma once

#include "spill/packed-row.h"

typedef struct {
  GstRowOwner owner; /* weight 0: the operator keeps it alive, not batches */
  GPtrArray *blocks; /* each holds whole entries, in the order of their adding */
  gsize size;        /* of all blocks */

  /*< private >*/
  GstRowBlock *last;
  gsize max_block_size;
} GstRowArena;

/* @limit only sizes the blocks: the caller enforces the limit. */
GstRowArena *gst_row_arena_new (guint64 limit);

void gst_row_arena_add_block (GstRowArena *self, gsize room);

/* Returns @size bytes that never move. */
static inline gpointer
gst_row_arena_allocate (GstRowArena *self, gsize size)
{
  if (G_UNLIKELY (self->last == NULL || self->last->capacity - self->last->size < size))
    gst_row_arena_add_block (self, size);
  self->last->size += size;
  return self->last->data + self->last->size - size;
}

static inline GstRowPacked *
gst_row_arena_add (GstRowArena *self, const GstRowRecord *record, const GstRowKey *key)
{
  GstRowPacked plan = gst_row_packed_plan (record, key);
  GstRowPacked *packed = gst_row_arena_allocate (self, gst_row_packed_size (&plan));

  gst_row_packed_write (packed, plan, record, key);
  return packed;
}
