/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A join's keys in SQL. */
#include "db/plan/plan.h"
#include "row/field.h"
#include "stream/stored-columns.h"
#include "value/time-zone.h"

const char *
gst_row_plan_write_key (GstRowPlan *self, const char *value, const GstRowColumn *column,
    GstRowKeyType type, const GstRowKeyOptions *options)
{
  static const GstRowColumn text = { 0 };
  GstRowKeyOptions own = *options;

  if (type == GST_ROW_KEY_TYPE_NUMBER && column->type > GST_ROW_COLUMN_TYPE_TEXT) {
    value = gst_row_plan_keep (self, gst_row_db_spell (self->db, value, column));
    column = &text;
    own.notation.decimal_mark = GST_ROW_DECIMAL_MARK_POINT;
  }
  return gst_row_plan_keep (self, gst_row_db_key (self->db, value, column, type, &own));
}

/* Whether the server compares the two as numbers, and without rounding either. */
static gboolean
are_like_numbers (GstRowPlan *plan, const GstRowColumn *const columns[2])
{
  for (guint side = 0; side < 2; side++) {
    g_autofree char *key =
        plan->db->klass->dialect->convert ("", columns[side], GST_ROW_KEY_TYPE_NUMBER);

    if (key == NULL)
      return FALSE;
  }
  return gst_row_db_have_one_type (plan->db, columns[0], columns[1]) ||
      (columns[0]->type == GST_ROW_COLUMN_TYPE_INTEGER &&
          columns[1]->type == GST_ROW_COLUMN_TYPE_INTEGER);
}

/* Only types make sure that a pipeline would fail, and only if both columns have times.
 */
static gboolean
check_zones (GstRowPlanJoin *join, const GstRowSource sources[2], GError **error)
{
  GstRowPlan *plan = join->plan;
  guint forms[2];
  GstRowSide zoned;

  for (guint side = 0; side < 2; side++)
    if (!gst_row_plan_find_time_forms (plan, sources[side],
            gst_row_join_options_get_key (join->options, side).notation, &forms[side],
            error))
      return FALSE;
  if (!gst_row_time_forms_clash (forms[0] | forms[1]))
    return TRUE;

  for (guint side = 0; side < 2; side++) {
    const GstRowColumn *column = gst_row_plan_get_column (plan, sources[side]);
    gboolean has_times = FALSE;

    if (column->type > GST_ROW_COLUMN_TYPE_TEXT &&
        !gst_row_db_find_cell (plan->db, plan->inputs[side].table, column,
            (const char *[]){ "%-%-%", NULL }, NULL, &has_times, plan->cancellable,
            error))
      return FALSE;
    if (!has_times)
      return gst_row_plan_decline_zones (plan, error);
  }
  join->zones_clash = TRUE;
  zoned = forms[GST_ROW_RIGHT] == GST_ROW_TIME_FORM_ZONED;
  return gst_row_fail_on_zoneless_column (plan->inputs[!zoned].name,
      gst_row_plan_get_column (plan, sources[!zoned])->name, plan->inputs[zoned].name,
      error);
}

static gboolean
add_key (GstRowPlanJoin *join, const GstRowSource sources[2], GstRowKeyType type,
    GError **error)
{
  GstRowPlan *plan = join->plan;
  const GstRowColumn *const columns[2] = { gst_row_plan_get_column (plan, sources[0]),
    gst_row_plan_get_column (plan, sources[1]) };
  gboolean is_ready = type == GST_ROW_KEY_TYPE_NUMBER && are_like_numbers (plan, columns);

  if (type == GST_ROW_KEY_TYPE_TIMESTAMP &&
      gst_row_column_has_nanoseconds (columns[0]) !=
          gst_row_column_has_nanoseconds (columns[1]))
    return gst_row_plan_decline (plan, "nanoseconds on one side only", error);
  for (guint side = 0; side < 2; side++)
    if (g_strcmp0 (columns[side]->native_type, GST_ROW_NANOSECONDS_AS_TEXT) == 0)
      return gst_row_plan_decline (plan, "a key with nanoseconds", error);
  if (type == GST_ROW_KEY_TYPE_TIMESTAMP && !check_zones (join, sources, error))
    return FALSE;

  for (guint side = 0; side < 2; side++) {
    const char *key = gst_row_plan_name_column (plan, sources[side]);
    GstRowKeyOptions options = gst_row_join_options_get_key (join->options, side);

    if (type == GST_ROW_KEY_TYPE_NUMBER &&
        !gst_row_plan_check_decimal_mark (plan, sources[side], &options.notation, error))
      return FALSE;
    if (!is_ready)
      key = gst_row_plan_write_key (plan, key, columns[side], type, &options);
    else if (columns[side]->type == GST_ROW_COLUMN_TYPE_FLOAT)
      key = gst_row_plan_sql (plan, "(%s + 0)", key); /* turns -0 into 0 */
    g_ptr_array_add (join->sides[side].keys, (char *) key);
  }
  return TRUE;
}

