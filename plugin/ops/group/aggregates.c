/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/error.h"
#include "expr/evaluator.h"
#include "expr/snapshot.h"
#include "expr/total-list.h"
#include "ops/group/operands.h"
#include "ops/select/select.h"
#include "value/number-write.h"

/* A double holds any number with this many digits. */
#define FLOAT_DIGITS 15

static const GstRowAggregateClass *const classes[] = {
  [GST_ROW_AGGREGATE_COUNT_ROWS] = &gst_row_count_rows_class,
  [GST_ROW_AGGREGATE_COUNT_DISTINCT] = &gst_row_count_distinct_class,
  [GST_ROW_AGGREGATE_COUNT] = &gst_row_count_class,
  [GST_ROW_AGGREGATE_SUM] = &gst_row_sum_class,
  [GST_ROW_AGGREGATE_AVG] = &gst_row_avg_class,
  [GST_ROW_AGGREGATE_MIN] = &gst_row_min_class,
  [GST_ROW_AGGREGATE_MAX] = &gst_row_max_class,
};

struct _GstRowAggregates {
  GstRowTotalList *list;
  GstRowNotation notation;
  GstRowDistinctFile *file;
  gsize state_size;

  /* For each of @count. */
  guint count;
  GstRowAggregate *items;
  GstRowEvaluator **evaluators; /* NULL without an operand */
  GstRowOperand *operands;

  GstRowSchema *schema; /* that they are bound to, or NULL */
  GstRowView *view;
  GstRowEvaluation evaluation;
  GstRowOperandReader *reader; /* the latest that was asked for, or NULL */
  GstRowScratch scratch;       /* for results */
};

struct _GstRowOperandReader {
  GstRowOwner owner;
  GstRowSchema *schema;
  GstRowView *view;
  GstRowSnapshot *snapshot; /* of the aggregates with an operand */
  guint count;
  GstRowAggregate
      *items; /* copies for reading alone, since a stage may outlive the list */
  GstRowOperand *operands;
};

static gboolean
add_aggregate (GstRowAggregates *self, guint index, GError **error)
{
  GstRowAggregateCall *call =
      &g_array_index (self->list->calls, GstRowAggregateCall, index);
  const GstRowAggregateClass *klass = classes[call->kind];

  self->items[index] = (GstRowAggregate){ klass, call->name, self->state_size,
    self->notation, self->file };
  self->operands[index] = (GstRowOperand){ .column = GST_ROW_NO_COLUMN };
  self->state_size += klass->state_size;
  if (call->operand == NULL)
    return TRUE;
  call->operand->is_number = klass->reads_number;
  if (!gst_row_expression_assign_types (call->operand, error))
    return FALSE;
  self->evaluators[index] =
      gst_row_evaluator_new (g_steal_pointer (&call->operand), &self->notation, error);
  return self->evaluators[index] != NULL;
}

GstRowAggregates *
gst_row_aggregates_new (const char *select, const char *group_by,
    const GstRowNotation *notation, GstRowBudget budget, GError **error)
{
  GstRowTotalList *list = gst_row_total_list_parse (select, group_by, error);
  g_autoptr (GstRowAggregates) self = NULL;
  guint n_sets = 0;

  if (list == NULL)
    return NULL;

  for (guint i = 0; i < list->calls->len; i++)
    n_sets += g_array_index (list->calls, GstRowAggregateCall, i).kind ==
        GST_ROW_AGGREGATE_COUNT_DISTINCT;
  self = g_new (GstRowAggregates, 1);
  *self = (GstRowAggregates){ list, *notation, gst_row_distinct_file_new (budget, n_sets),
    .count = list->calls->len, g_new0 (GstRowAggregate, list->calls->len),
    g_new0 (GstRowEvaluator *, list->calls->len),
    g_new0 (GstRowOperand, list->calls->len) };
  gst_row_evaluation_init (&self->evaluation, FALSE);
  gst_row_scratch_init (&self->scratch);
  if (!gst_row_notation_find_zone (&self->notation, error))
    return NULL;
  for (guint i = 0; i < self->count; i++)
    if (!add_aggregate (self, i, error))
      return NULL;
  return g_steal_pointer (&self);
}

