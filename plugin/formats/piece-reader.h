/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads an input in pieces, each cut where a row seems to end. The cuts depend only on
 * the bytes. */
#pragma once

#include "base/byte-stream.h"
#include "formats/text.h"

/* With its index and the join's output, a piece should fit a core's own cache. */
#define GST_ROW_PIECE_SIZE (((gsize) 128 << 10) - GST_ROW_TEXT_SPARE_BYTES)

/* After a long row, a piece of a regular file may be so large. */
#define GST_ROW_MAX_PIECE_SIZE (2 * GST_ROW_PIECE_SIZE)

typedef struct {
  GstRowBlock *block; /* the bytes are those from @start to its size */
  gsize start;
  gboolean is_lines; /* they start and end as lines do */

  goffset offset; /* of a piece of a file; -1 if it could not be read */

  /* Of a piece that was read in turn. */
  gboolean is_last;
  GError *error; /* follows the bytes */
} GstRowPieceBytes;

void gst_row_piece_bytes_clear (GstRowPieceBytes *self);

typedef struct {
  GstRowReader *reader;
  GstRowParser *cutter; /* says where rows end */

  /* Of a plain regular file, whose pieces can be read in any order. */
  int fd; /* or -1 */
  goffset first_offset;
  guint64 n_pieces; /* which leave out the end of the file */

  /*< private >*/
  GstRowBlock *next_bytes; /* starts with what followed the last cut */
  gboolean is_cut_at_line;
} GstRowPieceReader;

/* Takes @cutter. */
void gst_row_piece_reader_init (
    GstRowPieceReader *self, GstRowReader *reader, GstRowParser *cutter);
void gst_row_piece_reader_clear (GstRowPieceReader *self);

/* With a file. Any number of threads may call it. */
void gst_row_piece_reader_read_at (
    const GstRowPieceReader *self, guint64 index, GstRowPieceBytes *piece);

/* Without one. */
void gst_row_piece_reader_read_next (
    GstRowPieceReader *self, GstRowPieceBytes *piece, GCancellable *cancellable);
