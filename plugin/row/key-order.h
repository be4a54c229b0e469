/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The order of a sorted input whose keys have no set type. Each part may ascend as text,
 * or by value as rowsort and databases write it. The rows rule the orders out until one
 * is left, or the input is found to be in none.
 *
 * The keys are the same for every order, so equality never depends on it. */
#pragma once

#include "row/keyer.h"

/* A bit for each GstRowOrder. */
typedef guint8 GstRowOrders;

#define GST_ROW_ONLY_TEXT_ORDER (1 << GST_ROW_ORDER_TEXT)

typedef struct {
  GstRowOrders possible; /* by the rows so far */
  GstRowOrders assumed;  /* those of them that a merge has not ruled out by a guess */
  gboolean has_kind;     /* a cell has shown whether the part has numbers or dates */
} GstRowPartOrder;

/* All zeros is the order of the keys' bytes. */
typedef struct {
  gboolean is_open; /* some part may be in another order than that */
  GstRowPartOrder *parts;

  /*< private >*/
  const GstRowKeyer *keyer;
  GstRowBlock *prefixes[2];
} GstRowKeyOrder;

/* Allows every order for the parts that @keyer makes of text. @keyer has its final
 * types, which are implied or text, and outlives @self. */
void gst_row_key_order_open (GstRowKeyOrder *self, const GstRowKeyer *keyer);
void gst_row_key_order_clear (GstRowKeyOrder *self);

int gst_row_key_order_follow_slowly (
    GstRowKeyOrder *self, const GstRowKey *a, const GstRowKey *b);

/* Takes note that @b comes after @a in the input. Returns 0 if they are equal, a positive
 * number if no order that is assumed allows that, and else a negative one. */
static inline int
gst_row_key_order_follow (GstRowKeyOrder *self, const GstRowKey *a, const GstRowKey *b)
{
  const int order = gst_row_key_compare (a, b);

  return !self->is_open || order == 0 ||
          gst_row_keyer_differ_in_digits (self->keyer, a, b)
      ? order
      : gst_row_key_order_follow_slowly (self, a, b);
}

/* Takes note of the input's first key. */
void gst_row_key_order_start (GstRowKeyOrder *self, const GstRowKey *key);

/* Those of @orders in which the first of two different @texts comes first. */
GstRowOrders gst_row_key_order_select (
    GstRowKeyOrder *self, GstRowOrders orders, const GstRowCell texts[2]);

/* Whether it rests on a guess that the rows have yet to bear out. */
gboolean gst_row_key_order_is_guessed (const GstRowKeyOrder *self);
