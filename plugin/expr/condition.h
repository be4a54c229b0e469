/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The language of the condition and where properties. */
#pragma once

#include "row/batch.h"
#include "value/value-key.h"

typedef struct _GstRowCondition GstRowCondition;

/* With @n_sides 2, columns are left.x and right.y; with 1 they have no side. Errors name
 * @property and point at the place. */
GstRowCondition *gst_row_condition_parse (const char *text, const char *property,
    guint n_sides, const GstRowNotation *notation, GError **error);
void gst_row_condition_free (GstRowCondition *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstRowCondition, gst_row_condition_free)

/* Before the first row: how one side's cells are written. */
void gst_row_condition_set_notation (
    GstRowCondition *self, guint side, GstRowNotation notation);

/* For a condition with one side: the view that its rows have from now on, or NULL. */
void gst_row_condition_set_view (GstRowCondition *self, GstRowView *view);

/* Finds a side's columns, before its first row and whenever its schema changes. @input
 * names the side in errors. */
gboolean gst_row_condition_bind (GstRowCondition *self, guint side, GstRowSchema *schema,
    const char *input, GError **error);

/* For each batch of a side, whether or not its rows are tested. */
void gst_row_condition_search (
    GstRowCondition *self, guint side, const GstRowBatch *batch);

/* Once a side has been read to its end: fails if a column or a field never appeared. */
gboolean gst_row_condition_finish (GstRowCondition *self, guint side, GError **error);

/* Whether the condition is true, rather than false or null, for one record a side. The
 * error shows the column and the cell, but not the place. */
gboolean gst_row_condition_test (GstRowCondition *self,
    const GstRowRecord *const *records, gboolean *is_true, GError **error);

/* The same for @n_rows @rows, one after the other, with @n_parts records each: the left
 * and the right, one for whichever side is read, or those of the view. Sets a byte of
 * @passes to 1 or 0 for each row, up to the first bad one. Returns its index, or else
 * @n_rows. */
guint gst_row_condition_test_rows (GstRowCondition *self, const GstRowRecord *rows,
    guint n_parts, guint n_rows, guint8 *passes, GError **error);

/* A condition as it is bound now, with what it has learned. It is a GstRowOwner that
 * never changes, and any number of threads may use it. */
typedef struct _GstRowSnapshot GstRowPredicate;

/* It is borrowed, and is another object once @self has been bound anew or has learned
 * something. So a result is valid if it comes from the latest, to which its keeper holds
 * a reference. It may be NULL until all sides that @self reads are bound. */
GstRowPredicate *gst_row_condition_get_predicate (GstRowCondition *self);

/* As gst_row_condition_test_rows(). Returns FALSE if a row is bad or would teach the
 * condition something, and then the condition itself has to test these rows. */
gboolean gst_row_predicate_test (const GstRowPredicate *self, const GstRowRecord *rows,
    guint n_parts, guint n_rows, guint8 *passes);

/* The same for many small tests, with a tentative @evaluation that the thread keeps. */
typedef struct _GstRowEvaluation GstRowEvaluation;
gboolean gst_row_predicate_test_with (const GstRowPredicate *self,
    GstRowEvaluation *evaluation, const GstRowRecord *rows, guint n_parts, guint n_rows,
    guint8 *passes);

/* For a condition with one side: whether it may be true for some row that lies between
 * the two @bounds, which have each column's least and greatest value, or nulls. A
 * single one has the very cells of all rows, and columns that are not bound may have any.
 */
gboolean gst_row_condition_may_pass (
    GstRowCondition *self, const GstRowRecord *bounds, guint n_bounds);

/* Sets the element of @is_read for each column that it reads of the schema to which @side
 * is bound. */
void gst_row_condition_mark_columns (
    const GstRowCondition *self, guint side, gboolean *is_read);

/* The conjunction of the top-level "and" terms that read @side alone, or NULL if there is
 * none. It is bound as @self is, needs only @side, and has learned nothing. It may fail
 * on a row for which @self would stop at an earlier term. */
GstRowCondition *gst_row_condition_extract_side (const GstRowCondition *self, guint side);
