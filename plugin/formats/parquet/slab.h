/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A slab has some rows as Parquet has them: for each leaf, its levels and those values
 * that are not null. They share one block, so that a leaf takes few bytes of its own. */
#pragma once

#include "formats/parquet/parquet-layout.h"

/* Values of one leaf. They lie in a block. */
typedef struct {
  gsize count;
  guint width; /* of each, in the plain encoding; a boolean takes a byte */
  const char *bytes;
  const guint32 *offsets; /* for byte arrays, whose width is 0: @count + 1 into @bytes */
} GstRowParquetRun;

/* What a leaf has in some rows. */
typedef struct {
  gsize n_entries;
  const guint8 *repetitions; /* NULL outside of lists */
  const guint8 *definitions; /* NULL if each entry has a value */
  GstRowParquetRun values;
} GstRowParquetStrip;

/* A GstRowOwner. */
typedef struct {
  GstRowOwner owner;
  guint n_rows;
  guint64 *starts; /* the size of the rows before each, and then that of all */

  /*< private >*/
  const GstRowParquetLayout *layout;
  struct _GstRowParquetStripPlace *places;
  GstRowBlock *block;
} GstRowParquetSlab;

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstRowParquetSlab, gst_row_owner_unref)

/* @size is what it is likely to take. @layout must last while the slab is used. */
GstRowParquetSlab *gst_row_parquet_slab_new (
    const GstRowParquetLayout *layout, guint n_rows, gsize size);

/* Copies a column from an @array of formats/arrow/arrow-column.h. Only a part of it may
 * be required. Returns how many rows it has, or else fails at the first that the layout
 * does not allow. */
guint gst_row_parquet_slab_set_column (
    GstRowParquetSlab *self, guint column, const ArrowArray *array, GError **error);

/* After the last column. */
void gst_row_parquet_slab_finish (GstRowParquetSlab *self);

GstRowParquetStrip gst_row_parquet_slab_get_strip (
    const GstRowParquetSlab *self, guint leaf, guint first_row, guint n_rows);

static inline const char *
gst_row_parquet_run_get (const GstRowParquetRun *self, gsize index, gsize *size)
{
  if (self->offsets == NULL) {
    *size = self->width;
    return self->bytes + index * self->width;
  }
  *size = self->offsets[index + 1] - self->offsets[index];
  return self->bytes + self->offsets[index];
}
