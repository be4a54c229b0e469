/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Expressions as the parts of a key.
 *
 *   list   item { "," item }
 *   item   name | expression
 */
#pragma once

#include "expr/evaluator.h"
#include "row/formula.h"

/* A formula for @node of the evaluator's expression, which reads no side but @side. It
 * has its own evaluator, which is bound as @evaluator is. */
GstRowFormula *gst_row_key_formula_new (
    const GstRowEvaluator *evaluator, const GstRowNode *node, guint side);

/* The items of a list: a column's name, or an expression as it was written. Adds each
 * item's formula, or NULL for a column, to @formulas. */
GStrv gst_row_key_list_parse (const char *text, const char *property,
    const GstRowNotation *notation, GPtrArray *formulas, GError **error);
