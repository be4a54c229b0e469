/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The text of a cell that holds a number, which may stand for a date or a time. */
#pragma once

#include "base/cell.h"
#include "formats/xlsx/number-format.h"

/* How a workbook counts days. */
typedef enum {
  GST_ROW_DAYS_FROM_1900, /* with Excel's 29 February 1900 */
  GST_ROW_DAYS_FROM_1899, /* the same from March 1900 on, but without that day */
  GST_ROW_DAYS_FROM_1904,
} GstRowDayCount;

/* Appends the text for @stored, the number as the sheet spells it. Nothing is rounded to
 * what @format shows. Returns the text's spelling, or ABSENT if @stored is no number. */
GstRowSpelling gst_row_cell_number_write (const char *stored,
    const GstRowNumberFormat *format, GstRowDayCount count, GstRowBlock **out);

/* The same for a date, a time or a duration in ISO 8601, as strict OOXML stores them.
 * Returns FALSE, having written nothing, for any other text. */
gboolean gst_row_cell_iso_date_write (
    const char *stored, GstRowShownAs shown_as, GstRowBlock **out);
