/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How a merge join starts while key-type is not set. Its inputs may then be sorted as
 * text or by value, whatever types the columns imply. */
#pragma once

#include "ops/join/joiner.h"

/* Looks at the first rows of both sides, in the order in which the merge would read them,
 * and puts them back. Sorts both inputs if one starts with an implied number that is not
 * spelled plainly. */
gboolean gst_row_merge_settle_key_types (GstRowJoiner *joiner, GError **error);

/* For bad-rows=skip, before any row is read. */
void gst_row_merge_skip_bad_rows (GstRowJoiner *joiner, const GstRowJoinOptions *options);