/* A query for the cells of one key that repeats. */
static const char *
write_repeats (const GstRowPlanJoin *join, GstRowSide side, const guint *columns)
{
  GstRowPlan *plan = join->plan;
  const GPtrArray *keys = join->sides[side].keys;
  const char *cells = NULL, *groups = NULL, *test = "1 = 1";
  GstRowPlanList list = { 0 };

  for (guint i = 0; i < keys->len; i++) {
    GstRowSource source = { side, columns[i] };
    const char *key = gst_row_plan_alias (plan, "k", i);
    const char *cell = gst_row_plan_alias (plan, "c", i);

    gst_row_plan_list_add (plan, &list, keys->pdata[i], key);
    gst_row_plan_list_add (plan, &list,
        gst_row_plan_keep (plan,
            gst_row_db_spell (plan->db, gst_row_plan_name_column (plan, source),
                gst_row_plan_get_column (plan, source))),
        cell);
    gst_row_plan_append (plan, &groups, ", ", key);
    gst_row_plan_append (
        plan, &cells, ", ", gst_row_plan_sql (plan, "min(%s) AS m%u", cell, i));
    if (join->options->key.null_keys == GST_ROW_BLANK_KEYS_SKIP)
      test = gst_row_plan_sql (plan, "%s AND %s IS NOT NULL", test, key);
  }
  return gst_row_plan_sql (plan,
      "SELECT %s FROM (SELECT %s FROM %s) AS q WHERE %s GROUP BY %s "
      "HAVING count(*) > 1 LIMIT 1",
      cells, list.items, plan->inputs[side].table, test, groups);
}

static gboolean
check_unique (const GstRowPlanJoin *join, GstRowSide side, const guint *columns,
    GCancellable *cancellable, GError **error)
{
  GstRowPlan *plan = join->plan;
  g_autoptr (GPtrArray) rows = gst_row_db_fetch (
      plan->db, write_repeats (join, side, columns), cancellable, error);
  const char *key = NULL, *names = NULL;

  if (rows == NULL || rows->len == 0)
    return rows != NULL;
  for (guint i = 0; i < join->sides[side].keys->len; i++) {
    const char *name = plan->inputs[side].schema->columns[columns[i]].name;

    gst_row_plan_append (plan, &key, ", ",
        gst_row_plan_keep (plan, gst_row_quote (((GStrv) rows->pdata[0])[i], -1)));
    gst_row_plan_append (
        plan, &names, ", ", gst_row_plan_keep (plan, gst_row_quote (name, -1)));
  }
  return gst_row_fail (error, VALIDATE,
      "{input:%s}: the key %s appears more than once in %s.\n"
      "Remove the repeats, or set {validate} to allow them on the %s.",
      plan->inputs[side].name, key, names, gst_row_side_name (side));
}

gboolean
gst_row_plan_add_keys (
    GstRowPlanJoin *join, GStrv names[2], GCancellable *cancellable, GError **error)
{
  const GstRowPlanInput *inputs = join->plan->inputs;
  gsize n_keys = g_strv_length (names[GST_ROW_LEFT]);
  guint *columns = join->key_columns = g_new0 (guint, 2 * n_keys + 1);
  GstRowKeyType *types = join->key_types =
      gst_row_parse_key_types (join->options->key.key_type, n_keys, error);

  if (types == NULL)
    return FALSE;
  for (guint i = 0; i < n_keys; i++) {
    GstRowSource sources[2] = { { GST_ROW_LEFT }, { GST_ROW_RIGHT } };

    for (guint side = 0; side < 2; side++) {
      g_autoptr (GstRowField) field = NULL;

      if (!gst_row_field_resolve (inputs[side].schema, names[side][i], inputs[side].name,
              &sources[side].cell, &field, error))
        return FALSE;
      if (field != NULL)
        return gst_row_plan_decline (join->plan, "a field within JSON", error);
      columns[side * n_keys + i] = sources[side].cell;
    }
    if ((join->options->key.key_type == NULL &&
            !gst_row_key_type_imply (
                gst_row_plan_get_column (join->plan, sources[GST_ROW_LEFT]),
                gst_row_plan_get_column (join->plan, sources[GST_ROW_RIGHT]), &types[i],
                error)) ||
        !add_key (join, sources, types[i], error))
      return FALSE;
  }

  for (guint side = 0; side < 2; side++)
    if (gst_row_join_options_want_unique (join->options, side) &&
        !check_unique (join, side, columns + side * n_keys, cancellable, error))
      return FALSE;
  return TRUE;
}
