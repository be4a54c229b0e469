/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/apply/row-editor.h"

#include "ops/apply/edit.h"
#include "ops/apply/edited-rows.h"
#include "ops/diff/cell-comparer.h"
#include "row/stage.h"
#include "value/value-order.h"

#define CONFLICT_ADVICE \
  "\nApply the diff to the rows that it was made from, or make a new one."

/* All that editing needs to know. Only the versions' conventions change. */
typedef struct {
  GstRowSchema *base;
  GstRowView *view; /* of the result, unchanged */
  const char *input;
  guint edit_cell;
  GstRowApplyName latest;
  GstRowVersions versions;
  char *unfilled_key; /* a GRefString, quoted, or NULL */
} Rules;

typedef struct {
  GstRowStage parent;
  Rules rules;
} Stage;

struct _GstRowEditor {
  Rules rules;
  Stage *stage;            /* or NULL */
  GstRowStageList *stages; /* the consumer's */
};

/* One batch's work. */
typedef struct {
  Rules *rules;
  GstRowEditing *found;
  GstRowEditedRows *rows;
  GstRowCellComparer comparer;
  GstRowBlock *version, *scratch;

  /* The row under way. */
  GstRowCell *cells, *replaced;
  gboolean *is_set;
  gboolean exists, has_existed, is_new;
} Work;

/* Checking what a diff expects */

/* Typed cells have been spelled in one way, but that may not be the base's own. */
static gboolean
are_equal (Work *work, guint column, GstRowCell found, GstRowCell cell)
{
  const GstRowColumn *own = &work->rules->view->schema->columns[column];
  GstRowCellRule rule = { GST_ROW_COMPARE_TEXT, .has_empty_for_null = TRUE };
  g_autoptr (GError) unequal = NULL;
  GstRowKeyType type;
  GstRowSide side;

  if (!gst_row_column_has_free_spelling (own) &&
      gst_row_key_type_imply (own, own, &type, NULL))
    rule.comparison = (GstRowComparison) type;
  return gst_row_cell_comparer_are_equal (
      &work->comparer, &rule, (GstRowCell[]){ found, cell }, &side, &unequal);
}

static gboolean
fail_on_cell (Work *work, GstRowEditStep step, GstRowCell cell, GError **error)
{
  g_autofree char *expected =
      gst_row_cell_describe (gst_row_cell_plain (step.cell, &work->scratch));
  g_autofree char *found =
      gst_row_cell_describe (gst_row_cell_plain (cell, &work->scratch));

  if (step.kind != GST_ROW_EDIT_EXPECT_OTHER_CELL)
    gst_row_set_error (error, VALIDATE,
        "the diff's old value is %s, but {input:%s} has %s." CONFLICT_ADVICE, expected,
        work->rules->input, found);
  else
    gst_row_set_error (error, VALIDATE,
        "the diff changes it to %s, but {input:%s} has that already." CONFLICT_ADVICE,
        expected, work->rules->input);
  return gst_row_error_name_column (
      error, work->rules->view->schema->columns[step.index].name);
}

static gboolean
check (Work *work, GstRowEditStep step, GError **error)
{
  const GstRowCell found =
      (step.kind == GST_ROW_EDIT_EXPECT_REPLACED_CELL ? work->replaced
                                                      : work->cells)[step.index];

  switch (step.kind) {
    case GST_ROW_EDIT_EXPECT_ROW:
      return work->exists || (step.index && work->has_existed) ||
          gst_row_fail (error, VALIDATE,
              "the diff changes or removes a row that {input:%s} lacks." CONFLICT_ADVICE,
              work->rules->input);
    case GST_ROW_EDIT_EXPECT_NO_ROW:
      return !work->exists || (step.index && work->is_new) ||
          gst_row_fail (error, VALIDATE,
              "the diff adds a row that {input:%s} has already." CONFLICT_ADVICE,
              work->rules->input);
    case GST_ROW_EDIT_EXPECT_OTHER_CELL:
      return !gst_row_edited_rows_are_same (work->rows, step.index, found, step.cell) ||
          fail_on_cell (work, step, found, error);
    default:
      return are_equal (work, step.index, found, step.cell) ||
          fail_on_cell (work, step, found, error);
  }
}

