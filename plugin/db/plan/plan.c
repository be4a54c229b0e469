/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "db/plan/plan.h"

#include "stream/stored-columns.h"

static gboolean
is_prefix_taken (const GstRowPlan *self)
{
  for (const GstRowPlanInput *at = self->inputs; at < self->inputs + self->n_inputs; at++)
    for (guint i = 0; i < at->schema->n_columns; i++)
      if (g_ascii_strncasecmp (
              at->schema->columns[i].name, self->prefix, strlen (self->prefix)) == 0)
        return TRUE;
  return FALSE;
}

gboolean
gst_row_plan_init (GstRowPlan *self, GstRowDbLoad *load, GstRowDbTable *const *tables,
    guint n_tables, GVariant *stored, GCancellable *cancellable, GError **error)
{
  *self = (GstRowPlan){ load, load->db, load->db->klass->planner,
    g_new0 (GstRowPlanInput, n_tables), n_tables, "rj_", &load->staging,
    gst_row_schema_new (FALSE), g_ptr_array_new (),
    g_ptr_array_new_with_free_func (g_free), cancellable };

  if (self->planner == NULL)
    return gst_row_plan_decline (self, "any operation, as it compares loosely", error);
  for (guint i = 0; i < n_tables; i++) {
    GstRowPlanInput *input = &self->inputs[i];

    input->table = gst_row_db_quote_table (self->db, tables[i]);
    input->name = gst_row_plan_sql (self, "%s#%s", self->db->name, tables[i]->name);
    input->schema = gst_row_db_describe (
        self->db, &(GstRowDbSource){ .table = tables[i] }, cancellable, error);
    if (input->schema == NULL)
      return FALSE;
    gst_row_stored_columns_restore (stored, i, input->schema);
    if (input->schema->n_columns == 0)
      return gst_row_plan_decline (self, "a table without columns", error);
  }
  for (guint n = 1; is_prefix_taken (self); n++)
    self->prefix = gst_row_plan_sql (self, "rj%u_", n);
  return TRUE;
}

void
gst_row_plan_clear (GstRowPlan *self)
{
  for (guint i = 0; i < self->n_inputs; i++) {
    g_free (self->inputs[i].table);
    g_clear_pointer (&self->inputs[i].schema, gst_row_schema_unref);
  }
  g_free (self->inputs);
  g_clear_pointer (&self->columns, gst_row_schema_unref);
  g_clear_pointer (&self->types, g_ptr_array_unref);
  g_clear_pointer (&self->texts, g_ptr_array_unref);
}

const char *
gst_row_plan_keep (GstRowPlan *self, char *text)
{
  g_ptr_array_add (self->texts, text);
  return text;
}

void
gst_row_plan_append (
    GstRowPlan *self, const char **list, const char *separator, const char *item)
{
  *list =
      *list != NULL ? gst_row_plan_sql (self, "%s%s%s", *list, separator, item) : item;
}

const char *
gst_row_plan_alias (GstRowPlan *self, const char *role, guint number)
{
  return gst_row_plan_sql (self, "%s%s%u", self->prefix, role, number);
}

void
gst_row_plan_list_add (
    GstRowPlan *self, GstRowPlanList *list, const char *value, const char *alias)
{
  gst_row_plan_append (
      self, &list->items, ", ", gst_row_plan_sql (self, "%s AS %s", value, alias));
  gst_row_plan_append (self, &list->aliases, ", ", alias);
}

const GstRowColumn *
gst_row_plan_get_column (const GstRowPlan *self, GstRowSource source)
{
  return &self->inputs[source.part].schema->columns[source.cell];
}

const char *
gst_row_plan_name_column (GstRowPlan *self, GstRowSource source)
{
  return gst_row_plan_keep (self,
      gst_row_db_quote_name (self->db, gst_row_plan_get_column (self, source)->name));
}

static gboolean
is_uniform (const GstRowPlan *self, const GPtrArray *sources)
{
  for (guint i = 1; i < sources->len; i++)
    if (!gst_row_db_have_one_type (self->db, sources->pdata[0], sources->pdata[i]))
      return FALSE;
  return sources->len > 0;
}

gboolean
gst_row_plan_add_output (GstRowPlan *self, const GstRowColumn *column,
    const GPtrArray *sources, GError **error)
{
  g_ptr_array_add (self->types,
      (char *) self->planner->choose_type (
          self, column, sources, is_uniform (self, sources)));
  return gst_row_schema_add (self->columns, *column, error);
}

