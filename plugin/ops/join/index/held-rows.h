/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The rows of a join's build side, packed so that they do not tie up their input's
 * blocks. They are packed where their keys are made, and put in order afterwards. */
#pragma once

#include "expr/condition.h"
#include "row/keyer.h"
#include "spill/packed-row.h"

typedef struct _GstRowIndexEntry GstRowIndexEntry;
struct _GstRowIndexEntry {
  /* NULL if the row is no one's candidate. Else itself, until the table links it. */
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
  guint64 size; /* in bytes, the same whichever threads did the packing */
  guint32 n_rows;
  guint32 n_blank_rows[2]; /* those whose key is "", and null */
} GstRowHeldRows;

GstRowHeldRows *gst_row_held_rows_new (void);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstRowHeldRows, gst_row_owner_unref)

/* Makes GstRowHeldRows of each batch. @limit only sizes the blocks. @columns
 * is NULL or as for gst_row_record_narrow(). */
GstRowStage *gst_row_packer_new (guint64 limit, GArray *columns);

/* Before they are in an index: makes the rows for which @test is not true no one's
 * candidates. A row that it cannot test stays, for the join's condition to report. */
void gst_row_held_rows_exclude (GstRowHeldRows *self, GstRowCondition *test);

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

/* For a walk. Entries vary in size, so the hardware cannot prefetch them. */
static inline void
gst_row_index_entry_prefetch_ahead (const GstRowIndexEntry *self)
{
  gst_row_packed_prefetch ((const char *) self + 2048);
}

/* Goes through the rows in their input's order; all zeros is the start. */
typedef struct {
  guint segment;
  GstRowIndexEntry *entry;
} GstRowHeldCursor;

GstRowIndexEntry *gst_row_held_rows_next (
    const GstRowHeldRows *self, GstRowHeldCursor *cursor);

/* The entry with @number, in a finished index. It is not before the cursor, which moves
 * past it. */
GstRowIndexEntry *gst_row_held_rows_seek (
    const GstRowHeldRows *self, GstRowHeldCursor *cursor, guint32 number);

/* Takes the next segment's rows out, as a batch with @schema, or NULL after the last.
 * Their blocks are freed with the batches. */
GstRowBatch *gst_row_held_rows_take (
    GstRowHeldRows *self, GstRowHeldCursor *cursor, GstRowSchema *schema);