/* Editing */

static void
start_new_row (Work *work)
{
  const GstRowCell blank =
      work->rules->base->is_open ? GST_ROW_CELL_ABSENT : GST_ROW_CELL_NULL;

  for (guint i = 0; i < work->rules->view->schema->n_columns; i++) {
    work->cells[i] = blank;
    work->is_set[i] = FALSE;
  }
  work->exists = work->has_existed = work->is_new = TRUE;
}

static gboolean
take_step (Work *work, GstRowEditStep step, GError **error)
{
  switch (step.kind) {
    case GST_ROW_EDIT_CHANGE:
      work->found->bad_change = step.index;
      return TRUE;
    case GST_ROW_EDIT_FILL:
    case GST_ROW_EDIT_SET:
      if (!work->exists)
        start_new_row (work);
      work->replaced[step.index] = work->cells[step.index];
      if (step.kind == GST_ROW_EDIT_SET || (work->is_new && !work->is_set[step.index]))
        work->cells[step.index] = step.cell;
      work->is_set[step.index] |= step.kind == GST_ROW_EDIT_SET;
      return TRUE;
    case GST_ROW_EDIT_DELETE:
      work->exists = FALSE;
      return TRUE;
    default:
      return check (work, step, error);
  }
}

static gboolean
read_version (Work *work, const GstRowRecord *base, GError **error)
{
  Rules *rules = work->rules;
  const GstRowApplyName latest = rules->latest;
  GstRowCell cell;

  return (latest.column == GST_ROW_NO_COLUMN && latest.field == NULL) ||
      (gst_row_apply_name_read (latest, base, &work->scratch, &cell, error) &&
          gst_row_versions_read (&rules->versions, GST_ROW_LEFT,
              gst_row_cell_plain (cell, &work->scratch), &work->version, error)) ||
      gst_row_error_name_column (error,
          latest.field != NULL ? latest.field->column.name
                               : rules->base->columns[latest.column].name);
}

/* Where the first change starts that is not older than the base's row. */
static const char *
skip_stale (const Work *work, GstRowCell edit)
{
  const GstRowCell own = { work->version->data, work->version->size };
  const char *start = edit.bytes;

  for (const char *at = start; start < edit.bytes + edit.size; start = at) {
    const GstRowEditStep step = gst_row_edit_take (&at);

    if (step.kind == GST_ROW_EDIT_CHANGE && gst_row_texts_compare (step.cell, own) >= 0)
      break;
  }
  return start;
}

static GstRowEffect
write_row (Work *work, const GstRowRecord *base)
{
  const gboolean has_base = base->shape.form != GST_ROW_FORM_PADDING;

  if (!work->exists)
    return has_base ? GST_ROW_EFFECT_DELETED : GST_ROW_EFFECT_MISSING;
  if (!gst_row_edited_rows_add (work->rows, base, work->cells))
    return GST_ROW_EFFECT_SAME;
  return has_base ? GST_ROW_EFFECT_UPDATED : GST_ROW_EFFECT_ADDED;
}

