/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "row/key-table.h"

#define FIRST_SLOTS 16

void
gst_row_key_table_init (GstRowKeyTable *self)
{
  *self = (GstRowKeyTable){ g_array_new (FALSE, FALSE, sizeof (GstRowKey)),
    g_new0 (guint32, FIRST_SLOTS), FIRST_SLOTS, g_string_chunk_new (4096), 0,
    *gst_row_hash_seed () };
}

void
gst_row_key_table_clear (GstRowKeyTable *self)
{
  g_array_unref (self->keys);
  g_free (self->slots);
  g_string_chunk_free (self->long_keys);
}

/* The slot that has @key, or else is empty. */
static inline guint32 *
find_slot (const GstRowKeyTable *self, const GstRowKey *key)
{
  gsize at = (__uint128_t) gst_row_key_hash (key, &self->seed) * self->n_slots >> 64;

  while (self->slots[at] != 0 &&
      !gst_row_key_equal (
          &g_array_index (self->keys, GstRowKey, self->slots[at] - 1), key))
    at = (at + 1) & (self->n_slots - 1);
  return &self->slots[at];
}

guint32
gst_row_key_table_find (const GstRowKeyTable *self, const GstRowKey *key)
{
  return *find_slot (self, key) - 1;
}

static void
grow (GstRowKeyTable *self)
{
  g_free (self->slots);
  self->slots = g_new0 (guint32, self->n_slots *= 2);
  for (guint32 i = 0; i < self->keys->len; i++)
    *find_slot (self, &g_array_index (self->keys, GstRowKey, i)) = i + 1;
}

guint32
gst_row_key_table_add (GstRowKeyTable *self, const GstRowKey *key)
{
  guint32 *slot = find_slot (self, key);
  GstRowKey kept = *key;

  if (G_LIKELY (*slot != 0))
    return *slot - 1;

  /* The head is all that is read of a short key. */
  kept.bytes = NULL;
  if (key->size > GST_ROW_KEY_HEAD_SIZE) {
    kept.bytes = g_string_chunk_insert_len (self->long_keys, key->bytes, key->size);
    self->long_size += key->size;
  }
  *slot = g_array_append_val (self->keys, kept)->len;
  if (self->keys->len > self->n_slots / 2)
    grow (self);
  return self->keys->len - 1;
}

gsize
gst_row_key_table_measure (const GstRowKeyTable *self)
{
  return self->keys->len * sizeof (GstRowKey) + self->n_slots * sizeof *self->slots +
      self->long_size;
}
