/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Limits how long the rows of one input wait for those of another, which is live.
 *
 * Each input is read ahead on a thread of its own. The awaited one is, so that a request
 * can be left unanswered. The waiting one is, so that its rows' time counts from when
 * they came: otherwise the waits of rows that queue up would add up. If
 * the waiting one is not live, all its rows come at once, and so the time counts from the
 * awaited one's latest batch. */
#pragma once

#include "stream/stream.h"

/* Used by the one thread that asks both streams. It outlives them. */
typedef struct {
  gint64 latency; /* in microseconds */
  /* Asked at each stream's first request. If the awaited one is not, both only pass
   * requests on. */
  gboolean (*is_live) (gpointer data, gboolean is_awaited);
  gpointer data;

  /* While this is set, the awaited stream gives a batch without rows once the latest
   * batch of the waiting one is as old as the latency. It then clears this. If it has had
   * no batch yet, that one has an open schema without columns. */
  gboolean is_armed;

  /*< private >*/
  gint64 arrival; /* of that latest batch, in monotonic time */
} GstRowDeadline;

/* Both take @input, whose requests have to heed their cancellable. */
GstRowStream *gst_row_deadline_wrap_waiting (GstRowDeadline *self, GstRowStream *input);
GstRowStream *gst_row_deadline_wrap_awaited (GstRowDeadline *self, GstRowStream *input);
