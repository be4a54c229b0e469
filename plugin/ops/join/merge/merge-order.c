/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/join/merge/merge-order.h"

#include "ops/join/joiner-output.h"
#include "spill/lookahead.h"
#include "spill/packed-row.h"

/* Follows a side's order through rows that the merge has yet to read. */
typedef struct {
  GstRowJoinSide *side;
  GstRowKeyer *keyer; /* NULL until it has looked ahead */
  GstRowBlock *last;  /* a GstRowPacked with the latest key, or NULL */
  guint64 n_rows;
  gboolean is_done; /* the input has ended, or will fail */
} Scan;

static void
clear_scan (Scan *self)
{
  g_clear_pointer (&self->keyer, gst_row_keyer_free);
  g_clear_pointer (&self->last, gst_row_owner_unref);
}

static void
follow_keys (Scan *self, const GstRowKeyer *keyer, const GstRowBatch *batch)
{
  const GstRowKey *previous = NULL;
  GstRowKey kept;

  if (self->last != NULL) {
    kept = gst_row_packed_key ((const GstRowPacked *) self->last->data);
    previous = &kept;
  }
  for (const GstRowKey *key = keyer->keys;
       key < keyer->keys + keyer->n_good_rows && !self->is_done; key++) {
    if (key->is_skipped)
      continue;
    if (previous == NULL)
      gst_row_key_order_start (&self->side->order, key);
    else
      self->is_done = gst_row_key_order_follow (&self->side->order, previous, key) > 0;
    previous = key;
  }
  self->n_rows += batch->n_rows;
  self->is_done |= keyer->error != NULL;
  if (previous == NULL || previous == &kept)
    return;
  if (self->last == NULL)
    self->last = gst_row_block_new (0);
  gst_row_pack (&self->last, &batch->records[previous - keyer->keys], previous);
}

static void
look_ahead (Scan *self, GstRowJoiner *joiner)
{
  GstRowJoinSide *side = self->side;
  g_autoptr (GstRowBatch) batch = NULL;
  g_autoptr (GError) later = NULL;

  if (self->keyer == NULL) {
    side->input = gst_row_lookahead_new (side->input, joiner->budget.temp_dir);
    self->keyer = gst_row_keyer_copy (side->keyer);
    self->keyer->compares_numbers_as_text = TRUE;
    gst_row_keyer_learn_from (self->keyer, side->keyer);
  }
  batch = gst_row_lookahead_peek (side->input, joiner->demand, joiner->cancellable);
  self->is_done = batch == NULL || !gst_row_keyer_read (self->keyer, batch, &later);
  if (!self->is_done)
    follow_keys (self, self->keyer, batch);
}

static GstRowOrders
get_shared_orders (const GstRowJoiner *joiner, guint part)
{
  return joiner->sides[GST_ROW_LEFT].order.parts[part].assumed &
      joiner->sides[GST_ROW_RIGHT].order.parts[part].assumed;
}

/* Whether @side has yet to show which of two keys comes first. @firsts are the orders
 * that put the left's first. Ids in text order mostly show that early, so that an input
 * which has not is likely to be by value: no guess is made from one that is in text
 * order. */
static gboolean
must_show (const GstRowJoiner *joiner, GstRowSide side, guint part, GstRowOrders firsts)
{
  GstRowOrders orders = get_shared_orders (joiner, part);

  if (orders == GST_ROW_ONLY_TEXT_ORDER)
    orders = joiner->sides[side].order.parts[part].assumed;
  return !joiner->sides[side].is_pushed && (orders & firsts) != 0 &&
      (orders & ~firsts) != 0;
}

/* An input that never waits goes first, so that a live one holds nothing up in vain. */
static Scan *
choose_scan (const GstRowJoiner *joiner, Scan scans[2], guint part, GstRowOrders firsts)
{
  const gboolean wanted[] = { !scans[0].is_done && must_show (joiner, 0, part, firsts),
    !scans[1].is_done && must_show (joiner, 1, part, firsts) };

  if (!wanted[0] || !wanted[1])
    return wanted[0] || wanted[1] ? &scans[wanted[1]] : NULL;
  if (scans[0].side->never_waits != scans[1].side->never_waits)
    return &scans[scans[1].side->never_waits];
  return &scans[scans[1].n_rows < scans[0].n_rows];
}

