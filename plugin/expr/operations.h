/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The values of nodes, and what arithmetic and the functions make of them. */
#pragma once

#include "expr/expression.h"
#include "value/decimal.h"

#define GST_ROW_MAX_OPERANDS 3

/* The node's type says which members are valid. */
typedef struct {
  gboolean is_null;
  gboolean is_true;
  GstRowDecimal number;
  gint64 time;     /* a date's day or a timestamp's second, from 1970 */
  GstRowCell text; /* or the digits of a timestamp's fraction */
  guint form;      /* of a timestamp, as GstRowTimeForm bits */
  int offset;      /* of the zone that it was written in */

  gboolean is_constant;
  GstRowNotation notation; /* of the node's cells or texts */
  guint convention;        /* of a column: the first node that reads it */
  GstRowConvention twin_convention;
  GstRowDecimal terms[2]; /* a sum's times as numbers */
  GstRowBlock *made;      /* what @text may point into */
  GstRowBlock *written;   /* the value as a text */
} GstRowValue;

void gst_row_value_clear (GstRowValue *self);

/* Empties *@block, which is made on first use. */
static inline GstRowBlock **
gst_row_value_reuse_block (GstRowBlock **block)
{
  if (G_UNLIKELY (*block == NULL))
    *block = gst_row_block_new (0);
  (*block)->size = 0;
  return block;
}

static inline GstRowCell
gst_row_value_get_block_text (const GstRowBlock *block)
{
  return (GstRowCell){ block->data, block->size, GST_ROW_SPELLING_TEXT };
}

/* Sets @self to the result of arithmetic or of a function, in the node's own type. No
 * operand is null, and those that the node lacks are NULL. */
gboolean gst_row_value_calculate (GstRowValue *self, const GstRowNode *node,
    const GstRowValue *const operands[GST_ROW_MAX_OPERANDS], GError **error);

/* @self, which has @type and is not null, as a cell that may point into *@block. */
GstRowCell gst_row_value_write (
    const GstRowValue *self, GstRowNodeType type, GstRowBlock **block);

/* Fails if only one of two timestamps has a zone. */
gboolean gst_row_values_check_zones (
    const GstRowValue *a, const GstRowValue *b, GError **error);
