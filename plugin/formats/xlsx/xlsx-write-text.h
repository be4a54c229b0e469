/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Writing a cell's text into a sheet. The text is UTF-8 and has no escapes. */
#pragma once

#include "base/cell.h"

typedef struct {
  gsize n_units; /* of UTF-16, in which Excel counts a cell's length */
  gsize width;   /* in characters, of which wide ones count double */
} GstRowXlsxExtent;

GstRowXlsxExtent gst_row_xlsx_text_measure (GstRowCell text);

/* Appends a <t> element. */
void gst_row_xlsx_text_write (GstRowCell text, GstRowBlock **out);

/* Appends @markup as it is. */
static inline void
gst_row_xlsx_put (GstRowBlock **out, const char *markup)
{
  gst_row_block_append (out, markup, strlen (markup));
}
