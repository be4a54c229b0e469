/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "expr/lexer.h"

#include <string.h>

#include "base/error.h"
#include "row/side.h"

/* The characters shown on either side of the caret. */
#define EXCERPT_REACH 60

static gboolean
is_word_character (const char *at)
{
  gunichar character = g_utf8_get_char (at);

  return character == '_' || g_unichar_isalnum (character) ||
      g_unichar_ismark (character);
}

static const char *
skip_word (const char *at)
{
  while (is_word_character (at))
    at = g_utf8_next_char (at);
  return at;
}

static const char *
skip_space (const char *at)
{
  while (g_unichar_isspace (g_utf8_get_char (at)))
    at = g_utf8_next_char (at);
  return at;
}

static const char *
skip_digits (const char *at)
{
  return at + strspn (at, "0123456789");
}

static const char *
skip_number (const char *at)
{
  at = skip_digits (at);
  if (*at == '.')
    at = skip_digits (at + 1);
  if (*at == 'e' || *at == 'E') {
    const char *exponent = at + 1 + (at[1] == '+' || at[1] == '-');

    if (g_ascii_isdigit (*exponent))
      return skip_digits (exponent);
  }
  return at;
}

static const char *
skip_symbol (const char *at)
{
  static const char *const pairs[] = { "!=", "<=", "<>", "==", ">=", "||" };

  for (guint i = 0; i < G_N_ELEMENTS (pairs); i++)
    if (g_str_has_prefix (at, pairs[i]))
      return at + 2;
  return g_utf8_next_char (at);
}

/* Returns the end of the token, or NULL if its quote is never closed. */
static const char *
read_quoted (const char *at, GstRowToken *token)
{
  g_autoptr (GString) text = g_string_new (NULL);
  char quote = *at;

  token->kind = quote == '`' ? GST_ROW_TOKEN_NAME : GST_ROW_TOKEN_STRING;
  for (at++; *at != '\0'; at++) {
    if (*at == quote && *++at != quote) {
      token->text = g_strdup (text->str);
      return at;
    }
    g_string_append_c (text, *at);
  }
  return NULL;
}

/* .5 is a number, but left.5 and 5th are names. */
static const char *
read_bare (const char *at, gboolean follows_word, GstRowToken *token)
{
  gboolean starts_like_number = g_ascii_isdigit (at[*at == '.' && !follows_word]);
  const char *end = starts_like_number ? skip_number (at) : at;

  if (starts_like_number && !is_word_character (end)) {
    token->kind = GST_ROW_TOKEN_NUMBER;
  } else if (is_word_character (at)) {
    token->kind = GST_ROW_TOKEN_WORD;
    end = skip_word (at);
  } else {
    token->kind = GST_ROW_TOKEN_SYMBOL;
    end = skip_symbol (at);
  }
  token->text = g_strndup (at, end - at);
  return end;
}

/* Whether @token is a bare left or right that no dot precedes. */
static gboolean
may_be_side (const GstRowLexer *self, const GstRowToken *token)
{
  return (gst_row_token_is (token, "left") || gst_row_token_is (token, "right")) &&
      (token->place == 0 || self->text[token->place - 1] != '.');
}

/* Makes one name of address.city or address.`post code`. Takes the end of @token, and
 * returns its new one. */
static const char *
read_fields (const GstRowLexer *self, const char *at, GstRowToken *token)
{
  g_autoptr (GString) name = NULL;

  if ((token->kind != GST_ROW_TOKEN_WORD && token->kind != GST_ROW_TOKEN_NAME) ||
      *at != '.' || may_be_side (self, token))
    return at;
  name = g_string_new (token->text);
  while (*at == '.' && (at[1] == '`' || is_word_character (at + 1))) {
    GstRowToken part = { 0 };
    const char *end = at[1] == '`' ? read_quoted (at + 1, &part) : skip_word (at + 1);

    if (end == NULL)
      break;
    if (part.text != NULL)
      g_string_append_printf (name, ".%s", part.text);
    else
      g_string_append_len (name, at, end - at);
    g_free (part.text);
    token->kind = GST_ROW_TOKEN_NAME;
    at = end;
  }
  g_free (token->text);
  token->text = g_strdup (name->str);
  return at;
}

static gboolean
read_tokens (GstRowLexer *self, GError **error)
{
  const char *at = skip_space (self->text);
  gboolean follows_word = FALSE;

  while (*at != '\0') {
    GstRowToken token = { .place = at - self->text };
    const char *end = strchr ("`'\"", *at) != NULL ? read_quoted (at, &token)
                                                   : read_bare (at, follows_word, &token);

    if (end == NULL)
      return gst_row_lexer_fail (self, &token, "this quote is never closed",
          "Close it. Within quotes, two stand for one.", error);
    end = read_fields (self, end, &token);
    g_array_append_val (self->tokens, token);
    at = skip_space (end);
    follows_word = token.kind == GST_ROW_TOKEN_WORD && at == end;
  }
  g_array_append_vals (self->tokens,
      &(GstRowToken){ GST_ROW_TOKEN_END, g_strdup (""), at - self->text }, 1);
  self->token = &g_array_index (self->tokens, GstRowToken, 0);
  return TRUE;
}

static gboolean
check_text (const char *text, const char *property, GError **error)
{
  if (strlen (text) > GST_ROW_MAX_EXPRESSION_SIZE)
    return gst_row_fail (error, LIMIT, "{%s} is longer than %zu KiB, which is the limit.",
        property, GST_ROW_MAX_EXPRESSION_SIZE >> 10);
  return g_utf8_validate (text, -1, NULL) ||
      gst_row_fail (error, SETTINGS, "{%s} is not valid UTF-8.", property);
}

