/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "spill/arena.h"

#define FIRST_BLOCK_SIZE ((gsize) 1 << 10)

static void
free_arena (GstRowOwner *owner)
{
  g_ptr_array_unref (((GstRowArena *) owner)->blocks);
  g_free (owner);
}

GstRowArena *
gst_row_arena_new (guint64 limit)
{
  GstRowArena *self = g_new0 (GstRowArena, 1);

  gst_row_owner_init (&self->owner, 0, free_arena);
  self->blocks = g_ptr_array_new_with_free_func (gst_row_owner_unref);
  self->max_block_size =
      CLAMP (limit / 8, FIRST_BLOCK_SIZE, GST_ROW_HUGE_PAGE - GST_ROW_PADDING);
  return self;
}

void
gst_row_arena_add_block (GstRowArena *self, gsize room)
{
  gsize size = CLAMP (4 * self->size, FIRST_BLOCK_SIZE, self->max_block_size);

  self->last = gst_row_block_new (MAX (size, room));
  self->size += self->last->capacity;
  g_ptr_array_add (self->blocks, self->last);
}
