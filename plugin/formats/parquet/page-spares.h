/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Recycles the blocks of one file's large pages, since new ones cost a third as much in
 * page faults as unpacking does. Any thread may use it. */
#pragma once

#include "base/block.h"

/* It starts as zeros. */
typedef struct {
  GstRowBlock *slots[4]; /* each is taken and filled atomically */
} GstRowParquetSpares;

/* A block with @size bytes to fill. */
GstRowBlock *gst_row_parquet_spares_take (GstRowParquetSpares *self, gsize size);

/* Takes the only reference to @block. */
void gst_row_parquet_spares_add (GstRowParquetSpares *self, GstRowBlock *block);

void gst_row_parquet_spares_clear (GstRowParquetSpares *self);
