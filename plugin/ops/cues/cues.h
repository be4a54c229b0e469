/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A cue is a row with the span of time in which it is in force, as a subtitle has. */
#pragma once

#include "stream/stream.h"
#include "value/value-key.h"

/* Any string may be NULL. */
typedef struct {
  char *time;
  char *end;
  gint64 duration; /* in nanoseconds, or GST_ROW_NO_DURATION */
  char *origin;
  char *template;
  GstRowNotation notation;
} GstRowCueOptions;

#define GST_ROW_NO_DURATION (-1)
#define GST_ROW_NO_END G_MAXINT64

/* In nanoseconds since the origin. */
typedef struct {
  gint64 start;
  gint64 end; /* the last row may have GST_ROW_NO_END */
} GstRowSpan;

typedef struct _GstRowCues GstRowCues;

/* Takes @input, also on a failure. The strings of @options outlive the result. */
GstRowCues *gst_row_cues_new (
    GstRowStream *input, const GstRowCueOptions *options, GError **error);
void gst_row_cues_close (GstRowCues *self);
void gst_row_cues_free (GstRowCues *self);

/* Moves to the next row. FALSE at the end, and FALSE with @error set on a failure. */
gboolean gst_row_cues_next (
    GstRowCues *self, GstRowSpan *span, GCancellable *cancellable, GError **error);

/* That row through the template, or else as a line of JSON. */
GstRowBlock *gst_row_cues_write (GstRowCues *self, GError **error);
