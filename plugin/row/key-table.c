/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "row/key-table.h"

#define FIRST_SLOTS 16

/* A chunk is a huge page. Only the first starts smaller, and so may move. */
#define CHUNK_KEYS (GST_ROW_HUGE_PAGE / sizeof (GstRowKey))

/* A table outgrows the cache, so this many keys take each step of a search together. */
#define PREFETCHED_KEYS 64
#define MAX_CACHED_KEYS 4096

static void
start_slots (GstRowKeyTable *self, gsize n_slots)
{
  self->n_slots = n_slots;
  self->slots = gst_row_block_new (n_slots * sizeof (guint32));
  memset (self->slots->data, 0, n_slots * sizeof (guint32));
}

void
gst_row_key_table_init (GstRowKeyTable *self)
{
  *self =
      (GstRowKeyTable){ .chunks = g_ptr_array_new_with_free_func (gst_row_owner_unref),
        .long_keys = g_string_chunk_new (4096),
        .seed = *gst_row_hash_seed () };
  start_slots (self, FIRST_SLOTS);
}

void
gst_row_key_table_clear (GstRowKeyTable *self)
{
  g_ptr_array_unref (self->chunks);
  gst_row_owner_unref (self->slots);
  g_string_chunk_free (self->long_keys);
}

static inline const GstRowKey *
get_key (const GstRowKeyTable *self, guint32 number)
{
  const GstRowBlock *chunk = self->chunks->pdata[number / CHUNK_KEYS];

  return (const GstRowKey *) chunk->data + number % CHUNK_KEYS;
}

static inline guint32 *
get_home (const GstRowKeyTable *self, guint64 hash)
{
  return (guint32 *) self->slots->data +
      (gsize) ((__uint128_t) hash * self->n_slots >> 64);
}

static inline guint32 *
get_following (const GstRowKeyTable *self, guint32 *slot)
{
  guint32 *slots = (guint32 *) self->slots->data;

  return slots + ((slot + 1 - slots) & (self->n_slots - 1));
}

/* GST_ROW_NO_KEY for an empty slot. */
static inline guint32
get_number (const GstRowKeyTable *self, guint32 slot)
{
  return (slot & (self->n_slots - 1)) - 1;
}

static inline guint32
make_slot (const GstRowKeyTable *self, guint64 hash, guint32 number)
{
  return (hash & ~(self->n_slots - 1)) | (number + 1);
}

/* The first slot from @slot on that is empty or has the bits of @hash. */
static inline guint32 *
find_candidate (const GstRowKeyTable *self, guint32 *slot, guint64 hash)
{
  while (*slot != 0 && (guint32) (*slot ^ hash) >= self->n_slots)
    slot = get_following (self, slot);
  return slot;
}

/* The slot that has @key, or else is empty. */
static inline guint32 *
find_slot (const GstRowKeyTable *self, const GstRowKey *key, guint64 hash)
{
  guint32 *slot = find_candidate (self, get_home (self, hash), hash);

  while (*slot != 0 && !gst_row_key_equal (get_key (self, get_number (self, *slot)), key))
    slot = find_candidate (self, get_following (self, slot), hash);
  return slot;
}

guint32
gst_row_key_table_find (const GstRowKeyTable *self, const GstRowKey *key)
{
  return get_number (self, *find_slot (self, key, gst_row_key_hash (key, &self->seed)));
}

static inline void
hash_keys (
    const GstRowKeyTable *self, const GstRowKey *keys, guint count, guint64 *hashes)
{
  for (guint i = 0; i < count; i++) {
    __builtin_prefetch (&keys[i + PREFETCHED_KEYS]);
    hashes[i] = gst_row_key_hash (&keys[i], &self->seed);
    __builtin_prefetch (get_home (self, hashes[i]));
  }
}

static void
grow (GstRowKeyTable *self)
{
  guint64 hashes[PREFETCHED_KEYS];

  gst_row_owner_unref (self->slots);
  start_slots (self, 2 * self->n_slots);
  for (guint32 first = 0; first < self->n_keys; first += PREFETCHED_KEYS) {
    const guint count = MIN (self->n_keys - first, PREFETCHED_KEYS);

    hash_keys (self, get_key (self, first), count, hashes);
    for (guint i = 0; i < count; i++) {
      guint32 *slot = get_home (self, hashes[i]);

      while (*slot != 0)
        slot = get_following (self, slot);
      *slot = make_slot (self, hashes[i], first + i);
    }
  }
}

static guint32
insert (GstRowKeyTable *self, const GstRowKey *key, guint64 hash, guint32 *slot)
{
  GstRowKey kept = *key;

  /* The head is all that is read of a short key. */
  kept.bytes = NULL;
  if (key->size > GST_ROW_KEY_HEAD_SIZE) {
    kept.bytes = g_string_chunk_insert_len (self->long_keys, key->bytes, key->size);
    self->long_size += key->size;
  }
  if (self->n_keys % CHUNK_KEYS == 0)
    g_ptr_array_add (
        self->chunks, gst_row_block_new (self->n_keys > 0 ? GST_ROW_HUGE_PAGE : 0));
  gst_row_block_append (
      (GstRowBlock **) &self->chunks->pdata[self->chunks->len - 1], &kept, sizeof kept);
  *slot = make_slot (self, hash, self->n_keys++);
  if (self->n_keys > self->n_slots / 2)
    grow (self);
  return self->n_keys - 1;
}

static inline guint32
add (GstRowKeyTable *self, const GstRowKey *key, guint64 hash)
{
  guint32 *slot = find_slot (self, key, hash);

  return G_LIKELY (*slot != 0) ? get_number (self, *slot)
                               : insert (self, key, hash, slot);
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
    for (guint i = 0; self->n_keys > MAX_CACHED_KEYS && i < count; i++) {
      const guint32 slot = *find_candidate (self, get_home (self, hashes[i]), hashes[i]);

      __builtin_prefetch (get_key (self, get_number (self, slot) + (slot == 0)));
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
  GstRowKey key = *get_key (self, number);
  const guint64 head[] = { GUINT64_TO_BE (key.head[0]), GUINT64_TO_BE (key.head[1]) };

  gst_row_block_append (
      out, key.bytes != NULL ? key.bytes : (const char *) head, MAX (key.size, 0));
  key.bytes = NULL;
  return key;
}

gsize
gst_row_key_table_measure (const GstRowKeyTable *self)
{
  return self->n_keys * sizeof (GstRowKey) + self->n_slots * sizeof (guint32) +
      self->long_size;
}
