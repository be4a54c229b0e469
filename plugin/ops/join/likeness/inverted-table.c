/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/join/likeness/inverted-table.h"

/* Terms and words have the lists before these. */
#define FIRST_GROUP_LIST (4 << 16)
#define FIRST_TEXT_LIST (5 << 16)

/* A join of no more pairs than this tests them all. */
#define MAX_EXACT_PAIRS 64000000

#define MIN_BUDGET 256

static inline guint32
hash_to_bits (guint64 value, guint n_bits)
{
  return value * 0x9e3779b97f4a7c15 >> (64 - n_bits);
}

gboolean
gst_row_listed_row_init (GstRowListedRow *self, const GstRowSearchRow *row)
{
  const GstRowWords *words = row->words;
  guint64 group = 0, word = 0;
  guint n_lists;

  self->n_terms = gst_row_words_get_terms (words, self->terms);
  if (self->n_terms == 0)
    return FALSE;
  if (row->group_size > 0)
    group = gst_row_hash_bytes (row->group, row->group_size, &gst_row_likeness_seed);
  memcpy (&self->text_hash, words->hash, sizeof self->text_hash);
  self->group_list = FIRST_GROUP_LIST + hash_to_bits (group, 16);
  self->text_list = FIRST_TEXT_LIST + hash_to_bits (group ^ self->text_hash, 16);

  for (n_lists = 0; n_lists + 1 < self->n_terms; n_lists++)
    self->lists[n_lists] = (self->terms[n_lists] + group) % GST_ROW_N_TERMS;
  /* Without a branch, which would be mispredicted at each word's end. */
  for (guint i = 0; i < words->size; i++) {
    gboolean is_end = words->text[i] == ' ';

    word = (word + (guchar) words->text[i]) * 0xbf58476d1ce4e5b9;
    self->lists[n_lists] = GST_ROW_N_TERMS + ((word ^ group) >> 47);
    n_lists += is_end;
    word &= (guint64) is_end - 1;
  }
  self->n_lists = n_lists;
  return TRUE;
}

GstRowListSizes *
gst_row_list_sizes_new (void)
{
  return g_new0 (GstRowListSizes, 1);
}

void
gst_row_list_sizes_add (GstRowListSizes *self, const GstRowSearchRow *right)
{
  GstRowListedRow row;

  if (!gst_row_listed_row_init (&row, right))
    return;
  self->n_rows++;
  self->lists[row.group_list]++;
  for (guint i = 0; i < row.n_lists; i++)
    self->lists[row.lists[i]]++;
}

void
gst_row_list_sizes_merge (GstRowListSizes *self, const GstRowListSizes *other)
{
  self->n_rows += other->n_rows;
  for (guint i = 0; i < FIRST_TEXT_LIST; i++)
    self->lists[i] += other->lists[i];
}

void
gst_row_list_sizes_free (GstRowListSizes *self)
{
  g_free (self);
}

GstRowInvertedTable *
gst_row_inverted_table_new (
    const GstRowTermWeights *weights, const GstRowListSizes *sizes, guint64 n_left_rows)
{
  GstRowInvertedTable *self = g_new0 (GstRowInvertedTable, 1);
  guint32 root = 0, share = MAX_EXACT_PAIRS / MAX (n_left_rows, 1);

  while ((guint64) root * root < sizes->n_rows)
    root++;
  self->weights = weights;
  self->sizes = sizes;
  self->budget = MAX (MAX (4 * root, share), MIN_BUDGET);
  self->max_postings = MAX (24 * root, self->budget);
  self->entries = gst_row_block_new (0);
  self->offsets = gst_row_block_new (0);
  self->row_lists = gst_row_block_new (0);
  return self;
}

