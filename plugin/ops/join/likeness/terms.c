/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/join/likeness/terms.h"

/* Trigrams of a space, a to z and 0 to 9 have a number each. The others, and whole
 * texts, are hashed into a range of their own. */
#define N_CODES 37
#define FIRST_HASHED (N_CODES * N_CODES * N_CODES)
#define FIRST_WHOLE (GST_ROW_N_TERMS - (1 << 14))

struct _GstRowTermCounts {
  guint64 n_rows, n_right_rows;
  guint32 terms[FIRST_WHOLE];
  guint32 tokens[GST_ROW_N_TOKEN_SLOTS][2]; /* on the left, and on the right */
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

/* A run of single letters also has the trigrams of their word, so that "U.S.A." finds
 * "USA". @last has the two letters before @letter, and 0 ends the run. */
static inline void
add_initial (TermSet *set, guint32 last[2], guint32 letter)
{
  if (last[1] != 0 && (last[0] != 0 || letter != 0))
    add_term (set, term_of (last[0], last[1], letter));
  last[0] = last[1];
  last[1] = letter;
}

guint
gst_row_words_get_terms (const GstRowWords *words, guint32 terms[GST_ROW_MAX_TERMS])
{
  TermSet set = { .terms = terms };
  const char *end = words->text + words->size;
  guint32 a = 0, b = 0, initials[2] = { 0 };

  if (words->size == 0)
    return 0;
  for (const char *at = words->text; at < end;) {
    guint32 c = code_of (gst_row_words_next_char (&at));

    if (G_UNLIKELY (gst_row_is_syllable (b))) {
      add_term (&set, term_of (0, b, 0));
      if (gst_row_is_syllable (c))
        add_term (&set, term_of (0, b, c));
      b = 0;
    } else if (b != 0) {
      add_term (&set, term_of (a, b, gst_row_is_syllable (c) ? 0 : c));
      if (c == 0)
        add_initial (&set, initials, a == 0 && b > code_of ('9') ? b : 0);
    }
    a = b;
    b = c;
  }
  add_initial (&set, initials, 0);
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
    GstRowTermCounts *self, const GstRowWords *words, gboolean is_right)
{
  guint32 terms[GST_ROW_MAX_TERMS];
  guint n_terms = gst_row_words_get_terms (words, terms);
  GstRowTokens tokens;

  if (n_terms == 0)
    return;
  self->n_rows++;
  self->n_right_rows += is_right != FALSE;
  gst_row_tokens_init (&tokens, words);
  for (guint i = 0; i < tokens.n_tokens; i++)
    self->tokens[gst_row_token_slot (&tokens.tokens[i])][is_right != FALSE]++;
  for (guint i = 0; i + 1 < n_terms; i++)
    self->terms[terms[i]]++;
}

void
gst_row_term_counts_merge (GstRowTermCounts *self, const GstRowTermCounts *other)
{
  self->n_rows += other->n_rows;
  self->n_right_rows += other->n_right_rows;
  for (guint i = 0; i < GST_ROW_N_TOKEN_SLOTS; i++) {
    self->tokens[i][0] += other->tokens[i][0];
    self->tokens[i][1] += other->tokens[i][1];
  }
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

/* Companies' legal forms are common words, even where a table is too small to show it. */
static void
lower_legal_forms (GstRowTermWeights *self)
{
  static const char forms[] = "ag bv co company corp corporation gmbh inc incorporated "
                              "limited llc llp ltd plc pty sa sarl srl ";
  const guint most = rarity_of (1, 0) / 2;
  GstRowWords words = { .size = sizeof forms - 1 };
  GstRowTokens tokens;

  memcpy (words.text, forms, words.size);
  gst_row_tokens_init (&tokens, &words);
  for (guint i = 0; i < tokens.n_tokens; i++) {
    guint slot = gst_row_token_slot (&tokens.tokens[i]);

    self->tokens[slot].rarity = MIN (self->tokens[slot].rarity, most);
    self->tokens[slot].right_rarity = MIN (self->tokens[slot].right_rarity, most);
  }
}

GstRowTermWeights *
gst_row_term_weights_new (const GstRowTermCounts *counts)
{
  GstRowTermWeights *self = g_new (GstRowTermWeights, 1);

  for (guint i = 0; i < GST_ROW_N_TERMS; i++) {
    guint rarity = i < FIRST_WHOLE ? rarity_of (counts->terms[i], counts->n_rows) : 1;

    self->terms[i] = rarity * rarity;
  }
  for (guint i = 0; i < GST_ROW_N_TOKEN_SLOTS; i++) {
    const guint32 *count = counts->tokens[i];

    self->tokens[i].rarity = rarity_of ((guint64) count[0] + count[1], counts->n_rows);
    self->tokens[i].right_rarity = rarity_of (count[1], counts->n_right_rows);
  }
  self->unique_rarity = rarity_of (1, counts->n_right_rows);
  lower_legal_forms (self);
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
