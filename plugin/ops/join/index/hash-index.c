/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Open addressing. A slot holds an entry's address, and some bits of its hash in the top
 * bits that addresses do not use. Tables outgrow the cache, so keys are handled in
 * groups: first all their slots are prefetched, then all their entries. */
#include "ops/join/index/hash-index.h"

#include "base/error.h"
#include "stream/parallel-map.h"

#define ADDRESS_BITS 48
#define ADDRESS_MASK ((G_GUINT64_CONSTANT (1) << ADDRESS_BITS) - 1)
#define GROUP_SIZE 64
#define PREFETCH_DISTANCE 2048
#define HEAD_ROWS 20

static gsize
count_slots (guint32 n_rows)
{
  return (gsize) n_rows + n_rows / 4 * 3 + 4;
}

static void
free_index (GstRowOwner *owner)
{
  GstRowIndex *self = (GstRowIndex *) owner;

  gst_row_keyer_free (self->keyer);
  gst_row_owner_unref (self->packer);
  g_clear_pointer (&self->head, gst_row_batch_unref);
  gst_row_owner_unref (self->rows);
  g_clear_pointer (&self->order, gst_row_ordered_index_free);
  g_clear_pointer (&self->slots, gst_row_owner_unref);
  g_free (self);
}

GstRowIndex *
gst_row_index_start (GstRowKeyer *keyer, guint64 limit)
{
  GstRowIndex *self = g_new0 (GstRowIndex, 1);

  gst_row_owner_init (&self->owner, 0, free_index);
  self->keyer = gst_row_keyer_copy (keyer);
  self->rows = gst_row_held_rows_new ();
  self->packer = gst_row_packer_new (limit, NULL);
  self->seed = *gst_row_hash_seed ();
  return self;
}

static void
follow_schema (GstRowIndex *self, const GstRowBatch *batch)
{
  if (self->head == NULL) {
    self->head = gst_row_batch_new (batch->schema, NULL, HEAD_ROWS);
    gst_row_batch_set_origin (
        self->head, &(GstRowOrigin){ batch->origin.name, .first = 1 });
  }
  gst_row_schema_replace (&self->head->schema, batch->schema);
}

gboolean
gst_row_index_add (
    GstRowIndex *self, const GstRowBatch *batch, const GstRowKeyer *keyer, GError **error)
{
  const GstRowKeys keys = gst_row_keyer_get_keys (keyer);
  g_autoptr (GstRowHeldRows) more = NULL;

  if (!gst_row_keyer_check_rows (keyer, error))
    return FALSE;
  if (batch->n_rows > G_MAXUINT32 - self->n_rows)
    return gst_row_fail (error, LIMIT,
        "a hash table holds at most %u rows.\nLower {memory-limit}, so that they are sorted.",
        G_MAXUINT32);
  follow_schema (self, batch);
  more = gst_row_keyer_run_stage (keyer, batch, self->packer);
  if (self->order != NULL)
    gst_row_ordered_index_add (self->order, more, &keys, self->n_rows);
  gst_row_held_rows_append (self->rows, more);
  self->n_rows += batch->n_rows;
  for (guint row = 0; keyer->has_skipped && row < batch->n_rows; row++)
    self->n_skipped += keyer->keys[row].is_skipped;
  return TRUE;
}

guint64
gst_row_index_measure (const GstRowIndex *self)
{
  return self->rows->size +
      (self->order != NULL ? gst_row_ordered_index_measure (self->order)
                           : count_slots (self->n_rows) * sizeof (guint64)) +
      self->n_rows;
}

static inline guint64 *
get_home (const GstRowIndex *self, guint64 hash)
{
  return (guint64 *) self->slots->data +
      (gsize) ((__uint128_t) hash * self->n_slots >> 64);
}

static inline GstRowIndexEntry *
get_entry (guint64 slot)
{
  return (GstRowIndexEntry *) (guintptr) (slot & ADDRESS_MASK);
}

static inline guint64 *
get_following (const GstRowIndex *self, guint64 *slot)
{
  guint64 *slots = (guint64 *) self->slots->data;

  return slot + 1 < slots + self->n_slots ? slot + 1 : slots;
}

static inline guint64
load (const guint64 *slot)
{
  return __atomic_load_n (slot, __ATOMIC_ACQUIRE);
}

