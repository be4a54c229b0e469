/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The property explode of a source. It applies after rename. */
#pragma once

#include "formats/read-hints.h"
#include "pads/shared-items.h"

/* For a member that is a string. */
extern const GstRowOption gst_row_explode_options[];

typedef struct _GstRowInputExplode GstRowInputExplode;

GstRowInputExplode *gst_row_input_explode_new (
    GstRowSharer sharer, const char *text, GError **error);

/* For a format: @hints in terms of the rows with their lists. They last as long as @self.
 */
GstRowReadHints *gst_row_input_explode_translate (
    GstRowInputExplode *self, GstRowReadHints *hints);

/* Takes both, and gives a row for each element. Either may be NULL. */
GstRowStream *gst_row_input_explode_wrap (GstRowInputExplode *self, GstRowStream *rows);
