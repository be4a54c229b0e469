/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The table that an element writes, which changes only if the run succeeds. */
#pragma once

#include "elements/sql/sql-options.h"

typedef struct {
  GstRowSqlOptions sql;
  char *mark;
  GstRowDbLoadOptions load;
  gboolean allow_empty;
} GstRowSqlTargetOptions;

/* The ids of rows-updated and rows-added. An element's own follow. */
#define GST_ROW_SQL_TARGET_COUNT_ID (GST_ROW_OPTION_ID + 1)
#define GST_ROW_SQL_TARGET_LAST_ID (GST_ROW_SQL_TARGET_COUNT_ID + 1)

void gst_row_sql_target_get_property (
    GObject *object, guint id, GValue *value, GParamSpec *pspec);

/* For an element that can write to a table that exists: if-exists, allow-empty, and the
 * settings and counts of an upsert. Call it after the next. */
void gst_row_element_class_add_if_exists_options (
    GstRowElementClass *klass, gsize offset);

/* As gst_row_element_class_add_sql_options(). */
void gst_row_element_class_add_sql_target_options (
    GstRowElementClass *klass, gsize offset);

/* Where the table's rows come from. */
typedef struct {
  gboolean (*fill) (GstRowElement *element, gpointer data, GstRowDbLoad *load,
      GCancellable *cancellable, GError **error);
  gpointer data;
  GDestroyNotify free_data;
} GstRowSqlFiller;

/* Takes the filler's data, also when it fails. */
GstRowTarget *gst_row_sql_target_new (GstRowElement *element,
    const GstRowSqlTargetOptions *options, GstRowSqlFiller filler, GError **error);
