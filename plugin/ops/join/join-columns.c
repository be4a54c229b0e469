/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/join/join-columns.h"

#include "base/error.h"
#include "expr/select-list.h"
#include "ops/join/join-keys.h"
#include "ops/select/compute.h"
#include "row/field.h"
#include "row/key-type.h"
#include "stream/stage-runner.h"

#define MAX_NAMED_OVERWRITTEN 20

struct _GstRowJoinColumns {
  const GstRowJoinKind *kind;
  GstRowOverlap overlap;
  char *suffixes[2];
  GStrv key_names[2];
  GStrv compared_names[2]; /* of the as-of or the similar columns, or NULL */
  char *score;             /* or NULL */
  gboolean is_score_name_given;
  char *indicator; /* NULL once it is in the layout */
  guint n_parts;
  GstRowSelectList *select_list;
  GstRowWarnings warnings;
  gboolean should_warn;

  GstRowLayout *layout;
  /* Without a select list: the output column of each input column that has one. */
  GArray *outputs[2];
  GPtrArray *overwritten; /* quoted names, for the warning */
};

static gboolean
goes_by_names (const GstRowJoinColumns *self)
{
  return self->overlap >= GST_ROW_OVERLAP_SUFFIX_NAMES;
}

/* Whether the join's rows have columns of @side, unless select says otherwise. */
static gboolean
shows_side (const GstRowJoinColumns *self, GstRowSide side)
{
  return self->kind->shows_columns[side] ||
      (goes_by_names (self) && self->kind->gives_unmatched[!side]);
}

static gboolean
parse_select_list (
    GstRowJoinColumns *self, const GstRowJoinOptions *options, GError **error)
{
  GstRowSide side = shows_side (self, GST_ROW_LEFT) ? GST_ROW_LEFT : GST_ROW_RIGHT;
  const GstRowSelectSettings settings = { 2, self->n_parts, options->key.notation,
    { gst_row_join_options_get_key (options, GST_ROW_LEFT).notation,
        gst_row_join_options_get_key (options, GST_ROW_RIGHT).notation } };

  self->select_list = gst_row_select_list_parse (options->select, &settings, error);
  return self->select_list != NULL &&
      (self->kind->gives_pairs ||
          gst_row_select_list_set_main_side (
              self->select_list, side, self->kind->gives_unmatched[side], error));
}

static gboolean
asks_for_text_keys (const GstRowJoinOptions *options, guint n_keys)
{
  g_autofree GstRowKeyType *types = options->key.key_type != NULL
      ? gst_row_parse_key_types (options->key.key_type, n_keys, NULL)
      : NULL;

  for (guint i = 0; types != NULL && i < n_keys; i++)
    if (types[i] == GST_ROW_KEY_TYPE_TEXT)
      return TRUE;
  return FALSE;
}

GstRowJoinColumns *
gst_row_join_columns_new (const GstRowJoinOptions *options, GStrv key_names[2],
    GstRowWarnings warnings, GError **error)
{
  GstRowJoinColumns *self = g_new0 (GstRowJoinColumns, 1);

  self->kind = gst_row_join_options_get_kind (options);
  self->overlap = options->overlap;
  self->indicator = g_strdup (options->indicator);
  if (gst_row_join_options_is_similar (options))
    self->score =
        g_strdup (options->score != NULL ? options->score : GST_ROW_DEFAULT_SCORE_COLUMN);
  self->is_score_name_given = options->score != NULL;
  self->n_parts =
      options->indicator != NULL || self->score != NULL ? GST_ROW_INDICATOR_PART + 1 : 2;
  self->warnings = warnings;
  self->should_warn = !options->overlap_was_set;
  self->layout = gst_row_layout_new ();
  self->layout->has_text_keys =
      asks_for_text_keys (options, g_strv_length (key_names[GST_ROW_LEFT]));
  self->overwritten = g_ptr_array_new_null_terminated (0, g_free, TRUE);

  for (guint side = 0; side < 2; side++) {
    self->suffixes[side] = g_strdup (options->suffix[side]);
    self->key_names[side] = gst_row_join_keys_list_columns (options, key_names[side]);
    if (gst_row_join_options_is_asof (options))
      self->compared_names[side] = gst_row_join_options_parse_asof (options, side, NULL);
    else if (self->score != NULL)
      self->compared_names[side] =
          gst_row_join_options_parse_similar (options, side, NULL);
    self->outputs[side] = g_array_new (FALSE, FALSE, sizeof (guint));
    self->layout->inputs[side].key_names =
        self->kind->gives_pairs ? self->key_names[side] : NULL;
    self->layout->inputs[side].is_padded = self->kind->gives_unmatched[!side];
  }
  if (options->select != NULL && !parse_select_list (self, options, error))
    g_clear_pointer (&self, gst_row_join_columns_free);
  return self;
}

