/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/join/joiner.h"

#include "base/error.h"
#include "ops/join/index/index.h"
#include "ops/join/join-keys.h"
#include "ops/join/joiner-output.h"
#include "ops/join/min-matched.h"
#include "ops/sort/sort.h"
#include "stream/materialize.h"
#include "value/time-zone.h"

#define MAX_OUTPUT_ROWS (4 * GST_ROW_BULK_DEMAND)
#define MAX_SAMPLE_KEYS 20
#define MAX_SAMPLE_SIZE 200

/* A cell that is kept alone takes more room, and more time to write, than one in its
 * line. */
#define FEW_COLUMNS_RATIO 3

/* Reading */

static void
sample_keys (GPtrArray *samples, const GstRowKeyer *keyer, const GstRowBatch *batch)
{
  for (guint row = 0; row < batch->n_rows && samples->len < MAX_SAMPLE_KEYS; row++) {
    for (guint part = 0; part < keyer->n_keys; part++) {
      GstRowCell cell = gst_row_keyer_get_cell (keyer, &batch->records[row], part);
      char text[MAX_SAMPLE_SIZE];

      if (cell.size > 0 && cell.size <= sizeof text)
        g_ptr_array_add (
            samples, g_utf8_make_valid (text, gst_row_cell_unescape (cell, text)));
    }
  }
}

static gboolean
update_view (GstRowJoiner *self, GError **error)
{
  const GstRowJoinSide *left = &self->sides[GST_ROW_LEFT],
                       *right = &self->sides[GST_ROW_RIGHT];
  g_autoptr (GstRowView) view = NULL;

  if (!left->is_known || !right->is_known)
    return TRUE;
  view = gst_row_join_columns_make_view (self->columns,
      (GstRowSchema *[]){ left->schema, right->schema },
      (const char *[]){ left->name, right->name }, error);
  if (view != NULL)
    gst_row_joiner_set_view (self, view);
  return view != NULL;
}

static gboolean
accept_end (GstRowJoiner *self, GstRowSide side, GError **error)
{
  GstRowJoinSide *own = &self->sides[side];
  gboolean was_known = own->is_known;

  self->stats.sides[side].is_read_to_end = own->is_known = TRUE;
  return gst_row_keyer_finish (own->keyer, error) &&
      (own->similar_fields == NULL ||
          gst_row_field_checker_finish (
              own->similar_fields, own->schema, own->name, error)) &&
      (was_known || update_view (self, error)) &&
      (self->condition == NULL ||
          gst_row_condition_finish (self->condition, side, error));
}

/* Derives the key types from the columns' types, once both sides' columns are known. */
static gboolean
imply_key_types (
    GstRowJoiner *self, GstRowSide side, const GstRowBatch *batch, GError **error)
{
  GstRowKeyer *const keyers[] = { self->sides[GST_ROW_LEFT].keyer,
    self->sides[GST_ROW_RIGHT].keyer };
  GstRowSchema *schemas[2];

  if (!self->sides[!side].is_known)
    return TRUE;
  self->awaits_key_types = FALSE;
  schemas[side] = batch->schema;
  schemas[!side] = self->sides[!side].schema;
  if (schemas[!side] == NULL)
    return TRUE;

  for (guint key = 0; key < keyers[side]->n_keys; key++) {
    GstRowColumn columns[2];
    GstRowKeyType type;

    for (guint i = 0; i < 2; i++)
      columns[i] = gst_row_keyer_describe_part (keyers[i], schemas[i], key);
    if (!gst_row_key_type_imply (
            &columns[GST_ROW_LEFT], &columns[GST_ROW_RIGHT], &type, error))
      return FALSE;
    if (type != GST_ROW_KEY_TYPE_TEXT && self->index != NULL)
      return gst_row_fail (error, SETTINGS,
          "the index compares its keys as text, but a key column has a type.\n"
          "Set {key-type=%s} on the index and on the join, or {key-type=text} if that is meant.",
          gst_row_key_type_get_name (type));
    for (guint i = 0; i < 2; i++) {
      keyers[i]->types[key] = type;
      keyers[i]->types_are_implied |= type != GST_ROW_KEY_TYPE_TEXT;
    }
  }
  return TRUE;
}

