/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The description of a join: its properties, as both joins and the SQL builder take them.
 */
#pragma once

#include "base/bad-rows.h"
#include "ops/join/join-kind.h"
#include "row/keyer.h"
#include "row/side.h"
#include "spill/budget.h"
#include "stream/deadline.h"

typedef enum {
  GST_ROW_OVERLAP_RIGHT_WINS,
  GST_ROW_OVERLAP_SUFFIX,
  GST_ROW_OVERLAP_SUFFIX_ALL,
  /* For Python's merge() and join(); the property does not offer these. They suffix every
   * name that both sides have, and show both sides of an anti join. The second leaves the
   * left's keys without a suffix. */
  GST_ROW_OVERLAP_SUFFIX_NAMES,
  GST_ROW_OVERLAP_SUFFIX_NAMES_BUT_KEYS,
} GstRowOverlap;

typedef enum {
  GST_ROW_VALIDATE_NONE,
  GST_ROW_VALIDATE_ONE_TO_ONE,
  GST_ROW_VALIDATE_ONE_TO_MANY,
  GST_ROW_VALIDATE_MANY_TO_ONE,
} GstRowValidate;

typedef enum {
  GST_ROW_CHECK_ORDER_READ,
  GST_ROW_CHECK_ORDER_ALL,
  GST_ROW_CHECK_ORDER_NONE,
} GstRowCheckOrder;

typedef enum {
  GST_ROW_MATCH_ALL,
  GST_ROW_MATCH_FIRST,
  GST_ROW_MATCH_LAST,
  GST_ROW_MATCH_ONCE,
} GstRowMatch;

typedef enum {
  GST_ROW_DIRECTION_BACKWARD,
  GST_ROW_DIRECTION_FORWARD,
  GST_ROW_DIRECTION_NEAREST,
} GstRowDirection;

typedef enum {
  GST_ROW_ASOF_TYPE_AUTO,
  GST_ROW_ASOF_TYPE_NUMBER,
  GST_ROW_ASOF_TYPE_TIMESTAMP,
  GST_ROW_ASOF_TYPE_DURATION,
} GstRowAsofType;

typedef enum {
  GST_ROW_ASOF_ORDER_ASOF,
  GST_ROW_ASOF_ORDER_KEY,
} GstRowAsofOrder;

typedef struct {
  char *column;
  char *side_column[2];
  GstRowAsofType type;
  GstRowDirection direction;
  gboolean exact_matches;
  char *tolerance;
  GstRowAsofOrder order; /* merge join only */
} GstRowAsofOptions;

#define GST_ROW_NO_LIMIT (-1)
#define GST_ROW_DEFAULT_RIGHT_SUFFIX "_right"
#define GST_ROW_DEFAULT_MIN_SCORE 0.5
#define GST_ROW_MAX_SIMILAR_COLUMNS 64
#define GST_ROW_DEFAULT_SCORE_COLUMN "score"

/* Any string may be NULL. */
typedef struct {
  char *on;
  char *side_on[2];
  int how;              /* a row of gst_row_join_kinds */
  GstRowKeyOptions key; /* without key_type, the columns imply the types */
  GstRowOverlap overlap;
  gboolean overlap_was_set;
  char *suffix[2];
  char *condition;
  char *select;
  gint64 limit;
  char *indicator;
  GstRowValidate validate;
  GstRowMemoryOptions memory;
  GstRowCheckOrder check_order;    /* merge join only */
  GstRowSide build;                /* hash join only */
  GstRowNotation side_notation[2]; /* over that of @key */
  gboolean empty_keys_was_set;
  gboolean validate_was_set;
  GstRowMatch match;
  GstRowAsofOptions asof;
  char *side_key[2];         /* expressions in place of @side_on */
  gboolean are_blanks_meant; /* for a diff: blank keys pair without a warning */
  /* For a diff without a key: in place of all key properties, what makes keys of whole
   * rows. */
  const GstRowKeyer *row_keyers[2];
  GstRowBadRows bad_rows;
  gboolean is_pushed[2];    /* merge join only: an application gives the side's rows */
  GstRowDeadline *deadline; /* as-of merge only: that of its inputs, or NULL */
  char *min_matched;        /* a share of the left rows, such as 99% */
  /* Matching by likeness, in the hash join only. */
  char *similar;
  char *side_similar[2];
  double min_score;
  char *score;     /* the name of the added column */
  char *decisions; /* the path of a review file with answers */
} GstRowJoinOptions;

/* Checks that the options agree, and gives each side's key names: none if it has no key.
 */
gboolean gst_row_join_options_check (
    const GstRowJoinOptions *self, GStrv key_names[2], GError **error);

static inline const GstRowJoinKind *
gst_row_join_options_get_kind (const GstRowJoinOptions *self)
{
  return &gst_row_join_kinds[self->how];
}

static inline gboolean
gst_row_join_options_is_asof (const GstRowJoinOptions *self)
{
  return self->asof.column != NULL || self->asof.side_column[GST_ROW_LEFT] != NULL ||
      self->asof.side_column[GST_ROW_RIGHT] != NULL;
}

static inline gboolean
gst_row_join_options_is_similar (const GstRowJoinOptions *self)
{
  return self->similar != NULL || self->side_similar[GST_ROW_LEFT] != NULL ||
      self->side_similar[GST_ROW_RIGHT] != NULL;
}

/* Whether a key's first left row pairs with its first right row only, the second with the
 * second, and so on. */
static inline gboolean
gst_row_join_options_pair_in_order (const GstRowJoinOptions *self)
{
  return self->match == GST_ROW_MATCH_ONCE && self->condition == NULL &&
      !gst_row_join_options_is_asof (self) && !gst_row_join_options_is_similar (self);
}

/* Whether a left row keeps at most one partner. */
static inline gboolean
gst_row_join_options_keep_one_partner (const GstRowJoinOptions *self)
{
  return self->match != GST_ROW_MATCH_ALL || gst_row_join_options_is_asof (self) ||
      gst_row_join_options_is_similar (self);
}

/* Whether the validate property is about the pairs, rather than the keys. */
static inline gboolean
gst_row_join_options_validate_pairs (const GstRowJoinOptions *self)
{
  return gst_row_join_options_is_similar (self)
      ? self->validate != GST_ROW_VALIDATE_NONE
      : self->validate == GST_ROW_VALIDATE_ONE_TO_ONE &&
          gst_row_join_options_keep_one_partner (self);
}

gboolean gst_row_join_options_have_key (const GstRowJoinOptions *self);

/* The name of a side's as-of column, as a list of one. */
GStrv gst_row_join_options_parse_asof (
    const GstRowJoinOptions *self, GstRowSide side, GError **error);

GStrv gst_row_join_options_parse_similar (
    const GstRowJoinOptions *self, GstRowSide side, GError **error);

static inline GstRowKeyOptions
gst_row_join_options_get_key (const GstRowJoinOptions *self, GstRowSide side)
{
  GstRowKeyOptions key = self->key;

  key.notation = gst_row_notation_overlay (key.notation, self->side_notation[side]);
  return key;
}

/* Whether the validate property forbids repeated keys on @side. */
static inline gboolean
gst_row_join_options_want_unique (const GstRowJoinOptions *self, GstRowSide side)
{
  return !gst_row_join_options_validate_pairs (self) &&
      (self->validate == GST_ROW_VALIDATE_ONE_TO_ONE ||
          self->validate == GST_ROW_VALIDATE_ONE_TO_MANY + side);
}
