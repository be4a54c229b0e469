/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "elements/sql/sql-context.h"

#include "pads/element.h"

/* The pool of a context, and of an element. */
#define POOL_QUARK (g_quark_from_static_string ("gst-row-sql-pool"))
G_LOCK_DEFINE_STATIC (pools);

static void
end_pool (gpointer pool)
{
  gst_row_db_pool_close (pool);
  gst_row_db_pool_unref (pool);
}

static GstRowDbPool *
ensure_pool (GstContext *context)
{
  GstRowDbPool *pool;

  G_LOCK (pools);
  pool = gst_mini_object_get_qdata (GST_MINI_OBJECT (context), POOL_QUARK);
  if (pool == NULL) {
    pool = gst_row_db_pool_new ();
    gst_mini_object_set_qdata (GST_MINI_OBJECT (context), POOL_QUARK, pool, end_pool);
  }
  G_UNLOCK (pools);
  return pool;
}

void
gst_row_sql_set_context (GstElement *element, GstContext *context)
{
  GstElementClass *parent_class = g_type_class_peek (GST_TYPE_ROW_ELEMENT);

  if (gst_context_has_context_type (context, GST_ROW_SQL_CONTEXT_TYPE))
    g_object_set_qdata_full (G_OBJECT (element), POOL_QUARK,
        gst_row_db_pool_ref (ensure_pool (context)),
        (GDestroyNotify) gst_row_db_pool_unref);
  else
    parent_class->set_context (element, context);
}

static gpointer
ref_pool (gpointer pool, gpointer data)
{
  return pool != NULL ? gst_row_db_pool_ref (pool) : NULL;
}

GstRowDb *
gst_row_sql_connect (GstElement *element, const char *uri, gboolean may_create,
    GCancellable *cancellable, GError **error)
{
  g_autoptr (GstRowDbPool) pool =
      g_object_dup_qdata (G_OBJECT (element), POOL_QUARK, ref_pool, NULL);

  return gst_row_db_pool_connect (pool, uri, may_create, cancellable, error);
}
