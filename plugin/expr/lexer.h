/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The tokens of expressions and of the lists that hold them. */
#pragma once

#include <glib.h>

#define GST_ROW_MAX_EXPRESSION_SIZE ((gsize) 256 << 10)

typedef enum {
  GST_ROW_TOKEN_END,
  GST_ROW_TOKEN_WORD,   /* a keyword or a bare name */
  GST_ROW_TOKEN_NAME,   /* in backticks or with dots, and so never a keyword */
  GST_ROW_TOKEN_STRING, /* in single or double quotes */
  GST_ROW_TOKEN_NUMBER,
  GST_ROW_TOKEN_SYMBOL, /* an operator, or any other character */
} GstRowTokenKind;

typedef struct {
  GstRowTokenKind kind;
  char *text;  /* without quotes */
  gsize place; /* the offset of its first byte */
} GstRowToken;

/* The tokens live as long as the lexer. */
typedef struct {
  char *text;
  char *property;
  const GstRowToken *token; /* the next one, which never moves past the end */

  /*< private >*/
  GArray *tokens;
} GstRowLexer;

GstRowLexer *gst_row_lexer_new (const char *text, const char *property, GError **error);
void gst_row_lexer_free (GstRowLexer *self);

/* Whether @token is the symbol, or in any letter case the keyword, @text. */
gboolean gst_row_token_is (const GstRowToken *token, const char *text);

/* Whether @token can be a column's name in a list, and whether it ends an item of one. */
gboolean gst_row_token_is_name (const GstRowToken *token);
gboolean gst_row_token_ends_item (const GstRowToken *token);

/* Moves past the next token if it is @text. */
gboolean gst_row_lexer_accept (GstRowLexer *self, const char *text);

/* Moves past "left." or "right." if one is next, which needs @n_sides to be 2. *@side is
 * a GstRowSide, or GST_ROW_NO_SIDE. */
#define GST_ROW_NO_SIDE G_MAXUINT
gboolean gst_row_lexer_read_side (
    GstRowLexer *self, guint n_sides, guint *side, GError **error);

/* Moves past a column's name. */
gboolean gst_row_lexer_read_name (GstRowLexer *self, const char **name, GError **error);

/* Changes the error's code to SETTINGS, and adds the expression with a caret under
 * @token. Returns FALSE. */
gboolean gst_row_lexer_locate (
    const GstRowLexer *self, const GstRowToken *token, GError **error);

/* Sets an error and locates it at @token. @way_out has the marks of base/sentence.h, or
 * is NULL. */
gboolean gst_row_lexer_fail (const GstRowLexer *self, const GstRowToken *token,
    const char *cause, const char *way_out, GError **error);

/* The same, for a next token that is not @wanted. */
gboolean gst_row_lexer_fail_expected (
    const GstRowLexer *self, const char *wanted, const char *way_out, GError **error);

#define GST_ROW_BACKTICK_ADVICE "Put backticks around an odd name, as in `unit price`."
