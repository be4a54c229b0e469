/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the statements of derive.h are made of.
 *
 * Users' column names appear only where a table is read and in the last SELECT. All
 * between has aliases with a prefix that no column has, since ClickHouse lets an alias
 * hide a column.
 */
#pragma once

#include "db/backend.h"
#include "db/plan/derive.h"
#include "expr/expression.h"
#include "row/view.h"

typedef struct {
  char *table; /* quoted */
  const char *name;
  GstRowSchema *schema;
} GstRowPlanInput;

typedef struct {
  GstRowDbLoad *load;
  GstRowDb *db;
  const GstRowDbPlanner *planner;
  GstRowPlanInput *inputs;
  guint n_inputs;
  const char *prefix;
  const GstRowDbTable *result; /* the load's staging table, or its derived one */
  GstRowSchema *columns;       /* of the result */
  GPtrArray *types;            /* in SQL, of each of those */
  GPtrArray *texts;            /* all pieces of SQL */
  GCancellable *cancellable;
  gboolean is_cross;
} GstRowPlan;

/* A list of "value AS alias". */
typedef struct {
  const char *items;
  const char *aliases;
} GstRowPlanList;

/* A side of a join, with what its rows bring along. */
typedef struct {
  const char *from;
  GstRowPlanList list;
  GPtrArray *keys;           /* over the columns of @from */
  GPtrArray *operands;       /* the aliases that the condition reads */
  GPtrArray *operand_values; /* what those stand for, over the columns of @from */
} GstRowPlanSide;

typedef struct {
  GstRowPlan *plan;
  const GstRowJoinOptions *options;
  GstRowPlanSide sides[2];
  const char *condition; /* over the sides' aliases, or NULL */
  GstRowKeyType *key_types;
  guint *key_columns;   /* the left's, and then the right's */
  gboolean zones_clash; /* so that a pipeline would fail too */
} GstRowPlanJoin;

/* Which rows a part of a join has. Each part goes through one side, its main one. */
typedef enum {
  GST_ROW_PART_PAIRS,
  GST_ROW_PART_PADDED, /* the pairs and the unmatched */
  GST_ROW_PART_MATCHED,
  GST_ROW_PART_UNMATCHED,
} GstRowPartKind;

/* Where databases differ. Functions give SQL that lasts as long as the plan. */
struct _GstRowDbPlanner {
  const char *row_number; /* from 1 */
  const char *left_join;
  const char *integer_type;
  gboolean multiplies;        /* exactly, or else fails */
  gboolean pads_with_choices; /* PADDED can have a condition, or merge two columns */
  gboolean may_fail_on_limit; /* where a LIMIT ends a join early */

  /* Optional: whether @column cannot be on a side that a join pads with nulls. */
  gboolean (*resists_padding) (GstRowPlan *plan, const GstRowColumn *column);
  /* The type of @column, whose @sources are all alike if @is_uniform. */
  const char *(*choose_type) (GstRowPlan *plan, const GstRowColumn *column,
      const GPtrArray *sources, gboolean is_uniform);
  /* @value, which is of @source's type, as one of @type. Without @source, it needs only a
   * cast. */
  const char *(*convert) (
      GstRowPlan *plan, const char *value, const GstRowColumn *source, const char *type);
  /* What follows FROM, where the aliases of the part's sides can be selected. */
  const char *(*write_part) (
      const GstRowPlanJoin *join, GstRowSide main, GstRowPartKind kind);
  /* Optional: one value for a side's keys, if those of the two sides may have no type in
   * common. It is never null. */
  const char *(*write_key) (const GstRowPlanJoin *join, GstRowSide side);
  /* Optional: NOT, AND or OR where the server's are not SQL's. @b is NULL for NOT. */
  const char *(*write_logic) (
      GstRowPlan *plan, GstRowNodeKind kind, const char *a, const char *b);
  /* Creates the result. With @in_order, tables are read from start to end. */
  gboolean (*create) (GstRowPlan *plan, const char *select, gboolean in_order,
      GCancellable *cancellable, GError **error);
};

/* plan.c */

