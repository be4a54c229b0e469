/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the files of a select list share. */
#pragma once

#include "expr/evaluator.h"
#include "expr/select-list.h"

/* An item of the list. Before an expression stands one for each name in it, so that those
 * are found as all others are. */
typedef struct {
  const GstRowToken *token;
  guint side;                 /* or GST_ROW_NO_SIDE */
  const char *name;           /* NULL for a star or an expression */
  const char *alias;          /* the output's name */
  guint output;               /* GST_ROW_NO_COLUMN until it is in the layout */
  gboolean is_found;          /* an input has the name */
  guint n_starred[2];         /* how many of each side's columns a star has placed */
  GstRowNode *node;           /* of a name in an expression */
  GstRowEvaluator *evaluator; /* of an expression, or of a name that is a field */
  guint cell;                 /* with that, its place among the computed ones */
  gboolean may_be_field;
  gboolean is_field[2]; /* of that side alone */
  GstRowFieldSearch searches[2];
} Item;

struct _GstRowSelectList {
  GstRowLexer *lexer;
  GArray *items;
  GPtrArray *evaluators;
  GstRowSelectSettings settings;
  guint main_side; /* or GST_ROW_NO_SIDE */
  gboolean may_have_field;
  GstRowView *view; /* or NULL */

  GstRowEvaluable
      *columns; /* what each evaluator had compiled when it was last applied */
  GstRowEvaluation evaluation;
  GstRowProjection *projection; /* the latest that was asked for, or NULL */
};

/* Gives @item the expression that is next in the lexer, and a computed cell. */
gboolean gst_row_select_list_add_evaluator (
    GstRowSelectList *self, Item *item, GError **error);
