/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The probe side of a spilled join on disk, batch by batch as it came, with each row's
 * line and partition. */
#pragma once

#include "ops/join/join-layout.h"
#include "spill/frames.h"

/* A batch's rows in their form on disk. Any thread may make them. */
typedef struct {
  GstRowBlock *bytes; /* NULL once they are written */
  GstRowExtent extent;
} GstRowLoggedRows;

/* Writes the first @n_rows at once, unless they are few or that fails. */
GstRowLoggedRows gst_row_probe_log_encode (
    GstRowTempFile *file, const GstRowBatch *batch, guint n_rows, const guint8 *routes);

typedef struct {
  GstRowFrames frames; /* one for each batch, whose number is its tag */
  guint64 n_batches;

  /*< private >*/
  GArray *contexts;
} GstRowProbeLog;

void gst_row_probe_log_init (
    GstRowProbeLog *self, GstRowTempFile *file, gsize extent_size);
void gst_row_probe_log_clear (GstRowProbeLog *self);

/* @layout is that of the join's output for the @n_rows of @batch that are in @rows. */
gboolean gst_row_probe_log_add (GstRowProbeLog *self, const GstRowBatch *batch,
    guint n_rows, const GstRowLoggedRows *rows, GstRowJoinLayout *layout, GError **error);

typedef struct {
  GstRowBatch *batch; /* holds the routes */
  const guint8 *routes;
  const GstRowJoinLayout *layout;
} GstRowLoggedBatch;

/* The bytes on disk of the batch in one of the flushed log's frames. */
gsize gst_row_probe_log_measure (const GstRowFrame *frame);

/* Reads that batch, on any thread. */
gboolean gst_row_probe_log_read (const GstRowProbeLog *self, const GstRowFrame *frame,
    GstRowLoggedBatch *logged, GError **error);
