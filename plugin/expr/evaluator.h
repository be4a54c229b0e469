/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An expression that is bound to its inputs' columns, and compiled anew whenever those
 * change. */
#pragma once

#include "expr/evaluation.h"

typedef struct {
  GstRowExpression *expression;
  GstRowNotations notations;
  GstRowSchema *schemas[2];
  char *inputs[2];
  GstRowView *view;         /* or NULL */
  GstRowEvaluable compiled; /* without a program until the expression has its types */
} GstRowEvaluator;

/* Takes @expression. Gives NULL if that is NULL, or has a bad literal. */
GstRowEvaluator *gst_row_evaluator_new (
    GstRowExpression *expression, const GstRowNotation *notation, GError **error);
void gst_row_evaluator_free (GstRowEvaluator *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstRowEvaluator, gst_row_evaluator_free)

/* Takes @expression, which is all or part of that of @model, and binds it as that is. */
GstRowEvaluator *gst_row_evaluator_new_like (
    GstRowExpression *expression, const GstRowEvaluator *model);

/* As gst_row_condition_set_notation(). A zone that it names has been checked. */
void gst_row_evaluator_set_notation (
    GstRowEvaluator *self, guint side, GstRowNotation notation);

/* As the functions of a GstRowCondition. */
void gst_row_evaluator_set_view (GstRowEvaluator *self, GstRowView *view);
gboolean gst_row_evaluator_bind (GstRowEvaluator *self, guint side, GstRowSchema *schema,
    const char *input, GError **error);
void gst_row_evaluator_search (
    GstRowEvaluator *self, guint side, const GstRowBatch *batch);
gboolean gst_row_evaluator_finish (
    const GstRowEvaluator *self, guint side, GError **error);
void gst_row_evaluator_mark_columns (
    const GstRowEvaluator *self, guint side, gboolean *is_read);

/* In place of binding, for a caller that has set all column nodes itself. */
gboolean gst_row_evaluator_adopt_columns (
    GstRowEvaluator *self, const char *const inputs[2], GError **error);