G_GNUC_NO_INLINE static gboolean
edit_row (Work *work, const GstRowRecord parts[2], guint pair)
{
  GstRowEditing *found = work->found;
  const GstRowRecord *base = &parts[GST_ROW_LEFT];
  const GstRowCell edit =
      gst_row_record_cell (&parts[GST_ROW_RIGHT], work->rules->edit_cell);
  const char *at;
  GstRowEffect effect;

  work->exists = work->has_existed = base->shape.form != GST_ROW_FORM_PADDING;
  work->is_new = FALSE;
  if (work->exists)
    g_array_append_vals (found->matches,
        &(GstRowEditMatch){ pair, found->rows->n_rows, gst_row_edit_get_number (edit) },
        1);
  found->bad_pair = pair;
  found->bad_side = GST_ROW_LEFT;
  if (!read_version (work, base, &found->error))
    return FALSE;

  found->bad_side = GST_ROW_RIGHT;
  for (guint i = 0; i < work->rules->view->schema->n_columns; i++)
    work->cells[i] = work->replaced[i] = gst_row_record_cell (base, i);
  at = skip_stale (work, edit);
  found->n_rows[GST_ROW_EFFECT_STALE] += at == edit.bytes + edit.size;
  while (at < edit.bytes + edit.size)
    if (!take_step (work, gst_row_edit_take (&at), &found->error))
      return FALSE;
  if (work->exists && work->is_new && work->rules->unfilled_key != NULL)
    return gst_row_fail (&found->error, COLUMN,
        "the new row would lack its key, which is the field %s in {input:%s}.\n"
        "Give the changes the column that holds it, or leave out the rows that are new.",
        work->rules->unfilled_key, work->rules->input);
  effect = write_row (work, base);
  /* A row that the changes both add and delete was not missed. */
  found->n_rows[effect] += effect != GST_ROW_EFFECT_MISSING || !work->has_existed;
  return TRUE;
}

static void
edit_pairs (Work *work, const GstRowBatch *pairs)
{
  GstRowBatch *rows = work->found->rows;

  for (guint pair = 0; pair < pairs->n_rows; pair++) {
    const GstRowRecord *parts = pairs->records + 2 * (gsize) pair;
    GstRowRecord *to = rows->records + rows->n_rows;
    const guint first = pair;

    for (;
         pair < pairs->n_rows && parts[GST_ROW_RIGHT].shape.form == GST_ROW_FORM_PADDING;
         pair++, parts += 2)
      *to++ = parts[GST_ROW_LEFT];
    rows->n_rows += pair - first;
    work->found->n_rows[GST_ROW_EFFECT_SAME] += pair - first;
    if (pair < pairs->n_rows && !edit_row (work, parts, pair))
      return;
  }
}

static void
free_editing (GstRowOwner *owner)
{
  GstRowEditing *self = (GstRowEditing *) owner;

  g_array_unref (self->matches);
  g_clear_pointer (&self->rows, gst_row_batch_unref);
  g_clear_error (&self->error);
  g_free (self);
}

static GstRowEditing *
edit_batch (Rules *rules, const GstRowBatch *pairs)
{
  GstRowSchema *schema = rules->view->schema;
  GstRowEditing *found = g_new0 (GstRowEditing, 1);
  g_autofree GstRowCell *cells = g_new0 (GstRowCell, 2 * (gsize) schema->n_columns + 2);
  g_autofree gboolean *is_set = g_new0 (gboolean, schema->n_columns + 1);
  Work work = { rules, found, .version = gst_row_block_new (0), gst_row_block_new (0),
    cells, cells + schema->n_columns, is_set };

  gst_row_owner_init (&found->owner, 0, free_editing);
  found->matches = g_array_new (FALSE, FALSE, sizeof (GstRowEditMatch));
  found->rows = gst_row_batch_new (schema, NULL, pairs->n_rows);
  work.rows = gst_row_edited_rows_new (found->rows, rules->view, rules->base->is_open);
  gst_row_cell_comparer_init (&work.comparer);
  edit_pairs (&work, pairs);
  gst_row_cell_comparer_clear (&work.comparer);
  gst_row_edited_rows_finish (work.rows);
  gst_row_owner_unref (work.version);
  gst_row_owner_unref (work.scratch);
  return found;
}

/* The stage */

