/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What loads share: if-exists, and the order of a loader's steps. */
#include "db/backend.h"
#include "db/load-columns.h"
#include "formats/pgcopy/pgcopy.h"
#include "value/time-zone.h"

static gboolean
inspect_table (GstRowDbLoad *self, GstRowIfExists if_exists, GCancellable *cancellable,
    GError **error)
{
  const GstRowDbLoader *loader = self->db->klass->loader;
  g_autofree char *quoted = gst_row_quote (self->table.name, -1);
  gboolean exists;

  if (!gst_row_db_has_table (self->db, &self->table, &exists, cancellable, error))
    return FALSE;
  if (!exists)
    return TRUE;

  if (if_exists == GST_ROW_IF_EXISTS_FAIL)
    return gst_row_fail (error, DATABASE,
        "{input:%s}: the table %s exists.\nSet {if-exists=append} or {if-exists=replace}.",
        self->db->name, quoted);
  self->replaces = if_exists == GST_ROW_IF_EXISTS_REPLACE;
  self->old = gst_row_db_describe (
      self->db, &(GstRowDbSource){ .table = &self->table }, cancellable, error);
  if (self->old == NULL)
    return FALSE;

  if (self->replaces && loader->list_dependents != NULL) {
    if ((self->dependents = loader->list_dependents (self, cancellable, error)) == NULL)
      return FALSE;
    if (*self->dependents == '\0')
      g_clear_pointer (&self->dependents, g_free);
  }
  if (!self->replaces || self->dependents != NULL)
    self->existing = self->old;
  return TRUE;
}

static gboolean
check_options (const GstRowDb *db, const GstRowDbLoadOptions *options, GError **error)
{
  if (options->if_exists == GST_ROW_IF_EXISTS_UPSERT)
    return db->klass->loader->upserter != NULL ||
        gst_row_fail (error, SETTINGS,
            "{input:%s}: {if-exists=upsert} needs a transaction, and this database has none.\n"
            "Set {if-exists=append} or {if-exists=replace}.",
            db->name);
  return (options->key == NULL && options->blanks == GST_ROW_BLANKS_KEEP) ||
      gst_row_fail (error, SETTINGS,
          "{%s} applies only to an upsert.\nSet {if-exists=upsert}, or leave it out.",
          options->key != NULL ? "output-key" : "blanks");
}

/* Where the table exists, the rows are staged in a temporary one, which has no schema. */
static gboolean
begin_upsert (GstRowDbLoad *self, const GstRowDbLoadOptions *options,
    GCancellable *cancellable, GError **error)
{
  if (self->existing != NULL)
    self->staging.schema = NULL;
  self->blanks = options->blanks;
  return gst_row_db_upsert_find_key (self, options->key, cancellable, error);
}

GstRowDbLoad *
gst_row_db_load_begin (GstRowDb *db, const GstRowDbTable *table,
    const GstRowDbLoadOptions *options, GCancellable *cancellable, GError **error)
{
  g_autoptr (GstRowDbLoad) self = g_new0 (GstRowDbLoad, 1);
  g_autofree char *id = g_strdelimit (g_uuid_string_random (), "-", '_');

  self->db = gst_row_db_ref (db);
  self->table = (GstRowDbTable){ g_strdup (table->schema), g_strdup (table->name) };
  self->staging = (GstRowDbTable){ self->table.schema,
    g_strconcat (GST_ROW_DB_STAGING_PREFIX, id, NULL) };
  self->derived = (GstRowDbTable){ self->table.schema,
    g_strconcat (self->staging.name, "_rows", NULL) };
  self->warnings = options->warnings;
  self->run = options->run;
  self->columns = gst_row_schema_new (FALSE);
  self->respeller = gst_row_db_respeller_new ((GstRowNotation){ 0 }, db->name);

  if (!check_options (db, options, error) ||
      !inspect_table (self, options->if_exists, cancellable, error) ||
      (options->if_exists == GST_ROW_IF_EXISTS_UPSERT &&
          !begin_upsert (self, options, cancellable, error)) ||
      !db->klass->loader->begin (self, cancellable, error))
    return NULL;
  return g_steal_pointer (&self);
}

gboolean
gst_row_db_load_set_notation (GstRowDbLoad *self, GstRowNotation notation, GError **error)
{
  if (!gst_row_notation_find_zone (&notation, error))
    return FALSE;
  gst_row_db_respeller_free (self->respeller);
  self->respeller = gst_row_db_respeller_new (notation, self->db->name);
  return TRUE;
}

gboolean
gst_row_db_load_is_direct (const GstRowDbLoad *self)
{
  return self->existing != NULL && self->key == NULL;
}