void
gst_row_join_columns_free (GstRowJoinColumns *self)
{
  for (guint side = 0; side < 2; side++) {
    g_free (self->suffixes[side]);
    g_strfreev (self->key_names[side]);
    g_strfreev (self->compared_names[side]);
    g_array_unref (self->outputs[side]);
  }
  g_free (self->indicator);
  g_free (self->score);
  g_clear_pointer (&self->select_list, gst_row_select_list_free);
  gst_row_layout_free (self->layout);
  g_ptr_array_unref (self->overwritten);
  g_free (self);
}

static const char *
get_name (const GstRowJoinColumns *self, GstRowSide side, guint column)
{
  return self->layout->inputs[side].schema->columns[column].name;
}

/* One name given for both sides makes a key shared, even if a header spells it in
 * another letter case. */
static gboolean
pair_key (GstRowJoinColumns *self, guint key, GError **error)
{
  GstRowLayoutInput *inputs = self->layout->inputs;
  guint columns[2];

  for (guint side = 0; side < 2; side++) {
    g_autoptr (GstRowField) field = NULL;

    if (inputs[side].schema == NULL)
      return TRUE;
    if (!gst_row_field_resolve (inputs[side].schema, self->key_names[side][key],
            inputs[side].name, &columns[side], &field, error))
      return FALSE;
    if (columns[side] == GST_ROW_NO_COLUMN)
      return TRUE;
  }
  if (g_str_equal (self->key_names[0][key], self->key_names[1][key]) ||
      g_str_equal (get_name (self, 0, columns[0]), get_name (self, 1, columns[1])))
    for (guint side = 0; side < 2; side++)
      inputs[side].shared_keys[columns[side]] = columns[!side];
  return TRUE;
}

static gboolean
find_shared_keys (GstRowJoinColumns *self, GError **error)
{
  for (guint side = 0; side < 2; side++) {
    GstRowLayoutInput *input = &self->layout->inputs[side];
    guint n_columns = gst_row_layout_count_inputs (self->layout, side);

    input->shared_keys = g_renew (guint, input->shared_keys, n_columns);
    for (guint i = 0; i < n_columns; i++)
      input->shared_keys[i] = GST_ROW_NO_COLUMN;
  }
  for (guint key = 0; self->key_names[GST_ROW_LEFT][key] != NULL; key++)
    if (!pair_key (self, key, error))
      return FALSE;
  return TRUE;
}

static guint *
get_output (GstRowJoinColumns *self, GstRowSide side, guint column)
{
  return &g_array_index (self->outputs[side], guint, column);
}

static gboolean
is_shared_key (const GstRowJoinColumns *self, GstRowSide side, guint column)
{
  return self->layout->inputs[side].shared_keys[column] != GST_ROW_NO_COLUMN;
}

