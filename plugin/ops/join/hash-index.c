/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Open addressing. A slot holds an entry's address, and some bits of its hash in the top
 * bits that addresses do not use. Tables outgrow the cache, so keys are handled in
 * groups: first all their slots are prefetched, then all their entries. */
#include "ops/join/hash-index.h"

#include "base/error.h"

#define ADDRESS_BITS 48
#define ADDRESS_MASK ((G_GUINT64_CONSTANT (1) << ADDRESS_BITS) - 1)
#define GROUP_SIZE 64
#define HEAD_ROWS 20

static gsize
measure_entry (const GstRowPacked *row)
{
  return (G_STRUCT_OFFSET (GstRowIndexEntry, row) + gst_row_packed_size (row) + 7) &
      ~(gsize) 7;
}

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
  g_clear_pointer (&self->head, gst_row_batch_unref);
  gst_row_owner_unref (self->arena);
  g_clear_pointer (&self->slots, gst_row_owner_unref);
  g_free (self);
}

GstRowIndex *
gst_row_index_start (const GstRowKeyer *keyer, guint64 limit)
{
  GstRowIndex *self = g_new0 (GstRowIndex, 1);

  gst_row_owner_init (&self->owner, 0, free_index);
  self->keyer = gst_row_keyer_copy (keyer);
  self->arena = gst_row_arena_new (limit);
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
  if (!gst_row_keyer_check_rows (keyer, error))
    return FALSE;
  if (batch->n_rows > G_MAXUINT32 - self->n_rows)
    return gst_row_fail (error, LIMIT,
        "a hash table holds at most %u rows.\nLower {memory-limit}, so that they are sorted.",
        G_MAXUINT32);
  follow_schema (self, batch);

  for (guint row = 0; row < batch->n_rows; row++) {
    const GstRowKey *key = &keyer->keys[row];
    GstRowPacked plan = gst_row_packed_plan (&batch->records[row], key);
    GstRowIndexEntry *entry = gst_row_arena_allocate (self->arena, measure_entry (&plan));

    entry->next = key->is_skipped ? NULL : entry;
    entry->number = self->n_rows++;
    if (key->size <= 0)
      self->n_blank_rows[key->size < 0]++;
    gst_row_packed_write (&entry->row, plan, &batch->records[row], key);
  }
  return TRUE;
}

guint64
gst_row_index_measure (const GstRowIndex *self)
{
  return self->arena->size + count_slots (self->n_rows) * sizeof (guint64) + self->n_rows;
}

