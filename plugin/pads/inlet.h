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

typedef enum {
  GST_ROW_PAYLOAD_ROWS,
  GST_ROW_PAYLOAD_BYTES,
  GST_ROW_PAYLOAD_MEDIA, /* any buffers, which become rows as they arrive */
} GstRowPayload;

/* A buffer of media, with what the events before it have said. */
typedef struct {
  GstBuffer *buffer; /* NULL at an end without any: only the columns are wanted */
  guint64 index;     /* since the start or a flush */
  const GstSegment *segment;
  GstCaps *caps; /* or NULL */
} GstRowFrame;

/* Called on the streaming thread. It keeps no reference to the buffer. */
typedef GstRowBatch *(*GstRowFrameReader) (
    GstElement *element, const GstRowFrame *frame, GError **error);

/* Before it is activated for a run. @read_frame is for media only. */
void gst_row_inlet_prepare (GstRowInlet *self, GstRowJob *job, GstRowPayload payload,
    GstRowFrameReader read_frame, gboolean allows_gaps);

GstRowPayload gst_row_inlet_get_payload (GstRowInlet *self);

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

/* For a restart. The first gives up what is being taken, and drops what is pushed until
 * the next flush has ended. The second lets it be taken from again, or closes it. */
void gst_row_inlet_outdate (GstRowInlet *self);
void gst_row_inlet_renew (GstRowInlet *self, gboolean is_wanted);

/* Whether it is waiting for a flush to end, and whether that has yet to begin. */
gboolean gst_row_inlet_is_stale (GstRowInlet *self);
gboolean gst_row_inlet_awaits_flush (GstRowInlet *self);

guint32 gst_row_inlet_get_flush_seqnum (GstRowInlet *self);

/* Whether its element plays, which lets media run further ahead. */
void gst_row_inlet_set_playing (GstRowInlet *self, gboolean is_playing);

/* Whether a seek has left out part of its input. */
gboolean gst_row_inlet_is_partial (GstRowInlet *self);

/* The latest segment of its media. */
GstSegment gst_row_inlet_get_segment (GstRowInlet *self);

/* The rows or bytes that came through in the latest run. */
guint64 gst_row_inlet_count (GstRowInlet *self);

/* The empty and the bad rows that a decoder skipped among those rows. */
guint64 gst_row_inlet_count_empty_rows (GstRowInlet *self);
guint64 gst_row_inlet_count_bad_rows (GstRowInlet *self);
/* Whether those two were counted: the rows come from a decoder, at most filtered. */
gboolean gst_row_inlet_knows_skipped (GstRowInlet *self);

/* The inlet as a stream of rows, and as a reader of bytes. */
GstRowStream *gst_row_inlet_stream_new (GstRowInlet *inlet);
GstRowReader *gst_row_inlet_reader_new (GstRowInlet *inlet);

/* At the end of such a @reader: whether the source may have stopped short unnoticed,
 * and the user has not allowed that. */
gboolean gst_row_inlet_reader_may_be_cut (GstRowReader *reader);
