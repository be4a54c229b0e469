/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* sqljoin: has a database join two of its tables into a new one. It has no pads. */
#include "db/plan/derive.h"
#include "elements/join-properties.h"
#include "elements/sql/sql-target.h"
#include "stream/stored-columns.h"

G_DECLARE_FINAL_TYPE (GstRowSqlJoin, gst_row_sql_join, GST, ROW_SQL_JOIN, GstRowElement)

struct _GstRowSqlJoin {
  GstRowElement parent;
  GstRowSqlTargetOptions target;
  char *tables[2];
  GstRowJoinOptions join;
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
fill (GstRowElement *element, gpointer tables, GstRowDbLoad *load,
    GCancellable *cancellable, GError **error)
{
  GstRowJoinOptions settled =
      gst_row_element_settle_join_options (element, &GST_ROW_SQL_JOIN (element)->join);

  return gst_row_db_load_join (load, (GstRowDbTable **) ((GPtrArray *) tables)->pdata,
      g_object_get_data (G_OBJECT (element), GST_ROW_STORED_COLUMNS_KEY), &settled,
      gst_row_element_get_warnings (element), cancellable, error);
}

static GstRowTarget *
open_target (GstRowElement *element, GError **error)
{
  GstRowSqlJoin *self = GST_ROW_SQL_JOIN (element);
  g_autoptr (GPtrArray) tables =
      g_ptr_array_new_with_free_func ((GDestroyNotify) gst_row_db_table_free);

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
  return gst_row_sql_target_new (element, &self->target, GST_ROW_IF_EXISTS_FAIL,
      (GstRowSqlFiller){
          fill, g_steal_pointer (&tables), (GDestroyNotify) g_ptr_array_unref },
      error);
}

static void
gst_row_sql_join_class_init (GstRowSqlJoinClass *sql_class)
{
  GstRowElementClass *klass = GST_ROW_ELEMENT_CLASS (sql_class);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "SQL join",
      "Generic/Database", "Has a database join two of its tables into a new one",
      GST_ROW_AUTHOR);
  gst_row_element_class_add_options (klass, options, 0);
  gst_row_element_class_add_options (
      klass, gst_row_join_options, G_STRUCT_OFFSET (GstRowSqlJoin, join));
  gst_row_element_class_add_options (
      klass, gst_row_key_options, G_STRUCT_OFFSET (GstRowSqlJoin, join.key));
  gst_row_element_class_add_sql_target_options (
      klass, G_STRUCT_OFFSET (GstRowSqlJoin, target));
  klass->open_target = open_target;
}

static void
gst_row_sql_join_init (GstRowSqlJoin *self)
{
}
