/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Turns the batches of one stacked input into the output's. As a stage, it goes on to run
 * the consumer's stages on them. */
#pragma once

#include "formats/read-hints.h"
#include "row/stage.h"

/* Its results_list is the consumer's. */
typedef struct {
  GstRowStage parent;
  GstRowSchema *given; /* the input's */
  GstRowView *view;
  GstRowBatch *added; /* one row, for the view's last part; or NULL */
  /* The input's records serve as they are, so the next operator copies nothing. */
  gboolean is_flat;
} GstRowConcatStage;

/* Takes @view and @added. Where inputs have the same columns, it shares the view and the
 * list of @previous, so that the consumer keeps its stages. @previous and @hints, which
 * are the output's, may be NULL. */
GstRowConcatStage *gst_row_concat_stage_new (GstRowSchema *given, GstRowView *view,
    GstRowBatch *added, const GstRowConcatStage *previous, GstRowReadHints *hints);

/* All rows of @batch, with the results of the consumer's stages if those have run. The
 * caller fills any part between the first and the added one. */
GstRowBatch *gst_row_concat_stage_apply (GstRowConcatStage *self, GstRowBatch *batch);

/* The questions of formats/read-hints.h, which @hints answer for the output. */
gboolean gst_row_concat_stage_needs_column (
    const GstRowConcatStage *self, GstRowReadHints *hints, const char *name);
gboolean gst_row_concat_stage_needs_rows (
    const GstRowConcatStage *self, GstRowReadHints *hints, const GstRowBatch *bounds);
