/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds a CSV file's delimiter, line end and first row from its first lines. The outcome
 * depends on the file alone, not on the pieces that it arrives in. */
#pragma once

#include "formats/csv/csv-lines.h"

typedef struct {
  char delimiter; /* 0 if it is to be found */
  gboolean has_header;
  gboolean may_have_titles;
  gboolean expects_tabs; /* prefer tabs to other delimiters */
  GstRowQuoting quoting;
  gboolean keeps_empty_rows;
} GstRowCsvGiven;

typedef struct {
  gboolean is_known; /* if not, drop the blank lines up to start and read more text */
  GstRowCsvDialect dialect;
  gsize start;         /* of the header or, without one, the first row */
  guint n_titles;      /* non-blank lines before start */
  guint n_columns;     /* without those that a trailing delimiter makes */
  gboolean hides_tabs; /* there is one column, but tabs would split each row below the
                          first */
} GstRowCsvLayout;

/* Fails where the file can be read in two ways. */
gboolean gst_row_csv_sniff (const GstRowText *text, GstRowCsvGiven given,
    GstRowCsvLayout *layout, GError **error);

typedef enum {
  GST_ROW_JSON_START_NO,
  GST_ROW_JSON_START_YES,
  GST_ROW_JSON_START_UNSURE, /* only white space so far, and perhaps one bracket */
} GstRowJsonStart;

/* Whether an object, or an array of objects, opens @text, and at which @offset. */
GstRowJsonStart gst_row_csv_sniff_json (const GstRowText *text, gsize *offset);

/* The delimiter that a first line of @size bytes declares, or 0. A spreadsheet may have
 * put the line in quotes or filled it up with empty cells, but more text, or a quote
 * that is left open, makes it a header. */
char gst_row_csv_sniff_sep_line (const char *line, gsize size);