static gboolean
check_zones_of (const GstRowJoiner *self, const GstRowKeyer *left,
    const GstRowKeyer *right, GError **error)
{
  for (guint part = 0; left != NULL && right != NULL && part < left->n_keys; part++) {
    const guint forms = gst_row_keyer_get_time_forms (left, part);
    const GstRowSide zoned = (forms & GST_ROW_TIME_FORM_ZONELESS) != 0;

    if (gst_row_time_forms_clash (forms | gst_row_keyer_get_time_forms (right, part)))
      return gst_row_fail_on_zoneless_column (self->sides[!zoned].name,
          (zoned == GST_ROW_LEFT ? right : left)->names[part], self->sides[zoned].name,
          error);
  }
  return TRUE;
}

/* Fails if one side's times have a zone, and the other's have none. */
static gboolean
check_zones (const GstRowJoiner *self, GError **error)
{
  const GstRowKeyer *left = self->sides[GST_ROW_LEFT].keyer,
                    *right = self->sides[GST_ROW_RIGHT].keyer;

  for (guint i = 0; i < 4; i++)
    if (!check_zones_of (
            self, left->measure_keyers[i / 2], right->measure_keyers[i % 2], error))
      return FALSE;
  return check_zones_of (self, left, right, error);
}

static gboolean
bind_condition (GstRowJoiner *self, GstRowSide side, GError **error)
{
  GstRowJoinSide *own = &self->sides[side];

  if (!gst_row_condition_bind (self->condition, side, own->schema, own->name, error))
    return FALSE;
  g_clear_pointer (&own->own_test, gst_row_condition_free);
  own->own_test = gst_row_condition_extract_side (self->condition, side);
  return TRUE;
}

gboolean
gst_row_joiner_accept (
    GstRowJoiner *self, GstRowSide side, const GstRowBatch *batch, GError **error)
{
  GstRowJoinSide *own = &self->sides[side];

  own->never_waits = batch == NULL || batch->never_waits;
  if (batch == NULL)
    return accept_end (self, side, error);
  own->has_rows |= batch->n_rows > 0;
  own->merged_columns |= batch->merged_columns;
  if (own->sorting_keyer != NULL)
    gst_row_keyer_learn_from (own->keyer, own->sorting_keyer);
  if ((self->awaits_key_types && !imply_key_types (self, side, batch, error)) ||
      !gst_row_keyer_read (own->keyer, batch, error))
    return FALSE;
  if (self->rules.is_asof &&
      !gst_row_asof_settle (&self->asof,
          (GstRowKeyer *[]){
              self->sides[GST_ROW_LEFT].keyer, self->sides[GST_ROW_RIGHT].keyer },
          self->tolerance, error))
    return FALSE;
  own->n_expected_rows = MAX (own->n_expected_rows, batch->n_expected_rows);
  sample_keys (self->stats.sides[side].sample_keys, own->keyer, batch);
  if (!own->is_known && batch->origin.name != NULL) {
    g_free (own->name);
    own->name = g_strdup (batch->origin.name);
  }
  if (!check_zones (self, error) ||
      (own->similar_fields != NULL &&
          !gst_row_field_checker_read (own->similar_fields, batch, error)))
    return FALSE;
  if (self->condition != NULL)
    gst_row_condition_search (self->condition, side, batch);
  gst_row_join_columns_search (self->columns, side, batch);
  if (!gst_row_schema_replace (&own->schema, batch->schema))
    return TRUE;

  own->is_known = TRUE;
  return (self->condition == NULL || bind_condition (self, side, error)) &&
      update_view (self, error);
}

gboolean
gst_row_joiner_read_again (
    GstRowJoiner *self, GstRowSide side, const GstRowBatch *batch, GError **error)
{
  return gst_row_keyer_read (self->sides[side].keyer, batch, error) &&
      check_zones (self, error);
}

