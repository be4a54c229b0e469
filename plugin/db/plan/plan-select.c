/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A selection in SQL. Its rows are numbered as they are read, and so keep their order. */
#include "db/plan/plan.h"
#include "expr/select-list.h"

static GstRowView *
make_view (const GstRowPlanInput *input, const char *text, GError **error)
{
  GstRowSelectList *list = gst_row_select_list_parse (text != NULL ? text : "*",
      &(GstRowSelectSettings){ .n_sides = 1, .n_parts = 1 }, error);
  GstRowView *view = NULL;
  GstRowLayout *layout;

  if (list == NULL)
    return NULL;
  layout = gst_row_layout_new ();
  gst_row_layout_set_input (layout, 0, input->schema, input->name);
  if (gst_row_select_list_apply (list, layout, error))
    view = gst_row_layout_make_view (layout, 1);
  gst_row_layout_free (layout);
  gst_row_select_list_free (list);
  return view;
}

static gboolean
add_outputs (GstRowPlan *plan, const char *select, GstRowPlanList *list, GError **error)
{
  g_autoptr (GstRowView) view = make_view (&plan->inputs[0], select, error);

  for (guint i = 0; view != NULL && i < view->schema->n_columns; i++) {
    g_autoptr (GPtrArray) sources = g_ptr_array_new ();
    GstRowSource source = view->picks[i].first;

    if (source.part != 0)
      return gst_row_plan_decline (plan, "a computed column", error);
    g_ptr_array_add (sources, (gpointer) gst_row_plan_get_column (plan, source));
    if (!gst_row_plan_add_output (plan, &view->schema->columns[i], sources, error))
      return FALSE;
    gst_row_plan_list_add (plan, list, gst_row_plan_write_value (plan, source, i),
        gst_row_plan_alias (plan, "o", i));
  }
  return view != NULL;
}

static gboolean
run (GstRowPlan *plan, const GstRowSelectOptions *options, GCancellable *cancellable,
    GError **error)
{
  g_autoptr (GPtrArray) operands = g_ptr_array_new (), values = g_ptr_array_new ();
  GstRowJoinOptions test = { .condition = options->where,
    .key.notation = options->notation };
  GstRowPlanJoin filter = { plan, &test,
    { { .operands = operands, .operand_values = values } }, "1 = 1" };
  const char *number = gst_row_plan_alias (plan, "n", 0);

  if (!add_outputs (plan, options->select, &filter.sides[0].list, error) ||
      (options->where != NULL && !gst_row_plan_add_condition (&filter, error)))
    return FALSE;
  return gst_row_plan_create (plan,
      gst_row_plan_sql (plan, "(SELECT %s, %s AS %s FROM %s) AS q WHERE %s ORDER BY %s",
          filter.sides[0].list.items, plan->planner->row_number, number,
          plan->inputs[0].table, filter.condition, number),
      TRUE, cancellable, error);
}

gboolean
gst_row_db_load_select (GstRowDbLoad *load, GstRowDbTable *table, GVariant *stored,
    const GstRowSelectOptions *options, GCancellable *cancellable, GError **error)
{
  g_auto (GstRowPlan) plan = { 0 };
  g_autoptr (GError) failure = NULL;

  if (gst_row_plan_init (&plan, load, &table, 1, stored, cancellable, &failure) &&
      run (&plan, options, cancellable, &failure))
    return TRUE;
  if (gst_row_plan_is_about_a_value (failure))
    return gst_row_plan_decline (&plan, "one of the values that are compared", error);
  g_propagate_error (error, g_steal_pointer (&failure));
  return FALSE;
}
