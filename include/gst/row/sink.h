/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include <gio/gio.h>
#include <gst/gst.h>
#include <gst/row/batch.h>

G_BEGIN_DECLS

#define GST_TYPE_ROW_SINK (gst_row_sink_get_type ())
#define GST_ROW_SINK(object) \
  G_TYPE_CHECK_INSTANCE_CAST (object, GST_TYPE_ROW_SINK, GstRowSink)
#ifndef __GI_SCANNER__
#define GST_IS_ROW_SINK(object) G_TYPE_CHECK_INSTANCE_TYPE (object, GST_TYPE_ROW_SINK)
#endif

/**
 * GstRowSink:
 *
 * The element `rowsink`, from which an application takes rows. Nothing upstream is read
 * until it does.
 */
typedef struct _GstRowSink GstRowSink;

GType gst_row_sink_get_type (void);

GstRowBatch *gst_row_sink_pull (
    GstRowSink *self, guint max_rows, GCancellable *cancellable, GError **error);
GstRowBatch *gst_row_sink_try_pull (
    GstRowSink *self, guint max_rows, GstClockTime timeout, GError **error);
void gst_row_sink_pull_async (GstRowSink *self, guint max_rows, GCancellable *cancellable,
    GAsyncReadyCallback callback, gpointer user_data);
GstRowBatch *gst_row_sink_pull_finish (
    GstRowSink *self, GAsyncResult *result, GError **error);
void gst_row_sink_close (GstRowSink *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstRowSink, gst_object_unref)

G_END_DECLS
