/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* sqlregistry: lists, records and drops the tables that an application keeps in a schema.
 */
#include "db/registry.h"
#include "elements/sql/sql-options.h"

G_DECLARE_FINAL_TYPE (
    GstRowSqlRegistry, gst_row_sql_registry, GST, ROW_SQL_REGISTRY, GstRowElement)

typedef enum {
  ACTION_LIST,
  ACTION_CREATE,
  ACTION_ADD,
  ACTION_DROP,
} Action;

struct _GstRowSqlRegistry {
  GstRowElement parent;
  GstRowSqlOptions sql;
  Action action;
  GstRowRegistryEntry entry;
};

G_DEFINE_FINAL_TYPE (GstRowSqlRegistry, gst_row_sql_registry, GST_TYPE_ROW_ELEMENT)
GST_ELEMENT_REGISTER_DEFINE (
    sqlregistry, "sqlregistry", GST_RANK_NONE, gst_row_sql_registry_get_type ());

static GType gst_row_registry_action_get_type (void);

G_DEFINE_ENUM_TYPE (GstRowRegistryAction, gst_row_registry_action,
    GST_ROW_ENUM_VALUE (ACTION_LIST, "list", "List the datasets"),
    GST_ROW_ENUM_VALUE (ACTION_CREATE, "create", "Create the registry"),
    GST_ROW_ENUM_VALUE (ACTION_ADD, "add", "Add a dataset"),
    GST_ROW_ENUM_VALUE (ACTION_DROP, "drop", "Drop a dataset"))

static const GstRowOption options[] = {
  GST_ROW_OPTION_STRING ("schema", GstRowSqlRegistry, entry.schema, "rowjoin_datasets",
      "The schema that has the registry and its tables; on ClickHouse, the database"),
  GST_ROW_OPTION_ENUM ("action", GstRowSqlRegistry, action,
      gst_row_registry_action_get_type, ACTION_LIST,
      "List the schema's tables, create the registry, add a table to it, or drop one"),
  GST_ROW_OPTION_STRING ("mark", GstRowSqlRegistry, entry.mark, NULL,
      "The mark that the table was made with; one without it is never dropped"),
  GST_ROW_OPTION_STRING (
      "note", GstRowSqlRegistry, entry.note, NULL, "A text to record with the table"),
  { NULL },
};

typedef struct {
  GstRowStream parent;
  GstElement *element;
  Action action;
  GstRowRegistryEntry entry;
  char *uri;
  GstRowDbTable *table;
  gboolean is_done;
} Request;

static GstRowBatch *
request_next (
    GstRowStream *stream, guint max_rows, GCancellable *cancellable, GError **error)
{
  static gboolean (*const changes[]) (
      GstRowDb *, const GstRowRegistryEntry *, GCancellable *, GError **) = {
    [ACTION_CREATE] = gst_row_registry_create,
    [ACTION_ADD] = gst_row_registry_add,
    [ACTION_DROP] = gst_row_registry_drop,
  };
  Request *self = (Request *) stream;
  g_autoptr (GstRowDb) db = NULL;

  if (self->is_done ||
      !(db = gst_row_sql_connect (self->element, self->uri, TRUE, cancellable, error)) ||
      !gst_row_registry_check (db, error))
    return NULL;
  self->is_done = TRUE;
  if (self->action == ACTION_LIST)
    return gst_row_registry_list (db, self->entry.schema, cancellable, error);
  changes[self->action](db, &self->entry, cancellable, error);
  return NULL;
}

static void
request_clear (GstRowStream *stream)
{
  Request *self = (Request *) stream;

  g_free (self->uri);
  g_clear_pointer (&self->table, gst_row_db_table_free);
}

static gboolean
check_request (Request *self, GError **error)
{
  if (self->entry.schema == NULL)
    return gst_row_fail (error, SETTINGS, "The registry has no schema.\nSet {schema}.");
  if (self->action < ACTION_ADD)
    return TRUE;
  if (self->table == NULL || self->table->schema != NULL || self->entry.mark == NULL)
    return gst_row_fail (error, SETTINGS,
        "It is unclear which table is meant.\nSet {mark}, and {table} without a schema.");
  self->entry.name = self->table->name;
  return TRUE;
}

static GstRowStream *
open_rows (GstRowElement *element, GError **error)
{
  static const GstRowStreamClass klass = { request_next, NULL, request_clear };
  GstRowSqlRegistry *self = GST_ROW_SQL_REGISTRY (element);
  g_autoptr (GstRowStream) stream = gst_row_stream_new (&klass, sizeof (Request));
  Request *request = (Request *) stream;

  request->element = GST_ELEMENT (element);
  request->action = self->action;
  request->entry = self->entry;
  if (!gst_row_sql_options_settle (&self->sql, &request->uri, &request->table, error) ||
      !check_request (request, error))
    return NULL;
  return g_steal_pointer (&stream);
}

static void
gst_row_sql_registry_class_init (GstRowSqlRegistryClass *sql_class)
{
  GstRowElementClass *klass = GST_ROW_ELEMENT_CLASS (sql_class);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "SQL registry",
      "Source/Database/Rows", "Lists, records and drops the tables of a schema",
      GST_ROW_AUTHOR);
  gst_row_element_class_add_pad (klass, "src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_ROW_CAPS);
  gst_row_element_class_add_options (klass, options, 0);
  gst_row_element_class_add_sql_options (klass, G_STRUCT_OFFSET (GstRowSqlRegistry, sql));
  klass->open_rows = open_rows;
}

static void
gst_row_sql_registry_init (GstRowSqlRegistry *self)
{
}
