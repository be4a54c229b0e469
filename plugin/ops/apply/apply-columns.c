/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/apply/apply-columns.h"

#include "ops/diff/column-pairs.h"
#include "ops/diff/diff.h"
#include "row/native-type.h"

#define BASE GST_ROW_LEFT
#define CHANGES GST_ROW_RIGHT

static const char *const note_names[][GST_ROW_N_NOTES] = {
  [GST_ROW_CHANGES_DIFF_ROWS] = { "change", "changed_columns" },
  [GST_ROW_CHANGES_DIFF_CELLS] = { "change", "column", "old", "new",
      GST_ROW_DIFF_NULL_COLUMN },
};

/* Recognising a diff */

static gboolean
has_notes (const GstRowSchema *schema, GstRowChangesLayout layout)
{
  for (GstRowNote note = 0; note < GST_ROW_NOTE_NULL_IN; note++)
    if (note_names[layout][note] != NULL &&
        gst_row_schema_find (schema, note_names[layout][note]) < 0)
      return FALSE;
  return TRUE;
}

/* A base may be a list of differences itself. A diff of it has renamed its columns. */
static gboolean
has_layout (const GstRowApplyColumns *self, GstRowChangesLayout layout)
{
  return has_notes (self->schemas[CHANGES], layout) &&
      (!has_notes (self->schemas[BASE], layout) ||
          (gst_row_schema_find (self->schemas[CHANGES], "change_1") >= 0 &&
              gst_row_schema_find (self->schemas[BASE], "change_1") < 0));
}

/* The name that a column had before a diff numbered it, to keep it from its own. */
static char *
restore_name (const GstRowApplyColumns *self, const char *name)
{
  const char *number = strrchr (name, '_');

  for (GstRowNote note = 0; note < GST_ROW_N_NOTES; note++) {
    const char *own = note_names[self->layout][note];

    if (own != NULL && number != NULL && (gsize) (number - name) == strlen (own) &&
        g_ascii_strncasecmp (name, own, strlen (own)) == 0 &&
        g_ascii_string_to_unsigned (number + 1, 10, 1, G_MAXUINT, NULL, NULL) &&
        gst_row_schema_find (self->schemas[BASE], name) < 0)
      return g_strndup (name, strlen (own));
  }
  return g_strdup (name);
}

static gboolean
is_note (const GstRowApplyColumns *self, guint column)
{
  for (GstRowNote note = 0; note < GST_ROW_N_NOTES; note++)
    if (self->notes[note] == column)
      return TRUE;
  return FALSE;
}

static void
recognise_diff (GstRowApplyColumns *self)
{
  g_autoptr (GstRowSchema) given = gst_row_schema_ref (self->schemas[CHANGES]);
  g_autoptr (GstRowSchema) restored = gst_row_schema_new (given->is_open);

  if (has_layout (self, GST_ROW_CHANGES_DIFF_ROWS))
    self->layout = GST_ROW_CHANGES_DIFF_ROWS;
  else if (has_layout (self, GST_ROW_CHANGES_DIFF_CELLS))
    self->layout = GST_ROW_CHANGES_DIFF_CELLS;
  for (GstRowNote note = 0; note < GST_ROW_N_NOTES; note++)
    self->notes[note] = note_names[self->layout][note] != NULL
        ? (guint) gst_row_schema_find (given, note_names[self->layout][note])
        : GST_ROW_NO_COLUMN;
  if (self->layout == GST_ROW_CHANGES_PLAIN)
    return;
  for (guint i = 0; i < given->n_columns; i++) {
    GstRowColumn column = given->columns[i];
    g_autofree char *name = is_note (self, i)
        ? g_strdup_printf ("%s (the diff's)", column.name)
        : restore_name (self, column.name);

    column.name = name;
    gst_row_schema_add (restored, column, NULL);
  }
  gst_row_schema_replace (&self->schemas[CHANGES], restored);
}

/* Pairing columns */

static guint
find_loosely (const GstRowSchema *schema, const char *name)
{
  guint column;

  return gst_row_schema_try_resolve (schema, name, "", &column, NULL) ? column
                                                                      : GST_ROW_NO_COLUMN;
}

