/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Which tokens of two rows stand for each other. */
#pragma once

#include "ops/join/likeness/words.h"

#define GST_ROW_AGREEMENT_ONE 64

typedef struct {
  GstRowTokens text;
  /* How well the other row has each token, up to GST_ROW_AGREEMENT_ONE. */
  guint8 agreements[GST_ROW_MAX_WORDS_SIZE];
} GstRowAlignedRow;

/* A token agrees fully if the other row has it, also with a space more or less. It agrees
 * in part if it is mistyped, abbreviated or inside a word there, but a number never. */
void gst_row_align (
    GstRowAlignedRow rows[2], const GstRowWords *left, const GstRowWords *right);

static inline gboolean
gst_row_aligned_row_is_number (const GstRowAlignedRow *self, guint token)
{
  return self->text.chars[self->text.tokens[token].start] <= '9';
}
