/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The terms of a row's words, their weights, and the likeness by which candidates are
 * found: the cosine of two rows' weighted terms. All is in integers. */
#pragma once

#include "ops/join/likeness/words.h"

/* A term is a number below this: a trigram of a word, a character or two of a script
 * without spaces, or the whole text, which puts an exact equal first. */
#define GST_ROW_N_TERMS (1 << 17)
#define GST_ROW_MAX_TERMS 256 /* of one row */

/* Writes the distinct terms, in no order, and returns their number: 0 if blank. */
guint gst_row_words_get_terms (
    const GstRowWords *words, guint32 terms[GST_ROW_MAX_TERMS]);

/* In how many rows of both sides each term and word is. About 1 MiB, for one thread. */
typedef struct _GstRowTermCounts GstRowTermCounts;

GstRowTermCounts *gst_row_term_counts_new (void);
void gst_row_term_counts_add (
    GstRowTermCounts *self, const GstRowWords *words, gboolean is_right);
void gst_row_term_counts_merge (GstRowTermCounts *self, const GstRowTermCounts *other);
void gst_row_term_counts_free (GstRowTermCounts *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstRowTermCounts, gst_row_term_counts_free)

#define GST_ROW_N_TOKEN_SLOTS (1 << 16)

static inline guint
gst_row_token_slot (const GstRowToken *token)
{
  return token->hash >> 16;
}

/* Read-only, so threads share it. */
typedef struct {
  /* What a shared term adds to the product of two rows: the square of its inverse
   * document frequency, and at least 1. */
  guint16 terms[GST_ROW_N_TERMS];
  /* Inverse document frequencies: in both sides, and in the right alone. */
  struct {
    guint8 rarity, right_rarity;
  } tokens[GST_ROW_N_TOKEN_SLOTS];
  guint unique_rarity; /* the right rarity of a token that one row has */
} GstRowTermWeights;

/* Free with g_free(). */
GstRowTermWeights *gst_row_term_weights_new (const GstRowTermCounts *counts);

/* A row's length: 256 times the root of the sum of its terms' weights, rounded up. */
guint32 gst_row_terms_length (
    const GstRowTermWeights *weights, const guint32 *terms, guint n_terms);

#define GST_ROW_LIKENESS_ONE (1U << 30)

/* The likeness of two rows that are not blank, up to GST_ROW_LIKENESS_ONE. @product is
 * the sum of the weights of the terms that they share. */
static inline guint32
gst_row_likeness (guint32 product, guint32 length, guint32 other_length)
{
  return (guint32) ((double) product * (65536.0 * GST_ROW_LIKENESS_ONE) /
      ((double) length * other_length));
}
