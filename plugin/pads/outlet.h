/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Pushing on a source pad. Nothing sends stream-start, caps or a segment in pull mode, so
 * these functions send them first if need be. */
#pragma once

#include <gst/gst.h>

#include "row/batch.h"

/* Starts a new series of buffers, for a run or after a flush. @seqnum is for its segment
 * and its EOS. */
void gst_row_outlet_prepare (GstPad *pad, guint32 seqnum);

/* Before the first push of buffers with times. @caps is static. */
void gst_row_outlet_set_timing (GstPad *pad, const char *caps, const GstSegment *segment);

/* Takes @batch, and gives the next buffer of the series. */
GstBuffer *gst_row_outlet_wrap (GstPad *pad, GstRowBatch *batch);

/* Takes @item, which is a buffer or a gap event. */
GstFlowReturn gst_row_outlet_push (GstPad *pad, GstMiniObject *item);

/* Sends EOS, and before it GST_ROW_EVENT_COMPLETE unless the rows were cut off. */
void gst_row_outlet_end (GstPad *pad, gboolean is_complete);

/* Sends the events that come before the first buffer, unless they have been sent. Only a
 * pad that does not push needs to call it. */
void gst_row_outlet_start (GstPad *pad);
