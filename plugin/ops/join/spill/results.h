/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The results of a partition on disk: the outcomes of its probe rows in their order, with
 * the partners that come out. A frame's tag is the number of the rows' batch. */
#pragma once

#include "ops/join/hash/pairs.h"
#include "spill/compact-record.h"
#include "spill/frames.h"
#include "value/measure.h"

/* In the first byte, beside an outcome's flags. */
#define GST_ROW_RESULT_HAS_OWN_KEY 0x80 /* a number apart from the partner's */
#define GST_ROW_RESULT_FLAGS 0x7f

#define GST_ROW_OUTCOME_NAMES_PARTNER \
  (GST_ROW_OUTCOME_HAS_PARTNER | GST_ROW_OUTCOME_FAILS)

typedef struct {
  GstRowOutcome outcome;
  GstRowRecord partner; /* padding, unless it comes out or fails */
  GstRowMeasure value;  /* the partner's first measure, in a format that has it */
} GstRowResult;

typedef struct {
  gboolean has_partners;
  gboolean has_values;
  gboolean has_scores;
} GstRowResultFormat;

static inline gboolean
gst_row_result_has_record (GstRowResultFormat format, guint flags)
{
  return (flags &
             (format.has_partners ? GST_ROW_OUTCOME_NAMES_PARTNER
                                  : GST_ROW_OUTCOME_FAILS)) != 0;
}

static inline gboolean
gst_row_result_write (const GstRowResult *self, GstRowResultFormat format, guint64 tag,
    GstRowFrames *frames, GError **error)
{
  const GstRowOutcome *outcome = &self->outcome;
  const gboolean has_own_key = outcome->key != outcome->partner;
  char *to = gst_row_frames_reserve (
      frames, tag, sizeof *self + gst_row_record_measure (&self->partner), error);

  if (to == NULL)
    return FALSE;
  gst_row_prefetch_for_writing (to);
  *to++ = (char) (outcome->flags & GST_ROW_RESULT_FLAGS) |
      has_own_key * GST_ROW_RESULT_HAS_OWN_KEY;
  if (outcome->flags & GST_ROW_OUTCOME_HAS_KEY)
    to = mempcpy (to, &outcome->partner, sizeof outcome->partner);
  if (has_own_key)
    to = mempcpy (to, &outcome->key, sizeof outcome->key);
  if (format.has_scores)
    to = gst_row_varint_put (to, outcome->flags >> GST_ROW_OUTCOME_SCORE_SHIFT);
  if (format.has_values)
    to = mempcpy (to, &self->value, sizeof self->value);
  if (gst_row_result_has_record (format, outcome->flags))
    to = gst_row_record_put (to, &self->partner);
  gst_row_frames_commit (frames, to);
  return TRUE;
}

/* Whether the result at @from is the first of its probe row. */
static inline gboolean
gst_row_result_begins_row (const char *from)
{
  return (*from & GST_ROW_OUTCOME_BEGINS_ROW) != 0;
}

static inline GstRowResult
gst_row_result_read (const char **from, GstRowResultFormat format, GstRowBoundsRoom *room)
{
  const guchar first = *(*from)++;
  GstRowResult self = { { first & GST_ROW_RESULT_FLAGS }, gst_row_padding };

  if (first & GST_ROW_OUTCOME_HAS_KEY) {
    memcpy (&self.outcome.partner, *from, sizeof self.outcome.partner);
    *from += sizeof self.outcome.partner;
  }
  self.outcome.key = self.outcome.partner;
  if (first & GST_ROW_RESULT_HAS_OWN_KEY) {
    memcpy (&self.outcome.key, *from, sizeof self.outcome.key);
    *from += sizeof self.outcome.key;
  }
  if (format.has_scores)
    self.outcome.flags |= gst_row_varint_take (from) << GST_ROW_OUTCOME_SCORE_SHIFT;
  if (format.has_values) {
    memcpy (&self.value, *from, sizeof self.value);
    *from += sizeof self.value;
  }
  if (gst_row_result_has_record (format, first))
    self.partner = gst_row_record_take (from, room, 0);
  return self;
}
