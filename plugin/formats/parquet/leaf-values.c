/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/parquet/leaf-values.h"

#define ALIGNMENT 16

gpointer
gst_row_parquet_scratch_alloc (GstRowParquetScratch *self, gsize size)
{
  GstRowBlock *block = self->blocks != NULL ? self->blocks->data : NULL;

  size = (size + ALIGNMENT - 1) & -(gsize) ALIGNMENT;
  if (block == NULL || block->capacity - block->size < size) {
    block = gst_row_block_new (MAX (size, self->block_size));
    self->blocks = g_slist_prepend (self->blocks, block);
    self->weight += block->capacity;
  }
  block->size += size;
  return block->data + block->size - size;
}

gpointer
gst_row_parquet_scratch_alloc0 (GstRowParquetScratch *self, gsize size)
{
  return memset (gst_row_parquet_scratch_alloc (self, size), 0, size);
}

void
gst_row_parquet_scratch_clear (GstRowParquetScratch *self)
{
  g_clear_slist (&self->blocks, gst_row_owner_unref);
  self->weight = 0;
}

gpointer
gst_row_parquet_buffer_extend (
    GstRowParquetBuffer *self, gsize size, GstRowParquetScratch *scratch)
{
  if (self->data == NULL || self->capacity - self->size < size) {
    gconstpointer old = self->data;

    self->capacity = MAX (self->size + size, 2 * self->capacity);
    self->data =
        gst_row_parquet_scratch_alloc (scratch, self->capacity + GST_ROW_PARQUET_SLACK);
    if (old != NULL)
      memcpy (self->data, old, self->size);
  }
  self->size += size;
  return (char *) self->data + self->size - size;
}

gsize
gst_row_parquet_leaf_get_width (const GstRowParquetLeaf *self)
{
  static const guint8 widths[] = {
    [GST_ROW_PARQUET_BOOLEAN] = 1,
    [GST_ROW_PARQUET_INT32] = 4,
    [GST_ROW_PARQUET_INT64] = 8,
    [GST_ROW_PARQUET_INT96] = 12,
    [GST_ROW_PARQUET_FLOAT] = 4,
    [GST_ROW_PARQUET_DOUBLE] = 8,
    [GST_ROW_PARQUET_BYTE_ARRAY] = 0,
  };

  return self->type == GST_ROW_PARQUET_FIXED_LEN_BYTE_ARRAY ? self->length
                                                            : widths[self->type];
}

gboolean
gst_row_parquet_fail_on_page (GError **error, const char *cause)
{
  return gst_row_fail (
      error, FORMAT, "the file is damaged: %s.\nCopy or export it again.", cause);
}
