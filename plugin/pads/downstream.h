/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a source pad can find out about the elements that it feeds, and do to them. Each
 * is a GstPadForwardFunction. */
#pragma once

#include <gst/gst.h>

/* Sets async=false on the sinks behind @pad. A sink that prerolls keeps all others paused
 * until its first buffer. Producing that buffer may need the whole input, which a paused
 * branch of a tee or of a join would hold up for ever. */
gboolean gst_row_downstream_skip_preroll (GstPad *pad, gpointer unused);

/* Whether something behind @pad may wait for data before it lets the pipeline play: an
 * element that gives timed buffers, or one that is yet to be linked, as in decodebin. */
gboolean gst_row_downstream_needs_preroll (GstPad *pad, gpointer unused);

/* Whether some pad behind @pad is not linked yet. */
gboolean gst_row_downstream_has_unlinked_pad (GstPad *pad, gpointer unused);

/* Whether any rows go elsewhere than into timed buffers, which end with their media. */
gboolean gst_row_downstream_may_keep_rows (GstPad *pad, gpointer unused);

/* Whether the rows of @pad are concatenated with others, by its own element or further
 * on. */
gboolean gst_row_downstream_is_stacked (GstPad *pad, gpointer unused);
