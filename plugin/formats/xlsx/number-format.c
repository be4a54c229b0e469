/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/xlsx/number-format.h"

#include <string.h>

#define MAX_CONDITIONS 2
#define MAX_MASK_SIZE 255

/* The last byte of the literal, bracket or single character at @at. */
static const char *
skip_token (const char *at)
{
  const char *last = NULL;

  if (*at == '"' || *at == '[')
    last = strchr (at + 1, *at == '"' ? '"' : ']');
  else if (strchr ("\\_*", *at) != NULL && at[1] != '\0')
    last = at + 1;
  return last != NULL ? last : at;
}

static GstRowShownAs
classify (const char *code)
{
  guint shown_as = GST_ROW_SHOWN_AS_NUMBER;
  gboolean has_m = FALSE, has_era = FALSE, has_word = FALSE;

  for (const char *at = code; *at != '\0' && *at != ';'; at = skip_token (at) + 1) {
    char letter = g_ascii_tolower (*at);
    gsize n_units = letter == '[' ? strspn (at + 1, "hmsHMS") : 0;

    if (n_units > 0 && at[n_units + 1] == ']')
      return GST_ROW_SHOWN_AS_ELAPSED;
    if (letter == 'y' || letter == 'd')
      shown_as |= GST_ROW_SHOWN_AS_DATE;
    else if (letter == 'h' || letter == 's')
      shown_as |= GST_ROW_SHOWN_AS_TIME;
    /* A date has digits only for the parts of a second. The letters are a word, as in Rs
     * 0. */
    else if (letter == '#' ||
        (letter == '0' &&
            (at == code || strchr (".,0", at[-1]) == NULL || shown_as == 0)))
      return GST_ROW_SHOWN_AS_NUMBER;
    has_m |= letter == 'm';
    /* The year of an era, or the Buddhist one. General has an e too. */
    has_era |= letter == 'e' || (letter == 'b' && g_ascii_tolower (at[1]) == 'b');
    has_word |= g_ascii_isalpha (letter) && strchr ("abdeghmpsy", letter) == NULL;
  }
  if (has_era && !has_word)
    shown_as |= GST_ROW_SHOWN_AS_DATE;
  /* Alone, m is the month. */
  return shown_as == 0 && has_m ? GST_ROW_SHOWN_AS_DATE : shown_as;
}

/* What the section shows, with GST_ROW_MASK_DIGIT for each zero and without colours,
 * locales and spacing. Sets *@point to the offset of the decimal point. Returns NULL if
 * it has other digits, scales the number or is a fraction. */
static char *
spell_zeros (const char *code, gssize *point)
{
  g_autoptr (GString) shown = g_string_new (NULL);

  for (const char *at = code; *at != '\0' && *at != ';'; at = skip_token (at) + 1) {
    const char *last = skip_token (at);

    if (last > at) {
      if (*at == '"' || *at == '\\')
        g_string_append_len (shown, at + 1, last - at - (*at == '"'));
      else if (*at == '[' && at[1] == '$')
        g_string_append_len (shown, at + 2, (gssize) strcspn (at + 2, "-]"));
    } else if (strchr ("#?%,/@Ee", *at) != NULL || (*at == '.' && *point >= 0)) {
      return NULL;
    } else {
      if (*at == '.')
        *point = (gssize) shown->len;
      g_string_append_c (shown, *at == '0' ? GST_ROW_MASK_DIGIT : *at);
    }
  }
  return shown->len <= MAX_MASK_SIZE && g_utf8_validate (shown->str, -1, NULL)
      ? g_string_free (g_steal_pointer (&shown), FALSE)
      : NULL;
}

/* Whether the marks between the digits only group thousands, or would read as a decimal
 * mark that the value does not have. */
static gboolean
shows_amount (const char *shown)
{
  g_autofree char *pattern =
      g_strdelimit (g_strdup ("^[^D]*(D([ ,.'\u00a0\u202f]DDD)+|D+[.,]D+)[^D]*$"), "D",
          GST_ROW_MASK_DIGIT);

  return g_regex_match_simple (pattern, shown, 0, 0);
}

static void
read_zeros (GstRowNumberFormat *self, const char *code)
{
  static const char digit[] = { GST_ROW_MASK_DIGIT, '\0' };
  gssize point = -1;
  g_autofree char *shown = spell_zeros (code, &point);
  const char *first, *rest;

  if (shown == NULL)
    return;
  first = shown + strcspn (shown, digit);
  if (point >= 0)
    first = MIN (first, shown + point);
  self->n_digits = strspn (first, digit);
  rest = first + self->n_digits;
  if (rest - shown == point) {
    /* An amount with its currency or unit is not filled up. */
    if (first == shown && rest[1 + strspn (rest + 1, digit)] == '\0')
      self->n_decimals = strlen (rest + 1);
  } else if (strchr (rest, GST_ROW_MASK_DIGIT) != NULL) {
    self->n_digits = 0;
    if (point < 0 && !shows_amount (shown))
      self->mask = g_strstrip (g_steal_pointer (&shown));
  }
}

/* Reads any condition, as in [<=99999]. Returns where the section ends. */
static const char *
read_condition (GstRowNumberFormat *self, const char *at)
{
  for (; *at != '\0' && *at != ';'; at = skip_token (at) + 1) {
    gsize size = *at == '[' ? strspn (at + 1, "<=>") : 0;

    if (size == 0)
      continue;
    self->takes_less = memchr (at + 1, '<', size) != NULL;
    self->takes_equal = memchr (at + 1, '=', size) != NULL;
    self->takes_greater = memchr (at + 1, '>', size) != NULL;
    self->limit = g_ascii_strtod (at + 1 + size, NULL);
  }
  return at;
}

/* Without a condition, the later sections only show a sign or a zero in another way. */
GstRowNumberFormat *
gst_row_number_format_parse (const char *code)
{
  GstRowNumberFormat *first = g_new0 (GstRowNumberFormat, 1), *self = first;

  for (guint i = 0;; i++) {
    const char *end = read_condition (self, code);

    self->shown_as = classify (code);
    if (self->shown_as == GST_ROW_SHOWN_AS_NUMBER)
      read_zeros (self, code);
    if (i == MAX_CONDITIONS || *end == '\0' ||
        !(self->takes_less || self->takes_equal || self->takes_greater))
      return first;
    self = self->otherwise = g_new0 (GstRowNumberFormat, 1);
    code = end + 1;
  }
}

void
gst_row_number_format_free (gpointer format)
{
  for (GstRowNumberFormat *self = format, *next; self != NULL; self = next) {
    next = self->otherwise;
    g_free (self->mask);
    g_free (self);
  }
}

const GstRowNumberFormat *
gst_row_number_format_choose (const GstRowNumberFormat *self, double value)
{
  while (self->otherwise != NULL && !(self->takes_less && value < self->limit) &&
      !(self->takes_equal && value == self->limit) &&
      !(self->takes_greater && value > self->limit))
    self = self->otherwise;
  return self;
}