static Rules
copy_rules (const Rules *self)
{
  gst_row_schema_ref (self->base);
  gst_row_view_ref (self->view);
  g_ref_string_acquire ((char *) self->input);
  if (self->latest.field != NULL)
    gst_row_owner_ref (self->latest.field);
  if (self->unfilled_key != NULL)
    g_ref_string_acquire (self->unfilled_key);
  return *self;
}

static void
clear_rules (Rules *self)
{
  gst_row_schema_unref (self->base);
  gst_row_view_unref (self->view);
  g_ref_string_release ((char *) self->input);
  g_clear_pointer (&self->latest.field, gst_row_owner_unref);
  g_clear_pointer (&self->unfilled_key, g_ref_string_release);
}

/* Whether @copy is still tentative, and has learned the same as @other. */
static gboolean
agrees (const Rules *copy, const Rules *other)
{
  const GstRowConvention *own = &copy->versions.conventions[GST_ROW_LEFT];

  return own->is_tentative &&
      gst_row_conventions_agree (own, &other->versions.conventions[GST_ROW_LEFT]);
}

static gpointer
run_stage (const GstRowStage *stage, const GstRowBatch *pairs, gconstpointer unused)
{
  const Rules *model = &((const Stage *) stage)->rules;
  Rules rules = *model;
  g_autoptr (GstRowEditing) found = edit_batch (&rules, pairs);

  if (found->error != NULL || !agrees (&rules, model))
    return NULL;
  gst_row_stage_list_run (stage->results_list, found->rows);
  found->owner.weight =
      found->rows->owner.weight + found->matches->len * sizeof (GstRowEditMatch);
  return g_steal_pointer (&found);
}

static void
clear_stage (gpointer stage)
{
  clear_rules (&((Stage *) stage)->rules);
}

static GstRowEditing *
take_staged_editing (GstRowEditor *self, const GstRowBatch *pairs)
{
  if (self->stage == NULL || !agrees (&self->stage->rules, &self->rules)) {
    g_clear_pointer (&self->stage, gst_row_owner_unref);
    self->stage = gst_row_stage_new (
        (GstRowStage){ .run = run_stage, .results_list = self->stages }, sizeof (Stage),
        clear_stage);
    self->stage->rules = copy_rules (&self->rules);
    self->stage->rules.versions.conventions[GST_ROW_LEFT].is_tentative = TRUE;
  }
  return gst_row_batch_use_stage (pairs, &self->stage->parent);
}

GstRowEditing *
gst_row_editor_edit (GstRowEditor *self, const GstRowBatch *pairs)
{
  GstRowEditing *found;

  if (!gst_row_batch_has_stage_list (pairs))
    return edit_batch (&self->rules, pairs);
  if ((found = take_staged_editing (self, pairs)) == NULL) {
    found = edit_batch (&self->rules, pairs);
    gst_row_stage_list_attach (self->stages, found->rows);
  }
  return found;
}

GstRowEditor *
gst_row_editor_new (const GstRowApplyColumns *columns, const GstRowVersions *versions)
{
  GstRowEditor *self = g_new0 (GstRowEditor, 1);

  self->rules = (Rules){ gst_row_schema_ref (columns->schemas[GST_ROW_LEFT]),
    gst_row_view_new (columns->result, 1, NULL),
    g_ref_string_new (columns->inputs[GST_ROW_LEFT]), columns->n_keys,
    columns->latest[GST_ROW_LEFT], *versions };
  if (self->rules.latest.field != NULL)
    gst_row_owner_ref (self->rules.latest.field);
  if (columns->unfilled_key != NULL) {
    g_autofree char *quoted = gst_row_quote (columns->unfilled_key, -1);

    self->rules.unfilled_key = g_ref_string_new (quoted);
  }
  self->stages = gst_row_stage_list_new ();
  return self;
}

void
gst_row_editor_free (GstRowEditor *self)
{
  clear_rules (&self->rules);
  g_clear_pointer (&self->stage, gst_row_owner_unref);
  gst_row_owner_unref (self->stages);
  g_free (self);
}