static void
clear_token (gpointer token)
{
  g_free (((GstRowToken *) token)->text);
}

GstRowLexer *
gst_row_lexer_new (const char *text, const char *property, GError **error)
{
  GstRowLexer *self;

  if (!check_text (text, property, error))
    return NULL;

  self = g_new0 (GstRowLexer, 1);
  self->text = g_strdup (text);
  self->property = g_strdup (property);
  self->tokens = g_array_new (FALSE, FALSE, sizeof (GstRowToken));
  g_array_set_clear_func (self->tokens, clear_token);
  if (!read_tokens (self, error))
    g_clear_pointer (&self, gst_row_lexer_free);
  return self;
}

void
gst_row_lexer_free (GstRowLexer *self)
{
  g_free (self->text);
  g_free (self->property);
  g_array_unref (self->tokens);
  g_free (self);
}

gboolean
gst_row_token_is (const GstRowToken *token, const char *text)
{
  return (token->kind == GST_ROW_TOKEN_WORD || token->kind == GST_ROW_TOKEN_SYMBOL) &&
      g_ascii_strcasecmp (token->text, text) == 0;
}

gboolean
gst_row_token_is_name (const GstRowToken *token)
{
  return token->kind == GST_ROW_TOKEN_WORD || token->kind == GST_ROW_TOKEN_NAME ||
      token->kind == GST_ROW_TOKEN_NUMBER;
}

gboolean
gst_row_token_ends_item (const GstRowToken *token)
{
  return token->kind == GST_ROW_TOKEN_END || gst_row_token_is (token, ",");
}

gboolean
gst_row_lexer_accept (GstRowLexer *self, const char *text)
{
  if (!gst_row_token_is (self->token, text))
    return FALSE;
  self->token++;
  return TRUE;
}

gboolean
gst_row_lexer_read_side (GstRowLexer *self, guint n_sides, guint *side, GError **error)
{
  *side = GST_ROW_NO_SIDE;
  if (self->token->kind != GST_ROW_TOKEN_WORD || !gst_row_token_is (self->token + 1, "."))
    return TRUE;
  if (!may_be_side (self, self->token))
    return gst_row_lexer_fail (self, self->token + 1, "no field's name follows this dot",
        "Name each field, without spaces, as in address.city. A side is left or right.",
        error);
  if (n_sides == 1)
    return gst_row_lexer_fail (self, self->token, "a single input has no sides",
        "Name the column alone, or put backticks around one that is called left or right. "
        "After a join it has the name that the result gives it, such as total_right.",
        error);
  *side = gst_row_token_is (self->token, "left") ? GST_ROW_LEFT : GST_ROW_RIGHT;
  self->token += 2;
  return TRUE;
}

gboolean
gst_row_lexer_read_name (GstRowLexer *self, const char **name, GError **error)
{
  *name = self->token->text;
  if (!gst_row_token_is_name (self->token))
    return gst_row_lexer_fail_expected (self, "a name", GST_ROW_BACKTICK_ADVICE, error);
  self->token++;
  return TRUE;
}

/* Returns how many of a terminal's columns the text takes. */
static guint
append_printable (GString *out, const char *at, const char *end)
{
  guint width = 0;

  for (; at < end; at = g_utf8_next_char (at)) {
    gunichar character = g_utf8_get_char (at);

    if (!g_unichar_isprint (character) || g_unichar_isspace (character))
      character = ' ';
    g_string_append_unichar (out, character);
    if (!g_unichar_iszerowidth (character))
      width += g_unichar_iswide (character) ? 2 : 1;
  }
  return width;
}

static char *
point_at (const char *text, const char *place)
{
  GString *out = g_string_new ("  ");
  const char *start = place, *end = place;
  guint indent;

  for (guint i = 0; i < EXCERPT_REACH; i++) {
    start = start > text ? g_utf8_prev_char (start) : start;
    end = *end != '\0' ? g_utf8_next_char (end) : end;
  }
  g_string_append (out, start > text ? "..." : "");
  indent = out->len;
  indent += append_printable (out, start, place);
  append_printable (out, place, end);
  g_string_append_printf (out, "%s\n%*s^", *end != '\0' ? "..." : "", (int) indent, "");
  return g_string_free (out, FALSE);
}

gboolean
gst_row_lexer_locate (const GstRowLexer *self, const GstRowToken *token, GError **error)
{
  g_autofree char *excerpt = point_at (self->text, self->text + token->place);

  if (error != NULL)
    (*error)->code = GST_ROW_ERROR_SETTINGS;
  gst_row_error_append (error, "\n%s", excerpt);
  return gst_row_error_prepend (error, "{%s}, character %ld: ", self->property,
      g_utf8_strlen (self->text, token->place) + 1);
}

gboolean
gst_row_lexer_fail (const GstRowLexer *self, const GstRowToken *token, const char *cause,
    const char *way_out, GError **error)
{
  gst_row_set_error (error, SETTINGS, "%s.", cause);
  gst_row_error_advise (error, way_out);
  return gst_row_lexer_locate (self, token, error);
}

gboolean
gst_row_lexer_fail_expected (
    const GstRowLexer *self, const char *wanted, const char *way_out, GError **error)
{
  gboolean is_end = self->token->kind == GST_ROW_TOKEN_END;
  g_autofree char *found = gst_row_quote (self->token->text, -1);
  g_autofree char *cause =
      g_strdup_printf ("expected %s, but found %s", wanted, is_end ? "the end" : found);

  return gst_row_lexer_fail (self, self->token, cause, is_end ? NULL : way_out, error);
}
