/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The memory that cells point into. */
#pragma once

#include <glib.h>
#include <string.h>

/* A reference count for memory that rows point into: the first member of a block, a
 * batch, an arena or a hash index. */
typedef struct _GstRowOwner GstRowOwner;
struct _GstRowOwner {
  gatomicrefcount references;
  gsize weight; /* the bytes that stay allocated while a reference is held */
  void (*free) (GstRowOwner *self);
};

void gst_row_owner_init (GstRowOwner *self, gsize weight, void (*free) (GstRowOwner *));
gpointer gst_row_owner_ref (gpointer owner);
void gst_row_owner_unref (gpointer owner);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstRowOwner, gst_row_owner_unref)

/* This many bytes past a block's capacity may be read and written, so that vector code
 * needs no loop for the tail. Every cell and key must therefore point into a block. */
#define GST_ROW_PADDING 64

typedef struct {
  GstRowOwner owner;
  char *data;
  gsize size; /* bytes in use */
  gsize capacity;
} GstRowBlock;

/* An empty block of at least @capacity bytes. Blocks from 16 KiB to 1 MiB are recycled,
 * so they stay in the CPU's cache; larger blocks use huge pages. */
GstRowBlock *gst_row_block_new (gsize capacity);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstRowBlock, gst_row_owner_unref)

void gst_row_block_grow (GstRowBlock **block, gsize room);

/* Makes space for @room more bytes, and returns where to write them. May move the
 * contents to a new *@block. */
static inline char *
gst_row_block_reserve (GstRowBlock **block, gsize room)
{
  if (G_UNLIKELY ((*block)->capacity - (*block)->size < room))
    gst_row_block_grow (block, room);
  return (*block)->data + (*block)->size;
}

static inline void
gst_row_block_append (GstRowBlock **block, const void *bytes, gsize size)
{
  memcpy (gst_row_block_reserve (block, size), bytes, size);
  (*block)->size += size;
}

static inline void
gst_row_block_append_byte (GstRowBlock **block, char byte)
{
  *gst_row_block_reserve (block, 1) = byte;
  (*block)->size++;
}

/* Copies from one block to another, overrunning into the padding: for short spans that
 * is much faster than memcpy(). Returns the end of the copy. */
static inline char *
gst_row_copy_padded (char *restrict to, const char *restrict from, gsize size)
{
  memcpy (to, from, GST_ROW_PADDING);
  if (size > 2 * GST_ROW_PADDING)
    memcpy (to, from, size);
  else if (size > GST_ROW_PADDING)
    memcpy (to + GST_ROW_PADDING, from + GST_ROW_PADDING, GST_ROW_PADDING);
  return to + size;
}

#define GST_ROW_HUGE_PAGE ((gsize) 2 << 20)

/* For a loop that fills a block from @next on. A block is seldom in this core's cache,
 * and stores alone are slow to load it. */
static inline void
gst_row_prefetch_for_writing (gconstpointer next)
{
  __builtin_prefetch ((const char *) next + 1024, 1);
}
