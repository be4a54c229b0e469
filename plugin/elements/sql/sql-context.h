/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Elements that are given the same empty GstContext of this type share a connection, also
 * from one pipeline to the next. They hold no reference to the context, so the connection
 * closes when its giver lets go of it, or as soon afterwards as it is idle. */
#pragma once

#include <gst/gst.h>

#include "db/pool.h"

#define GST_ROW_SQL_CONTEXT_TYPE "gst.row.sql.connection"

/* For GstElementClass. */
void gst_row_sql_set_context (GstElement *element, GstContext *context);

/* As gst_row_db_pool_connect(), with the pool of the element's context if it has one. */
GstRowDb *gst_row_sql_connect (GstElement *element, const char *uri, gboolean may_create,
    GCancellable *cancellable, GError **error);
