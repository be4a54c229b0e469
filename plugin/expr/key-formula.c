/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "expr/key-formula.h"

typedef struct {
  GstRowFormula parent;
  GstRowEvaluator *evaluator;
  const GstRowNode *node;
  guint side;
  GstRowEvaluation evaluation;
} Formula;

static GstRowFormula *
formula_copy (const GstRowFormula *formula)
{
  const Formula *self = (const Formula *) formula;

  return gst_row_key_formula_new (self->evaluator, self->node, self->side);
}

static void
describe (Formula *self)
{
  GstRowColumn column = gst_row_node_describe (self->node, NULL);

  self->parent.type = column.type;
  self->parent.traits = column.traits;
}

static gboolean
formula_bind (
    GstRowFormula *formula, GstRowSchema *schema, const char *input, GError **error)
{
  Formula *self = (Formula *) formula;

  if (!gst_row_evaluator_bind (self->evaluator, self->side, schema, input, error))
    return FALSE;
  describe (self);
  return TRUE;
}

static gboolean
formula_compute (GstRowFormula *formula, const GstRowRecord *record,
    GstRowConvention *conventions, GstRowCell *cell, GError **error)
{
  Formula *self = (Formula *) formula;
  GstRowProgram *program = self->evaluator->compiled.program;
  const GstRowCell *made;

  gst_row_evaluation_start_row (&self->evaluation, &record, 1, error);
  made = gst_row_evaluation_make_cells (&self->evaluation,
      (GstRowEvaluable){ program, conventions },
      gst_row_program_find (program, self->node));
  *cell = made != NULL ? *made : GST_ROW_CELL_NULL;
  return made != NULL;
}

static gboolean
formula_finish (const GstRowFormula *formula, GError **error)
{
  const Formula *self = (const Formula *) formula;

  return gst_row_evaluator_finish (self->evaluator, self->side, error);
}

static void
formula_free (GstRowFormula *formula)
{
  Formula *self = (Formula *) formula;

  gst_row_evaluator_free (self->evaluator);
  gst_row_evaluation_clear (&self->evaluation);
  g_free (self);
}

static void
formula_search (GstRowFormula *formula, const GstRowBatch *batch)
{
  Formula *self = (Formula *) formula;

  gst_row_evaluator_search (self->evaluator, self->side, batch);
}

GstRowFormula *
gst_row_key_formula_new (
    const GstRowEvaluator *evaluator, const GstRowNode *node, guint side)
{
  static const GstRowFormulaClass klass = { formula_copy, formula_bind, formula_compute,
    formula_finish, formula_free, formula_search };
  Formula *self = g_new (Formula, 1);

  self->parent = (GstRowFormula){ &klass,
    .n_conventions = gst_row_program_count_conventions (evaluator->expression) };
  self->evaluator = gst_row_evaluator_new_like (
      gst_row_expression_parse_again (evaluator->expression), evaluator);
  gst_row_evaluation_init (&self->evaluation, FALSE);
  self->node = self->evaluator->expression->nodes->pdata[node->index];
  self->side = side;
  describe (self);
  return &self->parent;
}

/* Returns the item's name. */
static char *
parse_item (GstRowLexer *lexer, const GstRowNotation *notation, GPtrArray *formulas,
    GError **error)
{
  const GstRowToken *first = lexer->token;
  g_autoptr (GstRowExpression) expression = NULL;
  g_autoptr (GstRowEvaluator) evaluator = NULL;
  g_autofree char *text = NULL;

  if (gst_row_token_is_name (first) && gst_row_token_ends_item (first + 1)) {
    lexer->token++;
    g_ptr_array_add (formulas, NULL);
    return g_strdup (first->text);
  }
  expression = gst_row_expression_read (lexer, 1, error);
  if (expression == NULL)
    return NULL;
  if (!gst_row_token_ends_item (lexer->token)) {
    gst_row_lexer_fail_expected (
        lexer, "an operator or a comma", GST_ROW_BACKTICK_ADVICE, error);
    return NULL;
  }

  text = g_strchomp (
      g_strndup (lexer->text + first->place, lexer->token->place - first->place));
  evaluator = gst_row_evaluator_new (
      gst_row_expression_parse_value (text, lexer->property, error), notation, error);
  if (evaluator == NULL)
    return NULL;
  g_ptr_array_add (
      formulas, gst_row_key_formula_new (evaluator, evaluator->expression->root, 0));
  return g_steal_pointer (&text);
}

GStrv
gst_row_key_list_parse (const char *text, const char *property,
    const GstRowNotation *notation, GPtrArray *formulas, GError **error)
{
  GstRowLexer *lexer = gst_row_lexer_new (text, property, error);
  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();
  gboolean is_valid;

  if (lexer == NULL)
    return NULL;
  do {
    g_autofree char *name = parse_item (lexer, notation, formulas, error);

    if ((is_valid = name != NULL))
      g_strv_builder_add (names, name);
  } while (is_valid && gst_row_lexer_accept (lexer, ","));
  gst_row_lexer_free (lexer);
  return is_valid ? g_strv_builder_end (names) : NULL;
}
