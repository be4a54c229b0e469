/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/diff/diff.h"

#include "ops/diff/diff-join.h"
#include "ops/diff/diff-output.h"
#include "ops/diff/respellings.h"
#include "spill/late-columns.h"
#include "stream/evidence-watch.h"
#include "stream/materialize.h"
#include "value/time-zone.h"

#define PREFETCHED_ROWS 12

typedef struct {
  guint pair;
  guint cells[2];
  gboolean reads_sides_apart;
  gboolean is_key;
  gboolean is_chosen;
  GstRowCellRule rule;
} Compared;

typedef struct {
  GstRowStream parent;
  GstRowDiffOptions options;
  GstRowDiffListener listener;
  GstRowStream *inputs[2]; /* until the join takes them */
  GstRowStream *join;
  GstRowColumnPairs columns;
  GstRowDiffOutput *output;

  GstRowCellComparer comparer;
  GArray *compared;
  GstRowRespellings *respellings; /* for each of those */
  gboolean trusts_lines;          /* equal lines are equal rows */
  GArray *changed;                /* the pairs that differ in the latest row */
  GstRowDiffStats stats;
} Diff;

/* Starting */

static gboolean
read_columns (
    Diff *self, GstRowSide side, guint demand, GCancellable *cancellable, GError **error)
{
  GstRowBatch *batch =
      gst_row_stream_next (self->inputs[side], demand, cancellable, error);
  const char *name = batch != NULL ? batch->origin.name : NULL;

  self->columns.inputs[side] =
      g_strdup (name != NULL ? name : gst_row_side_input_name (side));
  if (batch == NULL)
    return *error == NULL;
  if (batch->schema->n_columns > 0)
    self->columns.schemas[side] = gst_row_schema_ref (batch->schema);
  gst_row_stream_put_back (self->inputs[side], batch);
  return TRUE;
}

