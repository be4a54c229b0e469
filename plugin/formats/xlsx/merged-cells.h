/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Gives every cell of a merged range the value of its first. */
#pragma once

#include "formats/xlsx/sheet-rows.h"

typedef struct _GstRowMergeFiller GstRowMergeFiller;

/* Copies @ranges, of GstRowSheetRange. No cell from @end_column on is filled. */
GstRowMergeFiller *gst_row_merge_filler_new (const GArray *ranges, guint end_column);
void gst_row_merge_filler_free (GstRowMergeFiller *self);

/* The rows come in order. Returns FALSE if @row would grow past @max_size bytes. */
gboolean gst_row_merge_filler_fill (
    GstRowMergeFiller *self, GstRowSheetRow *row, guint64 max_size);

/* Whether a value is still to be given to the row with this number. */
gboolean gst_row_merge_filler_reaches (const GstRowMergeFiller *self, guint number);
