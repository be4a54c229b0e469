/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* sqlselect: has a database copy some rows and columns of a table into a new one. It has
 * no pads. */
#include "db/plan/derive.h"
#include "elements/join-properties.h"
#include "elements/sql/sql-target.h"
#include "stream/stored-columns.h"

G_DECLARE_FINAL_TYPE (
    GstRowSqlSelect, gst_row_sql_select, GST, ROW_SQL_SELECT, GstRowElement)

struct _GstRowSqlSelect {
  GstRowElement parent;
  GstRowSqlTargetOptions target;
  char *input;
  GstRowSelectOptions select;
};

G_DEFINE_FINAL_TYPE (GstRowSqlSelect, gst_row_sql_select, GST_TYPE_ROW_ELEMENT)
GST_ELEMENT_REGISTER_DEFINE (
    sqlselect, "sqlselect", GST_RANK_NONE, gst_row_sql_select_get_type ());

static const GstRowOption options[] = {
  GST_ROW_OPTION_STRING (
      "input", GstRowSqlSelect, input, NULL, "The table to read, as name or schema.name"),
  { NULL },
};

static gboolean
fill (GstRowElement *element, gpointer table, GstRowDbLoad *load,
    GCancellable *cancellable, GError **error)
{
  return gst_row_db_load_select (load, table,
      g_object_get_data (G_OBJECT (element), GST_ROW_STORED_COLUMNS_KEY),
      &GST_ROW_SQL_SELECT (element)->select, cancellable, error);
}

static GstRowTarget *
open_target (GstRowElement *element, GError **error)
{
  GstRowSqlSelect *self = GST_ROW_SQL_SELECT (element);
  GstRowDbTable *table;

  if (self->input == NULL) {
    gst_row_set_error (error, SETTINGS, "There is no table to read.\nSet {input}.");
    return NULL;
  }
  if ((table = gst_row_db_table_parse (self->input, error)) == NULL)
    return NULL;
  return gst_row_sql_target_new (element, &self->target,
      (GstRowSqlFiller){ fill, table, (GDestroyNotify) gst_row_db_table_free }, error);
}

static void
gst_row_sql_select_class_init (GstRowSqlSelectClass *sql_class)
{
  GstRowElementClass *klass = GST_ROW_ELEMENT_CLASS (sql_class);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "SQL selector",
      "Generic/Database", "Has a database filter a table and pick its columns",
      GST_ROW_AUTHOR);
  gst_row_element_class_add_options (klass, options, 0);
  gst_row_element_class_add_options (
      klass, gst_row_select_options, G_STRUCT_OFFSET (GstRowSqlSelect, select));
  gst_row_element_class_add_options (klass, gst_row_notation_options,
      G_STRUCT_OFFSET (GstRowSqlSelect, select.notation));
  gst_row_element_class_add_sql_target_options (
      klass, G_STRUCT_OFFSET (GstRowSqlSelect, target));
  klass->open_target = open_target;
}

static void
gst_row_sql_select_init (GstRowSqlSelect *self)
{
}
