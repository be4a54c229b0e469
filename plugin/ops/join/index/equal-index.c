/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The index by equal key: a hash table with open addressing. A slot holds the address of
 * its key's last row, and some bits of the hash in the top bits that addresses do not
 * use. Tables outgrow the cache, so slots and entries are prefetched.
 *
 * The rows of one key form a ring in their input's order. For match=last they form a list
 * in the reverse order instead, whose end points to itself. */
#include "ops/join/index/index.h"
#include "stream/parallel-map.h"

#define ADDRESS_BITS 48
#define ADDRESS_MASK ((G_GUINT64_CONSTANT (1) << ADDRESS_BITS) - 1)
#define GROUP_SIZE 64
#define STEP_DISTANCE 16

/* For every four rows. */
#define SLOTS 7

typedef struct {
  GstRowBlock *slots;
  gsize n_slots;
  GstRowHashSeed seed;
  gboolean is_reversed;
} Table;

static gpointer
new_table (const GstRowSearch *search)
{
  return g_memdup2 (&(Table){ .seed = *gst_row_hash_seed (),
                        .is_reversed = search->match == GST_ROW_MATCH_LAST },
      sizeof (Table));
}

static void
free_table (gpointer table)
{
  g_clear_pointer (&((Table *) table)->slots, gst_row_owner_unref);
  g_free (table);
}

static inline guint64 *
get_home (const Table *self, guint64 hash)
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
get_following (const Table *self, guint64 *slot)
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
find_candidate (const Table *self, guint64 **slot, guint64 hash)
{
  guint64 held;

  while ((held = load (*slot)) != 0 && (guint16) (held >> ADDRESS_BITS) != (guint16) hash)
    *slot = get_following (self, *slot);
  return held;
}

/* The same for the slot that has @key, or else is empty. */
static inline guint64
find_slot (const Table *self, guint64 **slot, guint64 hash, const GstRowKey *key)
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
 * marked. Those are then linked in, in order, by the thread that takes the tasks. */

typedef struct {
  GstRowTask task;
  GstRowIndex *index;
  const Table *table;
  const GstRowSegment *segment;
  guint32 first_number;
  gint *has_repeats; /* atomic */
} Filling;

/* As an entry's next, it marks a repeat that is yet to be linked. */
static GstRowIndexEntry unlinked;

static inline void
claim_slot (const Filling *self, GstRowIndexEntry *entry, guint64 hash)
{
  GstRowKey key = gst_row_packed_key (&entry->row);
  guint64 *slot = get_home (self->table, hash), held;
  GstRowIndexEntry *later;

  do {
    held = find_slot (self->table, &slot, hash, &key);
    later =
        held != 0 && get_entry (held)->number < entry->number ? entry : get_entry (held);
  } while (later != entry &&
      !__atomic_compare_exchange_n (slot, &held, hash << ADDRESS_BITS | (guintptr) entry,
          FALSE, __ATOMIC_RELEASE, __ATOMIC_RELAXED));

  if (later == NULL)
    return;
  later->next = &unlinked;
  if (!g_atomic_int_get (self->has_repeats))
    g_atomic_int_set (self->has_repeats, TRUE);
}

