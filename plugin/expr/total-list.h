/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A select list with aggregates, and the columns to group by. It is split into the
 * aggregates and two plain lists, for the rows before and after the grouping.
 *
 *   aggregate  "count" "(" ("*" | ["distinct"] or) ")"
 *              | ("sum" | "avg" | "min" | "max") "(" or ")"
 */
#pragma once

#include "expr/expression.h"

typedef enum {
  GST_ROW_AGGREGATE_COUNT_ROWS,
  GST_ROW_AGGREGATE_COUNT_DISTINCT,
  GST_ROW_AGGREGATE_COUNT,
  GST_ROW_AGGREGATE_SUM,
  GST_ROW_AGGREGATE_AVG,
  GST_ROW_AGGREGATE_MIN,
  GST_ROW_AGGREGATE_MAX,
} GstRowAggregateKind;

typedef struct {
  GstRowAggregateKind kind;
  char *name;                /* its text, which names its column among the groups' */
  GstRowExpression *operand; /* NULL for count(*), or once it has been taken */
} GstRowAggregateCall;

typedef struct {
  GArray *calls;      /* each only once */
  GPtrArray *columns; /* the names that it reads of the input */
  GPtrArray *keys;    /* the names of the keys in @before, and then NULL */
  GString *before;    /* gives the keys and what the aggregates read; may be empty */
  GString *after;     /* gives the result, from the keys and the aggregates */

  /*< private >*/
  GstRowLexer *lexer;
} GstRowTotalList;

/* A name in @group_by is that of an item of @select, or else a column. Either may be
 * NULL.
 */
GstRowTotalList *gst_row_total_list_parse (
    const char *select, const char *group_by, GError **error);
void gst_row_total_list_free (GstRowTotalList *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstRowTotalList, gst_row_total_list_free)

gboolean gst_row_token_starts_aggregate (const GstRowToken *token);

/* @select may be NULL or malformed. */
gboolean gst_row_select_has_aggregate (const char *select);

#define GST_ROW_AGGREGATE_ADVICE \
  "It belongs in the select list of the command, of group_by() or of rowgroup, and not " \
  "within another. To filter totals, select from the result."
