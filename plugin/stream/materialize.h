/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A stream that copies batches with a view into flat batches. */
#pragma once

#include "stream/stream.h"

/* What an operator puts before each input. It gives flat batches, copying only those
 * that have a view, and calls rows of unknown origin "@name, row 7". Takes @input. */
GstRowStream *gst_row_materialize_new (GstRowStream *input, const char *name);

/* The same, but copies keep the names and lines of their rows' origin, if they have one.
 */
GstRowStream *gst_row_materialize_new_keeping_lines (
    GstRowStream *input, const char *name);
