/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* From one of Arrow's values to JSON, spelled as a database's cells and a frame's are. */
#pragma once

#include "base/block.h"
#include "formats/arrow/arrow-type.h"

gint64 gst_row_arrow_load_integer (const GstRowArrowType *type, const void *value);

/* For the kinds from SIGNED to BINARY. Returns FALSE if @value is not of @type. */
gboolean gst_row_arrow_spell (
    const GstRowArrowType *type, const void *value, gsize size, GstRowBlock **out);
