/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Making a schema from a header line, for CSV, COPY and sheets. */
#pragma once

#include "formats/decoder.h"

/* The columns that @names give or, if that is NULL, the first @n_cells of @header. A
 * column without a name is called column_N, where N also counts the @margin of empty
 * columns before the first. */
GstRowSchema *gst_row_header_new_schema (GstRowPlace place, const char *const *names,
    const GstRowRecord *header, guint n_cells, guint margin, GError **error);

/* Sets the error for an input with fewer lines than skip-lines says. Returns FALSE. */
gboolean gst_row_header_fail_skipping (GstRowPlace place, GError **error);
