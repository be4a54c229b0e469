/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The columns of a Parquet file. DuckDB renames some, and rounds others without a word,
 * so what it says is set against the file's own schema. */
#pragma once

#include "base/warning.h"
#include "formats/parquet/parquet-session.h"
#include "row/schema.h"

/* A column, or a part of a nested one. A list has one child, and a map has a struct of a
 * key and a value. */
typedef struct {
  char *name; /* in a struct */
  DuckTypeId type;
  DuckTypeId storage; /* differs for a decimal */
  guint scale;
  gboolean is_json;
  gboolean has_zone;
  gboolean is_time; /* of day, though it is labelled as a timestamp */
  GPtrArray *children;
} GstRowParquetField;

typedef struct {
  GstRowSchema *schema;
  GPtrArray *fields;
  guint64 n_rows;

  /* A FALSE for each column with nanoseconds: see parquet-footer.h. */
  GArray *new_labels;
  gboolean needs_new_labels;

  /*< private >*/
  const char *input;
  GPtrArray *elements;
  GArray *tops; /* the element of each column */
} GstRowParquetFields;

/* Reads the file's own schema. Clear @self also after a failure. */
gboolean gst_row_parquet_fields_inspect (GstRowParquetFields *self,
    GstRowParquetSession *session, int fd, const char *input,
    const GstRowWarnings *warnings, GError **error);

/* Starts the query for the rows of @fd, which has the new labels if it needs them, and
 * makes the schema and the fields. @names, if not NULL, replace the file's. */
gboolean gst_row_parquet_fields_select (GstRowParquetFields *self,
    GstRowParquetSession *session, int fd, GStrv names, GError **error);

void gst_row_parquet_fields_clear (GstRowParquetFields *self);
