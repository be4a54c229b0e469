/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the keyer's files share. */
#pragma once

#include "row/keyer.h"

/* For a batch whose columns the keyer is bound to. */
void gst_row_keyer_make_keys (GstRowKeyer *self, const GstRowBatch *batch);

/* Makes @field, which may be NULL, the source of a part that has no formula. */
void gst_row_keyer_set_field (GstRowKeyer *self, guint part, GstRowField *field);

/* For the member of another keyer with the same parts. */
GstRowComputedPart *gst_row_keyer_copy_formulas (const GstRowKeyer *self);

/* As gst_row_keyer_get_cell(), with the formula's error. */
gboolean gst_row_keyer_compute (const GstRowKeyer *self, const GstRowRecord *record,
    guint part, GstRowCell *cell, GError **error);

/* Takes the keys that came with @batch, if they are what the keyer would make. */
gboolean gst_row_keyer_take_staged (GstRowKeyer *self, const GstRowBatch *batch);

/* Asks that the batches after @batch come with their keys. */
void gst_row_keyer_add_stage (GstRowKeyer *self, const GstRowBatch *batch);

/* Learns what an as-of column holds, if @batch has a value in it. */
void gst_row_scale_settle (GstRowKeyer *self, const GstRowBatch *batch);

/* Sets the keyer's error for a value that is no measure. Returns FALSE. */
gboolean gst_row_scale_fail_on_length (
    GstRowKeyer *self, const GstRowBatch *batch, guint row);
