/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "expr/value-set.h"

#include "base/hash.h"

GstRowValueSet *
gst_row_value_set_new (GstRowNodeType type, gsize capacity, GstRowScratch *scratch)
{
  /* Few slots are taken, so that most searches for a stranger end at the first. */
  const gsize n_slots = (gsize) 8 << g_bit_storage (capacity);
  const gsize size = sizeof (GstRowValueSet) + n_slots * sizeof (gpointer);
  GstRowValueSet *self = memset (gst_row_scratch_allocate (scratch, size), 0, size);

  self->type = type;
  self->mask = n_slots - 1;
  return self;
}

/* A short text needs no call, since it is padded. */
static inline guint64
hash_text (GstRowCell text, const GstRowHashSeed *seed)
{
  guint64 words[2] = { 0 };

  if (text.size > sizeof words)
    return gst_row_hash_bytes (text.bytes, text.size, seed);
  memcpy (&words[0], text.bytes, 8);
  if (text.size >= 8)
    memcpy (&words[1], text.bytes + text.size - 8, 8);
  else
    words[0] = GUINT64_FROM_BE (words[0]) & ~(G_MAXUINT64 >> 8 * text.size);
  return gst_row_hash_step (text.size, words, seed);
}

static guint64
hash (const GstRowValue *value, GstRowNodeType type, GstRowScratch *scratch)
{
  const GstRowHashSeed *seed = gst_row_hash_seed ();
  GstRowFixed number = { 0 };

  if (type == GST_ROW_NODE_TYPE_TEXT)
    return hash_text (value->text, seed);
  if (type != GST_ROW_NODE_TYPE_NUMBER) {
    number.units = type == GST_ROW_NODE_TYPE_BOOLEAN ? value->is_true : value->time;
  } else if (value->is_decimal) {
    gst_row_decimal_write (value->decimal, gst_row_scratch_start_text (scratch));
    return gst_row_hash_bytes (scratch->text->data, scratch->text->size, seed);
  } else {
    number = value->fixed;
    gst_row_fixed_normalize (&number);
  }
  return gst_row_hash_step (
      number.scale, (guint64[]){ number.units, number.units >> 64 }, seed);
}

/* The slot that has @value, or else the free one for it. */
static gsize
find_slot (const GstRowValueSet *self, const GstRowValue *value, GstRowScratch *scratch)
{
  gsize slot = hash (value, self->type, scratch) & self->mask;

  while (self->slots[slot] != NULL &&
      gst_row_values_compare (self->slots[slot], value, self->type, scratch) != 0)
    slot = (slot + 1) & self->mask;
  return slot;
}

void
gst_row_value_set_add (
    GstRowValueSet *self, const GstRowValue *value, GstRowScratch *scratch)
{
  self->has_null |= value->is_null;
  if (value->is_null)
    return;
  if (self->type == GST_ROW_NODE_TYPE_TIMESTAMP)
    self->forms |= value->form;
  self->slots[find_slot (self, value, scratch)] = value;
}

gboolean
gst_row_value_set_contains (
    const GstRowValueSet *self, const GstRowValue *value, GstRowScratch *scratch)
{
  return self->slots[find_slot (self, value, scratch)] != NULL;
}
