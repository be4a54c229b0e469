/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/diff/diff.h"

#include "ops/diff/diff-join.h"
#include "ops/diff/respellings.h"
#include "ops/diff/row-comparer.h"
#include "spill/late-columns.h"
#include "stream/evidence-watch.h"
#include "stream/materialize.h"
#include "stream/stage-runner.h"
#include "value/time-zone.h"

typedef struct {
  GstRowStream parent;
  GstRowDiffOptions options;
  GstRowDiffListener listener;
  GstRowStream *inputs[2];  /* until the join takes them */
  GstRowSchema *watched[2]; /* their schemas with evidence */
  GstRowStream *join;
  GstRowStream *pairs; /* the join's rows; it owns the join */
  GstRowColumnPairs *columns;
  GArray *compared; /* GstRowComparedColumn, as they are before the first row */
  GstRowComparer *comparer;

  GstRowRespellings *respellings;   /* for each compared column */
  GstRowCellComparer cell_comparer; /* for those */
  GstRowDiffStats stats;
  gboolean is_cut; /* by the limit */
} Diff;

/* Starting */

static gboolean
read_columns (
    Diff *self, GstRowSide side, guint demand, GCancellable *cancellable, GError **error)
{
  GstRowBatch *batch =
      gst_row_stream_next (self->inputs[side], demand, cancellable, error);
  const char *name = batch != NULL ? batch->origin.name : NULL;

  self->columns->inputs[side] =
      g_strdup (name != NULL ? name : gst_row_side_input_name (side));
  if (batch == NULL)
    return *error == NULL;
  if (batch->schema->n_columns > 0)
    self->columns->schemas[side] = gst_row_schema_ref (batch->schema);
  gst_row_stream_put_back (self->inputs[side], batch);
  return TRUE;
}

static void
list_compared (Diff *self)
{
  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();

  for (guint i = 0; i < self->columns->pairs->len; i++) {
    const GstRowColumnPair *pair = gst_row_column_pairs_get (self->columns, i);
    GstRowComparedColumn column = { i, { pair->cells[0], pair->cells[1] },
      .is_key = pair->role == GST_ROW_ROLE_KEY, .is_chosen = pair->is_chosen,
      .rule = { pair->comparison,
          (pair->column.traits & GST_ROW_TRAIT_EMPTY_FOR_NULL) != 0,
          .tolerance = pair->tolerance,
          .tolerates_only_fractions = pair->tolerates_only_fractions } };

    if (column.is_key ? !pair->is_compared_key : pair->role != GST_ROW_ROLE_COMPARED)
      continue;
    for (GstRowSide side = GST_ROW_LEFT; side <= GST_ROW_RIGHT; side++) {
      column.rule.notations[side] =
          gst_row_join_options_get_key (&self->options.join, side).notation;
      gst_row_notation_find_zone (&column.rule.notations[side], NULL);
      column.rule.keeps_codes[side] = gst_row_column_pair_keeps_codes (pair, side);
    }
    g_strv_builder_add (names, pair->column.name);
    column.reads_sides_apart = gst_row_cell_rule_reads_sides_apart (&column.rule);
    g_array_append_val (self->compared, column);
  }
  self->stats.compared = g_strv_builder_end (names);
  self->respellings = g_new0 (GstRowRespellings, self->compared->len);
  self->stats.n_changes = g_new0 (guint64, self->compared->len);
}

static GstRowWatch
lacks_evidence (gpointer names, const GstRowColumn *column)
{
  return column->evidence == NULL && g_hash_table_contains (names, column->name)
      ? GST_ROW_WATCH_ALL
      : GST_ROW_WATCH_NONE;
}

/* Only cells that differ are read, so the others have to be watched for how their column
 * is written. */
