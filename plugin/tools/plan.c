/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/plan.h"

#include "base/error.h"
#include "tools/location-check.h"
#include "tools/plan-ends.h"
#include "tools/plan-memory.h"
#include "tools/plugins.h"
#include "tools/totals.h"
#include "tools/where.h"

static char *
name_input_pad (const char *factory, guint index)
{
  if (element_has_pad (factory, "sink_%u"))
    return g_strdup_printf ("sink_%u", index);
  return g_strdup (
      element_has_pad (factory, "sink") ? "sink" : gst_row_side_name (index != 0));
}

/* Those of further steps are named @name2, @name3 and so on. */
static Node *
add_operation (Plan *self, Node *node, const char *name)
{
  node->name = self->steps->len > 1 ? g_strdup_printf ("%s%u", name, self->steps->len)
                                    : g_strdup (name);
  g_ptr_array_add (self->operations, node);
  return node;
}

static const char *const notation_properties[] = { "date-order", "decimal-mark",
  "time-zone" };

/* A rowselect on the rows of @from. */
static Node *
add_filter (Plan *self, const Request *step, Scope scope, const char *name, Node *from)
{
  Node *filter = add_operation (self, node_new ("rowselect", step, scope), name);

  for (guint i = 0; i < G_N_ELEMENTS (notation_properties); i++)
    node_set (filter, notation_properties[i], request_get (step, notation_properties[i]));
  node_link (from, filter, "sink");
  return filter;
}

/* Returns the node that gives the rows of @from which pass @where, if there is one. */
static Node *
filter_side (Plan *self, const Request *step, GstRowSide side, const char *where,
    const char *suffix, Node *from)
{
  g_autofree char *name = g_strconcat (gst_row_side_name (side), suffix, NULL);
  Node *filter;

  if (where == NULL)
    return from;
  filter = add_filter (
      self, step, side == GST_ROW_LEFT ? SCOPE_LEFT : SCOPE_RIGHT, name, from);
  node_set (filter, "where", where);
  for (guint i = 0; i < G_N_ELEMENTS (notation_properties); i++) {
    const char *own = request_get_side (step, side, notation_properties[i]);

    if (g_strcmp0 (own, "auto") != 0)
      node_set (filter, notation_properties[i], own);
  }
  return filter;
}

static Node *
filter_input (Plan *self, const Request *step, GstRowSide side, Node *from)
{
  if (step->verb->filters_inputs)
    from = filter_side (
        self, step, side, request_get (step, "where"), "_shared_where", from);
  return filter_side (
      self, step, side, request_get_side (step, side, "where"), "_where", from);
}

/* @filter is NULL, or stands after @operation. */
static Node *
add_totals (Plan *self, Node *operation, Node *filter, GError **error)
{
  const Request *step = operation->step;
  Node *totals =
      add_operation (self, node_new ("rowgroup", step, SCOPE_OPERATION), "totals");

  node_link (filter != NULL ? filter : operation, totals, "sink");
  return totals_share (operation, filter, totals, error) ? totals : NULL;
}

/* Returns the node that gives the step's rows. @so_far gives those of the step before. */
static Node *
add_step (Plan *self, const Request *step, Node *so_far, GError **error)
{
  static const char *const after_where[] = { "drop", "limit", "select", NULL };
  const Verb *verb = step->verb;
  const char *factory = request_is_on (step, "sorted") && verb->sorted_factory != NULL
      ? verb->sorted_factory
      : verb->factory;
  gboolean needs_filter = request_get (step, "where") != NULL && !verb->filters_inputs &&
      !element_has_property (factory, "where");
  Node *operation = node_new (factory, step, SCOPE_OPERATION), *filter;
  const gboolean has_totals = totals_are_wanted (step);
  gboolean has_inputs = TRUE;

  g_ptr_array_add (self->steps, operation);
  /* A join has the same default with --sorted as without. */
  if (factory != verb->factory)
    node_set (operation, "empty-keys", "auto");
  node_apply (
      operation, SCOPE_OPERATION, needs_filter || has_totals ? after_where : NULL);
  for (guint i = 0; has_inputs && i < step->inputs->len; i++) {
    g_autofree char *pad = name_input_pad (factory, i);
    Node *input =
        i == 0 && so_far != NULL ? so_far : plan_add_source (self, step, i, error);

    if ((has_inputs = input != NULL))
      node_link (filter_input (self, step, i == 0 ? GST_ROW_LEFT : GST_ROW_RIGHT, input),
          operation, pad);
  }
  add_operation (self, operation, verb->word);
  if (!has_inputs)
    return NULL;
  filter =
      needs_filter ? add_filter (self, step, SCOPE_OPERATION, "where", operation) : NULL;
  if (has_totals)
    return add_totals (self, operation, filter, error);
  if (filter == NULL)
    return operation;
  return where_share (operation, filter, error) ? filter : NULL;
}

