/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Which columns are likely to be a key. Both functions give an array of
 * GstRowKeyCandidate, the likeliest first. */
#pragma once

#include "ops/keys/overlap.h"

GArray *gst_row_rank_matches (const GstRowSurvey *left, const GstRowSurvey *right);

/* Those that no row lacks, and that have no known repeat. */
GArray *gst_row_rank_unique (const GstRowSurvey *survey);