static void
list_compared (Diff *self)
{
  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();

  self->trusts_lines = TRUE;
  for (guint i = 0; i < self->columns.pairs->len; i++) {
    const GstRowColumnPair *pair = gst_row_column_pairs_get (&self->columns, i);
    Compared column = { i, { pair->cells[0], pair->cells[1] },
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
    self->trusts_lines &= pair->cells[0] == pair->cells[1] && !column.reads_sides_apart;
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
  Compared *columns = (Compared *) self->compared->data;
  GstRowBatch *batch;

  for (guint i = 0; i < self->compared->len; i++) {
    const GstRowColumn *column =
        &self->columns.schemas[side]->columns[columns[i].cells[side]];

    if (gst_row_cell_rule_reads_values (&columns[i].rule) &&
        gst_row_column_has_free_spelling (column))
      g_hash_table_add (names, (char *) column->name);
  }
  self->inputs[side] = gst_row_evidence_watch_new (
      self->inputs[side], lacks_evidence, names, (GDestroyNotify) g_hash_table_unref);
  if ((batch = gst_row_stream_next (self->inputs[side], demand, cancellable, error)) ==
      NULL)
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
        self->columns.inputs[side], names[1] != NULL ? "s" : "", list,
        names[1] != NULL ? "are" : "is", names[1] != NULL ? "them" : "it");
}

/* An input that has no columns, such as an empty file, counts as having the other's. */
static void
borrow_columns (Diff *self, GstRowSide side)
{
  char **side_on = self->options.join.side_on;

  self->columns.schemas[side] = gst_row_schema_ref (self->columns.schemas[!side]);
  if (side_on[side] != NULL && side_on[!side] != NULL)
    side_on[side] = side_on[!side];
}

static gboolean
start (Diff *self, guint demand, GCancellable *cancellable, GError **error)
{
  GstRowSchema **schemas = self->columns.schemas;
  GstRowStream *inputs[2];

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
  if (!gst_row_column_pairs_settle (&self->columns, &self->options, error))
    return FALSE;

  list_compared (self);
  for (GstRowSide side = GST_ROW_LEFT; side <= GST_ROW_RIGHT; side++)
    if (!watch_values (self, side, demand, cancellable, error))
      return FALSE;
  for (GstRowSide side = GST_ROW_LEFT; side <= GST_ROW_RIGHT; side++) {
    self->stats.alone[side] =
        gst_row_column_pairs_list (&self->columns, GST_ROW_ROLE_ALONE, side);
    warn_of_alone (self, side);
    inputs[side] = g_steal_pointer (&self->inputs[side]);
  }
  self->join = gst_row_diff_join_new (
      inputs, &self->columns, &self->options, self->listener.warnings, error);
  if (self->join != NULL)
    self->output = gst_row_diff_output_new (
        &self->columns, self->options.layout, &self->listener.warnings, error);
  return self->output != NULL;
}

/* Comparing */

static inline gboolean
are_same_lines (const GstRowRecord *old, const GstRowRecord *new)
{
  const char *old_line, *new_line;
  gsize old_size, new_size;

  if (old->shape.form != GST_ROW_FORM_DELIMITED ||
      new->shape.form != GST_ROW_FORM_DELIMITED ||
      old->shape.delimiter != new->shape.delimiter)
    return FALSE;
  old_line = gst_row_record_extent (old, &old_size);
  new_line = gst_row_record_extent (new, &new_size);
  return old_size == new_size && memcmp (old_line, new_line, old_size) == 0;
}

G_GNUC_NO_INLINE static gboolean
compare_cells (Diff *self, guint index, const GstRowRecord records[2], GError **error)
{
  Compared *column = &g_array_index (self->compared, Compared, index);
  const GstRowCell cells[2] = { gst_row_record_cell (&records[0], column->cells[0]),
    gst_row_record_cell (&records[1], column->cells[1]) };
  GstRowSide side;

  if (gst_row_cell_comparer_are_equal (
          &self->comparer, &column->rule, cells, &side, error))
    return TRUE;
  /* The join has read the keys, and has said what was wrong with them. */
  if (*error != NULL && column->is_key) {
    g_clear_error (error);
    return TRUE;
  }
  if (*error != NULL) {
    g_autofree char *key =
        gst_row_diff_join_describe_key (self->join, side, &records[side]);

    gst_row_error_name_column (error, self->stats.compared[index]);
    return gst_row_error_prepend (
        error, "{input:%s}, key %s, ", self->columns.inputs[side], key);
  }
  g_array_append_val (self->changed, column->pair);
  self->stats.n_changes[index]++;
  if (!column->is_chosen)
    gst_row_respellings_examine (
        &self->respellings[index], &self->comparer, &column->rule, cells);
  return TRUE;
}

static gboolean
list_changed (Diff *self, const GstRowRecord records[2], GError **error)
{
  const Compared *columns = (const Compared *) self->compared->data;

  if (self->changed->len > 0)
    g_array_set_size (self->changed, 0);
  for (guint i = 0; i < self->compared->len; i++)
    if ((columns[i].reads_sides_apart ||
            !gst_row_cells_are_identical (
                gst_row_record_cell (&records[0], columns[i].cells[0]),
                gst_row_record_cell (&records[1], columns[i].cells[1]))) &&
        !compare_cells (self, i, records, error))
      return FALSE;
  return TRUE;
}

static gboolean
compare_rows (Diff *self, const GstRowBatch *batch, GError **error)
{
  const gsize n_parts = batch->view->n_parts;

  for (guint row = 0; row < batch->n_rows; row++) {
    const GstRowRecord *records = batch->records + row * n_parts;
    GstRowChange change;

    if (row + PREFETCHED_ROWS < batch->n_rows)
      gst_row_record_prefetch (records + PREFETCHED_ROWS * n_parts);
    if (self->trusts_lines && are_same_lines (&records[0], &records[1]))
      change = GST_ROW_CHANGE_SAME;
    else if (records[GST_ROW_LEFT].shape.form == GST_ROW_FORM_PADDING)
      change = GST_ROW_CHANGE_ADDED;
    else if (records[GST_ROW_RIGHT].shape.form == GST_ROW_FORM_PADDING)
      change = GST_ROW_CHANGE_REMOVED;
    else if (list_changed (self, records, error))
      change = self->changed->len > 0 ? GST_ROW_CHANGE_CHANGED : GST_ROW_CHANGE_SAME;
    else
      return FALSE;
    self->stats.n_rows[change]++;
    if (change != GST_ROW_CHANGE_SAME)
      gst_row_diff_output_add (self->output, records, change, self->changed);
  }
  return TRUE;
}

/* The stream */

/* The last batch has no rows, and carries the summary. */
static GstRowBatch *
end (Diff *self)
{
  g_autoptr (GstRowBatch) summary = gst_row_diff_summarize (&self->stats, &self->columns);
  GstRowBatch *batch = gst_row_diff_output_take (self->output, NULL);

  self->stats.is_complete = TRUE;
  gst_row_batch_pin (batch, batch->summary = summary);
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
        gst_row_stream_next (self->join, max_rows, cancellable, error);
    GError *failure = NULL;

    advise (self, error);
    if (pairs == NULL)
      return *error == NULL ? end (self) : NULL;
    if (!compare_rows (self, pairs, &failure))
      gst_row_stream_fail_later (stream, failure);
    self->stats.n_rows_out += gst_row_diff_output_count (self->output);
    if (failure != NULL || gst_row_diff_output_count (self->output) > 0)
      return gst_row_diff_output_take (self->output, pairs);
    if (g_cancellable_set_error_if_cancelled (cancellable, error))
      return NULL;
  }
}

