/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Gathers a stream's rows into row groups of typed columns. */
#pragma once

#include "formats/format.h"
#include "formats/output-header.h"
#include "formats/parquet/parquet-column.h"

typedef struct {
  GstRowStream *rows;
  GstRowSchema *schema; /* NULL until it has started */
  GstRowParquetColumn *columns;
  guint group_size; /* in rows */

  /*< private >*/
  GstRowOutputHeader header;
  GstRowView *view; /* of the latest batch */
  gboolean is_flat; /* that view was made here */
  GQueue portions;  /* read, and not yet wholly in a group */
  guint64 n_rows;
  GstRowBlock *scratch;
} GstRowParquetGroups;

/* Takes @rows. Clear @self also after a failure. */
gboolean gst_row_parquet_groups_init (GstRowParquetGroups *self, GstRowStream *rows,
    const GstRowWriteOptions *options, GError **error);
void gst_row_parquet_groups_clear (GstRowParquetGroups *self);

/* Reads the first rows, which settle the columns and the size of a group. */
gboolean gst_row_parquet_groups_start (
    GstRowParquetGroups *self, GCancellable *cancellable, GError **error);

/* Puts the next group into the columns. At the end they have no rows. */
gboolean gst_row_parquet_groups_fill (
    GstRowParquetGroups *self, GCancellable *cancellable, GError **error);
