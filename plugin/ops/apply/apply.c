/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/apply/apply.h"

#include "base/count.h"
#include "ops/apply/edit-stream.h"
#include "ops/apply/json-survey.h"
#include "ops/apply/row-editor.h"
#include "ops/diff/diff-join.h"
#include "ops/join/join.h"
#include "spill/late-columns.h"
#include "spill/scratch.h"
#include "stream/evidence-watch.h"
#include "stream/materialize.h"
#include "stream/stage-runner.h"
#include "value/time-zone.h"

#define BASE GST_ROW_LEFT
#define CHANGES GST_ROW_RIGHT

typedef struct {
  GstRowStream parent;
  GstRowApplyOptions options;
  GstRowApplyListener listener;
  GstRowBudget budget;
  GstRowCondition *deletion; /* or NULL */
  GstRowStream *inputs[2];   /* the base only until the join takes it */
  GstRowApplyColumns columns;
  GstRowVersions versions;
  GstRowLineMap lines; /* of the changes */

  GstRowStream *join;
  GstRowStream *pairs; /* the join's rows; it owns the join */
  GstRowEditor *editor;
  GstRowBlock *is_matched; /* a bit for each edit's number */
  gboolean has_given_batch;
  GstRowApplyStats stats;
} Apply;

const char *const gst_row_effect_names[] = { "updated", "added", "deleted", "same",
  "stale", "missing" };

/* Starting */

/* Which columns only the changes have must be known before the first row goes out. */
static gboolean
read_columns (
    Apply *self, GstRowSide side, guint demand, GCancellable *cancellable, GError **error)
{
  GstRowBatch *batch;
  const char *name;

  self->inputs[side] =
      gst_row_late_columns_new (self->inputs[side], self->options.join.memory.temp_dir);
  batch = gst_row_stream_next (self->inputs[side], demand, cancellable, error);
  name = batch != NULL ? batch->origin.name : NULL;
  self->columns.inputs[side] =
      g_strdup (name != NULL ? name : gst_row_side_input_name (side));
  self->columns.schemas[side] =
      batch != NULL ? gst_row_schema_ref (batch->schema) : gst_row_schema_new (TRUE);
  if (batch != NULL)
    gst_row_stream_put_back (self->inputs[side], batch);
  return *error == NULL;
}

static GstRowWatch
is_read_as_value (gpointer base, const GstRowColumn *column)
{
  return column->evidence == NULL && gst_row_column_has_free_spelling (column) &&
          gst_row_schema_describe (base, column->name)->type > GST_ROW_COLUMN_TYPE_TEXT
      ? GST_ROW_WATCH_ALL
      : GST_ROW_WATCH_NONE;
}

/* The type by which a name of the changes compares with its own in the base. */
static gboolean
imply_type (const Apply *self, GstRowApplyName base, GstRowApplyName changes,
    GstRowKeyType *type, GError **error)
{
  const GstRowColumn *target =
      gst_row_apply_columns_describe (&self->columns, BASE, base);
  const GstRowColumn *own =
      gst_row_apply_columns_describe (&self->columns, CHANGES, changes);

  return gst_row_key_type_imply (target != NULL ? target : own, own, type, error);
}

static void
start_versions (Apply *self)
{
  const GstRowApplyName *latest = self->columns.latest;
  GstRowKeyType type;

  if (gst_row_apply_columns_describe (&self->columns, CHANGES, latest[CHANGES]) == NULL)
    return;
  for (GstRowSide side = BASE; side <= CHANGES; side++) {
    const GstRowColumn *column =
        gst_row_apply_columns_describe (&self->columns, side, latest[side]);

    if (column != NULL)
      gst_row_column_inform (column, &self->versions.conventions[side]);
  }
  if (imply_type (self, latest[BASE], latest[CHANGES], &type, NULL) &&
      type != GST_ROW_KEY_TYPE_TEXT)
    self->versions.type =
        type == GST_ROW_KEY_TYPE_NUMBER ? type : GST_ROW_KEY_TYPE_TIMESTAMP;
}

