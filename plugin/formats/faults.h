/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A decoder that skips bad rows reads ahead like any other. So it gives a batch in place
 * of each, and the row counts only once the reader of the rows gets that far. The same
 * goes for the count of short rows. */
#pragma once

#include "base/bad-rows.h"
#include "base/findings.h"
#include "stream/stream.h"

/* Takes @fault. @schema may be NULL. */
GstRowBatch *gst_row_fault_batch_new (GstRowSchema *schema, GError *fault);

/* Takes @input, and gives its other batches. */
GstRowStream *gst_row_fault_filter_new (GstRowStream *input, const char *name,
    GstRowWarnings warnings, GstRowFindings findings);