void
gst_row_aggregates_free (GstRowAggregates *self)
{
  for (guint i = 0; i < self->count; i++)
    g_clear_pointer (&self->evaluators[i], gst_row_evaluator_free);
  gst_row_total_list_free (self->list);
  gst_row_distinct_file_free (self->file);
  g_free (self->items);
  g_free (self->evaluators);
  g_free (self->operands);
  g_clear_pointer (&self->schema, gst_row_schema_unref);
  g_clear_pointer (&self->view, gst_row_view_unref);
  gst_row_evaluation_clear (&self->evaluation);
  g_clear_pointer (&self->reader, gst_row_owner_unref);
  gst_row_scratch_clear (&self->scratch);
  g_free (self);
}

const char *const *
gst_row_aggregates_get_keys (const GstRowAggregates *self)
{
  return (const char *const *) self->list->keys->pdata;
}

static GstRowStream *
select_from (
    const GstRowAggregates *self, const GString *list, GstRowStream *rows, GError **error)
{
  return gst_row_select_stream_new (rows,
      &(GstRowSelectOptions){
          .select = list->len > 0 ? list->str : NULL, .notation = self->notation },
      error);
}

GstRowStream *
gst_row_aggregates_prepare (
    const GstRowAggregates *self, GstRowStream *rows, GError **error)
{
  return select_from (self, self->list->before, rows, error);
}

GstRowStream *
gst_row_aggregates_project (
    const GstRowAggregates *self, GstRowStream *rows, GError **error)
{
  return select_from (self, self->list->after, rows, error);
}

/* Reading rows */

/* What is computed of binary floats has too many places for a decimal type. */
static GstRowColumn
describe_expression (const GstRowExpression *expression, const char *name)
{
  GstRowColumn column = gst_row_node_describe (expression->root, g_intern_string (name));

  for (guint i = 0; i < expression->nodes->len; i++)
    if (column.type == GST_ROW_COLUMN_TYPE_DECIMAL &&
        ((const GstRowNode *) expression->nodes->pdata[i])->source.type ==
            GST_ROW_COLUMN_TYPE_FLOAT)
      column.type = GST_ROW_COLUMN_TYPE_FLOAT;
  return column;
}

static gboolean
bind (GstRowAggregates *self, const GstRowBatch *batch, GError **error)
{
  const gboolean has_new_columns = gst_row_schema_replace (&self->schema, batch->schema);

  if (!gst_row_view_replace (&self->view, batch->view) && !has_new_columns)
    return TRUE;
  g_clear_pointer (&self->reader, gst_row_owner_unref);
  for (guint i = 0; i < self->count; i++) {
    const GstRowAggregateClass *klass = self->items[i].klass;
    GstRowEvaluator *evaluator = self->evaluators[i];
    const GstRowNode *root;
    guint column;

    if (evaluator == NULL)
      continue;
    gst_row_evaluator_set_view (evaluator, batch->view);
    if (!gst_row_evaluator_bind (evaluator, 0, batch->schema, batch->origin.name, error))
      return FALSE;
    root = evaluator->expression->root;
    column = root->kind == GST_ROW_NODE_COLUMN ? root->column : GST_ROW_NO_COLUMN;
    self->operands[i] = (GstRowOperand){ evaluator->compiled, column,
      column != GST_ROW_NO_COLUMN
          ? batch->schema->columns[column]
          : describe_expression (evaluator->expression, self->items[i].name) };
    self->operands[i].needs_rounding =
        klass->describe (&self->operands[i]).type == GST_ROW_COLUMN_TYPE_FLOAT &&
        (klass->reads_number || column == GST_ROW_NO_COLUMN);
  }
  return TRUE;
}

