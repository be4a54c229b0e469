/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Serves an application's pulls from a sink, also those that may not block.
 *
 * A request that has gone upstream cannot be taken back without ending the run. So one
 * that the caller may give up on is a fetch: it runs on the fetcher's thread, and its
 * answer is held for whichever pull comes next. Only a pull starts a fetch, and there is
 * at most one. */
#pragma once

#include "pads/element.h"

typedef struct _GstRowFetcher GstRowFetcher;

/* @sink owns the fetcher, and is stopped. */
GstRowFetcher *gst_row_fetcher_new (GstRowElement *sink);
void gst_row_fetcher_free (GstRowFetcher *self);

/* Once the sink has started, and once it has stopped or failed to start. The second takes
 * @failure, which may be NULL, and answers all pulls with it. */
void gst_row_fetcher_start (GstRowFetcher *self);
void gst_row_fetcher_stop (GstRowFetcher *self, GError *failure);

/* These are the functions of gst/row/sink.h. The third takes @task, and returns a batch,
 * NULL or an error on it. */
GstRowBatch *gst_row_fetcher_pull (
    GstRowFetcher *self, guint max_rows, GCancellable *cancellable, GError **error);
GstRowBatch *gst_row_fetcher_try_pull (
    GstRowFetcher *self, guint max_rows, GstClockTime timeout, GError **error);
void gst_row_fetcher_pull_async (GstRowFetcher *self, guint max_rows, GTask *task);
void gst_row_fetcher_close (GstRowFetcher *self);
