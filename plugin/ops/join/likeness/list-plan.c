/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/join/likeness/list-plan.h"

/* These are read even past the budget. A typing error spoils three terms and a word. */
#define MIN_LISTS 6

/* A word's terms lead to much the same rows, so they count as this many times longer. */
#define TERM_COST 4

/* The first round has this part of the budget. */
#define FIRST_SHARE 16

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
  guint32 n_postings = 0;
  gboolean has_word = FALSE;

  self->n_first = self->n_lists = self->n_more = 0;
  if (sizes[left->group_list] <= table->budget) {
    self->lists[self->n_lists++] = left->group_list;
    return;
  }

  order_lists (left, sizes, places);
  for (; self->n_lists < left->n_lists; self->n_lists++) {
    guint place = places[self->n_lists];
    guint32 size = sizes[left->lists[place]];
    guint32 limit = self->n_lists < MIN_LISTS ? table->max_postings : table->budget;

    self->lists[self->n_lists] = left->lists[place];
    if ((guint64) n_postings + size > limit) {
      /* A row whose terms are all very common still gets some candidates. */
      if (size > table->budget && n_postings < table->budget / 2)
        self->n_more = table->budget / 2 - n_postings;
      return;
    }
    n_postings += size;
    if (!has_word || n_postings <= table->budget / FIRST_SHARE)
      self->n_first = self->n_lists + 1;
    has_word |= is_word (left, place) && size > 0;
  }
}