GstRowOperands *
gst_row_aggregates_read (
    GstRowAggregates *self, const GstRowBatch *batch, guint *n_good, GError **error)
{
  g_autoptr (GstRowBatch) none =
      bind (self, batch, error) ? NULL : gst_row_batch_new (batch->schema, NULL, 0);
  GstRowVector vector = { none != NULL ? none : batch, 0, &self->evaluation };
  guint failed = 0;
  GstRowOperands *operands = gst_row_operands_read (
      self->items, self->operands, self->count, &vector, &failed, error);

  *n_good = vector.first;
  if (vector.first == vector.batch->n_rows)
    return operands;
  if (gst_row_error_has_reason (*error, GST_ROW_REASON_NOT_A_VALUE))
    gst_row_error_advise (error, "Correct it, or set {null-text} if it stands for null.");
  gst_row_operand_locate (batch, vector.first, &self->operands[failed], error);
  return operands;
}

static void
free_reader (GstRowOwner *owner)
{
  GstRowOperandReader *self = (GstRowOperandReader *) owner;

  gst_row_schema_unref (self->schema);
  g_clear_pointer (&self->view, gst_row_view_unref);
  gst_row_owner_unref (self->snapshot);
  g_free (self->items);
  g_free (self->operands);
  g_free (self);
}

/* Takes @snapshot. */
static GstRowOperandReader *
make_reader (const GstRowAggregates *self, GstRowSnapshot *snapshot)
{
  GstRowOperandReader *reader = g_new (GstRowOperandReader, 1);
  const GstRowEvaluable *next = snapshot->items;

  *reader = (GstRowOperandReader){ .schema = gst_row_schema_ref (self->schema),
    self->view != NULL ? gst_row_view_ref (self->view) : NULL,
    snapshot,
    self->count,
    g_memdup2 (self->items, self->count * sizeof *self->items),
    g_memdup2 (self->operands, self->count * sizeof *self->operands) };
  gst_row_owner_init (&reader->owner, 0, free_reader);
  for (guint i = 0; i < self->count; i++)
    if (self->evaluators[i] != NULL)
      reader->operands[i].what = *next++;
  return reader;
}

GstRowOperandReader *
gst_row_aggregates_get_reader (GstRowAggregates *self, const GstRowBatch *batch)
{
  g_autofree GstRowEvaluable *compiled = NULL;
  GstRowSnapshot *snapshot = NULL;
  guint count = 0;

  if (batch->schema != self->schema || batch->view != self->view)
    return NULL;
  compiled = g_new (GstRowEvaluable, self->count + 1);
  for (guint i = 0; i < self->count; i++)
    if (self->evaluators[i] != NULL)
      compiled[count++] = self->operands[i].what;
  if (self->reader != NULL)
    snapshot = gst_row_owner_ref (self->reader->snapshot);
  gst_row_snapshot_update (&snapshot, compiled, count);
  if (self->reader != NULL && snapshot == self->reader->snapshot) {
    gst_row_owner_unref (snapshot);
  } else {
    g_clear_pointer (&self->reader, gst_row_owner_unref);
    self->reader = make_reader (self, snapshot);
  }
  return self->reader;
}

GstRowOperands *
gst_row_operand_reader_read (const GstRowOperandReader *self, const GstRowBatch *batch)
{
  GstRowBatch seen = {
    .view = self->view, .records = batch->records, .n_rows = batch->n_rows
  };
  g_auto (GstRowEvaluation) evaluation;
  GstRowVector vector = { &seen, 0, &evaluation };
  GstRowOperands *operands;
  guint failed;

  gst_row_evaluation_init (&evaluation, TRUE);
  if (gst_row_batch_count_parts (batch) != gst_row_batch_count_parts (&seen))
    return NULL;
  operands = gst_row_operands_read (
      self->items, self->operands, self->count, &vector, &failed, NULL);
  if (vector.first < batch->n_rows)
    g_clear_pointer (&operands, gst_row_owner_unref);
  return operands;
}

