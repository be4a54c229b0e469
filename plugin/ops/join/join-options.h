/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The description of a join: its properties, as both joins and the SQL builder take them.
 */
#pragma once

#include "row/keyer.h"
#include "row/side.h"
#include "spill/budget.h"

typedef enum {
  GST_ROW_HOW_INNER,
  GST_ROW_HOW_LEFT,
  GST_ROW_HOW_RIGHT,
  GST_ROW_HOW_OUTER,
  GST_ROW_HOW_CROSS,
  GST_ROW_HOW_LEFT_SEMI,
  GST_ROW_HOW_RIGHT_SEMI,
  GST_ROW_HOW_LEFT_ANTI,
  GST_ROW_HOW_RIGHT_ANTI,
} GstRowHow;

typedef enum {
  GST_ROW_OVERLAP_RIGHT_WINS,
  GST_ROW_OVERLAP_SUFFIX,
  GST_ROW_OVERLAP_SUFFIX_ALL,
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

#define GST_ROW_NO_LIMIT (-1)
#define GST_ROW_DEFAULT_RIGHT_SUFFIX "_right"

/* Any string may be NULL. */
typedef struct {
  char *on;
  char *side_on[2];
  GstRowHow how;
  GstRowKeyOptions key;
  GstRowOverlap overlap;
  gboolean overlap_was_set;
  char *suffix[2];
  char *condition;
  char *select;
  gint64 limit;
  char *indicator;
  GstRowValidate validate;
  GstRowMemoryOptions memory;
  GstRowCheckOrder check_order; /* merge join only */
  GstRowSide build;             /* hash join only */
} GstRowJoinOptions;

#define GST_ROW_JOIN_OPTIONS_DEFAULT \
  ((GstRowJoinOptions){ .key = GST_ROW_KEY_OPTIONS_DEFAULT, \
      .suffix[GST_ROW_RIGHT] = GST_ROW_DEFAULT_RIGHT_SUFFIX, \
      .limit = GST_ROW_NO_LIMIT, \
      .build = GST_ROW_RIGHT })

/* Checks that the options agree, and gives each side's key names: none for a cross join.
 */
gboolean gst_row_join_options_check (
    const GstRowJoinOptions *self, GStrv key_names[2], GError **error);

/* Whether the join gives matched pairs, rather than rows of one side. */
static inline gboolean
gst_row_how_gives_pairs (GstRowHow how)
{
  return how <= GST_ROW_HOW_CROSS;
}

/* Whether it gives each matched row of @side once, as a semi join does. */
static inline gboolean
gst_row_how_gives_matched (GstRowHow how, GstRowSide side)
{
  return how == GST_ROW_HOW_LEFT_SEMI + side;
}

static inline gboolean
gst_row_how_gives_unmatched (GstRowHow how, GstRowSide side)
{
  return how == GST_ROW_HOW_OUTER || how == GST_ROW_HOW_LEFT + side ||
      how == GST_ROW_HOW_LEFT_ANTI + side;
}