/* The other side's column that @column overlaps, or GST_ROW_NO_COLUMN. */
static guint
find_twin (GstRowJoinColumns *self, GstRowSide side, guint column)
{
  const GstRowSchema *other = self->layout->inputs[!side].schema;
  guint twin, output;

  if (other == NULL || !self->kind->gives_pairs)
    return GST_ROW_NO_COLUMN;

  twin = self->layout->inputs[side].shared_keys[column];
  if (twin == GST_ROW_NO_COLUMN) {
    twin = gst_row_schema_find (other, get_name (self, side, column));
    if (twin == GST_ROW_NO_COLUMN || is_shared_key (self, !side, twin))
      return GST_ROW_NO_COLUMN;
  }

  /* A late field must not push an earlier one out of a merged column. */
  output = *get_output (self, !side, twin);
  if (output != GST_ROW_NO_COLUMN &&
      gst_row_layout_get_pick (self->layout, output)->fallback.part != GST_ROW_NO_PART)
    return GST_ROW_NO_COLUMN;
  return twin;
}

static gboolean
place_merged (
    GstRowJoinColumns *self, GstRowSide side, guint column, guint twin, GError **error)
{
  GstRowSide winner =
      self->overlap == GST_ROW_OVERLAP_RIGHT_WINS ? GST_ROW_RIGHT : GST_ROW_LEFT;
  GstRowSource own = { side, column }, other = { !side, twin };
  GstRowPick pick = { side == winner ? own : other, side == winner ? other : own };
  guint *output = get_output (self, !side, twin);

  if (!is_shared_key (self, side, column))
    g_ptr_array_add (
        self->overwritten, gst_row_quote (get_name (self, side, column), -1));

  if (*output == GST_ROW_NO_COLUMN) {
    *output = gst_row_layout_count_outputs (self->layout);
    if (!gst_row_layout_add (self->layout, get_name (self, side, column), pick, error))
      return FALSE;
  }
  *gst_row_layout_get_pick (self->layout, *output) = pick;
  *get_output (self, side, column) = *output;
  return TRUE;
}

static gboolean
is_named (const GstRowJoinColumns *self, GstRowSide side, GStrv names, guint column)
{
  const GstRowLayoutInput *own = &self->layout->inputs[side];
  guint found;

  for (GStrv name = names; name != NULL && *name != NULL; name++)
    if (gst_row_schema_try_resolve (own->schema, *name, own->name, &found, NULL) &&
        found == column)
      return TRUE;
  return FALSE;
}

static gboolean
holds_field (const GstRowJoinColumns *self, GstRowSide side, GStrv names, guint column)
{
  for (GStrv name = names; name != NULL && *name != NULL; name++) {
    g_autoptr (GstRowField) field =
        gst_row_field_find_nested (self->layout->inputs[side].schema, *name);

    if (field != NULL && field->sources[0].column == column)
      return TRUE;
  }
  return FALSE;
}

/* Whether the join goes by the column, though its two sides' cells may differ. */
static gboolean
is_compared (const GstRowJoinColumns *self, GstRowSide side, guint column)
{
  return is_named (self, side, self->compared_names[side], column) ||
      holds_field (self, side, self->compared_names[side], column) ||
      holds_field (self, side, self->key_names[side], column);
}

/* For GST_ROW_OVERLAP_SUFFIX_NAMES and GST_ROW_OVERLAP_SUFFIX_NAMES_BUT_KEYS. */
static gboolean
needs_suffix (const GstRowJoinColumns *self, GstRowSide side, guint column)
{
  const GstRowSchema *other = self->layout->inputs[!side].schema;

  if (self->overlap == GST_ROW_OVERLAP_SUFFIX_NAMES_BUT_KEYS && side == GST_ROW_LEFT &&
      is_named (self, side, self->key_names[side], column))
    return FALSE;
  return other != NULL && shows_side (self, !side) &&
      gst_row_schema_find (other, get_name (self, side, column)) >= 0;
}

static gboolean
place_column (GstRowJoinColumns *self, GstRowSide side, guint column, GError **error)
{
  guint twin = find_twin (self, side, column);
  gboolean overlaps = goes_by_names (self) ? needs_suffix (self, side, column)
                                           : twin != GST_ROW_NO_COLUMN;
  g_autofree char *name = NULL;

  if (overlaps &&
      ((self->overlap == GST_ROW_OVERLAP_RIGHT_WINS &&
           !is_compared (self, side, column) && !is_compared (self, !side, twin)) ||
          (self->overlap == GST_ROW_OVERLAP_SUFFIX &&
              is_shared_key (self, side, column))))
    return place_merged (self, side, column, twin, error);

  name = g_strconcat (
      get_name (self, side, column), overlaps ? self->suffixes[side] : NULL, NULL);
  *get_output (self, side, column) = gst_row_layout_count_outputs (self->layout);
  return gst_row_layout_add (
      self->layout, name, (GstRowPick){ { side, column }, GST_ROW_NO_SOURCE }, error);
}