static gboolean
watch_values (
    Diff *self, GstRowSide side, guint demand, GCancellable *cancellable, GError **error)
{
  GHashTable *names = g_hash_table_new (gst_row_schema_hash_name, g_str_equal);
  GstRowComparedColumn *columns = (GstRowComparedColumn *) self->compared->data;
  GstRowBatch *batch;

  for (guint i = 0; i < self->compared->len; i++) {
    const GstRowColumn *column =
        &self->columns->schemas[side]->columns[columns[i].cells[side]];

    if (gst_row_cell_rule_reads_values (&columns[i].rule) &&
        gst_row_column_has_free_spelling (column))
      g_hash_table_add (names, (char *) column->name);
  }
  self->inputs[side] = gst_row_evidence_watch_new (
      self->inputs[side], lacks_evidence, names, (GDestroyNotify) g_hash_table_unref);
  batch = gst_row_stream_next (self->inputs[side], demand, cancellable, error);
  self->watched[side] =
      gst_row_schema_ref (batch != NULL ? batch->schema : self->columns->schemas[side]);
  if (batch == NULL)
    return *error == NULL;
  for (guint i = 0; i < self->compared->len && batch->schema->n_columns > 0; i++)
    gst_row_column_inform (&batch->schema->columns[columns[i].cells[side]],
        &columns[i].rule.conventions[side]);
  gst_row_stream_put_back (self->inputs[side], batch);
  return TRUE;
}

static void
warn_of_alone (const Diff *self, GstRowSide side)
{
  GStrv names = self->stats.alone[side];
  g_autofree char *list = gst_row_quote_list ((const char *const *) names);

  if (*names != NULL)
    gst_row_warn (&self->listener.warnings,
        "only {input:%s} has the column%s %s, which %s not compared.\n"
        "Name %s in {ignore} if that is meant.",
        self->columns->inputs[side], names[1] != NULL ? "s" : "", list,
        names[1] != NULL ? "are" : "is", names[1] != NULL ? "them" : "it");
}

/* An input that has no columns, such as an empty file, counts as having the other's. */
static void
borrow_columns (Diff *self, GstRowSide side)
{
  GstRowJoinOptions *join = &self->options.join;

  self->columns->schemas[side] = gst_row_schema_ref (self->columns->schemas[!side]);
  if ((join->side_on[side] != NULL || join->side_key[side] != NULL) &&
      (join->side_on[!side] != NULL || join->side_key[!side] != NULL)) {
    join->side_on[side] = join->side_on[!side];
    join->side_key[side] = join->side_key[!side];
  }
}

static gboolean
start (Diff *self, guint demand, GCancellable *cancellable, GError **error)
{
  GstRowSchema **schemas = self->columns->schemas;
  GstRowStream *inputs[2];
  GstRowDiffOutput *output;

  for (GstRowSide side = GST_ROW_LEFT; side <= GST_ROW_RIGHT; side++)
    if (!read_columns (self, side, demand, cancellable, error))
      return FALSE;
  if (schemas[GST_ROW_LEFT] == NULL && schemas[GST_ROW_RIGHT] == NULL) {
    self->stats.is_complete = TRUE;
    return FALSE;
  }
  for (GstRowSide side = GST_ROW_LEFT; side <= GST_ROW_RIGHT; side++)
    if (schemas[side] == NULL)
      borrow_columns (self, side);
  if (!gst_row_column_pairs_settle (self->columns, &self->options, error))
    return FALSE;

  list_compared (self);
  for (GstRowSide side = GST_ROW_LEFT; side <= GST_ROW_RIGHT; side++)
    if (!watch_values (self, side, demand, cancellable, error))
      return FALSE;
  for (GstRowSide side = GST_ROW_LEFT; side <= GST_ROW_RIGHT; side++) {
    self->stats.alone[side] =
        gst_row_column_pairs_list (self->columns, GST_ROW_ROLE_ALONE, side);
    warn_of_alone (self, side);
    inputs[side] = g_steal_pointer (&self->inputs[side]);
  }
  self->join = gst_row_diff_join_new (
      inputs, self->columns, &self->options, self->listener.warnings, error);
  if (self->join == NULL)
    return FALSE;
  self->pairs = gst_row_stage_runner_new (self->join);
  output = gst_row_diff_output_new (
      self->columns, self->options.layout, &self->listener.warnings, error);
  if (output != NULL)
    self->comparer = gst_row_comparer_new (self->compared, self->watched, output);
  return output != NULL;
}

/* Counting */

