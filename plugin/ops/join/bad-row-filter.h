/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* For bad-rows=skip: takes the bad rows out of a join's input, so that no matcher has to
 * know of them. */
#pragma once

#include "base/bad-rows.h"
#include "row/keyer.h"
#include "stream/stream.h"

typedef enum {
  GST_ROW_REQUIRE_NO_ORDER,
  GST_ROW_REQUIRE_KEY_ORDER, /* and then by any as-of value */
  GST_ROW_REQUIRE_ASOF_ORDER,
} GstRowRequiredOrder;

/* Takes @input, which is flat. A row is bad if a copy of @keyer cannot read it, or if it
 * comes before the last good row in @order. @name is where the input's name will be.
 * Without a @log, a bad row is an error. */
GstRowStream *gst_row_bad_row_filter_new (GstRowStream *input, const GstRowKeyer *keyer,
    GstRowRequiredOrder order, GstRowBadRowLog *log, char *const *name);
