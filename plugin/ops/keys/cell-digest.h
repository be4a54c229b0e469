/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The hashes by which cells are sampled. Their seed is fixed, so that results repeat. */
#pragma once

#include "base/hash.h"
#include "value/clues.h"

/* A longer cell matches only the same text. */
#define GST_ROW_MAX_SAMPLED_SIZE 120

/* Beside the bits of GstRowClue. */
enum {
  GST_ROW_CLUE_NO_NUMBER = 1 << 16,
  GST_ROW_CLUE_NO_DATE = 1 << 17,
  GST_ROW_CLUE_FRACTION = 1 << 18,
  GST_ROW_CLUE_TIME = 1 << 19, /* other than midnight */
  GST_ROW_CLUE_LONG = 1 << 20,
};

typedef struct {
  guint64 identity; /* of the text as it is spelled; 0 for a missing key */
  /* Cells that any key setting makes equal have the same one, and so are sampled
   * together. So do some others, such as 7 and 70: only a keyer tells what matches. */
  guint64 hash;
} GstRowDigest;

/* Adds to *@clues. @cell is not null. */
GstRowDigest gst_row_cell_digest (GstRowCell cell, guint *clues, GstRowBlock **scratch);

static inline guint64
gst_row_digest_mix (guint64 word)
{
  word = (word ^ word >> 32) * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15);
  return gst_row_hash_fold (word ^ G_GUINT64_CONSTANT (0x243f6a8885a308d3),
      G_GUINT64_CONSTANT (0xd1342543de82ef95));
}

/* The hash is the same for the two cells in either order. */
static inline GstRowDigest
gst_row_digest_pair (GstRowDigest first, GstRowDigest second)
{
  return (GstRowDigest){ (first.identity + 6 * second.identity),
    gst_row_digest_mix (first.hash + second.hash) };
}
