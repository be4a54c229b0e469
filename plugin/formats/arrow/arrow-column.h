/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Makes an Arrow array of one column's cells. Nested values are read from their JSON. */
#pragma once

#include "formats/arrow/arrow-field.h"
#include "row/batch.h"

typedef struct _GstRowArrowColumn GstRowArrowColumn;

/* @field has passed gst_row_arrow_field_check(), and is not needed later. The column has
 * room for @capacity cells, and grows past that. */
GstRowArrowColumn *gst_row_arrow_column_new (
    const GstRowArrowField *field, gsize capacity);
void gst_row_arrow_column_free (GstRowArrowColumn *self);

/* Infinity is otherwise the greatest date or timestamp, as in DuckDB. */
void gst_row_arrow_column_refuse_infinity (GstRowArrowColumn *self);

/* Adds the cells of @column, and returns how many: it stops at one that the type cannot
 * hold, and then takes no more. @error says why, without the place, the column or advice.
 * Without @convention, a number with a comma is refused, since that could mark decimals
 * or thousands. An empty cell is null, except as text or binary. */
guint gst_row_arrow_column_add (GstRowArrowColumn *self, const GstRowBatch *batch,
    guint column, GstRowConvention *convention, GError **error);

/* Moves the column into @array, which any thread may release at any time. Its buffers are
 * padded as blocks are. */
void gst_row_arrow_column_finish (GstRowArrowColumn *self, ArrowArray *array);
