/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Pushing on a source pad. Nothing sends stream-start, caps or a segment in pull mode, so
 * these functions send them first if need be. */
#pragma once

#include <gst/gst.h>

#include "row/batch.h"

/* Starts a new series of buffers, for a run. */
void gst_row_outlet_prepare (GstPad *pad);

/* Takes @batch, and gives the next buffer of the series. */
GstBuffer *gst_row_outlet_wrap (GstPad *pad, GstRowBatch *batch);

/* Takes @buffer. */
GstFlowReturn gst_row_outlet_push (GstPad *pad, GstBuffer *buffer);

/* Sends EOS, preceded by GST_ROW_EVENT_COMPLETE if @is_complete. */
void gst_row_outlet_end (GstPad *pad, gboolean is_complete);

/* A GstPadForwardFunction that sets async=false on the sinks behind @pad. A sink that
 * prerolls keeps all others paused until its first buffer. Producing that buffer may need
 * the whole input, which a paused branch of a tee or of a join would hold up for ever. */
gboolean gst_row_outlet_skip_preroll (GstPad *pad, gpointer unused);

gboolean gst_row_outlet_handle_query (GstPad *pad, GstObject *parent, GstQuery *query);
