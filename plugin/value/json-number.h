/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "base/cell.h"

/* Whether @cell is a JSON number without quotes. Two of those compare as numbers. */
static inline gboolean
gst_row_cell_is_json_number (GstRowCell cell)
{
  return cell.spelling == GST_ROW_SPELLING_JSON && strchr ("tf[{", *cell.bytes) == NULL;
}
