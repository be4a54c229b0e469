/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/join/likeness/terms.h"

/* Trigrams of a space, a to z and 0 to 9 have a number each. The others, and whole
 * texts, are hashed into a range of their own. */
#define N_CODES 37
#define FIRST_HASHED (N_CODES * N_CODES * N_CODES)
#define FIRST_WHOLE (GST_ROW_N_TERMS - (1 << 14))

struct _GstRowTermCounts {
  guint64 n_rows;
  guint32 terms[FIRST_WHOLE];
};

static inline guint32
code_of (gunichar c)
{
  return c >= 0x80 ? c : c >= 'a' ? c - 'a' + 11 : c >= '0' ? c - '0' + 1 : 0;
}

static inline guint32
term_of (guint32 a, guint32 b, guint32 c)
{
  guint64 hash;

  if (G_LIKELY ((a | b | c) < 0x80))
    return (a * N_CODES + b) * N_CODES + c;
  hash = ((guint64) a << 42 | (guint64) b << 21 | c) * 0x9e3779b97f4a7c15;
  hash = (hash ^ hash >> 32) * 0xbf58476d1ce4e5b9;
  return FIRST_HASHED + (guint32) ((hash >> 32) * (FIRST_WHOLE - FIRST_HASHED) >> 32);
}

/* Han, kana and Hangul, where a character says as much as a few letters. */
static inline gboolean
is_syllable (guint32 c)
{
  return c >= 0x2e80 && (c < 0xd7b0 || (c >= 0x20000 && c < 0x40000));
}

typedef struct {
  guint32 *terms;
  guint n_terms;
  guint64 seen[16]; /* a Bloom filter, which saves most searches */
} TermSet;

static inline void
add_term (TermSet *set, guint32 term)
{
  guint slot = term * 0x9e3779b1 >> 22;
  guint64 bit = G_GUINT64_CONSTANT (1) << (slot & 63);

  if (set->seen[slot >> 6] & bit)
    for (guint i = 0; i < set->n_terms; i++)
      if (set->terms[i] == term)
        return;
  set->seen[slot >> 6] |= bit;
  set->terms[set->n_terms++] = term;
}

guint
gst_row_words_get_terms (const GstRowWords *words, guint32 terms[GST_ROW_MAX_TERMS])
{
  TermSet set = { .terms = terms };
  const char *end = words->text + words->size;
  guint32 a = 0, b = 0;

  if (words->size == 0)
    return 0;
  for (const char *at = words->text; at < end;) {
    guint32 c;

    if (G_LIKELY ((guchar) *at < 0x80)) {
      c = code_of (*at++);
    } else {
      c = g_utf8_get_char (at);
      at = g_utf8_next_char (at);
    }
    if (G_UNLIKELY (is_syllable (b))) {
      add_term (&set, term_of (0, b, 0));
      if (is_syllable (c))
        add_term (&set, term_of (0, b, c));
      b = 0;
    } else if (b != 0) {
      add_term (&set, term_of (a, b, is_syllable (c) ? 0 : c));
    }
    a = b;
    b = c;
  }
  terms[set.n_terms] = FIRST_WHOLE + ((words->hash[0] << 8 | words->hash[1]) >> 2);
  return set.n_terms + 1;
}

GstRowTermCounts *
gst_row_term_counts_new (void)
{
  return g_new0 (GstRowTermCounts, 1);
}

void
gst_row_term_counts_add (
    GstRowTermCounts *self, const GstRowWords *words, G_GNUC_UNUSED gboolean is_right)
{
  guint32 terms[GST_ROW_MAX_TERMS];
  guint n_terms = gst_row_words_get_terms (words, terms);

  self->n_rows += n_terms > 0;
  for (guint i = 0; i + 1 < n_terms; i++)
    self->terms[terms[i]]++;
}

void
gst_row_term_counts_merge (GstRowTermCounts *self, const GstRowTermCounts *other)
{
  self->n_rows += other->n_rows;
  for (guint i = 0; i < FIRST_WHOLE; i++)
    self->terms[i] += other->terms[i];
}

void
gst_row_term_counts_free (GstRowTermCounts *self)
{
  g_free (self);
}

/* 8 log2 (@n), on straight lines between the powers of two. */
static guint
log_of (guint64 n)
{
  guint whole = g_bit_storage (n) - 1;

  return 8 * whole + (guint) ((n << 3 >> whole) & 7);
}

/* Rows are added, so that in a tiny table no term seems common. */
static guint
rarity_of (guint64 count, guint64 n_rows)
{
  guint all = log_of (n_rows + 32), some = log_of (MIN (count, n_rows) + 1);

  return MIN (all - some + 8, 255);
}

GstRowTermWeights *
gst_row_term_weights_new (const GstRowTermCounts *counts)
{
  GstRowTermWeights *self = g_new (GstRowTermWeights, 1);

  for (guint i = 0; i < GST_ROW_N_TERMS; i++) {
    guint rarity = i < FIRST_WHOLE ? rarity_of (counts->terms[i], counts->n_rows) : 1;

    self->terms[i] = rarity * rarity;
  }
  return self;
}

guint32
gst_row_terms_length (
    const GstRowTermWeights *weights, const guint32 *terms, guint n_terms)
{
  guint64 square = 0, root;

  if (n_terms == 0)
    return 0;
  for (guint i = 0; i < n_terms; i++)
    square += weights->terms[terms[i]];
  square <<= 16;
  /* Newton's method, from above. */
  root = G_GUINT64_CONSTANT (1) << (g_bit_storage (square) + 1) / 2;
  for (guint64 next; (next = (root + square / root) / 2) < root;)
    root = next;
  return root + (root * root < square);
}
