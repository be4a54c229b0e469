/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Parsing a length of time: 90, 1.5s, 500ms, 2h 30min, 7d, 9:30 or 1:02:03.5. */
#pragma once

#include "base/cell.h"

/* Seconds and other values are counted exactly in units of ten to the power of minus
 * this. */
#define GST_ROW_FIXED_DECIMALS 17
#define GST_ROW_FIXED_ONE ((__int128_t) 100000000000000000)

/* Room for a duration's seconds, with the padding that the parsers may read. */
#define GST_ROW_SECONDS_SIZE (48 + GST_ROW_PADDING)

/* Writes the duration's seconds to @text as a plain number, and sets *@seconds to that. A
 * number without a unit is seconds. @cell is trimmed and has no escapes. */
gboolean gst_row_duration_parse (GstRowCell cell, char text[GST_ROW_SECONDS_SIZE],
    GstRowCell *seconds, GError **error);
