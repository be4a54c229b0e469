/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a format's code, such as yyyy-mm-dd or 00000, says about a cell's number. */
#pragma once

#include <glib.h>

typedef enum {
  GST_ROW_SHOWN_AS_NUMBER = 0,
  GST_ROW_SHOWN_AS_DATE = 1,
  GST_ROW_SHOWN_AS_TIME = 2,
  GST_ROW_SHOWN_AS_DATE_TIME = GST_ROW_SHOWN_AS_DATE | GST_ROW_SHOWN_AS_TIME,
  GST_ROW_SHOWN_AS_ELAPSED,
} GstRowShownAs;

/* In a mask, where a digit goes. No XML has this byte. */
#define GST_ROW_MASK_DIGIT '\1'

/* One section of a code. */
typedef struct _GstRowNumberFormat GstRowNumberFormat;
struct _GstRowNumberFormat {
  guint8 shown_as;
  /* Of a format whose digits are all zeros: how many stand before and after the point. */
  guint8 n_digits;
  guint8 n_decimals;
  char *mask; /* if text stands between those zeros, as in 00000-0000; else NULL */

  /* With a condition: the section for the numbers that fail it. Else NULL. */
  GstRowNumberFormat *otherwise;
  gboolean takes_less, takes_equal, takes_greater;
  double limit;
};

GstRowNumberFormat *gst_row_number_format_parse (const char *code);
void gst_row_number_format_free (gpointer format);

/* The section that shows @value. */
const GstRowNumberFormat *gst_row_number_format_choose (
    const GstRowNumberFormat *self, double value);
