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
  return gst_row_hash_step (key->size, key->words, seed);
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
G_GNUC_NO_INLINE static guint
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

G_ALWAYS_INLINE static inline Key
make_key (const char *bytes, guint32 size, const GstRowHashSeed *seed)
{
  static const guint64 masks[4] = { G_MAXUINT64, G_MAXUINT64 };
  guint64 words[2], mask[2];

  if (G_UNLIKELY (size > SHORT_SIZE))
    return (Key){ { gst_row_hash_bytes (bytes, size, seed) }, size };
  memcpy (words, bytes, sizeof words);
  memcpy (mask, (const char *) masks + SHORT_SIZE - size, sizeof mask);
  return (Key){ { words[0] & mask[0], words[1] & mask[1] }, size };
}

/* Returns the number of the key, or 0. */
G_ALWAYS_INLINE static inline guint
look_up (const GstRowParquetDictionaryEncoder *self, const Key *key, const char *bytes,
    const GstRowHashSeed *seed)
{
  for (guint64 at = hash_key (key, seed);; at++) {
    const guint number = self->slots[at & (self->n_slots - 1)];
    const Key *known = &self->keys[number];

    if (number == 0 ||
        (((known->words[0] ^ key->words[0]) | (known->words[1] ^ key->words[1]) |
             (known->size ^ key->size)) == 0 &&
            (key->size <= SHORT_SIZE ||
                memcmp (self->plain->data + known->start, bytes, key->size) == 0)))
      return number;
  }
}

G_ALWAYS_INLINE static inline gboolean
add_all (GstRowParquetDictionaryEncoder *self, GstRowParquetRun values, guint max_count,
    guint16 *restrict indices)
{
  const GstRowHashSeed *seed = gst_row_hash_seed ();

  for (gsize i = 0; i < values.count; i++) {
    gsize size;
    const char *bytes = gst_row_parquet_run_get (&values, i, &size);
    const Key key = make_key (bytes, size, seed);
    guint number = look_up (self, &key, bytes, seed);

    if (G_UNLIKELY (number == 0)) {
      if (self->count >= max_count || self->plain->size + size > MAX_SIZE)
        return FALSE;
      number = insert (self, key, bytes, values.offsets != NULL, seed);
    }
    indices[i] = number - 1;
  }
  return TRUE;
}

gboolean
gst_row_parquet_dictionary_encoder_add (GstRowParquetDictionaryEncoder *self,
    const GstRowParquetRun *values, guint max_count, guint16 *indices)
{
#define WITH_WIDTH(width) \
  add_all (self, (GstRowParquetRun){ values->count, width, values->bytes }, max_count, \
      indices)

  if (values->offsets != NULL)
    return add_all (self, *values, max_count, indices);
  if (values->width == sizeof (guint32))
    return WITH_WIDTH (sizeof (guint32));
  return values->width == sizeof (guint64) ? WITH_WIDTH (sizeof (guint64))
                                           : WITH_WIDTH (values->width);
#undef WITH_WIDTH
}
