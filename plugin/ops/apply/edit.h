/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An edit: the changes to one key, as a byte string of steps that are carried out in
 * order on its row. Edits are joined by putting one after the other. */
#pragma once

#include "spill/compact-record.h"

typedef enum {
  /* Starts a change. The index is its row among the changes, and the cell its version. */
  GST_ROW_EDIT_CHANGE,
  /* Makes the row if there is none, and gives a new row the cell unless that is set. */
  GST_ROW_EDIT_FILL,
  GST_ROW_EDIT_SET,
  GST_ROW_EDIT_DELETE,

  /* What a diff says of the old row. For the first two, an index of 1 allows that the
   * change before has begun to remove, or to add, the same row. */
  GST_ROW_EDIT_EXPECT_ROW,
  GST_ROW_EDIT_EXPECT_NO_ROW,
  GST_ROW_EDIT_EXPECT_CELL,
  GST_ROW_EDIT_EXPECT_OTHER_CELL,
  GST_ROW_EDIT_EXPECT_REPLACED_CELL, /* what the last step to set it has found there */
} GstRowEditKind;

typedef struct {
  GstRowEditKind kind;
  guint32 index; /* a column of the result, unless the kind says otherwise */
  GstRowCell cell;
} GstRowEditStep;

static inline void
gst_row_edit_append (
    GstRowBlock **edit, GstRowEditKind kind, guint32 index, GstRowCell cell)
{
  char *to = gst_row_block_reserve (edit, 1 + 2 * GST_ROW_MAX_VARINT_SIZE + cell.size);

  *to++ = (char) (kind << GST_ROW_SPELLING_BITS | cell.spelling);
  to = gst_row_varint_put (gst_row_varint_put (to, index), cell.size);
  (*edit)->size = (char *) mempcpy (to, cell.bytes, cell.size) - (*edit)->data;
}

/* The step at *@from, which moves past it. */
static inline GstRowEditStep
gst_row_edit_take (const char **from)
{
  const guint8 bits = *(*from)++;
  GstRowEditStep step = { bits >> GST_ROW_SPELLING_BITS, gst_row_varint_take (from) };

  step.cell.size = gst_row_varint_take (from);
  step.cell.bytes = *from;
  step.cell.spelling = bits & ((1 << GST_ROW_SPELLING_BITS) - 1);
  *from += step.cell.size;
  return step;
}

/* The row of its first change, which no other edit has. */
static inline guint32
gst_row_edit_get_number (GstRowCell edit)
{
  return gst_row_edit_take (&edit.bytes).index;
}

/* Drops the steps that later ones undo. Not for a diff's edit. */
void gst_row_edit_compact (GstRowBlock **edit, guint n_columns);
