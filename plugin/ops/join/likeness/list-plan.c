/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/join/likeness/list-plan.h"

/* Terms are read past the budget until there are so many, or so many words that a right
 * row has. A typing error spoils three terms, or one word. */
#define MIN_TERMS 4
#define MIN_WORDS 2

/* A word's terms lead to much the same rows, so they count as this many times longer. */
#define TERM_COST 4

/* The first round's part of the budget, and its part until it has a word. */
#define FIRST_SHARE 8
#define FIRST_WORD_SHARE 4

#define PLACE_BITS 9
G_STATIC_ASSERT (GST_ROW_MAX_ROW_LISTS <= 1 << PLACE_BITS);

static inline gboolean
is_word (const GstRowListedRow *row, guint place)
{
  return place + 1 >= row->n_terms;
}

/* Sorts by counting the cheaper lists, which has no branch to mispredict. */
static void
order_lists (const GstRowListedRow *left, const guint32 *sizes, guint16 *places)
{
  gint32 keys[GST_ROW_MAX_ROW_LISTS];

  for (guint i = 0; i < left->n_lists; i++) {
    guint32 size = MIN (sizes[left->lists[i]], (G_MAXINT32 >> PLACE_BITS) / TERM_COST);

    keys[i] = (gint32) (size * (is_word (left, i) ? 1 : TERM_COST) << PLACE_BITS | i);
  }
  for (guint i = 0; i < left->n_lists; i++) {
    guint rank = 0;

    for (guint j = 0; j < left->n_lists; j++)
      rank += keys[j] < keys[i];
    places[rank] = i;
  }
}

void
gst_row_list_plan_init (
    GstRowListPlan *self, const GstRowInvertedTable *table, const GstRowListedRow *left)
{
  const guint32 *sizes = table->sizes->lists;
  guint16 places[GST_ROW_MAX_ROW_LISTS] = { 0 };
  guint32 n_postings = 0, n_terms = 0, n_words = 0;

  self->n_first = self->n_lists = self->n_more = 0;
  if (sizes[left->group_list] <= table->budget) {
    self->lists[self->n_lists++] = left->group_list;
    return;
  }

  order_lists (left, sizes, places);
  for (guint i = 0; i < left->n_lists; i++) {
    gboolean is_term = !is_word (left, places[i]);
    gboolean is_needed = is_term && n_terms < MIN_TERMS && n_words < MIN_WORDS;
    guint32 list = left->lists[places[i]];
    guint64 total = (guint64) n_postings + sizes[list];

    self->lists[self->n_lists] = list;
    if (total > (is_needed ? table->max_postings : table->budget)) {
      if (!is_term)
        continue;
      /* A row whose terms are all very common still gets some candidates. */
      if (is_needed && n_postings < table->budget)
        self->n_more = table->budget - n_postings;
      return;
    }
    self->n_lists++;
    n_postings = total;
    n_terms += is_term;
    if (n_postings <= table->budget / (n_words > 0 ? FIRST_SHARE : FIRST_WORD_SHARE))
      self->n_first = self->n_lists;
    n_words += !is_term && sizes[list] > 0;
  }
}