static void
search_for_order (GstRowJoiner *joiner, const GstRowBatch *const batches[2], guint part,
    GstRowOrders firsts)
{
  Scan scans[2] = { { &joiner->sides[GST_ROW_LEFT] }, { &joiner->sides[GST_ROW_RIGHT] } };
  Scan *next;

  for (GstRowSide side = GST_ROW_LEFT; side <= GST_ROW_RIGHT; side++) {
    if (batches[side] != NULL)
      follow_keys (&scans[side], joiner->sides[side].keyer, batches[side]);
    scans[side].is_done |= batches[side] == NULL;
  }
  while ((next = choose_scan (joiner, scans, part, firsts)) != NULL)
    look_ahead (next, joiner);
  clear_scan (&scans[0]);
  clear_scan (&scans[1]);
}

static GstRowStep
fail_on_two_orders (const GstRowJoiner *joiner, guint part, GError **error)
{
  const GstRowJoinSide *left = &joiner->sides[GST_ROW_LEFT];
  const GstRowSide by_value = left->order.parts[part].assumed & GST_ROW_ONLY_TEXT_ORDER;
  g_autofree char *name = gst_row_quote (left->keyer->names[part], -1);

  gst_row_set_error (error, ORDER,
      "{input:%s} has %s in the order of its values, and {input:%s} has it in another.\n"
      "Sort both in one way, and say which with {key-type}.",
      joiner->sides[by_value].name, name, joiner->sides[!by_value].name);
  return GST_ROW_STEP_ERROR;
}

GstRowStep
gst_row_merge_settle_order (GstRowJoiner *joiner, const GstRowKey *left,
    const GstRowKey *right, const GstRowBatch *const batches[2], int *order,
    GError **error)
{
  GstRowKeyOrder *const sides[] = { &joiner->sides[GST_ROW_LEFT].order,
    &joiner->sides[GST_ROW_RIGHT].order };
  GstRowOrders either, firsts, shared;
  GstRowCell texts[2];
  guint part;

  if (!gst_row_keyer_find_difference (
          joiner->sides[GST_ROW_LEFT].keyer, left, right, &part, texts))
    return GST_ROW_STEP_GO_ON;
  either = sides[0]->parts[part].assumed | sides[1]->parts[part].assumed;
  firsts = gst_row_key_order_select (sides[0], either, texts);
  *order = firsts != 0 ? -1 : 1;
  if (firsts == 0 || firsts == either)
    return GST_ROW_STEP_GO_ON;

  if (must_show (joiner, GST_ROW_LEFT, part, firsts) ||
      must_show (joiner, GST_ROW_RIGHT, part, firsts)) {
    if (gst_row_joiner_count_output (joiner) > 0)
      return GST_ROW_STEP_PAUSE;
    search_for_order (joiner, batches, part, firsts);
  }
  if ((shared = get_shared_orders (joiner, part)) == 0) {
    *order = GST_ROW_ORDERS_DIFFER;
    return joiner->sides[GST_ROW_LEFT].is_pushed || joiner->sides[GST_ROW_RIGHT].is_pushed
        ? fail_on_two_orders (joiner, part, error)
        : GST_ROW_STEP_GO_ON;
  }
  /* The first of the shared orders decides, which is text if both can have that. */
  *order = (shared & -shared & firsts) != 0 ? -1 : 1;
  sides[0]->parts[part].assumed = sides[1]->parts[part].assumed =
      shared & (*order < 0 ? firsts : ~firsts);
  return GST_ROW_STEP_GO_ON;
}

void
gst_row_merge_allow_orders (GstRowJoiner *joiner, gboolean allows_any)
{
  for (GstRowJoinSide *own = joiner->sides; own < joiner->sides + 2; own++) {
    own->keyer->compares_numbers_as_text = allows_any;
    gst_row_key_order_clear (&own->order);
    if (allows_any)
      gst_row_key_order_open (&own->order, own->keyer);
  }
}

void
gst_row_merge_sort_rest (GstRowJoiner *joiner, gboolean checks_order)
{
  for (GstRowJoinSide *own = joiner->sides; checks_order && own < joiner->sides + 2;
       own++)
    own->input = gst_row_bad_row_filter_new (
        own->input, own->keyer, GST_ROW_REQUIRE_KEY_ORDER, NULL, &own->name);
  gst_row_merge_allow_orders (joiner, FALSE);
  gst_row_joiner_sort_inputs (joiner);
}
