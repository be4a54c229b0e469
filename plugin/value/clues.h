/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a cell without a type shows: whether it is a number or a date, and how its column
 * writes those. */
#pragma once

#include "value/value-key.h"

typedef enum {
  /* At most one of these. A cell without a digit, such as n/a, has none. */
  GST_ROW_CLUE_NUMBER = 1 << 0,
  GST_ROW_CLUE_DATE = 1 << 1,
  GST_ROW_CLUE_CODE = 1 << 2, /* any other text with a digit */

  /* For each GstRowAspect, its two readings and then that the cell could have either. */
  GST_ROW_CLUE_POINT = 1 << 3,
  GST_ROW_CLUE_COMMA = 1 << 4,
  GST_ROW_CLUE_EITHER_MARK = 1 << 5,
  GST_ROW_CLUE_DMY = 1 << 6,
  GST_ROW_CLUE_MDY = 1 << 7,
  GST_ROW_CLUE_EITHER_ORDER = 1 << 8,

  GST_ROW_CLUE_ZONED = 1 << 9,
  GST_ROW_CLUE_ZONELESS = 1 << 10,
} GstRowClue;

#define GST_ROW_VALUE_CLUES (GST_ROW_CLUE_NUMBER | GST_ROW_CLUE_DATE)

/* @cell is trimmed and has no escapes. */
guint gst_row_cell_find_clues (GstRowCell cell);

/* Whether a column whose cells have @clues is ordered as text. */
static inline gboolean
gst_row_clues_mean_text (guint clues)
{
  return (clues & GST_ROW_CLUE_CODE) ||
      (clues & GST_ROW_VALUE_CLUES) == GST_ROW_VALUE_CLUES;
}

static inline GstRowAspect
gst_row_clues_get_aspect (guint clues)
{
  return clues & GST_ROW_CLUE_DATE ? GST_ROW_ASPECT_DATE_ORDER
                                   : GST_ROW_ASPECT_DECIMAL_MARK;
}

/* The reading that the user has set, or 0. */
static inline guint
gst_row_notation_get_reading (const GstRowNotation *notation, GstRowAspect aspect)
{
  return aspect == GST_ROW_ASPECT_DATE_ORDER ? notation->date_order
                                             : notation->decimal_mark;
}

/* The verdict of value/evidence.h that @clues give. */
static inline guint
gst_row_clues_get_verdict (guint clues, GstRowAspect aspect)
{
  return clues / (GST_ROW_CLUE_POINT << 3 * aspect) & GST_ROW_VERDICT_MIXED;
}

static inline gboolean
gst_row_clues_need_verdict (guint clues, GstRowAspect aspect)
{
  return (clues & GST_ROW_CLUE_EITHER_MARK << 3 * aspect) != 0;
}

/* Sets the error for @cell, which shows another reading than @earlier. Returns FALSE. */
gboolean gst_row_fail_on_contrary (
    GstRowCell cell, GstRowAspect aspect, guint earlier, GError **error);
