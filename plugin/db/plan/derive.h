/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Tables that a database derives from its own tables, with one CREATE TABLE ... AS
 * SELECT.
 *
 * The rows are those that the operators in ops/ give. Where the server cannot promise
 * that, the error is GST_ROW_ERROR_UNSUPPORTED. Each function fills a load that has just
 * begun, for a new table unless it is a join, and leaves the commit to its caller.
 * @stored is NULL, or says more about the tables' columns: see stream/stored-columns.h.
 */
#pragma once

#include "base/warning.h"
#include "db/db.h"
#include "ops/concat/concat.h"
#include "ops/join/join-options.h"
#include "ops/select/select.h"

/* Follows only the @options that elements/pushdown.c lists. */
gboolean gst_row_db_load_join (GstRowDbLoad *load, GstRowDbTable *const tables[2],
    GVariant *stored, const GstRowJoinOptions *options, GstRowWarnings warnings,
    GCancellable *cancellable, GError **error);

gboolean gst_row_db_load_select (GstRowDbLoad *load, GstRowDbTable *table,
    GVariant *stored, const GstRowSelectOptions *options, GCancellable *cancellable,
    GError **error);

/* @tables holds a GstRowDbTable for each input. */
gboolean gst_row_db_load_concat (GstRowDbLoad *load, const GPtrArray *tables,
    GVariant *stored, const GstRowConcatOptions *options, GCancellable *cancellable,
    GError **error);
