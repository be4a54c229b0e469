/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Telling rows from other text, where nobody has said that it is rows. */
#pragma once

#include <glib.h>

/* The row of gst_row_formats for the text that @bytes start, or are if @is_whole. It is
 * GST_ROW_FORMAT_AUTO unless the first lines are plainly CSV, TSV or JSON Lines. */
int gst_row_guess_text_format (const char *bytes, gsize size, gboolean is_whole);
