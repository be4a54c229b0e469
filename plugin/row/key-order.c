/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "row/key-order.h"

#include "value/clues.h"

#define BIT(order) (1 << GST_ROW_ORDER_##order)
#define NUMBER_ORDERS (BIT (POINT_NUMBERS) | BIT (COMMA_NUMBERS))
#define DATE_ORDERS (BIT (DMY_DATES) | BIT (MDY_DATES))

static GstRowOrders
allow (GstRowAspect aspect, guint reading)
{
  return reading != 0 ? 1 << gst_row_order_by_value (aspect, reading)
                      : 3 << gst_row_order_by_value (aspect, 1);
}

static void
update (GstRowKeyOrder *self)
{
  self->is_open = FALSE;
  for (guint part = 0; part < self->keyer->n_keys; part++)
    self->is_open |= self->parts[part].possible != BIT (TEXT);
}

void
gst_row_key_order_open (GstRowKeyOrder *self, const GstRowKeyer *keyer)
{
  const GstRowNotation *notation = &keyer->options.notation;

  *self = (GstRowKeyOrder){ .parts = g_new0 (GstRowPartOrder, keyer->n_keys),
    keyer,
    { gst_row_block_new (0), gst_row_block_new (0) } };
  for (guint part = 0; part < keyer->n_keys; part++) {
    GstRowOrders orders = BIT (TEXT);

    if (keyer->types[part] == GST_ROW_KEY_TYPE_NUMBER)
      orders |= BIT (POINT_NUMBERS);
    else if (keyer->types[part] == GST_ROW_KEY_TYPE_TEXT)
      orders |= allow (GST_ROW_ASPECT_DECIMAL_MARK, notation->decimal_mark) |
          allow (GST_ROW_ASPECT_DATE_ORDER, notation->date_order);
    self->parts[part] = (GstRowPartOrder){ orders, orders };
  }
  update (self);
}

void
gst_row_key_order_clear (GstRowKeyOrder *self)
{
  self->is_open = FALSE;
  g_clear_pointer (&self->parts, g_free);
  g_clear_pointer (&self->prefixes[0], gst_row_owner_unref);
  g_clear_pointer (&self->prefixes[1], gst_row_owner_unref);
}

/* @orders has at least one that is assumed. */
static void
narrow (GstRowKeyOrder *self, GstRowPartOrder *part, GstRowOrders orders)
{
  part->possible &= orders;
  part->assumed &= orders;
  update (self);
}

/* A text that sorts after all values is followed only by others, which every order has as
 * text does. A later part starts again with each earlier one, so only a code counts
 * there.
 */
static void
note_kind (GstRowKeyOrder *self, guint number, GstRowCell text)
{
  GstRowPartOrder *part = &self->parts[number];
  guint clues = gst_row_cell_find_clues (gst_row_cell_trim (text));
  GstRowOrders orders = BIT (TEXT);

  if (clues & GST_ROW_VALUE_CLUES)
    orders |= clues & GST_ROW_CLUE_NUMBER ? NUMBER_ORDERS : DATE_ORDERS;
  else if (text.size == 0 || (guchar) *text.bytes < '0' || (number > 0 && clues == 0))
    return;
  part->has_kind = TRUE;
  if (part->assumed & orders)
    narrow (self, part, orders);
}

void
gst_row_key_order_start (GstRowKeyOrder *self, const GstRowKey *key)
{
  if (self->is_open && self->keyer->n_keys == 1 && !self->parts[0].has_kind &&
      key->size > 0)
    note_kind (self, 0, (GstRowCell){ key->bytes, key->size, GST_ROW_SPELLING_TEXT });
}

static int
compare_by_value (GstRowKeyOrder *self, GstRowOrder order, const GstRowCell texts[2])
{
  GstRowCell prefixes[2], rests[2];
  int by_prefix;

  for (guint i = 0; i < 2; i++) {
    self->prefixes[i]->size = 0;
    rests[i] = gst_row_order_append_prefix (
        order, texts[i], self->keyer->options.notation.zone, &self->prefixes[i]);
    prefixes[i] = (GstRowCell){ self->prefixes[i]->data, self->prefixes[i]->size };
  }
  by_prefix = gst_row_texts_compare (prefixes[0], prefixes[1]);
  return by_prefix != 0 ? by_prefix : gst_row_texts_compare (rests[0], rests[1]);
}

GstRowOrders
gst_row_key_order_select (
    GstRowKeyOrder *self, GstRowOrders orders, const GstRowCell texts[2])
{
  const gboolean is_first_as_text = gst_row_texts_compare (texts[0], texts[1]) < 0;
  GstRowOrders selected = is_first_as_text ? orders & BIT (TEXT) : 0;

  if (!(orders & DATE_ORDERS) && texts[0].size != texts[1].size &&
      gst_row_text_is_plain_integer (texts[0]) &&
      gst_row_text_is_plain_integer (texts[1]))
    return selected | (texts[0].size < texts[1].size ? orders & NUMBER_ORDERS : 0);
  if (orders == BIT (TEXT) || gst_row_texts_order_as_values (texts[0], texts[1]) ||
      (gst_row_cell_find_clues (texts[0]) | gst_row_cell_find_clues (texts[1])) == 0)
    return is_first_as_text ? orders : 0;

  for (GstRowOrder order = GST_ROW_ORDER_TEXT + 1; order < GST_ROW_N_ORDERS; order++)
    if ((orders & 1 << order) && compare_by_value (self, order, texts) < 0)
      selected |= 1 << order;
  return selected;
}

int
gst_row_key_order_follow_slowly (
    GstRowKeyOrder *self, const GstRowKey *a, const GstRowKey *b)
{
  GstRowPartOrder *part;
  GstRowCell texts[2];
  GstRowOrders orders;
  guint number;

  if (!gst_row_keyer_find_difference (self->keyer, a, b, &number, texts))
    return gst_row_key_compare (a, b);
  part = &self->parts[number];
  if (G_UNLIKELY (!part->has_kind))
    note_kind (self, number, texts[0]);
  orders = gst_row_key_order_select (self, part->possible, texts);
  if (!(orders & part->assumed))
    return 1;
  if (G_UNLIKELY (orders != part->possible))
    narrow (self, part, orders);
  return -1;
}

gboolean
gst_row_key_order_is_guessed (const GstRowKeyOrder *self)
{
  for (guint part = 0; self->is_open && part < self->keyer->n_keys; part++)
    if (self->parts[part].assumed != self->parts[part].possible)
      return TRUE;
  return FALSE;
}