GstRowStep
gst_row_joiner_read (GstRowJoiner *self, GstRowSide side, guint demand,
    GstRowBatch **batch, GError **error)
{
  g_autoptr (GstRowBatch) read = NULL;

  if (gst_row_joiner_count_output (self) > 0)
    return GST_ROW_STEP_PAUSE;
  if (!gst_row_joiner_pass_unmatched (self, error))
    return GST_ROW_STEP_ERROR;

  /* No row needs what has been pinned so far. */
  gst_row_joiner_start_output (self, self->demand);
  read = gst_row_stream_next (self->sides[side].input, demand, self->cancellable, error);
  if (*error != NULL || !gst_row_joiner_accept (self, side, read, error))
    return GST_ROW_STEP_ERROR;
  *batch = g_steal_pointer (&read);
  return GST_ROW_STEP_GO_ON;
}

void
gst_row_joiner_sort_inputs (GstRowJoiner *self)
{
  GstRowBudget budget = { self->budget.limit / 8 * 3, self->budget.temp_dir };

  for (GstRowSide side = GST_ROW_LEFT; side <= GST_ROW_RIGHT; side++) {
    GstRowJoinSide *own = &self->sides[side];
    GstRowKeyer *keyer = gst_row_keyer_copy (own->keyer);

    /* Only before the sort do rows have their lines. */
    keyer->warnings = own->keyer->warnings;
    keyer->learned->has_warned = own->keyer->learned->has_warned;
    own->keyer->warnings = (GstRowWarnings){ NULL };
    own->sorting_keyer = keyer;
    own->input = gst_row_sort_new (own->input, keyer, budget);
  }
}

void
gst_row_joiner_fix_columns (GstRowJoiner *self, GstRowSide side)
{
  const GstRowSchema *other = self->sides[!side].schema;

  if (self->output.layout != NULL && other != NULL && !other->is_open &&
      self->output.layout->view->schema->is_open)
    self->output.layout->view->schema->is_open = FALSE;
}

void
gst_row_joiner_skip_bad_rows (GstRowJoiner *self, GstRowRequiredOrder order)
{
  for (GstRowJoinSide *own = self->sides; own < self->sides + 2; own++)
    if (own->input != NULL)
      own->input = gst_row_bad_row_filter_new (
          own->input, own->keyer, order, &own->bad_rows, &own->name);
}

GArray *
gst_row_joiner_list_few_used_columns (const GstRowJoiner *self, GstRowSide side)
{
  const GstRowJoinSide *own = &self->sides[side];
  const guint n_columns = own->schema->n_columns;
  g_autofree gboolean *is_used = g_new0 (gboolean, n_columns + 1);
  g_autoptr (GArray) used = g_array_new (FALSE, FALSE, sizeof (guint));

  if (self->output.layout == NULL || self->output.layout->view->schema->is_open ||
      own->schema->is_open || own->keyer->computed != NULL ||
      (self->rules.is_asof && own->keyer->measure_keyers[0]->computed != NULL) ||
      self->listener.take_unmatched[side] != NULL)
    return NULL;

  for (guint i = 0; i < own->keyer->n_keys; i++)
    is_used[own->keyer->columns[i]] = TRUE;
  if (self->rules.is_asof)
    is_used[own->keyer->measure_keyers[0]->columns[0]] = TRUE;
  if (self->condition != NULL)
    gst_row_condition_mark_columns (self->condition, side, is_used);
  gst_row_join_columns_mark_read (self->columns, side, is_used);
  for (guint i = 0; i < n_columns; i++)
    if (is_used[i])
      g_array_append_val (used, i);
  return used->len > 0 &&
          used->len <= MIN (n_columns / FEW_COLUMNS_RATIO, GST_ROW_MAX_SPARSE_CELLS)
      ? g_steal_pointer (&used)
      : NULL;
}

/* Matching */

