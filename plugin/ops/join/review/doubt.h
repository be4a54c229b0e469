/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Which rows are worth a person's time. */
#pragma once

#include "ops/join/similar/reviewer.h"

#define GST_ROW_NO_PARTNER G_MAXUINT

/* How many of a left row's candidates a review lists: none unless the row is doubtful.
 * @scores descend, and @chosen is the partner's place among them or GST_ROW_NO_PARTNER.
 */
guint gst_row_count_worth_review (
    const guint *scores, guint n_scores, guint chosen, guint min_score);
