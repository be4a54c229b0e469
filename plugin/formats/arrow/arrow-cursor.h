/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The fast paths of arrow-cell.h: a loop for each type, which takes its usual values. */
#pragma once

#include "formats/arrow/arrow-cell.h"
#include "formats/arrow/arrow-rows.h"

/* No cell of a fast path is longer, and so many bytes may be read from its start. */
#define GST_ROW_ARROW_CELL_ROOM GST_ROW_PADDING

struct _GstRowArrowSpellings {
  GstRowOwner owner;
  GstRowCell *cells; /* a bad one has GST_ROW_ARROW_BAD_SIZE plus its fault as its size */
  gsize n_cells;
  GstRowBlock *text;
};

#define GST_ROW_ARROW_BAD_SIZE ((guint32) 1 << 31)

typedef struct _GstRowArrowCursor GstRowArrowCursor;
struct _GstRowArrowCursor {
  /* Sets every @stride'th of @cells to those of @count rows from @row on. One that is
   * longer than GST_ROW_ARROW_CELL_ROOM is only a sign to take the slow path. @room has
   * that many bytes for each. */
  void (*read) (const GstRowArrowCursor *self, gsize row, gsize count, GstRowCell *cells,
      gsize stride, char *room);
  guint column;
  GstRowArrowSlice slice;
  GstRowArrowType type; /* of @values */
  gint64 first;         /* the slot of the first row */
  const guint8 *validity;
  const char *values;
  const char *bytes; /* of text with offsets */
  gint64 n_bytes;    /* up to the end of the array's last value */
};

/* Returns roughly how many bytes the cells of @n_rows take. */
gsize gst_row_arrow_cursor_init (GstRowArrowCursor *self, const GstRowArrowNode *node,
    guint column, GstRowArrowSlice slice, gsize n_rows);

/* Cells lie back to back and are checked for UTF-8 together, which shows any fault but a
 * character that starts in one and ends in the next. */
static inline gboolean
gst_row_arrow_starts_within_character (const char *text, gsize size)
{
  return ((*text & 0xc0) == 0x80) & (size > 0);
}