static gboolean
find_name (GstRowApplyColumns *self, GstRowSide side, const char *text,
    GstRowApplyName *name, GError **error)
{
  name->field = gst_row_field_find_nested (self->schemas[side], text);
  if (name->field != NULL)
    return TRUE;
  return gst_row_diff_find_column (
      self->schemas, self->inputs, side, text, &name->column, error);
}

/* The column that holds a field is data like any other. */
static void
pair_key (GstRowApplyColumns *self, GstRowApplyName base, GstRowApplyName changes)
{
  if (changes.field == NULL)
    self->targets[changes.column] = base.column;
  else if (base.field != NULL &&
      g_str_equal (base.field->sources[0].path, changes.field->sources[0].path))
    self->targets[changes.field->sources[0].column] = base.field->sources[0].column;
}

static gboolean
pair_keys (GstRowApplyColumns *self, const GstRowJoinOptions *options, GError **error)
{
  GStrv names[2] = { NULL, NULL };
  gboolean is_valid = gst_row_join_options_check (options, names, error);
  g_auto (GStrv) base_names = names[BASE];

  self->key_names = names[CHANGES];
  if (!is_valid)
    return FALSE;
  self->n_keys = g_strv_length (self->key_names);
  for (GstRowSide side = BASE; side <= CHANGES; side++) {
    self->keys[side] = g_new0 (GstRowApplyName, self->n_keys);
    for (guint i = 0; i < self->n_keys; i++)
      self->keys[side][i].column = GST_ROW_NO_COLUMN;
  }
  for (guint i = 0; i < self->n_keys && self->schemas[CHANGES]->n_columns > 0; i++) {
    if (!find_name (self, CHANGES, self->key_names[i], &self->keys[CHANGES][i], error) ||
        (self->schemas[BASE]->n_columns > 0 &&
            !find_name (self, BASE, base_names[i], &self->keys[BASE][i], error)))
      return FALSE;
    pair_key (self, self->keys[BASE][i], self->keys[CHANGES][i]);
  }
  return TRUE;
}

static const char *
find_unfilled_key (const GstRowApplyColumns *self)
{
  for (guint i = 0; i < self->n_keys; i++) {
    const GstRowField *field = self->keys[BASE][i].field;
    gboolean is_filled = field == NULL;

    for (guint j = 0; !is_filled && j < self->schemas[CHANGES]->n_columns; j++)
      is_filled = self->targets[j] == field->sources[0].column;
    if (!is_filled)
      return field->column.name;
  }
  return NULL;
}

static gboolean
find_latest (GstRowApplyColumns *self, const char *name, GError **error)
{
  GstRowApplyName *latest = self->latest;
  const GstRowFieldSource *source;

  if (!find_name (self, CHANGES, name, &latest[CHANGES], error))
    return gst_row_error_prepend (error, "{latest}: ");
  if (latest[CHANGES].field == NULL) {
    latest[BASE].column = self->targets[latest[CHANGES].column];
    return TRUE;
  }
  source = latest[CHANGES].field->sources;
  if (self->targets[source->column] != GST_ROW_NO_COLUMN)
    latest[BASE].field = gst_row_field_new (
        self->schemas[BASE], self->targets[source->column], source->path);
  return TRUE;
}

/* Equal names go first. */
static void
pair_names (GstRowApplyColumns *self)
{
  const GstRowSchema *base = self->schemas[BASE], *changes = self->schemas[CHANGES];
  g_autofree gboolean *is_taken = g_new0 (gboolean, base->n_columns + 1);

  for (guint i = 0; i < changes->n_columns; i++)
    if (self->targets[i] != GST_ROW_NO_COLUMN)
      is_taken[self->targets[i]] = TRUE;
  for (guint is_loose = 0; is_loose < 2; is_loose++) {
    for (guint i = 0; i < changes->n_columns; i++) {
      const char *name = changes->columns[i].name;
      const guint found =
          is_loose ? find_loosely (base, name) : (guint) gst_row_schema_find (base, name);

      if (found != GST_ROW_NO_COLUMN && !is_taken[found] &&
          self->targets[i] == GST_ROW_NO_COLUMN)
        is_taken[self->targets[i] = found] = TRUE;
    }
  }
}