/* Blank keys match as they did when the diff was made. */
static void
follow_diff_keys (const Apply *self, GstRowJoinOptions *join)
{
  const GstRowApplyColumns *columns = &self->columns;

  join->key.null_keys = GST_ROW_BLANK_KEYS_MATCH;
  for (guint i = 0; i < 2 * columns->n_keys && !join->empty_keys_was_set; i++) {
    const GstRowColumn *column =
        gst_row_apply_columns_describe (columns, i % 2, columns->keys[i % 2][i / 2]);

    if (column != NULL && (column->traits & GST_ROW_TRAIT_EMPTY_FOR_NULL))
      join->key.empty_keys = GST_ROW_BLANK_KEYS_SKIP;
  }
}

/* It finds the same keys equal as the join will. */
static GstRowKeyer *
make_keyer (const Apply *self, const GstRowJoinOptions *join, GError **error)
{
  const GstRowApplyColumns *columns = &self->columns;
  const GstRowKeyOptions key = gst_row_join_options_get_key (join, CHANGES);
  g_autoptr (GstRowKeyer) keyer =
      gst_row_keyer_new ((const char *const *) columns->key_names, &key, error);

  if (keyer == NULL || key.key_type != NULL || columns->schemas[CHANGES]->n_columns == 0)
    return g_steal_pointer (&keyer);
  keyer->types_are_implied = TRUE;
  for (guint i = 0; i < columns->n_keys; i++)
    if (!imply_type (self, columns->keys[BASE][i], columns->keys[CHANGES][i],
            &keyer->types[i], error))
      return NULL;
  return g_steal_pointer (&keyer);
}

static GstRowStream *
read_edits (
    Apply *self, const GstRowJoinOptions *join, GCancellable *cancellable, GError **error)
{
  g_autoptr (GstRowKeyer) keyer = make_keyer (self, join, error);
  g_autoptr (GstRowChangeReader) reader =
      gst_row_change_reader_new (&self->columns, &self->versions, self->options.blanks);

  if (keyer == NULL)
    return NULL;
  return gst_row_edit_stream_new (
      &(GstRowEditRequest){ self->inputs[CHANGES], &self->columns, reader, keyer,
          self->deletion, &self->lines, self->budget, cancellable },
      error);
}

static gboolean
start_join (Apply *self, GCancellable *cancellable, GError **error)
{
  const gboolean is_diff = self->columns.layout != GST_ROW_CHANGES_PLAIN;
  /* A diff's keys that miss their rows are conflicts, and need no warning. */
  const GstRowJoinListener listener = {
    is_diff || self->columns.schemas[CHANGES]->n_columns == 0 ? (GstRowWarnings){ NULL }
                                                              : self->listener.warnings
  };
  /* The edits keep a quarter until the join has read them. */
  g_autofree char *limit =
      g_strdup_printf ("%" G_GUINT64_FORMAT, self->budget.limit - self->budget.limit / 4);
  GstRowJoinOptions join = self->options.join;
  GstRowStream *inputs[2];

  if (is_diff)
    follow_diff_keys (self, &join);
  if ((inputs[CHANGES] = read_edits (self, &join, cancellable, error)) == NULL)
    return FALSE;
  inputs[BASE] = g_steal_pointer (&self->inputs[BASE]);
  join.memory.memory_limit = limit;
  self->join = gst_row_hash_join_new (inputs, NULL, &join, &listener, error);
  if (self->join == NULL)
    return FALSE;
  self->pairs = gst_row_stage_runner_new (self->join);
  self->editor = gst_row_editor_new (&self->columns, &self->versions);
  self->is_matched = gst_row_scratch_new (
      self->lines.n_rows / 8 + 1, gst_row_budget_divide (self->budget, 4), error);
  return self->is_matched != NULL;
}

