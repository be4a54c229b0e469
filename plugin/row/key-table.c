/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "row/key-table.h"

#define FIRST_SLOTS 16

/* A table outgrows the cache, so this many keys take each step of a search together. */
#define PREFETCHED_KEYS 64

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

static inline gsize
find_home (const GstRowKeyTable *self, guint64 hash)
{
  return (__uint128_t) hash * self->n_slots >> 64;
}

/* The slot that has @key, or else is empty. */
static inline guint32 *
find_slot (const GstRowKeyTable *self, const GstRowKey *key, guint64 hash)
{
  gsize at = find_home (self, hash);

  while (self->slots[at] != 0 &&
      !gst_row_key_equal (
          &g_array_index (self->keys, GstRowKey, self->slots[at] - 1), key))
    at = (at + 1) & (self->n_slots - 1);
  return &self->slots[at];
}

guint32
gst_row_key_table_find (const GstRowKeyTable *self, const GstRowKey *key)
{
  return *find_slot (self, key, gst_row_key_hash (key, &self->seed)) - 1;
}

static inline void
hash_keys (
    const GstRowKeyTable *self, const GstRowKey *keys, guint count, guint64 *hashes)
{
  for (guint i = 0; i < count; i++) {
    hashes[i] = gst_row_key_hash (&keys[i], &self->seed);
    __builtin_prefetch (&self->slots[find_home (self, hashes[i])]);
  }
}

static void
grow (GstRowKeyTable *self)
{
  guint64 hashes[PREFETCHED_KEYS];

  g_free (self->slots);
  self->slots = g_new0 (guint32, self->n_slots *= 2);
  for (guint32 first = 0; first < self->keys->len; first += PREFETCHED_KEYS) {
    const guint count = MIN (self->keys->len - first, PREFETCHED_KEYS);

    hash_keys (self, &g_array_index (self->keys, GstRowKey, first), count, hashes);
    for (guint i = 0; i < count; i++) {
      gsize at = find_home (self, hashes[i]);

      while (self->slots[at] != 0)
        at = (at + 1) & (self->n_slots - 1);
      self->slots[at] = first + i + 1;
    }
  }
}

static guint32
insert (GstRowKeyTable *self, const GstRowKey *key, guint32 *slot)
{
  GstRowKey kept = *key;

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

static inline guint32
add (GstRowKeyTable *self, const GstRowKey *key, guint64 hash)
{
  guint32 *slot = find_slot (self, key, hash);

  return G_LIKELY (*slot != 0) ? *slot - 1 : insert (self, key, slot);
}

guint32
gst_row_key_table_add (GstRowKeyTable *self, const GstRowKey *key)
{
  return add (self, key, gst_row_key_hash (key, &self->seed));
}

void
gst_row_key_table_add_all (
    GstRowKeyTable *self, const GstRowKey *keys, guint n_keys, guint32 *numbers)
{
  guint64 hashes[PREFETCHED_KEYS];

  for (guint first = 0; first < n_keys; first += PREFETCHED_KEYS) {
    const guint count = MIN (n_keys - first, PREFETCHED_KEYS);

    hash_keys (self, keys + first, count, hashes);
    for (guint i = 0; self->keys->len > 4096 && i < count; i++) {
      const guint32 held = self->slots[find_home (self, hashes[i])];

      __builtin_prefetch (&g_array_index (self->keys, GstRowKey, held - (held > 0)));
    }
    for (guint i = 0; i < count; i++)
      numbers[first + i] = G_UNLIKELY (keys[first + i].is_skipped)
          ? GST_ROW_NO_KEY
          : add (self, &keys[first + i], hashes[i]);
  }
}

GstRowKey
gst_row_key_table_copy (const GstRowKeyTable *self, guint32 number, GstRowBlock **out)
{
  GstRowKey key = g_array_index (self->keys, GstRowKey, number);
  const guint64 head[] = { GUINT64_TO_BE (key.head[0]), GUINT64_TO_BE (key.head[1]) };

  gst_row_block_append (
      out, key.bytes != NULL ? key.bytes : (const char *) head, MAX (key.size, 0));
  key.bytes = NULL;
  return key;
}

gsize
gst_row_key_table_measure (const GstRowKeyTable *self)
{
  return self->keys->len * sizeof (GstRowKey) + self->n_slots * sizeof *self->slots +
      self->long_size;
}