static const GstRowRecord *
get_records (const GstRowBatch *pairs, guint row)
{
  return pairs->records + (gsize) row * pairs->view->n_parts;
}

static void
count_changed_cell (Diff *self, const GstRowBatch *pairs, GstRowCellPosition at)
{
  const GstRowComparedColumn *column =
      &g_array_index (self->compared, GstRowComparedColumn, at.column);
  GstRowRespellings *respellings = &self->respellings[at.column];
  const GstRowRecord *records = get_records (pairs, at.row);

  self->stats.n_changes[at.column]++;
  if (!column->is_chosen && gst_row_respellings_want_cells (respellings, &column->rule))
    gst_row_respellings_examine (respellings, &self->cell_comparer, &column->rule,
        (GstRowCell[]){ gst_row_record_cell (&records[0], column->cells[0]),
            gst_row_record_cell (&records[1], column->cells[1]) });
}

static void
count (Diff *self, const GstRowBatch *pairs, const GstRowDifferences *found)
{
  for (GstRowChange change = 0; change < GST_ROW_N_CHANGES; change++)
    self->stats.n_rows[change] += found->n_rows[change];
  for (guint i = 0; i < found->changed->len; i++)
    count_changed_cell (
        self, pairs, g_array_index (found->changed, GstRowCellPosition, i));
  self->stats.n_rows_out += found->rows->n_rows;
}

static void
cut_to_limit (Diff *self, GstRowDifferences *found)
{
  const guint64 room = self->options.limit - self->stats.n_rows_out;
  g_autoptr (GstRowBatch) all = NULL;

  if (!self->options.has_limit || found->rows->n_rows <= room)
    return;
  self->is_cut = TRUE;
  all = found->rows;
  found->rows = gst_row_batch_slice (all, 0, room);
}

static GError *
explain_bad_cell (
    const Diff *self, const GstRowBatch *pairs, const GstRowDifferences *found)
{
  const GstRowSide side = found->bad_side;
  g_autofree char *key = gst_row_diff_join_describe_key (
      self->join, side, &get_records (pairs, found->bad_cell.row)[side]);
  GError *error = g_error_copy (found->error);

  gst_row_error_name_column (&error, self->stats.compared[found->bad_cell.column]);
  gst_row_error_prepend (
      &error, "{input:%s}, key %s, ", self->columns->inputs[side], key);
  return error;
}

/* The stream */

/* The last batch has no rows, and carries the summary. */
static GstRowBatch *
end (Diff *self)
{
  g_autoptr (GstRowBatch) summary = gst_row_diff_summarize (&self->stats, self->columns);
  GstRowBatch *batch = gst_row_comparer_make_empty_batch (self->comparer);

  self->stats.is_complete = TRUE;
  gst_row_batch_pin (batch, batch->summary = summary);
  if (self->is_cut)
    gst_row_warn (&self->listener.warnings,
        "{limit=%" G_GINT64_FORMAT
        "} leaves out changes, so this diff is not one to apply.",
        self->options.limit);
  gst_row_respellings_warn (self->respellings, self->stats.compared,
      self->options.compare_as, &self->listener.warnings);
  return batch;
}

/* The join's errors advise what only a join has. */
static void
advise (const Diff *self, GError **error)
{
  if (g_error_matches (*error, GST_ROW_ERROR, GST_ROW_ERROR_VALIDATE))
    gst_row_error_advise (error,
        "Add a column to the key, or set {repeats=pair} to compare its rows in their order.");
  if (g_error_matches (*error, GST_ROW_ERROR, GST_ROW_ERROR_ORDER)) {
    if (!gst_row_join_options_have_key (&self->options.join))
      gst_row_error_advise (error, "{any-order:Sort the rows}.");
    gst_row_error_replace_term (error, "resort", "leave out {sorted=true}");
    gst_row_error_replace_term (
        error, "any-order", "Leave out {sorted=true} to compare in any order");
  }
}

