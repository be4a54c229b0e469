/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An inlet: a sink pad that gives buffers on demand. It pulls where its neighbour can
 * serve that, and otherwise holds the pushing thread until there is demand. */
#pragma once

#include "base/byte-stream.h"
#include "pads/job.h"
#include "stream/stream.h"

#define GST_TYPE_ROW_INLET (gst_row_inlet_get_type ())
G_DECLARE_FINAL_TYPE (GstRowInlet, gst_row_inlet, GST, ROW_INLET, GstPad)

GstPad *gst_row_inlet_new (GstPadTemplate *templ, const char *name);

/* Before it is activated for a run: whether it carries rows or bytes, and whether
 * buffers of rows may be missing. */
void gst_row_inlet_prepare (
    GstRowInlet *self, GstRowJob *job, gboolean carries_rows, gboolean allows_gaps);

/* Takes the next buffer, of about @size rows or bytes, into *@buffer. If *@buffer is not
 * NULL, a pull fills that buffer. Returns FALSE without @error at the end; if upstream
 * failed, @error is the error that it posted. */
gboolean gst_row_inlet_take (GstRowInlet *self, guint size, GstBuffer **buffer,
    GCancellable *cancellable, GError **error);

/* While it is prepared. */
GstRowJob *gst_row_inlet_get_job (GstRowInlet *self);

/* Whether pushed bytes are waiting to be taken. */
gboolean gst_row_inlet_has_bytes (GstRowInlet *self);

/* No more is needed. */
void gst_row_inlet_close (GstRowInlet *self);

/* From any thread: makes a pull that is under way give up. */
void gst_row_inlet_interrupt (GstRowInlet *self);

/* The rows or bytes that came through in the latest run. */
guint64 gst_row_inlet_count (GstRowInlet *self);

/* The empty rows that a decoder skipped among those rows. */
guint64 gst_row_inlet_count_empty_rows (GstRowInlet *self);

/* The inlet as a stream of rows, and as a reader of bytes. */
GstRowStream *gst_row_inlet_stream_new (GstRowInlet *inlet);
GstRowReader *gst_row_inlet_reader_new (GstRowInlet *inlet);
