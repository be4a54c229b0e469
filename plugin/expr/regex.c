/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* GRegex takes a limit on its steps only as part of a pattern, counts anew at each place
 * where a match may start, and does not say how many steps it took. So the pattern is
 * anchored and skips ahead by itself, and is compiled with several limits. A search tries
 * them in turn, and the cell is charged for each but the first. */
#include "expr/regex.h"

#include "base/error.h"
#include "expr/regex-syntax.h"
#include "expr/text-functions.h"

#define N_LIMITS 4
#define STEPS_A_CELL (1U << 27)
#define HEAP_KIB 16384

static const guint step_limits[N_LIMITS] = { 1U << 10, 1U << 14, 1U << 18, 1U << 23 };

struct _GstRowRegex {
  GRegex *compiled[N_LIMITS];
  GRegexCompileFlags flags;
  gboolean is_literal, is_global;
  guint64 group;
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstRowRegex, gst_row_regex_free)

static gboolean
read_options (
    GstRowRegex *self, const GstRowNode *call, const char *options, GError **error)
{
  for (; *options != '\0'; options++) {
    if (*options == 'i')
      self->flags |= G_REGEX_CASELESS;
    else if (*options == 'c')
      self->flags &= ~G_REGEX_CASELESS;
    else if (*options == 's')
      self->flags |= G_REGEX_DOTALL;
    else if (strchr ("mnp", *options) != NULL)
      self->flags &= ~G_REGEX_DOTALL;
    else if (*options == 'l')
      self->is_literal = TRUE;
    else if (*options == 'g' && call->kind == GST_ROW_NODE_REGEXP_REPLACE)
      self->is_global = TRUE;
    else if (!g_ascii_isspace (*options))
      return gst_row_fail (error, SETTINGS,
          "this function has no such option.\nGive i to ignore case, s to let a dot match "
          "a line break, l for a plain text, or g to replace every match.");
  }
  return TRUE;
}

static gboolean
read_operands (GstRowRegex *self, const GstRowNode *call, GError **error)
{
  const GstRowNode *const pattern = call->operand->next, *rest = pattern->next;

  if (call->kind == GST_ROW_NODE_REGEXP_REPLACE) {
    rest = rest->next;
  } else if (call->kind == GST_ROW_NODE_REGEXP_EXTRACT && rest != NULL) {
    if (rest->kind != GST_ROW_NODE_NUMBER ||
        !g_ascii_string_to_unsigned (rest->text, 10, 0, G_MAXINT, &self->group, NULL))
      return gst_row_fail (error, SETTINGS,
          "the group is not a constant whole number.\n"
          "Give 1 for the first brackets, or 0 for the whole match.");
    rest = rest->next;
  }
  if (pattern->kind != GST_ROW_NODE_STRING ||
      (rest != NULL && rest->kind != GST_ROW_NODE_STRING))
    return gst_row_fail (error, SETTINGS,
        "a regular expression and its options are texts in quotes.\n"
        "For a pattern from a column, use like or contains().");
  return rest == NULL || read_options (self, call, rest->text, error);
}

/* GLib's own message would show the pattern as it was rewritten. */
static gboolean
compile (GstRowRegex *self, const char *pattern, GError **error)
{
  for (guint i = 0; i < N_LIMITS; i++) {
    g_autofree char *bounded = g_strdup_printf (
        "(*LIMIT_MATCH=%u)(*LIMIT_HEAP=%d)(*NO_AUTO_POSSESS)\\G(?s:.*?)\\K(?:%s)",
        step_limits[i], HEAP_KIB, pattern);

    /* Machine code has a small stack, so the last one is interpreted. */
    self->compiled[i] = g_regex_new (bounded,
        self->flags | G_REGEX_DOLLAR_ENDONLY | G_REGEX_NEWLINE_LF |
            (i + 1 < N_LIMITS ? G_REGEX_OPTIMIZE : 0),
        0, NULL);
    if (self->compiled[i] == NULL)
      return gst_row_fail (error, SETTINGS,
          "the regular expression is not valid, or is too large.\n"
          "Put a backslash before a sign such as * or + to match it.");
    /* The first match may make the machine code, which threads must not do at once. */
    g_regex_match (self->compiled[i], "", 0, NULL);
  }
  return TRUE;
}

GstRowRegex *
gst_row_regex_new (const GstRowNode *call, GError **error)
{
  g_autoptr (GstRowRegex) self = g_new0 (GstRowRegex, 1);
  const char *written = call->operand->next->text;
  g_autofree char *pattern = NULL;

  if (!read_operands (self, call, error))
    return NULL;
  pattern = self->is_literal ? g_regex_escape_string (written, -1)
                             : gst_row_regex_translate (written, error);
  return pattern != NULL && compile (self, pattern, error) ? g_steal_pointer (&self)
                                                           : NULL;
}

