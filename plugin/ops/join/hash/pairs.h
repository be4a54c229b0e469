/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a run of probe rows has found: the join's output for them, and the outcomes that
 * the thread which orders the rows has to count. */
#pragma once

#include "ops/join/join-columns.h"
#include "ops/join/join-layout.h"

/* The first seven bits are what a spill keeps in one byte. */
typedef enum {
  GST_ROW_OUTCOME_BEGINS_ROW = 1 << 0,
  GST_ROW_OUTCOME_HAS_KEY = 1 << 1,     /* the build side has it too */
  GST_ROW_OUTCOME_KEY_REPEATS = 1 << 2, /* there */
  GST_ROW_OUTCOME_HAS_PARTNER = 1 << 3,
  GST_ROW_OUTCOME_FAILS = 1 << 4, /* the condition cannot test the partner */
  GST_ROW_OUTCOME_KEY_IS_BLANK = 1 << 5,
  GST_ROW_OUTCOME_KEY_IS_NULL = 1 << 6, /* rather than empty */
  GST_ROW_OUTCOME_KEY_IS_SKIPPED = 1 << 7,
  GST_ROW_OUTCOME_IS_GIVEN = 1 << 8, /* it has a row of the output */
} GstRowOutcomeFlags;

/* The flags' bits from here on are the pair's score, if the join has scores. */
#define GST_ROW_OUTCOME_SCORE_SHIFT 16

/* A probe row has one for each partner, or else one without. */
typedef struct {
  guint32 flags;
  guint32 key; /* the numbers of build rows */
  guint32 partner;
} GstRowOutcome;

/* A GstRowOwner. */
typedef struct {
  GstRowOwner owner;
  GstRowOutcome *outcomes;
  guint n_outcomes;
  GstRowBatch *rows; /* which do not hold the probe batch yet */
  guint64 n_tests;
  /* If the last outcome fails: its pair, and the error without a place. */
  GstRowRecord untested[2];
  GError *error;

  /*< private >*/
  GstRowBlock *block;
} GstRowPairs;

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstRowPairs, gst_row_owner_unref)

/* The most outcomes that one GstRowPairs has, and of those that a task makes ahead. */
#define GST_ROW_MAX_OUTCOMES 4096
#define GST_ROW_MAX_PAIRS_AHEAD 4

typedef struct {
  GstRowPairs *pairs;
  guint room; /* for more outcomes */

  /*< private >*/
  const GstRowJoinLayout *layout;
  GstRowSide probe;
  GstRowOutcome *outcome;
  GstRowRecord *parts;
} GstRowPairWriter;

GstRowPairWriter gst_row_pair_writer_start (
    const GstRowJoinLayout *layout, GstRowSide probe, guint room);

/* Gives the pairs, whose rows hold @partners, a GstRowOwner. */
GstRowPairs *gst_row_pair_writer_finish (GstRowPairWriter *self, gpointer partners);

/* Runs the stages of the join's consumer on the rows. */
void gst_row_pairs_run_stages (GstRowPairs *self, const GstRowJoinLayout *layout);

/* Needs room. @partner is padding for an outcome without one. */
static inline void
gst_row_pair_writer_add (GstRowPairWriter *self, GstRowOutcome outcome,
    const GstRowRecord *own, GstRowRecord partner)
{
  const GstRowJoinLayout *layout = self->layout;
  const gboolean is_matched = (outcome.flags & GST_ROW_OUTCOME_HAS_PARTNER) != 0;
  gboolean is_given =
      is_matched ? layout->gives_pairs : layout->gives_unmatched[self->probe];

  gst_row_prefetch_for_writing (self->parts);
  gst_row_prefetch_for_writing (self->outcome);
  if (G_UNLIKELY (is_matched && !is_given)) {
    is_given = layout->gives_matched[self->probe] &&
        (outcome.flags & GST_ROW_OUTCOME_BEGINS_ROW);
    partner = gst_row_padding;
  }
  if (G_UNLIKELY (outcome.flags & GST_ROW_OUTCOME_FAILS)) {
    self->pairs->untested[self->probe] = *own;
    self->pairs->untested[!self->probe] = partner;
    self->room = 1;
  } else if (is_given) {
    outcome.flags |= GST_ROW_OUTCOME_IS_GIVEN;
    self->parts[self->probe] = *own;
    self->parts[!self->probe] = partner;
    if (layout->indicators != NULL)
      self->parts[GST_ROW_INDICATOR_PART] = layout->indicators->records[is_matched
              ? GST_ROW_INDICATE_BOTH + (outcome.flags >> GST_ROW_OUTCOME_SCORE_SHIFT)
              : self->probe];
    self->parts += layout->view->n_parts;
  }
  *self->outcome++ = outcome;
  self->room--;
}
