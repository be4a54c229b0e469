/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A join as the union of up to three parts, each of which goes through one side and looks
 * its rows up in the other. No part is a RIGHT or FULL JOIN, so each is right on a
 * cluster, where a shard sees only its share of the main side. */
#include "db/plan/plan.h"
#include "ops/join/join-columns.h"
#include "value/time-zone.h"

static const char *const side_roles[] = { "l", "r" };
static const char *const indicators[] = { "'left_only'", "'right_only'" };

typedef struct {
  GstRowPlanJoin parent;
  GstRowView *view;
  const char *parts; /* with UNION ALL between them */
} Join;

static void
join_clear (Join *self)
{
  for (guint side = 0; side < 2; side++) {
    g_ptr_array_unref (self->parent.sides[side].keys);
    g_ptr_array_unref (self->parent.sides[side].operands);
    g_ptr_array_unref (self->parent.sides[side].operand_values);
  }
  g_clear_pointer (&self->view, gst_row_view_unref);
  g_free (self->parent.key_types);
  g_free (self->parent.key_columns);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Join, join_clear)

/* With a limit, the order of the rows decides which are kept. */
static gboolean
is_numbered (const Join *self)
{
  return self->parent.options->limit > 0;
}

/* The alias ("n", side) is never null, and so tells a row from padding. */
static void
start_side (Join *self, GstRowSide side)
{
  GstRowPlan *plan = self->parent.plan;
  const GstRowPlanInput *input = &plan->inputs[side];
  GstRowPlanSide *own = &self->parent.sides[side];
  const char *number = "1";

  own->from = input->table;
  if (is_numbered (self)) {
    g_autofree char *names =
        gst_row_db_list_names (input->schema, plan->db->klass->dialect->quote_name);

    number = gst_row_plan_alias (plan, "row", side);
    own->from = gst_row_plan_sql (plan, "(SELECT %s, %s AS %s FROM %s) AS q", names,
        plan->planner->row_number, number, input->table);
  }
  gst_row_plan_list_add (plan, &own->list,
      plan->planner->convert (plan, number, NULL, plan->planner->integer_type),
      gst_row_plan_alias (plan, "n", side));
}

/* The sources that a column's cells can come from, in the order in which they count. */
static guint
list_sources (const Join *self, guint column, GstRowSource sources[2])
{
  const GstRowPick *pick = &self->view->picks[column];

  sources[0] = pick->first;
  sources[1] = pick->fallback;
  if (pick->first.part > GST_ROW_RIGHT)
    return 0;
  return pick->fallback.part != GST_ROW_NO_PART &&
          gst_row_join_options_get_kind (self->parent.options)
              ->gives_unmatched[!pick->first.part]
      ? 2
      : 1;
}

static gboolean
add_output (Join *self, guint column, GError **error)
{
  GstRowPlan *plan = self->parent.plan;
  const GstRowJoinKind *kind = gst_row_join_options_get_kind (self->parent.options);
  g_autoptr (GPtrArray) columns = g_ptr_array_new ();
  GstRowSource sources[2];
  guint n_sources = list_sources (self, column, sources);

  /* A cast would round such a cell, where a load refuses it. */
  if (self->view->schema->columns[column].has_untyped_cells)
    return gst_row_plan_decline (
        plan, "a typed column that takes cells from a file", error);
  for (guint i = 0; i < n_sources; i++) {
    const GstRowColumn *source = gst_row_plan_get_column (plan, sources[i]);

    if (kind->gives_unmatched[!sources[i].part] &&
        plan->planner->resists_padding != NULL &&
        plan->planner->resists_padding (plan, source))
      return gst_row_plan_decline (plan, "an Enum on a side that may have no row", error);
    g_ptr_array_add (columns, (gpointer) source);
  }
  if (!gst_row_plan_add_output (
          plan, &self->view->schema->columns[column], columns, error))
    return FALSE;

  for (guint i = 0; i < n_sources; i++)
    gst_row_plan_list_add (plan, &self->parent.sides[sources[i].part].list,
        gst_row_plan_write_value (plan, sources[i], column),
        gst_row_plan_alias (plan, side_roles[sources[i].part], column));
  return TRUE;
}

