/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The text of a cell that holds a number, which may stand for a date or a time. */
#pragma once

#include "formats/xlsx/styles.h"

/* Appends the text for @stored, the number as the sheet spells it. Nothing is rounded to
 * what @format shows. Returns FALSE if @stored is no number. */
gboolean gst_row_cell_number_write (const char *stored, GstRowNumberFormat format,
    gboolean counts_from_1904, GstRowBlock **out);
