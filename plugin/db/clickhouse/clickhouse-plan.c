/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The planner of ClickHouse, for servers from 18.16 on.
 *
 * Those join only USING columns of one type that are not Nullable, and pad with defaults.
 * So keys become a string that spells null too, and every other column is made Nullable.
 *
 * The main side's table stands directly in FROM, and the join is GLOBAL. If that table is
 * Distributed, each shard then joins its own rows with the whole of the other side. */
#include "db/clickhouse/clickhouse.h"
#include "db/plan/plan.h"

static const char *
name_type (GstRowPlan *plan, const GstRowColumn *column)
{
  return gst_row_plan_keep (plan, gst_row_clickhouse_dialect.name_type (column));
}

/* Old servers pad an Enum with 0, and cannot read that back unless it is a member. */
static gboolean
resists_padding (GstRowPlan *plan, const GstRowColumn *column)
{
  return g_regex_match_simple ("^Enum(?!.*= 0[,)])", name_type (plan, column), 0, 0);
}

/* What has no type in common is a String, with a comment that says what it holds. */
static const char *
choose_type (GstRowPlan *plan, const GstRowColumn *column, const GPtrArray *sources,
    gboolean is_uniform)
{
  if (is_uniform) {
    const char *type = name_type (plan, sources->pdata[0]);

    return gst_row_clickhouse_can_be_null (type) ? type : "String";
  }
  for (guint i = 0; i < sources->len; i++)
    if (!g_regex_match_simple (
            "^(U?Int\\d+|Float64)$", name_type (plan, sources->pdata[i]), 0, 0))
      return "String";
  return name_type (plan, &(GstRowColumn){ .type = column->type });
}

/* Several functions of old servers fail on a Nullable constant. */
static const char *
convert (
    GstRowPlan *plan, const char *value, const GstRowColumn *source, const char *type)
{
  if (source != NULL && g_str_equal (type, "String"))
    value = gst_row_plan_keep (plan, gst_row_db_spell (plan->db, value, source));
  return gst_row_plan_sql (plan,
      source != NULL ? "CAST(%s AS Nullable(%s))"
                     : "materialize(CAST(%s AS Nullable(%s)))",
      value, type);
}

/* A string for USING. Null becomes @null_mark, which equals no value. */
static const char *
write_identity (GstRowPlan *plan, const char *value, const char *null_mark)
{
  return gst_row_plan_sql (
      plan, "materialize(ifNull(concat('=', toString(%s)), '%s'))", value, null_mark);
}

/* One string for the string @first, if there is one, and the strings after it. */
static const char *
combine (
    GstRowPlan *plan, const char *first, const GPtrArray *values, const char *null_mark)
{
  const char *list = first;

  for (guint i = 0; i < values->len; i++)
    gst_row_plan_append (
        plan, &list, ", ", write_identity (plan, values->pdata[i], null_mark));
  return values->len + (first != NULL) > 1
      ? gst_row_plan_sql (plan, "toString([%s])", list)
      : list;
}

static const char *
write_key (const GstRowPlanJoin *join, GstRowSide side)
{
  gboolean skips = join->options->key.null_keys == GST_ROW_BLANK_KEYS_SKIP;
  const char *key = combine (
      join->plan, NULL, join->sides[side].keys, skips ? gst_row_side_name (side) : "");

  /* The rows of a cross join all have one key. */
  return key != NULL ? key : write_identity (join->plan, "0", "");
}

/* Joins the rows of @main by @key with @other, a query that has @alias and @brought.
 * Current servers take no alias from the select list in USING, but all take one from
 * ARRAY JOIN. Old ones would lose a second one there. */
static const char *
write_join (const GstRowPlanJoin *join, GstRowSide main, const char *key,
    const char *alias, const char *how, const char *other, const char *brought)
{
  const GstRowPlanSide *own = &join->sides[main];

  return gst_row_plan_sql (join->plan,
      "SELECT %s, %s, %s FROM %s ARRAY JOIN [%s] AS %s "
      "GLOBAL %s JOIN (%s) AS other USING (%s)",
      own->list.items, alias, brought, own->from, key, alias, how, other, alias);
}

static const char *
write_pairs (const GstRowPlanJoin *join, GstRowSide main, const char *how)
{
  GstRowPlan *plan = join->plan;
  const GstRowPlanSide *other = &join->sides[!main];
  const char *alias = gst_row_plan_alias (plan, "k", 0);
  const char *rows = gst_row_plan_sql (plan, "SELECT %s, %s AS %s FROM %s",
      other->list.items, write_key (join, !main), alias, other->from);
  const char *pairs = write_join (
      join, main, write_key (join, main), alias, how, rows, other->list.aliases);

  if (join->condition == NULL)
    return pairs;
  return gst_row_plan_sql (plan, "%s WHERE ifNull(%s, 0) = 1", pairs, join->condition);
}

