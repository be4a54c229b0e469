/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Comparing the keys of a merge's two sides, while each may be sorted as text or by value
 * (row/key-order.h).
 *
 * Mostly all orders that are still possible agree on two keys. Where they do not, the
 * inputs are looked ahead in until they show theirs. If one does, the other is taken to
 * have the same, and is read on until it bears that out. An application's rows are never
 * looked ahead in or read on: as far as they do not show otherwise, they are in text
 * order.
 */
#pragma once

#include "ops/join/joiner.h"

GstRowStep gst_row_merge_compare_slowly (GstRowJoiner *joiner, const GstRowKey *left,
    const GstRowKey *right, const GstRowBatch *const batches[2], int *order,
    GError **error);

/* Sets *@order as gst_row_key_compare() would. @batches are those that the sides' keyers
 * have read last, or NULL at their ends. */
static inline GstRowStep
gst_row_merge_compare (GstRowJoiner *joiner, const GstRowKey *left,
    const GstRowKey *right, const GstRowBatch *const batches[2], int *order,
    GError **error)
{
  *order = gst_row_key_compare (left, right);
  return G_LIKELY (*order == 0 ||
             !(joiner->sides[GST_ROW_LEFT].order.is_open |
                 joiner->sides[GST_ROW_RIGHT].order.is_open))
      ? GST_ROW_STEP_GO_ON
      : gst_row_merge_compare_slowly (joiner, left, right, batches, order, error);
}

/* Whether the join may not end before more of @side has been read. */
static inline gboolean
gst_row_merge_awaits_order (const GstRowJoiner *joiner, GstRowSide side)
{
  return !joiner->sides[side].is_pushed &&
      gst_row_key_order_is_guessed (&joiner->sides[side].order);
}

/* Before any row is used: whether the inputs' first rows are in two different orders.
 * @n_ready says how many batches each side can give without waiting. */
gboolean gst_row_merge_starts_in_two_orders (
    GstRowJoiner *joiner, const guint n_ready[2]);
