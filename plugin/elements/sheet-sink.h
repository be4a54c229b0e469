/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a sink's place in its pipeline says about its sheet. */
#pragma once

#include "pads/element.h"

/* The order of sheets: main outputs come before those of side pads, such as
 * unmatched_left, and otherwise sinks keep the order in which they were added. */
guint gst_row_sheet_sink_rank (GstRowElement *sink);

/* Fails unless Excel takes the name @sheet, and that of a summary that @sink will get. */
gboolean gst_row_sheet_sink_check_name (
    GstRowElement *sink, const char *sheet, GError **error);