/* From *@slot on, finds the first slot that is empty or has the bits of @hash, and
 * returns what it holds. */
static inline guint64
find_candidate (const GstRowIndex *self, guint64 **slot, guint64 hash)
{
  guint64 held;

  while ((held = load (*slot)) != 0 && (guint16) (held >> ADDRESS_BITS) != (guint16) hash)
    *slot = get_following (self, *slot);
  return held;
}

/* The same for the slot that has @key, or else is empty. */
static inline guint64
find_slot (const GstRowIndex *self, guint64 **slot, guint64 hash, const GstRowKey *key)
{
  guint64 held;

  for (; (held = find_candidate (self, slot, hash)) != 0;
       *slot = get_following (self, *slot)) {
    GstRowKey held_key = gst_row_packed_key (&get_entry (held)->row);

    if (G_LIKELY (gst_row_key_equal (&held_key, key)))
      break;
  }
  return held;
}

/* Filling the table. On the pool, each key's first row gets its slot, and any other is
 * set aside. Those are then linked in, in order, by the thread that takes the tasks. */

typedef struct {
  GstRowTask task;
  GstRowIndex *index;
  const GstRowSegment *segment;
  guint32 first_number;
  gint *has_repeats; /* atomic */
} Filling;

/* As an entry's next, it marks the entry as set aside. */
static GstRowIndexEntry aside;

static inline void
claim_slot (const Filling *self, GstRowIndexEntry *entry, guint64 hash)
{
  GstRowKey key = gst_row_packed_key (&entry->row);
  guint64 *slot = get_home (self->index, hash), held;
  GstRowIndexEntry *later;

  do {
    held = find_slot (self->index, &slot, hash, &key);
    later =
        held != 0 && get_entry (held)->number < entry->number ? entry : get_entry (held);
  } while (later != entry &&
      !__atomic_compare_exchange_n (slot, &held, hash << ADDRESS_BITS | (guintptr) entry,
          FALSE, __ATOMIC_RELEASE, __ATOMIC_RELAXED));

  if (later == NULL)
    return;
  later->next = &aside;
  if (!g_atomic_int_get (self->has_repeats))
    g_atomic_int_set (self->has_repeats, TRUE);
}

static inline void
link_repeat (GstRowIndex *self, GstRowIndexEntry *entry, guint64 hash)
{
  GstRowKey key = gst_row_packed_key (&entry->row);
  guint64 *slot = get_home (self, hash);
  GstRowIndexEntry *last = get_entry (find_slot (self, &slot, hash, &key));

  entry->next = last->next;
  last->next = entry;
  if (self->repeat == NULL) {
    self->repeat = entry;
    self->repeated_number = last->number;
  }
  __atomic_store_n (slot, hash << ADDRESS_BITS | (guintptr) entry, __ATOMIC_RELEASE);
}

G_ALWAYS_INLINE static inline void
fill (const Filling *self, gboolean links_repeats)
{
  GstRowIndexEntry *entry = (GstRowIndexEntry *) self->segment->start;
  guint32 number = self->first_number;

  while ((char *) entry < self->segment->end) {
    GstRowIndexEntry *entries[GROUP_SIZE];
    guint64 hashes[GROUP_SIZE];
    guint count = 0;

    for (; count < GROUP_SIZE && (char *) entry < self->segment->end;
         entry = gst_row_index_entry_step (entry)) {
      GstRowKey key = gst_row_packed_key (&entry->row);

      /* Each step depends on the last, which hides the way from the processor. */
      gst_row_packed_prefetch ((char *) entry + PREFETCH_DISTANCE);
      if (!links_repeats)
        entry->number = number++;
      if (links_repeats ? entry->next != &aside : entry->next == NULL)
        continue;
      hashes[count] = gst_row_key_hash (&key, &self->index->seed);
      __builtin_prefetch (get_home (self->index, hashes[count]));
      entries[count++] = entry;
    }
    for (guint i = 0; i < count; i++)
      if (links_repeats)
        link_repeat (self->index, entries[i], hashes[i]);
      else
        claim_slot (self, entries[i], hashes[i]);
  }
}

static void
run_filling (GstRowTask *task)
{
  fill ((Filling *) task, FALSE);
}

