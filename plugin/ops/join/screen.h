/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* For bad-rows=skip: takes the bad rows out of a join's input, so that no matcher has to
 * know of them. */
#pragma once

#include "base/bad-rows.h"
#include "row/keyer.h"
#include "stream/stream.h"

typedef enum {
  GST_ROW_SCREEN_ANY_ORDER,
  GST_ROW_SCREEN_BY_KEY, /* and then by any as-of value */
  GST_ROW_SCREEN_BY_ASOF,
} GstRowScreenOrder;

/* Takes @input, which is flat. A row is bad if a copy of @keyer cannot read it, or if it
 * comes before the last good row in @order. @name is where the input's name will be.
 * Without a @log, a bad row is an error. */
GstRowStream *gst_row_screen_new (GstRowStream *input, const GstRowKeyer *keyer,
    GstRowScreenOrder order, GstRowBadRowLog *log, char *const *name);
