/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The table that an element writes, which changes only if the run succeeds. */
#pragma once

#include "elements/sql/sql-options.h"

typedef struct {
  GstRowSqlOptions sql;
  char *mark;
  gboolean allow_empty; /* a property only of sqlsink */
} GstRowSqlTargetOptions;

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
    const GstRowSqlTargetOptions *options, GstRowIfExists if_exists,
    GstRowSqlFiller filler, GError **error);
