/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Rows on GstBuffers, and the events that go with them. */
#pragma once

#include <gst/row/buffer.h>

#include "pads/numbering.h"
#include "row/batch.h"

/* Downstream, before EOS: all rows have been sent. An upstream error and an interrupt end
 * in an EOS too, but without this. */
#define GST_ROW_EVENT_COMPLETE "GstRowComplete"

/* Upstream, over pull links: no more rows are needed. */
#define GST_ROW_EVENT_ENOUGH "GstRowEnough"

/* Upstream, over pull links: give up the request that is being served. */
#define GST_ROW_EVENT_INTERRUPT "GstRowInterrupt"

/* Upstream, to the element that pushes: start again from the first row. */
#define GST_ROW_EVENT_REWIND "GstRowRewind"

/* Queries that succeed if any media upstream becomes rows, and if a seek has left out
 * part of an input there. */
#define GST_ROW_QUERY_MEDIA "GstRowMedia"
#define GST_ROW_QUERY_PARTIAL "GstRowPartial"

/* A field of an answered scheduling query: a pull's size counts rows. */
#define GST_ROW_FIELD_DEMAND "row-demand"

/* A field of a flush-start that no flush-stop will follow. */
#define GST_ROW_FIELD_FINAL "final"

/* Takes @batch. The buffer has the size of the memory that the rows tie up, so that
 * queues fill. It has no bytes: @maker reports an error if an element tries to read them.
 */
GstBuffer *gst_row_buffer_wrap (
    GstRowBatch *batch, GstElement *maker, GstRowSerial serial);

/* @buffer holds rows. */
GstRowSerial gst_row_buffer_get_serial (GstBuffer *buffer);

GstEvent *gst_row_event_new (GstEventType type, const char *name);

/* Sets a field on @event, and returns it. */
GstEvent *gst_row_event_mark (GstEvent *event, const char *field);
gboolean gst_row_event_is_marked (GstEvent *event, const char *field);
