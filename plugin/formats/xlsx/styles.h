/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a cell's style says about its number. */
#pragma once

#include "formats/xlsx/parts.h"

typedef enum {
  GST_ROW_SHOWN_AS_NUMBER = 0,
  GST_ROW_SHOWN_AS_DATE = 1,
  GST_ROW_SHOWN_AS_TIME = 2,
  GST_ROW_SHOWN_AS_DATE_TIME = GST_ROW_SHOWN_AS_DATE | GST_ROW_SHOWN_AS_TIME,
  GST_ROW_SHOWN_AS_ELAPSED,
} GstRowShownAs;

typedef struct {
  guint8 shown_as;
  /* Of a format that has only zeros: how many stand before and after the point. */
  guint8 n_digits;
  guint8 n_decimals;
} GstRowNumberFormat;

/* Appends a GstRowNumberFormat to @formats for each style that a cell can have. */
gboolean gst_row_styles_read (GArray *formats, GstRowParts *parts, const char *path,
    GCancellable *cancellable, GError **error);
