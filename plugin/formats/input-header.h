/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Making a schema from a header line, for the CSV and COPY parsers. */
#pragma once

#include "formats/decoder.h"

/* The columns that @names give or, if that is NULL, the first @n_cells of @header. A
 * column without a name is called column_N. */
GstRowSchema *gst_row_text_new_schema (const GstRowText *text, const char *const *names,
    const GstRowRecord *header, guint n_cells, GError **error);

/* Sets the error for an input with fewer lines than skip-lines says. */
void gst_row_text_fail_skipping (const GstRowText *text, GError **error);
