/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "expr/condition-private.h"
#include "expr/snapshot.h"

/* Takes @evaluator, which may be NULL. */
static GstRowCondition *
condition_new (GstRowEvaluator *evaluator)
{
  GstRowCondition *self;

  if (evaluator == NULL)
    return NULL;
  self = g_new0 (GstRowCondition, 1);
  self->evaluator = evaluator;
  gst_row_evaluation_init (&self->evaluation, FALSE);
  return self;
}

GstRowCondition *
gst_row_condition_parse (const char *text, const char *property, guint n_sides,
    const GstRowNotation *notation, GError **error)
{
  return condition_new (gst_row_evaluator_new (
      gst_row_expression_parse (text, property, n_sides, error), notation, error));
}

void
gst_row_condition_free (GstRowCondition *self)
{
  gst_row_evaluator_free (self->evaluator);
  gst_row_evaluation_clear (&self->evaluation);
  g_clear_pointer (&self->predicate, gst_row_owner_unref);
  g_free (self);
}

void
gst_row_condition_set_notation (
    GstRowCondition *self, guint side, GstRowNotation notation)
{
  gst_row_evaluator_set_notation (self->evaluator, side, notation);
}

void
gst_row_condition_set_view (GstRowCondition *self, GstRowView *view)
{
  gst_row_evaluator_set_view (self->evaluator, view);
}

gboolean
gst_row_condition_bind (GstRowCondition *self, guint side, GstRowSchema *schema,
    const char *input, GError **error)
{
  return gst_row_evaluator_bind (self->evaluator, side, schema, input, error);
}

void
gst_row_condition_search (GstRowCondition *self, guint side, const GstRowBatch *batch)
{
  gst_row_evaluator_search (self->evaluator, side, batch);
}

gboolean
gst_row_condition_finish (GstRowCondition *self, guint side, GError **error)
{
  return gst_row_evaluator_finish (self->evaluator, side, error);
}

static inline gboolean
is_passed (const GstRowValue *value)
{
  return !value->is_null && value->is_true;
}

gboolean
gst_row_condition_test (GstRowCondition *self, const GstRowRecord *const *records,
    gboolean *is_true, GError **error)
{
  const GstRowEvaluable what = self->evaluator->compiled;
  const GstRowValue *value;

  gst_row_evaluation_start_row (&self->evaluation, records, what.program->n_sides, error);
  value = gst_row_evaluation_run (&self->evaluation, what, what.program->root);
  *is_true = value != NULL && is_passed (value);
  return value != NULL;
}

/* Returns how many rows it has tested. */
static guint
test_rows (GstRowEvaluation *evaluation, GstRowEvaluable what, const GstRowRecord *rows,
    guint n_parts, guint n_rows, guint8 *passes, GError **error)
{
  guint done = 0;

  while (done < n_rows) {
    const GstRowValue *values;

    gst_row_evaluation_start (
        evaluation, rows + (gsize) done * n_parts, n_parts, n_rows - done, error);
    values = gst_row_evaluation_run (evaluation, what, what.program->root);
    if (values != NULL) {
      for (guint i = 0, count = evaluation->count; i < count; i++)
        passes[done++] = is_passed (&values[i]);
    } else if (!gst_row_evaluation_retry (evaluation)) {
      break;
    }
  }
  return done;
}

guint
gst_row_condition_test_rows (GstRowCondition *self, const GstRowRecord *rows,
    guint n_parts, guint n_rows, guint8 *passes, GError **error)
{
  return test_rows (
      &self->evaluation, self->evaluator->compiled, rows, n_parts, n_rows, passes, error);
}

GstRowPredicate *
gst_row_condition_get_predicate (GstRowCondition *self)
{
  if (self->evaluator->compiled.program == NULL)
    return NULL;
  gst_row_snapshot_update (&self->predicate, &self->evaluator->compiled, 1);
  return self->predicate;
}

gboolean
gst_row_predicate_test (const GstRowPredicate *self, const GstRowRecord *rows,
    guint n_parts, guint n_rows, guint8 *passes)
{
  g_auto (GstRowEvaluation) evaluation;

  gst_row_evaluation_init (&evaluation, TRUE);
  return gst_row_predicate_test_with (self, &evaluation, rows, n_parts, n_rows, passes);
}

gboolean
gst_row_predicate_test_with (const GstRowPredicate *self, GstRowEvaluation *evaluation,
    const GstRowRecord *rows, guint n_parts, guint n_rows, guint8 *passes)
{
  return test_rows (evaluation, self->items[0], rows, n_parts, n_rows, passes, NULL) ==
      n_rows;
}

void
gst_row_condition_mark_columns (
    const GstRowCondition *self, guint side, gboolean *is_read)
{
  gst_row_evaluator_mark_columns (self->evaluator, side, is_read);
}

GstRowCondition *
gst_row_condition_extract_side (const GstRowCondition *self, guint side)
{
  g_autoptr (GstRowExpression) expression =
      gst_row_expression_parse_again (self->evaluator->expression);

  if (!gst_row_expression_keep_side (expression, side))
    return NULL;
  return condition_new (
      gst_row_evaluator_new_like (g_steal_pointer (&expression), self->evaluator));
}