static void
add_entry (GstRowInvertedTable *self, const GstRowSearchRow *right,
    const GstRowListedRow *row, guint32 number)
{
  gsize terms_size = row->n_terms * sizeof (guint32);
  gsize size = (sizeof (GstRowTableEntry) + terms_size + right->group_size + 7) / 8 * 8;
  guint32 offset = self->entries->size / 8;
  GstRowTableEntry *entry = (gpointer) gst_row_block_reserve (&self->entries, size);

  entry->text_hash = row->text_hash;
  entry->number = number;
  entry->length = gst_row_terms_length (self->weights, row->terms, row->n_terms);
  entry->group_size = right->group_size;
  entry->n_terms = row->n_terms;
  memcpy (entry->terms, row->terms, terms_size);
  if (right->group_size > 0)
    memcpy (entry->terms + row->n_terms, right->group, right->group_size);
  self->entries->size += size;
  gst_row_block_append (&self->offsets, &offset, sizeof offset);
}

void
gst_row_inverted_table_add (
    GstRowInvertedTable *self, const GstRowSearchRow *right, guint32 number)
{
  GstRowListedRow row;
  guint32 *lists, n = 0;

  if (!gst_row_listed_row_init (&row, right))
    return;
  add_entry (self, right, &row, number);

  lists = (guint32 *) gst_row_block_reserve (
      &self->row_lists, (row.n_lists + 3) * sizeof *lists);
  lists[++n] = row.text_list;
  if (self->sizes->lists[row.group_list] <= self->budget) {
    lists[++n] = row.group_list;
    self->starts[row.group_list + 2]++;
  } else {
    for (guint i = 0; i < row.n_lists; i++) {
      guint32 *size = &self->starts[row.lists[i] + 2];
      gboolean is_read = *size < self->max_postings;

      lists[n + 1] = row.lists[i];
      n += is_read;
      *size += is_read;
    }
  }
  self->starts[row.text_list + 2]++;
  lists[0] = n;
  self->row_lists->size += (n + 1) * sizeof *lists;
  self->n_postings += n;
  self->n_rows++;
}

gsize
gst_row_inverted_table_measure (const GstRowInvertedTable *self)
{
  return sizeof *self + self->entries->size + self->offsets->size +
      self->n_rows * sizeof (GstRowSignature) + 2 * self->n_postings * sizeof (guint32);
}

gboolean
gst_row_inverted_table_is_full (const GstRowInvertedTable *self)
{
  return self->n_postings > G_MAXINT32 || self->entries->size / 8 > G_MAXINT32;
}

void
gst_row_inverted_table_finish (GstRowInvertedTable *self)
{
  const guint32 *lists = (const guint32 *) self->row_lists->data;
  guint32 *postings;

  /* A counting sort. The sizes lie two places on, and filling moves each start back. */
  for (guint i = 2; i < G_N_ELEMENTS (self->starts); i++)
    self->starts[i] += self->starts[i - 1];
  self->postings = gst_row_block_new (self->n_postings * sizeof *postings);
  postings = (guint32 *) self->postings->data;
  for (guint32 row = 0; row < self->n_rows; row++)
    for (guint32 n = *lists++; n > 0; n--)
      postings[self->starts[*lists++ + 1]++] = row;
  g_clear_pointer (&self->row_lists, gst_row_owner_unref);

  self->signatures = gst_row_block_new (self->n_rows * sizeof (GstRowSignature));
  for (guint32 row = 0; row < self->n_rows; row++) {
    const GstRowTableEntry *entry = gst_row_inverted_table_get_entry (self, row);

    gst_row_signature_init ((GstRowSignature *) self->signatures->data + row,
        entry->terms, entry->n_terms, entry->length);
  }
}

void
gst_row_inverted_table_free (GstRowInvertedTable *self)
{
  g_clear_pointer (&self->entries, gst_row_owner_unref);
  g_clear_pointer (&self->offsets, gst_row_owner_unref);
  g_clear_pointer (&self->row_lists, gst_row_owner_unref);
  g_clear_pointer (&self->signatures, gst_row_owner_unref);
  g_clear_pointer (&self->postings, gst_row_owner_unref);
  g_free (self);
}
