/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The parts of a recursive descent parser for the grammar in expression.h. A function
 * that gives a node returns NULL once the error is set. The expression owns all nodes. */
#pragma once

#include "expr/expression.h"

typedef struct {
  GstRowExpression *expression;
  GstRowLexer *lexer;
  guint n_sides;
  guint depth;
  GError **error;
} GstRowNodeParser;

typedef GstRowNode *(*GstRowNodeParseFunc) (GstRowNodeParser *self);

/* Tables of these end with a NULL text. */
typedef struct {
  const char *text;
  GstRowNodeKind kind;
} GstRowNodeWord;

gboolean gst_row_node_parser_accept_any (
    GstRowNodeParser *self, const GstRowNodeWord *spellings, GstRowNodeKind *kind);
GstRowNode *gst_row_node_parser_fail (GstRowNodeParser *self, const GstRowToken *token,
    const char *cause, const char *way_out);
GstRowNode *gst_row_node_parser_fail_expected (
    GstRowNodeParser *self, const char *wanted, const char *way_out);

GstRowNode *gst_row_node_parser_make_leaf (GstRowNodeParser *self, GstRowNodeKind kind,
    const GstRowToken *token, const char *text);
/* @operand is the first of a list, or NULL after an error. */
GstRowNode *gst_row_node_parser_make_parent (GstRowNodeParser *self, GstRowNodeKind kind,
    const GstRowToken *token, GstRowNode *operand);
GstRowNode *gst_row_node_parser_make_pair (GstRowNodeParser *self, GstRowNodeKind kind,
    const GstRowToken *token, GstRowNode *first, GstRowNode *second);

/* Calls @parse, within the limit on nesting. */
GstRowNode *gst_row_node_parser_descend (
    GstRowNodeParser *self, GstRowNodeParseFunc parse);
/* Gives an operand a second time, by parsing from @start again. */
GstRowNode *gst_row_node_parse_again (
    GstRowNodeParser *self, const GstRowToken *start, GstRowNodeParseFunc parse);

/* A whole expression. */
GstRowNode *gst_row_node_parse_or (GstRowNodeParser *self);
/* A literal, a column, a call, a case, or an expression in brackets. */
GstRowNode *gst_row_node_parse_operand (GstRowNodeParser *self);
/* Returns the first of *@count operands in brackets. */
GstRowNode *gst_row_node_parse_list (GstRowNodeParser *self, guint *count);
