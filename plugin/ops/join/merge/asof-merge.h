/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The matcher of a merge in which a left row keeps one partner. */
#pragma once

#include "ops/join/joiner.h"

/* The inputs ascend by their as-of values, if they have any; with @is_by_key, by key
 * first. */
GstRowMatcher *gst_row_asof_merge_new (
    GstRowJoiner *joiner, GstRowCheckOrder check_order, gboolean is_by_key);