static GstRowBatch *
diff_next (
    GstRowStream *stream, guint max_rows, GCancellable *cancellable, GError **error)
{
  Diff *self = (Diff *) stream;

  if (self->stats.is_complete ||
      (self->join == NULL && !start (self, max_rows, cancellable, error)))
    return NULL;
  for (;;) {
    g_autoptr (GstRowBatch) pairs =
        gst_row_stream_next (self->pairs, max_rows, cancellable, error);
    g_autoptr (GstRowDifferences) found = NULL;

    advise (self, error);
    if (pairs == NULL)
      return *error == NULL ? end (self) : NULL;
    found = gst_row_comparer_compare (self->comparer, pairs);
    cut_to_limit (self, found);
    count (self, pairs, found);
    if (found->error != NULL)
      gst_row_stream_fail_later (stream, explain_bad_cell (self, pairs, found));
    if (found->error != NULL || found->rows->n_rows > 0) {
      gst_row_batch_pin (found->rows, pairs);
      found->rows->never_waits = pairs->never_waits;
      return g_steal_pointer (&found->rows);
    }
    if (g_cancellable_set_error_if_cancelled (cancellable, error))
      return NULL;
  }
}

static void
diff_close (GstRowStream *stream)
{
  Diff *self = (Diff *) stream;

  gst_row_diff_join_close (self->inputs, self->pairs);
  self->listener.report (self->listener.data, &self->stats);
}

static void
diff_clear (GstRowStream *stream)
{
  Diff *self = (Diff *) stream;

  gst_row_diff_join_free (self->inputs, self->pairs);
  for (GstRowSide side = GST_ROW_LEFT; side <= GST_ROW_RIGHT; side++) {
    g_clear_pointer (&self->watched[side], gst_row_schema_unref);
    g_strfreev (self->stats.alone[side]);
  }
  for (guint i = 0; i < self->compared->len; i++)
    gst_row_respellings_clear (&self->respellings[i]);
  g_clear_pointer (&self->comparer, gst_row_comparer_free);
  gst_row_owner_unref (self->columns);
  gst_row_cell_comparer_clear (&self->cell_comparer);
  g_array_unref (self->compared);
  g_free (self->respellings);
  g_strfreev (self->stats.compared);
  g_free (self->stats.n_changes);
}

static gboolean
check_options (Diff *self, GError **error)
{
  const GstRowDiffOptions *options = &self->options;
  GstRowBudget budget;

  if (!gst_row_column_pairs_init (self->columns, options, error) ||
      !gst_row_budget_parse (&budget, &options->join.memory, error))
    return FALSE;
  if (options->has_limit && options->limit < 0)
    return gst_row_fail (error, SETTINGS,
        "{limit=%" G_GINT64_FORMAT "} is not a number of rows.", options->limit);
  if (gst_row_join_options_have_key (&options->join))
    return TRUE;
  if (options->join.key.key_type != NULL)
    return gst_row_fail (error, SETTINGS,
        "{key-type} needs a key.\nSet {on}, or give the columns' types in {compare-as}.");
  return self->columns->tolerances->len == 0 ||
      gst_row_fail (error, SETTINGS,
          "{tolerance} needs a key that says which rows belong together.\nSet {on}.");
}

GstRowStream *
gst_row_diff_new (GstRowStream *inputs[2], const GstRowDiffOptions *options,
    const GstRowDiffListener *listener, GError **error)
{
  static const GstRowStreamClass klass = { diff_next, diff_close, diff_clear };
  Diff *self = gst_row_stream_new (&klass, sizeof *self);
  g_autoptr (GstRowStream) stream = &self->parent;

  self->options = *options;
  self->listener = *listener;
  self->columns = gst_row_column_pairs_new ();
  gst_row_cell_comparer_init (&self->cell_comparer);
  self->compared = g_array_new (FALSE, FALSE, sizeof (GstRowComparedColumn));
  /* Which columns only one side has must be known before the first row is compared. */
  for (GstRowSide side = GST_ROW_LEFT; side <= GST_ROW_RIGHT; side++)
    self->inputs[side] = gst_row_late_columns_new (
        gst_row_materialize_new (inputs[side], gst_row_side_input_name (side)),
        options->join.memory.temp_dir);
  return check_options (self, error) ? g_steal_pointer (&stream) : NULL;
}
