/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The rows of a join's build side, packed so that they do not tie up their input's
 * blocks. They are packed where their keys are made, and put in order afterwards. */
#pragma once

#include "row/keyer.h"
#include "spill/packed-row.h"
#include "stream/stream.h"

typedef struct _GstRowIndexEntry GstRowIndexEntry;
struct _GstRowIndexEntry {
  /* The rows of one key form a ring in their input's order, and a lookup gives the last.
   * NULL if the key is skipped. */
  GstRowIndexEntry *next;
  guint32 number; /* of the row in its input, from 0, once the index is finished */
  GstRowPacked row;
};

/* Entries that follow each other in memory, and in their input. */
typedef struct {
  GstRowBlock *block;
  char *start, *end;
  guint n_rows;
} GstRowSegment;

/* A GstRowOwner. */
typedef struct {
  GstRowOwner owner;
  GArray *segments;
  guint64 size;            /* in bytes, the same whichever threads did the packing */
  guint32 n_blank_rows[2]; /* those whose key is "", and null */
} GstRowHeldRows;

GstRowHeldRows *gst_row_held_rows_new (void);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstRowHeldRows, gst_row_owner_unref)

/* Makes GstRowHeldRows of each batch. @limit only sizes the blocks. Takes @columns, which
 * is NULL or as for gst_row_record_narrow(). */
GstRowStage *gst_row_packer_new (guint64 limit, GArray *columns);

/* Moves the rows of @more to the end. */
void gst_row_held_rows_append (GstRowHeldRows *self, GstRowHeldRows *more);

static inline gsize
gst_row_index_entry_measure (const GstRowPacked *row)
{
  return (G_STRUCT_OFFSET (GstRowIndexEntry, row) + gst_row_packed_size (row) + 7) &
      ~(gsize) 7;
}

/* The entry after @self, within a segment. */
static inline GstRowIndexEntry *
gst_row_index_entry_step (const GstRowIndexEntry *self)
{
  return (GstRowIndexEntry *) ((char *) self + gst_row_index_entry_measure (&self->row));
}

/* Goes through the rows in their input's order; all zeros is the start. */
typedef struct {
  guint segment;
  GstRowIndexEntry *entry;
} GstRowHeldCursor;

GstRowIndexEntry *gst_row_held_rows_next (
    const GstRowHeldRows *self, GstRowHeldCursor *cursor);

/* A stream of the rows, with the schema and origin of @head, and then of @rest. Frees
 * their blocks as they are read. Takes @rest. */
GstRowStream *gst_row_held_rows_dissolve (
    GstRowHeldRows *self, GstRowBatch *head, GstRowStream *rest);