gboolean gst_row_plan_init (GstRowPlan *self, GstRowDbLoad *load,
    GstRowDbTable *const *tables, guint n_tables, GVariant *stored,
    GCancellable *cancellable, GError **error);
void gst_row_plan_clear (GstRowPlan *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GstRowPlan, gst_row_plan_clear)

/* Takes @text, which then lasts as long as the plan. */
const char *gst_row_plan_keep (GstRowPlan *self, char *text);

#define gst_row_plan_sql(self, ...) \
  gst_row_plan_keep (self, g_strdup_printf (__VA_ARGS__))

/* Makes *@list end in @item, after @separator unless it was NULL. */
void gst_row_plan_append (
    GstRowPlan *self, const char **list, const char *separator, const char *item);

const char *gst_row_plan_alias (GstRowPlan *self, const char *role, guint number);
void gst_row_plan_list_add (
    GstRowPlan *self, GstRowPlanList *list, const char *value, const char *alias);

/* An input's column. */
const GstRowColumn *gst_row_plan_get_column (const GstRowPlan *self, GstRowSource source);
const char *gst_row_plan_name_column (GstRowPlan *self, GstRowSource source);

/* Adds a column to the result, whose values come from the GstRowColumns in @sources. */
gboolean gst_row_plan_add_output (GstRowPlan *self, const GstRowColumn *column,
    const GPtrArray *sources, GError **error);

/* An input's column, or null for GST_ROW_NO_SOURCE, in the type of an output. */
const char *gst_row_plan_write_value (
    GstRowPlan *self, GstRowSource source, guint output);

/* After the outputs are added, for a result that is to be stored as sqlsink would: in a
 * table that may exist, and with its sources' own types. gst_row_plan_store() then
 * follows the creation. */
gboolean gst_row_plan_choose_result (GstRowPlan *self, GError **error);
gboolean gst_row_plan_store (GstRowPlan *self, GError **error);

/* Creates the result from what follows FROM, where output i has the alias ("o", i). */
gboolean gst_row_plan_create (GstRowPlan *self, const char *from, gboolean in_order,
    GCancellable *cancellable, GError **error);

/* Sets an UNSUPPORTED error. Returns FALSE. */
gboolean gst_row_plan_decline (const GstRowPlan *self, const char *what, GError **error);

/* Whether the server failed on a value, which is a reason to decline. */
gboolean gst_row_plan_is_about_a_value (const GError *error);

/* plan-condition.c */

/* Sets the join's condition, and adds its operands to the sides. With one input, it is
 * that one's where. */
gboolean gst_row_plan_add_condition (GstRowPlanJoin *join, GError **error);

/* plan-keys.c */

/* As gst_row_db_key(), and comparable with that of a column of any other type. */
const char *gst_row_plan_write_key (GstRowPlan *self, const char *value,
    const GstRowColumn *column, GstRowKeyType type, const GstRowKeyOptions *options);

/* Gives the sides their keys, and checks them as the validate property says. */
gboolean gst_row_plan_add_keys (
    GstRowPlanJoin *join, GStrv names[2], GCancellable *cancellable, GError **error);

/* plan-notation.c */

/* For a column that is read as numbers. */
gboolean gst_row_plan_check_decimal_mark (GstRowPlan *self, GstRowSource source,
    const GstRowNotation *notation, GError **error);

/* Makes *@forms, the GstRowTimeForms of some times, what they are in @notation. */
gboolean gst_row_plan_apply_zone (
    GstRowPlan *self, GstRowNotation notation, guint *forms, GError **error);

/* The same for a column that is read as timestamps. */
gboolean gst_row_plan_find_time_forms (GstRowPlan *self, GstRowSource source,
    GstRowNotation notation, guint *forms, GError **error);

/* For forms that clash. Returns FALSE. */
gboolean gst_row_plan_decline_zones (const GstRowPlan *self, GError **error);

/* plan-warnings.c */

/* Gives a join's warnings, once its table is created. */
gboolean gst_row_plan_give_warnings (const GstRowPlanJoin *join, GstRowWarnings warnings,
    GCancellable *cancellable, GError **error);
