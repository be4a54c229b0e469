/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The functions on texts. They count in characters, and take a byte that is not UTF-8 as
 * one. The cells have no escapes. Results are appended to @out. */
#pragma once

#include "base/cell.h"

gsize gst_row_text_count (GstRowCell text);
gboolean gst_row_text_is_utf8 (GstRowCell text);

/* The characters from @start up to @end, counted from 0, as far as there are any. */
GstRowCell gst_row_text_slice (GstRowCell text, gint64 start, gint64 end);

/* Part @place of @text, counted from 1 or back from -1, or else an empty text. An empty
 * @separator stands between all characters. */
GstRowCell gst_row_text_split (GstRowCell text, GstRowCell separator, gint64 place);

void gst_row_text_change_case (GstRowCell text, gboolean to_upper, GstRowBlock **out);
void gst_row_text_unaccent (GstRowCell text, GstRowBlock **out);

/* These fail if the result would be too large. */
gboolean gst_row_text_check_size (gsize size, GError **error);
gboolean gst_row_text_append (GstRowCell text, GstRowBlock **out, GError **error);
gboolean gst_row_text_replace (
    GstRowCell text, GstRowCell from, GstRowCell to, GstRowBlock **out, GError **error);
gboolean gst_row_text_pad (
    GstRowCell text, gint64 length, GstRowCell fill, GstRowBlock **out, GError **error);
