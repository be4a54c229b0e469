/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/parquet/page-spares.h"

#define MIN_SIZE (((gsize) 1 << 20) + 1) /* base/block.h recycles smaller ones */
#define MAX_SIZE ((gsize) 8 << 20)

GstRowBlock *
gst_row_parquet_spares_take (GstRowParquetSpares *self, gsize size)
{
  GstRowBlock *block = NULL, *misfit = NULL;

  for (guint i = 0; size >= MIN_SIZE && block == NULL && i < G_N_ELEMENTS (self->slots);
       i++) {
    GstRowBlock *spare = g_atomic_pointer_exchange (&self->slots[i], NULL);

    if (spare != NULL && spare->capacity >= size && spare->capacity / 2 <= size)
      block = spare;
    else if (misfit == NULL)
      misfit = spare;
    else if (spare != NULL)
      gst_row_parquet_spares_add (self, spare);
  }
  /* A new block replaces a spare, so that those do not pile up. */
  if (block == NULL) {
    g_clear_pointer (&misfit, gst_row_owner_unref);
    block = gst_row_block_new (size);
  } else if (misfit != NULL) {
    gst_row_parquet_spares_add (self, misfit);
  }
  block->size = size;
  return block;
}

void
gst_row_parquet_spares_add (GstRowParquetSpares *self, GstRowBlock *block)
{
  const gboolean is_worth_it = block->size >= MIN_SIZE && block->size <= MAX_SIZE;

  for (guint i = 0; is_worth_it && i < G_N_ELEMENTS (self->slots); i++)
    if (g_atomic_pointer_compare_and_exchange (&self->slots[i], NULL, block))
      return;
  gst_row_owner_unref (block);
}

void
gst_row_parquet_spares_clear (GstRowParquetSpares *self)
{
  for (guint i = 0; i < G_N_ELEMENTS (self->slots); i++)
    g_clear_pointer (&self->slots[i], gst_row_owner_unref);
}
