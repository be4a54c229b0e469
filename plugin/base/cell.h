/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A cell: a span of the input's bytes, with any escapes still in place. */
#pragma once

#include <string.h>

#include "base/block.h"

/* What a cell's bytes are, and how they are escaped. Enclosing quotes are never
 * included. */
typedef enum {
  GST_ROW_SPELLING_ABSENT,
  GST_ROW_SPELLING_NULL,
  GST_ROW_SPELLING_JSON,        /* a number, boolean, array or object */
  GST_ROW_SPELLING_TEXT,        /* the text itself */
  GST_ROW_SPELLING_JSON_STRING, /* the text itself, with nothing that JSON escapes */
  /* The same, for a sheet's number, date, time, boolean or error, which its shape tells.
   * Only a workbook takes it for more than text. */
  GST_ROW_SPELLING_SHEET_VALUE,
  GST_ROW_SPELLING_JSON_ESCAPED, /* text with valid JSON escapes */
  GST_ROW_SPELLING_CSV_ESCAPED,  /* text with each quote doubled */
} GstRowSpelling;

typedef struct {
  const char *bytes; /* never NULL */
  guint32 size;
  GstRowSpelling spelling;
} GstRowCell;

/* Padded like a block, so that empty cells need no special case. */
extern const char gst_row_no_bytes[GST_ROW_PADDING];

#define GST_ROW_CELL_ABSENT ((GstRowCell){ gst_row_no_bytes, 0, GST_ROW_SPELLING_ABSENT })
#define GST_ROW_CELL_NULL ((GstRowCell){ gst_row_no_bytes, 0, GST_ROW_SPELLING_NULL })

/* Null or absent. */
static inline gboolean
gst_row_cell_is_null (GstRowCell cell)
{
  return cell.spelling <= GST_ROW_SPELLING_NULL;
}

static inline gboolean
gst_row_cell_is_escaped (GstRowCell cell)
{
  return cell.spelling >= GST_ROW_SPELLING_JSON_ESCAPED;
}

/* Whether the cell's bytes are @word. */
static inline gboolean
gst_row_cell_is_word (GstRowCell cell, const char *word)
{
  return cell.size == strlen (word) && memcmp (cell.bytes, word, cell.size) == 0;
}

static inline gboolean
gst_row_cell_is_word_in_any_case (GstRowCell cell, const char *word)
{
  return cell.size == strlen (word) &&
      g_ascii_strncasecmp (cell.bytes, word, cell.size) == 0;
}

/* Writes the cell's text, which is never longer than its span. Returns its size. */
gsize gst_row_cell_unescape (GstRowCell cell, char *out);

/* @cell without escapes. Unescaped text is written to *@scratch, and is valid until the
 * next use of *@scratch. */
static inline GstRowCell
gst_row_cell_plain (GstRowCell cell, GstRowBlock **scratch)
{
  char *text;

  if (G_LIKELY (!gst_row_cell_is_escaped (cell)))
    return cell;
  text = gst_row_block_reserve (scratch, cell.size);
  return (GstRowCell){ text, gst_row_cell_unescape (cell, text), GST_ROW_SPELLING_TEXT };
}

/* @cell, which has no escapes, without the Unicode white space around it. */
GstRowCell gst_row_cell_trim (GstRowCell cell);

/* The cell for a message: its text in quotes, or null. */
char *gst_row_cell_describe (GstRowCell cell);
