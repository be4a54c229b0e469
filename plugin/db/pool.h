/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Keeps one idle connection for its next user. Any thread may call these at any time. */
#pragma once

#include "db/db.h"

typedef struct _GstRowDbPool GstRowDbPool;

GstRowDbPool *gst_row_db_pool_new (void);
GstRowDbPool *gst_row_db_pool_ref (GstRowDbPool *self);
void gst_row_db_pool_unref (GstRowDbPool *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstRowDbPool, gst_row_db_pool_unref)

/* The idle connection if it is to @uri and still works, otherwise a new one. Its last
 * unref gives it to the pool. With no pool, this just connects. */
GstRowDb *gst_row_db_pool_connect (GstRowDbPool *self, const char *uri,
    gboolean may_create, GCancellable *cancellable, GError **error);

/* Closes the idle connection, and keeps none from now on. */
void gst_row_db_pool_close (GstRowDbPool *self);

/* For db.c: takes a connection that nobody uses any more. */
void gst_row_db_pool_keep (GstRowDbPool *self, GstRowDb *db);
