/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The merge join's matcher, which the hash join also uses once it has spilled. */
#pragma once

#include "ops/join/joiner.h"

/* Matches the joiner's inputs, which ascend by key. Each side's group may take @budget.
 */
GstRowMatcher *gst_row_merge_matcher_new (GstRowJoiner *joiner,
    GstRowCheckOrder check_order, GstRowAsofOrder order, GstRowBudget budget);
