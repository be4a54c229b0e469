/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/join/likeness/alignment.h"

#define ONE GST_ROW_AGREEMENT_ONE
/* Of an abbreviation, and of a token inside a word. */
#define PARTLY (ONE * 5 / 8)

typedef struct {
  const gunichar *chars;
  guint size;
} Span;

static inline Span
span_of (const GstRowAlignedRow *row, guint token)
{
  const GstRowToken *found = &row->text.tokens[token];

  return (Span){ row->text.chars + found->start, found->size };
}

static inline gboolean
is_at (Span span, const GstRowTokens *text, guint start)
{
  if (start + span.size > text->n_chars)
    return FALSE;
  for (guint i = 0; i < span.size; i++)
    if (span.chars[i] != text->chars[start + i])
      return FALSE;
  return TRUE;
}

static gboolean
is_inside (Span span, const GstRowTokens *text)
{
  for (guint start = 0; start + span.size <= text->n_chars; start++)
    if (is_at (span, text, start))
      return TRUE;
  return FALSE;
}

/* Marks each token of @row that is a token of @other, or several in a row. */
static void
align_equal (GstRowAlignedRow *row, GstRowAlignedRow *other)
{
  const GstRowToken *tokens = other->text.tokens;

  for (guint i = 0; i < row->text.n_tokens; i++) {
    Span span = span_of (row, i);

    for (guint first = 0; first < other->text.n_tokens && row->agreements[i] < ONE;
         first++) {
      guint end = first, size = 0;

      if (!is_at (span, &other->text, tokens[first].start))
        continue;
      while (size < span.size)
        size += tokens[end++].size;
      if (size == span.size) {
        row->agreements[i] = ONE;
        memset (other->agreements + first, ONE, end - first);
      }
    }
  }
}

/* The edits that turn @a into @b, where swapping two neighbours is one. Any number
 * above @limit stands for all of those. */
static guint
count_edits (Span a, Span b, guint limit)
{
  guint8 rows[3][GST_ROW_MAX_WORDS_SIZE + 1];
  guint8 *older = rows[0], *old = rows[1], *new = rows[2];

  for (guint j = 0; j <= b.size; j++)
    old[j] = j;
  for (guint i = 0; i < a.size; i++) {
    guint8 *spare = older;
    guint edits = i + 1, least = edits;

    new[0] = edits;
    for (guint j = 0; j < b.size; j++) {
      edits = MIN (edits, old[j + 1]) + 1;
      edits = MIN (edits, (guint) old[j] + (a.chars[i] != b.chars[j]));
      if (i > 0 && j > 0 && a.chars[i] == b.chars[j - 1] && a.chars[i - 1] == b.chars[j])
        edits = MIN (edits, older[j - 1] + 1U);
      new[j + 1] = edits;
      least = MIN (least, edits);
    }
    if (least > limit)
      return least;
    older = old;
    old = new;
    new = spare;
  }
  return old[b.size];
}

/* The start of @word, or some of its letters with the first and the last, as "ltd". */
static gboolean
is_abbreviation (Span brief, Span word)
{
  guint found = 0, at = 0;

  if (brief.chars[0] != word.chars[0])
    return FALSE;
  while (at < word.size && found < brief.size)
    found += word.chars[at++] == brief.chars[found];
  return found == brief.size &&
      (at == found || brief.chars[found - 1] == word.chars[word.size - 1]);
}

/* Each letter that only @a has takes an edit, which is quicker to count. */
static guint
count_missing_letters (Span a, Span b)
{
  guint32 letters = 0;
  guint n_missing = 0;

  for (guint i = 0; i < b.size; i++)
    letters |= 1U << (b.chars[i] & 31);
  for (guint i = 0; i < a.size; i++)
    n_missing += ~letters >> (a.chars[i] & 31) & 1;
  return n_missing;
}

static guint
compare_tokens (Span shorter, Span longer)
{
  guint limit = longer.size / 3, agreement = 0;

  if (longer.size - shorter.size <= limit &&
      count_missing_letters (longer, shorter) <= limit) {
    guint edits = count_edits (shorter, longer, limit);
    guint kept = longer.size - edits;

    /* Squared, since two short names are often an edit or two apart. */
    if (edits <= limit)
      agreement = ONE * kept * kept / MAX (longer.size * longer.size, 1);
  }
  return agreement == 0 && is_abbreviation (shorter, longer) ? PARTLY : agreement;
}

static inline gboolean
is_open (const GstRowAlignedRow *row, guint token)
{
  return row->agreements[token] < ONE && !gst_row_aligned_row_is_number (row, token);
}

static void
align_alike (GstRowAlignedRow *left, GstRowAlignedRow *right)
{
  for (guint i = 0; i < left->text.n_tokens; i++) {
    for (guint j = 0; j < right->text.n_tokens && is_open (left, i); j++) {
      Span a = span_of (left, i), b = span_of (right, j);
      guint agreement;

      if (!is_open (right, j))
        continue;
      agreement = a.size <= b.size ? compare_tokens (a, b) : compare_tokens (b, a);
      left->agreements[i] = MAX (left->agreements[i], agreement);
      right->agreements[j] = MAX (right->agreements[j], agreement);
    }
  }
}

/* Thai, Lao, Tibetan, Burmese and Khmer, whose tokens are whole phrases. */
static inline gboolean
is_unspaced (gunichar c)
{
  return (c >= 0xe00 && c < 0x10a0) || (c >= 0x1780 && c < 0x1800);
}

/* By the share of its trigrams that @other has. */
static guint
compare_phrase (Span phrase, const GstRowTokens *other)
{
  guint n_found = 0;

  for (guint i = 0; i + 3 <= phrase.size; i++)
    n_found += is_inside ((Span){ phrase.chars + i, 3 }, other);
  return (ONE - 1) * n_found / (phrase.size - 2);
}

static void
align_inside (GstRowAlignedRow *row, const GstRowTokens *other)
{
  for (guint i = 0; i < row->text.n_tokens; i++) {
    Span span = span_of (row, i);

    if (!is_open (row, i) || span.size < 3)
      continue;
    if (is_unspaced (span.chars[0]))
      row->agreements[i] = compare_phrase (span, other);
    else if (row->agreements[i] == 0 && is_inside (span, other))
      row->agreements[i] = PARTLY;
  }
}

void
gst_row_align (
    GstRowAlignedRow rows[2], const GstRowWords *left, const GstRowWords *right)
{
  for (guint side = 0; side < 2; side++) {
    gst_row_tokens_init (&rows[side].text, side == 0 ? left : right);
    memset (rows[side].agreements, 0, rows[side].text.n_tokens);
  }
  align_equal (&rows[0], &rows[1]);
  align_equal (&rows[1], &rows[0]);
  align_alike (&rows[0], &rows[1]);
  align_inside (&rows[0], &rows[1].text);
  align_inside (&rows[1], &rows[0].text);
}
