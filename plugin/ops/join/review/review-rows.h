/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The rows of a review: the answer, the score, each compared column beside its
 * counterpart, the rest of the left and of the right row, any columns that a person has
 * added to an earlier review, and the pair's id. */
#pragma once

#include "ops/join/review/answers.h"

typedef struct _GstRowReviewRows GstRowReviewRows;

/* @compared has each side's names. @earlier is the schema of an earlier review, or NULL.
 */
GstRowReviewRows *gst_row_review_rows_new (GstRowSchema *const schemas[2],
    const GStrv compared[2], const GstRowSchema *earlier, GError **error);
void gst_row_review_rows_free (GstRowReviewRows *self);

void gst_row_review_rows_add_question (GstRowReviewRows *self,
    const GstRowRecord *const pair[2], const guint64 fingerprints[2], guint score);

/* Copies a row of the earlier review. */
void gst_row_review_rows_add_answer (GstRowReviewRows *self, const GstRowAnswer *answer);

gboolean gst_row_review_rows_is_full (const GstRowReviewRows *self);

/* The rows that were added since the last call. */
GstRowBatch *gst_row_review_rows_take (GstRowReviewRows *self);
