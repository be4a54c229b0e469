/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/concat/stacker.h"

#include "row/batch-builder.h"
#include "stream/prefetch.h"

struct _GstRowStacker {
  const GstRowConcatOptions *options;
  GStrv source_names;
  GstRowConcatColumns *columns;
  GstRowConcatInputs *inputs;
  guint n_inputs;
  char **names; /* GRefStrings: of each input's latest origin, if that goes in a column */
  guint current;

  GstRowConcatStage *stage;  /* of the current input; NULL when out of date */
  GstRowConcatStage *latest; /* that was made, or NULL */
  guint n_prepared;          /* the inputs before this may have a stage */
  guint n_stale;             /* and those before this, one from before the columns grew */

  guint n_waiting;       /* no input from this one on is a pipe or the like */
  guint64 size;          /* of all inputs, or 0 if unknown */
  guint64 size_before;   /* of those before the current one */
  guint64 n_rows_before; /* likewise */
  guint64 n_rows;
};

static const GstRowConcatFile *
get_file (const GstRowStacker *self, guint index)
{
  return gst_row_concat_inputs_get_file (self->inputs, index);
}

void
gst_row_stacker_follow (
    GstRowStacker *self, guint index, const GstRowBatch *batch, gboolean has_new_columns)
{
  /* An input that is a stack itself has many names. */
  const gboolean has_new_name = self->names != NULL && batch->origin.name != NULL &&
      g_strcmp0 (self->names[index], batch->origin.name) != 0;

  if (has_new_name) {
    g_clear_pointer (&self->names[index], g_ref_string_release);
    self->names[index] = g_ref_string_acquire (batch->origin.name);
  }
  if (has_new_columns)
    self->n_stale = self->n_prepared;
  if (has_new_name || has_new_columns)
    g_clear_pointer (&self->stage, gst_row_owner_unref);
  if (batch->n_rows > 0 && !batch->never_waits &&
      get_file (self, index)->access == GST_ROW_CONCAT_ACCESS_IN_TURN)
    self->n_waiting = MAX (self->n_waiting, index + 1);
}

/* The one record with an input's name, which all its rows share; or NULL. */
static GstRowBatch *
make_name (const GstRowStacker *self, guint index)
{
  g_autoptr (GstRowBuilder) builder = NULL;
  g_autoptr (GstRowSchema) schema = NULL;
  const char *name;

  if (self->options->source_column == NULL)
    return NULL;
  builder = gst_row_builder_new ();
  schema = gst_row_schema_new (FALSE);
  gst_row_schema_add (schema, (GstRowColumn){ "name" }, NULL);
  name = (self->names != NULL ? self->names : self->source_names)[index];
  if (name != NULL)
    gst_row_builder_set (
        builder, 0, (GstRowCell){ name, strlen (name), GST_ROW_SPELLING_TEXT });
  gst_row_builder_end_row (builder);
  return gst_row_builder_finish (builder, schema);
}

/* Sets self->latest. */
static gboolean
make_stage (GstRowStacker *self, guint index, GError **error)
{
  GstRowView *view = gst_row_concat_columns_make_view (self->columns, index, error);
  GstRowConcatStage *previous = self->latest;

  if (view == NULL)
    return FALSE;
  self->latest = gst_row_concat_stage_new (
      gst_row_concat_columns_get_input (self->columns, index), view,
      make_name (self, index), previous, gst_row_concat_inputs_get_hints (self->inputs));
  g_clear_pointer (&previous, gst_row_owner_unref);
  return TRUE;
}

/* Gives an input its stage, before any of its rows are read. An empty one needs none. */
static gboolean
prepare (GstRowStacker *self, guint index, GError **error)
{
  self->n_prepared = MAX (self->n_prepared, index + 1);
  if (gst_row_concat_inputs_get_stage (self->inputs, index) != NULL ||
      gst_row_concat_columns_get_input (self->columns, index) == NULL)
    return TRUE;
  if (!make_stage (self, index, error))
    return FALSE;
  gst_row_concat_inputs_set_stage (self->inputs, index, self->latest);
  return TRUE;
}

