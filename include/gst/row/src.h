/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include <gst/gst.h>
#include <gst/row/batch.h>

G_BEGIN_DECLS

#define GST_TYPE_ROW_SRC (gst_row_src_get_type ())
#define GST_ROW_SRC(object) \
  G_TYPE_CHECK_INSTANCE_CAST (object, GST_TYPE_ROW_SRC, GstRowSrc)
#ifndef __GI_SCANNER__
#define GST_IS_ROW_SRC(object) G_TYPE_CHECK_INSTANCE_TYPE (object, GST_TYPE_ROW_SRC)
#endif

/**
 * GstRowSrc:
 *
 * The element `rowsrc`, through which an application gives rows when it is asked for them
 * by #GstRowSrc::need-rows. Its functions may be called from any thread, and never block.
 * What was given is forgotten when the element stops.
 */
typedef struct _GstRowSrc GstRowSrc;

GType gst_row_src_get_type (void);

void gst_row_src_set_columns (GstRowSrc *self, const char *const *names,
    const GstRowColumnType *types, guint n_types);
gboolean gst_row_src_push_row (
    GstRowSrc *self, const char *const *names, const char *const *cells, guint n_cells);
gboolean gst_row_src_push_row_bytes (
    GstRowSrc *self, const char *const *names, GBytes *const *cells, guint n_cells);
gboolean gst_row_src_push_batch (GstRowSrc *self, GstRowBatch *batch);
void gst_row_src_end_of_stream (GstRowSrc *self);
void gst_row_src_fail (GstRowSrc *self, const char *message);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstRowSrc, gst_object_unref)

G_END_DECLS
