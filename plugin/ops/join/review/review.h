/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The review of a join by likeness: it reads the decisions, and writes the doubtful rows
 * and after them the earlier answers, so that the latest file always has them all. */
#pragma once

#include "ops/join/joiner.h"
#include "ops/join/similar/reviewer.h"

typedef struct _GstRowReview GstRowReview;

/* Refuses a review or decisions for a join that cannot have them. */
gboolean gst_row_review_check (
    const GstRowJoinOptions *options, const GstRowJoinListener *listener, GError **error);

/* The options have been checked. The others are called in their order here. */
GstRowReview *gst_row_review_new (
    const GstRowJoinOptions *options, const GstRowJoinListener *listener);

/* Once both inputs have been read. Fills in @reviewer. */
gboolean gst_row_review_begin (GstRowReview *self, const GstRowJoiner *joiner,
    const GStrv compared[2], GstRowReviewer *reviewer, GError **error);

/* Once the reviewer has identified every row, and before it is asked for a decision. */
gboolean gst_row_review_settle (GstRowReview *self, GError **error);

/* After the last doubt. */
gboolean gst_row_review_finish (GstRowReview *self, GError **error);

void gst_row_review_free (GstRowReview *self);
