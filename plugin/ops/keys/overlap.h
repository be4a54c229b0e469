/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How well the sketches of two inputs match, and under which key settings. */
#pragma once

#include "ops/keys/survey.h"
#include "row/key-type.h"
#include "row/side.h"

/* Those of a join. Zeros are the defaults. */
typedef struct {
  gboolean has_types; /* or else @types are the implied ones */
  GstRowKeyType types[GST_ROW_MAX_KEY_PARTS];
  gboolean trim, ignore_case;
  guint8 readings[2][GST_ROW_N_ASPECTS]; /* each side's decimal mark and date order */
} GstRowKeySettings;

typedef struct {
  const GstRowSketch *sketches[2]; /* the right is NULL if there is one input */
  gboolean is_crossed; /* the left's first column goes with the right's second */
  GstRowKeySettings settings;

  double shares[2]; /* of each side's rows, those that have a partner */
  gboolean is_exact;
  gboolean has_repeat[2];
  guint n_common; /* sampled values */

  double score;
  gboolean is_doubtful;
} GstRowKeyCandidate;

/* Which of the sketch's columns is @part of the key. */
static inline guint
gst_row_key_candidate_get_place (
    const GstRowKeyCandidate *self, GstRowSide side, guint part)
{
  return side == GST_ROW_RIGHT && self->is_crossed ? 1 - part : part;
}

static inline guint
gst_row_key_candidate_get_index (
    const GstRowKeyCandidate *self, GstRowSide side, guint part)
{
  return self->sketches[side]
      ->columns[gst_row_key_candidate_get_place (self, side, part)];
}

static inline const GstRowColumn *
gst_row_key_candidate_get_column (
    const GstRowKeyCandidate *self, GstRowSide side, guint part)
{
  return &self->sketches[side]->survey->schema->columns[gst_row_key_candidate_get_index (
      self, side, part)];
}

/* Measures by the hashes alone, which is quick and finds too much. */
void gst_row_key_candidate_screen (GstRowKeyCandidate *self);

/* Measures with the keyers of a join, under each of the settings that may help, and keeps
 * the fewest that match best. */
void gst_row_key_candidate_settle (GstRowKeyCandidate *self);