static void
diff_close (GstRowStream *stream)
{
  Diff *self = (Diff *) stream;

  for (GstRowSide side = GST_ROW_LEFT; side <= GST_ROW_RIGHT; side++)
    if (self->inputs[side] != NULL)
      gst_row_stream_close (self->inputs[side]);
  if (self->join != NULL)
    gst_row_stream_close (self->join);
  self->listener.report (self->listener.data, &self->stats);
}

static void
diff_clear (GstRowStream *stream)
{
  Diff *self = (Diff *) stream;

  for (GstRowSide side = GST_ROW_LEFT; side <= GST_ROW_RIGHT; side++) {
    g_clear_pointer (&self->inputs[side], gst_row_stream_free);
    g_strfreev (self->stats.alone[side]);
  }
  for (guint i = 0; i < self->compared->len; i++)
    gst_row_respellings_clear (&self->respellings[i]);
  g_clear_pointer (&self->join, gst_row_stream_free);
  g_clear_pointer (&self->output, gst_row_diff_output_free);
  gst_row_column_pairs_clear (&self->columns);
  gst_row_cell_comparer_clear (&self->comparer);
  g_array_unref (self->compared);
  g_array_unref (self->changed);
  g_free (self->respellings);
  g_strfreev (self->stats.compared);
  g_free (self->stats.n_changes);
}

static gboolean
check_options (Diff *self, GError **error)
{
  const GstRowDiffOptions *options = &self->options;
  GstRowBudget budget;

  if (!gst_row_column_pairs_init (&self->columns, options, error) ||
      !gst_row_budget_parse (&budget, &options->join.memory, error))
    return FALSE;
  if (gst_row_join_options_have_key (&options->join))
    return TRUE;
  if (options->join.key.key_type != NULL)
    return gst_row_fail (error, SETTINGS,
        "{key-type} needs a key.\nSet {on}, or give the columns' types in {compare-as}.");
  return self->columns.tolerances->len == 0 ||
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
  gst_row_cell_comparer_init (&self->comparer);
  self->compared = g_array_new (FALSE, FALSE, sizeof (Compared));
  self->changed = g_array_new (FALSE, FALSE, sizeof (guint));
  /* Which columns only one side has must be known before the first row is compared. */
  for (GstRowSide side = GST_ROW_LEFT; side <= GST_ROW_RIGHT; side++)
    self->inputs[side] = gst_row_late_columns_new (
        gst_row_materialize_new (inputs[side], gst_row_side_input_name (side)),
        options->join.memory.temp_dir);
  return check_options (self, error) ? g_steal_pointer (&stream) : NULL;
}
