/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A decoder that skips bad rows reads ahead like any other. So it gives a batch in place
 * of each, and the row counts only once the reader of the rows gets that far. The same
 * goes for the count of short rows. */
#pragma once

#include "formats/decoder.h"

/* Takes @fault. */
GstRowBatch *gst_row_fault_batch_new (GError *fault);

/* Takes @input, and gives its other batches. */
GstRowStream *gst_row_fault_filter_new (
    GstRowStream *input, const char *name, const GstRowDecoderOptions *options);
