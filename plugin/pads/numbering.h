/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Buffers of rows are numbered, so that an inlet can tell when an element on the way has
 * dropped some. Each source pad has a series of its own, since concat and funnel put
 * several on one link. */
#pragma once

#include <gst/gst.h>

typedef struct {
  guint series;
  guint64 index; /* how many buffers came before */
  gboolean
      is_foreign; /* another's element made the rows, so their columns need a check */
} GstRowSerial;

/* The first number of a new series. */
GstRowSerial gst_row_serial_start (void);

/* A number in the one series of @pad, whose element is not ours and counts for itself. */
GstRowSerial gst_row_serial_for_pad (GstPad *pad, guint64 index);

/* GST_ROW_EVENT_COMPLETE, with the number that would have come next. */
GstEvent *gst_row_complete_event_new (GstRowSerial end);

/* What an inlet has seen of each series. */
typedef GHashTable GstRowTally;

GstRowTally *gst_row_tally_new (void);

/* Returns FALSE if a buffer before this one is missing. One that comes twice, as from a
 * tee into a funnel, is no loss. */
gboolean gst_row_tally_add (GstRowTally *self, GstRowSerial serial);

void gst_row_tally_add_end (GstRowTally *self, GstEvent *complete);

/* At EOS: whether there was a series and all said that they are complete, and whether the
 * last buffers of all have come. */
gboolean gst_row_tally_is_complete (GstRowTally *self);
gboolean gst_row_tally_has_last_buffers (GstRowTally *self);
