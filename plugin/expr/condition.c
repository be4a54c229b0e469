/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "expr/condition.h"

#include "expr/evaluator.h"

GstRowCondition *
gst_row_condition_parse (const char *text, const char *property, guint n_sides,
    const GstRowNotation *notation, GError **error)
{
  return gst_row_evaluator_new (
      gst_row_expression_parse (text, property, n_sides, error), notation, error);
}

void
gst_row_condition_free (GstRowCondition *self)
{
  gst_row_evaluator_free (self);
}

void
gst_row_condition_set_notation (
    GstRowCondition *self, guint side, GstRowNotation notation)
{
  gst_row_evaluator_set_notation (self, side, notation);
}

gboolean
gst_row_condition_bind (GstRowCondition *self, guint side, GstRowSchema *schema,
    const char *input, GError **error)
{
  return gst_row_evaluator_bind (self, side, schema, input, error);
}

gboolean
gst_row_condition_finish (GstRowCondition *self, guint side, GError **error)
{
  return gst_row_evaluator_finish (self, side, error);
}

gboolean
gst_row_condition_test (GstRowCondition *self, const GstRowRecord *const *records,
    gboolean *is_true, GError **error)
{
  const GstRowValue *value =
      gst_row_evaluator_run (self, self->expression->root, records, error);

  *is_true = value != NULL && !value->is_null && value->is_true;
  return value != NULL;
}
