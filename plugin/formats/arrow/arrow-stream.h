/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads an Arrow stream of record batches as rows, which the pool makes. */
#pragma once

#include "formats/arrow/arrow-abi.h"
#include "stream/stream.h"

/* Moves @stream into the result, or releases it on an error. Only the thread that asks
 * for rows, or frees the result, calls the producer. @input names the rows in errors. */
GstRowStream *gst_row_arrow_stream_new (
    ArrowArrayStream *stream, const char *input, GError **error);

GstRowSchema *gst_row_arrow_stream_get_schema (const GstRowStream *stream);
