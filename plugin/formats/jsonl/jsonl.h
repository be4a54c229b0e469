/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The JSON Lines parser and formatter, and their options. */
#pragma once

#include "formats/decoder.h"
#include "formats/encoder.h"

/* The properties of jsonldec. */
typedef struct {
  char *columns;         /* the first columns, whether or not a row has them; or NULL */
  gboolean is_renamed;   /* no property: a writer must not copy the fields' names */
  char *member;          /* the path of the list that has the rows, or NULL */
  gboolean may_be_empty; /* no property: with a path, an input of no bytes is whole */
  gboolean refuses_wrapper; /* no property: one object with a list of rows is no row */
} GstRowJsonlOptions;

/* Reads JSON objects that follow each other, or one array of them, or the lists at a
 * path. */
GstRowParser *gst_row_jsonl_parser_new (
    const GstRowJsonlOptions *options, GError **error);

GstRowFormatter *gst_row_jsonl_formatter_new (void);

/* Appends @text, which has no escapes and lies in a block, as a JSON string. */
void gst_row_json_append_string (GstRowCell text, GstRowBlock **out);
