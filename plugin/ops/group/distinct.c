/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* count(distinct x). The state is a hash set. One that grows too large is emptied into
 * chunks on disk, which are sorted and counted in the end. */
#include "base/hash.h"
#include "ops/group/aggregate-class.h"

#define MAX_SHORT_SIZE 15
#define LONG_TAG G_MAXUINT8
#define MIN_CAPACITY 2
#define CHUNK_SIZE ((gsize) 64 << 10)

/* A larger set is saved as chunks. */
#define MAX_SAVED_SIZE ((gsize) 256 << 10)

#define PREFETCH_DISTANCE 8

/* All zeros if it is empty, or stands for a blank. */
typedef union {
  guint64 words[2];
  char bytes[MAX_SHORT_SIZE]; /* of a short value, filled up with zeros */
  struct {
    const char *text; /* of a long value; a set has its own copy */
    guint32 size;
    guint8 check[3]; /* a part of its hash */
    guint8 tag;      /* the size of a short value, or LONG_TAG */
  };
} Slot;

G_STATIC_ASSERT (sizeof (Slot) == MAX_SHORT_SIZE + 1);

typedef struct {
  Slot slot;
  guint64 hash;
} Item;

typedef struct {
  Slot *slots;
  guint32 capacity, count;
  guint32 long_size; /* of all long values */
  guint32 n_chunks;
  GstRowDistinctChunk *chunks; /* with room for a power of two */
} Set;

static GstRowCell
get_value (const Slot *slot)
{
  return slot->tag == LONG_TAG
      ? (GstRowCell){ slot->text, slot->size, GST_ROW_SPELLING_TEXT }
      : (GstRowCell){ slot->bytes, slot->tag, GST_ROW_SPELLING_TEXT };
}

static inline guint64
hash_slot (const Slot *slot, const GstRowHashSeed *seed)
{
  return slot->tag == LONG_TAG ? gst_row_hash_bytes (slot->text, slot->size, seed)
                               : gst_row_hash_step (0, slot->words, seed);
}

static inline Item
make_item (GstRowCell value, const GstRowHashSeed *seed)
{
  Item item = { 0 };

  if (value.size <= MAX_SHORT_SIZE) {
    memcpy (item.slot.bytes, value.bytes, value.size);
    item.slot.tag = value.size;
  } else {
    item.slot = (Slot){ .text = value.bytes, .size = value.size, .tag = LONG_TAG };
  }
  item.hash = hash_slot (&item.slot, seed);
  if (value.size > MAX_SHORT_SIZE)
    memcpy (item.slot.check, &(guint32){ item.hash >> 32 }, sizeof item.slot.check);
  return item;
}

static gboolean
read_cells (const GstRowAggregate *self, const GstRowOperand *operand,
    const GstRowVector *vector, gpointer items)
{
  const GstRowCell *cells = gst_row_vector_read_cells (
      vector, operand, operand->what.program->root->type != GST_ROW_NODE_TYPE_TEXT);
  const GstRowHashSeed *seed = gst_row_hash_seed ();

  for (guint i = 0; cells != NULL && i < vector->evaluation->count; i++) {
    GstRowCell cell = gst_row_cell_is_blank (cells[i]) ? GST_ROW_CELL_NULL : cells[i];

    if (cell.size > MAX_SHORT_SIZE)
      cell = gst_row_vector_keep_cell (vector, cell);
    ((Item *) items)[i] = make_item (cell, seed);
  }
  return cells != NULL;
}

/* The set */

static gsize
measure (const Set *set)
{
  return set->capacity * sizeof (Slot) + set->long_size;
}

/* The slot that has the value, or the empty one where it belongs. */
static inline Slot *
find_slot (const Set *set, const Slot *wanted, guint64 hash)
{
  for (;; hash++) {
    Slot *slot = &set->slots[hash & (set->capacity - 1)];

    if (slot->tag == 0 ||
        (slot->words[1] == wanted->words[1] &&
            (slot->tag == LONG_TAG ? memcmp (slot->text, wanted->text, slot->size) == 0
                                   : slot->words[0] == wanted->words[0])))
      return slot;
  }
}

