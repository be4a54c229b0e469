/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* sqljoin: has a database join two of its tables into a third. It has no pads. */
#include "db/plan/derive.h"
#include "elements/join-properties.h"
#include "elements/pushdown.h"
#include "elements/sql/sql-target.h"
#include "pads/job-inputs.h"
#include "stream/stored-columns.h"

#define PROP_ROWS_WRITTEN (GST_ROW_SQL_TARGET_LAST_ID + 1)

G_DECLARE_FINAL_TYPE (GstRowSqlJoin, gst_row_sql_join, GST, ROW_SQL_JOIN, GstRowElement)

struct _GstRowSqlJoin {
  GstRowElement parent;
  GstRowSqlTargetOptions target;
  char *tables[2];
  GstRowJoinOptions join;
  guint64 n_written; /* object lock */
};

G_DEFINE_FINAL_TYPE (GstRowSqlJoin, gst_row_sql_join, GST_TYPE_ROW_ELEMENT)
GST_ELEMENT_REGISTER_DEFINE (
    sqljoin, "sqljoin", GST_RANK_NONE, gst_row_sql_join_get_type ());

static const GstRowOption options[] = {
  GST_ROW_OPTION_STRING ("left", GstRowSqlJoin, tables[GST_ROW_LEFT], NULL,
      "The left table, as name or schema.name"),
  GST_ROW_OPTION_STRING ("right", GstRowSqlJoin, tables[GST_ROW_RIGHT], NULL,
      "The right table, as name or schema.name"),
  { NULL },
};

static gboolean
check_allowed (GstRowElement *element, const GstRowOption *table, GError **error)
{
  for (const GstRowOption *option = table; option->name != NULL; option++)
    if (!gst_row_pushdown_allows ("hashjoin", GST_ELEMENT (element), option->name))
      return gst_row_fail (error, UNSUPPORTED,
          "the database cannot give the exact result with {%s}.\n"
          "Read the tables with {element:sqlsrc}, and combine them in the pipeline.",
          option->name);
  return TRUE;
}

/* Tells the job what sqlsrc would, by which it decides whether an empty result may
 * replace a table. */
static gboolean
add_inputs (GstRowSqlJoin *self, GstRowDb *db, GstRowDbTable *const tables[2],
    GCancellable *cancellable, GError **error)
{
  for (GstRowSide side = GST_ROW_LEFT; side <= GST_ROW_RIGHT; side++) {
    g_autofree char *identity =
        gst_row_sql_identify_table (self->target.sql.uri, tables[side]);
    GstRowInput *input = gst_row_job_add_input (
        gst_row_element_get_job (&self->parent), self, tables[side]->name, side);
    gboolean has_rows;

    if (!gst_row_db_has_rows (db, tables[side], &has_rows, cancellable, error))
      return FALSE;
    gst_row_input_set (input, GST_ROW_FACT_TABLE, identity);
    gst_row_input_set (input, GST_ROW_FACT_LACKS_ROWS, has_rows ? NULL : "");
  }
  return TRUE;
}

static gboolean
fill (GstRowElement *element, gpointer data, GstRowDbLoad *load,
    GCancellable *cancellable, GError **error)
{
  GstRowSqlJoin *self = GST_ROW_SQL_JOIN (element);
  GstRowDbTable **tables = (GstRowDbTable **) ((GPtrArray *) data)->pdata;
  GstRowJoinOptions settled = gst_row_element_settle_join_options (element, &self->join);

  if ((gst_row_db_load_replaces (load) &&
          !add_inputs (
              self, gst_row_db_load_get_db (load), tables, cancellable, error)) ||
      !gst_row_db_load_join (load, tables,
          g_object_get_data (G_OBJECT (element), GST_ROW_STORED_COLUMNS_KEY), &settled,
          gst_row_element_get_warnings (element), cancellable, error))
    return FALSE;
  GST_OBJECT_LOCK (self);
  self->n_written = gst_row_db_load_count_rows (load);
  GST_OBJECT_UNLOCK (self);
  return TRUE;
}

static GstRowTarget *
open_target (GstRowElement *element, GError **error)
{
  GstRowSqlJoin *self = GST_ROW_SQL_JOIN (element);
  g_autoptr (GPtrArray) tables =
      g_ptr_array_new_with_free_func ((GDestroyNotify) gst_row_db_table_free);

  if (!check_allowed (element, gst_row_join_options, error) ||
      !check_allowed (element, gst_row_key_options, error))
    return NULL;
  for (GstRowSide side = GST_ROW_LEFT; side <= GST_ROW_RIGHT; side++) {
    GstRowDbTable *table;

    if (self->tables[side] == NULL) {
      gst_row_set_error (error, SETTINGS, "The join lacks a table.\nSet {%s}.",
          gst_row_side_name (side));
      return NULL;
    }
    if ((table = gst_row_db_table_parse (self->tables[side], error)) == NULL)
      return NULL;
    g_ptr_array_add (tables, table);
  }
  return gst_row_sql_target_new (element, &self->target,
      (GstRowSqlFiller){
          fill, g_steal_pointer (&tables), (GDestroyNotify) g_ptr_array_unref },
      error);
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  if (id != PROP_ROWS_WRITTEN) {
    gst_row_sql_target_get_property (object, id, value, pspec);
    return;
  }
  GST_OBJECT_LOCK (object);
  g_value_set_uint64 (value, GST_ROW_SQL_JOIN (object)->n_written);
  GST_OBJECT_UNLOCK (object);
}

static void
gst_row_sql_join_class_init (GstRowSqlJoinClass *sql_class)
{
  GstRowElementClass *klass = GST_ROW_ELEMENT_CLASS (sql_class);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "SQL join",
      "Generic/Database", "Has a database join two of its tables into a third",
      GST_ROW_AUTHOR);
  gst_row_element_class_add_options (klass, options, 0);
  gst_row_element_class_add_options (
      klass, gst_row_join_options, G_STRUCT_OFFSET (GstRowSqlJoin, join));
  gst_row_element_class_add_options (
      klass, gst_row_key_options, G_STRUCT_OFFSET (GstRowSqlJoin, join.key));
  gst_row_element_class_add_sql_target_options (
      klass, G_STRUCT_OFFSET (GstRowSqlJoin, target));
  gst_row_element_class_add_if_exists_options (
      klass, G_STRUCT_OFFSET (GstRowSqlJoin, target));
  klass->open_target = open_target;

  G_OBJECT_CLASS (klass)->get_property = get_property;
  g_object_class_install_property (G_OBJECT_CLASS (klass), PROP_ROWS_WRITTEN,
      g_param_spec_uint64 ("rows-written", "Rows written",
          "The rows of the latest result", 0, G_MAXUINT64, 0,
          G_PARAM_READABLE | G_PARAM_STATIC_STRINGS));
}

static void
gst_row_sql_join_init (GstRowSqlJoin *self)
{
}
