/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/diff/diff-join.h"

#include "ops/diff/row-keyer.h"
#include "ops/join/joiner.h"

void
gst_row_diff_join_make_outer (GstRowJoinOptions *options, GstRowSide build)
{
  for (options->how = 0; !g_str_equal (gst_row_join_kinds[options->how].nick, "outer");)
    options->how++;
  options->overlap = GST_ROW_OVERLAP_SUFFIX;
  options->suffix[GST_ROW_RIGHT] = GST_ROW_DEFAULT_RIGHT_SUFFIX;
  options->limit = GST_ROW_NO_LIMIT;
  options->check_order = GST_ROW_CHECK_ORDER_ALL;
  options->build = build;
}

static gboolean
has_empty_for_null_key (const GstRowColumnPairs *columns)
{
  for (guint i = 0; i < columns->keys->len; i++)
    if (gst_row_column_pairs_get_key (columns, i)->column.traits &
        GST_ROW_TRAIT_EMPTY_FOR_NULL)
      return TRUE;
  return FALSE;
}

GstRowStream *
gst_row_diff_join_new (GstRowStream *inputs[2], const GstRowColumnPairs *columns,
    const GstRowDiffOptions *options, GstRowWarnings warnings, GError **error)
{
  const gboolean has_key = gst_row_join_options_have_key (&options->join);
  const gboolean pairs_in_order = !has_key || options->repeats == GST_ROW_REPEATS_PAIR;
  const GstRowJoinListener listener = { warnings };
  g_autoptr (GstRowKeyer) old_keyer = NULL, new_keyer = NULL;
  GstRowKeyer **const keyers[] = { &old_keyer, &new_keyer };
  GstRowJoinOptions join = options->join;

  gst_row_diff_join_make_outer (&join, GST_ROW_LEFT);
  join.are_blanks_meant = pairs_in_order;
  join.match = pairs_in_order ? GST_ROW_MATCH_ONCE : GST_ROW_MATCH_ALL;
  join.validate = pairs_in_order ? GST_ROW_VALIDATE_NONE : GST_ROW_VALIDATE_ONE_TO_ONE;
  /* A skipped empty key is a null one. */
  if (!join.empty_keys_was_set && join.key.null_keys == GST_ROW_BLANK_KEYS_MATCH &&
      has_empty_for_null_key (columns))
    join.key.empty_keys = GST_ROW_BLANK_KEYS_SKIP;
  else if (!join.empty_keys_was_set && !has_key)
    join.key.empty_keys = GST_ROW_BLANK_KEYS_MATCH;
  for (GstRowSide side = GST_ROW_LEFT; side <= GST_ROW_RIGHT && !has_key; side++) {
    join.row_keyers[side] = *keyers[side] = gst_row_diff_row_keyer_new (
        columns, side, gst_row_join_options_get_key (&join, side), error);
    if (*keyers[side] == NULL) {
      gst_row_stream_free (inputs[GST_ROW_LEFT]);
      gst_row_stream_free (inputs[GST_ROW_RIGHT]);
      return NULL;
    }
  }
  return options->is_sorted
      ? gst_row_merge_join_new (inputs, &join, &listener, error)
      : gst_row_hash_join_new (inputs, NULL, &join, &listener, error);
}

char *
gst_row_diff_join_describe_key (
    const GstRowStream *join, GstRowSide side, const GstRowRecord *record)
{
  return gst_row_keyer_describe_key (
      ((const GstRowJoiner *) join)->sides[side].keyer, record);
}

void
gst_row_diff_join_close (GstRowStream *inputs[2], GstRowStream *join)
{
  for (GstRowSide side = GST_ROW_LEFT; side <= GST_ROW_RIGHT; side++)
    if (inputs[side] != NULL)
      gst_row_stream_close (inputs[side]);
  if (join != NULL)
    gst_row_stream_close (join);
}

void
gst_row_diff_join_free (GstRowStream *inputs[2], GstRowStream *join)
{
  for (GstRowSide side = GST_ROW_LEFT; side <= GST_ROW_RIGHT; side++)
    g_clear_pointer (&inputs[side], gst_row_stream_free);
  if (join != NULL)
    gst_row_stream_free (join);
}
