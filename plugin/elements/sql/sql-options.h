/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the elements of the SQL plugin share. */
#pragma once

#include "elements/elements.h"
#include "elements/sql/sql-context.h"

GST_ELEMENT_REGISTER_DECLARE (sqlconcat);
GST_ELEMENT_REGISTER_DECLARE (sqljoin);
GST_ELEMENT_REGISTER_DECLARE (sqlregistry);
GST_ELEMENT_REGISTER_DECLARE (sqlselect);
GST_ELEMENT_REGISTER_DECLARE (sqlsink);
GST_ELEMENT_REGISTER_DECLARE (sqlsrc);

typedef struct {
  char *uri;
  char *table;
} GstRowSqlOptions;

/* Adds the properties, whose struct lies at @offset. The uri reads back without its
 * secrets, since tools print properties. Call it after adding other options. The class
 * then also takes the context of sql-context.h. */
void gst_row_element_class_add_sql_options (GstRowElementClass *klass, gsize offset);

/* In place of gst_row_element_get_option(), for such a class. */
void gst_row_sql_get_option (GObject *object, guint id, GValue *value, GParamSpec *pspec);

/* Sets *@uri, and *@table if table=... or a #table in the URI names one. */
gboolean gst_row_sql_options_settle (
    const GstRowSqlOptions *self, char **uri, GstRowDbTable **table, GError **error);

/* The text by which a job knows that an input and an output may be one table. Without a
 * @table, as for a query, it is a pattern for any. */
char *gst_row_sql_identify_table (const char *uri, const GstRowDbTable *table);
