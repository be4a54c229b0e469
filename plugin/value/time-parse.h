/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Parsing the time of day in a timestamp. */
#pragma once

#include "value/date-parse.h"
#include "value/text-cursor.h"

/* Takes a time with its AM or PM and its offset from UTC, and sets all of @date_time but
 * its day. Returns FALSE if there is no valid time. */
gboolean gst_row_time_take (GstRowCursor *cursor, GstRowDateTime *date_time);