/* A column that has had only nulls takes the type of its changes. */
static void
start_result (GstRowApplyColumns *self)
{
  const GstRowSchema *base = self->schemas[BASE], *changes = self->schemas[CHANGES];
  g_autofree GstRowColumn *columns =
      g_memdup2 (base->columns, base->n_columns * sizeof *columns);

  for (guint i = 0; i < changes->n_columns; i++) {
    GstRowColumn source = changes->columns[i];

    if (self->targets[i] != GST_ROW_NO_COLUMN)
      gst_row_columns_fill_null_type (&columns[self->targets[i]], &source);
  }
  self->result = gst_row_schema_new (FALSE);
  for (guint i = 0; i < base->n_columns; i++)
    gst_row_schema_add (self->result, columns[i], NULL);
}

static gboolean
fail_on_extra (const GstRowApplyColumns *self, const char *const *names, GError **error)
{
  g_autofree char *list = gst_row_quote_list (names);
  const char *pronoun = names[1] != NULL ? "them" : "it";

  return gst_row_fail (error, COLUMN,
      "{input:%s} has the column%s %s, which {input:%s} lacks.\n"
      "Set {extra-columns=add} to add %s, or {extra-columns=ignore} to leave %s out.",
      self->inputs[CHANGES], names[1] != NULL ? "s" : "", list, self->inputs[BASE],
      pronoun, pronoun);
}

static gboolean
add_column (GstRowApplyColumns *self, GstRowColumn column, guint *target, GError **error)
{
  *target = self->result->n_columns;
  return gst_row_schema_add (self->result, column, error);
}

static guint
get_latest_column (const GstRowApplyColumns *self)
{
  const GstRowApplyName latest = self->latest[CHANGES];

  return latest.field != NULL ? latest.field->sources[0].column : latest.column;
}

/* Those that mark deletions, or give a key that the base has as a field, are no data. */
static gboolean
admit_extras (GstRowApplyColumns *self, const GstRowCondition *deletion, GError **error)
{
  const GstRowSchema *changes = self->schemas[CHANGES];
  g_autofree gboolean *is_mark = g_new0 (gboolean, changes->n_columns + 1);
  g_autoptr (GPtrArray) refused = g_ptr_array_new_null_terminated (1, NULL, TRUE);

  if (deletion != NULL)
    gst_row_condition_mark_columns (deletion, 0, is_mark);
  for (guint i = 0; i < self->n_keys; i++)
    if (self->keys[CHANGES][i].field == NULL)
      is_mark[self->keys[CHANGES][i].column] = self->keys[BASE][i].field != NULL;
  for (guint i = 0; i < changes->n_columns; i++) {
    if (self->targets[i] != GST_ROW_NO_COLUMN || is_mark[i] || is_note (self, i))
      continue;
    if (self->extra_columns == GST_ROW_EXTRA_COLUMNS_ADD &&
        !add_column (self, changes->columns[i], &self->targets[i], error))
      return FALSE;
    if (self->extra_columns == GST_ROW_EXTRA_COLUMNS_ERROR &&
        i != get_latest_column (self))
      g_ptr_array_add (refused, (char *) changes->columns[i].name);
  }
  return refused->len == 0 ||
      fail_on_extra (self, (const char *const *) refused->pdata, error);
}

static gboolean
check_diff_options (
    const GstRowApplyColumns *self, const GstRowApplyOptions *options, GError **error)
{
  return self->layout == GST_ROW_CHANGES_PLAIN ||
      (options->latest == NULL && options->delete_where == NULL) ||
      gst_row_fail (error, COLUMN,
          "{input:%s} is a diff, which says itself what to change and to delete.\n"
          "Leave {%s} out.",
          self->inputs[CHANGES], options->latest != NULL ? "latest" : "delete-where");
}

/* As plain changes, a diff's removed rows would stay. */
static gboolean
check_diff_is_whole (const GstRowApplyColumns *self, GError **error)
{
  const char *const *names = note_names[GST_ROW_CHANGES_DIFF_ROWS];

  return gst_row_schema_find (self->schemas[CHANGES], names[GST_ROW_NOTE_COLUMNS]) < 0 ||
      gst_row_schema_find (self->schemas[CHANGES], names[GST_ROW_NOTE_CHANGE]) >= 0 ||
      gst_row_schema_find (self->schemas[BASE], names[GST_ROW_NOTE_COLUMNS]) >= 0 ||
      gst_row_fail (error, COLUMN,
          "{input:%s} has a diff's column \"changed_columns\", but not \"change\".\n"
          "Make the diff again with all its columns.",
          self->inputs[CHANGES]);
}

