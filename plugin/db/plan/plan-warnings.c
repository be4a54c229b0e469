/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The warnings of ops/join/advice/join-warnings.h, for a join that a database runs.
 *
 * One query sums up groups, which have for each key that matched its pairs, and its rows
 * on each side that are in one. Only a condition makes it form the pairs. Further queries
 * only find the details of a warning that is due. */
#include "db/plan/plan.h"
#include "ops/join/advice/join-warnings.h"
#include "ops/join/advice/no-match-advice.h"

#define MAX_SAMPLE_ROWS 20
#define BETWEEN_CELLS "\x1f"

/* The fields of the summary. */
enum {
  N_MATCHED_KEYS,
  N_GROWING_KEYS,
  N_REPEATED_KEYS,
  N_BLANK_PAIRS,
  GROWING_KEY
};

typedef struct {
  const GstRowPlanJoin *join;
  GstRowPlan *plan;
  guint n_keys;
  GstRowJoinWarnings rules;
  GstRowWarnings warnings;
  GCancellable *cancellable;
} Survey;

#define SQL(...) gst_row_plan_sql (self->plan, __VA_ARGS__)
#define ALIAS(role, number) gst_row_plan_alias (self->plan, role, number)

static GstRowSource
get_key_source (const Survey *self, GstRowSide side, guint key)
{
  return (GstRowSource){ side, self->join->key_columns[side * self->n_keys + key] };
}

static const char *
write_cell (const Survey *self, GstRowSide side, guint key)
{
  GstRowSource source = get_key_source (self, side, key);

  return gst_row_plan_keep (self->plan,
      gst_row_db_spell (self->plan->db, gst_row_plan_name_column (self->plan, source),
          gst_row_plan_get_column (self->plan, source)));
}

/* An old ClickHouse cannot unite a constant with a column. */
static const char *
write_constant (const Survey *self, const char *value, GstRowColumnType type)
{
  g_autofree char *name =
      self->plan->db->klass->dialect->name_type (&(GstRowColumn){ .type = type });

  return SQL ("coalesce(%s, %s)",
      self->plan->planner->convert (self->plan, value, NULL, name), value);
}

/* The key's cells as one text, if a warning may need them. */
static const char *
write_cells (const Survey *self, GstRowSide side)
{
  const char *list = "''";

  if (!self->rules.watches_growth[side])
    return write_constant (self, list, GST_ROW_COLUMN_TYPE_TEXT);
  for (guint i = 0; i < self->n_keys; i++)
    list = SQL ("%s, '%s', coalesce(%s, '')", list, i > 0 ? BETWEEN_CELLS : "",
        write_cell (self, side, i));
  return SQL ("concat(%s)", list);
}

/* 1 for a row whose key is blank, if that deserves a warning. */
static const char *
write_is_blank (const Survey *self, GstRowSide side)
{
  GstRowKeyOptions options = gst_row_join_options_get_key (self->join->options, side);
  const char *test = NULL;

  options.ignore_case = FALSE; /* its SQL is long */
  for (guint i = 0; i < self->n_keys; i++) {
    GstRowSource source = get_key_source (self, side, i);

    if (self->rules.are_blanks_meant || self->join->key_types[i] != GST_ROW_KEY_TYPE_TEXT)
      return write_constant (self, "0", GST_ROW_COLUMN_TYPE_INTEGER);
    gst_row_plan_append (self->plan, &test, " AND ",
        SQL ("coalesce(%s, '0') = ''",
            gst_row_plan_write_key (self->plan,
                gst_row_plan_name_column (self->plan, source),
                gst_row_plan_get_column (self->plan, source), GST_ROW_KEY_TYPE_TEXT,
                &options)));
  }
  return SQL ("CASE WHEN %s THEN 1 ELSE 0 END", test);
}

/* Adds what the rows are grouped by, and the values that a group keeps. Returns the
 * aliases of the former. */
static const char *
add_key (const Survey *self, GstRowSide side, GstRowPlanList *list)
{
  const GstRowDbPlanner *planner = self->plan->planner;
  const char *aliases = NULL;

  for (guint i = 0; i < (planner->write_key != NULL ? 1 : self->n_keys); i++) {
    gst_row_plan_list_add (self->plan, list,
        planner->write_key != NULL ? planner->write_key (self->join, side)
                                   : self->join->sides[side].keys->pdata[i],
        ALIAS ("g", i));
    gst_row_plan_append (self->plan, &aliases, ", ", ALIAS ("g", i));
  }
  gst_row_plan_list_add (self->plan, list, write_cells (self, side), ALIAS ("cells", 0));
  gst_row_plan_list_add (
      self->plan, list, write_is_blank (self, side), ALIAS ("blank", 0));
  return aliases;
}

