/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "base/cell.h"

/* Whether @cell, which has no escapes, is one JSON value. Overwrites *@scratch. */
gboolean gst_row_cell_is_json_value (GstRowCell cell, GstRowBlock **scratch);
