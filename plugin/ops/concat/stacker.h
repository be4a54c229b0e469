/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The part of a concatenation that only stacking has: giving each input its stage,
 * reading the next ones ahead, and saying what is known of the rows to come. */
#pragma once

#include "ops/concat/concat-columns.h"
#include "ops/concat/concat-inputs.h"

typedef struct _GstRowStacker GstRowStacker;

/* @source_names may be NULL. All arguments outlive the result. */
GstRowStacker *gst_row_stacker_new (const GstRowConcatOptions *options,
    GStrv source_names, GstRowConcatColumns *columns, GstRowConcatInputs *inputs,
    guint n_inputs);
void gst_row_stacker_free (GstRowStacker *self);

/* For each batch that is read, once the columns know of it. */
void gst_row_stacker_follow (
    GstRowStacker *self, guint index, const GstRowBatch *batch, gboolean has_new_columns);

/* Goes on to input @index. For the first, all inputs have shown their columns. */
gboolean gst_row_stacker_enter (GstRowStacker *self, guint index, GError **error);

/* Before each request for @max_rows. */
gboolean gst_row_stacker_read_ahead (GstRowStacker *self, guint max_rows, GError **error);

/* The output's batch for @batch of that input, or one without rows if that is NULL. The
 * caller adds the rows' numbers. */
GstRowBatch *gst_row_stacker_stack (
    GstRowStacker *self, GstRowBatch *batch, GError **error);
