/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where a person comes into a join by likeness: decisions overrule its scores, and it
 * lists the rows that it has doubts about. Both inputs have been read to their ends
 * before any of this is called, so the joiner has their last schemas. */
#pragma once

#include "row/record.h"
#include "row/side.h"

/* A score is a whole number of thousandths. */
#define GST_ROW_FULL_SCORE 1000

/* The cell of a score, whose text is written to @room. */
static inline GstRowCell
gst_row_score_spell (guint score, char room[GST_ROW_PADDING])
{
  return (GstRowCell){ room,
    g_snprintf (room, GST_ROW_PADDING, "%u.%03u", score / GST_ROW_FULL_SCORE,
        score % GST_ROW_FULL_SCORE),
    GST_ROW_SPELLING_JSON };
}

#define GST_ROW_MAX_REVIEWED 3

/* The identity of a row that no decision names. */
#define GST_ROW_UNDECIDED 0

typedef struct {
  GstRowRecord record;
  guint score;
} GstRowScoredRow;

/* Any function may be NULL, but the first three come together. */
typedef struct {
  gpointer data;

  /* On any thread: a number for a row that a decision names. Rows that the decisions
   * cannot tell apart share it, and have the same key. */
  guint32 (*identify) (gconstpointer data, GstRowSide side, const GstRowRecord *record);
  /* The right row that was accepted for the @left one, or GST_ROW_UNDECIDED. The join
   * pairs them whatever their score, and even if the search does not find that row. */
  guint32 (*find_accepted) (gconstpointer data, guint32 left);
  /* Such a pair is neither joined nor listed again. */
  gboolean (*is_refused) (gconstpointer data, guint32 left, guint32 right);

  /* For each doubtful left row, in their order and before the join's first row: its
   * candidates, the best first. The records last only for the call. */
  gboolean (*list_doubt) (gpointer data, const GstRowRecord *left,
      const GstRowScoredRow *candidates, guint n_candidates, GError **error);
} GstRowReviewer;
