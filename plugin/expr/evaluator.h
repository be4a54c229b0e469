/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Evaluates an expression's tree. Each node has one value. A literal's is set beforehand,
 * and the others are overwritten for each row, so that no row allocates. */
#pragma once

#include "expr/expression.h"
#include "expr/operations.h"
#include "row/record.h"

typedef struct _GstRowEvaluator {
  GstRowExpression *expression;
  GstRowNotation notation; /* of quoted literals */
  GstRowNotation side_notations[2];
  GstRowConvention *conventions; /* one for each node; the caller may point to its own */
  GstRowSchema *schemas[2];
  char *inputs[2];
  guint failed_sides; /* those that the node of the latest error reads */

  /*< private >*/
  GstRowValue *values;
  GstRowConvention *own_conventions;
  const GstRowRecord *const *records;
  GstRowBlock *scratch;
  GstRowValue compared[2]; /* two texts, read as the values that they are */
} GstRowEvaluator;

/* Takes @expression. Gives NULL if that is NULL, or has a bad literal. */
GstRowEvaluator *gst_row_evaluator_new (
    GstRowExpression *expression, const GstRowNotation *notation, GError **error);
void gst_row_evaluator_free (GstRowEvaluator *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstRowEvaluator, gst_row_evaluator_free)

/* As gst_row_condition_set_notation(). A zone that it names has been checked. */
void gst_row_evaluator_set_notation (
    GstRowEvaluator *self, guint side, GstRowNotation notation);

/* As gst_row_condition_bind() and gst_row_condition_finish(). */
gboolean gst_row_evaluator_bind (GstRowEvaluator *self, guint side, GstRowSchema *schema,
    const char *input, GError **error);
gboolean gst_row_evaluator_finish (
    const GstRowEvaluator *self, guint side, GError **error);

/* In place of binding, for a caller that has set all column nodes itself. */
gboolean gst_row_evaluator_adopt_columns (
    GstRowEvaluator *self, const char *const inputs[2], GError **error);

/* How the cells or texts of @node are written. */
GstRowNotation gst_row_evaluator_get_notation (
    const GstRowEvaluator *self, const GstRowNode *node);

/* Sets the value of the literal @node from its text. */
gboolean gst_row_evaluator_read_literal (
    GstRowEvaluator *self, const GstRowNode *node, GError **error);

/* The value of @node for one record a side, until the next call. NULL on an error, which
 * shows the column and the cell, but not the place. */
const GstRowValue *gst_row_evaluator_run (GstRowEvaluator *self, const GstRowNode *node,
    const GstRowRecord *const *records, GError **error);

/* The same, as a cell without escapes. */
gboolean gst_row_evaluator_make_cell (GstRowEvaluator *self, const GstRowNode *node,
    const GstRowRecord *const *records, GstRowCell *cell, GError **error);
