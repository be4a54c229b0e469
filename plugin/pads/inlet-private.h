/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the two halves of an inlet share: the one that is pushed to, and the one that is
 * taken from. */
#pragma once

#include "pads/buffer.h"
#include "pads/inlet.h"

struct _GstRowInlet {
  GstPad parent;
  GstRowJob *job;
  GstRowPayload payload;
  GstRowFrameReader read_frame;
  gboolean allows_gaps;
  gboolean pulls_from_filter;
  guint64 n_frames; /* stream lock */

  GMutex lock; /* no other lock is taken under it */
  GCond changed;
  guint64 count;          /* lock */
  guint64 n_empty_rows;   /* lock */
  guint64 n_bad_rows;     /* lock */
  gboolean knows_skipped; /* lock */
  GstRowTally *tally;     /* lock; unused if a row element is pulled from directly */

  /* In push mode; all under the lock. */
  GQueue queue;
  gsize queued_size;
  gboolean is_awaited; /* a request is waiting */
  gboolean is_bulk;
  gboolean is_playing;
  GstSegment segment;
  guint32 segment_seqnum;
  gboolean is_at_end;
  gboolean is_stopped;
  GstFlowReturn refusal; /* once closed, the answer to buffers */
  gboolean is_closed;

  /* Around a restart; all under the lock. */
  gboolean is_flushing;
  gboolean is_stale;    /* what is pushed is from before the restart */
  gboolean is_outdated; /* whoever takes is from before the restart */
  gboolean has_begun_restart;
  guint32 flush_seqnum; /* of the latest flush, if there was one */
  gboolean is_partial;
};

void gst_row_inlet_drop_queue_locked (GstRowInlet *self);

/* Forgets all that has been pushed. */
void gst_row_inlet_reset_stream_locked (GstRowInlet *self);

/* In inlet-push.c */
void gst_row_inlet_stop (GstRowInlet *self);
GstFlowReturn gst_row_inlet_chain (GstPad *pad, GstObject *parent, GstBuffer *buffer);
gboolean gst_row_inlet_handle_event (GstPad *pad, GstObject *parent, GstEvent *event);