static gboolean
start (Apply *self, guint demand, GCancellable *cancellable, GError **error)
{
  if (!read_columns (self, BASE, demand, cancellable, error))
    return FALSE;
  self->inputs[CHANGES] = gst_row_evidence_watch_new (
      self->inputs[CHANGES], is_read_as_value, self->columns.schemas[BASE], NULL);
  if (!read_columns (self, CHANGES, GST_ROW_BULK_DEMAND, cancellable, error) ||
      !gst_row_apply_columns_settle (
          &self->columns, &self->options, self->deletion, error))
    return FALSE;
  start_versions (self);
  return start_join (self, cancellable, error);
}

/* Errors */

static GstRowPlace
locate_base_row (const Apply *self, const GstRowBatch *pairs, guint pair)
{
  GstRowPlace place = { self->columns.inputs[BASE] };

  gst_row_batch_trace (pairs, pairs->records + 2 * (gsize) pair, 1, &place);
  return place;
}

static GstRowPlace
locate_change (const Apply *self, guint32 number)
{
  return gst_row_line_map_locate (&self->lines, self->columns.inputs[CHANGES], number);
}

/* Takes @error. */
static GError *
add_place (const Apply *self, GError *error, GstRowPlace place, const GstRowBatch *pairs,
    guint pair)
{
  g_autofree char *key = gst_row_diff_join_describe_key (
      self->join, CHANGES, pairs->records + 2 * (gsize) pair + CHANGES);

  gst_row_error_prepend (&error, "key %s%s", key,
      gst_row_error_get_parts (error)->column != NULL ? ", " : ": ");
  gst_row_error_locate (&error, place, ", ");
  return error;
}

static GError *
explain_repeat (const Apply *self, const GstRowBatch *pairs, const GstRowEditMatch *match)
{
  GError *error = NULL;

  gst_row_set_error (&error, VALIDATE,
      "an earlier row has this key too, and {input:%s} does not tell which of them to change.\n"
      "Add a column to the key, or remove the repeats first.",
      self->columns.inputs[CHANGES]);
  return add_place (
      self, error, locate_base_row (self, pairs, match->pair), pairs, match->pair);
}

/* The first error of a batch, before which its rows then end. */
static GError *
find_error (Apply *self, const GstRowBatch *pairs, GstRowEditing *found)
{
  guint8 *bits = (guint8 *) self->is_matched->data;

  for (guint i = 0; i < found->matches->len; i++) {
    const GstRowEditMatch *match = &g_array_index (found->matches, GstRowEditMatch, i);

    if (bits[match->number / 8] & 1 << match->number % 8) {
      g_autoptr (GstRowBatch) all = found->rows;

      found->rows = gst_row_batch_slice (all, 0, match->n_before);
      return explain_repeat (self, pairs, match);
    }
    bits[match->number / 8] |= 1 << match->number % 8;
  }
  if (found->error == NULL)
    return NULL;
  return add_place (self, g_steal_pointer (&found->error),
      found->bad_side == BASE ? locate_base_row (self, pairs, found->bad_pair)
                              : locate_change (self, found->bad_change),
      pairs, found->bad_pair);
}

/* The stream */

static GstRowBatch *
end (Apply *self)
{
  const guint64 n_missing = self->stats.n_rows[GST_ROW_EFFECT_MISSING];
  g_autofree char *rows = gst_row_count_describe (n_missing, "row");

  self->stats.is_complete = TRUE;
  if (n_missing > 0)
    gst_row_warn (&self->listener.warnings,
        "{input:%s} deletes %s that {input:%s} lacks.", self->columns.inputs[CHANGES],
        rows, self->columns.inputs[BASE]);
  return self->has_given_batch || self->columns.result->n_columns == 0
      ? NULL
      : gst_row_batch_new (self->columns.result, NULL, 0);
}