gboolean
gst_row_apply_columns_settle (GstRowApplyColumns *self, const GstRowApplyOptions *options,
    GstRowCondition *deletion, GError **error)
{
  const guint n_given = self->schemas[CHANGES]->n_columns;

  /* An input without columns, such as an empty file, counts as having the other's. */
  self->extra_columns = self->schemas[BASE]->n_columns > 0 ? options->extra_columns
                                                           : GST_ROW_EXTRA_COLUMNS_ADD;
  self->latest[BASE].column = self->latest[CHANGES].column = GST_ROW_NO_COLUMN;
  self->targets = g_new (guint, n_given + 1);
  for (guint i = 0; i <= n_given; i++)
    self->targets[i] = GST_ROW_NO_COLUMN;
  if (!check_diff_is_whole (self, error))
    return FALSE;
  recognise_diff (self);
  if (!check_diff_options (self, options, error) ||
      !pair_keys (self, &options->join, error))
    return FALSE;
  pair_names (self);
  start_result (self);
  if (n_given == 0)
    return TRUE;
  /* It may be what is left of a diff, which only its rows can show. */
  if (self->layout == GST_ROW_CHANGES_PLAIN &&
      gst_row_schema_find (self->schemas[BASE], "change") < 0 &&
      self->extra_columns == GST_ROW_EXTRA_COLUMNS_IGNORE)
    self->notes[GST_ROW_NOTE_CHANGE] =
        (guint) gst_row_schema_find (self->schemas[CHANGES], "change");
  self->unfilled_key = find_unfilled_key (self);
  if (options->latest != NULL && !find_latest (self, options->latest, error))
    return FALSE;
  return (deletion == NULL ||
             (gst_row_condition_bind (
                  deletion, 0, self->schemas[CHANGES], self->inputs[CHANGES], error) &&
                 gst_row_condition_finish (deletion, 0, error))) &&
      admit_extras (self, deletion, error);
}

void
gst_row_apply_columns_clear (GstRowApplyColumns *self)
{
  for (GstRowSide side = BASE; side <= CHANGES; side++) {
    g_free (self->inputs[side]);
    g_clear_pointer (&self->schemas[side], gst_row_schema_unref);
    for (guint i = 0; i < self->n_keys; i++)
      g_clear_pointer (&self->keys[side][i].field, gst_row_owner_unref);
    g_free (self->keys[side]);
    g_clear_pointer (&self->latest[side].field, gst_row_owner_unref);
  }
  g_clear_pointer (&self->result, gst_row_schema_unref);
  g_array_unref (self->json_kinds);
  g_strfreev (self->key_names);
  g_free (self->targets);
}

const GstRowColumn *
gst_row_apply_columns_describe (
    const GstRowApplyColumns *self, GstRowSide side, GstRowApplyName name)
{
  if (name.field != NULL)
    return &name.field->column;
  return name.column != GST_ROW_NO_COLUMN
      ? &(side == BASE ? self->result : self->schemas[side])->columns[name.column]
      : NULL;
}

gboolean
gst_row_apply_columns_find (
    GstRowApplyColumns *self, const char *name, guint *target, GError **error)
{
  const int given = gst_row_schema_find (self->schemas[CHANGES], name);
  const int known = gst_row_schema_find (self->result, name);

  if (given >= 0)
    *target = self->targets[given];
  else
    *target = known >= 0 ? (guint) known : find_loosely (self->schemas[BASE], name);
  if (given >= 0 || *target != GST_ROW_NO_COLUMN ||
      self->extra_columns == GST_ROW_EXTRA_COLUMNS_IGNORE)
    return TRUE;
  return self->extra_columns == GST_ROW_EXTRA_COLUMNS_ADD
      ? add_column (self, (GstRowColumn){ name }, target, error)
      : fail_on_extra (self, (const char *const[]){ name, NULL }, error);
}
