/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* For a build side that is held a part at a time: keeps both inputs on disk, and
 * remembers which probe rows have a partner. The parts come in the order of the key, or
 * else in that which match prefers. */
#pragma once

#include "ops/join/joiner.h"

typedef struct _GstRowPasses GstRowPasses;

/* Reads both inputs to their ends, and replaces them with those of the first pass. */
GstRowPasses *gst_row_passes_new (GstRowJoiner *joiner, GstRowSide build, GError **error);
void gst_row_passes_free (GstRowPasses *self);

gboolean gst_row_passes_is_last (const GstRowPasses *self);

/* Replaces the inputs with those of the next pass. */
void gst_row_passes_next (GstRowPasses *self, GstRowJoiner *joiner);

gboolean gst_row_passes_is_matched (const GstRowPasses *self, guint64 row);

/* After a probe row's partners in this pass. Returns TRUE once, when it can have no more.
 */
gboolean gst_row_passes_note_row (
    GstRowPasses *self, guint64 row, const GstRowKey *key, gboolean is_matched);