gboolean
gst_row_joiner_test (GstRowJoiner *self, const GstRowRecord *const pair[2],
    GstRowSide side, const GstRowBatch *place, gboolean *passes, GError **error)
{
  if (g_cancellable_set_error_if_cancelled (self->cancellable, error))
    return FALSE;
  if (gst_row_condition_test (self->condition, pair, passes, error))
    return TRUE;

  return place != NULL &&
      gst_row_joiner_locate_pair (place, pair[side] - place->records, error);
}

gboolean
gst_row_joiner_locate_pair (const GstRowBatch *batch, guint row, GError **error)
{
  if (batch->origin.name == NULL)
    return FALSE;
  gst_row_error_locate (error, gst_row_batch_locate (batch, row), ", ");
  return gst_row_error_prepend (error, "in a pair with ");
}

/* The message has named @input, which may be a folder. */
static void
append_places (GError **error, const char *input, const GstRowPlace places[2])
{
  for (guint i = 0; i < 2; i++)
    if (places[i].input == NULL || places[i].number == 0)
      return;
  for (guint i = 0; i < 2; i++) {
    gst_row_error_append (error, "%s {unit:%s} %" G_GUINT64_FORMAT,
        i == 0 ? ", at" : " and", places[i].counts_lines ? "line" : "row",
        places[i].number);
    if (g_strcmp0 (places[i].input, input) != 0)
      gst_row_error_append (error, " of {input:%s}", places[i].input);
  }
}

gboolean
gst_row_joiner_fail_on_key (GstRowJoiner *self, GstRowSide side, const GstRowKeyer *keyer,
    const GstRowRecord *record, const GstRowPlace places[2], GError **error)
{
  const GstRowJoinSide *own = &self->sides[side];
  g_autofree char *names = gst_row_keyer_describe_names (keyer);
  g_autofree char *key = gst_row_keyer_describe_key (keyer, record);

  gst_row_set_error (error, VALIDATE,
      "{input:%s}: the key %s appears more than once in %s\n"
      "Remove the repeats, or set {validate} to allow them on the %s.",
      own->name, key, names, gst_row_side_name (side));
  append_places (error, own->name, places);
  gst_row_error_append (error, ".%s",
      own->sorting_keyer != NULL
          ? " The rows had to be sorted, so their lines are unknown."
          : "");
  return gst_row_keyer_add_values (keyer, record, error);
}

gboolean
gst_row_joiner_fail_on_repeat (GstRowJoiner *self, GstRowSide side,
    const GstRowRecord *record, const GstRowPlace places[2], GError **error)
{
  return gst_row_joiner_fail_on_key (
      self, side, self->sides[side].keyer, record, places, error);
}

gboolean
gst_row_joiner_fail_on_reuse (GstRowJoiner *self, const GstRowRecord *left,
    const GstRowPlace *places, GError **error)
{
  const GstRowJoinSide *own = &self->sides[GST_ROW_LEFT];
  g_autofree char *key =
      own->keyer->n_keys > 0 ? gst_row_keyer_describe_key (own->keyer, left) : NULL;

  gst_row_set_error (error, VALIDATE,
      "%s row is the partner of two rows of {input:%s}\n"
      "Set {match=once} to use each right row once, or leave {validate} out.",
      places != NULL ? "this" : "a", own->name);
  if (key != NULL)
    gst_row_error_append (error, " with the key %s", key);
  if (places != NULL)
    append_places (error, own->name, places + 1);
  gst_row_error_append (error, ".");
  if (places != NULL)
    gst_row_error_locate (error, places[0], ": ");
  else
    gst_row_error_prepend (error, "{input:%s}: ", self->sides[GST_ROW_RIGHT].name);
  return gst_row_keyer_add_values (own->keyer, left, error);
}

/* The stream */

static gboolean
check_selected_columns (GstRowJoiner *self, GError **error)
{
  for (GstRowSide side = GST_ROW_LEFT; side <= GST_ROW_RIGHT; side++)
    if (self->stats.sides[side].is_read_to_end &&
        !gst_row_join_columns_finish (self->columns, side, error))
      return FALSE;
  return TRUE;
}

