/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Notices keys without a partner that differ from a key of the other side only in
 * spelling. It looks at a sample that thins out as the inputs go on, and that depends on
 * nothing but the order in which the matcher meets the rows. */
#pragma once

#include "row/keyer.h"
#include "row/side.h"

typedef enum {
  GST_ROW_KEYS_DIFFER_IN_SPACES = 1,
  GST_ROW_KEYS_DIFFER_IN_CASE = 2,
  GST_ROW_KEYS_DIFFER_IN_ZEROS = 4,
  GST_ROW_KEYS_DIFFER_IN_ACCENTS = 8,
  GST_ROW_KEYS_DIFFER_IN_ALL = 15,
} GstRowKeyDifference;

/* A set of those. */
typedef guint GstRowKeyDifferences;

/* What a matcher knows of a row's key. */
typedef enum {
  GST_ROW_KEY_UNMATCHED, /* the other side lacks it */
  GST_ROW_KEY_MATCHED,
  GST_ROW_KEY_UNTRIED,
  GST_ROW_N_KEY_STATES,
} GstRowKeyState;

typedef struct {
  guint64 n_to_skip;
  guint n_examined;
  guint n_kept;
} GstRowKeySample;

/* All zeros is a valid start, once the keyers are set. */
typedef struct {
  const GstRowKeyer *keyers[2];
  gboolean pairs_once; /* a key that has a partner can be no other's */

  /*< private >*/
  GstRowKeySample samples[2][GST_ROW_N_KEY_STATES];
  GHashTable *by_loose_key;
  GPtrArray *entries; /* the same, in the order in which they came */
  GStringChunk *texts;
  GString *spelled, *loose;
} GstRowNearMisses;

void gst_row_near_misses_clear (GstRowNearMisses *self);

/* Passes over a row, unless it is in the sample. */
static inline gboolean
gst_row_near_misses_skip (GstRowNearMisses *self, GstRowSide side, GstRowKeyState state)
{
  if (G_UNLIKELY (self->samples[side][state].n_to_skip == 0))
    return FALSE;
  self->samples[side][state].n_to_skip--;
  return TRUE;
}

void gst_row_near_misses_examine (GstRowNearMisses *self, GstRowSide side,
    GstRowKeyState state, const GstRowRecord *record);

static inline void
gst_row_near_misses_note (GstRowNearMisses *self, GstRowSide side, GstRowKeyState state,
    const GstRowRecord *record)
{
  if (!gst_row_near_misses_skip (self, side, state))
    gst_row_near_misses_examine (self, side, state, record);
}

/* The sample of a hash join's build side: its first rows, and then some of those without
 * a partner. They are added after the last probe. */
#define GST_ROW_FIRST_SAMPLED_ROWS 8192
#define GST_ROW_LATER_SAMPLED_ROWS 128

void gst_row_near_misses_add (GstRowNearMisses *self, GstRowSide side,
    GstRowKeyState state, const GstRowRecord *record);

/* Whether an unmatched key of @side has been seen. */
static inline gboolean
gst_row_near_misses_has_unmatched (const GstRowNearMisses *self, GstRowSide side)
{
  return self->samples[side][GST_ROW_KEY_UNMATCHED].n_kept > 0;
}

/* @overlooked has, for each part of the key, the differences that need no warning. */
void gst_row_near_misses_warn (const GstRowNearMisses *self,
    const GstRowKeyDifferences *overlooked, const GstRowWarnings *warnings);
