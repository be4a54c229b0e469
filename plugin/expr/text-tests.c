/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "expr/text-tests.h"

#include "base/error.h"
#include "expr/comparison.h"
#include "expr/regex.h"
#include "expr/text-functions.h"

#define NO_ESCAPE (-1)

typedef struct {
  GstRowCell text;
  int escape; /* a byte, or NO_ESCAPE */
} LikePattern;

static GstRowCell
make_lower (GstRowCell text, GstRowScratch *scratch)
{
  gst_row_text_change_case (text, FALSE, gst_row_scratch_start_text (scratch));
  return (GstRowCell){ scratch->text->data, scratch->text->size, GST_ROW_SPELLING_TEXT };
}

static gboolean
read_pattern (LikePattern *self, GstRowNodeKind kind, GstRowCell text,
    const GstRowValue *escape, GstRowScratch *scratch, GError **error)
{
  gsize at = 0;

  *self = (LikePattern){ text, NO_ESCAPE };
  if (kind == GST_ROW_NODE_ILIKE) {
    make_lower (text, scratch);
    self->text = gst_row_scratch_keep_text (scratch);
  }
  if (escape == NULL || escape->text.size == 0)
    return TRUE;
  if (escape->text.size > 1)
    return gst_row_fail (error, VALUE,
        "an escape is one ASCII character.\nWrite x like '100!%%' escape '!'.");
  self->escape = (guchar) *escape->text.bytes;
  while (at < self->text.size)
    at += 1 + ((guchar) self->text.bytes[at] == self->escape);
  return at == self->text.size ||
      gst_row_fail (error, VALUE,
          "a pattern ends with its escape.\nWrite the escape twice to match it.");
}

static inline gsize
skip_character (GstRowCell text, gsize at)
{
  if ((guchar) text.bytes[at] < 0x80)
    return at + 1;
  text.bytes += at;
  text.size -= at;
  return at + gst_row_text_slice (text, 0, 1).size;
}

/* After a mismatch only the latest % takes more, so the work is at most the product of
 * the two lengths. */
static gboolean
is_like (GstRowCell text, const LikePattern *pattern)
{
  const guchar *const bytes = (const guchar *) pattern->text.bytes;
  const gsize size = pattern->text.size;
  gsize at = 0, next = 0;
  gsize retry_at = 0, retry_next = 0; /* after the latest %, if that is not 0 */

  while (at < text.size) {
    const gboolean is_escaped = next < size && bytes[next] == pattern->escape;
    const int wanted = next < size ? bytes[next + is_escaped] : -1;

    if (wanted == '%' && !is_escaped) {
      if ((retry_next = ++next) == size)
        return TRUE;
      retry_at = at;
    } else if (wanted == '_' && !is_escaped) {
      at = skip_character (text, at);
      next++;
    } else if (wanted == (guchar) text.bytes[at]) {
      at++;
      next += 1 + is_escaped;
    } else if (retry_next == 0) {
      return FALSE;
    } else {
      const int first = bytes[retry_next];

      at = skip_character (text, retry_at);
      if (first != '_' && first != pattern->escape) {
        const char *found = memchr (text.bytes + at, first, text.size - at);

        if (found == NULL)
          return FALSE;
        at = found - text.bytes;
      }
      retry_at = at;
      next = retry_next;
    }
  }
  while (next < size && bytes[next] == '%' && pattern->escape != '%')
    next++;
  return next == size;
}

static gboolean
test_like (const GstRowInstruction *test, GstRowValue *values,
    const GstRowValue *patterns, const GstRowValue *escapes, guint count,
    GstRowScratch *scratch, GError **error)
{
  const GstRowInstruction *const second = test->operand->next;
  const gboolean is_constant =
      second->is_constant && (escapes == NULL || second->next->is_constant);
  gboolean is_read = FALSE;
  LikePattern pattern = { 0 };

  for (guint i = 0; i < count; i++) {
    const GstRowValue *escape = escapes != NULL ? &escapes[i] : NULL;

    if ((values[i].is_null |= escape != NULL && escape->is_null))
      continue;
    if (!is_read &&
        !(read_pattern (&pattern, test->kind, patterns[i].text, escape, scratch, error) &&
            gst_row_scratch_has_room (scratch)))
      return FALSE;
    is_read = is_constant;
    values[i].is_true =
        is_like (test->kind == GST_ROW_NODE_ILIKE ? make_lower (values[i].text, scratch)
                                                  : values[i].text,
            &pattern);
  }
  return TRUE;
}

static inline gboolean
has_part (GstRowNodeKind kind, GstRowCell text, GstRowCell part)
{
  if (part.size == 0 || part.size > text.size)
    return part.size == 0;
  if (kind == GST_ROW_NODE_CONTAINS)
    return memmem (text.bytes, text.size, part.bytes, part.size) != NULL;
  return memcmp (
             text.bytes + (kind == GST_ROW_NODE_ENDS_WITH ? text.size - part.size : 0),
             part.bytes, part.size) == 0;
}

gboolean
gst_row_test_texts (const GstRowInstruction *test, GstRowValue *values,
    const GstRowValue *patterns, const GstRowValue *escapes, guint count,
    GstRowScratch *scratch, GError **error)
{
  /* A missing value would otherwise be found in every text. */
  for (guint i = 0; i < count; i++)
    values[i].is_null |=
        patterns[i].is_null || gst_row_value_is_blank (&patterns[i], test->operand->next);
  if (test->kind == GST_ROW_NODE_LIKE || test->kind == GST_ROW_NODE_ILIKE)
    return test_like (test, values, patterns, escapes, count, scratch, error);

  for (guint i = 0; i < count; i++) {
    gboolean is_true = FALSE;

    if (values[i].is_null)
      continue;
    if (test->kind != GST_ROW_NODE_REGEXP_MATCHES)
      is_true = has_part (test->kind, values[i].text, patterns[i].text);
    else if (!gst_row_regex_matches (test->regex, values[i].text, &is_true, error))
      return FALSE;
    values[i].is_true = is_true;
  }
  return TRUE;
}
