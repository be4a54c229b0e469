/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The table that an element writes, which changes only if the run succeeds. */
#pragma once

#include "elements/sql/sql-options.h"

typedef struct {
  GstRowSqlOptions sql;
  char *mark;
  GstRowIfExists if_exists;
  gboolean allow_empty;
} GstRowSqlTargetOptions;

/* For an element that can write to a table that exists: if-exists and allow-empty. */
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