static void
warn_of_overwritten (GstRowJoinColumns *self)
{
  guint count = self->overwritten->len;
  g_autofree char *names = NULL;
  g_autofree char *rest = NULL;

  if (!self->should_warn || count == 0)
    return;
  self->should_warn = FALSE;

  if (count > MAX_NAMED_OVERWRITTEN) {
    g_ptr_array_set_size (self->overwritten, MAX_NAMED_OVERWRITTEN);
    rest = g_strdup_printf (" and %u more", count - MAX_NAMED_OVERWRITTEN);
  }
  names = g_strjoinv (", ", (GStrv) self->overwritten->pdata);
  gst_row_warn (&self->warnings,
      "both sides have %s%s: the right's values overwrite the left's.\n"
      "Set {overlap=suffix} to keep both, or {overlap=right-wins} if that is meant.",
      names, rest != NULL ? rest : "");
}

static gboolean
place_new_columns (GstRowJoinColumns *self, GError **error)
{
  static const guint unplaced = GST_ROW_NO_COLUMN;

  for (guint side = 0; side < 2; side++)
    while (self->outputs[side]->len < gst_row_layout_count_inputs (self->layout, side))
      g_array_append_val (self->outputs[side], unplaced);

  for (guint side = 0; side < 2; side++)
    for (guint i = 0; shows_side (self, side) && i < self->outputs[side]->len; i++)
      if (*get_output (self, side, i) == unplaced && !place_column (self, side, i, error))
        return FALSE;

  warn_of_overwritten (self);
  return TRUE;
}

static gboolean
place_indicator (GstRowJoinColumns *self, GError **error)
{
  g_autofree char *name = g_steal_pointer (&self->indicator);

  return name == NULL ||
      gst_row_layout_add (self->layout, name,
          (GstRowPick){ { GST_ROW_INDICATOR_PART, 0 }, GST_ROW_NO_SOURCE }, error);
}

/* So that a wrong name fails before the inputs are read. */
static gboolean
check_similar_names (const GstRowJoinColumns *self, GError **error)
{
  for (guint side = 0; side < 2; side++) {
    const GstRowLayoutInput *own = &self->layout->inputs[side];
    g_autoptr (GstRowField) field = NULL;
    guint column;

    for (GStrv name = self->compared_names[side];
         *name != NULL && gst_row_layout_count_inputs (self->layout, side) > 0; name++)
      if (!gst_row_field_resolve (own->schema, *name, own->name, &column, &field, error))
        return FALSE;
  }
  return TRUE;
}

static gboolean
may_show_side (const GstRowJoinColumns *self, GstRowSide side)
{
  return shows_side (self, side) || self->select_list != NULL;
}

/* Later steps find the score by the name that was given, so it must be no other's. */
static gboolean
check_score_name (const GstRowJoinColumns *self, GError **error)
{
  for (guint side = 0; side < 2 && self->is_score_name_given; side++) {
    const GstRowLayoutInput *own = &self->layout->inputs[side];
    g_autofree char *quoted = NULL;
    guint column = GST_ROW_NO_COLUMN;

    if (own->schema != NULL && may_show_side (self, side))
      gst_row_schema_try_resolve (own->schema, self->score, own->name, &column, NULL);
    if (column == GST_ROW_NO_COLUMN)
      continue;
    quoted = gst_row_quote (get_name (self, side, column), -1);
    return gst_row_fail (error, COLUMN,
        "{input:%s} has a column %s, which would be confused with the added score.\n"
        "Set {score} to give that another name.",
        own->name, quoted);
  }
  return TRUE;
}

