/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/diff/row-comparer.h"

#include "row/stage.h"

#define PREFETCHED_ROWS 12

/* What one thread compares with. */
typedef struct {
  GstRowComparedColumn *columns;
  guint n_columns;
  gboolean trusts_lines; /* equal lines are equal rows */
  GstRowDiffOutput *output;
  GstRowCellComparer cells;
  GArray *changed_pairs; /* guint, in the latest row */
} Context;

typedef struct {
  GstRowStage parent;
  Context model;
  GstRowSchema *schemas[2];
} Stage;

struct _GstRowComparer {
  Context context;
  GstRowSchema *schemas[2];
  Stage *stage;            /* or NULL */
  GstRowStageList *stages; /* the consumer's */
};

static void
add_buffers (Context *self)
{
  gst_row_cell_comparer_init (&self->cells);
  self->changed_pairs = g_array_new (FALSE, FALSE, sizeof (guint));
}

/* The copy learns for itself, and consults no evidence first. */
static Context
copy_context (const Context *self)
{
  Context copy = { g_memdup2 (self->columns, self->n_columns * sizeof *self->columns),
    self->n_columns, self->trusts_lines, gst_row_diff_output_copy (self->output) };

  for (guint i = 0; i < copy.n_columns; i++)
    for (guint side = 0; side < 2; side++)
      copy.columns[i].rule.conventions[side].is_tentative = TRUE;
  add_buffers (&copy);
  return copy;
}

static void
clear_context (Context *self)
{
  g_free (self->columns);
  gst_row_diff_output_free (self->output);
  gst_row_cell_comparer_clear (&self->cells);
  g_array_unref (self->changed_pairs);
}

/* Whether @copy is still tentative, and has learned the same as @other. */
static gboolean
agrees (const Context *copy, const Context *other)
{
  for (guint i = 0; i < copy->n_columns; i++) {
    for (guint side = 0; side < 2; side++) {
      const GstRowConvention *own = &copy->columns[i].rule.conventions[side];

      if (!own->is_tentative ||
          !gst_row_conventions_agree (own, &other->columns[i].rule.conventions[side]))
        return FALSE;
    }
  }
  return TRUE;
}

/* Comparing */

static inline gboolean
are_same_lines (const GstRowRecord *before, const GstRowRecord *after)
{
  const char *old_line, *new_line;
  gsize old_size, new_size;

  if (before->shape.form != GST_ROW_FORM_DELIMITED ||
      after->shape.form != GST_ROW_FORM_DELIMITED ||
      before->shape.delimiter != after->shape.delimiter)
    return FALSE;
  old_line = gst_row_record_extent (before, &old_size);
  new_line = gst_row_record_extent (after, &new_size);
  return old_size == new_size && memcmp (old_line, new_line, old_size) == 0;
}

G_GNUC_NO_INLINE static gboolean
compare_cells (Context *self, const GstRowRecord records[2], GstRowCellPosition at,
    GstRowDifferences *found)
{
  GstRowComparedColumn *column = &self->columns[at.column];
  const GstRowCell cells[2] = { gst_row_record_cell (&records[0], column->cells[0]),
    gst_row_record_cell (&records[1], column->cells[1]) };

  if (gst_row_cell_comparer_are_equal (
          &self->cells, &column->rule, cells, &found->bad_side, &found->error))
    return TRUE;
  if (found->error == NULL) {
    g_array_append_val (self->changed_pairs, column->pair);
    g_array_append_val (found->changed, at);
  }
  /* The join has read the keys, and has said what was wrong with them. */
  if (column->is_key)
    g_clear_error (&found->error);
  found->bad_cell = at;
  return found->error == NULL;
}

static gboolean
list_changed (
    Context *self, const GstRowRecord records[2], guint row, GstRowDifferences *found)
{
  const GstRowComparedColumn *columns = self->columns;

  if (self->changed_pairs->len > 0)
    g_array_set_size (self->changed_pairs, 0);
  for (guint i = 0; i < self->n_columns; i++)
    if ((columns[i].reads_sides_apart ||
            !gst_row_cells_are_identical (
                gst_row_record_cell (&records[0], columns[i].cells[0]),
                gst_row_record_cell (&records[1], columns[i].cells[1]))) &&
        !compare_cells (self, records, (GstRowCellPosition){ row, i }, found))
      return FALSE;
  return TRUE;
}

static void
free_differences (GstRowOwner *owner)
{
  GstRowDifferences *self = (GstRowDifferences *) owner;

  g_array_unref (self->changed);
  g_clear_pointer (&self->rows, gst_row_batch_unref);
  g_clear_error (&self->error);
  g_free (self);
}

