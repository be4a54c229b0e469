/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The hash join's table, with its rows. Once it is finished nothing changes it, so any
 * number of threads may look keys up. */
#pragma once

#include "ops/join/index/ordered-index.h"
#include "ops/join/join.h"

struct _GstRowIndex {
  GstRowOwner owner;
  GstRowKeyer *keyer; /* the settings that it was made with */
  /* The first rows with the last schema, which describe the input. NULL if it gave none.
   */
  GstRowBatch *head;
  guint32 n_rows;
  guint32 n_skipped; /* of them, whose keys match nothing */
  GstRowStage *packer;
  GstRowHeldRows *rows;
  GstRowOrderedIndex
      *order; /* in place of the slots, if it is set before the first row */
  const GstRowIndexEntry *repeat; /* the first row whose key came before, or NULL */
  guint32 repeated_number;        /* of the row before that with its key */

  /*< private >*/
  GstRowBlock *slots;
  gsize n_slots;
  GstRowHashSeed seed;
};

/* An empty index, which sets the follow-up of @keyer. @limit only sizes its blocks: the
 * caller enforces the limit. */
GstRowIndex *gst_row_index_start (GstRowKeyer *keyer, guint64 limit);

/* Adds a batch that @keyer has just read. */
gboolean gst_row_index_add (GstRowIndex *self, const GstRowBatch *batch,
    const GstRowKeyer *keyer, GError **error);

/* The memory that it takes once it is finished, with a byte a row for a join's marks. */
guint64 gst_row_index_measure (const GstRowIndex *self);

gboolean gst_row_index_finish (
    GstRowIndex *self, GCancellable *cancellable, GError **error);

/* What a lookup finds. It repeats enough of the entry that the thread which orders the
 * rows need not load that. */
typedef struct {
  const GstRowIndexEntry *last; /* with the key, or NULL */
  guint32 number;
  guint32 text_size;
  GstRowShape shape;
  gboolean is_only; /* no other entry has the key, which is not blank */
} GstRowFound;

static inline GstRowRecord
gst_row_found_record (const GstRowFound *self)
{
  const guint32 *bounds = (const guint32 *) (&self->last->row + 1);

  return (
      GstRowRecord){ (const char *) (bounds + gst_row_shape_count_bounds (self->shape)),
    bounds, self->shape, self->text_size };
}

/* Makes a GstRowBlock of each batch, with a GstRowFound for each row. */
GstRowStage *gst_row_index_lookup_new (GstRowIndex *self);