/* The default name gives way to an input's column. */
static gboolean
name_score (GstRowJoinColumns *self, GError **error)
{
  g_autoptr (GstRowSchema) taken = gst_row_schema_new (FALSE);
  g_autofree char *wanted = g_steal_pointer (&self->score);

  for (guint side = 0; side < 2; side++)
    for (guint i = 0; i < gst_row_layout_count_inputs (self->layout, side); i++)
      if (g_str_has_prefix (get_name (self, side, i), wanted) &&
          may_show_side (self, side) &&
          gst_row_schema_find (taken, get_name (self, side, i)) < 0)
        gst_row_schema_add (taken, (GstRowColumn){ get_name (self, side, i) }, NULL);
  if (!gst_row_schema_add (taken, (GstRowColumn){ wanted }, error))
    return FALSE;
  self->score = g_strdup (taken->columns[taken->n_columns - 1].name);
  self->layout->added = (GstRowColumn){ self->score, GST_ROW_COLUMN_TYPE_FLOAT };
  self->layout->added_source =
      (GstRowSource){ GST_ROW_INDICATOR_PART, GST_ROW_SCORE_CELL };
  if (!g_str_equal (wanted, self->score)) {
    g_autofree char *old = gst_row_quote (wanted, -1);
    g_autofree char *new = gst_row_quote (self->score, -1);

    gst_row_warn (&self->warnings,
        "an input has a column %s, so the score is in %s.\n"
        "Set {score} to give it another name.",
        old, new);
  }
  return TRUE;
}

static gboolean
place_score (GstRowJoinColumns *self, GError **error)
{
  return self->layout->is_added_named ||
      gst_row_layout_add (self->layout, self->score,
          (GstRowPick){ self->layout->added_source, GST_ROW_NO_SOURCE }, error);
}

GstRowView *
gst_row_join_columns_make_view (GstRowJoinColumns *self, GstRowSchema *const schemas[2],
    const char *const inputs[2], GError **error)
{
  const gboolean adds_score = self->score != NULL && self->layout->added.name == NULL;
  gboolean is_placed;

  for (guint side = 0; side < 2; side++)
    if (schemas[side] != NULL)
      gst_row_layout_set_input (self->layout, side, schemas[side], inputs[side]);
  if ((self->kind->gives_pairs && !find_shared_keys (self, error)) ||
      (adds_score &&
          !(check_similar_names (self, error) && check_score_name (self, error) &&
              name_score (self, error))))
    return NULL;

  is_placed = self->select_list != NULL
      ? gst_row_select_list_apply (self->select_list, self->layout, error)
      : place_new_columns (self, error);
  if (!is_placed || (adds_score && !place_score (self, error)) ||
      !place_indicator (self, error))
    return NULL;
  return gst_row_layout_make_view (self->layout, self->n_parts);
}

void
gst_row_join_columns_mark_read (
    const GstRowJoinColumns *self, GstRowSide side, gboolean *is_read)
{
  if (self->select_list != NULL)
    gst_row_select_list_mark_columns (self->select_list, self->layout, side, is_read);
  else
    for (guint i = 0; i < self->outputs[side]->len; i++)
      is_read[i] |= shows_side (self, side);
}

GstRowStream *
gst_row_join_columns_compute (GstRowJoinColumns *self, GstRowStream *join)
{
  return self->select_list != NULL && gst_row_select_list_may_compute (self->select_list)
      ? gst_row_compute_stream_new (gst_row_stage_runner_new (join), self->select_list)
      : join;
}

void
gst_row_join_columns_search (
    GstRowJoinColumns *self, GstRowSide side, const GstRowBatch *batch)
{
  if (self->select_list != NULL)
    gst_row_select_list_search (self->select_list, side, batch);
}

gboolean
gst_row_join_columns_finish (GstRowJoinColumns *self, GstRowSide side, GError **error)
{
  self->layout->inputs[side].has_ended = TRUE;
  return self->select_list == NULL ||
      gst_row_select_list_check_found (self->select_list, self->layout, error);
}
