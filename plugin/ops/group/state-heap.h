/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The memory that some groups' states point into, for one thread at a time. */
#pragma once

#include <glib.h>

#define GST_ROW_N_HEAP_CLASSES 9

/* It starts as zeros. */
typedef struct {
  gsize size; /* of all that it has allocated */

  /*< private >*/
  gpointer unused[GST_ROW_N_HEAP_CLASSES]; /* lists of freed pieces, by size */
  char *next, *end;
  GSList *chunks;
  GHashTable *large;
} GstRowStateHeap;

/* Ends the life of the states, which need no other freeing. @self is as new. */
void gst_row_state_heap_clear (GstRowStateHeap *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GstRowStateHeap, gst_row_state_heap_clear)

/* Aligned to 8 bytes, and may be read past as a block. Rounds *@size, which is not 0, up
 * to what it gives. */
gpointer gst_row_state_heap_allocate (GstRowStateHeap *self, gsize *size);

/* @size is the one that was asked for, or the rounded one. @piece may be NULL. */
void gst_row_state_heap_release (GstRowStateHeap *self, gpointer piece, gsize size);