static const char *
write_groups (const Survey *self, const char *const n_rows[2], const char *n_pairs,
    const char *from, const char *keys)
{
  return SQL ("SELECT %s AS %s, %s AS %s, %s AS %s, max(%s) AS %s, max(%s) AS %s "
              "FROM %s GROUP BY %s",
      n_rows[0], ALIAS ("rows", 0), n_rows[1], ALIAS ("rows", 1), n_pairs,
      ALIAS ("pairs", 0), ALIAS ("cells", 0), ALIAS ("cells", 1), ALIAS ("blank", 0),
      ALIAS ("blank", 1), from, keys);
}

static const char *
group_rows (const Survey *self)
{
  const char *rows = NULL, *keys = NULL, *test = "1 = 1", *counts[2];

  for (GstRowSide side = GST_ROW_LEFT; side <= GST_ROW_RIGHT; side++) {
    GstRowPlanList list = { 0 };

    keys = add_key (self, side, &list);
    gst_row_plan_append (self->plan, &rows, " UNION ALL ",
        SQL ("SELECT %s, %s AS %s FROM %s", list.items,
            write_constant (self, SQL ("%u", side), GST_ROW_COLUMN_TYPE_INTEGER),
            ALIAS ("side", 0), self->plan->inputs[side].table));
    counts[side] =
        SQL ("sum(CASE WHEN %s = %u THEN 1 ELSE 0 END)", ALIAS ("side", 0), side);
  }
  if (self->plan->planner->write_key == NULL &&
      self->join->options->key.null_keys == GST_ROW_BLANK_KEYS_SKIP)
    for (guint i = 0; i < self->n_keys; i++)
      test = SQL ("%s AND %s IS NOT NULL", test, ALIAS ("g", i));
  return write_groups (self, counts, SQL ("%s * %s", counts[0], counts[1]),
      SQL ("(%s) AS q WHERE %s", rows, test), keys);
}

/* A side with a number for each row, and what the condition reads. The inner query has a
 * cluster number the rows in one place. */
static GstRowPlanSide
number_side (const Survey *self, GstRowSide side)
{
  const GstRowPlanInput *input = &self->plan->inputs[side];
  GstRowPlanSide own = self->join->sides[side];
  g_autofree char *names =
      gst_row_db_list_names (input->schema, self->plan->db->klass->dialect->quote_name);

  own.from = SQL ("(SELECT %s, %s AS %s FROM (SELECT %s FROM %s) AS p) AS q", names,
      self->plan->planner->row_number, ALIAS ("row", side), names, input->table);
  own.list = (GstRowPlanList){ 0 };
  gst_row_plan_list_add (self->plan, &own.list, ALIAS ("row", side), ALIAS ("n", side));
  for (guint i = 0; i < own.operands->len; i++)
    gst_row_plan_list_add (
        self->plan, &own.list, own.operand_values->pdata[i], own.operands->pdata[i]);
  return own;
}

static const char *
group_pairs (const Survey *self, GstRowSide main)
{
  GstRowPlanJoin join = *self->join;
  const char *keys, *counts[2];

  for (GstRowSide side = GST_ROW_LEFT; side <= GST_ROW_RIGHT; side++) {
    join.sides[side] = number_side (self, side);
    counts[side] = SQL ("count(DISTINCT %s)", ALIAS ("n", side));
  }
  keys = add_key (self, main, &join.sides[main].list);
  return write_groups (self, counts, "count(*)",
      self->plan->planner->write_part (&join, main, GST_ROW_PART_PAIRS), keys);
}