static gboolean
add_outputs (Join *self, GStrv key_names[2], GstRowWarnings warnings, GError **error)
{
  const GstRowPlanInput *inputs = self->parent.plan->inputs;
  GstRowSchema *const schemas[] = { inputs[0].schema, inputs[1].schema };
  const char *const names[] = { inputs[0].name, inputs[1].name };
  g_autoptr (GstRowJoinColumns) columns =
      gst_row_join_columns_new (self->parent.options, key_names, warnings, error);

  if (columns == NULL ||
      !(self->view = gst_row_join_columns_make_view (columns, schemas, names, error)))
    return FALSE;
  if (self->view->n_parts >
      GST_ROW_INDICATOR_PART + (self->parent.options->indicator != NULL ? 1U : 0))
    return gst_row_plan_decline (self->parent.plan, "a computed column", error);
  for (guint i = 0; i < self->view->schema->n_columns; i++)
    if (!add_output (self, i, error))
      return FALSE;
  return TRUE;
}

/* @matched where the part's row has the side other than @main, else @unmatched. */
static const char *
choose (GstRowPlan *plan, GstRowSide main, GstRowPartKind kind, const char *matched,
    const char *unmatched)
{
  if (kind != GST_ROW_PART_PADDED)
    return kind == GST_ROW_PART_UNMATCHED ? unmatched : matched;
  return gst_row_plan_sql (plan, "CASE WHEN %s IS NULL THEN %s ELSE %s END",
      gst_row_plan_alias (plan, "n", !main), unmatched, matched);
}

static const char *
write_output (const Join *self, guint column, GstRowSide main, GstRowPartKind kind)
{
  GstRowPlan *plan = self->parent.plan;
  GstRowSource sources[2];
  guint n_sources = list_sources (self, column, sources);
  const char *own = gst_row_plan_alias (plan, side_roles[main], column);
  const char *other = gst_row_plan_alias (plan, side_roles[!main], column);

  if (sources[0].part == GST_ROW_INDICATOR_PART)
    return plan->planner->convert (plan,
        choose (plan, main, kind, "'both'", indicators[main]), NULL,
        plan->types->pdata[column]);
  if (sources[0].part == main)
    return own;
  if (n_sources == 2)
    return choose (plan, main, kind, other, own);
  if (n_sources == 1 && kind <= GST_ROW_PART_PADDED)
    return other;
  return gst_row_plan_write_value (plan, GST_ROW_NO_SOURCE, column);
}

static void
add_part (Join *self, GstRowSide main, GstRowPartKind kind)
{
  GstRowPlan *plan = self->parent.plan;
  GstRowPlanList list = { 0 };

  for (guint i = 0; i < self->view->schema->n_columns; i++)
    gst_row_plan_list_add (plan, &list, write_output (self, i, main, kind),
        gst_row_plan_alias (plan, "o", i));
  for (guint side = 0; is_numbered (self) && side < 2; side++)
    gst_row_plan_list_add (plan, &list,
        side == main || kind <= GST_ROW_PART_PADDED
            ? gst_row_plan_alias (plan, "n", side)
            : plan->planner->convert (plan, "NULL", NULL, plan->planner->integer_type),
        gst_row_plan_alias (plan, "place", side));

  gst_row_plan_append (plan, &self->parts, " UNION ALL ",
      gst_row_plan_sql (plan, "SELECT %s FROM %s", list.items,
          plan->planner->write_part (&self->parent, main, kind)));
}

static gboolean
can_pad (const Join *self, GstRowSide main)
{
  gboolean has_choices = self->parent.condition != NULL;
  GstRowSource sources[2];

  for (guint i = 0; i < self->view->schema->n_columns; i++)
    has_choices |= list_sources (self, i, sources) == 2 && sources[0].part != main;
  return !has_choices || self->parent.plan->planner->pads_with_choices;
}

static void
add_parts (Join *self)
{
  const GstRowJoinKind *kind = gst_row_join_options_get_kind (self->parent.options);
  GstRowSide main =
      kind->gives_unmatched[GST_ROW_RIGHT] && !kind->gives_unmatched[GST_ROW_LEFT]
      ? GST_ROW_RIGHT
      : GST_ROW_LEFT;
  gboolean gives_pairs = kind->gives_pairs;
  gboolean pads = gives_pairs && kind->gives_unmatched[main] && can_pad (self, main);

  if (gives_pairs)
    add_part (self, main, pads ? GST_ROW_PART_PADDED : GST_ROW_PART_PAIRS);
  for (GstRowSide side = GST_ROW_LEFT; side <= GST_ROW_RIGHT; side++) {
    if (kind->gives_matched[side])
      add_part (self, side, GST_ROW_PART_MATCHED);
    if (kind->gives_unmatched[side] && !(pads && side == main))
      add_part (self, side, GST_ROW_PART_UNMATCHED);
  }
}

