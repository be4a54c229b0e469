/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "expr/functions.h"

const GstRowFunction gst_row_functions[] = {
  { "number", GST_ROW_NODE_AS_NUMBER, 1, 1, "number(x)", "x, read as a number" },
  { "date", GST_ROW_NODE_AS_DATE, 1, 1, "date(x)", "x, read as a date" },
  { "timestamp", GST_ROW_NODE_AS_TIMESTAMP, 1, 1, "timestamp(x)",
      "x, read as a date and time" },
  { "text", GST_ROW_NODE_AS_TEXT, 1, 1, "text(x)", "x, read as text" },
  { "duration", GST_ROW_NODE_DURATION, 1, 1, "duration('2h')",
      "The seconds of 500ms, 90s, 5min, 2h, 7d or 1:02:03.5" },
  { "coalesce", GST_ROW_NODE_COALESCE, 2, G_MAXUINT, "coalesce(x, y)",
      "The first of its values that is neither null nor empty, or else the last" },
  { "lower", GST_ROW_NODE_LOWER, 1, 1, "lower(x)", "x in lower case" },
  { "upper", GST_ROW_NODE_UPPER, 1, 1, "upper(x)", "x in upper case" },
  { "trim", GST_ROW_NODE_TRIM, 1, 1, "trim(x)", "x without the white space around it" },
  { "unaccent", GST_ROW_NODE_UNACCENT, 1, 1, "unaccent(x)", "x without accents" },
  { "substr", GST_ROW_NODE_SUBSTR, 2, 3, "substr(x, start) or substr(x, start, count)",
      "Those characters of x, counted from 1" },
  { "replace", GST_ROW_NODE_REPLACE, 3, 3, "replace(x, 'old', 'new')",
      "x with every old replaced" },
  { "lpad", GST_ROW_NODE_LPAD, 2, 3, "lpad(x, length) or lpad(x, length, '0')",
      "x filled on the left to that length, or cut to it" },
  { "length", GST_ROW_NODE_LENGTH, 1, 1, "length(x)", "The number of characters" },
  { "abs", GST_ROW_NODE_ABS, 1, 1, "abs(x)", "x without its sign" },
  { "round", GST_ROW_NODE_ROUND, 1, 2, "round(x) or round(x, places)",
      "x, rounded half away from zero" },
  { NULL },
};