/* A side grows where a key has more pairs than it has rows on that side. */
static const char *
write_summary (const Survey *self, GstRowSide main)
{
  const char *pairs = ALIAS ("pairs", 0);
  const char *grows = SQL ("%s > %s", pairs, ALIAS ("rows", main));

  return SQL ("SELECT count(*) AS m0, sum(CASE WHEN %s THEN 1 ELSE 0 END) AS m1, "
              "sum(CASE WHEN %s AND %s > %s THEN 1 ELSE 0 END) AS m2, "
              "sum(%s * %s) AS m3, max(CASE WHEN %s THEN %s ELSE '' END) AS m4 "
              "FROM (%s) AS keys WHERE %s > 0",
      grows, grows, pairs, ALIAS ("rows", !main), pairs, ALIAS ("blank", 1), grows,
      ALIAS ("cells", 1),
      self->join->condition != NULL ? group_pairs (self, main) : group_rows (self),
      pairs);
}

static GPtrArray *
fetch (const Survey *self, const char *query, GError **error)
{
  return gst_row_db_fetch (self->plan->db, query, self->cancellable, error);
}

/* An old ClickHouse gives no row for a sum of nothing. */
static guint64
get_number (const GPtrArray *rows, guint field)
{
  return rows->len > 0 ? g_ascii_strtoull (((GStrv) rows->pdata[0])[field], NULL, 10) : 0;
}

static gboolean
fetch_number (const Survey *self, const char *query, guint64 *number, GError **error)
{
  g_autoptr (GPtrArray) rows = fetch (self, query, error);

  *number = rows != NULL ? get_number (rows, 0) : 0;
  return rows != NULL;
}

static gboolean
count_rows (const Survey *self, GstRowJoinStats *stats, GError **error)
{
  g_autofree char *made = gst_row_db_quote_table (self->plan->db, self->plan->result);

  for (GstRowSide side = GST_ROW_LEFT; side <= GST_ROW_RIGHT; side++)
    if (!fetch_number (self,
            SQL ("SELECT count(*) AS n FROM %s", self->plan->inputs[side].table),
            &stats->sides[side].n_read, error))
      return FALSE;
  return fetch_number (
      self, SQL ("SELECT count(*) AS n FROM %s", made), &stats->n_rows_out, error);
}

static GStrv
sample_keys (const Survey *self, GstRowSide side, GError **error)
{
  g_autoptr (GStrvBuilder) samples = g_strv_builder_new ();
  g_autoptr (GPtrArray) rows = NULL;
  GstRowPlanList list = { 0 };

  for (guint i = 0; i < self->n_keys; i++)
    gst_row_plan_list_add (self->plan, &list, write_cell (self, side, i), ALIAS ("c", i));
  rows = fetch (self,
      SQL ("SELECT %s FROM %s LIMIT %d", list.items, self->plan->inputs[side].table,
          MAX_SAMPLE_ROWS),
      error);
  if (rows == NULL)
    return NULL;
  for (guint row = 0; row < rows->len; row++)
    for (GStrv cell = rows->pdata[row]; *cell != NULL; cell++)
      if (**cell != '\0')
        g_strv_builder_add (samples, *cell);
  return g_strv_builder_end (samples);
}

static gboolean
warn_of_no_match (const Survey *self, GError **error)
{
  g_auto (GStrv) left = sample_keys (self, GST_ROW_LEFT, error);
  g_auto (GStrv) right = left != NULL ? sample_keys (self, GST_ROW_RIGHT, error) : NULL;

  if (right == NULL)
    return FALSE;
  gst_row_warn_of (&self->warnings,
      gst_row_no_match_explain_samples (
          &(GstRowNoMatch){ { left, right }, &self->join->options->key,
              self->join->key_types, self->n_keys, self->join->condition != NULL }));
  return TRUE;
}

static void
warn_of_growth (const Survey *self, GstRowSide side, const char *text)
{
  g_auto (GStrv) cells = g_strsplit (text, BETWEEN_CELLS, (int) self->n_keys);
  const char *key = *text == '\0' ? "\"\"" : NULL;

  for (GStrv cell = cells; *cell != NULL; cell++)
    gst_row_plan_append (self->plan, &key, ", ",
        gst_row_plan_keep (self->plan, gst_row_quote (*cell, -1)));
  gst_row_join_warn_of_partners (
      &self->warnings, side, self->n_keys > 1 ? SQL ("(%s)", key) : key);
}

