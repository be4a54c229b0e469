/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* In GRegex, \d, \w, \s, \b and [:alpha:] take in all of Unicode, so they are spelled
 * out. Lookarounds, backreferences and possessive repeats are refused, as RE2 refuses
 * them. The limit on a match would not count their work. */
#include "expr/regex-syntax.h"

#include "base/error.h"

#define WORD "[0-9A-Za-z_]"
#define BOUNDARY "(?:(?<=" WORD ")(?!" WORD ")|(?<!" WORD ")(?=" WORD "))"
#define NO_BOUNDARY "(?:(?<=" WORD ")(?=" WORD ")|(?<!" WORD ")(?!" WORD "))"
#define START_OF_SEARCH_OR_LINE "(?:\\G|(?<=\\n))"
#define DIGITS "0123456789"

/* The first and last character of each range. A set that starts with NUL says so apart.
 */
typedef struct {
  const char *name, *ranges;
  gboolean has_nul;
} Set;

static const Set escaped_sets[] = { { "d", "09" }, { "s", "\t\n\f\r  " },
  { "w", "09AZ__az" }, { NULL } };
static const Set named_sets[] = { { "alnum:]", "09AZaz" }, { "alpha:]", "AZaz" },
  { "ascii:]", "\x01\x7f", TRUE }, { "blank:]", "\t\t  " },
  { "cntrl:]", "\x01\x1f\x7f\x7f", TRUE }, { "digit:]", "09" }, { "graph:]", "!~" },
  { "lower:]", "az" }, { "print:]", " ~" }, { "punct:]", "!/:@[`{~" },
  { "space:]", "\t\r  " }, { "upper:]", "AZ" }, { "word:]", "09AZ__az" },
  { "xdigit:]", "09AFaf" }, { NULL } };

typedef struct {
  const char *at;
  GString *out;
  GError **error;
} Translator;

static const Set *
find_set (const Set *sets, const char *text)
{
  while (sets->name != NULL && !g_str_has_prefix (text, sets->name))
    sets++;
  return sets->name != NULL ? sets : NULL;
}

/* An upper-case @letter gives the set that it negates. */
static const Set *
find_escaped_set (char letter)
{
  return find_set (escaped_sets, (char[]){ g_ascii_tolower (letter), '\0' });
}

static void
append_range (GString *out, guint first, guint last)
{
  g_string_append_printf (out, "\\x{%x}-\\x{%x}", first, last);
}

/* As part of a class. */
static void
append_set (GString *out, const Set *set, gboolean is_negated)
{
  guint next = 0;

  for (const char *range = set->ranges; *range != '\0'; range += 2) {
    const guint first = range == set->ranges && set->has_nul ? 0 : (guchar) range[0];

    if (!is_negated)
      append_range (out, first, range[1]);
    else if (next < first)
      append_range (out, next, first - 1);
    next = range[1] + 1;
  }
  if (!is_negated)
    return;
  /* Where case is ignored, the long s and the Kelvin sign would bring s and k back. */
  if (strpbrk (set->ranges, "zZ~") != NULL || g_str_equal (set->name, "ascii:]")) {
    append_range (out, next, 0x17e);
    append_range (out, 0x180, 0x2129);
    next = 0x212b;
  }
  append_range (out, next, 0x10ffff);
}

static gboolean
copy (Translator *self, gsize size)
{
  g_string_append_len (self->out, self->at, (gssize) size);
  self->at += size;
  return TRUE;
}

static gboolean
replace (Translator *self, gsize size, const char *text)
{
  g_string_append (self->out, text);
  self->at += size;
  return TRUE;
}

static gboolean
refuse (const Translator *self, glong n_characters)
{
  g_autofree char *part =
      g_utf8_substring (self->at, 0, MIN (n_characters, g_utf8_strlen (self->at, -1)));

  return gst_row_fail (self->error, SETTINGS,
      "a regular expression cannot have %s there.\n"
      "Use the syntax of RE2, which has no lookarounds or backreferences.",
      part);
}

/* From \Q to \E, or to the end. */
static gboolean
translate_quotation (Translator *self)
{
  const char *start = self->at + 2, *end = strstr (start, "\\E");
  const gsize size = end != NULL ? (gsize) (end - start) : strlen (start);
  g_autofree char *escaped = g_regex_escape_string (start, (int) size);

  return replace (self, size + (end != NULL ? 4 : 2), escaped);
}

static gboolean
translate_escape (Translator *self, gboolean is_in_class)
{
  const char letter = self->at[1];
  const Set *set = find_escaped_set (letter);
  const char *end;

  if (set != NULL && is_in_class) {
    append_set (self->out, set, g_ascii_isupper (letter));
    return replace (self, 2, "");
  }
  if (set != NULL) {
    g_string_append (self->out, g_ascii_isupper (letter) ? "[^" : "[");
    append_set (self->out, set, FALSE);
    return replace (self, 2, "]");
  }
  if (letter == 'v')
    return replace (self, 2, "\\x0b");
  if (!is_in_class && letter == 'Q')
    return translate_quotation (self);
  if (!is_in_class && g_ascii_tolower (letter) == 'b')
    return replace (self, 2, letter == 'b' ? BOUNDARY : NO_BOUNDARY);
  if (letter == '\0' || (guchar) letter >= 0x80 ||
      (g_ascii_isalnum (letter) && strchr ("0AzafnrtpPx", letter) == NULL))
    return refuse (self, 2);
  if (strchr ("pPx", letter) != NULL && self->at[2] == '{' &&
      (end = strchr (self->at, '}')) != NULL)
    return copy (self, end + 1 - self->at);
  return copy (self, 2);
}

