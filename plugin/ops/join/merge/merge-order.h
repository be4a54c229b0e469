/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Comparing the keys of a merge's two sides, while each may be sorted as text or by value
 * (row/key-order.h).
 *
 * Mostly all orders that are still possible agree on two keys. Where they do not, the
 * inputs are looked ahead in until they show theirs. If one is by value, the other is
 * taken to be so too, and is read on until it bears that out. If they differ, the rest of
 * both is sorted. An application's rows are never looked ahead in or read on: as far as
 * they do not show otherwise, they are in text order. */
#pragma once

#include "ops/join/joiner.h"

/* In place of an order: the sides are in different ones, which disagree on the keys. */
#define GST_ROW_ORDERS_DIFFER G_MININT

/* Whether two keys that differ may be in another order than that of their bytes. */
static inline gboolean
gst_row_merge_doubts_order (
    const GstRowJoiner *joiner, const GstRowKey *left, const GstRowKey *right)
{
  return G_UNLIKELY (joiner->sides[GST_ROW_LEFT].order.is_open |
             joiner->sides[GST_ROW_RIGHT].order.is_open) &&
      !gst_row_keyer_differ_in_digits (joiner->sides[GST_ROW_LEFT].keyer, left, right);
}

/* For such keys: corrects *@order, which is that of gst_row_key_compare(). @batches are
 * those that the sides' keyers have read last, or NULL at their ends. */
GstRowStep gst_row_merge_settle_order (GstRowJoiner *joiner, const GstRowKey *left,
    const GstRowKey *right, const GstRowBatch *const batches[2], int *order,
    GError **error);

/* Whether the join may not end before more of @side has been read. */
static inline gboolean
gst_row_merge_awaits_order (const GstRowJoiner *joiner, GstRowSide side)
{
  return !joiner->sides[side].is_pushed &&
      gst_row_key_order_is_guessed (&joiner->sides[side].order);
}

/* Lets both sides be in any order, or only in that of their keys' bytes. */
void gst_row_merge_allow_orders (GstRowJoiner *joiner, gboolean allows_any);

/* After GST_ROW_ORDERS_DIFFER, once the matcher has put back the rows that it has not
 * used: sorts them and all later ones. The rows that it has used had no partner among
 * these, provided that the inputs are in order. */
void gst_row_merge_sort_rest (GstRowJoiner *joiner, gboolean checks_order);
