/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The hash join's table, with its rows. Once it is finished nothing changes it, so any
 * number of threads may look keys up. */
#pragma once

#include "ops/join/join.h"
#include "spill/arena.h"
#include "stream/stream.h"

typedef struct _GstRowIndexEntry GstRowIndexEntry;
struct _GstRowIndexEntry {
  /* The rows of one key form a ring in their input's order, and a lookup gives the last.
   * NULL if the key is skipped. */
  GstRowIndexEntry *next;
  guint32 number; /* of the row in its input, from 0 */
  GstRowPacked row;
};

struct _GstRowIndex {
  GstRowOwner owner;
  GstRowKeyer *keyer; /* the settings that it was made with */
  /* The first rows with the last schema, which describe the input. NULL if it gave none.
   */
  GstRowBatch *head;
  guint32 n_rows;
  guint32 n_blank_rows[2];        /* those whose key is "", and null */
  const GstRowIndexEntry *repeat; /* some row whose key is not unique, or NULL */
  guint32 repeated_number;        /* of the row before that with its key */

  /*< private >*/
  GstRowArena *arena;
  GstRowBlock *slots;
  gsize n_slots;
  GstRowHashSeed seed;
};

/* An empty index. @limit only sizes its blocks: the caller enforces the limit. */
GstRowIndex *gst_row_index_start (const GstRowKeyer *keyer, guint64 limit);

/* Adds a batch that @keyer has just read. */
gboolean gst_row_index_add (GstRowIndex *self, const GstRowBatch *batch,
    const GstRowKeyer *keyer, GError **error);

/* The memory that it takes once it is finished, with a byte a row for a join's marks. */
guint64 gst_row_index_measure (const GstRowIndex *self);

gboolean gst_row_index_finish (
    GstRowIndex *self, GCancellable *cancellable, GError **error);

/* For each key, the last entry that has it, or NULL. Prefetches the entry's byte in
 * @marks. */
void gst_row_index_look_up (const GstRowIndex *self, const GstRowKey *keys, guint n_keys,
    const guint8 *marks, const GstRowIndexEntry **found);

/* Goes through the rows in their input's order; all zeros is the start. */
typedef struct {
  guint block;
  gsize offset;
} GstRowIndexCursor;

GstRowIndexEntry *gst_row_index_next_entry (
    const GstRowIndex *self, GstRowIndexCursor *cursor);

/* A stream of the rows of an unfinished index, and then of @rest. Frees the index's
 * blocks as they are read. Takes @self and @rest. */
GstRowStream *gst_row_index_dissolve (GstRowIndex *self, GstRowStream *rest);
