/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Gives a stream's batches a copy of their schema that says more about the columns. */
#pragma once

#include "row/batch.h"

/* It starts as zeros. */
typedef struct {
  GstRowSchema *schema; /* the copy */

  /*< private >*/
  GstRowSchema *given;
  GstRowView *given_view;
  GstRowView *view;
} GstRowRelabel;

void gst_row_relabel_clear (GstRowRelabel *self);

/* Returns whether @batch has a new schema. The caller then changes the new copy. */
gboolean gst_row_relabel_follow (GstRowRelabel *self, const GstRowBatch *batch);

/* The rows of @batch, which has been followed, with the copy. */
GstRowBatch *gst_row_relabel_apply (GstRowRelabel *self, GstRowBatch *batch);