/* Returns the node that gives the rows of @from as the flags of a rowselect ask, as far
 * as no element of the step has taken those. */
static Node *
select_result (Plan *self, const Request *step, Node *from)
{
  static const char *const names[] = { "where", "select", "drop", "limit" };
  Node *last = from;

  for (guint i = 0; i < G_N_ELEMENTS (names); i++) {
    Flag *flag = flags_find_property (step->flags, SCOPE_OPERATION, names[i]);

    if (flag == NULL || flag->value == NULL || flag->is_used)
      continue;
    if (last == from)
      last = add_filter (self, step, SCOPE_OPERATION, "result", from);
    flag->is_used = TRUE;
    node_set (last, names[i], flag->value);
  }
  for (guint i = 0; i < G_N_ELEMENTS (notation_properties); i++) {
    Flag *flag = flags_find (step->flags, notation_properties[i]);

    if (flag != NULL && (last != from || flag->scope == SCOPE_OPERATION))
      flag->is_used = TRUE;
  }
  return last;
}

static const char *
explain_lack_of_use (const Flag *flag, const Request *request)
{
  switch (flag->scope) {
    case SCOPE_OPERATION:
      if (g_str_equal (flag->name, "sorted"))
        return "applies only with --group-by";
      return request_is_on (request, "sorted") ? "does not apply with --sorted"
                                               : "applies only with --sorted";
    case SCOPE_FILE_OUTPUTS:
      return "is for writing a file, not a table";
    case SCOPE_TABLE_OUTPUTS:
      return "is for writing a table, not a file";
    default:
      return "is for reading a file, not a table";
  }
}

static gboolean
check_all_used (const Request *request, GError **error)
{
  for (guint i = 0; i < request->flags->len; i++) {
    const Flag *flag = request->flags->pdata[i];

    if (flag->property != NULL && flag->value != NULL && !flag->is_used)
      return gst_row_fail (error, SETTINGS, "--%s %s.\n%s", flag->name,
          explain_lack_of_use (flag, request),
          g_str_equal (flag->name, "if-exists") && g_str_equal (flag->value, "upsert")
              ? "Update a file with rowjoin apply FILE CHANGES --on KEY -o FILE."
              : "Leave it out.");
  }
  return request->next == NULL || check_all_used (request->next, error);
}

static Plan *
plan_new_empty (void)
{
  Plan *self = g_new0 (Plan, 1);

  self->operations = g_ptr_array_new_with_free_func (node_free);
  self->steps = g_ptr_array_new ();
  self->sources = g_ptr_array_new_with_free_func (node_free);
  self->sinks = g_ptr_array_new_with_free_func (node_free);
  return self;
}

Plan *
plan_new_on_server (Node *join)
{
  Plan *self = plan_new_empty ();

  g_ptr_array_add (self->operations, join);
  g_ptr_array_add (self->steps, join);
  self->has_database = self->is_on_server = TRUE;
  return self;
}

Plan *
plan_new (const Request *request, GError **error)
{
  g_autoptr (Plan) self = NULL;
  const Request *step = request;
  Node *result = NULL;

  if (!locations_check (request, error))
    return NULL;

  self = plan_new_empty ();
  do {
    if ((result = add_step (self, step, result, error)) == NULL)
      return NULL;
    result = select_result (self, step, result);
  } while ((step = step->next) != NULL);

  if (!plan_add_outputs (self, request, error) ||
      !plan_share_memory (self, request, error) || !check_all_used (request, error))
    return NULL;
  return g_steal_pointer (&self);
}

void
plan_free (Plan *self)
{
  g_ptr_array_unref (self->steps);
  g_ptr_array_unref (self->operations);
  g_ptr_array_unref (self->sources);
  g_ptr_array_unref (self->sinks);
  g_free (self);
}