GstRowIndexEntry *
gst_row_index_next_entry (const GstRowIndex *self, GstRowIndexCursor *cursor)
{
  const GstRowBlock *block;
  GstRowIndexEntry *entry;

  if (cursor->block == self->arena->blocks->len)
    return NULL;
  block = self->arena->blocks->pdata[cursor->block];
  entry = (GstRowIndexEntry *) (block->data + cursor->offset);
  cursor->offset += measure_entry (&entry->row);
  if (cursor->offset == block->size)
    *cursor = (GstRowIndexCursor){ cursor->block + 1 };
  return entry;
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

/* From @slot on, the first slot that is empty or has the bits of @hash. */
static inline guint64 *
find_candidate (const GstRowIndex *self, guint64 *slot, guint64 hash)
{
  while (*slot != 0 && (guint16) (*slot >> ADDRESS_BITS) != (guint16) hash)
    slot = get_following (self, slot);
  return slot;
}

/* From a candidate on, the slot that has @key, or else is empty. */
static inline guint64 *
find_slot (const GstRowIndex *self, guint64 *slot, guint64 hash, const GstRowKey *key)
{
  for (; *slot != 0; slot = find_candidate (self, get_following (self, slot), hash)) {
    GstRowKey held = gst_row_packed_key (&get_entry (*slot)->row);

    if (G_LIKELY (gst_row_key_equal (&held, key)))
      break;
  }
  return slot;
}

static void
insert (GstRowIndex *self, GstRowIndexEntry *entry, guint64 hash)
{
  GstRowKey key = gst_row_packed_key (&entry->row);
  guint64 *slot =
      find_slot (self, find_candidate (self, get_home (self, hash), hash), hash, &key);
  GstRowIndexEntry *last = get_entry (*slot);

  if (last != NULL) {
    entry->next = last->next;
    last->next = entry;
    if (self->repeat == NULL) {
      self->repeat = entry;
      self->repeated_number = last->number;
    }
  }
  *slot = hash << ADDRESS_BITS | (guintptr) entry;
}

/* Returns whether there may be more. */
static gboolean
insert_group (GstRowIndex *self, GstRowIndexCursor *cursor)
{
  GstRowIndexEntry *entries[GROUP_SIZE], *entry;
  guint64 hashes[GROUP_SIZE];
  guint count = 0;

  while (
      count < GROUP_SIZE && (entry = gst_row_index_next_entry (self, cursor)) != NULL) {
    GstRowKey key = gst_row_packed_key (&entry->row);

    if (self->head->n_rows < HEAD_ROWS)
      self->head->records[self->head->n_rows++] = gst_row_packed_record (&entry->row);
    hashes[count] = gst_row_key_hash (&key, &self->seed);
    __builtin_prefetch (get_home (self, hashes[count]));
    entries[count] = entry;
    count += entry->next != NULL;
  }
  for (guint i = 0; i < count; i++)
    insert (self, entries[i], hashes[i]);
  return count == GROUP_SIZE;
}

gboolean
gst_row_index_finish (GstRowIndex *self, GCancellable *cancellable, GError **error)
{
  GstRowIndexCursor cursor = { 0 };

  self->n_slots = count_slots (self->n_rows);
  self->slots = gst_row_block_new (self->n_slots * sizeof (guint64));
  memset (self->slots->data, 0, self->n_slots * sizeof (guint64));
  while (insert_group (self, &cursor))
    if (g_cancellable_set_error_if_cancelled (cancellable, error))
      return FALSE;
  return TRUE;
}

static void
look_up_group (const GstRowIndex *self, const GstRowKey *keys, guint count,
    const guint8 *marks, const GstRowIndexEntry **found)
{
  guint64 hashes[GROUP_SIZE], *slots[GROUP_SIZE];

  for (guint i = 0; i < count; i++) {
    hashes[i] = gst_row_key_hash (&keys[i], &self->seed);
    slots[i] = get_home (self, hashes[i]);
    __builtin_prefetch (slots[i]);
  }
  for (guint i = 0; i < count; i++) {
    slots[i] = find_candidate (self, slots[i], hashes[i]);
    if (*slots[i] != 0)
      gst_row_packed_prefetch (get_entry (*slots[i]));
  }
  for (guint i = 0; i < count; i++) {
    found[i] = keys[i].is_skipped
        ? NULL
        : get_entry (*find_slot (self, slots[i], hashes[i], &keys[i]));
    if (found[i] != NULL)
      __builtin_prefetch (&marks[found[i]->number]);
  }
}

void
gst_row_index_look_up (const GstRowIndex *self, const GstRowKey *keys, guint n_keys,
    const guint8 *marks, const GstRowIndexEntry **found)
{
  for (guint start = 0; start < n_keys; start += GROUP_SIZE)
    look_up_group (
        self, keys + start, MIN (n_keys - start, GROUP_SIZE), marks, found + start);
}

typedef struct {
  GstRowStream parent;
  GstRowIndex *index;
  GstRowStream *rest;
} Dissolution;

static GstRowBatch *
dissolution_next (
    GstRowStream *stream, guint max_rows, GCancellable *cancellable, GError **error)
{
  Dissolution *self = (Dissolution *) stream;
  GPtrArray *blocks = self->index->arena->blocks;
  GstRowIndexCursor cursor = { 0 };
  GstRowBlock *block;
  GstRowBatch *batch;

  if (blocks->len == 0)
    return gst_row_stream_next (self->rest, max_rows, cancellable, error);

  block = blocks->pdata[0];
  batch = gst_row_batch_new (
      self->index->head->schema, NULL, block->size / sizeof (GstRowIndexEntry));
  gst_row_batch_pin (batch, block);
  gst_row_batch_set_origin (batch, &self->index->head->origin);
  while (cursor.block == 0)
    batch->records[batch->n_rows++] =
        gst_row_packed_record (&gst_row_index_next_entry (self->index, &cursor)->row);
  g_ptr_array_remove_index (blocks, 0);
  return batch;
}

static void
dissolution_close (GstRowStream *stream)
{
  gst_row_stream_close (((Dissolution *) stream)->rest);
}

static void
dissolution_clear (GstRowStream *stream)
{
  gst_row_owner_unref (((Dissolution *) stream)->index);
  gst_row_stream_free (((Dissolution *) stream)->rest);
}

GstRowStream *
gst_row_index_dissolve (GstRowIndex *self, GstRowStream *rest)
{
  static const GstRowStreamClass klass = { dissolution_next, dissolution_close,
    dissolution_clear };
  Dissolution *stream = gst_row_stream_new (&klass, sizeof *stream);

  stream->index = self;
  stream->rest = rest;
  return &stream->parent;
}
