/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads a list, map or struct from the JSON that arrow-cell.h writes. */
#pragma once

#include "formats/arrow/arrow-builder.h"

/* As gst_row_arrow_builder_add(), for a @cell without escapes. */
gboolean gst_row_arrow_nested_add (
    GstRowArrowBuilder *self, GstRowCell cell, GError **error);
