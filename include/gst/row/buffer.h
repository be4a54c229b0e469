/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include <gst/gst.h>
#include <gst/row/batch.h>

G_BEGIN_DECLS

/**
 * GST_ROW_CAPS:
 *
 * The caps of a pad that carries rows.
 */
#define GST_ROW_CAPS "application/x-rows"

GstRowBatch *gst_row_buffer_get_batch (GstBuffer *buffer);
GstBuffer *gst_row_buffer_new_replacing (GstBuffer *original, GstRowBatch *batch);

GstBuffer *gst_row_buffer_new (GstPad *pad, GstRowBatch *batch, guint64 number);
GstEvent *gst_row_event_new_complete (GstPad *pad, guint64 n_buffers);

G_END_DECLS