static inline void
link_repeat (GstRowIndex *self, GstRowIndexEntry *entry, guint64 hash)
{
  GstRowKey key = gst_row_packed_key (&entry->row);
  const Table *table = self->table;
  guint64 *slot = get_home (table, hash);
  GstRowIndexEntry *last = get_entry (find_slot (table, &slot, hash, &key));

  entry->next = table->is_reversed ? last : last->next;
  if (!table->is_reversed)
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

      gst_row_index_entry_prefetch_ahead (entry);
      if (!links_repeats)
        entry->number = number++;
      if (links_repeats ? entry->next != &unlinked : entry->next == NULL)
        continue;
      hashes[count] = gst_row_key_hash (&key, &self->table->seed);
      __builtin_prefetch (get_home (self->table, hashes[count]));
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
  Filling next = { { run_filling, free_filling }, self, self->table,
    .has_repeats = &has_repeats };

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

static gboolean
finish (GstRowIndex *self, GCancellable *cancellable, GError **error)
{
  Table *table = self->table;

  table->n_slots = ((gsize) self->rows->n_rows / 4 + 1) * SLOTS;
  table->slots = gst_row_block_new (table->n_slots * sizeof (guint64));
  memset (table->slots->data, 0, table->n_slots * sizeof (guint64));
  return fill_slots (self, cancellable, error);
}

/* Searching. A lookup resumes from its key's last row. */

/* Member by member, since a compound literal would pass through the stack and stall. */
static inline void
start_search (
    GstRowLookup *self, const GstRowSearch *search, const GstRowIndexEntry *last)
{
  const gboolean repeats = last->next != last,
                 is_once = search->match == GST_ROW_MATCH_ONCE;

  self->first = is_once ? NULL : search->match == GST_ROW_MATCH_LAST ? last : last->next;
  if (G_UNLIKELY (repeats))
    __builtin_prefetch (self->first);
  self->key = last->number;
  self->verdict =
      search->is_whole && !is_once ? GST_ROW_VERDICT_PASSES : GST_ROW_VERDICT_UNTESTED;
  self->has_more = repeats | is_once;
  self->key_repeats = repeats;
  self->resume = last;
}

/* Three steps follow each other at a distance, so that each works while the loads of the
 * one before are under way. */
static void
look_up (const GstRowIndex *index, const GstRowSearch *search, const GstRowKeys *all,
    GstRowLookup *lookups)
{
  const Table table = *(const Table *) index->table;
  const GstRowKey *const keys = all->keys;
  const guint count = all->n_rows;
  guint64 hashes[4 * STEP_DISTANCE] = { 0 }, *slots[4 * STEP_DISTANCE] = { NULL };

  for (guint next = 0; next < count + 2 * STEP_DISTANCE; next++) {
    guint row = next, at = row % G_N_ELEMENTS (slots);

    if (row < count) {
      hashes[at] = gst_row_key_hash (&keys[row], &table.seed);
      __builtin_prefetch (slots[at] = get_home (&table, hashes[at]));
    }
    at = (row -= STEP_DISTANCE) % G_N_ELEMENTS (slots);
    if (row < count) {
      const char *entry =
          (const char *) get_entry (find_candidate (&table, &slots[at], hashes[at]));

      /* The key is usually in these two lines. The encoder loads the rest. */
      if (entry != NULL) {
        __builtin_prefetch (entry);
        __builtin_prefetch (entry + 64);
      }
    }
    at = (row -= STEP_DISTANCE) % G_N_ELEMENTS (slots);
    if (row < count) {
      const GstRowIndexEntry *last = keys[row].is_skipped
          ? NULL
          : get_entry (find_slot (&table, &slots[at], hashes[at], &keys[row]));

      if (last != NULL)
        start_search (&lookups[row], search, last);
      else
        lookups[row] = (GstRowLookup){ .key = GST_ROW_NO_KEY };
    }
  }
}

/* The state has a zeroed element of @size for each held row. */
static gpointer
get_state (const GstRowIndex *index, GstRowListing *listing, gsize size)
{
  const gsize total = index->rows->n_rows * size;

  if (*listing->state == NULL)
    memset ((*listing->state = gst_row_block_new (total))->data, 0, total);
  return (*listing->state)->data;
}

/* For match=once, the state has a link for each row: the address of a later row of its
 * ring, or 0 for the next, and this bit once the row is taken. */
#define IS_TAKEN ((guintptr) 1)

/* The rows of the key that no probe row has taken. Taken ones are unlinked on the way,
 * but for the last, which leads to the first. */
static void
list_free (const GstRowIndex *index, const GstRowSearch *search, GstRowListing *listing,
    guint wanted)
{
  guintptr *links = get_state (index, listing, sizeof *links);
  const GstRowIndexEntry *last = listing->lookup->resume,
                         *before = listing->n_listings == 0 ? last : listing->places[0],
                         *entry = before;

  while (wanted > 0 && !listing->is_done) {
    const guintptr link = links[entry->number] & ~IS_TAKEN;

    entry = link != 0 ? get_entry (link) : entry->next;
    links[before->number] = (links[before->number] & IS_TAKEN) | (guintptr) entry;
    listing->is_done = entry == last;
    if (links[entry->number] & IS_TAKEN)
      continue;
    gst_row_listing_add (listing, before = entry, search->is_whole);
    listing->is_done |= search->is_whole;
    wanted--;
  }
  listing->places[0] = before;
}

static void
note_partner (const GstRowIndex *index, const GstRowSearch *search,
    const GstRowListing *listing, const GstRowCandidate *candidate)
{
  if (search->match == GST_ROW_MATCH_ONCE)
    ((guintptr *) (*listing->state)->data)[candidate->number] |= IS_TAKEN;
}

/* For match=last in an application's index, which has rings. */
static void
list_ring_backward (const GstRowSearch *search, GstRowListing *listing)
{
  const GstRowIndexEntry *last = listing->lookup->resume;
  GstRowCandidate *low, *high;

  for (const GstRowIndexEntry *entry = last->next; entry != last; entry = entry->next)
    gst_row_listing_add (listing, entry, search->is_whole);
  low = (GstRowCandidate *) listing->candidates->data;
  for (high = low + gst_row_listing_count (listing) - 1; low < high; low++, high--) {
    GstRowCandidate moved = *low;

    *low = *high;
    *high = moved;
  }
  listing->is_done = TRUE;
}

static gboolean
list (const GstRowIndex *index, const GstRowSearch *search, GstRowListing *listing,
    guint wanted)
{
  const gboolean is_reversed = ((const Table *) index->table)->is_reversed;
  const gboolean lists_once =
      search->needs_each_once && search->is_whole && listing->n_listings == 0;
  const GstRowIndexEntry *last = listing->lookup->resume;
  const GstRowIndexEntry *entry =
      listing->n_listings == 0 ? listing->lookup->first : listing->places[0];

  if ((search->match == GST_ROW_MATCH_ONCE || lists_once) && listing->state == NULL)
    return FALSE;
  if (search->match == GST_ROW_MATCH_ONCE) {
    list_free (index, search, listing, wanted);
    return TRUE;
  }
  if (search->match == GST_ROW_MATCH_LAST && !is_reversed) {
    list_ring_backward (search, listing);
  } else if (lists_once) {
    guint8 *was_listed = (guint8 *) get_state (index, listing, 1) + last->number;

    listing->is_done = *was_listed;
    *was_listed = TRUE;
  }
  for (; wanted > 0 && !listing->is_done; wanted--) {
    gst_row_listing_add (listing, entry = entry->next, search->is_whole);
    listing->is_done = entry == (is_reversed ? entry->next : last);
  }
  listing->places[0] = entry;
  return TRUE;
}

const GstRowIndexKind gst_row_equal_index = {
  .row_size = SLOTS * sizeof (guint64) / 4,
  .new_table = new_table,
  .finish = finish,
  .free_table = free_table,
  .look_up = look_up,
  .list = list,
  .note_partner = note_partner,
};