const char *
gst_row_plan_write_value (GstRowPlan *self, GstRowSource source, guint output)
{
  const char *type = self->types->pdata[output];

  if (source.part == GST_ROW_NO_PART)
    return self->planner->convert (self, "NULL", NULL, type);
  return self->planner->convert (self, gst_row_plan_name_column (self, source),
      gst_row_plan_get_column (self, source), type);
}

/* PostgreSQL shortens a long name, and DuckDB renames one that differs from another only
 * in letter case. Neither says so. */
static gboolean
check_names (GstRowPlan *self, GCancellable *cancellable, GError **error)
{
  const GstRowSchema *wanted = self->columns;
  g_autoptr (GstRowSchema) made = gst_row_db_describe (
      self->db, &(GstRowDbSource){ .table = self->result }, cancellable, error);

  for (guint i = 0; made != NULL && i < wanted->n_columns; i++)
    if (gst_row_schema_find (made, wanted->columns[i].name) != (int) i)
      return gst_row_fail (error, COLUMN,
          "{input:%s}: the database cannot give a column the name %s.\n"
          "It is too long, or too like another. Rename it with {select}.",
          self->db->name,
          gst_row_plan_keep (self, gst_row_quote (wanted->columns[i].name, -1)));
  return made != NULL;
}

gboolean
gst_row_plan_create (GstRowPlan *self, const char *from, gboolean in_order,
    GCancellable *cancellable, GError **error)
{
  const GstRowSchema *columns = self->columns;
  g_autoptr (GString) select = g_string_new ("SELECT ");

  for (guint i = 0; i < columns->n_columns; i++) {
    g_autofree char *name = gst_row_db_quote_name (self->db, columns->columns[i].name);

    g_string_append_printf (
        select, "%s%s AS %s", i > 0 ? ", " : "", gst_row_plan_alias (self, "o", i), name);
  }
  g_string_append_printf (select, " FROM %s", from);
  if (self->result == &self->load->staging)
    gst_row_schema_replace (&self->load->columns, self->columns);
  return self->planner->create (self, select->str, in_order, cancellable, error) &&
      check_names (self, cancellable, error);
}

static gboolean
has_types_of_a_load (const GstRowPlan *self)
{
  for (guint i = 0; i < self->columns->n_columns; i++) {
    g_autofree char *type =
        self->db->klass->dialect->name_type (&self->columns->columns[i]);

    if (!g_str_equal (type, self->types->pdata[i]))
      return FALSE;
  }
  return TRUE;
}

gboolean
gst_row_plan_choose_result (GstRowPlan *self, GError **error)
{
  gboolean can_copy;

  if (self->load->old == NULL && self->load->key == NULL && has_types_of_a_load (self))
    return TRUE;
  self->result = &self->load->derived;
  return gst_row_db_load_prepare_copy (self->load, self->columns, &can_copy, error) &&
      (can_copy ||
          gst_row_plan_decline (
              self, "a column that has another type in the output", error));
}

gboolean
gst_row_plan_store (GstRowPlan *self, GError **error)
{
  g_autofree char *table = gst_row_db_quote_table (self->db, self->result);
  g_autoptr (GPtrArray) rows = gst_row_db_fetch (self->db,
      gst_row_plan_sql (self, "SELECT count(*) AS n FROM %s", table), self->cancellable,
      error);
  g_autoptr (GstRowSchema) made = NULL;

  if (rows == NULL)
    return FALSE;
  if (rows->len > 0)
    self->load->n_rows = g_ascii_strtoull (*(GStrv) rows->pdata[0], NULL, 10);
  if (self->result == &self->load->staging)
    return TRUE;
  made = gst_row_db_describe (
      self->db, &(GstRowDbSource){ .table = self->result }, self->cancellable, error);
  return made != NULL &&
      gst_row_db_load_copy (self->load, made, self->cancellable, error);
}

gboolean
gst_row_plan_decline (const GstRowPlan *self, const char *what, GError **error)
{
  return gst_row_fail (error, UNSUPPORTED,
      "{input:%s}: the database cannot give the exact result for %s.\n"
      "Read the tables with {element:sqlsrc}, and combine them in the pipeline.",
      self->db->name, what);
}

/* A pipeline reads more spellings than a server does, and numbers of any length. It also
 * has the better message for a value that is wrong. */
gboolean
gst_row_plan_is_about_a_value (const GError *error)
{
  return g_error_matches (error, GST_ROW_ERROR, GST_ROW_ERROR_VALUE) ||
      gst_row_error_has_reason (error, GST_ROW_REASON_SERVER_VALUE);
}
