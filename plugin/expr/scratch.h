/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The memory of the values that an evaluation makes. It is all freed at once, and then
 * used again, so that no row allocates. */
#pragma once

#include "value/decimal.h"

typedef struct {
  gsize size;   /* that has been given out */
  gsize budget; /* past which the evaluation should stop */

  /* For making one value. */
  GstRowBlock *text;
  GstRowDecimal operands[2], result;

  /*< private >*/
  GstRowBlock *chunk; /* the latest */
  GSList *full_chunks;
} GstRowScratch;

void gst_row_scratch_init (GstRowScratch *self);
void gst_row_scratch_clear (GstRowScratch *self);

void gst_row_scratch_add_chunk (GstRowScratch *self, gsize room);

/* Ends the life of all that has been given out. */
static inline void
gst_row_scratch_reset (GstRowScratch *self, gsize budget)
{
  if (G_UNLIKELY (self->full_chunks != NULL))
    g_clear_slist (&self->full_chunks, gst_row_owner_unref);
  self->size = self->chunk->size = 0;
  self->budget = budget;
}

static inline gboolean
gst_row_scratch_has_room (const GstRowScratch *self)
{
  return self->size <= self->budget;
}

/* Where the next allocation of up to @room bytes will be. */
static inline char *
gst_row_scratch_reserve (GstRowScratch *self, gsize room)
{
  if (G_UNLIKELY (self->chunk->size + room > self->chunk->capacity))
    gst_row_scratch_add_chunk (self, room);
  return self->chunk->data + self->chunk->size;
}

/* Aligned to 8 bytes, and padded as a block is. */
static inline gpointer
gst_row_scratch_allocate (GstRowScratch *self, gsize size)
{
  char *start = gst_row_scratch_reserve (self, size);

  size = (size + 7) & -8;
  self->chunk->size += size;
  self->size += size;
  return start;
}

/* Empties the block for one text. */
static inline GstRowBlock **
gst_row_scratch_start_text (GstRowScratch *self)
{
  self->text->size = 0;
  return &self->text;
}

/* A lasting copy of what that block holds. */
static inline GstRowCell
gst_row_scratch_keep_text (GstRowScratch *self)
{
  char *copy = gst_row_scratch_allocate (self, self->text->size);

  gst_row_copy_padded (copy, self->text->data, self->text->size);
  return (GstRowCell){ copy, self->text->size, GST_ROW_SPELLING_TEXT };
}
