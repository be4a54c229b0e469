/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/piece-reader.h"

#include <unistd.h>

/* How far back from a piece's end a row's end is looked for. */
#define MAX_LINES_TRIED 64

/* A file has a mark at each STRIDE bytes, and is cut at the last row's end before each.
 * The pieces on both sides of a mark find that cut from the same bytes: the last OVERLAP,
 * or else the last STRIDE. */
#define OVERLAP ((gsize) 4 << 10)
#define STRIDE (GST_ROW_PIECE_SIZE - OVERLAP)

void
gst_row_piece_bytes_clear (GstRowPieceBytes *self)
{
  g_clear_pointer (&self->block, gst_row_owner_unref);
  g_clear_error (&self->error);
}

static GstRowBlock *
new_block (gsize size)
{
  return gst_row_block_new (size + GST_ROW_TEXT_SPARE_BYTES);
}

/* The size up to the last row's end, or 0 if none is found. */
static gsize
find_row_end (const GstRowParser *cutter, const char *bytes, gsize size)
{
  const char *end = memrchr (bytes, '\n', size);

  for (guint i = 0; i < MAX_LINES_TRIED && end != NULL; i++) {
    const char *before = memrchr (bytes, '\n', end - bytes);
    const char *start = before != NULL ? before + 1 : bytes;

    if (cutter->ends_row (cutter, start, end - start))
      return end + 1 - bytes;
    end = before;
  }
  return 0;
}

/* The size up to the last row's end, else the last line's, or 0 if no line ends. */
static gsize
find_cut (const GstRowParser *cutter, const char *bytes, gsize size)
{
  const gsize row_end = find_row_end (cutter, bytes, size);
  const char *last = row_end == 0 ? memrchr (bytes, '\n', size) : NULL;

  return last != NULL ? (gsize) (last + 1 - bytes) : row_end;
}

static void
end_block (GstRowBlock *block, gsize size)
{
  block->size = size;
  memset (block->data + size, 0, GST_ROW_PADDING);
}

/* In any order */

/* Finds the cut before @bytes + @mark. Returns FALSE if the bytes are too few to tell. */
static gboolean
cut_before_mark (const GstRowParser *cutter, const char *bytes, gsize mark, gsize *cut)
{
  gsize size = find_row_end (cutter, bytes + mark - OVERLAP, OVERLAP);

  if (size > 0) {
    *cut = mark - OVERLAP + size;
  } else if (mark >= STRIDE) {
    size = find_cut (cutter, bytes + mark - STRIDE, STRIDE);
    *cut = size > 0 ? mark - STRIDE + size : mark;
  }
  return size > 0 || mark >= STRIDE;
}

/* Reads @reach bytes before the piece's first mark too. Returns FALSE if that was too
 * few. */
static gboolean
read_between_marks (
    const GstRowPieceReader *self, guint64 index, gsize reach, GstRowPieceBytes *piece)
{
  const goffset from = self->first_offset + index * STRIDE - reach;
  const gsize size = reach + STRIDE;
  const char *bytes;
  gsize end = size;

  gst_row_piece_bytes_clear (piece);
  *piece = (GstRowPieceBytes){ new_block (size), .offset = -1 };
  bytes = piece->block->data;
  if (pread (self->fd, piece->block->data, size, from) != (gssize) size)
    return TRUE;
  if (reach > 0 && !cut_before_mark (self->cutter, bytes, reach, &piece->start))
    return FALSE;
  cut_before_mark (self->cutter, bytes, size, &end);
  piece->offset = from + piece->start;
  piece->is_lines =
      piece->start > 0 && bytes[piece->start - 1] == '\n' && bytes[end - 1] == '\n';
  end_block (piece->block, end);
  return TRUE;
}

void
gst_row_piece_reader_read_at (
    const GstRowPieceReader *self, guint64 index, GstRowPieceBytes *piece)
{
  if (!read_between_marks (self, index, index > 0 ? OVERLAP : 0, piece))
    read_between_marks (self, index, STRIDE, piece);
}

/* In turn */

static void
fill (GstRowPieceBytes *piece, GstRowReader *reader, GCancellable *cancellable)
{
  GstRowBlock *block = piece->block;

  while (block->size < GST_ROW_PIECE_SIZE && !piece->is_last) {
    gssize count = reader->read (reader, block->data + block->size,
        GST_ROW_PIECE_SIZE - block->size, cancellable, &piece->error);

    block->size += MAX (count, 0);
    piece->is_last = count <= 0;
  }
}

void
gst_row_piece_reader_read_next (
    GstRowPieceReader *self, GstRowPieceBytes *piece, GCancellable *cancellable)
{
  GstRowBlock *block = piece->block = self->next_bytes != NULL
      ? g_steal_pointer (&self->next_bytes)
      : new_block (GST_ROW_PIECE_SIZE);
  gsize cut;

  fill (piece, self->reader, cancellable);
  if (piece->is_last)
    return;

  cut = find_cut (self->cutter, block->data, block->size);
  piece->is_lines = self->is_cut_at_line && cut > 0;
  self->is_cut_at_line = cut > 0;
  if (cut == 0)
    return;
  self->next_bytes = new_block (GST_ROW_PIECE_SIZE);
  gst_row_block_append (&self->next_bytes, block->data + cut, block->size - cut);
  end_block (block, cut);
}

void
gst_row_piece_reader_init (
    GstRowPieceReader *self, GstRowReader *reader, GstRowParser *cutter)
{
  const int fd = gst_row_reader_get_direct_fd (reader);
  const goffset offset = fd >= 0 ? lseek (fd, 0, SEEK_CUR) : -1;

  *self = (GstRowPieceReader){ reader, cutter, offset >= 0 ? fd : -1, offset };
  if (offset >= 0 && reader->file_size > (guint64) offset)
    self->n_pieces = (reader->file_size - offset) / STRIDE;
}

void
gst_row_piece_reader_clear (GstRowPieceReader *self)
{
  self->cutter->free (self->cutter);
  g_clear_pointer (&self->next_bytes, gst_row_owner_unref);
}