static void
free_filling (GstRowTask *task)
{
  g_free (task);
}

static gboolean
fill_slots (GstRowIndex *self, GCancellable *cancellable, GError **error)
{
  const GArray *segments = self->rows->segments;
  gint has_repeats = FALSE;
  g_autoptr (GstRowMap) map = gst_row_map_new ();
  Filling next = { { run_filling, free_filling }, self, .has_repeats = &has_repeats };

  for (guint n_added = 0, n_taken = 0; n_taken < segments->len; n_taken++) {
    g_autofree Filling *done = NULL;

    for (; n_added < segments->len && gst_row_map_has_room (map); n_added++) {
      next.segment = &g_array_index (segments, GstRowSegment, n_added);
      gst_row_map_add (map, g_memdup2 (&next, sizeof next));
      next.first_number += next.segment->n_rows;
    }
    done = gst_row_map_take (map);
    if (g_cancellable_set_error_if_cancelled (cancellable, error))
      return FALSE;
    if (g_atomic_int_get (&has_repeats))
      fill (done, TRUE);
  }
  return TRUE;
}

gboolean
gst_row_index_finish (GstRowIndex *self, GCancellable *cancellable, GError **error)
{
  GstRowHeldCursor cursor = { 0 };

  for (guint row = 0; row < MIN (self->n_rows, HEAD_ROWS); row++)
    self->head->records[self->head->n_rows++] =
        gst_row_packed_record (&gst_row_held_rows_next (self->rows, &cursor)->row);
  if (self->order != NULL)
    return gst_row_ordered_index_finish (self->order, cancellable, error);
  self->n_slots = count_slots (self->n_rows);
  self->slots = gst_row_block_new (self->n_slots * sizeof (guint64));
  memset (self->slots->data, 0, self->n_slots * sizeof (guint64));
  return fill_slots (self, cancellable, error);
}

/* Looking up */

typedef struct {
  GstRowStage parent;
  GstRowIndex *index;
} Lookup;

static void
look_up_group (
    const GstRowIndex *self, const GstRowKey *keys, guint count, GstRowFound *found)
{
  guint64 hashes[GROUP_SIZE], *slots[GROUP_SIZE];

  for (guint i = 0; i < count; i++) {
    hashes[i] = gst_row_key_hash (&keys[i], &self->seed);
    slots[i] = get_home (self, hashes[i]);
    __builtin_prefetch (slots[i]);
  }
  for (guint i = 0; i < count; i++) {
    guint64 held = find_candidate (self, &slots[i], hashes[i]);

    /* The key is usually in these two lines. The encoder loads the rest. */
    if (held != 0) {
      __builtin_prefetch (get_entry (held));
      __builtin_prefetch ((const char *) get_entry (held) + 64);
    }
  }
  for (guint i = 0; i < count; i++) {
    const GstRowIndexEntry *last = keys[i].is_skipped
        ? NULL
        : get_entry (find_slot (self, &slots[i], hashes[i], &keys[i]));

    found[i] = last == NULL ? (GstRowFound){ NULL }
                            : (GstRowFound){ last, last->number, last->row.text_size,
                                last->row.shape, last->next == last && keys[i].size > 0 };
  }
}

static gpointer
look_up (const GstRowStage *stage, const GstRowBatch *batch, gconstpointer input)
{
  const GstRowKey *keys = ((const GstRowKeys *) input)->keys;
  const guint n_rows = ((const GstRowKeys *) input)->n_rows;
  GstRowBlock *found = gst_row_block_new (n_rows * sizeof (GstRowFound));

  for (guint start = 0; start < n_rows; start += GROUP_SIZE)
    look_up_group (((Lookup *) stage)->index, keys + start,
        MIN (n_rows - start, GROUP_SIZE), (GstRowFound *) found->data + start);
  return found;
}

static void
free_lookup (GstRowOwner *owner)
{
  gst_row_owner_unref (((Lookup *) owner)->index);
  g_free (owner);
}

GstRowStage *
gst_row_index_lookup_new (GstRowIndex *self)
{
  Lookup *lookup = g_new (Lookup, 1);

  *lookup = (Lookup){ { .run = look_up }, gst_row_owner_ref (self) };
  gst_row_owner_init (&lookup->parent.owner, 0, free_lookup);
  return &lookup->parent;
}
