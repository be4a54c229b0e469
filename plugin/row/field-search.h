/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds out whether any row of an input has a field, since a misspelled one would only be
 * null. It looks at rows until the first has it. The rows that a filter has dropped
 * before count too, where their source has left its evidence. */
#pragma once

#include "row/field.h"

/* It starts as zeros. */
typedef struct {
  gboolean is_over;
  gboolean has_rows;
  char *sample; /* the first value that lacks the field, or NULL */
  guint sample_column;
} GstRowFieldSearch;

void gst_row_field_search_clear (GstRowFieldSearch *self);

/* For each batch of the input. @name may be any column's. */
void gst_row_field_search_read (
    GstRowFieldSearch *self, const char *name, const GstRowBatch *batch);

/* At the input's end: fails if @name is a field in its last @schema, and no row has it.
 */
gboolean gst_row_field_search_finish (const GstRowFieldSearch *self, const char *name,
    const GstRowSchema *schema, const char *input, GError **error);

/* Whether a row of @batch has @field, even as null. */
gboolean gst_row_field_is_in_batch (const GstRowField *field, const GstRowBatch *batch);

/* The start of a cell's text, to list its fields from. */
char *gst_row_field_sample (GstRowCell cell);

/* Checks an input's rows for one who reads their fields only later, when they have no
 * lines. */
typedef struct _GstRowFieldChecker GstRowFieldChecker;

/* Takes @names, which may be of columns too. */
GstRowFieldChecker *gst_row_field_checker_new (GStrv names);
void gst_row_field_checker_free (GstRowFieldChecker *self);

/* For each flat batch. Fails on a row whose field cannot be read. */
gboolean gst_row_field_checker_read (
    GstRowFieldChecker *self, const GstRowBatch *batch, GError **error);

/* As gst_row_field_search_finish(). */
gboolean gst_row_field_checker_finish (const GstRowFieldChecker *self,
    const GstRowSchema *schema, const char *input, GError **error);
