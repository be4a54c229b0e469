/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/sentence.h"

#include <string.h>

#define ANY_VALUE "..."

static void
clear_piece (gpointer piece)
{
  g_free (((GstRowPiece *) piece)->text);
}

GArray *
gst_row_sentence_new (void)
{
  GArray *self = g_array_new (FALSE, FALSE, sizeof (GstRowPiece));

  g_array_set_clear_func (self, clear_piece);
  return self;
}

/* Takes @text. */
static void
add_piece (GArray *self, GstRowPieceKind kind, const char *name, char *text)
{
  g_array_append_vals (self, &(GstRowPiece){ kind, name, text }, 1);
}

void
gst_row_sentence_append (GArray *self, const GArray *pieces)
{
  for (guint i = 0; i < pieces->len; i++) {
    const GstRowPiece *piece = &g_array_index (pieces, GstRowPiece, i);

    add_piece (self, piece->kind, piece->name, g_strdup (piece->text));
  }
}

/* Takes @text, which stood before the character @mark. */
static void
add_marked (GArray *self, char *text, char mark)
{
  gsize name_size = strcspn (text, "=:");

  if (mark == '}') {
    g_autofree char *name = g_strndup (text, name_size);

    add_piece (self, text[name_size] == ':' ? GST_ROW_PIECE_TERM : GST_ROW_PIECE_SETTING,
        g_intern_string (name),
        text[name_size] != '\0' ? g_strdup (text + name_size + 1) : NULL);
    g_free (text);
    return;
  }
  add_piece (self, GST_ROW_PIECE_TEXT, NULL, text);
  if (mark == '[' || mark == ']')
    add_piece (self, mark == '[' ? GST_ROW_PIECE_OPEN : GST_ROW_PIECE_CLOSE, NULL, NULL);
}

/* Looks for marks in @format alone, so that braces in an argument stay text. Each piece
 * is found by formatting all of @format up to the mark and dropping what is already
 * taken. */
void
gst_row_sentence_parse (GArray *self, GArray *rest, const char *format, va_list arguments)
{
  gsize n_taken = 0;

  for (const char *at = format;; at++) {
    g_autofree char *start = NULL, *formatted = NULL;
    va_list copy;

    at += strcspn (at, rest != NULL ? "{}[]\n" : "{}[]");
    start = g_strndup (format, at - format);
    va_copy (copy, arguments);
    formatted = g_strdup_vprintf (start, copy);
    va_end (copy);

    add_marked (self, g_strdup (formatted + n_taken), *at);
    n_taken = strlen (formatted) + 1;
    if (*at == '\0')
      return;
    if (*at == '\n')
      self = g_steal_pointer (&rest);
  }
}

void
gst_row_sentence_parse_literal (GArray *self, const char *marked)
{
  do {
    gsize size = strcspn (marked, "{}[]");

    add_marked (self, g_strndup (marked, size), marked[size]);
    marked += size;
  } while (*marked++ != '\0');
}

char *
gst_row_word_as_property (const GstRowPiece *piece, gpointer unused)
{
  if (piece->kind == GST_ROW_PIECE_TERM)
    return g_strdup (piece->text);
  return g_strconcat (
      piece->name, "=", piece->text != NULL ? piece->text : ANY_VALUE, NULL);
}

/* The defaults of other terms name elements or properties, which not every interface has.
 */
static gboolean
has_general_default (const GstRowPiece *piece)
{
  static const char *const terms[] = { "input", "name", "unit", NULL };

  return piece->kind == GST_ROW_PIECE_TERM && g_strv_contains (terms, piece->name);
}

static gboolean
write_mark (const GstRowPiece *piece, GstRowWording wording, gpointer data, GString *out)
{
  g_autofree char *own = wording (piece, data);
  g_autofree char *usual = gst_row_word_as_property (piece, NULL);

  g_string_append (out, own != NULL ? own : usual);
  return own != NULL || has_general_default (piece);
}

gboolean
gst_row_sentence_write (
    const GArray *self, GstRowWording wording, gpointer data, GString *out)
{
  gboolean is_worded = TRUE, was_worded = TRUE;
  gsize bracket = 0;

  for (guint i = 0; i < self->len; i++) {
    const GstRowPiece *piece = &g_array_index (self, GstRowPiece, i);

    switch (piece->kind) {
      case GST_ROW_PIECE_TEXT:
        /* The last dot of name=... also ends its sentence. */
        g_string_append (out,
            piece->text +
                (*piece->text == '.' && g_str_has_suffix (out->str, "=" ANY_VALUE)));
        break;
      case GST_ROW_PIECE_OPEN:
        bracket = out->len;
        was_worded = is_worded;
        is_worded = TRUE;
        break;
      case GST_ROW_PIECE_CLOSE:
        if (!is_worded)
          g_string_truncate (out, bracket);
        is_worded = was_worded;
        break;
      default:
        is_worded &= write_mark (piece, wording, data, out);
    }
  }
  return is_worded;
}
