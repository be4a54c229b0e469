/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/error.h"
#include "row/keyer-private.h"
#include "value/time-zone.h"

static GstRowKeyer *
make_keyer (
    const char *const *names, GstRowKeyType *types, const GstRowKeyOptions *options)
{
  GstRowKeyer *self = g_new0 (GstRowKeyer, 1);

  self->names = g_strdupv ((GStrv) names);
  self->n_keys = g_strv_length (self->names);
  self->types = types;
  self->columns = g_new0 (guint, self->n_keys + 1);
  self->searches = g_new0 (GstRowFieldSearch, self->n_keys);
  self->n_conventions = self->n_keys;
  self->learned = g_malloc0 (gst_row_learned_size (self->n_keys));
  self->options = *options;
  self->options.key_type = NULL;
  self->key_array = gst_row_block_new (0);
  self->key_bytes = gst_row_block_new (0);
  self->scratch = gst_row_block_new (0);
  return self;
}

GstRowKeyer *
gst_row_keyer_new (
    const char *const *names, const GstRowKeyOptions *options, GError **error)
{
  GstRowKeyOptions found = *options;
  GstRowKeyType *types = gst_row_notation_find_zone (&found.notation, error)
      ? gst_row_parse_key_types (options->key_type, g_strv_length ((GStrv) names), error)
      : NULL;

  return types != NULL ? make_keyer (names, types, &found) : NULL;
}

GstRowKeyer *
gst_row_keyer_copy (const GstRowKeyer *self)
{
  GstRowKeyer *copy = make_keyer ((const char *const *) self->names,
      g_memdup2 (self->types, (self->n_keys + 1) * sizeof *self->types), &self->options);

  copy->has_only_columns = self->has_only_columns;
  copy->types_are_implied = self->types_are_implied;
  copy->descends = g_memdup2 (self->descends, self->n_keys * sizeof *self->descends);
  copy->orders = g_memdup2 (self->orders, self->n_keys * sizeof *self->orders);
  copy->scale = self->scale;
  for (guint i = 0; i < G_N_ELEMENTS (self->measure_keyers); i++)
    if (self->measure_keyers[i] != NULL)
      copy->measure_keyers[i] = gst_row_keyer_copy (self->measure_keyers[i]);
  copy->is_bound = self->is_bound;
  copy->is_untyped_bound = self->is_untyped_bound;
  for (guint i = 0; i < self->n_keys; i++) {
    const GstRowFormula *formula = gst_row_keyer_get_formula (self, i);

    if (formula != NULL)
      gst_row_keyer_set_formula (copy, i, formula->klass->copy (formula));
  }
  return copy;
}

void
gst_row_keyer_learn_from (GstRowKeyer *self, const GstRowKeyer *other)
{
  memcpy (self->learned, other->learned, gst_row_learned_size (self->n_conventions));
  if (self->scale.is_used) {
    self->scale = other->scale;
    self->types[0] = other->types[0];
  }
  for (guint i = 0; i < G_N_ELEMENTS (self->measure_keyers); i++)
    if (self->measure_keyers[i] != NULL)
      gst_row_keyer_learn_from (self->measure_keyers[i], other->measure_keyers[i]);
}

void
gst_row_keyer_free (GstRowKeyer *self)
{
  g_clear_pointer (&self->stage, gst_row_owner_unref);
  g_clear_pointer (&self->staged, gst_row_owner_unref);
  for (guint i = 0; i < G_N_ELEMENTS (self->measure_keyers); i++)
    g_clear_pointer (&self->measure_keyers[i], gst_row_keyer_free);
  gst_row_keyer_drop_formulas (self);
  for (guint i = 0; i < self->n_keys; i++)
    gst_row_field_search_clear (&self->searches[i]);
  g_free (self->searches);
  g_strfreev (self->names);
  g_free (self->types);
  g_free (self->columns);
  g_free (self->descends);
  g_free (self->orders);
  g_free (self->learned);
  g_clear_error (&self->error);
  g_clear_pointer (&self->schema, gst_row_schema_unref);
  g_free (self->input);
  gst_row_owner_unref (self->key_array);
  gst_row_owner_unref (self->key_bytes);
  gst_row_owner_unref (self->scratch);
  g_free (self);
}

static gboolean
have_same_orders (const GstRowKeyer *self, const GstRowKeyer *other)
{
  if (self->orders == NULL || other->orders == NULL)
    return self->orders == other->orders;
  return memcmp (self->orders, other->orders, self->n_keys * sizeof *self->orders) == 0;
}

gboolean
gst_row_keyer_equal (const GstRowKeyer *self, const GstRowKeyer *other)
{
  const GstRowKeyOptions *one = &self->options, *two = &other->options;

  return g_strv_equal (
             (const char *const *) self->names, (const char *const *) other->names) &&
      memcmp (self->types, other->types, self->n_keys * sizeof *self->types) == 0 &&
      have_same_orders (self, other) && self->n_conventions == other->n_conventions &&
      one->trim == two->trim && one->ignore_case == two->ignore_case &&
      one->empty_keys == two->empty_keys && one->null_keys == two->null_keys &&
      one->notation.date_order == two->notation.date_order &&
      one->notation.decimal_mark == two->notation.decimal_mark &&
      one->notation.zone == two->notation.zone;
}

static gboolean
bind_name (GstRowKeyer *self, guint part, GError **error)
{
  const char *name = self->names[part];
  g_autoptr (GstRowField) field = NULL;
  guint *column = &self->columns[part];

  if (self->has_only_columns
          ? !gst_row_schema_resolve (self->schema, name, self->input, column, error)
          : !gst_row_field_resolve (
                self->schema, name, self->input, column, &field, error))
    return FALSE;
  gst_row_keyer_set_field (self, part, field);
  return TRUE;
}