/* The order is a hash join's: the left's, with the rows that lack a left row last. */
static const char *
write_from (const Join *self)
{
  GstRowPlan *plan = self->parent.plan;
  const char *from = gst_row_plan_sql (plan, "(%s) AS q", self->parts);
  gint64 limit = self->parent.options->limit;

  if (is_numbered (self))
    from = gst_row_plan_sql (plan, "%s ORDER BY %s NULLS LAST, %s", from,
        gst_row_plan_alias (plan, "place", GST_ROW_LEFT),
        gst_row_plan_alias (plan, "place", GST_ROW_RIGHT));
  if (limit == 0)
    return gst_row_plan_sql (plan, "%s WHERE 1 = 0", from);
  return limit > 0 ? gst_row_plan_sql (plan, "%s LIMIT %" G_GINT64_FORMAT, from, limit)
                   : from;
}

static gboolean
run (Join *self, GStrv key_names[2], GstRowWarnings warnings, GCancellable *cancellable,
    GError **error)
{
  GstRowPlanJoin *join = &self->parent;

  join->plan->is_cross = gst_row_join_options_get_kind (join->options)->has_no_key;
  if (!join->plan->is_cross && !gst_row_join_options_have_key (join->options))
    return gst_row_plan_decline (join->plan, "a join without a key", error);
  for (GstRowSide side = GST_ROW_LEFT; side <= GST_ROW_RIGHT; side++) {
    GstRowKeyOptions options = gst_row_join_options_get_key (join->options, side);

    if (!gst_row_notation_find_zone (&options.notation, error))
      return FALSE;
  }
  start_side (self, GST_ROW_LEFT);
  start_side (self, GST_ROW_RIGHT);
  if (!add_outputs (self, key_names, warnings, error) ||
      !gst_row_plan_choose_result (join->plan, error) ||
      (join->options->condition != NULL && !gst_row_plan_add_condition (join, error)) ||
      !gst_row_plan_add_keys (join, key_names, cancellable, error))
    return FALSE;
  add_parts (self);
  return gst_row_plan_create (
             join->plan, write_from (self), is_numbered (self), cancellable, error) &&
      gst_row_plan_give_warnings (join, warnings, cancellable, error);
}

gboolean
gst_row_db_load_join (GstRowDbLoad *load, GstRowDbTable *const tables[2],
    GVariant *stored, const GstRowJoinOptions *options, GstRowWarnings warnings,
    GCancellable *cancellable, GError **error)
{
  g_auto (GstRowPlan) plan = { 0 };
  g_auto (Join) self = { { &plan, options } };
  g_autoptr (GError) failure = NULL;
  GStrv key_names[2] = { NULL };

  for (guint side = 0; side < 2; side++) {
    self.parent.sides[side].keys = g_ptr_array_new ();
    self.parent.sides[side].operands = g_ptr_array_new ();
    self.parent.sides[side].operand_values = g_ptr_array_new ();
  }
  if (gst_row_join_options_check (options, key_names, &failure) &&
      gst_row_plan_init (&plan, load, tables, 2, stored, cancellable, &failure) &&
      !run (&self, key_names, warnings, cancellable, &failure) &&
      g_error_matches (failure, GST_ROW_ERROR, GST_ROW_ERROR_DATABASE) &&
      gst_row_error_has_reason (failure, GST_ROW_REASON_OTHER))
    gst_row_error_set_reason (&failure, GST_ROW_REASON_SERVER_JOIN);
  g_strfreev (key_names[GST_ROW_LEFT]);
  g_strfreev (key_names[GST_ROW_RIGHT]);

  if (failure == NULL)
    return gst_row_plan_store (&plan, error);
  if (gst_row_plan_is_about_a_value (failure) && !self.parent.zones_clash)
    return gst_row_plan_decline (&plan, "one of the values that are compared", error);
  g_propagate_error (error, g_steal_pointer (&failure));
  return FALSE;
}
