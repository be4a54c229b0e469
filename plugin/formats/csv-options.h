/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The options of delimited text, which CSV and PostgreSQL's format share. */
#pragma once

#include "row/schema.h"

#define GST_ROW_SKIP_LINES_AUTO (-1)

typedef enum {
  GST_ROW_DIALECT_CSV,
  GST_ROW_DIALECT_POSTGRESQL, /* see formats/pgcopy/pgcopy.h */
} GstRowDialect;

typedef enum {
  GST_ROW_QUOTE_DOUBLE,
  GST_ROW_QUOTE_NONE,
} GstRowQuote;

typedef enum {
  GST_ROW_ESCAPE_DOUBLE,
  GST_ROW_ESCAPE_BACKSLASH,
} GstRowEscape;

typedef enum {
  GST_ROW_EMPTY_ROWS_SKIP,
  GST_ROW_EMPTY_ROWS_KEEP,
} GstRowEmptyRows;

typedef enum {
  GST_ROW_LINE_END_LF,
  GST_ROW_LINE_END_CRLF,
  GST_ROW_LINE_END_CR,
} GstRowLineEnd;

/* Is told of an input that ends without a header or a row. */
typedef struct {
  void (*notice) (
      gpointer data, const char *input); /* may be NULL; any thread calls it */
  gpointer data;
} GstRowEmptyWatch;

/* Tells it once at most. */
static inline void
gst_row_empty_watch_notice (GstRowEmptyWatch *self, const char *input)
{
  if (self->notice != NULL)
    self->notice (self->data, input);
  self->notice = NULL;
}

/* The properties of csvdec and csvenc. */
typedef struct {
  char *delimiter; /* NULL: found from the file, or a comma when writing */
  gboolean header;
  GstRowDialect dialect;
  char *columns;
  char *null_text;

  gint64 skip_lines;        /* reading only */
  gboolean escape_formulas; /* writing only */
  gboolean expects_tabs;    /* reading only, and no property: the file's name says TSV */

  /* Reading only. Setting a default settles what would otherwise be ambiguous. */
  GstRowQuote quote;
  GstRowEscape escape;
  GstRowEmptyRows empty_rows;
  gboolean is_quote_set;
  gboolean is_empty_rows_set;

  /* Writing only. */
  GstRowLineEnd line_end;
  gboolean is_escape_formulas_set;
  gboolean refuses_formulas; /* no property */

  GstRowEmptyWatch empty_watch; /* reading only, and no property */
} GstRowCsvOptions;

gboolean gst_row_csv_check_skip_lines (gint64 skip_lines, GError **error);

/* The GstRowTrait of a column of CSV or of a sheet, which have no null of their own. */
static inline guint
gst_row_csv_choose_traits (const char *null_text)
{
  return null_text == NULL || *null_text == '\0' ? GST_ROW_TRAITS_OF_EMPTY
                                                 : GST_ROW_TRAIT_EMPTY_IS_MISSING;
}

/* Reads the delimiter property. Leaves @delimiter alone if @text is NULL. */
gboolean gst_row_csv_parse_delimiter (const char *text, char *delimiter, GError **error);

gboolean gst_row_csv_check_null_text (const char *text, char delimiter, GError **error);