static gboolean
warn_of_missing (const Survey *self, GError **error)
{
  for (GstRowSide side = GST_ROW_LEFT; side <= GST_ROW_RIGHT; side++) {
    const GstRowPlanInput *input = &self->plan->inputs[side];
    GstRowKeyOptions options = gst_row_join_options_get_key (self->join->options, side);
    const char *test = NULL;
    guint traits = 0;
    guint64 n_rows;

    for (guint i = 0; i < self->n_keys; i++) {
      traits |=
          gst_row_plan_get_column (self->plan, get_key_source (self, side, i))->traits;
      gst_row_plan_append (self->plan, &test, " OR ",
          SQL ("(%s) IS NULL", (const char *) self->join->sides[side].keys->pdata[i]));
    }
    if (options.null_keys != GST_ROW_BLANK_KEYS_SKIP ||
        !gst_row_key_options_infer_missing (&options, traits))
      continue;
    if (!fetch_number (self,
            SQL ("SELECT count(*) AS %s FROM %s WHERE %s", ALIAS ("n", 0), input->table,
                test),
            &n_rows, error))
      return FALSE;
    if (n_rows > 0)
      gst_row_join_warn_of_missing (&self->warnings, input->name, n_rows, FALSE);
  }
  return TRUE;
}

static gboolean
survey_pairs (const Survey *self, GError **error)
{
  GstRowSide main =
      self->rules.watches_growth[GST_ROW_RIGHT] ? GST_ROW_RIGHT : GST_ROW_LEFT;
  g_autoptr (GPtrArray) summary = fetch (self, write_summary (self, main), error);
  GstRowJoinStats stats = { 0 };
  const GstRowJoinStats *totals = self->join->options->limit < 0 ? &stats : NULL;
  guint64 n_repeated, n_blank;

  if (summary == NULL)
    return FALSE;
  if (get_number (summary, N_MATCHED_KEYS) == 0)
    return warn_of_no_match (self, error) && warn_of_missing (self, error);
  if (self->rules.watches_growth[main] && get_number (summary, N_GROWING_KEYS) > 0)
    warn_of_growth (self, main, ((GStrv) summary->pdata[0])[GROWING_KEY]);
  if (!warn_of_missing (self, error))
    return FALSE;

  n_repeated = get_number (summary, N_REPEATED_KEYS);
  n_blank = get_number (summary, N_BLANK_PAIRS);
  if (totals != NULL && n_repeated + n_blank > 0 && !count_rows (self, &stats, error))
    return FALSE;
  if (n_repeated > 0)
    gst_row_join_warn_of_repeats (&self->warnings, n_repeated, totals);
  if (n_blank > 0)
    gst_row_join_warn_of_blanks (&self->warnings, n_blank, totals);
  return TRUE;
}

static GPtrArray *
fetch_any_row (const Survey *self, const char *from, GError **error)
{
  return fetch (self, SQL ("SELECT 'row' AS found FROM %s LIMIT 1", from), error);
}

/* For a join that gives no pairs, and so cannot grow. */
static gboolean
look_for_match (const Survey *self, GError **error)
{
  const GstRowDbPlanner *planner = self->plan->planner;
  const char *matched =
      planner->write_part (self->join, GST_ROW_LEFT, GST_ROW_PART_MATCHED);
  const char *query = planner->may_fail_on_limit
      ? SQL ("SELECT count(*) AS found FROM %s", matched)
      : SQL ("SELECT 1 AS found FROM %s LIMIT 1", matched);
  guint64 found;

  return fetch_number (self, query, &found, error) &&
      (found > 0 || warn_of_no_match (self, error)) && warn_of_missing (self, error);
}

gboolean
gst_row_plan_give_warnings (const GstRowPlanJoin *join, GstRowWarnings warnings,
    GCancellable *cancellable, GError **error)
{
  Survey self = { join, join->plan, join->sides[GST_ROW_LEFT].keys->len,
    .warnings = warnings, .cancellable = cancellable };
  gboolean may_match = self.n_keys > 0 && join->options->limit != 0;

  gst_row_join_warnings_init (&self.rules, join->options);
  for (GstRowSide side = GST_ROW_LEFT; side <= GST_ROW_RIGHT; side++) {
    g_autoptr (GPtrArray) rows =
        fetch_any_row (&self, join->plan->inputs[side].table, error);

    if (rows == NULL)
      return FALSE;
    if (rows->len == 0)
      gst_row_join_warn_of_empty (&warnings, side);
    may_match &= rows->len > 0;
  }
  if (!may_match)
    return join->options->limit == 0 || warn_of_missing (&self, error);
  return gst_row_join_options_get_kind (join->options)->gives_pairs
      ? survey_pairs (&self, error)
      : look_for_match (&self, error);
}
