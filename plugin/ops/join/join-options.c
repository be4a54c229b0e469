/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/join/join-options.h"

#include "base/error.h"
#include "base/setting-parse.h"
#include "ops/join/join-keys.h"

static const char *
name_key_property (const GstRowJoinOptions *self, GstRowSide side)
{
  if (self->side_key[side] != NULL)
    return side == GST_ROW_LEFT ? "left-key" : "right-key";
  return side == GST_ROW_LEFT ? "left-on" : "right-on";
}

gboolean
gst_row_join_options_have_key (const GstRowJoinOptions *self)
{
  return self->on != NULL || self->side_on[GST_ROW_LEFT] != NULL ||
      self->side_on[GST_ROW_RIGHT] != NULL || self->side_key[GST_ROW_LEFT] != NULL ||
      self->side_key[GST_ROW_RIGHT] != NULL || self->row_keyers[GST_ROW_LEFT] != NULL;
}

static gboolean
check_choosing (const GstRowJoinOptions *self, GError **error)
{
  const GstRowAsofOptions *asof = &self->asof;
  guint n_sides = (asof->side_column[GST_ROW_LEFT] != NULL) +
      (asof->side_column[GST_ROW_RIGHT] != NULL);

  if (!gst_row_join_options_is_asof (self))
    return (asof->tolerance == NULL && asof->direction == GST_ROW_DIRECTION_BACKWARD &&
               asof->type == GST_ROW_ASOF_TYPE_AUTO) ||
        gst_row_fail (error, SETTINGS,
            "{%s} is for an as-of join.\nName the column to be close in with {asof}.",
            asof->tolerance != NULL                    ? "tolerance"
                : asof->type != GST_ROW_ASOF_TYPE_AUTO ? "asof-type"
                                                       : "direction");
  if (n_sides != (asof->column != NULL ? 0 : 2))
    return gst_row_fail (error, SETTINGS,
        "each side needs one as-of column.\nSet either {asof}, or both {left-asof} and {right-asof}.");
  if (self->match == GST_ROW_MATCH_FIRST || self->match == GST_ROW_MATCH_LAST)
    return gst_row_fail (error, SETTINGS,
        "{asof} gives each left row one partner of those with its key.\n"
        "Leave {match} out, or set {match=once} to use each right row once.");
  return TRUE;
}

GStrv
gst_row_join_options_parse_asof (
    const GstRowJoinOptions *self, GstRowSide side, GError **error)
{
  const char *property = self->asof.column != NULL ? "asof"
      : side == GST_ROW_LEFT                       ? "left-asof"
                                                   : "right-asof";
  g_auto (GStrv) names = gst_row_parse_names (
      self->asof.column != NULL ? self->asof.column : self->asof.side_column[side],
      property, error);

  if (names == NULL || g_strv_length (names) == 1)
    return g_steal_pointer (&names);
  gst_row_set_error (error, SETTINGS,
      "{%s} takes one column.\nGive those that must be equal to {on}.", property);
  return NULL;
}

GStrv
gst_row_join_options_parse_similar (
    const GstRowJoinOptions *self, GstRowSide side, GError **error)
{
  if (self->similar != NULL)
    return gst_row_parse_names (self->similar, "similar", error);
  return gst_row_parse_names (self->side_similar[side],
      side == GST_ROW_LEFT ? "left-similar" : "right-similar", error);
}

static gboolean
check_similar (const GstRowJoinOptions *self, GError **error)
{
  const guint n_sides = (self->side_similar[GST_ROW_LEFT] != NULL) +
      (self->side_similar[GST_ROW_RIGHT] != NULL);

  /* Only a hash join has these properties, and so a name for the score. */
  if (!gst_row_join_options_is_similar (self))
    return self->score == NULL ||
        (self->min_score == GST_ROW_DEFAULT_MIN_SCORE &&
            g_str_equal (self->score, GST_ROW_DEFAULT_SCORE_COLUMN)) ||
        gst_row_fail (error, SETTINGS,
            "{%s} is for a join by likeness.\nName the columns to be alike in with {similar}.",
            self->min_score != GST_ROW_DEFAULT_MIN_SCORE ? "min-score" : "score");
  if (n_sides != (self->similar != NULL ? 0 : 2))
    return gst_row_fail (error, SETTINGS,
        "each side needs one list of columns to be alike in.\n"
        "Set either {similar}, or both {left-similar} and {right-similar}.");
  if (gst_row_join_options_is_asof (self))
    return gst_row_fail (error, SETTINGS,
        "{similar} and {asof} each choose a left row's partner.\n"
        "Leave {asof} out, and bound the distance with {condition}.");
  if (self->match == GST_ROW_MATCH_FIRST || self->match == GST_ROW_MATCH_LAST)
    return gst_row_fail (error, SETTINGS,
        "{similar} gives each left row the partner that is most alike.\n"
        "Leave {match} out, or set {match=once} to use no partner twice.");
  if (gst_row_join_options_get_kind (self)->has_no_key)
    return gst_row_fail (error, SETTINGS,
        "{how=cross} pairs all rows, and {similar} only those that are most alike.\n"
        "Leave out one of the two.");
  if (self->score != NULL && *self->score == '\0')
    return gst_row_fail (error, SETTINGS, "{score} needs a name for its column.");
  if (!(self->min_score >= 0 && self->min_score <= 1))
    return gst_row_fail (error, SETTINGS,
        "{min-score} is out of range.\nGive a number from 0 to 1, such as 0.8.");
  for (GstRowSide side = GST_ROW_LEFT; side <= GST_ROW_RIGHT; side++) {
    g_auto (GStrv) names = gst_row_join_options_parse_similar (self, side, error);

    if (names == NULL)
      return FALSE;
    if (g_strv_length (names) > GST_ROW_MAX_SIMILAR_COLUMNS)
      return gst_row_fail (error, LIMIT,
          "{similar} takes at most %d columns.\nName those that tell the rows apart.",
          GST_ROW_MAX_SIMILAR_COLUMNS);
  }
  return TRUE;
}

