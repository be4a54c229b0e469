/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A join's output columns, from overlap, the suffixes, select and indicator. */
#pragma once

#include "base/warning.h"
#include "ops/join/join-options.h"
#include "stream/stream.h"

/* A join's row has the left record, the right one and, only with an indicator or a
 * score, a third with their cells. Semi and anti joins have padding for the other side.
 * Cells that select computes come last. */
#define GST_ROW_INDICATOR_PART 2
#define GST_ROW_SCORE_CELL 1

typedef struct _GstRowJoinColumns GstRowJoinColumns;

/* @key_names are those of gst_row_join_options_check(). Copies what it keeps. */
GstRowJoinColumns *gst_row_join_columns_new (const GstRowJoinOptions *options,
    GStrv key_names[2], GstRowWarnings warnings, GError **error);
void gst_row_join_columns_free (GstRowJoinColumns *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstRowJoinColumns, gst_row_join_columns_free)

/* A new view for the sides' schemas. A schema is NULL if its side ended without any
 * batch. When called again with schemas that have grown, earlier columns keep their names
 * and places. @inputs name the sides in errors. */
GstRowView *gst_row_join_columns_make_view (GstRowJoinColumns *self,
    GstRowSchema *const schemas[2], const char *const inputs[2], GError **error);

/* Sets the element of @is_read for each column of @side that the latest view shows or
 * computes with. */
void gst_row_join_columns_mark_read (
    const GstRowJoinColumns *self, GstRowSide side, gboolean *is_read);

/* Takes @join, which owns @self and whose views lack the computed cells, and adds those.
 */
GstRowStream *gst_row_join_columns_compute (GstRowJoinColumns *self, GstRowStream *join);

/* For each batch of a side. */
void gst_row_join_columns_search (
    GstRowJoinColumns *self, GstRowSide side, const GstRowBatch *batch);

/* Once a side has been read to its end, and a view made for its last schema: fails if a
 * selected column or field never appeared. */
gboolean gst_row_join_columns_finish (
    GstRowJoinColumns *self, GstRowSide side, GError **error);
