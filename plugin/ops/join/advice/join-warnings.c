/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/join/advice/join-warnings.h"

#include "base/count.h"
#include "ops/join/advice/no-match-advice.h"

#define MANY_TESTS 1e9
#define TESTS_FOR_ESTIMATE (1 << 20)

void
gst_row_join_warnings_init (GstRowJoinWarnings *self, const GstRowJoinOptions *options)
{
  const GstRowJoinKind *kind = gst_row_join_options_get_kind (options);

  for (GstRowSide side = GST_ROW_LEFT; side <= GST_ROW_RIGHT; side++)
    self->watches_growth[side] = kind->gives_pairs && kind->gives_unmatched[side] &&
        !kind->gives_unmatched[!side] && !options->validate_was_set &&
        gst_row_join_options_have_key (options) &&
        !gst_row_join_options_keep_one_partner (options);
  self->are_blanks_meant = options->are_blanks_meant ||
      options->key.null_keys == GST_ROW_BLANK_KEYS_MATCH ||
      (options->empty_keys_was_set &&
          options->key.empty_keys == GST_ROW_BLANK_KEYS_MATCH);
}

void
gst_row_join_warn_of_growth (
    GstRowJoiner *joiner, GstRowSide side, const GstRowRecord *record)
{
  g_autofree char *key = gst_row_keyer_describe_key (joiner->sides[side].keyer, record);

  joiner->warnings.watches_growth[side] = FALSE;
  gst_row_join_warn_of_partners (&joiner->listener.warnings, side, key);
}

void
gst_row_join_warn_of_partners (
    const GstRowWarnings *warnings, GstRowSide side, const char *key)
{
  gst_row_warn (warnings,
      "a %s row with the key %s has several partners, and comes out once for each.\n"
      "Set {validate=%s} to make repeated %s keys an error, or {validate=none} if they are meant."
      " To keep one partner of a left row, set {match=first} or {match=last}.",
      gst_row_side_name (side), key, side == GST_ROW_LEFT ? "many-to-one" : "one-to-many",
      gst_row_side_name (!side));
}

void
gst_row_join_warn_of_tests (GstRowJoiner *joiner, double n_pairs)
{
  if (n_pairs <= MANY_TESTS || joiner->warnings.has_warned_of_tests)
    return;
  joiner->warnings.has_warned_of_tests = TRUE;
  gst_row_warn (&joiner->listener.warnings,
      "{condition} is about to be tested on more than a billion pairs, which takes long.\n"
      "Give what must be equal to {on}. A hash join answers bounds from an index, as in "
      "number(left.x) between right.low and right.high.");
}

void
gst_row_join_estimate_tests (
    GstRowJoiner *joiner, guint64 n_tests, guint64 n_done, guint64 n_rows)
{
  if (n_tests >= TESTS_FOR_ESTIMATE)
    gst_row_join_warn_of_tests (
        joiner, (double) n_tests / (double) MAX (n_done, 1) * (double) n_rows);
}

/* A failed export often leaves an empty file. */
void
gst_row_join_warn_of_empty (const GstRowWarnings *warnings, GstRowSide side)
{
  gst_row_warn (warnings, "the %s input has no rows.", gst_row_side_name (side));
}

static char *
describe_effect (const GstRowJoinStats *stats)
{
  g_autofree char *left =
      gst_row_count_describe (stats->sides[GST_ROW_LEFT].n_read, "left row");
  g_autofree char *right =
      gst_row_count_describe (stats->sides[GST_ROW_RIGHT].n_read, "right row");
  g_autofree char *out = gst_row_count_describe (stats->n_rows_out, "row");

  return g_strdup_printf (", so %s and %s gave %s", left, right, out);
}

