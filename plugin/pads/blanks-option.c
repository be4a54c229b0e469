/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "pads/blanks-option.h"

G_DEFINE_ENUM_TYPE (GstRowBlanks, gst_row_blanks,
    GST_ROW_ENUM_VALUE (GST_ROW_BLANKS_KEEP, "keep", "The old value stays"),
    GST_ROW_ENUM_VALUE (GST_ROW_BLANKS_CLEAR, "clear", "The old value is cleared"))
