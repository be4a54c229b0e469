/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Turns Arrow's arrays into batches of rows. */
#pragma once

#include "formats/arrow/arrow-field.h"
#include "row/batch.h"

/* A GstRowOwner. It never changes, so any number of threads may use it. */
typedef struct _GstRowArrowRows GstRowArrowRows;

/* @fields has a GstRowArrowField for each column. */
GstRowArrowRows *gst_row_arrow_rows_new (GArray *fields, GError **error);

/* The schema has the types of @declared, which spell the same values alike. */
GstRowArrowRows *gst_row_arrow_rows_new_declared (
    GArray *fields, GArray *declared, GError **error);

GstRowSchema *gst_row_arrow_rows_get_schema (const GstRowArrowRows *self);

/* A dictionary's values as cells, so that each is spelled once. A GstRowOwner. */
typedef struct _GstRowArrowSpellings GstRowArrowSpellings;

/* For a @column that is not nested. A bad value is an error of the row that has it. */
GstRowArrowSpellings *gst_row_arrow_rows_spell_dictionary (
    const GstRowArrowRows *self, guint column, const ArrowArray *values);

/* A column's cells in some rows. Without an array they are absent. With @spellings the
 * array has 32-bit indices into those, whatever the field says. At any depth, so has an
 * array with a dictionary whose field has none. */
typedef struct {
  const ArrowArray *array;
  gint64 start;
  const GstRowArrowSpellings *spellings; /* or NULL */
} GstRowArrowSlice;

/* A flat batch with @origin that needs none of the arrays, and has @n_rows of @slices,
 * one for each column. It ends early with the row that makes it take @max_bytes, or
 * before a bad one, for which @error is set. */
GstRowBatch *gst_row_arrow_rows_make_batch (const GstRowArrowRows *self,
    const GstRowArrowSlice *slices, guint n_rows, gsize max_bytes,
    const GstRowOrigin *origin, GError **error);
