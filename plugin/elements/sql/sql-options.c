/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "elements/sql/sql-options.h"

#include "base/database-uri.h"

static const GstRowOption options[] = {
  GST_ROW_OPTION_STRING ("uri", GstRowSqlOptions, uri, NULL,
      "The database: postgresql://user@host:5432/db, duckdb:FILE, sqlite:FILE or "
      "clickhouse://user@host:8123/db; reads back without its secrets"),
  GST_ROW_OPTION_STRING ("table", GstRowSqlOptions, table, NULL,
      "The table, as name or schema.name; backticks quote an odd name"),
  { NULL },
};

void
gst_row_sql_get_option (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  gst_row_element_get_option (object, id, value, pspec);
  if (g_str_equal (pspec->name, "uri") && g_value_get_string (value) != NULL)
    g_value_take_string (value, gst_row_database_uri_redact (g_value_get_string (value)));
}

void
gst_row_element_class_add_sql_options (GstRowElementClass *klass, gsize offset)
{
  gst_row_element_class_add_options (klass, options, offset);
  G_OBJECT_CLASS (klass)->get_property = gst_row_sql_get_option;
  GST_ELEMENT_CLASS (klass)->set_context = gst_row_sql_set_context;
}

gboolean
gst_row_sql_options_settle (
    const GstRowSqlOptions *self, char **uri, GstRowDbTable **table, GError **error)
{
  g_autofree char *in_uri = NULL;
  const char *name;

  if (self->uri == NULL)
    return gst_row_fail (error, SETTINGS,
        "No database is named.\nSet {uri}, as in uri=postgresql://user@host/db.");

  *uri = gst_row_database_uri_split (self->uri, &in_uri);
  if (in_uri != NULL && self->table != NULL)
    return gst_row_fail (
        error, SETTINGS, "Both {uri} and {table} name a table.\nLeave out one.");
  name = in_uri != NULL ? in_uri : self->table;
  return name == NULL || (*table = gst_row_db_table_parse (name, error)) != NULL;
}

/* A server and a schema have many spellings, and PostgreSQL has two schemes. So only the
 * scheme's start and the table's name count: a mistake then costs a flag, not rows. */
char *
gst_row_sql_identify_table (const char *uri, const GstRowDbTable *table)
{
  g_autofree char *name = g_utf8_casefold (table != NULL ? table->name : "*", -1);

  return g_strdup_printf ("%.6s %s", uri, name);
}