void
gst_row_regex_free (GstRowRegex *self)
{
  for (guint i = 0; i < N_LIMITS; i++)
    g_clear_pointer (&self->compiled[i], g_regex_unref);
  g_free (self);
}

/* The searches in one cell. */
typedef struct {
  const GstRowRegex *regex;
  GstRowCell text;
  guint steps;
  GMatchInfo *match; /* the latest */
  gboolean is_found;
} Search;

static void
search_clear (Search *self)
{
  g_clear_pointer (&self->match, g_match_info_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Search, search_clear)

static gboolean
fail_on_text (const Search *self, GError **error)
{
  g_autofree char *quoted = gst_row_cell_describe (self->text);

  if (!gst_row_text_is_utf8 (self->text))
    return gst_row_fail (error, VALUE,
        "%s is not UTF-8, which a regular expression needs.\nSet {encoding}.", quoted);
  return gst_row_fail (error, LIMIT,
      "the regular expression takes too much work on %s.\n"
      "Search a part of it with substr(), use like or contains(), or simplify the "
      "pattern if it has nested repeats such as (a+)+.",
      quoted);
}

static gboolean
search_from (Search *self, gsize start, GError **error)
{
  for (guint i = 0; i < N_LIMITS; i++) {
    g_autoptr (GError) failure = NULL;

    if (i > 0 && (self->steps += step_limits[i]) > STEPS_A_CELL)
      break;
    search_clear (self);
    self->is_found = g_regex_match_full (self->regex->compiled[i], self->text.bytes,
        self->text.size, (int) start, 0, &self->match, &failure);
    if (failure == NULL)
      return TRUE;
  }
  return fail_on_text (self, error);
}

static gboolean
search_first (Search *self, GError **error)
{
  return gst_row_text_is_utf8 (self->text) ? search_from (self, 0, error)
                                           : fail_on_text (self, error);
}

static GstRowCell
get_group (const Search *self, int group)
{
  int start = -1, end = -1;

  if (!self->is_found || !g_match_info_fetch_pos (self->match, group, &start, &end) ||
      start < 0)
    start = end = 0;
  return (GstRowCell){ self->text.bytes + start, end - start, GST_ROW_SPELLING_TEXT };
}

gboolean
gst_row_regex_matches (
    const GstRowRegex *self, GstRowCell text, gboolean *matches, GError **error)
{
  g_auto (Search) search = { self, text };

  if (!search_first (&search, error))
    return FALSE;
  *matches = search.is_found;
  return TRUE;
}

gboolean
gst_row_regex_extract (const GstRowRegex *self, GstRowCell *text, GError **error)
{
  g_auto (Search) search = { self, *text };

  if (!search_first (&search, error))
    return FALSE;
  *text = get_group (&search, (int) self->group);
  return TRUE;
}

static gboolean
append_replacement (
    const Search *self, GstRowCell replacement, GstRowBlock **out, GError **error)
{
  const int n_groups = g_regex_get_capture_count (self->regex->compiled[0]);

  for (gsize at = 0; at < replacement.size; at++) {
    GstRowCell part = { replacement.bytes + at, 1 };

    if (*part.bytes == '\\') {
      const int next = ++at < replacement.size ? replacement.bytes[at] : 0;

      if (next >= '0' && next <= '0' + MIN (n_groups, 9))
        part = get_group (self, next - '0');
      else if (next != '\\')
        return gst_row_fail (error, VALUE,
            "a backslash in the replacement names no group of the regular expression.\n"
            "Write \\1 for its first brackets, \\0 for the match, or \\\\ for a backslash.");
    }
    if (!gst_row_text_append (part, out, error))
      return FALSE;
  }
  return TRUE;
}

gboolean
gst_row_regex_replace (const GstRowRegex *self, GstRowCell text, GstRowCell replacement,
    GstRowBlock **out, GError **error)
{
  g_auto (Search) search = { self, text };
  const char *const end = text.bytes + text.size;
  const char *copied = text.bytes, *last_end = NULL;

  if (!search_first (&search, error))
    return FALSE;
  while (search.is_found) {
    const GstRowCell match = get_group (&search, 0);
    const char *next = match.bytes + match.size;

    /* An empty match right after another does not count. */
    if (next != last_end) {
      gst_row_block_append (out, copied, match.bytes - copied);
      if (!append_replacement (&search, replacement, out, error))
        return FALSE;
      copied = last_end = next;
    }
    if (!self->is_global || next == end)
      break;
    if (match.size == 0)
      next += gst_row_text_slice ((GstRowCell){ next, end - next }, 0, 1).size;
    if (!search_from (&search, next - text.bytes, error))
      return FALSE;
  }
  return gst_row_text_append ((GstRowCell){ copied, end - copied }, out, error);
}