char *
gst_row_db_load_describe_change (const GstRowDbLoad *self, const GstRowColumn *column)
{
  g_autofree char *table = gst_row_quote (self->table.name, -1);
  g_autofree char *name = gst_row_quote (column->name, -1);

  return g_strdup_printf (
      "the table %s would round, cut or change a value of %s", table, name);
}

gboolean
gst_row_db_load_advise (const GstRowDbLoad *self, GError **error)
{
  g_autofree char *advice = NULL;

  if (self->existing == NULL && self->dependents == NULL)
    return gst_row_error_advise (error,
        self->replaces
            ? "Correct the rows, make the column text with {column-types}, or drop the table first."
            : "Correct the rows, or make the column text with {column-types}.");
  if (!self->replaces)
    return gst_row_error_advise (error, "Correct the rows, or alter the table.");
  advice = g_strdup_printf (
      "The table is kept, since a new one would lack what belongs to it: %s. "
      "Correct the rows, alter the table, or drop it first.",
      self->dependents);
  return gst_row_error_advise (error, advice);
}

static gboolean
end_rows (GstRowDbLoad *self, GCancellable *cancellable, GError **error)
{
  if (self->is_taking_rows &&
      !self->db->klass->loader->end_rows (self, cancellable, error))
    return FALSE;
  self->is_taking_rows = FALSE;
  return TRUE;
}

static gboolean
follow_schema (GstRowDbLoad *self, const GstRowSchema *schema, GCancellable *cancellable,
    GError **error)
{
  const GstRowDbLoader *loader = self->db->klass->loader;
  guint first = self->columns->n_columns;

  if (schema->n_columns == first)
    return TRUE;
  if (!end_rows (self, cancellable, error))
    return FALSE;
  for (guint i = first; i < schema->n_columns; i++)
    if (!gst_row_db_load_add_column (self, &schema->columns[i], error))
      return FALSE;
  self->is_taking_rows = loader->add_columns (self, first, cancellable, error) &&
      loader->start_rows (self, cancellable, error);
  return self->is_taking_rows;
}

static gboolean
fail_without_columns (const GstRowDbLoad *self, GError **error)
{
  g_autofree char *quoted = gst_row_quote (self->table.name, -1);

  return gst_row_fail (error, COLUMN,
      "{input:%s}: the input has no columns to give the table %s.\nName some with {columns}.",
      self->db->name, quoted);
}

gboolean
gst_row_db_load_write (
    GstRowDbLoad *self, GstRowBatch *batch, GCancellable *cancellable, GError **error)
{
  g_autoptr (GstRowBatch) rows = NULL;

  g_return_val_if_fail (!self->is_finished, FALSE);
  g_return_val_if_fail (batch->schema->n_columns >= self->columns->n_columns, FALSE);

  if (!follow_schema (self, batch->schema, cancellable, error))
    return FALSE;
  if (batch->n_rows == 0)
    return TRUE;
  if (!self->is_taking_rows)
    return fail_without_columns (self, error);
  self->n_rows += batch->n_rows;
  rows = gst_row_db_respell (self->respeller, batch, self->columns, error);
  return rows != NULL &&
      self->db->klass->loader->put_rows (self, rows, cancellable, error);
}

gboolean
gst_row_db_load_prepare_copy (
    GstRowDbLoad *self, const GstRowSchema *schema, gboolean *can_copy, GError **error)
{
  *can_copy = TRUE;
  for (guint i = 0; i < schema->n_columns; i++) {
    const GstRowColumn *given = &schema->columns[i], *target;

    if (!gst_row_db_load_add_column (self, given, error))
      return FALSE;
    target = &self->columns->columns[i];
    /* ClickHouse does not read a float's text exactly. */
    *can_copy &= !gst_row_db_may_respell (given, target) &&
        (self->db->klass->kind != GST_ROW_DB_CLICKHOUSE ||
            target->type != GST_ROW_COLUMN_TYPE_FLOAT ||
            gst_row_db_have_one_type (self->db, given, target));
  }
  return TRUE;
}

gboolean
gst_row_db_load_copy (GstRowDbLoad *self, const GstRowSchema *columns,
    GCancellable *cancellable, GError **error)
{
  const GstRowDbLoader *loader = self->db->klass->loader;
  g_autofree char *derived = gst_row_db_quote_table (self->db, &self->derived);

  self->is_unordered = TRUE;
  return loader->add_columns (self, 0, cancellable, error) &&
      loader->copy_rows (self, columns, cancellable, error) &&
      gst_row_db_executef (self->db, cancellable, error, "DROP TABLE %s", derived);
}