/* The warnings may say why too few rows matched, and a failed join is not closed. */
static void
check_min_matched (GstRowJoiner *self, GError **error)
{
  if (!gst_row_min_matched_check (
          self->rules.min_matched, &self->stats.sides[GST_ROW_LEFT], error))
    gst_row_join_warn_at_end (self);
}

static void
run_matcher (GstRowJoiner *self, GError **error)
{
  GstRowStep step;

  do
    step = self->matcher->run (self->matcher, self, error);
  while (step == GST_ROW_STEP_GO_ON);

  self->is_done = step == GST_ROW_STEP_END;
  if (step != GST_ROW_STEP_ERROR && gst_row_joiner_pass_unmatched (self, error) &&
      self->is_done && check_selected_columns (self, error))
    check_min_matched (self, error);
}

/* With a limit of 0 the result is its columns alone. */
static GstRowBatch *
give_columns (GstRowJoiner *self, GError **error)
{
  self->has_given_batch = TRUE;
  gst_row_joiner_start_output (self, 0);
  for (GstRowSide side = GST_ROW_LEFT; side <= GST_ROW_RIGHT; side++) {
    g_autoptr (GstRowBatch) batch = NULL;

    if (self->sides[side].input == NULL
            ? !gst_row_joiner_accept (self, side, self->index->head, error)
            : gst_row_joiner_read (self, side, 1, &batch, error) != GST_ROW_STEP_GO_ON)
      return NULL;
  }
  return gst_row_joiner_pass_unmatched (self, error) ? gst_row_joiner_take_output (self)
                                                     : NULL;
}

static void
report (GstRowJoiner *self, gboolean is_final)
{
  for (GstRowSide side = GST_ROW_LEFT; side <= GST_ROW_RIGHT; side++)
    self->stats.sides[side].n_bad_rows = self->sides[side].bad_rows.count;
  self->stats.ignores_repeats = !self->rules.counts_keys;
  self->stats.is_cut_short = is_final && !self->is_done;
  if (self->listener.report != NULL)
    self->listener.report (self->listener.data, &self->stats, is_final);
}

static GstRowBatch *
joiner_next (
    GstRowStream *stream, guint max_rows, GCancellable *cancellable, GError **error)
{
  GstRowJoiner *self = (GstRowJoiner *) stream;
  guint64 allowed = (guint64) self->rules.limit - self->stats.n_rows_out;
  GError *failure = NULL;
  gboolean has_rows;

  self->cancellable = cancellable;
  if (self->rules.limit == 0 && !self->has_given_batch)
    return give_columns (self, error);
  if (self->is_done || allowed == 0)
    return NULL;

  self->demand = MIN (MIN (max_rows, MAX_OUTPUT_ROWS), allowed);
  gst_row_joiner_start_output (self, self->demand);
  run_matcher (self, &failure);

  has_rows = gst_row_joiner_count_output (self) > 0;
  self->stats.n_rows_out += gst_row_joiner_count_output (self);
  report (self, FALSE);
  if (failure != NULL)
    gst_row_stream_fail_later (stream, failure);
  if (!has_rows && (failure != NULL || self->has_given_batch))
    return NULL;

  self->has_given_batch = TRUE;
  return gst_row_joiner_take_output (self);
}

static void
joiner_close (GstRowStream *stream)
{
  GstRowJoiner *self = (GstRowJoiner *) stream;

  for (GstRowSide side = GST_ROW_LEFT; side <= GST_ROW_RIGHT; side++)
    if (self->sides[side].input != NULL)
      gst_row_stream_close (self->sides[side].input);
  for (const GstRowJoinSide *own = self->sides; own < self->sides + 2; own++)
    gst_row_bad_row_log_conclude (&own->bad_rows, own->name);
  gst_row_join_warn_at_end (self);
  report (self, TRUE);
}