static gboolean
bind (GstRowKeyer *self, const GstRowBatch *batch, GError **error)
{
  if (!gst_row_schema_replace (&self->schema, batch->schema))
    return TRUE;
  if (self->input == NULL)
    self->input =
        g_strdup (batch->origin.name != NULL ? batch->origin.name : "the input");
  for (guint i = 0; i < self->n_keys; i++) {
    GstRowFormula *formula = gst_row_keyer_get_formula (self, i);

    if (formula != NULL
            ? !formula->klass->bind (formula, self->schema, self->input, error)
            : !bind_name (self, i, error))
      return FALSE;
  }
  return TRUE;
}

/* The condition that a bound comes from has searches of its own. */
static void
search_fields (GstRowKeyer *self, const GstRowBatch *batch)
{
  for (guint i = 0; self->computed != NULL && !self->is_bound && i < self->n_keys; i++) {
    GstRowFormula *formula = gst_row_keyer_get_formula (self, i);

    if (formula == NULL)
      gst_row_field_search_read (&self->searches[i], self->names[i], batch);
    else if (formula->klass->search != NULL)
      formula->klass->search (formula, batch);
  }
}

static gboolean
start_batch (GstRowKeyer *self, const GstRowBatch *batch, GError **error)
{
  if (!bind (self, batch, error))
    return FALSE;
  search_fields (self, batch);
  g_clear_error (&self->error);
  if (self->scale.is_used && !self->scale.has_value)
    gst_row_scale_settle (self, batch);
  for (guint i = 0; i < G_N_ELEMENTS (self->measure_keyers); i++)
    if (self->measure_keyers[i] != NULL &&
        !start_batch (self->measure_keyers[i], batch, error))
      return FALSE;
  return TRUE;
}

gboolean
gst_row_keyer_read (GstRowKeyer *self, const GstRowBatch *batch, GError **error)
{
  if (!start_batch (self, batch, error))
    return FALSE;
  if (gst_row_keyer_take_staged (self, batch))
    return TRUE;

  gst_row_keyer_make_keys (self, batch);
  for (guint i = 0; i < G_N_ELEMENTS (self->measure_keyers); i++) {
    GstRowKeyer *measure = self->measure_keyers[i];

    if (measure == NULL)
      continue;
    gst_row_keyer_make_keys (measure, batch);
    if (measure->n_good_rows < self->n_good_rows) {
      self->n_good_rows = measure->n_good_rows;
      g_clear_error (&self->error);
      self->error = g_steal_pointer (&measure->error);
    }
  }
  gst_row_keyer_add_stage (self, batch);
  return TRUE;
}

gboolean
gst_row_keyer_infers_missing (const GstRowKeyer *self, guint part)
{
  const GstRowFormula *formula = gst_row_keyer_get_formula (self, part);
  guint traits = formula != NULL ? formula->traits : 0;

  if (self->schema != NULL && self->columns[part] < self->schema->n_columns)
    traits = self->schema->columns[self->columns[part]].traits;
  return gst_row_key_options_infer_missing (&self->options, traits);
}

gboolean
gst_row_keyer_check_rows (const GstRowKeyer *self, GError **error)
{
  if (self->error != NULL)
    g_propagate_error (error, g_error_copy (self->error));
  return self->error == NULL;
}

gboolean
gst_row_keyer_finish (const GstRowKeyer *self, GError **error)
{
  /* Without any known column the input had no rows, so no key is missing. */
  if (self->schema == NULL || self->schema->n_columns == 0)
    return TRUE;
  for (guint i = 0; i < self->n_keys; i++) {
    const GstRowFormula *formula = gst_row_keyer_get_formula (self, i);

    if (formula != NULL && !formula->klass->finish (formula, error))
      return FALSE;
    if (!gst_row_field_search_finish (
            &self->searches[i], self->names[i], self->schema, self->input, error))
      return FALSE;
    if (formula == NULL && gst_row_keyer_get_field (self, i) == NULL &&
        self->columns[i] == GST_ROW_NO_COLUMN)
      return gst_row_schema_fail_unknown (
          self->schema, self->names[i], self->input, error);
  }
  return self->measure_keyers[0] == NULL ||
      gst_row_keyer_finish (self->measure_keyers[0], error);
}

static char *
describe (const GstRowKeyer *self, const GstRowRecord *record)
{
  GString *text = g_string_new (self->n_keys != 1 ? "(" : "");

  for (guint i = 0; i < self->n_keys; i++) {
    g_autofree char *part = record != NULL
        ? gst_row_cell_describe (gst_row_keyer_get_cell (self, record, i))
        : gst_row_quote (self->names[i], -1);

    g_string_append_printf (text, "%s%s", i > 0 ? ", " : "", part);
  }
  return g_string_free (g_string_append (text, self->n_keys != 1 ? ")" : ""), FALSE);
}

char *
gst_row_keyer_describe_names (const GstRowKeyer *self)
{
  return describe (self, NULL);
}

char *
gst_row_keyer_describe_key (const GstRowKeyer *self, const GstRowRecord *record)
{
  return describe (self, record);
}

gboolean
gst_row_keyer_add_values (
    const GstRowKeyer *self, const GstRowRecord *record, GError **error)
{
  g_autoptr (GstRowBlock) scratch = gst_row_block_new (0);

  for (guint i = 0; i < self->n_keys; i++) {
    GstRowCell cell =
        gst_row_cell_plain (gst_row_keyer_get_cell (self, record, i), &scratch);

    gst_row_error_add_value (error, cell.bytes, cell.size);
  }
  return FALSE;
}
