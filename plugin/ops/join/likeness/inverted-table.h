/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a search reads of an inverted table.
 *
 * A row is in the list of its group, in that of its whole text, and in one for each of
 * its terms and words. Each is hashed with the group into a fixed number of lists, so a
 * list may also have other rows, but always the same ones. */
#pragma once

#include "base/block.h"
#include "ops/join/likeness/search.h"
#include "ops/join/likeness/signature.h"

#define GST_ROW_N_LISTS (6 << 16)
#define GST_ROW_MAX_ROW_LISTS (GST_ROW_MAX_TERMS + GST_ROW_MAX_WORDS_SIZE / 2)

struct _GstRowListSizes {
  guint64 n_rows;
  guint32 lists[GST_ROW_N_LISTS];
};

/* A row's terms, and the lists that it belongs to. */
typedef struct {
  guint64 text_hash;
  guint32 group_list;
  guint32 text_list;
  guint n_terms;
  guint n_lists;
  guint32 terms[GST_ROW_MAX_TERMS];
  /* One for each term but the last, which is the whole text, and then for each word. */
  guint32 lists[GST_ROW_MAX_ROW_LISTS];
} GstRowListedRow;

/* FALSE for a blank row. */
gboolean gst_row_listed_row_init (GstRowListedRow *self, const GstRowSearchRow *row);

typedef struct {
  guint64 text_hash;
  guint32 number;
  guint32 length;
  guint32 group_size;
  guint32 n_terms;
  guint32 terms[]; /* and then the group */
} GstRowTableEntry;

struct _GstRowInvertedTable {
  const GstRowTermWeights *weights;
  const GstRowListSizes *sizes;
  guint32 budget; /* the postings that a search reads; a group of no more is read whole */
  guint32 max_postings; /* and at most, for a row whose terms are all common */

  guint32 n_rows;
  gsize n_postings;
  GstRowBlock *entries;
  GstRowBlock *offsets;   /* of each row's entry, as guint32 in units of 8 bytes */
  GstRowBlock *row_lists; /* until it is finished: each row's count, and its lists */

  GstRowBlock *signatures;
  GstRowBlock *postings; /* rows' places in the table, as guint32, ascending in a list */
  guint32 starts[GST_ROW_N_LISTS + 2];
};

static inline const GstRowTableEntry *
gst_row_inverted_table_get_entry (const GstRowInvertedTable *self, guint32 row)
{
  gsize offset = ((const guint32 *) self->offsets->data)[row];

  return (const GstRowTableEntry *) (self->entries->data + 8 * offset);
}