void
gst_row_join_warn_of_repeats (
    const GstRowWarnings *warnings, guint64 n_keys, const GstRowJoinStats *stats)
{
  g_autofree char *keys = gst_row_count_describe (n_keys, "key");
  g_autofree char *effect = stats != NULL ? describe_effect (stats) : g_strdup ("");

  gst_row_warn (warnings,
      "%s repeated on both sides%s.\n"
      "If a key should be unique, add a column to it, or check it with {validate}.",
      keys, effect);
}

void
gst_row_join_warn_of_blanks (
    const GstRowWarnings *warnings, guint64 n_pairs, const GstRowJoinStats *stats)
{
  g_autofree char *pairs = gst_row_count_describe (n_pairs, NULL);
  g_autofree char *out =
      gst_row_count_describe (stats != NULL ? stats->n_rows_out : 0, "row");
  g_autofree char *effect = g_strdup_printf (", which gave %s of the %s", pairs, out);

  gst_row_warn (warnings,
      "blank keys matched each other%s.\n"
      "Set {empty-keys=skip} if they should match nothing.",
      stats != NULL ? effect : "");
}

void
gst_row_join_warn_of_missing (
    const GstRowWarnings *warnings, const char *input, guint64 n_rows, gboolean is_merged)
{
  g_autofree char *rows = gst_row_count_describe (n_rows, "row");

  if (is_merged)
    gst_row_warn (warnings,
        "{input:%s}: %s had a blank key, which matches nothing, and the key's column has "
        "merged cells.\n"
        "Set {merged-cells=fill} to give each of those its value, or {empty-keys=skip} if "
        "the blanks are meant.",
        input, rows);
  else
    gst_row_warn (warnings,
        "{input:%s}: %s had a blank key, which matches nothing.\n"
        "Set {empty-keys=skip} if that is meant, or {empty-keys=match} to pair blank keys.",
        input, rows);
}

static gboolean
infers_missing (const GstRowKeyer *keyer)
{
  for (guint part = 0; part < keyer->n_keys; part++)
    if (gst_row_keyer_infers_missing (keyer, part))
      return TRUE;
  return FALSE;
}

static gboolean
has_merged_key (const GstRowKeyer *keyer, guint64 merged_columns)
{
  for (guint part = 0; part < keyer->n_keys; part++)
    if (keyer->columns[part] < 64 && (merged_columns >> keyer->columns[part] & 1))
      return TRUE;
  return FALSE;
}

void
gst_row_join_warn_at_end (const GstRowJoiner *joiner)
{
  const GstRowJoinWarnings *self = &joiner->warnings;
  const GstRowJoinStats *stats = &joiner->stats;
  /* A join that was cut short has counted pairs that it never gave. */
  const GstRowJoinStats *totals = joiner->is_done ? stats : NULL;
  const guint64 n_keys = self->n_many_to_many_keys, n_pairs = self->n_blank_key_pairs;

  for (GstRowSide side = GST_ROW_LEFT; side <= GST_ROW_RIGHT; side++)
    if (stats->sides[side].is_read_to_end && !joiner->sides[side].has_rows)
      gst_row_join_warn_of_empty (&joiner->listener.warnings, side);
  gst_row_no_match_warn (joiner);
  if (joiner->sides[GST_ROW_LEFT].keyer->n_keys == 0)
    return;
  for (GstRowSide side = GST_ROW_LEFT; side <= GST_ROW_RIGHT; side++)
    if (stats->sides[side].n_blank_keys > 0 && infers_missing (joiner->sides[side].keyer))
      gst_row_join_warn_of_missing (&joiner->listener.warnings, joiner->sides[side].name,
          stats->sides[side].n_blank_keys,
          has_merged_key (joiner->sides[side].keyer, joiner->sides[side].merged_columns));
  if (joiner->rules.gives_pairs && n_keys > 0)
    gst_row_join_warn_of_repeats (&joiner->listener.warnings, n_keys, totals);
  if (joiner->rules.gives_pairs && n_pairs > 0 && !self->are_blanks_meant)
    gst_row_join_warn_of_blanks (&joiner->listener.warnings, n_pairs, totals);
}
