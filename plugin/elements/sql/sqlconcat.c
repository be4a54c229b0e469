/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* sqlconcat: has a database concatenate its tables into a new one. It has no pads. */
#include "db/plan/derive.h"
#include "elements/join-properties.h"
#include "elements/sql/sql-target.h"
#include "stream/stored-columns.h"

G_DECLARE_FINAL_TYPE (
    GstRowSqlConcat, gst_row_sql_concat, GST, ROW_SQL_CONCAT, GstRowElement)

struct _GstRowSqlConcat {
  GstRowElement parent;
  GstRowSqlTargetOptions target;
  char *inputs;
  GstRowConcatOptions concat;
};

G_DEFINE_FINAL_TYPE (GstRowSqlConcat, gst_row_sql_concat, GST_TYPE_ROW_ELEMENT)
GST_ELEMENT_REGISTER_DEFINE (
    sqlconcat, "sqlconcat", GST_RANK_NONE, gst_row_sql_concat_get_type ());

static const GstRowOption options[] = {
  GST_ROW_OPTION_STRING ("inputs", GstRowSqlConcat, inputs, NULL,
      "The tables, comma-separated, each as name or schema.name"),
  { NULL },
};

static gboolean
fill (GstRowElement *element, gpointer tables, GstRowDbLoad *load,
    GCancellable *cancellable, GError **error)
{
  return gst_row_db_load_concat (load, tables,
      g_object_get_data (G_OBJECT (element), GST_ROW_STORED_COLUMNS_KEY),
      &GST_ROW_SQL_CONCAT (element)->concat, cancellable, error);
}

static GstRowTarget *
open_target (GstRowElement *element, GError **error)
{
  GstRowSqlConcat *self = GST_ROW_SQL_CONCAT (element);
  /* At the commas outside of backticks. */
  g_auto (GStrv) names = g_regex_split_simple ("`[^`]*`(*SKIP)(*FAIL)|,",
      self->inputs != NULL ? self->inputs : "", G_REGEX_RAW, 0);
  g_autoptr (GPtrArray) tables =
      g_ptr_array_new_with_free_func ((GDestroyNotify) gst_row_db_table_free);

  for (GStrv name = names; *name != NULL; name++) {
    GstRowDbTable *table = gst_row_db_table_parse (*name, error);

    if (table == NULL)
      return NULL;
    g_ptr_array_add (tables, table);
  }
  return gst_row_sql_target_new (element, &self->target,
      (GstRowSqlFiller){
          fill, g_steal_pointer (&tables), (GDestroyNotify) g_ptr_array_unref },
      error);
}

static void
gst_row_sql_concat_class_init (GstRowSqlConcatClass *sql_class)
{
  GstRowElementClass *klass = GST_ROW_ELEMENT_CLASS (sql_class);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "SQL concatenator",
      "Generic/Database", "Has a database stack its tables, or lay them side by side",
      GST_ROW_AUTHOR);
  gst_row_element_class_add_options (klass, options, 0);
  gst_row_element_class_add_options (
      klass, gst_row_concat_options, G_STRUCT_OFFSET (GstRowSqlConcat, concat));
  gst_row_element_class_add_sql_target_options (
      klass, G_STRUCT_OFFSET (GstRowSqlConcat, target));
  klass->open_target = open_target;
}

static void
gst_row_sql_concat_init (GstRowSqlConcat *self)
{
}