char *
gst_row_db_spell_column (const GstRowDb *db, const GstRowColumn *column)
{
  g_autofree char *name = gst_row_db_quote_name (db, column->name);

  return gst_row_db_spell (db, name, column);
}

gboolean
gst_row_db_load_finish (GstRowDbLoad *self, GCancellable *cancellable, GError **error)
{
  const GstRowDbLoader *loader = self->db->klass->loader;

  if (self->columns->n_columns == 0 && (self->existing == NULL || self->replaces))
    return fail_without_columns (self, error);
  if (!self->is_finished)
    self->is_finished = end_rows (self, cancellable, error) &&
        (loader->finish == NULL || loader->finish (self, cancellable, error)) &&
        (self->key == NULL || loader->apply != NULL ||
            gst_row_db_upsert (self, cancellable, error));
  return self->is_finished;
}

gboolean
gst_row_db_load_mark (
    GstRowDbLoad *self, const char *mark, GCancellable *cancellable, GError **error)
{
  g_autofree char *text = g_strconcat (GST_ROW_DB_MARK, mark, NULL);

  if (self->db->klass->loader->comment == NULL)
    return gst_row_fail (error, SETTINGS,
        "{input:%s}: this database has no comments on tables.\nLeave out {mark}.",
        self->db->name);
  return self->existing != NULL ||
      self->db->klass->loader->comment (self, text, cancellable, error);
}

gboolean
gst_row_db_load_needs_preparing (const GstRowDbLoad *self)
{
  return self->db->klass->loader->apply != NULL;
}

gboolean
gst_row_db_load_prepare (GstRowDbLoad *self, GCancellable *cancellable, GError **error)
{
  const GstRowDbLoader *loader = self->db->klass->loader;

  if (!self->is_prepared)
    self->is_prepared = gst_row_db_load_finish (self, cancellable, error) &&
        (loader->apply == NULL || loader->apply (self, cancellable, error));
  return self->is_prepared;
}

GstRowSchema *
gst_row_db_load_get_columns (const GstRowDbLoad *self)
{
  return self->columns;
}

GstRowDb *
gst_row_db_load_get_db (const GstRowDbLoad *self)
{
  return self->db;
}

guint64
gst_row_db_load_count_rows (const GstRowDbLoad *self)
{
  return self->n_rows;
}

void
gst_row_db_load_count_changes (
    const GstRowDbLoad *self, guint64 *n_updated, guint64 *n_added)
{
  *n_updated = self->n_updated;
  *n_added = self->n_added;
}

gboolean
gst_row_db_load_replaces (const GstRowDbLoad *self)
{
  return self->replaces;
}

gboolean
gst_row_db_load_commit (GstRowDbLoad *self, GCancellable *cancellable, GError **error)
{
  g_return_val_if_fail (!self->is_committed, FALSE);

  self->is_committed = gst_row_db_load_prepare (self, cancellable, error) &&
      self->db->klass->loader->commit (self, cancellable, error);
  return self->is_committed;
}

void
gst_row_db_load_free (GstRowDbLoad *self)
{
  self->db->klass->loader->clean_up (self);
  gst_row_db_unref (self->db);
  g_free (self->table.schema);
  g_free (self->table.name);
  g_free (self->staging.name);
  g_free (self->derived.name);
  g_clear_pointer (&self->old, gst_row_schema_unref);
  g_free (self->dependents);
  g_strfreev (self->key);
  gst_row_db_respeller_free (self->respeller);
  gst_row_schema_unref (self->columns);
  g_free (self);
}

gboolean
gst_row_db_format_rows (GstRowBatch *batch, GstRowBlock **out, GError **error)
{
  GstRowFormatter *formatter =
      gst_row_pgcopy_formatter_new (&(GstRowCsvOptions){ 0 }, error);
  g_autoptr (GstRowView) view = batch->view != NULL
      ? gst_row_view_ref (batch->view)
      : gst_row_view_new (batch->schema, 1, NULL);
  gboolean is_ok = formatter->set_view (formatter, view, out, error);

  for (guint row = 0; is_ok && row < batch->n_rows;)
    row += formatter->write (formatter, batch->records + (gsize) row * view->n_parts,
        batch->n_rows - row, out);
  formatter->free (formatter);
  return is_ok;
}

int
gst_row_db_load_compare_tables (gconstpointer one, gconstpointer other)
{
  return g_ascii_strcasecmp (((const GstRowDbLoad *) one)->table.name,
      ((const GstRowDbLoad *) other)->table.name);
}
