/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Character encodings. @encoding is the property of that name, or NULL for UTF-8. */
#pragma once

#include "base/findings.h"
#include "io/peeker.h"

gboolean gst_row_encoding_check (const char *encoding, GError **error);

/* Whether a file that starts with @text would seem to have a byte order mark. */
gboolean gst_row_encoding_starts_with_mark (const char *text, gsize size);

/* Fails if the first bytes show that the input is no text. */
typedef gboolean (*GstRowTextCheck) (
    GstRowPeeker *input, GCancellable *cancellable, GError **error);

/* Gives @input as UTF-8, without a byte order mark. A mark overrules @encoding, which
 * has been checked. Takes @input. */
GstRowReader *gst_row_encoding_reader_new (GstRowReader *input, const char *encoding,
    GstRowTextCheck check, GstRowFindings findings);

/* Whether output with these settings starts with a byte order mark. */
gboolean gst_row_encoding_writes_mark (const char *encoding, gboolean bom);

/* @bom asks for a byte order mark. Takes @input, also on a failure. */
GstRowOutput *gst_row_encoding_output_new (
    GstRowOutput *input, const char *encoding, gboolean bom, GError **error);