static void
joiner_clear (GstRowStream *stream)
{
  GstRowJoiner *self = (GstRowJoiner *) stream;

  if (self->matcher != NULL)
    self->matcher->free (self->matcher);
  for (GstRowSide side = GST_ROW_LEFT; side <= GST_ROW_RIGHT; side++) {
    GstRowJoinSide *own = &self->sides[side];

    g_clear_pointer (&own->input, gst_row_stream_free);
    gst_row_key_order_clear (&own->order);
    g_clear_pointer (&own->keyer, gst_row_keyer_free);
    g_clear_pointer (&own->own_test, gst_row_condition_free);
    g_clear_pointer (&own->similar_fields, gst_row_field_checker_free);
    g_clear_pointer (&own->schema, gst_row_schema_unref);
    g_clear_pointer (&own->unmatched, gst_row_batch_unref);
    g_free (own->name);
    g_ptr_array_unref (self->stats.sides[side].sample_keys);
  }
  g_clear_pointer (&self->condition, gst_row_condition_free);
  g_clear_pointer (&self->columns, gst_row_join_columns_free);
  g_clear_pointer (&self->index, gst_row_owner_unref);
  gst_row_joiner_clear_output (self);
  gst_row_near_misses_clear (&self->near_misses);
  g_free (self->tolerance);
}

static void
init_side (GstRowJoiner *self, GstRowSide side, GstRowStream *input,
    const GstRowJoinOptions *options)
{
  GstRowJoinSide *own = &self->sides[side];

  own->name = g_strdup (gst_row_side_input_name (side));
  own->input = input != NULL ? gst_row_materialize_new (input, own->name) : NULL;
  own->bad_rows = (GstRowBadRowLog){ self->listener.warnings, "joined" };
  own->is_pushed = options->is_pushed[side];
  own->must_be_unique = gst_row_join_options_want_unique (options, side);
  own->gives_matched = gst_row_join_options_get_kind (options)->gives_matched[side];
  own->gives_unmatched = gst_row_join_options_get_kind (options)->gives_unmatched[side];
  own->wants_unmatched = own->gives_unmatched ||
      self->listener.take_unmatched[side] != NULL ||
      (side == GST_ROW_LEFT && options->min_matched != NULL);
  self->stats.sides[side].sample_keys =
      g_ptr_array_new_null_terminated (MAX_SAMPLE_KEYS, g_free, TRUE);
}

static gboolean
read_keys_and_columns (
    GstRowJoiner *self, const GstRowJoinOptions *options, GStrv names[2], GError **error)
{
  for (GstRowSide side = GST_ROW_LEFT; side <= GST_ROW_RIGHT; side++) {
    GstRowKeyOptions key = gst_row_join_options_get_key (options, side);

    self->sides[side].keyer = self->rules.has_rows_as_keys
        ? gst_row_keyer_copy (options->row_keyers[side])
        : gst_row_keyer_new ((const char *const *) names[side], &key, error);
    if (self->sides[side].keyer == NULL)
      return FALSE;
    gst_row_join_keys_set_formulas (options, side, self->sides[side].keyer);
    self->sides[side].keyer->warnings = self->listener.warnings;
    if (gst_row_join_options_is_similar (options))
      self->sides[side].similar_fields = gst_row_field_checker_new (
          gst_row_join_options_parse_similar (options, side, NULL));
    self->near_misses.keyers[side] = self->sides[side].keyer;
  }
  if (self->rules.is_asof &&
      !gst_row_asof_init (&self->asof, options,
          (GstRowKeyer *[]){
              self->sides[GST_ROW_LEFT].keyer, self->sides[GST_ROW_RIGHT].keyer },
          error))
    return FALSE;
  self->awaits_key_types = options->key.key_type == NULL && !self->rules.has_rows_as_keys;
  self->columns =
      gst_row_join_columns_new (options, names, self->listener.warnings, error);
  return self->columns != NULL;
}

