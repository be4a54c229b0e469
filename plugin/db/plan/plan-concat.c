/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A concatenation in SQL. Tables have no order of their own to a query, so each input's
 * rows are numbered as they are read, and the result is sorted by those numbers. */
#include "db/plan/plan.h"
#include "ops/concat/concat-columns.h"

typedef struct {
  GstRowPlan *plan;
  const GstRowConcatOptions *options;
  GPtrArray *views; /* one for each input */
  guint first;      /* the first column that is not the index */
  guint n_columns;
} Concat;

static gboolean
is_stacking (const Concat *self)
{
  return self->options->axis == GST_ROW_AXIS_ROWS;
}

/* What @input gives to @column, if anything. */
static GstRowSource
find_source (const Concat *self, guint input, guint column)
{
  GstRowSource source = ((GstRowView *) self->views->pdata[input])->picks[column].first;

  if (column < self->first || source.part != (is_stacking (self) ? 0 : input))
    return GST_ROW_NO_SOURCE;
  return (GstRowSource){ input, source.cell };
}

static gboolean
make_views (Concat *self, GError **error)
{
  GstRowPlan *plan = self->plan;
  GstRowConcatColumns *columns =
      gst_row_concat_columns_new (self->options, plan->n_inputs);
  GstRowView *view;

  for (guint i = 0; i < plan->n_inputs; i++)
    gst_row_concat_columns_set_input (columns, i, plan->inputs[i].schema);
  while (self->views->len < plan->n_inputs &&
      (view = gst_row_concat_columns_make_view (columns, self->views->len, error)))
    g_ptr_array_add (self->views, view);
  gst_row_concat_columns_free (columns);
  return self->views->len == plan->n_inputs;
}

static gboolean
add_outputs (Concat *self, GError **error)
{
  const GstRowSchema *schema = ((GstRowView *) self->views->pdata[0])->schema;

  self->n_columns = schema->n_columns;
  for (guint column = 0; column < self->n_columns; column++) {
    g_autoptr (GPtrArray) sources = g_ptr_array_new ();

    for (guint input = 0; input < self->plan->n_inputs; input++) {
      GstRowSource source = find_source (self, input, column);

      if (source.part != GST_ROW_NO_PART)
        g_ptr_array_add (
            sources, (gpointer) gst_row_plan_get_column (self->plan, source));
    }
    if (!gst_row_plan_add_output (self->plan, &schema->columns[column], sources, error))
      return FALSE;
  }
  return TRUE;
}

/* The outputs that @input gives, and when stacking, nulls for the others. */
static GstRowPlanList
list_values (const Concat *self, guint input)
{
  GstRowPlan *plan = self->plan;
  GstRowPlanList list = { 0 };

  for (guint column = self->first; column < self->n_columns; column++) {
    GstRowSource source = find_source (self, input, column);

    if (source.part != GST_ROW_NO_PART || is_stacking (self))
      gst_row_plan_list_add (plan, &list, gst_row_plan_write_value (plan, source, column),
          gst_row_plan_alias (plan, "o", column));
  }
  return list;
}

/* What follows SELECT and the other columns, to give an input's rows their numbers. */
static const char *
write_numbered (const Concat *self, guint input)
{
  GstRowPlan *plan = self->plan;

  return gst_row_plan_sql (plan, "%s AS %s FROM %s", plan->planner->row_number,
      gst_row_plan_alias (plan, "n", 0), plan->inputs[input].table);
}

static const char *
write_stacked (const Concat *self)
{
  GstRowPlan *plan = self->plan;
  const char *part = gst_row_plan_alias (plan, "part", 0), *parts = NULL;

  for (guint i = 0; i < plan->n_inputs; i++)
    gst_row_plan_append (plan, &parts, " UNION ALL ",
        gst_row_plan_sql (plan, "SELECT %s, %s AS %s, %s", list_values (self, i).items,
            plan->planner->convert (plan, gst_row_plan_sql (plan, "%u", i), NULL,
                plan->planner->integer_type),
            part, write_numbered (self, i)));
  return gst_row_plan_sql (
      plan, "(%s) AS q ORDER BY %s, %s", parts, part, gst_row_plan_alias (plan, "n", 0));
}

/* The row numbers of the result, to which one input after the other is joined. */
static const char *
write_side_by_side (const Concat *self)
{
  GstRowPlan *plan = self->plan;
  const char *number = gst_row_plan_alias (plan, "n", 0), *aliases = number, *rows = NULL;

  for (guint i = 0; i < plan->n_inputs; i++)
    gst_row_plan_append (plan, &rows, " UNION ALL ",
        gst_row_plan_sql (plan, "SELECT %s", write_numbered (self, i)));
  rows = gst_row_plan_sql (plan,
      "SELECT %s FROM (%s) AS q GROUP BY %s HAVING count(*) >= %u", number, rows, number,
      self->options->join == GST_ROW_CONCAT_JOIN_INNER ? plan->n_inputs : 1);

  for (guint i = 0; i < plan->n_inputs; i++) {
    GstRowPlanList list = list_values (self, i);

    gst_row_plan_append (plan, &aliases, ", ", list.aliases);
    rows = gst_row_plan_sql (plan,
        "SELECT %s FROM (%s) AS a %s (SELECT %s, %s) AS b USING (%s)", aliases, rows,
        plan->planner->left_join, list.items, write_numbered (self, i), number);
  }
  return gst_row_plan_sql (plan, "(%s) AS q ORDER BY %s", rows, number);
}

static const char *
add_index (const Concat *self, const char *from)
{
  GstRowPlan *plan = self->plan;
  const char *aliases = NULL;

  for (guint column = self->first; column < self->n_columns; column++)
    gst_row_plan_append (plan, &aliases, ", ", gst_row_plan_alias (plan, "o", column));
  return gst_row_plan_sql (plan,
      "(SELECT %s AS %s, %s FROM (SELECT %s FROM %s) AS q) AS q",
      plan->planner->convert (
          plan, plan->planner->row_number, NULL, plan->types->pdata[0]),
      gst_row_plan_alias (plan, "o", 0), aliases, aliases, from);
}

gboolean
gst_row_db_load_concat (GstRowDbLoad *load, const GPtrArray *tables, GVariant *stored,
    const GstRowConcatOptions *options, GCancellable *cancellable, GError **error)
{
  g_auto (GstRowPlan) plan = { 0 };
  g_autoptr (GPtrArray) views =
      g_ptr_array_new_with_free_func ((GDestroyNotify) gst_row_view_unref);
  Concat self = { &plan, options, views, options->ignore_index ? 1 : 0 };
  const char *from;

  if (!gst_row_concat_options_check (options, tables->len, error) ||
      !gst_row_plan_init (&plan, load, (GstRowDbTable *const *) tables->pdata,
          tables->len, stored, cancellable, error) ||
      !make_views (&self, error) || !add_outputs (&self, error))
    return FALSE;

  from = is_stacking (&self) ? write_stacked (&self) : write_side_by_side (&self);
  return gst_row_plan_create (&plan,
      options->ignore_index ? add_index (&self, from) : from, TRUE, cancellable, error);
}
