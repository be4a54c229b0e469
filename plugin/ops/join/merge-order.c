/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/join/merge-order.h"

#include "spill/lookahead.h"
#include "spill/packed-row.h"

/* Numbers in text order mostly show that within so many rows. */
#define N_FIRST_ROWS 1024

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
look_ahead (Scan *self, GstRowJoiner *joiner, guint demand)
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
  batch = gst_row_lookahead_peek (side->input, demand, joiner->cancellable);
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

/* Whether the orders that both sides can have disagree. @firsts put the left first. */
static gboolean
is_undecided (const GstRowJoiner *joiner, guint part, GstRowOrders firsts)
{
  GstRowOrders shared = get_shared_orders (joiner, part);

  return (shared & firsts) != 0 && (shared & ~firsts) != 0;
}

/* An input that never waits goes first, so that a live one holds nothing up in vain. */
static Scan *
choose_scan (Scan scans[2])
{
  if (scans[0].is_done || scans[1].is_done)
    return !scans[0].is_done ? &scans[0] : !scans[1].is_done ? &scans[1] : NULL;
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
    scans[side].is_done |= batches[side] == NULL || joiner->sides[side].is_pushed;
  }
  while (is_undecided (joiner, part, firsts) && (next = choose_scan (scans)) != NULL)
    look_ahead (next, joiner, joiner->demand);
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
      "Sort both with the same {key-type}, or {resort:sort with rowsort}.",
      joiner->sides[by_value].name, name, joiner->sides[!by_value].name);
  return GST_ROW_STEP_ERROR;
}

GstRowStep
gst_row_merge_compare_slowly (GstRowJoiner *joiner, const GstRowKey *left,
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

  if (is_undecided (joiner, part, firsts)) {
    if (gst_row_joiner_count_output (joiner) > 0)
      return GST_ROW_STEP_PAUSE;
    search_for_order (joiner, batches, part, firsts);
  }
  if ((shared = get_shared_orders (joiner, part)) == 0)
    return fail_on_two_orders (joiner, part, error);
  /* The first of the shared orders decides, which is text if both can have that. */
  *order = (shared & -shared & firsts) != 0 ? -1 : 1;
  sides[0]->parts[part].assumed = sides[1]->parts[part].assumed =
      shared & (*order < 0 ? firsts : ~firsts);
  return GST_ROW_STEP_GO_ON;
}

/* Whether @side could be in text order or in one by value, in a part in which the other
 * side has shown numbers or dates in text order. */
static gboolean
may_differ (const GstRowJoiner *joiner, GstRowSide side)
{
  for (guint part = 0; part < joiner->sides[side].keyer->n_keys; part++) {
    const GstRowPartOrder *own = &joiner->sides[side].order.parts[part],
                          *other = &joiner->sides[!side].order.parts[part];

    if (other->possible == GST_ROW_ONLY_TEXT_ORDER && own->has_kind &&
        (own->possible & GST_ROW_ONLY_TEXT_ORDER) &&
        own->possible != GST_ROW_ONLY_TEXT_ORDER)
      return TRUE;
  }
  return FALSE;
}

gboolean
gst_row_merge_starts_in_two_orders (GstRowJoiner *joiner, const guint n_ready[2])
{
  Scan scans[2] = { { &joiner->sides[GST_ROW_LEFT] }, { &joiner->sides[GST_ROW_RIGHT] } };
  gboolean differ = FALSE;

  for (GstRowSide side = GST_ROW_LEFT; side <= GST_ROW_RIGHT; side++) {
    Scan *scan = &scans[side];

    for (guint i = 0; !scan->is_done && scan->side->order.is_open &&
         (i < n_ready[side] || (scan->side->never_waits && scan->n_rows < N_FIRST_ROWS));
         i++)
      look_ahead (scan, joiner, GST_ROW_BULK_DEMAND);
  }
  for (GstRowSide side = GST_ROW_LEFT; side <= GST_ROW_RIGHT; side++) {
    while (!scans[side].is_done && scans[side].side->never_waits &&
        may_differ (joiner, side))
      look_ahead (&scans[side], joiner, GST_ROW_BULK_DEMAND);
    clear_scan (&scans[side]);
  }
  for (guint part = 0; part < joiner->sides[GST_ROW_LEFT].keyer->n_keys; part++)
    differ |= get_shared_orders (joiner, part) == 0;
  return differ;
}
