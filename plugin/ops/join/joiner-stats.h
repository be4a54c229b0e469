/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How a matcher tells the joiner what it has found, for the statistics and the warnings.
 */
#pragma once

#include "ops/join/joiner.h"

/* A matcher keeps these bits for each key, from 0, for gst_row_joiner_record_pair(). */
#define GST_ROW_KEY_PAIRING_BITS 3

static inline void
gst_row_joiner_record_read (
    GstRowJoiner *self, GstRowSide side, gint64 n_rows, guint64 n_blank_keys)
{
  self->stats.sides[side].n_read += n_rows;
  self->stats.sides[side].n_blank_keys += n_blank_keys;
}

static inline void
gst_row_joiner_record_spill (GstRowJoiner *self)
{
  self->stats.has_spilled = TRUE;
}

/* Whether pairs with @key are those of a blank one. */
static inline gboolean
gst_row_joiner_is_blank_key (const GstRowJoiner *self, const GstRowKey *key)
{
  return key->size <= 0 && self->sides[GST_ROW_LEFT].keyer->n_keys > 0;
}

/* Where keys are counted: @n_rows of @side, after @n_before, have a key that @n_others of
 * the other side have. Unless it is blank, any count above one may be given as two. */
static inline void
gst_row_joiner_record_key (GstRowJoiner *self, GstRowSide side, guint64 n_before,
    guint64 n_rows, guint64 n_others, gboolean is_blank)
{
  const guint starts_to_repeat = (n_before <= 1) & (n_before + n_rows > 1);

  self->stats.sides[side].n_repeated_keys += starts_to_repeat;
  self->stats.sides[!side].n_repeated_keys += (n_before == 0) & (n_others > 1);
  self->stats.n_many_to_many_keys += starts_to_repeat & (n_others > 1);
  if (G_UNLIKELY (is_blank))
    self->stats.n_blank_key_pairs += n_rows * n_others;
}

/* Rows of one side, with one key, that are the partners of the other side's. */
typedef struct {
  const GstRowRecord *first; /* needed only if pairs come out */
  guint64 n_rows;
  gboolean were_matched; /* before */
} GstRowPartners;

/* Each of the @own rows, of @side, pairs with each of the @others. */
static inline void
gst_row_joiner_record_pair (GstRowJoiner *self, GstRowSide side, GstRowPartners own,
    GstRowPartners others, gboolean is_blank, guint8 *key_bits)
{
  const guint own_repeat = own.were_matched | (others.n_rows > 1);
  const guint others_repeat = others.were_matched | (own.n_rows > 1);
  const guint8 before = *key_bits,
               after = before | own_repeat << side | others_repeat << !side;

  *key_bits = after;
  self->stats.sides[side].n_matched += own.were_matched ? 0 : own.n_rows;
  self->stats.sides[!side].n_matched += others.were_matched ? 0 : others.n_rows;
  self->warnings.n_many_to_many_keys += (before != after) &
      ((after & GST_ROW_KEY_PAIRING_BITS) == GST_ROW_KEY_PAIRING_BITS);
  if (G_UNLIKELY (is_blank))
    self->warnings.n_blank_key_pairs += own.n_rows * others.n_rows;
  if (G_UNLIKELY (self->warnings.watches_growth[side] & own_repeat))
    gst_row_join_warn_of_growth (self, side, own.first);
  if (G_UNLIKELY (self->warnings.watches_growth[!side] & others_repeat))
    gst_row_join_warn_of_growth (self, !side, others.first);
}

/* Where a left row keeps one partner: a right row has come into its second pair. Returns
 * FALSE if validate forbids that. */
static inline gboolean
gst_row_joiner_record_reuse (GstRowJoiner *self)
{
  self->stats.n_reused_partners++;
  return !self->rules.forbids_reuse;
}

/* Both gst_row_joiner_record_key() and gst_row_joiner_record_pair() for @n_rows rows of
 * @side, whose partners have keys that are unique and not blank. Of the rows, @n_first
 * are the first with their key and @n_second the second. */
static inline void
gst_row_joiner_record_unique_partners (
    GstRowJoiner *self, GstRowSide side, guint n_rows, guint n_first, guint n_second)
{
  self->stats.sides[side].n_matched += n_rows;
  self->stats.sides[!side].n_matched += n_first;
  self->stats.sides[side].n_repeated_keys += n_second;
}
