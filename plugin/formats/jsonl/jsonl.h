/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The JSON Lines parser and formatter, and their options. */
#pragma once

#include "formats/decoder.h"
#include "formats/encoder.h"

/* The properties of jsonldec. */
typedef struct {
  char *columns;       /* the first columns, whether or not a row has them; or NULL */
  gboolean is_renamed; /* no property: a writer must not copy the fields' names */
} GstRowJsonlOptions;

/* Reads JSON objects that follow each other, or one array of them. */
GstRowParser *gst_row_jsonl_parser_new (
    const GstRowJsonlOptions *options, GError **error);

GstRowFormatter *gst_row_jsonl_formatter_new (void);

/* Appends @text, which has no escapes and lies in a block, as a JSON string. */
void gst_row_json_append_string (GstRowCell text, GstRowBlock **out);
