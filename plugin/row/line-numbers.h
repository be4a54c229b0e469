/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Copies of rows that still know their lines. */
#pragma once

#include "row/batch.h"

/* The rows of the flat @copy are those of @source from @start on, and each has a free
 * word before its bounds. Writes its line there, less that of the origin. */
void gst_row_number_copies (GstRowBatch *copy, const GstRowBatch *source, guint start);

/* Gives such a copy the origin of @source, once that is final. */
void gst_row_set_origin_of_copies (GstRowBatch *copy, const GstRowBatch *source);
