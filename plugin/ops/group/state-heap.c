/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/group/state-heap.h"

#include "base/block.h"

#define MIN_PIECE_BITS 4
#define MAX_PIECE ((gsize) 1 << (MIN_PIECE_BITS + GST_ROW_N_HEAP_CLASSES - 1))

/* Chunks double up to this size. */
#define MAX_CHUNK ((gsize) 256 << 10)

void
gst_row_state_heap_clear (GstRowStateHeap *self)
{
  g_slist_free_full (self->chunks, g_free);
  g_clear_pointer (&self->large, g_hash_table_unref);
  *self = (GstRowStateHeap){ 0 };
}

static guint
find_class (gsize size)
{
  return g_bit_storage ((size - 1) | ((1 << MIN_PIECE_BITS) - 1)) - MIN_PIECE_BITS;
}

static gpointer
allocate_large (GstRowStateHeap *self, gsize size)
{
  gpointer piece = g_malloc (size + GST_ROW_PADDING);

  if (self->large == NULL)
    self->large = g_hash_table_new_full (NULL, NULL, g_free, NULL);
  g_hash_table_add (self->large, piece);
  self->size += size;
  return piece;
}

gpointer
gst_row_state_heap_allocate (GstRowStateHeap *self, gsize *size)
{
  const guint class = find_class (*size);
  gpointer piece;

  if (*size > MAX_PIECE)
    return allocate_large (self, *size);
  *size = (gsize) 1 << (MIN_PIECE_BITS + class);
  if ((piece = self->unused[class]) != NULL) {
    self->unused[class] = *(gpointer *) piece;
    return piece;
  }
  if ((gsize) (self->end - self->next) < *size) {
    const gsize chunk_size = CLAMP (self->size / 4 & -8, MAX_PIECE, MAX_CHUNK);

    self->next = g_malloc (chunk_size + GST_ROW_PADDING);
    self->end = self->next + chunk_size;
    self->chunks = g_slist_prepend (self->chunks, self->next);
    self->size += chunk_size;
  }
  self->next += *size;
  return self->next - *size;
}

void
gst_row_state_heap_release (GstRowStateHeap *self, gpointer piece, gsize size)
{
  if (piece == NULL)
    return;
  if (size > MAX_PIECE) {
    g_hash_table_remove (self->large, piece);
    self->size -= size;
  } else {
    *(gpointer *) piece = self->unused[find_class (size)];
    self->unused[find_class (size)] = piece;
  }
}