static gboolean
starts_set (const char *at)
{
  return *at == '\\' ? find_escaped_set (at[1]) != NULL : g_str_has_prefix (at, "[:");
}

static gboolean
translate_member (Translator *self)
{
  if (*self->at == '\\')
    return translate_escape (self, TRUE);
  if (g_str_has_prefix (self->at, "[:") && strstr (self->at, ":]") != NULL) {
    const gboolean is_negated = self->at[2] == '^';
    const Set *set = find_set (named_sets, self->at + 2 + is_negated);

    if (set == NULL)
      return refuse (self, 3);
    /* RE2 would ignore case before it negates, and GRegex after. */
    if (is_negated &&
        (g_str_equal (set->ranges, "AZ") || g_str_equal (set->ranges, "az")))
      return gst_row_fail (self->error, SETTINGS,
          "a regular expression cannot have [:^%s.\nWrite [^[:%s].", set->name,
          set->name);
    append_set (self->out, set, is_negated);
    return replace (self, 2 + is_negated + strlen (set->name), "");
  }
  /* In [+-\d], the hyphen would make a range that ends at the first of the set. */
  if (strchr ("[]:.=", *self->at) != NULL ||
      (*self->at == '-' && starts_set (self->at + 1)))
    g_string_append_c (self->out, '\\');
  return copy (self, 1);
}

/* A ] that comes first is a member. */
static gboolean
translate_class (Translator *self)
{
  copy (self, 1 + (self->at[1] == '^'));
  do {
    if (*self->at == '\0')
      return gst_row_fail (self->error, SETTINGS,
          "a [ in the regular expression is never closed.\nWrite \\[ to match one.");
    if (!translate_member (self))
      return FALSE;
  } while (*self->at != ']');
  return copy (self, 1);
}

static gboolean
translate_opening (Translator *self)
{
  const char *const at = self->at;
  gsize size;

  if (at[1] != '?')
    return at[1] == '*' ? refuse (self, 2) : copy (self, 1);
  size = 2 + (at[2] == 'P');
  if (at[size] == '<' && (g_ascii_isalpha (at[size + 1]) || at[size + 1] == '_'))
    return copy (self, size + 1);
  size = 2 + strspn (at + 2, "imsU-");
  return at[size] == ':' || at[size] == ')' ? copy (self, size)
                                            : refuse (self, (glong) size + 1);
}

/* The size of the repeat at @at, such as + or {2,5}, or 0. */
static gsize
measure_repeat (const char *at)
{
  gsize size;

  if (*at != '{')
    return strchr ("*+?", *at) != NULL;
  if ((size = 1 + strspn (at + 1, DIGITS)) == 1)
    return 0;
  if (at[size] == ',')
    size += 1 + strspn (at + size + 1, DIGITS);
  return at[size] == '}' ? size + 1 : 0;
}

static gboolean
translate_next (Translator *self)
{
  const gsize size = measure_repeat (self->at);

  if (size > 0)
    return self->at[size] == '+' ? refuse (self, (glong) size + 1) : copy (self, size);
  switch (*self->at) {
    case '\\':
      return translate_escape (self, FALSE);
    case '[':
      return translate_class (self);
    case '(':
      return translate_opening (self);
    case '{':
      return replace (self, 1, "\\{");
    default:
      return copy (self, 1);
  }
}

/* Whether @pattern starts with .* or .+, alone or as a group that is not repeated. */
static gboolean
starts_with_any_text (const char *pattern)
{
  const char *at = pattern + (*pattern == '(');

  if (!g_str_has_prefix (at, ".*") && !g_str_has_prefix (at, ".+"))
    return FALSE;
  at += 2 + (at[2] == '?');
  if (*pattern == '(' && *at++ != ')')
    return FALSE;
  return *at == '\0' || measure_repeat (at) == 0;
}

char *
gst_row_regex_translate (const char *pattern, GError **error)
{
  g_autoptr (GString) out = g_string_new (NULL);
  Translator self = { pattern, out, error };
  int depth = 0;

  /* What fails there fails in the rest of the line, at the square of its length. */
  if (starts_with_any_text (pattern))
    g_string_append (out, START_OF_SEARCH_OR_LINE);
  while (*self.at != '\0' && depth >= 0) {
    depth += (*self.at == '(') - (*self.at == ')');
    if (!translate_next (&self))
      return NULL;
  }
  if (depth == 0)
    return g_string_free (g_steal_pointer (&out), FALSE);
  gst_row_set_error (error, SETTINGS,
      "the brackets of the regular expression do not pair up.\n"
      "Write \\( or \\) to match one.");
  return NULL;
}
