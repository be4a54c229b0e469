/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/parquet/dictionary-encoder.h"

#include "base/hash.h"

#define MAX_SIZE ((gsize) 1 << 20)

/* Each collision is a branch that is mispredicted, so the table is kept sparse. */
#define SLOTS_PER_KEY 8
#define MAX_FIRST_SLOTS 2048

#define SHORT_SIZE 16

typedef struct _GstRowParquetDictionaryKey {
  guint64 words[2]; /* a short value and then zeros, or a long one's hash */
  guint32 size;
  guint32 start;
} Key;

static void
allocate (GstRowParquetDictionaryEncoder *self, guint n_slots)
{
  g_free (self->slots);
  self->n_slots = n_slots;
  self->slots = g_new0 (guint16, n_slots);
  self->keys = g_renew (Key, self->keys, n_slots / SLOTS_PER_KEY + 1);
}

void
gst_row_parquet_dictionary_encoder_init (
    GstRowParquetDictionaryEncoder *self, gsize n_values)
{
  *self = (GstRowParquetDictionaryEncoder){ .plain = gst_row_block_new (0) };
  allocate (self, 1U << g_bit_storage (CLAMP (n_values, SLOTS_PER_KEY, MAX_FIRST_SLOTS)));
}

void
gst_row_parquet_dictionary_encoder_close (
    GstRowParquetDictionaryEncoder *self, guint count, gsize size)
{
  GstRowBlock *kept = gst_row_block_new (size);

  gst_row_block_append (&kept, self->plain->data, size);
  gst_row_parquet_dictionary_encoder_clear (self);
  self->count = count;
  self->plain = kept;
}

void
gst_row_parquet_dictionary_encoder_clear (GstRowParquetDictionaryEncoder *self)
{
  g_clear_pointer (&self->plain, gst_row_owner_unref);
  g_free (self->keys);
  g_free (self->slots);
  *self = (GstRowParquetDictionaryEncoder){ 0 };
}

gsize
gst_row_parquet_dictionary_encoder_measure (const GstRowParquetDictionaryEncoder *self)
{
  return (self->plain != NULL ? self->plain->capacity : 0) +
      self->n_slots * (sizeof (guint16) + sizeof (Key) / SLOTS_PER_KEY);
}

const char *
gst_row_parquet_dictionary_encoder_get (
    const GstRowParquetDictionaryEncoder *self, guint index, gsize *size)
{
  *size = self->keys[index + 1].size;
  return self->plain->data + self->keys[index + 1].start;
}

static inline guint64
hash_key (const Key *key, const GstRowHashSeed *seed)
{
  return gst_row_hash_fold (
      key->words[0] ^ seed->words[0], key->words[1] ^ seed->words[1]);
}

static void
place (GstRowParquetDictionaryEncoder *self, guint number, const GstRowHashSeed *seed)
{
  guint64 at = hash_key (&self->keys[number], seed);

  while (self->slots[at & (self->n_slots - 1)] != 0)
    at++;
  self->slots[at & (self->n_slots - 1)] = number;
}

/* Returns the number of the new key. */
static guint
insert (GstRowParquetDictionaryEncoder *self, Key key, const char *bytes,
    gboolean has_length, const GstRowHashSeed *seed)
{
  if (self->count == self->n_slots / SLOTS_PER_KEY) {
    allocate (self, 2 * self->n_slots);
    for (guint number = 1; number <= self->count; number++)
      place (self, number, seed);
  }
  if (has_length)
    gst_row_block_append (&self->plain, &key.size, sizeof key.size);
  key.start = self->plain->size;
  gst_row_block_append (&self->plain, bytes, key.size);
  self->keys[++self->count] = key;
  place (self, self->count, seed);
  return self->count;
}

static inline guint64
load (const char *bytes)
{
  guint64 word;

  memcpy (&word, bytes, sizeof word);
  return word;
}

static inline Key
make_short_key (const char *bytes, guint32 size)
{
  static const guint64 masks[4] = { G_MAXUINT64, G_MAXUINT64 };
  const char *mask = (const char *) masks + SHORT_SIZE - size;

  return (
      Key){ { load (bytes) & load (mask), load (bytes + 8) & load (mask + 8) }, size };
}

static inline gboolean
keys_are_equal (const Key *a, const Key *b)
{
  return a->words[0] == b->words[0] && a->words[1] == b->words[1] && a->size == b->size;
}

/* Sets the indices of the values from @i on while they are short and known, and returns
 * the first that is not. It calls nothing, so that all stays in registers. */
G_ALWAYS_INLINE static inline gsize
find_known (const GstRowParquetDictionaryEncoder *self, const GstRowParquetRun values,
    gsize i, const GstRowHashSeed seed, guint16 *restrict indices)
{
  const guint16 *slots = self->slots;
  const Key *keys = self->keys;
  const gsize mask = self->n_slots - 1;

  for (; i < values.count; i++) {
    gsize size, number, at;
    const char *bytes = gst_row_parquet_run_get (&values, i, &size);
    Key key;

    if (G_UNLIKELY (size > SHORT_SIZE))
      break;
    key = make_short_key (bytes, size);
    at = hash_key (&key, &seed);
    do {
      if (G_UNLIKELY ((number = slots[at++ & mask]) == 0))
        return i;
    } while (G_UNLIKELY (!keys_are_equal (&keys[number], &key)));
    indices[i] = number - 1;
  }
  return i;
}

/* Returns the number of the value's key, or 0 if there is no room for it. */
G_GNUC_NO_INLINE static guint
find_or_insert (GstRowParquetDictionaryEncoder *self, const GstRowParquetRun *values,
    gsize i, guint max_count, const GstRowHashSeed *seed)
{
  gsize size;
  const char *bytes = gst_row_parquet_run_get (values, i, &size);
  const Key key = size > SHORT_SIZE
      ? (Key){ { gst_row_hash_bytes (bytes, size, seed) }, size }
      : make_short_key (bytes, size);
  guint number;

  for (guint64 at = hash_key (&key, seed);
       (number = self->slots[at & (self->n_slots - 1)]) != 0; at++)
    if (keys_are_equal (&self->keys[number], &key) &&
        memcmp (self->plain->data + self->keys[number].start, bytes, size) == 0)
      return number;
  if (self->count >= max_count || self->plain->size + size > MAX_SIZE)
    return 0;
  return insert (self, key, bytes, values->offsets != NULL, seed);
}

gboolean
gst_row_parquet_dictionary_encoder_add (GstRowParquetDictionaryEncoder *self,
    const GstRowParquetRun *values, guint max_count, guint16 *indices)
{
  const GstRowHashSeed *seed = gst_row_hash_seed ();
  const GstRowParquetRun run = *values;

  for (gsize i = 0;; i++) {
    guint number;

    if (run.offsets != NULL)
      i = find_known (self, run, i, *seed, indices);
    else if (run.width == 4)
      i = find_known (
          self, (GstRowParquetRun){ run.count, 4, run.bytes }, i, *seed, indices);
    else if (run.width == 8)
      i = find_known (
          self, (GstRowParquetRun){ run.count, 8, run.bytes }, i, *seed, indices);
    else
      i = find_known (
          self, (GstRowParquetRun){ run.count, run.width, run.bytes }, i, *seed, indices);
    if (i == run.count)
      return TRUE;
    if ((number = find_or_insert (self, values, i, max_count, seed)) == 0)
      return FALSE;
    indices[i] = number - 1;
  }
}
