/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* JSON has no column types, and CSV no way to tell 5 from "5". So a changed cell is
 * written as the base's other cells in its column are, which this finds out. */
#pragma once

#include "stream/stream.h"

typedef enum {
  GST_ROW_JSON_HAS_STRINGS = 1 << 0,
  GST_ROW_JSON_HAS_OTHERS = 1 << 1, /* numbers, booleans, arrays or objects */
} GstRowJsonKinds;

/* Gives the flat rows of @input, which it takes. If its schema is open, it notes each
 * column's GstRowJsonKinds in a byte of @kinds, which clears new elements. */
GstRowStream *gst_row_json_survey_new (GstRowStream *input, GArray *kinds);
