/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "io/glob.h"

#include <string.h>

#define BIT(index) ((GstRowGlobState) 1 << (index))

/* A byte that is not UTF-8 counts as one character. */
static gunichar
take_character (const char **at)
{
  gunichar character = g_utf8_get_char_validated (*at, -1);

  if (!g_unichar_validate (character))
    return (guchar) * (*at)++;
  *at = g_utf8_next_char (*at);
  return character;
}

/* The "]" of the set that starts at @at, or NULL if none does. */
static const char *
find_set_end (const char *at)
{
  if (*at++ != '[')
    return NULL;
  at += *at == '!' || *at == '^';
  if (*at == '\0' || *at == '/')
    return NULL;
  at += 1 + strcspn (at + 1, "]/");
  return *at == ']' ? at : NULL;
}

gboolean
gst_row_glob_has_wildcard (const char *text, gsize size)
{
  for (gsize i = 0; i < size; i++)
    if (text[i] == '*' || text[i] == '?' || find_set_end (text + i) != NULL)
      return TRUE;
  return FALSE;
}

const char *
gst_row_glob_find_end (const char *text)
{
  for (; *text != '\0' && *text != '#'; text++) {
    const char *end = find_set_end (text);

    if (end != NULL)
      text = end;
  }
  return text;
}

/* Moves both past one character. */
static gboolean
match_character (const char **pattern, const char **name)
{
  const gunichar given = take_character (name);
  const char *at = *pattern, *end = find_set_end (at);
  gboolean is_negated, is_in = FALSE;

  if (end == NULL)
    return *at != '\0' && (take_character (pattern) == given || *at == '?');
  is_negated = at[1] == '!' || at[1] == '^';
  for (at += 1 + is_negated; at < end;) {
    gunichar least = take_character (&at), greatest = least;

    if (*at == '-' && at + 1 < end) {
      at++;
      greatest = take_character (&at);
    }
    is_in |= given >= least && given <= greatest;
  }
  *pattern = end + 1;
  return is_in != is_negated;
}

/* On a mismatch, only the latest star has to take one more character. */
static gboolean
match_name (const char *pattern, const char *name)
{
  const char *after_star = NULL, *untaken = NULL;

  while (*name != '\0') {
    if (*pattern == '*') {
      after_star = ++pattern;
      untaken = name;
    } else if (!match_character (&pattern, &name)) {
      if (after_star == NULL)
        return FALSE;
      take_character (&untaken);
      pattern = after_star;
      name = untaken;
    }
  }
  return pattern[strspn (pattern, "*")] == '\0';
}

/* A partition column's name may start with an underscore. Excel marks an open workbook
 * with ~$, and Hadoop a folder in S3 with _$folder$. */
static gboolean
is_hidden (const char *name, gboolean is_folder)
{
  return *name == '.' || (*name == '_' && !(is_folder && strchr (name, '=') != NULL)) ||
      g_str_has_prefix (name, "~$") || g_str_has_suffix (name, "_$folder$");
}

static gboolean
is_any_depth (const char *name)
{
  return g_str_equal (name, "**");
}

/* A ** may stand for no folder at all. */
static GstRowGlobState
pass_any_depth (const char *const *pattern, GstRowGlobState state)
{
  for (guint i = 0; pattern[i] != NULL; i++)
    if ((state & BIT (i)) && is_any_depth (pattern[i]))
      state |= BIT (i + 1);
  return state;
}

GstRowGlobState
gst_row_glob_start (const char *const *pattern)
{
  return pass_any_depth (pattern, BIT (0));
}

GstRowGlobState
gst_row_glob_step (const char *const *pattern, GstRowGlobState state, const char *name,
    gboolean is_folder)
{
  const gboolean is_shown = !is_hidden (name, is_folder);
  GstRowGlobState next = 0;
  guint i = 0;

  for (; pattern[i] != NULL; i++) {
    if (!(state & BIT (i)) || !(is_shown || *pattern[i] == *name))
      continue;
    if (is_any_depth (pattern[i]))
      next |= is_folder ? BIT (i) : 0;
    else if (g_str_equal (pattern[i], name) || match_name (pattern[i], name))
      next |= BIT (i + 1);
  }
  if (is_shown)
    next |= state & BIT (i);
  return is_folder ? pass_any_depth (pattern, next) : next & BIT (i);
}
