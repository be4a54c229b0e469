/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How a merge join starts while key-type is not set. Its inputs are then sorted as text,
 * although the columns may imply numbers. */
#pragma once

#include "ops/join/joiner.h"

/* Looks at the first rows of both sides, in the order in which the merge would read them,
 * and puts them back. Plainly spelled numbers merge as text. Others would not match as
 * text, so both inputs get sorted by value. */
gboolean gst_row_merge_settle_key_types (GstRowJoiner *joiner, GError **error);

/* For bad-rows=skip, before any row is read. */
void gst_row_merge_screen_inputs (GstRowJoiner *joiner, const GstRowJoinOptions *options);
