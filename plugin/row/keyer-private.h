/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What keyer.c, prepared-keys.c and scale.c share. */
#pragma once

#include "row/keyer.h"

/* For a batch whose columns the keyer is bound to. */
void gst_row_keyer_make_keys (GstRowKeyer *self, const GstRowBatch *batch);

/* Takes the keys that came with @batch, if they are what the keyer would make. */
gboolean gst_row_keyer_take_prepared (GstRowKeyer *self, const GstRowBatch *batch);

/* Asks that the batches after @batch come with their keys. */
void gst_row_keyer_post_preparer (GstRowKeyer *self, const GstRowBatch *batch);

/* Learns what an as-of column holds, if @batch has a value in it. */
void gst_row_scale_settle (GstRowKeyer *self, const GstRowBatch *batch);

/* Sets the keyer's error for a value that is no measure. Returns FALSE. */
gboolean gst_row_scale_fail_on_length (
    GstRowKeyer *self, const GstRowBatch *batch, guint row);