static GstRowBatch *
apply_next (
    GstRowStream *stream, guint max_rows, GCancellable *cancellable, GError **error)
{
  Apply *self = (Apply *) stream;

  if (self->stats.is_complete ||
      (self->join == NULL && !start (self, max_rows, cancellable, error)))
    return NULL;
  while (!g_cancellable_set_error_if_cancelled (cancellable, error)) {
    g_autoptr (GstRowBatch) pairs =
        gst_row_stream_next (self->pairs, max_rows, cancellable, error);
    g_autoptr (GstRowEditing) found = NULL;
    GError *failure;

    if (pairs == NULL)
      return *error == NULL ? end (self) : NULL;
    found = gst_row_editor_edit (self->editor, pairs);
    if ((failure = find_error (self, pairs, found)) != NULL)
      gst_row_stream_fail_later (stream, failure);
    for (GstRowEffect effect = 0; effect < GST_ROW_N_EFFECTS; effect++)
      self->stats.n_rows[effect] += found->n_rows[effect];
    self->stats.n_rows_out += found->rows->n_rows;
    if (failure != NULL || found->rows->n_rows > 0) {
      self->has_given_batch = TRUE;
      gst_row_batch_pin (found->rows, pairs);
      found->rows->never_waits = pairs->never_waits;
      return g_steal_pointer (&found->rows);
    }
  }
  return NULL;
}

static void
apply_close (GstRowStream *stream)
{
  Apply *self = (Apply *) stream;

  gst_row_diff_join_close (self->inputs, self->pairs);
  self->listener.report (self->listener.data, &self->stats);
}

static void
apply_clear (GstRowStream *stream)
{
  Apply *self = (Apply *) stream;

  gst_row_diff_join_free (self->inputs, self->pairs);
  g_clear_pointer (&self->editor, gst_row_editor_free);
  g_clear_pointer (&self->deletion, gst_row_condition_free);
  g_clear_pointer (&self->is_matched, gst_row_owner_unref);
  gst_row_line_map_clear (&self->lines);
  gst_row_apply_columns_clear (&self->columns);
}

static gboolean
read_options (Apply *self, GError **error)
{
  GstRowJoinOptions *join = &self->options.join;
  GstRowNotation *notations = self->versions.notations;

  gst_row_diff_join_make_outer (join, CHANGES);
  if (!gst_row_join_options_have_key (join))
    return gst_row_fail (
        error, SETTINGS, "a key has to say which row a change belongs to.\nSet {on}.");
  for (GstRowSide side = BASE; side <= CHANGES; side++) {
    notations[side] = gst_row_join_options_get_key (join, side).notation;
    if (!gst_row_notation_find_zone (&notations[side], error))
      return FALSE;
  }
  return gst_row_budget_parse (&self->budget, &join->memory, error) &&
      (self->options.delete_where == NULL ||
          (self->deletion = gst_row_condition_parse (self->options.delete_where,
               "delete-where", 1, &notations[CHANGES], error)) != NULL);
}

GstRowStream *
gst_row_apply_new (GstRowStream *inputs[2], const GstRowApplyOptions *options,
    const GstRowApplyListener *listener, GError **error)
{
  static const GstRowStreamClass klass = { apply_next, apply_close, apply_clear };
  Apply *self = gst_row_stream_new (&klass, sizeof *self);
  g_autoptr (GstRowStream) stream = &self->parent;

  self->options = *options;
  self->listener = *listener;
  self->columns.json_kinds = g_array_new (FALSE, TRUE, sizeof (guint8));
  for (GstRowSide side = BASE; side <= CHANGES; side++)
    self->inputs[side] =
        gst_row_materialize_new (inputs[side], gst_row_side_input_name (side));
  self->inputs[BASE] =
      gst_row_json_survey_new (self->inputs[BASE], self->columns.json_kinds);
  return read_options (self, error) ? g_steal_pointer (&stream) : NULL;
}