static gboolean
read_condition (GstRowJoiner *self, const GstRowJoinOptions *options, GError **error)
{
  self->condition = gst_row_condition_parse (
      options->condition, "condition", 2, &options->key.notation, error);
  if (self->condition == NULL)
    return FALSE;
  for (GstRowSide side = GST_ROW_LEFT; side <= GST_ROW_RIGHT; side++)
    gst_row_condition_set_notation (
        self->condition, side, self->sides[side].keyer->options.notation);
  return TRUE;
}

static gboolean
read_options (GstRowJoiner *self, const GstRowJoinOptions *options, GError **error)
{
  GStrv names[2] = { NULL, NULL };
  gboolean is_valid = gst_row_join_options_check (options, names, error) &&
      read_keys_and_columns (self, options, names, error) &&
      gst_row_min_matched_parse (options, &self->rules.min_matched, error) &&
      gst_row_budget_parse (&self->budget, &options->memory, error) &&
      (options->condition == NULL || read_condition (self, options, error));

  g_strfreev (names[GST_ROW_LEFT]);
  g_strfreev (names[GST_ROW_RIGHT]);
  return is_valid;
}

GstRowJoiner *
gst_row_joiner_new (GstRowStream *inputs[2], GstRowIndex *index,
    const GstRowJoinOptions *options, const GstRowJoinListener *listener, GError **error)
{
  static const GstRowStreamClass klass = { joiner_next, joiner_close, joiner_clear };
  g_autoptr (GstRowStream) stream = gst_row_stream_new (&klass, sizeof (GstRowJoiner));
  GstRowJoiner *self = (GstRowJoiner *) stream;

  self->listener = *listener;
  self->rules = (GstRowJoinRules){
    .gives_pairs = gst_row_join_options_get_kind (options)->gives_pairs,
    .pairs_in_order = gst_row_join_options_pair_in_order (options),
    .pairs_closest =
        options->match == GST_ROW_MATCH_ONCE && gst_row_join_options_is_asof (options),
    .match = options->match,
    .is_asof = gst_row_join_options_is_asof (options),
    .is_similar = gst_row_join_options_is_similar (options),
    .keeps_one_partner = gst_row_join_options_keep_one_partner (options) &&
        !gst_row_join_options_pair_in_order (options),
    .forbids_reuse = gst_row_join_options_validate_pairs (options) &&
        options->validate != GST_ROW_VALIDATE_MANY_TO_ONE &&
        options->match != GST_ROW_MATCH_ONCE,
    .has_rows_as_keys = options->row_keyers[GST_ROW_LEFT] != NULL,
    .limit = options->limit
  };
  self->rules.counts_keys = !gst_row_join_options_keep_one_partner (options) ||
      (options->validate != GST_ROW_VALIDATE_NONE &&
          !gst_row_join_options_validate_pairs (options));
  self->stats.counts_reuse =
      self->rules.keeps_one_partner && options->match != GST_ROW_MATCH_ONCE;
  self->near_misses.pairs_once = self->rules.pairs_in_order ||
      (options->validate == GST_ROW_VALIDATE_ONE_TO_ONE && self->rules.counts_keys);
  self->index = index != NULL ? gst_row_owner_ref (index) : NULL;
  self->stats.is_by_likeness = self->rules.is_similar;
  self->deadline = options->deadline;
  self->tolerance = g_strdup (options->asof.tolerance);
  gst_row_join_warnings_init (&self->warnings, options);
  gst_row_joiner_init_output (self, options->indicator != NULL);
  for (GstRowSide side = GST_ROW_LEFT; side <= GST_ROW_RIGHT; side++)
    init_side (self, side, inputs[side], options);

  return read_options (self, options, error) ? (GstRowJoiner *) g_steal_pointer (&stream)
                                             : NULL;
}

GstRowStream *
gst_row_joiner_start (GstRowJoiner *self, GstRowMatcher *matcher)
{
  self->matcher = matcher;
  return gst_row_join_columns_compute (self->columns, &self->parent);
}
