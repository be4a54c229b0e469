/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Makes an Arrow array of one column's cells. */
#pragma once

#include "formats/arrow/arrow-type.h"
#include "row/batch.h"

typedef struct _GstRowArrowColumn GstRowArrowColumn;

/* With room for @capacity cells. @type is not nested. */
GstRowArrowColumn *gst_row_arrow_column_new (
    const GstRowArrowType *type, gboolean has_dictionary, gsize capacity);
void gst_row_arrow_column_free (GstRowArrowColumn *self);

/* Adds the cells of @column, and returns how many: it stops at one that the type cannot
 * hold. Every batch has to last until the last has been added. */
guint gst_row_arrow_column_add (
    GstRowArrowColumn *self, const GstRowBatch *batch, guint column);

/* Moves the column into @array, which any thread may release at any time. */
void gst_row_arrow_column_finish (GstRowArrowColumn *self, ArrowArray *array);
