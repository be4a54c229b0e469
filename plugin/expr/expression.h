/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A condition as a tree, for the evaluator and for the translation to SQL.
 *
 *   or          and { "or" and }
 *   and         not { "and" not }
 *   not         "not" not | comparison
 *   comparison  sum [ ("=" | "!=" | "<" | "<=" | ">" | ">=") sum ] ["is" ["not"] "null"]
 *   sum         product { ("+" | "-") product }
 *   product     signed { ("*" | "/") signed }
 *   signed      ("+" | "-") signed | "(" or ")" | cast "(" or ")" | literal | column
 */
#pragma once

#include "expr/lexer.h"
#include "row/schema.h"

/* Bounds the height of a tree, and so the stack of whatever walks it. */
#define GST_ROW_MAX_NESTING 200

typedef enum {
  /* No operand. */
  GST_ROW_NODE_COLUMN,
  GST_ROW_NODE_STRING,
  GST_ROW_NODE_NUMBER,
  GST_ROW_NODE_TRUE,
  GST_ROW_NODE_FALSE,
  GST_ROW_NODE_NULL,
  /* One operand. A cast's operand has the cast's type, so the cast has nothing left to
   * do. */
  GST_ROW_NODE_AS_NUMBER,
  GST_ROW_NODE_AS_DATE,
  GST_ROW_NODE_AS_TIMESTAMP,
  GST_ROW_NODE_IS_NULL,
  GST_ROW_NODE_NOT,
  /* Two operands of one type. -x is 0 - x. */
  GST_ROW_NODE_ADD,
  GST_ROW_NODE_SUBTRACT,
  GST_ROW_NODE_MULTIPLY,
  GST_ROW_NODE_DIVIDE,
  GST_ROW_NODE_EQUAL,
  GST_ROW_NODE_NOT_EQUAL,
  GST_ROW_NODE_LESS,
  GST_ROW_NODE_LESS_OR_EQUAL,
  GST_ROW_NODE_GREATER,
  GST_ROW_NODE_GREATER_OR_EQUAL,
  /* Two or more operands. */
  GST_ROW_NODE_AND,
  GST_ROW_NODE_OR,
} GstRowNodeKind;

typedef enum {
  GST_ROW_NODE_TYPE_TEXT,
  GST_ROW_NODE_TYPE_NUMBER,
  GST_ROW_NODE_TYPE_DATE,
  GST_ROW_NODE_TYPE_TIMESTAMP,
  GST_ROW_NODE_TYPE_BOOLEAN,
} GstRowNodeType;

typedef struct _GstRowNode GstRowNode;
struct _GstRowNode {
  GstRowNodeKind kind;
  /* What the node is read as, so a comparison's type is that of its operands. A column
   * or string that is not read as text is trimmed, and null if blank. */
  GstRowNodeType type;
  GstRowNode *operand; /* the first operand */
  GstRowNode *next;    /* the parent's next operand */
  const char *text;    /* a column's name or a literal, without quotes */
  const GstRowToken *token;
  guint index; /* in the expression's nodes */
  guint height;

  /* Columns only. */
  guint side;
  guint column; /* GST_ROW_NO_COLUMN until it is bound and has appeared */
  GstRowColumnType column_type;
};

typedef struct {
  GstRowNode *root;
  GPtrArray *nodes;
  GstRowLexer *lexer;
} GstRowExpression;

/* With @n_sides 2, columns are left.x and right.y; with 1 they have no side. The nodes'
 * types are those for untyped columns. */
GstRowExpression *gst_row_expression_parse (
    const char *text, const char *property, guint n_sides, GError **error);
void gst_row_expression_free (GstRowExpression *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstRowExpression, gst_row_expression_free)

/* Finds a side's columns, and assigns the types anew. @input names the side in errors. */
gboolean gst_row_expression_bind (GstRowExpression *self, guint side,
    const GstRowSchema *schema, const char *input, GError **error);

/* Sets each node's type, which parsing and binding do themselves. Fails where types
 * clash, as when a date is compared with a number. */
gboolean gst_row_expression_assign_types (GstRowExpression *self, GError **error);
