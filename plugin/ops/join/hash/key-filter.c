/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A Bloom filter in which a key has three bits of one word. */
#include "ops/join/hash/key-filter.h"

#include "stream/replay.h"

#define KEYS_PER_WORD 2

struct _GstRowKeyFilter {
  GstRowOwner owner;
  GstRowHashSeed seed;
  gsize n_words;
  guint64 words[];
};

typedef struct {
  GstRowStage parent;
  GstRowKeyFilter *filter;
  GstRowStage *inner;
} Stage;

static inline gsize
find_word (const GstRowKeyFilter *self, guint64 hash)
{
  return (__uint128_t) hash * self->n_words >> 64;
}

static inline guint64
get_bits (guint64 hash)
{
  const guint64 bit = 1;

  return bit << (hash & 63) | bit << (hash >> 6 & 63) | bit << (hash >> 12 & 63);
}

static inline gboolean
may_have (const GstRowKeyFilter *self, const GstRowKey *key)
{
  const guint64 hash = gst_row_key_hash (key, &self->seed), bits = get_bits (hash);

  return (self->words[find_word (self, hash)] & bits) == bits && !key->is_skipped;
}

static void
free_filter (GstRowOwner *owner)
{
  g_free (owner);
}

static GstRowKeyFilter *
make_filter (const GArray *hashes)
{
  const gsize n_words = hashes->len / KEYS_PER_WORD + 1;
  GstRowKeyFilter *self = g_malloc0 (sizeof *self + n_words * sizeof *self->words);

  gst_row_owner_init (&self->owner, 0, free_filter);
  self->seed = *gst_row_hash_seed ();
  self->n_words = n_words;
  for (guint i = 0; i < hashes->len; i++) {
    const guint64 hash = g_array_index (hashes, guint64, i);

    self->words[find_word (self, hash)] |= get_bits (hash);
  }
  return self;
}

static gboolean
add_hashes (
    GArray *hashes, GstRowKeyer *keyer, const GstRowBatch *batch, guint64 max_rows)
{
  g_autoptr (GError) later = NULL;

  if (!batch->never_waits ||
      MAX (batch->n_expected_rows, hashes->len + batch->n_rows) > max_rows ||
      !gst_row_keyer_read (keyer, batch, &later) || keyer->error != NULL)
    return FALSE;
  for (guint row = 0; row < batch->n_rows; row++)
    g_array_append_vals (hashes,
        &(guint64){ gst_row_key_hash (&keyer->keys[row], gst_row_hash_seed ()) }, 1);
  return TRUE;
}

GstRowKeyFilter *
gst_row_key_filter_read (GstRowJoiner *joiner, GstRowSide side, const GstRowBatch *first,
    guint64 max_rows, guint64 budget, guint64 *weight)
{
  GstRowJoinSide *own = &joiner->sides[side];
  g_autoptr (GstRowKeyer) keyer = gst_row_keyer_copy (own->keyer);
  g_autoptr (GArray) hashes = g_array_new (FALSE, FALSE, sizeof (guint64));
  /* The input gives its error again in its turn, so the keys before that are all. */
  g_autoptr (GError) later = NULL;
  GQueue batches = G_QUEUE_INIT;
  GstRowBatch *batch = NULL;
  gboolean is_whole = add_hashes (hashes, keyer, first, max_rows);

  while (is_whole &&
      (batch = gst_row_stream_next (
           own->input, GST_ROW_BULK_DEMAND, joiner->cancellable, &later)) != NULL) {
    g_queue_push_tail (&batches, batch);
    *weight += batch->owner.weight;
    is_whole = *weight <= budget && batch->schema == first->schema &&
        add_hashes (hashes, keyer, batch, max_rows);
  }
  own->input = gst_row_replay_new (&batches, own->input);
  return is_whole ? make_filter (hashes) : NULL;
}

guint
gst_row_key_filter_count_misses (const GstRowKeyFilter *self, const GstRowKeys *keys)
{
  guint count = 0;

  for (guint row = 0; row < keys->n_rows; row++)
    count += !may_have (self, &keys->keys[row]);
  return count;
}

static gpointer
run_stage (const GstRowStage *stage, const GstRowBatch *batch, gconstpointer input)
{
  const Stage *self = (const Stage *) stage;
  const GstRowKeys *all = input;
  g_autoptr (GstRowBatch) rows = gst_row_batch_new (batch->schema, NULL, all->n_rows);
  g_autoptr (GstRowBlock) block = gst_row_block_new (all->n_rows * sizeof (GstRowKey));
  GstRowKey *keys = (GstRowKey *) block->data;

  for (guint row = 0; row < all->n_rows; row++) {
    if (may_have (self->filter, &all->keys[row])) {
      keys[rows->n_rows] = all->keys[row];
      rows->records[rows->n_rows++] = batch->records[row];
    }
  }
  return self->inner->run (
      self->inner, rows, &(GstRowKeys){ .keys = keys, rows->n_rows });
}

static void
clear_stage (gpointer stage)
{
  gst_row_owner_unref (((Stage *) stage)->filter);
  gst_row_owner_unref (((Stage *) stage)->inner);
}

GstRowStage *
gst_row_key_filter_wrap (GstRowKeyFilter *self, GstRowStage *inner)
{
  Stage *stage =
      gst_row_stage_new ((GstRowStage){ .run = run_stage }, sizeof *stage, clear_stage);

  stage->filter = gst_row_owner_ref (self);
  stage->inner = gst_row_owner_ref (inner);
  return &stage->parent;
}
