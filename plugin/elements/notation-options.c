/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "elements/notation-options.h"

static GType gst_row_date_order_get_type (void);
static GType gst_row_decimal_mark_get_type (void);

G_DEFINE_ENUM_TYPE (GstRowDateOrder, gst_row_date_order,
    G_DEFINE_ENUM_VALUE (GST_ROW_DATE_ORDER_AUTO, "auto"),
    G_DEFINE_ENUM_VALUE (GST_ROW_DATE_ORDER_DMY, "dmy"),
    G_DEFINE_ENUM_VALUE (GST_ROW_DATE_ORDER_MDY, "mdy"))

G_DEFINE_ENUM_TYPE (GstRowDecimalMark, gst_row_decimal_mark,
    G_DEFINE_ENUM_VALUE (GST_ROW_DECIMAL_MARK_AUTO, "auto"),
    G_DEFINE_ENUM_VALUE (GST_ROW_DECIMAL_MARK_POINT, "point"),
    G_DEFINE_ENUM_VALUE (GST_ROW_DECIMAL_MARK_COMMA, "comma"))

const GstRowOption gst_row_notation_options[] = {
  GST_ROW_OPTION_ENUM ("date-order", GstRowNotation, date_order,
      gst_row_date_order_get_type, GST_ROW_DATE_ORDER_AUTO,
      "What 03/04/2025 means; auto: an ambiguous date is an error"),
  GST_ROW_OPTION_ENUM ("decimal-mark", GstRowNotation, decimal_mark,
      gst_row_decimal_mark_get_type, GST_ROW_DECIMAL_MARK_AUTO,
      "What 1,234 means; auto: an ambiguous number is an error"),
  { NULL },
};