static gboolean
check_validate (const GstRowJoinOptions *self, GError **error)
{
  if (self->validate == GST_ROW_VALIDATE_NONE ||
      gst_row_join_options_validate_pairs (self))
    return TRUE;
  if (gst_row_join_options_is_asof (self) || self->match == GST_ROW_MATCH_ONCE)
    return gst_row_fail (error, SETTINGS,
        "{%s} is for keys that repeat, and gives each left row one partner.\n"
        "Leave {validate} out, or set {validate=one-to-one} to check that no partner is used twice.",
        self->match == GST_ROW_MATCH_ONCE ? "match=once" : "asof");
  if (gst_row_join_options_get_kind (self)->has_no_key)
    return gst_row_fail (
        error, SETTINGS, "{how=cross} has no key for {validate} to check.");
  return gst_row_join_options_have_key (self) || self->condition == NULL ||
      gst_row_fail (error, SETTINGS, "the join has no key for {validate} to check.");
}

static gboolean
check_agreement (const GstRowJoinOptions *self, GError **error)
{
  guint n_sides_on = 0;

  for (GstRowSide side = GST_ROW_LEFT; side <= GST_ROW_RIGHT; side++) {
    if (self->side_key[side] != NULL && (self->side_on[side] != NULL || self->on != NULL))
      return gst_row_fail (error, SETTINGS,
          "the key is given twice.\nSet either {%s} or {%s}.",
          self->on != NULL           ? "on"
              : side == GST_ROW_LEFT ? "left-on"
                                     : "right-on",
          name_key_property (self, side));
    n_sides_on += self->side_on[side] != NULL || self->side_key[side] != NULL;
  }
  if (gst_row_join_options_get_kind (self)->has_no_key &&
      (self->on != NULL || n_sides_on > 0))
    return gst_row_fail (error, SETTINGS,
        "{how=cross} pairs all rows and takes no key.\n"
        "Leave the key out, and test the pairs with {condition}.");
  if (self->on != NULL && n_sides_on > 0)
    return gst_row_fail (error, SETTINGS,
        "the key is given twice.\nSet either {on}, or {left-on} and {right-on}.");
  if (n_sides_on == 1 &&
      (self->side_key[GST_ROW_LEFT] != NULL || self->side_key[GST_ROW_RIGHT] != NULL))
    return gst_row_fail (error, SETTINGS,
        "only one side has a key.\nSet both {left-key} and {right-key}.");
  if (n_sides_on == 1 ||
      (!gst_row_join_options_have_key (self) &&
          !gst_row_join_options_get_kind (self)->has_no_key && self->condition == NULL &&
          !gst_row_join_options_is_asof (self) &&
          !gst_row_join_options_is_similar (self)))
    return gst_row_fail (error, SETTINGS,
        "{operation:the join} has no key.\nSet {on}, or both {left-on} and {right-on}. "
        "To find one, use {key-finder:the element rowkeys}.");
  if (self->limit < GST_ROW_NO_LIMIT)
    return gst_row_fail (error, SETTINGS,
        "{limit=%" G_GINT64_FORMAT "} is not a number of rows.", self->limit);
  if (self->indicator != NULL && *self->indicator == '\0')
    return gst_row_fail (error, SETTINGS, "{indicator} needs a name for its column.");
  return TRUE;
}

static GStrv
parse_key_names (const GstRowJoinOptions *self, GstRowSide side, GError **error)
{
  if (!gst_row_join_options_have_key (self) || self->row_keyers[side] != NULL)
    return g_new0 (char *, 1);
  if (self->on != NULL)
    return gst_row_parse_names (self->on, "on", error);
  if (self->side_key[side] != NULL)
    return gst_row_join_keys_parse (self, side, error);
  return gst_row_parse_names (self->side_on[side], name_key_property (self, side), error);
}

gboolean
gst_row_join_options_check (
    const GstRowJoinOptions *self, GStrv key_names[2], GError **error)
{
  g_auto (GStrv) left = NULL;
  g_auto (GStrv) right = NULL;

  if (!check_similar (self, error) || !check_choosing (self, error) ||
      !check_agreement (self, error) || !check_validate (self, error) ||
      (left = parse_key_names (self, GST_ROW_LEFT, error)) == NULL ||
      (right = parse_key_names (self, GST_ROW_RIGHT, error)) == NULL)
    return FALSE;
  if (g_strv_length (left) != g_strv_length (right))
    return gst_row_fail (error, SETTINGS,
        "{%s} names %u columns, but {%s} names %u.\nGive as many for each.",
        name_key_property (self, GST_ROW_LEFT), g_strv_length (left),
        name_key_property (self, GST_ROW_RIGHT), g_strv_length (right));

  key_names[GST_ROW_LEFT] = g_steal_pointer (&left);
  key_names[GST_ROW_RIGHT] = g_steal_pointer (&right);
  return TRUE;
}
