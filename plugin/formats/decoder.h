/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The part of a decoder that all text formats share: reading blocks, carrying a cut row
 * over to the next, checking UTF-8, counting lines, limiting a row's size and reading
 * ahead. */
#pragma once

#include "base/bad-rows.h"
#include "base/byte-stream.h"
#include "formats/text.h"
#include "stream/stream.h"

/* The properties that all decoders have. */
typedef struct {
  char *encoding;
  char *max_row_size;
  GstRowFindings findings; /* no property */
  GstRowBadRows bad_rows;
  GstRowWarnings warnings; /* no property */
  /* No property, and optional. Asked at the end of an input that ends inside a line. */
  gboolean (*may_be_cut) (GstRowReader *reader);
  gboolean
      expects_no_rows; /* no property: it will be freed once it has shown its columns */
} GstRowDecoderOptions;

#define GST_ROW_DEFAULT_MAX_ROW_SIZE "64M"

/* Reads the property max-row-size, which may be NULL. */
gboolean gst_row_parse_max_row_size (const char *text, guint64 *size, GError **error);

/* Takes @reader and @parser, also on a failure. @parser is NULL if making it has set
 * @error. */
GstRowStream *gst_row_decoder_new (GstRowReader *reader, GstRowParser *parser,
    const GstRowDecoderOptions *options, GError **error);