static void
grow (Set *set, GstRowStateHeap *heap)
{
  const GstRowHashSeed *seed = gst_row_hash_seed ();
  const Set old = *set;
  gsize size;

  set->capacity = MAX (2 * old.capacity, MIN_CAPACITY);
  size = set->capacity * sizeof (Slot);
  set->slots = gst_row_state_heap_allocate (heap, &size);
  memset (set->slots, 0, size);
  for (guint32 i = 0; i < old.capacity; i++)
    if (old.slots[i].tag != 0)
      *find_slot (set, &old.slots[i], hash_slot (&old.slots[i], seed)) = old.slots[i];
  gst_row_state_heap_release (heap, old.slots, old.capacity * sizeof (Slot));
}

static void
add_chunk (Set *set, GstRowDistinctChunk chunk, GstRowStateHeap *heap)
{
  if ((set->n_chunks & (set->n_chunks - 1)) == 0) {
    const gsize old_size = set->n_chunks * sizeof chunk;
    gsize size = MAX (2 * old_size, sizeof chunk);
    GstRowDistinctChunk *chunks = gst_row_state_heap_allocate (heap, &size);

    if (set->chunks != NULL)
      memcpy (chunks, set->chunks, old_size);
    gst_row_state_heap_release (heap, set->chunks, old_size);
    set->chunks = chunks;
  }
  set->chunks[set->n_chunks++] = chunk;
}

/* Writes the values in memory to disk, and appends their chunks to @chunks. */
static void
write_chunks (const GstRowAggregate *self, const Set *set, GArray *chunks)
{
  g_autoptr (GstRowBlock) entries = gst_row_block_new (CHUNK_SIZE);

  for (guint32 i = 0; i < set->capacity; i++) {
    if (set->slots[i].tag != 0)
      gst_row_distinct_entry_write (get_value (&set->slots[i]), &entries);
    if (entries->size >= (i + 1 < set->capacity ? CHUNK_SIZE : 1)) {
      const GstRowDistinctChunk chunk = gst_row_distinct_file_add (self->file, entries);

      g_array_append_val (chunks, chunk);
    }
  }
}

static GArray *
list_chunks (const Set *set)
{
  return g_array_append_vals (g_array_new (FALSE, FALSE, sizeof (GstRowDistinctChunk)),
      set->chunks, set->n_chunks);
}

static void
spill (const GstRowAggregate *self, Set *set, GstRowStateHeap *heap)
{
  g_autoptr (GArray) chunks = g_array_new (FALSE, FALSE, sizeof (GstRowDistinctChunk));

  write_chunks (self, set, chunks);
  for (guint i = 0; i < chunks->len; i++)
    add_chunk (set, g_array_index (chunks, GstRowDistinctChunk, i), heap);
  for (guint32 i = 0; i < set->capacity; i++)
    if (set->slots[i].tag == LONG_TAG)
      gst_row_state_heap_release (
          heap, (gpointer) set->slots[i].text, set->slots[i].size);
  memset (set->slots, 0, set->capacity * sizeof (Slot));
  set->count = set->long_size = 0;
}

/* While it grows, a set has its old slots too. */
static void
make_room (const GstRowAggregate *self, Set *set, GstRowStateHeap *heap)
{
  if (measure (set) + 2 * sizeof (Slot) * set->capacity >
      gst_row_distinct_file_get_set_limit (self->file))
    spill (self, set, heap);
  else
    grow (set, heap);
}

static inline void
insert (const GstRowAggregate *self, Set *set, const Item *item, GstRowStateHeap *heap)
{
  Slot *slot;
  gsize size;

  if (G_UNLIKELY (set->capacity == 0))
    grow (set, heap);
  if ((slot = find_slot (set, &item->slot, item->hash))->tag != 0)
    return;
  if (G_UNLIKELY (set->count >= (gsize) set->capacity * 3 / 4)) {
    make_room (self, set, heap);
    slot = find_slot (set, &item->slot, item->hash);
  }
  *slot = item->slot;
  set->count++;
  if (slot->tag != LONG_TAG)
    return;
  size = slot->size;
  slot->text = memcpy (gst_row_state_heap_allocate (heap, &size), slot->text, slot->size);
  set->long_size += size;
  if (measure (set) > gst_row_distinct_file_get_set_limit (self->file))
    spill (self, set, heap);
}

