/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/concat/concat-stage.h"

#include "row/batch-builder.h"

/* It does not hold @batch. */
static GstRowBatch *
make_rows (const GstRowConcatStage *self, const GstRowBatch *batch)
{
  const guint n_parts = self->view->n_parts;
  GstRowView *view = self->is_flat ? NULL : self->view;
  const gboolean has_parts = view != NULL && n_parts > 1;
  GstRowBatch *rows =
      gst_row_batch_new (self->view->schema, view, has_parts ? batch->n_rows : 0);

  rows->n_rows = batch->n_rows;
  if (!has_parts) {
    rows->records = batch->records;
    return rows;
  }
  for (gsize row = 0; row < batch->n_rows; row++) {
    rows->records[row * n_parts] = batch->records[row];
    if (self->added != NULL)
      rows->records[(row + 1) * n_parts - 1] = self->added->records[0];
  }
  if (self->added != NULL)
    gst_row_batch_pin (rows, self->added);
  return rows;
}

/* Rows get their numbers only in their turn. */
static gboolean
has_all_parts (const GstRowConcatStage *self)
{
  return self->view->n_parts == 1U + (self->added != NULL);
}

static gpointer
run_stage (const GstRowStage *stage, const GstRowBatch *batch, gconstpointer unused)
{
  const GstRowConcatStage *self = (const GstRowConcatStage *) stage;
  GstRowBatch *rows;

  if (batch->view != NULL || !has_all_parts (self))
    return NULL;
  rows = make_rows (self, batch);
  gst_row_stage_list_run (stage->results_list, rows);
  return rows;
}

GstRowBatch *
gst_row_concat_stage_apply (GstRowConcatStage *self, GstRowBatch *batch)
{
  GstRowBatch *rows =
      has_all_parts (self) ? gst_row_batch_use_stage (batch, &self->parent) : NULL;

  if (rows == NULL) {
    rows = make_rows (self, batch);
    gst_row_stage_list_attach (self->parent.results_list, rows);
  }
  gst_row_batch_inherit (rows, batch, 0);
  /* These are about the one input. */
  rows->skipped = (GstRowSkipped){ 0 };
  if (!self->is_flat) {
    rows->merged_columns = 0;
    rows->summary = NULL;
  }
  return rows;
}

/* Hints */

gboolean
gst_row_concat_stage_needs_column (
    const GstRowConcatStage *self, GstRowReadHints *hints, const char *name)
{
  const GstRowSchema *schema = self->view->schema;
  const int cell = gst_row_schema_find (self->given, name);

  for (guint i = 0; cell >= 0 && i < schema->n_columns; i++) {
    const GstRowSource source = self->view->picks[i].first;

    if (source.part == 0 && source.cell == (guint) cell)
      return hints->needs_column (hints, schema->columns[i].name);
  }
  /* An inner join has dropped it, but may yet find it in all inputs. */
  return cell < 0 || schema->is_open;
}

/* Bounds hold only in the order of their own type, which stacking may have changed. */
static GstRowCell
get_bound (
    const GstRowConcatStage *self, const GstRowBatch *bounds, guint row, guint column)
{
  const GstRowSource source = self->view->picks[column].first;
  const int cell = source.part == 0
      ? gst_row_schema_find (bounds->schema, self->given->columns[source.cell].name)
      : -1;

  return cell >= 0 &&
          bounds->schema->columns[cell].type == self->view->schema->columns[column].type
      ? gst_row_batch_cell (bounds, row, cell)
      : GST_ROW_CELL_NULL;
}

gboolean
gst_row_concat_stage_needs_rows (
    const GstRowConcatStage *self, GstRowReadHints *hints, const GstRowBatch *bounds)
{
  g_autoptr (GstRowBuilder) builder = NULL;
  g_autoptr (GstRowBatch) stacked = NULL;

  /* Leaving rows out would change the numbers of the others. */
  if (!has_all_parts (self))
    return TRUE;
  builder = gst_row_builder_new ();
  for (guint row = 0; row < bounds->n_rows; row++) {
    for (guint i = 0; i < self->view->schema->n_columns; i++)
      gst_row_builder_set (builder, i, get_bound (self, bounds, row, i));
    gst_row_builder_end_row (builder);
  }
  stacked = gst_row_builder_finish (builder, self->view->schema);
  return hints->needs_rows (hints, stacked);
}

/* Making one */

/* Whether the input's columns come first and unchanged, and nothing reads the others. */
static gboolean
can_stay_flat (const GstRowSchema *given, const GstRowView *view, GstRowReadHints *hints)
{
  const GstRowSchema *schema = view->schema;

  for (guint i = 0; i < schema->n_columns; i++) {
    const GstRowPick *pick = &view->picks[i];

    if (i < given->n_columns
            ? pick->first.part != 0 || pick->first.cell != i || pick->is_renamed
            : hints == NULL || hints->needs_column (hints, schema->columns[i].name))
      return FALSE;
  }
  return schema->n_columns >= given->n_columns && given->n_columns > 0;
}

static gboolean
views_are_equal (const GstRowView *one, const GstRowView *other)
{
  return one->schema == other->schema && one->n_parts == other->n_parts &&
      (one->schema->n_columns == 0 ||
          memcmp (one->picks, other->picks,
              one->schema->n_columns * sizeof *one->picks) == 0);
}

static void
clear_stage (gpointer stage)
{
  GstRowConcatStage *self = stage;

  gst_row_schema_unref (self->given);
  gst_row_view_unref (self->view);
  g_clear_pointer (&self->added, gst_row_batch_unref);
}

/* Each view has a list of its own, so that no stage reads rows by the wrong one. */
GstRowConcatStage *
gst_row_concat_stage_new (GstRowSchema *given, GstRowView *view, GstRowBatch *added,
    const GstRowConcatStage *previous, GstRowReadHints *hints)
{
  const gboolean is_same = previous != NULL &&
      previous->given->n_columns == given->n_columns &&
      views_are_equal (previous->view, view);
  GstRowStageList *list = is_same ? gst_row_owner_ref (previous->parent.results_list)
                                  : gst_row_stage_list_new ();
  GstRowConcatStage *self = gst_row_stage_new (
      (GstRowStage){ .run = run_stage, .results_list = list }, sizeof *self, clear_stage);

  gst_row_owner_unref (list);
  self->given = gst_row_schema_ref (given);
  self->view = view;
  self->added = added;
  self->is_flat = is_same ? previous->is_flat : can_stay_flat (given, view, hints);
  if (is_same)
    gst_row_view_replace (&self->view, previous->view);
  return self;
}