gboolean
gst_row_aggregates_finish (GstRowAggregates *self, GError **error)
{
  for (guint i = 0; i < self->count; i++)
    if (self->evaluators[i] != NULL &&
        !gst_row_evaluator_finish (self->evaluators[i], 0, error))
      return FALSE;
  return TRUE;
}

/* States */

gsize
gst_row_aggregates_get_state_size (const GstRowAggregates *self)
{
  return self->state_size;
}

void
gst_row_aggregates_add (const GstRowAggregates *self, const GstRowOperands *operands,
    gpointer const *states, guint n_rows, GstRowStateHeap *heap)
{
  for (guint i = 0; i < self->count; i++) {
    const GstRowAggregate *item = &self->items[i];

    item->klass->add (item, operands->items[i], states, n_rows, heap);
  }
}

void
gst_row_aggregates_merge (const GstRowAggregates *self, gpointer state,
    gconstpointer other, GstRowStateHeap *heap)
{
  for (const GstRowAggregate *item = self->items; item < self->items + self->count;
       item++)
    item->klass->merge (item, gst_row_aggregate_get_state (item, state),
        (const char *) other + item->offset, heap);
}

void
gst_row_aggregates_save (
    const GstRowAggregates *self, gconstpointer state, GstRowBlock **out)
{
  for (const GstRowAggregate *item = self->items; item < self->items + self->count;
       item++)
    item->klass->save (item, (const char *) state + item->offset, out);
}

const char *
gst_row_aggregates_merge_saved (const GstRowAggregates *self, gpointer state,
    const char *saved, GstRowStateHeap *heap)
{
  for (const GstRowAggregate *item = self->items; item < self->items + self->count;
       item++)
    saved = item->klass->merge_saved (
        item, gst_row_aggregate_get_state (item, state), saved, heap);
  return saved;
}

/* Results */

gboolean
gst_row_aggregates_describe (
    const GstRowAggregates *self, GstRowSchema *schema, GError **error)
{
  for (guint i = 0; i < self->count; i++) {
    GstRowColumn column = self->items[i].klass->describe (&self->operands[i]);

    column.name = self->items[i].name;
    if (!gst_row_schema_add (schema, column, error))
      return FALSE;
  }
  return TRUE;
}

static GstRowCell
round_to_float (GstRowCell exact, GstRowScratch *scratch)
{
  GstRowBlock **text = gst_row_scratch_start_text (scratch);
  double nearest;

  gst_row_block_append (text, exact.bytes, exact.size);
  gst_row_block_append_byte (text, '\0');
  nearest = g_ascii_strtod ((*text)->data, NULL);
  /* One out of range stays exact, and is refused by an output with types. */
  if (nearest == 0 || ABS (nearest) > G_MAXDOUBLE)
    return exact;
  gst_row_float_write (
      nearest, sizeof nearest, GST_ROW_FLOAT_STYLE, gst_row_scratch_start_text (scratch));
  exact = gst_row_scratch_keep_text (scratch);
  exact.spelling = GST_ROW_SPELLING_JSON;
  return exact;
}

gboolean
gst_row_aggregates_write (GstRowAggregates *self, gconstpointer state,
    GstRowBuilder *builder, guint column, GCancellable *cancellable, GError **error)
{
  gst_row_scratch_reset (&self->scratch, G_MAXSIZE);
  for (guint i = 0; i < self->count; i++) {
    const GstRowAggregate *item = &self->items[i];
    GstRowCell cell;

    if (!item->klass->write (item, &self->operands[i],
            (const char *) state + item->offset, &self->scratch, &cell, cancellable,
            error))
      return FALSE;
    if (self->operands[i].needs_rounding && cell.size > FLOAT_DIGITS)
      cell = round_to_float (cell, &self->scratch);
    gst_row_builder_set (builder, column + i, cell);
  }
  return TRUE;
}