static GstRowDifferences *
compare_rows (Context *self, const GstRowBatch *pairs)
{
  const gsize n_parts = pairs->view->n_parts;
  GstRowDifferences *found = g_new0 (GstRowDifferences, 1);

  gst_row_owner_init (&found->owner, 0, free_differences);
  found->changed = g_array_new (FALSE, FALSE, sizeof (GstRowCellPosition));
  for (guint row = 0; row < pairs->n_rows; row++) {
    const GstRowRecord *records = pairs->records + row * n_parts;
    GstRowChange change;

    if (row + PREFETCHED_ROWS < pairs->n_rows)
      gst_row_record_prefetch (records + PREFETCHED_ROWS * n_parts);
    if (self->trusts_lines && are_same_lines (&records[0], &records[1]))
      change = GST_ROW_CHANGE_SAME;
    else if (records[GST_ROW_LEFT].shape.form == GST_ROW_FORM_PADDING)
      change = GST_ROW_CHANGE_ADDED;
    else if (records[GST_ROW_RIGHT].shape.form == GST_ROW_FORM_PADDING)
      change = GST_ROW_CHANGE_REMOVED;
    else if (list_changed (self, records, row, found))
      change =
          self->changed_pairs->len > 0 ? GST_ROW_CHANGE_CHANGED : GST_ROW_CHANGE_SAME;
    else
      break;
    found->n_rows[change]++;
    if (change != GST_ROW_CHANGE_SAME)
      gst_row_diff_output_add (self->output, records, change, self->changed_pairs);
  }
  found->rows = gst_row_diff_output_take (self->output);
  return found;
}

/* The stage */

static gpointer
run_stage (const GstRowStage *stage, const GstRowBatch *pairs, gconstpointer unused)
{
  const Context *model = &((const Stage *) stage)->model;
  Context context = copy_context (model);
  GstRowDifferences *found = compare_rows (&context, pairs);

  if (found->error == NULL && agrees (&context, model)) {
    gst_row_stage_list_run (stage->results_list, found->rows);
    found->owner.weight =
        found->rows->owner.weight + found->changed->len * sizeof (GstRowCellPosition);
  } else {
    g_clear_pointer (&found, gst_row_owner_unref);
  }
  clear_context (&context);
  return found;
}

static void
clear_stage (gpointer stage)
{
  Stage *self = stage;

  clear_context (&self->model);
  for (guint side = 0; side < 2; side++)
    gst_row_schema_unref (self->schemas[side]);
}

static GstRowDifferences *
take_staged_differences (GstRowComparer *self, const GstRowBatch *pairs)
{
  if (self->stage == NULL || !agrees (&self->stage->model, &self->context)) {
    g_clear_pointer (&self->stage, gst_row_owner_unref);
    /* It cannot wait for its consumer to say that it reads all: that gets no batch while
     * no row differs. */
    self->stage = gst_row_stage_new (
        (GstRowStage){
            .run = run_stage, .reads_all = TRUE, .results_list = self->stages },
        sizeof (Stage), clear_stage);
    self->stage->model = copy_context (&self->context);
    for (guint side = 0; side < 2; side++)
      self->stage->schemas[side] = gst_row_schema_ref (self->schemas[side]);
  }
  return gst_row_batch_use_stage (pairs, &self->stage->parent);
}

GstRowDifferences *
gst_row_comparer_compare (GstRowComparer *self, const GstRowBatch *pairs)
{
  GstRowDifferences *found;

  if (!gst_row_batch_has_stage_list (pairs))
    return compare_rows (&self->context, pairs);
  if ((found = take_staged_differences (self, pairs)) == NULL) {
    found = compare_rows (&self->context, pairs);
    gst_row_stage_list_attach (self->stages, found->rows);
  }
  return found;
}

GstRowBatch *
gst_row_comparer_make_empty_batch (GstRowComparer *self)
{
  return gst_row_diff_output_take (self->context.output);
}

GstRowComparer *
gst_row_comparer_new (
    const GArray *columns, GstRowSchema *const schemas[2], GstRowDiffOutput *output)
{
  GstRowComparer *self = g_new0 (GstRowComparer, 1);
  Context *context = &self->context;

  *context =
      (Context){ g_memdup2 (columns->data, columns->len * sizeof *context->columns),
        columns->len, TRUE, output };
  add_buffers (context);
  for (guint i = 0; i < context->n_columns; i++)
    context->trusts_lines &=
        context->columns[i].cells[0] == context->columns[i].cells[1] &&
        !context->columns[i].reads_sides_apart;
  for (guint side = 0; side < 2; side++)
    self->schemas[side] = gst_row_schema_ref (schemas[side]);
  self->stages = gst_row_stage_list_new ();
  return self;
}

void
gst_row_comparer_free (GstRowComparer *self)
{
  clear_context (&self->context);
  for (guint side = 0; side < 2; side++)
    gst_row_schema_unref (self->schemas[side]);
  g_clear_pointer (&self->stage, gst_row_owner_unref);
  gst_row_owner_unref (self->stages);
  g_free (self);
}