static guint64
measure_all (const GstRowStacker *self)
{
  guint64 size = 0;

  for (guint i = 0; i < self->n_inputs; i++) {
    if (get_file (self, i)->access == GST_ROW_CONCAT_ACCESS_IN_TURN)
      return 0;
    size += get_file (self, i)->size;
  }
  return size;
}

gboolean
gst_row_stacker_enter (GstRowStacker *self, guint index, GError **error)
{
  GstRowConcatStage *stage;

  if (index == 0) {
    self->size = measure_all (self);
  } else {
    gst_row_concat_inputs_release (self->inputs, self->current);
    self->size_before += get_file (self, self->current)->size;
  }
  self->current = index;
  self->n_rows_before = self->n_rows;
  g_clear_pointer (&self->stage, gst_row_owner_unref);
  if (!prepare (self, index, error))
    return FALSE;
  stage = gst_row_concat_inputs_get_stage (self->inputs, index);
  if (stage != NULL && index >= self->n_stale)
    self->stage = gst_row_owner_ref (stage);
  return TRUE;
}

/* More threads may have read a later file ahead while the demand was large. So its start
 * is read at any demand, and a run that ends there warns of the same rows. */
gboolean
gst_row_stacker_read_ahead (GstRowStacker *self, guint max_rows, GError **error)
{
  const gboolean is_bulk = gst_row_may_read_ahead (max_rows);

  for (guint i; gst_row_concat_inputs_find_next (self->inputs, self->current, &i) &&
       (is_bulk || (i == self->current && i > 0));) {
    if (!prepare (self, i, error))
      return FALSE;
    gst_row_concat_inputs_prefetch (self->inputs, i);
  }
  return TRUE;
}

/* The rows so far and those that the current input expects, scaled to all inputs. */
static guint64
estimate_rows (const GstRowStacker *self, guint64 n_in_current)
{
  const guint64 n_rows = self->n_rows_before + n_in_current;
  const guint64 size = self->size_before + get_file (self, self->current)->size;

  return size > 0 && self->size > size
      ? (guint64) ((double) n_rows / (double) size * (double) self->size)
      : n_rows;
}

GstRowBatch *
gst_row_stacker_stack (GstRowStacker *self, GstRowBatch *batch, GError **error)
{
  GstRowBatch *rows;

  if (batch == NULL) {
    g_autoptr (GstRowView) view =
        gst_row_concat_columns_make_view (self->columns, self->current, error);

    return view != NULL ? gst_row_batch_new (view->schema, view, 0) : NULL;
  }
  if (self->stage == NULL) {
    if (!make_stage (self, self->current, error))
      return NULL;
    self->stage = gst_row_owner_ref (self->latest);
  }
  rows = gst_row_concat_stage_apply (self->stage, batch);
  rows->never_waits &= self->current + 1 >= self->n_waiting;
  if (rows->n_expected_rows > 0)
    rows->n_expected_rows = estimate_rows (self, rows->n_expected_rows);
  self->n_rows += rows->n_rows;
  return rows;
}

GstRowStacker *
gst_row_stacker_new (const GstRowConcatOptions *options, GStrv source_names,
    GstRowConcatColumns *columns, GstRowConcatInputs *inputs, guint n_inputs)
{
  GstRowStacker *self = g_new (GstRowStacker, 1);

  *self = (GstRowStacker){ options, source_names, columns, inputs, n_inputs };
  if (options->source_column != NULL && source_names == NULL)
    self->names = g_new0 (char *, n_inputs);
  return self;
}

void
gst_row_stacker_free (GstRowStacker *self)
{
  for (guint i = 0; self->names != NULL && i < self->n_inputs; i++)
    g_clear_pointer (&self->names[i], g_ref_string_release);
  g_free (self->names);
  g_clear_pointer (&self->stage, gst_row_owner_unref);
  g_clear_pointer (&self->latest, gst_row_owner_unref);
  g_free (self);
}
