/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A row's cells as words, without letter case, accents and punctuation. */
#pragma once

#include "base/cell.h"
#include "base/hash.h"

/* Fixed, since hashes decide which rows are compared, and between tied candidates. */
static const GstRowHashSeed gst_row_likeness_seed = {
  { 0x9e3779b97f4a7c15, 0xbf58476d1ce4e5b9, 0x94d049bb133111eb },
};

/* Only the start of a longer text is compared, but for telling whether it is equal. */
#define GST_ROW_MAX_WORDS_SIZE 255

/* Plain bytes with no alignment, of which the first gst_row_words_size() may be copied
 * or written to disk, and used from there. */
typedef struct {
  guint8 hash[8]; /* of the cells' text as it came */
  guint8 size;    /* of @text; 0 for a blank row, which is like no other */
  /* UTF-8, with a space after each word. */
  char text[GST_ROW_MAX_WORDS_SIZE];
} GstRowWords;

static inline gsize
gst_row_words_size (const GstRowWords *self)
{
  return G_STRUCT_OFFSET (GstRowWords, text) + self->size;
}

/* @cells may be null or escaped. *@scratch is as for gst_row_cell_plain(). */
void gst_row_words_init (
    GstRowWords *self, const GstRowCell *cells, guint n_cells, GstRowBlock **scratch);

/* The character of a text at *@at, which moves past it. */
static inline gunichar
gst_row_words_next_char (const char **at)
{
  const char *start = *at;

  if (G_LIKELY ((guchar) *start < 0x80))
    return *(*at)++;
  *at = g_utf8_next_char (start);
  return g_utf8_get_char (start);
}

/* Han, kana and Hangul, where a character says as much as a few letters. */
static inline gboolean
gst_row_is_syllable (gunichar c)
{
  return c >= 0x2e80 && (c < 0xd7b0 || (c >= 0x20000 && c < 0x40000));
}

/* A run of letters, a run of digits, or a syllable. */
typedef struct {
  guint32 hash;
  guint8 start, size; /* in the characters */
} GstRowToken;

typedef struct {
  guint n_tokens, n_chars;
  GstRowToken tokens[GST_ROW_MAX_WORDS_SIZE];
  gunichar chars[GST_ROW_MAX_WORDS_SIZE]; /* without spaces */
} GstRowTokens;

void gst_row_tokens_init (GstRowTokens *self, const GstRowWords *words);
