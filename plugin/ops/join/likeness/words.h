/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A row's cells as words, without letter case, accents and punctuation. */
#pragma once

#include "base/cell.h"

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