/* Whether a row has a partner depends only on its key and on what the condition reads. So
 * the rows are looked up by those among the pairs. */
static const char *
write_lookup (const GstRowPlanJoin *join, GstRowSide main, const char *found)
{
  GstRowPlan *plan = join->plan;
  const GstRowPlanSide *own = &join->sides[main];
  const char *alias = gst_row_plan_alias (plan, "i", 0);
  const char *known = write_key (join, !main), *from = join->sides[!main].from;

  if (join->condition != NULL) {
    from = gst_row_plan_sql (plan, "(%s)", write_pairs (join, main, "ALL INNER"));
    known = combine (plan, gst_row_plan_alias (plan, "k", 0), own->operands, "");
  }
  return write_join (join, main,
      combine (plan, write_key (join, main), own->operand_values, ""), alias, "ANY LEFT",
      gst_row_plan_sql (plan,
          "SELECT DISTINCT %s AS %s, materialize(toNullable(1)) AS %s FROM %s", known,
          alias, found, from),
      found);
}

static const char *
write_part (const GstRowPlanJoin *join, GstRowSide main, GstRowPartKind kind)
{
  GstRowPlan *plan = join->plan;
  const char *found = gst_row_plan_alias (plan, "found", 0);

  if (kind <= GST_ROW_PART_PADDED)
    return gst_row_plan_sql (plan, "(%s)",
        write_pairs (join, main, kind == GST_ROW_PART_PADDED ? "ALL LEFT" : "ALL INNER"));
  return gst_row_plan_sql (plan, "(%s WHERE %s %s)", write_lookup (join, main, found),
      found, kind == GST_ROW_PART_MATCHED ? "IS NOT NULL" : "IS NULL");
}

/* On old servers, null OR true is null. Where false is 0, null 1 and true 2, OR is the
 * greater and AND the lesser. */
static const char *
write_logic (GstRowPlan *plan, GstRowNodeKind kind, const char *a, const char *b)
{
  if (b == NULL)
    return gst_row_plan_sql (plan, "(%s = 0)", a);
  return gst_row_plan_sql (plan,
      "(nullIf(materialize(%s(ifNull(%s * 2, 1), ifNull(%s * 2, 1))), 1) = 2)",
      kind == GST_ROW_NODE_OR ? "greatest" : "least", a, b);
}

/* An old server holds all the pairs of one block of rows in memory at once. */
static const char *
write_settings (GstRowPlan *plan, gboolean in_order)
{
  const char *list = in_order ? "max_threads = 1" : NULL;

  if (plan->is_cross)
    gst_row_plan_append (plan, &list, ", ", "max_block_size = 16");
  return list != NULL ? gst_row_plan_sql (plan, " SETTINGS %s", list) : "";
}

static gboolean
create (GstRowPlan *plan, const char *select, gboolean in_order,
    GCancellable *cancellable, GError **error)
{
  const GstRowSchema *schema = plan->columns;
  g_autofree char *table = gst_row_db_quote_table (plan->db, plan->result);
  const char *comments = NULL;

  for (guint i = 0; i < schema->n_columns; i++) {
    const GstRowColumn *column = &schema->columns[i];
    g_autofree char *name = gst_row_db_quote_name (plan->db, column->name);

    if (gst_row_clickhouse_needs_comment (column, plan->types->pdata[i]))
      gst_row_plan_append (plan, &comments, ", ",
          gst_row_plan_sql (plan, "COMMENT COLUMN %s '" GST_ROW_CLICKHOUSE_COMMENT "%s'",
              name, gst_row_clickhouse_comments[column->type]));
  }
  /* Unless it is copied, the result has no staged texts to move on. */
  plan->load->is_finished = plan->result == &plan->load->staging;
  return gst_row_db_executef (plan->db, cancellable, error,
             "CREATE TABLE %s ENGINE = MergeTree() ORDER BY tuple() AS %s%s", table,
             select, write_settings (plan, in_order)) &&
      (comments == NULL ||
          gst_row_db_executef (
              plan->db, cancellable, error, "ALTER TABLE %s %s", table, comments));
}

const GstRowDbPlanner gst_row_clickhouse_planner = {
  .row_number = "(rowNumberInAllBlocks() + 1)",
  .left_join = "ALL LEFT JOIN",
  .integer_type = "Int64",
  /* An old server that cancels a shard's part may not have sent it the other side yet. */
  .may_fail_on_limit = TRUE,
  .resists_padding = resists_padding,
  .choose_type = choose_type,
  .convert = convert,
  .write_part = write_part,
  .write_key = write_key,
  .write_logic = write_logic,
  .create = create,
};
