/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An expression as a tree, for the evaluator and for the translation to SQL.
 *
 *   or          and { "or" and }
 *   and         not { "and" not }
 *   not         "not" not | comparison
 *   comparison  text [ test ] ["is" ["not"] ("null" | "distinct" "from" text)]
 *   test        ("=" | "!=" | "<" | "<=" | ">" | ">=") text
 *               | ["not"] "between" text "and" text | ["not"] "in" list
 *               | ["not"] ("like" | "ilike") text ["escape" text]
 *   text        sum { "||" sum }
 *   sum         product { ("+" | "-") product }
 *   product     signed { ("*" | "/") signed }
 *   signed      ("+" | "-") signed | "(" or ")" | function list | case
 *               | literal | column
 *   case        "case" [or] "when" or "then" or { "when" or "then" or } ["else" or] "end"
 *   list        "(" or { "," or } ")"
 */
#pragma once

#include "expr/lexer.h"
#include "row/field-search.h"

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
  /* One operand. A cast's operand is read as the cast's own type. */
  GST_ROW_NODE_AS_NUMBER,
  GST_ROW_NODE_AS_DATE,
  GST_ROW_NODE_AS_TIMESTAMP,
  GST_ROW_NODE_IS_NULL,
  GST_ROW_NODE_NOT,
  /* Two operands. -x is 0 - x. */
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
  GST_ROW_NODE_IN,
  GST_ROW_NODE_CONCATENATE,
  /* Functions, and "is distinct from". */
  GST_ROW_NODE_DISTINCT,
  GST_ROW_NODE_COALESCE,
  GST_ROW_NODE_AS_TEXT,
  GST_ROW_NODE_LOWER,
  GST_ROW_NODE_UPPER,
  GST_ROW_NODE_TRIM,
  GST_ROW_NODE_UNACCENT,
  GST_ROW_NODE_SUBSTR,
  GST_ROW_NODE_REPLACE,
  GST_ROW_NODE_LPAD,
  GST_ROW_NODE_LENGTH,
  GST_ROW_NODE_ABS,
  GST_ROW_NODE_ROUND,
  GST_ROW_NODE_DURATION,
  GST_ROW_NODE_SPLIT_PART,
  GST_ROW_NODE_YEAR,
  GST_ROW_NODE_MONTH,
  GST_ROW_NODE_DAY,
  GST_ROW_NODE_DATE_TRUNC,
  /* Those that give one of their operands. A case has pairs of a test and its result, and
   * then the result for other rows. nullif(x, y) is a case too. */
  GST_ROW_NODE_CASE,
  GST_ROW_NODE_LEAST,
  GST_ROW_NODE_GREATEST,
  /* Tests of a text. */
  GST_ROW_NODE_LIKE,
  GST_ROW_NODE_ILIKE,
  GST_ROW_NODE_CONTAINS,
  GST_ROW_NODE_STARTS_WITH,
  GST_ROW_NODE_ENDS_WITH,
  GST_ROW_NODE_REGEXP_MATCHES,
  /* The other functions with a regular expression. */
  GST_ROW_NODE_REGEXP_EXTRACT,
  GST_ROW_NODE_REGEXP_REPLACE,
} GstRowNodeKind;

typedef enum {
  GST_ROW_NODE_TYPE_TEXT,
  GST_ROW_NODE_TYPE_NUMBER,
  GST_ROW_NODE_TYPE_DATE,
  GST_ROW_NODE_TYPE_TIMESTAMP,
  GST_ROW_NODE_TYPE_BOOLEAN,
} GstRowNodeType;

/* What a number is known to count. */
typedef enum {
  GST_ROW_UNIT_NONE,
  GST_ROW_UNIT_SECONDS, /* of a duration() */
  GST_ROW_UNIT_DAYS,    /* between two dates */
} GstRowUnit;

#define GST_ROW_BOTH_SIDES 3

typedef struct _GstRowNode GstRowNode;
struct _GstRowNode {
  GstRowNodeKind kind;
  /* What the node is read as, so a comparison's type is that of its operands. A column
   * or string that is not read as text is trimmed, and null if blank. */
  GstRowNodeType type;
  GstRowNodeType own_type; /* what it gives before it is read as @type */
  GstRowUnit unit;
  gboolean may_be_time; /* a text plus or minus a number, which is a number unless a time
                           is wanted */
  gboolean has_zone;    /* as a timestamp, it may come from a cell with a zone */
  gboolean is_typed;    /* it reads a column with a type, so as a text it is no more */
  gboolean empty_is_missing; /* it reads a column with that trait */
  guint sides;               /* a bit for each side that it reads */
  const GstRowNode *peer;    /* the other comparison of a "between" */
  GstRowNode *operand;       /* the first operand */
  GstRowNode *next;          /* the parent's next operand */
  const char *text;          /* a column's name or a literal, without quotes */
  const GstRowToken *token;
  guint index; /* in the expression's nodes */
  guint height;

