/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The joiner's output: the batch that it is filling, and the unmatched rows beside it. */
#pragma once

#include "ops/join/joiner.h"

void gst_row_joiner_add_pin (GstRowJoiner *self, GstRowSide side, gpointer owner);

/* Keeps @owner, the GstRowOwner of the side's next records, alive with the output. May
 * cut the room to one row if too much is pinned. */
static inline void
gst_row_joiner_pin (GstRowJoiner *self, GstRowSide side, gpointer owner)
{
  if (G_UNLIKELY (self->sides[side].pin != owner))
    gst_row_joiner_add_pin (self, side, owner);
}

/* Adds a row, whose left and right records the caller then fills in. Needs room, and both
 * records pinned. @indicator is a side, or GST_ROW_INDICATE_BOTH. */
static inline GstRowRecord *
gst_row_joiner_add_row (GstRowJoiner *self, guint indicator)
{
  GstRowRecord *parts = self->output.next_record;

  self->output.next_record += self->output.n_parts;
  self->output.room--;
  if (self->output.indicators != NULL)
    parts[GST_ROW_INDICATOR_PART] = self->output.indicators->records[indicator];
  return parts;
}

static inline void
gst_row_joiner_give (GstRowJoiner *self, const GstRowRecord *left,
    const GstRowRecord *right, guint indicator)
{
  GstRowRecord *parts = gst_row_joiner_add_row (self, indicator);

  parts[GST_ROW_LEFT] = *left;
  parts[GST_ROW_RIGHT] = *right;
}

/* Of the latest row, which has a partner. */
static inline void
gst_row_joiner_set_score (GstRowJoiner *self, guint score)
{
  (self->output.next_record - self->output.n_parts)[GST_ROW_INDICATOR_PART] =
      self->output.indicators->records[GST_ROW_INDICATE_BOTH + score];
}

/* Gives each of the left records with each of the right ones. */
static inline void
gst_row_joiner_give_product (GstRowJoiner *self, const GstRowRecord *left, guint n_left,
    const GstRowRecord *right, guint n_right)
{
  GstRowRecord *parts = self->output.next_record;

  if (G_LIKELY (n_right == 1 && self->output.indicators == NULL)) {
    for (guint i = 0; i < n_left; i++) {
      *parts++ = left[i];
      *parts++ = *right;
    }
    self->output.next_record = parts;
    self->output.room -= n_left;
    return;
  }
  for (guint i = 0; i < n_left; i++)
    for (guint j = 0; j < n_right; j++)
      gst_row_joiner_give (self, &left[i], &right[j], GST_ROW_INDICATE_BOTH);
}

/* Whether a side's matched, or unmatched, rows come out alone anywhere. */
static inline gboolean
gst_row_joiner_wants (const GstRowJoiner *self, GstRowSide side, gboolean is_matched)
{
  return is_matched ? self->sides[side].gives_matched : self->sides[side].wants_unmatched;
}

/* For a row whose partners have all been tried: gives it alone if the join's kind wants
 * that, and passes it to the listener if unmatched. Needs room for a row. @owner is the
 * record's GstRowOwner. */
gboolean gst_row_joiner_emit_alone (GstRowJoiner *self, GstRowSide side,
    const GstRowRecord *record, gboolean is_matched, gpointer owner, GError **error);

/* Only passes an unmatched row to the listener, if that takes them. */
gboolean gst_row_joiner_list_unmatched (GstRowJoiner *self, GstRowSide side,
    const GstRowRecord *record, GstRowSchema *schema, gpointer owner, GError **error);

/* Takes @batch, which has a layout's view, as the whole of the output. */
void gst_row_joiner_give_batch (GstRowJoiner *self, GstRowBatch *batch);

guint gst_row_joiner_count_output (const GstRowJoiner *self);

/* For the joiner itself */

void gst_row_joiner_init_output (GstRowJoiner *self, gboolean has_indicator);
void gst_row_joiner_clear_output (GstRowJoiner *self);
void gst_row_joiner_set_view (GstRowJoiner *self, GstRowView *view);
void gst_row_joiner_start_output (GstRowJoiner *self, guint room);
GstRowBatch *gst_row_joiner_take_output (GstRowJoiner *self);
gboolean gst_row_joiner_pass_unmatched (GstRowJoiner *self, GError **error);
