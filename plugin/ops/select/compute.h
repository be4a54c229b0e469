/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Adds the columns that a select list computes, as one more part of each row.
 *
 * An operator that applies @list to a layout gives its batches the view
 *
 *   gst_row_compute_input_view (gst_row_layout_make_view (layout, n_parts), n_parts)
 *
 * computes nothing itself, and returns gst_row_compute_stream_new (its own stream, list).
 * Both calls change nothing if the list computes no column.
 */
#pragma once

#include "expr/select-list.h"
#include "stream/stream.h"

/* The view for rows of @n_parts that lack the computed part of @view, which it takes.
 * Nobody but the following stream may read cells through it. */
GstRowView *gst_row_compute_input_view (GstRowView *view, guint n_parts);

/* Takes @input, which owns @list. That may be NULL. A batch has about 1 MiB of computed
 * cells at most. Each is computed by what @list is bound to at that time, so nothing may
 * read ahead of an @input whose views move columns. */
GstRowStream *gst_row_compute_stream_new (GstRowStream *input, GstRowSelectList *list);