  /* Columns only. */
  guint side;   /* GST_ROW_NO_SIDE for a bare name in a join, until it is found */
  guint part;   /* how many records after the side's own it lies */
  guint column; /* GST_ROW_NO_COLUMN until it is bound and has appeared */
  GstRowColumn
      source; /* without its strings; the schema that it was bound to has the rest */
  guint twin; /* the right's column of a shared key, or GST_ROW_NO_COLUMN */
  /* In place of those two columns, or NULL. The node holds them. */
  GstRowField *field, *twin_field;
  GstRowFieldSearch search;
};

void gst_row_node_free (gpointer node);

typedef struct {
  GstRowNode *root;
  GPtrArray *nodes;
  GstRowLexer *lexer;
  gboolean owns_lexer;
  gboolean is_condition;
  gboolean is_number;     /* its value is read as one */
  gboolean has_time_zone; /* so that every timestamp has a zone */
  guint n_sides;
  guint bound_sides; /* a bit for each */
  /* The nodes have their types. That waits for the columns' where a sum may be a time. */
  gboolean has_types;
} GstRowExpression;

/* A condition. With @n_sides 2, columns are left.x and right.y; with 1 they have no side.
 */
GstRowExpression *gst_row_expression_parse (
    const char *text, const char *property, guint n_sides, GError **error);

/* A value of any type, over one side. */
GstRowExpression *gst_row_expression_parse_value (
    const char *text, const char *property, GError **error);

/* A value in a list, whose names need no side. @lexer moves past it, and outlives it. */
GstRowExpression *gst_row_expression_read (
    GstRowLexer *lexer, guint n_sides, GError **error);

/* An expression with the text of @self, which owns its lexer. It is not bound. */
GstRowExpression *gst_row_expression_parse_again (const GstRowExpression *self);
void gst_row_expression_free (GstRowExpression *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstRowExpression, gst_row_expression_free)

/* Drops all top-level "and" terms of a condition but those that read @side alone. Returns
 * FALSE if none is left, and then @self can only be freed. */
gboolean gst_row_expression_keep_side (GstRowExpression *self, guint side);

/* Finds a side's columns, and assigns the types anew. @input names the side in errors. */
gboolean gst_row_expression_bind (GstRowExpression *self, guint side,
    const GstRowSchema *schema, const char *input, GError **error);

/* Sets each node's type, which parsing and binding do themselves. Fails where types
 * clash, as when a date is compared with a number. */
gboolean gst_row_expression_assign_types (GstRowExpression *self, GError **error);

static inline gboolean
gst_row_node_is_cast (const GstRowNode *self)
{
  return self->kind >= GST_ROW_NODE_AS_NUMBER && self->kind <= GST_ROW_NODE_AS_TIMESTAMP;
}

static inline gboolean
gst_row_node_is_choice (const GstRowNode *self)
{
  return self->kind >= GST_ROW_NODE_CASE && self->kind <= GST_ROW_NODE_GREATEST;
}

static inline gboolean
gst_row_node_kind_tests_text (GstRowNodeKind kind)
{
  return kind >= GST_ROW_NODE_LIKE && kind <= GST_ROW_NODE_REGEXP_MATCHES;
}

static inline gboolean
gst_row_node_kind_is_date_part (GstRowNodeKind kind)
{
  return kind >= GST_ROW_NODE_YEAR && kind <= GST_ROW_NODE_DAY;
}

static inline gboolean
gst_row_node_type_is_time (GstRowNodeType type)
{
  return type == GST_ROW_NODE_TYPE_DATE || type == GST_ROW_NODE_TYPE_TIMESTAMP;
}

static inline void
gst_row_node_set_source (GstRowNode *self, const GstRowColumn *column)
{
  self->source = (GstRowColumn){
    .type = column->type, .traits = column->traits, .evidence = column->evidence
  };
}

/* A column that holds the node's values. */
GstRowColumn gst_row_node_describe (const GstRowNode *self, const char *name);