/* The class */

static void
add (const GstRowAggregate *self, gconstpointer data, gpointer const *states, guint count,
    GstRowStateHeap *heap)
{
  const Item *items = data;

  for (guint i = 0; i < count; i++) {
    const guint ahead = i + PREFETCH_DISTANCE;

    if (ahead < count) {
      const Set *set = gst_row_aggregate_get_state (self, states[ahead]);

      if (set->capacity > 0)
        __builtin_prefetch (&set->slots[items[ahead].hash & (set->capacity - 1)]);
    }
    if (items[i].slot.tag != 0)
      insert (self, gst_row_aggregate_get_state (self, states[i]), &items[i], heap);
  }
}

/* Values that came in the order of their slots would pile up in a smaller set. */
static const Slot *
get_shuffled_slot (const Set *set, guint32 index)
{
  return &set->slots[(index * 0x9e3779b1U) & (set->capacity - 1)];
}

static void
merge (const GstRowAggregate *self, gpointer state, gconstpointer data,
    GstRowStateHeap *heap)
{
  const GstRowHashSeed *seed = gst_row_hash_seed ();
  const Set *other = data;

  for (guint32 i = 0; i < other->capacity; i++) {
    const Slot *slot = get_shuffled_slot (other, i);

    if (slot->tag != 0)
      insert (self, state, &(Item){ *slot, hash_slot (slot, seed) }, heap);
  }
  for (guint32 i = 0; i < other->n_chunks; i++)
    add_chunk (state, other->chunks[i], heap);
}

/* The numbers of chunks and of entries, and then those. */
static void
save (const GstRowAggregate *self, gconstpointer state, GstRowBlock **out)
{
  const Set *set = state;
  g_autoptr (GArray) all = NULL;
  guint32 counts[] = { set->n_chunks, set->count };

  if (measure (set) > MAX_SAVED_SIZE) {
    write_chunks (self, set, all = list_chunks (set));
    counts[0] = all->len;
    counts[1] = 0;
  }
  gst_row_block_append (out, counts, sizeof counts);
  if (counts[0] > 0)
    gst_row_block_append (out, all != NULL ? (gpointer) all->data : set->chunks,
        counts[0] * sizeof *set->chunks);
  for (guint32 i = 0; counts[1] > 0 && i < set->capacity; i++)
    if (get_shuffled_slot (set, i)->tag != 0)
      gst_row_distinct_entry_write (get_value (get_shuffled_slot (set, i)), out);
}

static const char *
merge_saved (
    const GstRowAggregate *self, gpointer state, const char *saved, GstRowStateHeap *heap)
{
  const GstRowHashSeed *seed = gst_row_hash_seed ();
  GstRowDistinctChunk chunk;
  guint32 counts[2];

  memcpy (counts, saved, sizeof counts);
  saved += sizeof counts;
  for (guint32 i = 0; i < counts[0]; i++, saved += sizeof chunk) {
    memcpy (&chunk, saved, sizeof chunk);
    add_chunk (state, chunk, heap);
  }
  for (guint32 i = 0; i < counts[1]; i++) {
    const Item item = make_item (gst_row_distinct_entry_read (&saved), seed);

    insert (self, state, &item, heap);
  }
  return saved;
}

static gboolean
write_count (const GstRowAggregate *self, const GstRowOperand *operand,
    gconstpointer state, GstRowScratch *scratch, GstRowCell *cell,
    GCancellable *cancellable, GError **error)
{
  const Set *set = state;
  guint64 count = set->count;

  if (set->n_chunks > 0) {
    g_autoptr (GArray) chunks = list_chunks (set);

    write_chunks (self, set, chunks);
    if (!gst_row_distinct_file_count (self->file, (GstRowDistinctChunk *) chunks->data,
            chunks->len, &count, cancellable, error))
      return FALSE;
  }
  *cell = gst_row_aggregate_write_count (count, scratch);
  return TRUE;
}

const GstRowAggregateClass gst_row_count_distinct_class = { sizeof (Set), sizeof (Item),
  FALSE, read_cells, add, merge, save, merge_saved, gst_row_aggregate_describe_count,
  write_count };
