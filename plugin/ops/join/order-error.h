/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The error for an unsorted input of a merge join. */
#pragma once

#include "row/keyer.h"

/* Sets the error for a row of @batch whose key is below that of @previous. It says which
 * property would put the two in order, if one does. Returns FALSE. */
gboolean gst_row_fail_on_disorder (const GstRowKeyer *keyer, const GstRowRecord *previous,
    const GstRowBatch *batch, guint row, GError **error);
