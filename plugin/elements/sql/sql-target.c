/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "elements/sql/sql-target.h"

#include "pads/blanks-option.h"
#include "pads/input-watch.h"
#include "stream/stored-columns.h"

static GType gst_row_if_exists_get_type (void);

G_DEFINE_ENUM_TYPE (GstRowIfExists, gst_row_if_exists,
    GST_ROW_ENUM_VALUE (GST_ROW_IF_EXISTS_FAIL, "fail", "End with an error"),
    GST_ROW_ENUM_VALUE (GST_ROW_IF_EXISTS_APPEND, "append", "Add the rows to the table"),
    GST_ROW_ENUM_VALUE (GST_ROW_IF_EXISTS_REPLACE, "replace", "Replace the table"),
    GST_ROW_ENUM_VALUE (GST_ROW_IF_EXISTS_UPSERT, "upsert",
        "Update the rows that have the same key, and add the others"))

static const GstRowOption if_exists_options[] = {
  GST_ROW_OPTION_ENUM ("if-exists", GstRowSqlTargetOptions, load.if_exists,
      gst_row_if_exists_get_type, GST_ROW_IF_EXISTS_FAIL,
      "What to do if the table exists"),
  GST_ROW_OPTION_STRING ("output-key", GstRowSqlTargetOptions, load.key, NULL,
      "The columns that identify a row in an upsert; unset: the table's primary key"),
  GST_ROW_OPTION_ENUM ("blanks", GstRowSqlTargetOptions, load.blanks,
      gst_row_blanks_get_type, GST_ROW_BLANKS_KEEP,
      "What an empty cell does to the old value in an upsert"),
  { NULL },
};

static const struct {
  const char *name, *nick, *blurb;
} counts[] = {
  { "rows-updated", "Rows updated", "The table's rows that the latest upsert updated" },
  { "rows-added", "Rows added", "The rows that the latest upsert added to the table" },
};

void
gst_row_sql_target_get_property (
    GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  if (id == GST_ROW_OPTION_ID)
    gst_row_sql_get_option (object, id, value, pspec);
  else
    g_value_set_uint64 (
        value, GPOINTER_TO_SIZE (g_object_get_data (object, pspec->name)));
}

static void
keep_counts (GstRowElement *element, const GstRowDbLoad *load)
{
  guint64 values[G_N_ELEMENTS (counts)];

  gst_row_db_load_count_changes (load, &values[0], &values[1]);
  for (guint i = 0; i < G_N_ELEMENTS (counts); i++)
    g_object_set_data (G_OBJECT (element), counts[i].name, GSIZE_TO_POINTER (values[i]));
}

void
gst_row_element_class_add_if_exists_options (GstRowElementClass *klass, gsize offset)
{
  gst_row_element_class_add_options (klass, if_exists_options, offset);
  gst_row_element_class_add_options (klass, gst_row_empty_output_options,
      offset + G_STRUCT_OFFSET (GstRowSqlTargetOptions, allow_empty));
  G_OBJECT_CLASS (klass)->get_property = gst_row_sql_target_get_property;
  for (guint i = 0; i < G_N_ELEMENTS (counts); i++)
    g_object_class_install_property (G_OBJECT_CLASS (klass),
        GST_ROW_SQL_TARGET_COUNT_ID + i,
        g_param_spec_uint64 (counts[i].name, counts[i].nick, counts[i].blurb, 0,
            G_MAXUINT64, 0, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS));
}

static const GstRowOption mark_options[] = {
  GST_ROW_OPTION_STRING ("mark", GstRowSqlTargetOptions, mark, NULL,
      "A text for the comment of a new table, by which sqlregistry knows it"),
  { NULL },
};

void
gst_row_element_class_add_sql_target_options (GstRowElementClass *klass, gsize offset)
{
  gst_row_element_class_add_options (klass, mark_options, offset);
  gst_row_element_class_add_sql_options (
      klass, offset + G_STRUCT_OFFSET (GstRowSqlTargetOptions, sql));
}

typedef struct {
  GstRowTarget parent;
  GstRowElement *element;
  const char *mark;
  GstRowDbLoadOptions options;
  GstRowSqlFiller filler;
  char *uri;
  char *identity;
  GstRowDbTable *table;
  GstRowDbLoad *load;        /* between writing and committing */
  GCancellable *cancellable; /* of the writing, or NULL */
} Target;

static gboolean
target_prepare (GstRowTarget *target, GError **error)
{
  Target *self = (Target *) target;

  if (!gst_row_db_load_prepare (self->load, self->cancellable, error))
    return FALSE;
  keep_counts (self->element, self->load);
  return TRUE;
}

static gboolean
target_write (GstRowTarget *target, GCancellable *cancellable, GError **error)
{
  Target *self = (Target *) target;
  g_autoptr (GstRowDb) db = gst_row_sql_connect (
      GST_ELEMENT (self->element), self->uri, TRUE, cancellable, error);
  g_autoptr (GstRowDbLoad) load = db != NULL
      ? gst_row_db_load_begin (db, self->table, &self->options, cancellable, error)
      : NULL;

  if (load == NULL ||
      !self->filler.fill (self->element, self->filler.data, load, cancellable, error) ||
      !gst_row_db_load_finish (load, cancellable, error) ||
      (self->mark != NULL &&
          !gst_row_db_load_mark (load, self->mark, cancellable, error)))
    return FALSE;
  g_object_set_data_full (G_OBJECT (self->element), GST_ROW_WRITTEN_COLUMNS_KEY,
      gst_row_schema_ref (gst_row_db_load_get_columns (load)),
      (GDestroyNotify) gst_row_schema_unref);
  keep_counts (self->element, load);
  g_set_object (&self->cancellable, cancellable);
  target->prepare = gst_row_db_load_needs_preparing (load) ? target_prepare : NULL;
  target->replaced = gst_row_db_load_replaces (load) ? self->table->name : NULL;
  target->lacks_rows = gst_row_db_load_count_rows (load) == 0;
  self->load = g_steal_pointer (&load);
  return TRUE;
}

static gboolean
target_commit (GstRowTarget *target, GError **error)
{
  g_autoptr (GstRowDbLoad) load = g_steal_pointer (&((Target *) target)->load);

  return gst_row_db_load_commit (load, NULL, error);
}

static void
target_free (GstRowTarget *target)
{
  Target *self = (Target *) target;

  g_clear_pointer (&self->load, gst_row_db_load_free);
  g_clear_object (&self->cancellable);
  self->filler.free_data (self->filler.data);
  g_clear_pointer (&self->table, gst_row_db_table_free);
  g_free (self->uri);
  g_free (self->identity);
  g_free (self);
}

GstRowTarget *
gst_row_sql_target_new (GstRowElement *element, const GstRowSqlTargetOptions *options,
    GstRowSqlFiller filler, GError **error)
{
  g_autoptr (GstObject) top = gst_row_find_top (GST_ELEMENT (element));
  Target *self = g_new (Target, 1);

  *self = (Target){ { target_write, NULL, target_commit, target_free }, element,
    options->mark, options->load, filler };
  self->options.warnings = gst_row_element_get_warnings (element);
  self->options.run = top;
  if (gst_row_sql_options_settle (&options->sql, &self->uri, &self->table, error)) {
    if (self->table != NULL) {
      self->parent.table = self->identity =
          gst_row_sql_identify_table (self->uri, self->table);
      self->parent.may_be_empty = options->allow_empty;
      return &self->parent;
    }
    gst_row_set_error (error, SETTINGS, "No table is named to write to.\nSet {table}.");
  }
  target_free (&self->parent);
  return NULL;
}
