/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/screen.h"

#include <signal.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/cell.h"
#include "base/error.h"

#define DEFAULT_WIDTH 80
#define MAX_SPELLED_CHARACTERS 78 /* fewer than gst_row_quote() keeps */
#define MAX_LISTED 40

void
screen_init (Screen *self)
{
  const char *no_colour = g_getenv ("NO_COLOR");
  struct winsize size = { 0 };

  *self = (Screen){ g_string_new (NULL), G_MAXINT };
  if (ioctl (STDOUT_FILENO, TIOCGWINSZ, &size) != 0)
    return;
  self->width = size.ws_col > 0 ? size.ws_col : DEFAULT_WIDTH;
  self->has_colour = (no_colour == NULL || *no_colour == '\0') &&
      g_strcmp0 (g_getenv ("TERM"), "dumb") != 0;
}

void
screen_clear (Screen *self)
{
  g_string_free (self->text, TRUE);
}

void
screen_add (Screen *self, Style style, const char *text)
{
  static const int codes[] = { [STYLE_BOLD] = 1,
    [STYLE_DIM] = 2,
    [STYLE_RED] = 31,
    [STYLE_GREEN] = 32,
    [STYLE_YELLOW] = 33 };

  if (self->has_colour && style != STYLE_PLAIN && *text != '\0')
    g_string_append_printf (self->text, "\033[%dm%s\033[0m", codes[style], text);
  else
    g_string_append (self->text, text);
}

void
screen_add_paragraph (Screen *self, Style style, const char *text, guint indent)
{
  g_auto (GStrv) words = g_strsplit (text, " ", -1);
  g_autoptr (GString) lines = g_string_new (NULL);
  guint column = indent;

  for (guint i = 0; words[i] != NULL; i++) {
    guint width = screen_measure (words[i]);

    if (i > 0 && column + 1 + width > self->width) {
      g_string_append_printf (lines, "\n%*s", (int) indent, "");
      column = indent;
    } else if (i > 0) {
      g_string_append_c (lines, ' ');
      column++;
    }
    g_string_append (lines, words[i]);
    column += width;
  }
  screen_add (self, style, lines->str);
  screen_add (self, STYLE_PLAIN, "\n");
}

gboolean
screen_flush (Screen *self, GError **error)
{
  /* As other filters do, it ends in silence once its reader has gone. */
  signal (SIGPIPE, SIG_DFL);
  if (fputs (self->text->str, stdout) < 0 || fflush (stdout) != 0)
    return gst_row_fail_errno (error, "Cannot write", "standard output");
  g_string_truncate (self->text, 0);
  return TRUE;
}

/* The size of the character at @text, or 1 for a byte that starts none. */
static gsize
measure_character (const char *text, const char *end)
{
  return g_unichar_validate (g_utf8_get_char_validated (text, end - text))
      ? (gsize) g_utf8_skip[(guchar) *text]
      : 1;
}

/* Whether @quoted has no escapes but those that only the quotes need. */
static gboolean
is_all_visible (const char *quoted)
{
  for (const char *at = quoted; (at = strchr (at, '\\')) != NULL; at += 2)
    if (at[1] != '"' && at[1] != '\\')
      return FALSE;
  return TRUE;
}

static gboolean
could_mislead (const char *text, gsize size)
{
  return size == 0 || *text == '"' || (size == 4 && memcmp (text, "null", 4) == 0) ||
      g_unichar_iszerowidth (g_utf8_get_char (text)) ||
      gst_row_cell_trim ((GstRowCell){ text, size, GST_ROW_SPELLING_TEXT }).size < size;
}

char *
screen_spell (const char *text, gssize size)
{
  const char *end = text + (size < 0 ? strlen (text) : (gsize) size), *cut = text;
  g_autofree char *quoted = NULL;

  for (guint i = 0; cut < end && i < MAX_SPELLED_CHARACTERS; i++)
    cut += measure_character (cut, end);
  quoted = gst_row_quote (text, cut - text);
  if (!is_all_visible (quoted) || could_mislead (text, cut - text))
    return g_strconcat (quoted, cut < end ? ELLIPSIS : "", NULL);
  return g_strdup_printf ("%.*s%s", (int) (cut - text), text, cut < end ? ELLIPSIS : "");
}

char *
screen_spell_list (const char *const *names)
{
  GString *list = g_string_new (NULL);
  guint count = g_strv_length ((GStrv) names);

  for (guint i = 0; i < MIN (count, MAX_LISTED); i++) {
    g_autofree char *name = strchr (names[i], ',') != NULL ? gst_row_quote (names[i], -1)
                                                           : screen_spell (names[i], -1);

    g_string_append_printf (list, "%s%s", i > 0 ? ", " : "", name);
  }
  if (count > MAX_LISTED)
    g_string_append_printf (list, " and %u more", count - MAX_LISTED);
  return g_string_free (list, FALSE);
}

char *
screen_escape (const char *message)
{
  const char *end = message + strlen (message);
  GString *out = g_string_new (NULL);

  for (gssize size; message < end; message += size) {
    g_autofree char *quoted = NULL;

    size = (gssize) measure_character (message, end);
    quoted = gst_row_quote (message, size);
    if (*message == '\n' || is_all_visible (quoted))
      g_string_append_len (out, message, size);
    else
      g_string_append_len (out, quoted + 1, (gssize) strlen (quoted) - 2);
  }
  return g_string_free (out, FALSE);
}

static guint
count_columns (const char *character)
{
  gunichar code = g_utf8_get_char (character);

  if (g_unichar_iszerowidth (code))
    return 0;
  return g_unichar_iswide (code) ? 2 : 1;
}

guint
screen_measure (const char *text)
{
  guint width = 0;

  for (; *text != '\0'; text = g_utf8_next_char (text))
    width += count_columns (text);
  return width;
}

char *
screen_cut (const char *text, guint width)
{
  const char *end = text;

  if (screen_measure (text) <= width)
    return g_strdup (text);
  for (guint used = 0; (used += count_columns (end)) < width;)
    end = g_utf8_next_char (end);
  return g_strdup_printf ("%.*s" ELLIPSIS, (int) (end - text), text);
}
