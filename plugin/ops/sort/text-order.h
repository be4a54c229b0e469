/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Watches sorted rows for text keys that are numbers or dates, and out of order as such.
 */
#pragma once

#include "row/keyer.h"
#include "stream/stream.h"

/* The rows of @sorted, with one warning at most. Takes @sorted, which owns @keyer. */
GstRowStream *gst_row_text_order_watch (
    GstRowStream *sorted, const GstRowKeyer *keyer, GstRowWarnings warnings);
