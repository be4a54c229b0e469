/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The planner of PostgreSQL and DuckDB. */
#include "db/plan/plan.h"

static const char *
name_type (GstRowPlan *plan, const GstRowColumn *column)
{
  return gst_row_plan_keep (plan, plan->db->klass->dialect->name_type (column));
}

static const char *
choose_type (GstRowPlan *plan, const GstRowColumn *column, const GPtrArray *sources,
    gboolean is_uniform)
{
  GstRowColumn common = { .type = column->type };

  if (is_uniform)
    return name_type (plan, sources->pdata[0]);
  for (guint i = 0; i < sources->len; i++)
    if (gst_row_column_has_nanoseconds (sources->pdata[i]))
      common.type = GST_ROW_COLUMN_TYPE_TEXT;
  return name_type (plan, &common);
}

/* A value changes its type by way of its text, as it does in a pipeline. */
static const char *
convert (
    GstRowPlan *plan, const char *value, const GstRowColumn *source, const char *type)
{
  if (source != NULL && source->native_type != NULL &&
      g_str_equal (name_type (plan, source), type))
    return value;
  if (source != NULL)
    value = gst_row_plan_keep (plan, gst_row_db_spell (plan->db, value, source));
  return gst_row_plan_sql (plan, "CAST(%s AS %s)", value, type);
}

static const char *
name_key (GstRowPlan *plan, GstRowSide side, guint key)
{
  return gst_row_plan_alias (plan, side == GST_ROW_LEFT ? "lk" : "rk", key);
}

static const char *
write_side (const GstRowPlanJoin *join, GstRowSide side)
{
  const GstRowPlanSide *own = &join->sides[side];
  GstRowPlanList list = own->list;

  for (guint i = 0; i < own->keys->len; i++)
    gst_row_plan_list_add (
        join->plan, &list, own->keys->pdata[i], name_key (join->plan, side, i));
  return gst_row_plan_sql (
      join->plan, "(SELECT %s FROM %s) AS side%u", list.items, own->from, side);
}

/* PostgreSQL can neither hash nor sort for IS NOT DISTINCT FROM. */
static const char *
write_equality (const GstRowPlanJoin *join, guint key)
{
  GstRowPlan *plan = join->plan;
  const char *left = name_key (plan, GST_ROW_LEFT, key);
  const char *right = name_key (plan, GST_ROW_RIGHT, key);
  const char *any = join->key_types[key] == GST_ROW_KEY_TYPE_NUMBER ? "0" : "2000-01-01";

  if (join->options->key.null_keys == GST_ROW_BLANK_KEYS_SKIP)
    return gst_row_plan_sql (plan, "%s = %s", left, right);
  return gst_row_plan_sql (plan,
      "(%s IS NULL) = (%s IS NULL) AND coalesce(%s, '%s') = coalesce(%s, '%s')", left,
      right, left, any, right, any);
}

static const char *
write_part (const GstRowPlanJoin *join, GstRowSide main, GstRowPartKind kind)
{
  GstRowPlan *plan = join->plan;
  const char *own = write_side (join, main), *other = write_side (join, !main);
  const char *test = join->condition;

  for (guint i = 0; i < join->sides[main].keys->len; i++)
    gst_row_plan_append (plan, &test, " AND ", write_equality (join, i));
  if (kind <= GST_ROW_PART_PADDED)
    return gst_row_plan_sql (plan, "%s %s JOIN %s ON %s", own,
        kind == GST_ROW_PART_PADDED ? "LEFT" : "INNER", other,
        test != NULL ? test : "TRUE");
  return gst_row_plan_sql (plan, "%s WHERE %s (SELECT 1 FROM %s WHERE %s)", own,
      kind == GST_ROW_PART_MATCHED ? "EXISTS" : "NOT EXISTS", other, test);
}

static gboolean
create (GstRowPlan *plan, const char *select, gboolean in_order,
    GCancellable *cancellable, GError **error)
{
  g_autofree char *table = gst_row_db_quote_table (plan->db, plan->result);

  if (in_order && plan->db->klass->kind == GST_ROW_DB_POSTGRESQL &&
      !gst_row_db_execute (
          plan->db, "SET LOCAL max_parallel_workers_per_gather = 0", cancellable, error))
    return FALSE;
  return gst_row_db_executef (
      plan->db, cancellable, error, "CREATE TABLE %s AS %s", table, select);
}

const GstRowDbPlanner gst_row_db_standard_planner = {
  .row_number = "row_number() OVER ()",
  .left_join = "LEFT JOIN",
  .integer_type = "bigint",
  .multiplies = TRUE,
  .pads_with_choices = TRUE,
  .choose_type = choose_type,
  .convert = convert,
  .write_part = write_part,
  .create = create,
};
