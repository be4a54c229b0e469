/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A task reads its piece and parses it, so the bytes are in its core's cache. Pieces of a
 * plain regular file are read side by side. Those of any other input are a chain: a task
 * adds the next one between reading and parsing, so reading is in order without a lock.
 * A task must not wait for a network, so the decoder's thread reads a remote file.
 */
#include "formats/pieces.h"

#include <unistd.h>

#include "formats/faults.h"
#include "stream/parallel-map.h"

/* Bad rows split a piece. Past this many batches, which take much memory, it is left to
 * the decoder. */
#define MAX_BATCHES 512

/* A parser to be copied, in a GLib reference-counted box. */
typedef struct {
  GstRowParser *parser; /* or NULL */
} Model;

typedef struct {
  GstRowTask task;
  GstRowPieces *pieces;
  guint64 index;
  GstRowPieceBytes bytes;
  gsize position; /* in their block, of the first byte that the decoder has not had */

  Model *model;
  gboolean is_parsed;
  gboolean has_faults;
  GQueue batches; /* whose lines count from 1 */
  guint64 n_lines;
} Piece;

struct _GstRowPieces {
  GstRowText text; /* without bytes */
  gboolean skips_bad_rows;
  GstRowStageList *stages;
  GstRowMap *map;
  Piece *piece; /* that the decoder is at, or NULL */

  GMutex lock;
  Model *model; /* lock, to change it or on the pool */

  /* Its cutter is not the model, which changes at a time that depends on the threads. */
  GstRowPieceReader input;
  gint is_halted; /* atomic; the map had no room for the next task of a chain */

  gboolean has_fetched_all; /* of a remote file */

  /* For a regular file. */
  guint64 n_added;
  goffset offset;          /* after the pieces that were taken */
  gboolean is_past_pieces; /* the reader gives the rest */
};

static void
clear_model (gpointer model)
{
  GstRowParser *parser = ((Model *) model)->parser;

  if (parser != NULL)
    parser->free (parser);
}

static void
release_model (Model *model)
{
  g_atomic_rc_box_release_full (model, clear_model);
}

static Model *
acquire_model (GstRowPieces *self)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  return g_atomic_rc_box_acquire (self->model);
}

void
gst_row_pieces_follow (GstRowPieces *self, const GstRowParser *parser)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  g_clear_pointer (&self->model, release_model);
  self->model = g_atomic_rc_box_new (Model);
  self->model->parser = parser->copy (parser);
}

/* On the pool */

/* Takes @whole. A bulk request gets each slice as it is, with the results of its stages.
 */
static void
add_batches (Piece *piece, GstRowBatch *whole)
{
  whole->never_waits = TRUE;
  if (whole->n_rows <= GST_ROW_BULK_DEMAND) {
    g_queue_push_tail (&piece->batches, whole);
    return;
  }
  for (guint row = 0; row < whole->n_rows; row += GST_ROW_BULK_DEMAND)
    g_queue_push_tail (&piece->batches,
        gst_row_batch_slice (whole, row, MIN (whole->n_rows - row, GST_ROW_BULK_DEMAND)));
  gst_row_batch_unref (whole);
}

/* Takes the @error about the first row of @text, if that is bad and ends in the piece. A
 * copy of a parser also fails on a row that has a new column. */
static void
skip_bad_row (Piece *piece, GstRowText *text, const GstRowParser *parser, GError **error)
{
  gssize size;

  if (!piece->pieces->skips_bad_rows || !parser->can_skip (parser) ||
      g_error_matches (*error, GST_ROW_ERROR, GST_ROW_ERROR_COLUMN) ||
      (size = gst_row_text_measure_bad_row (text, parser)) == 0)
    return;
  if (size == GST_ROW_ONE_LINE)
    size = (const char *) memchr (text->bytes, '\n', text->size) + 1 - text->bytes;
  gst_row_text_drop_bad (text, size);
  piece->has_faults = TRUE;
  g_queue_push_tail (&piece->batches,
      gst_row_fault_batch_new (piece->batches.head != NULL
              ? ((GstRowBatch *) piece->batches.head->data)->schema
              : NULL,
          g_steal_pointer (error)));
}

static void
parse_piece (const GstRowPieces *self, Piece *piece)
{
  GstRowParser *parser = piece->model->parser->copy (piece->model->parser);
  g_autoptr (GError) error = NULL;
  GstRowText text = self->text;

  text.block = piece->bytes.block;
  text.bytes = text.block->data + piece->bytes.start;
  text.size = text.block->size - piece->bytes.start;
  piece->is_parsed = text.simd->is_utf8 (text.bytes, text.size);
  while (text.size > 0 && piece->is_parsed) {
    GstRowBatch *batch = gst_row_text_parse (&text, parser, FALSE, &error);
    const gsize size = text.size;

    if (batch != NULL)
      add_batches (piece, batch);
    gst_row_text_drop_used (&text);
    if (error != NULL)
      skip_bad_row (piece, &text, parser, &error);
    piece->is_parsed =
        error == NULL && text.size < size && piece->batches.length < MAX_BATCHES;
  }
  parser->free (parser);
  piece->n_lines = text.line - 1;
  if (!piece->is_parsed)
    g_queue_clear_full (&piece->batches, gst_row_owner_unref);
}

/* The small batches between bad rows are left without stages. */
static void
run_stages (const GstRowPieces *self, Piece *piece)
{
  const gsize shared_weight = piece->bytes.block->owner.weight;

  for (GList *link = piece->batches.head; link != NULL; link = link->next) {
    GstRowBatch *batch = link->data;

    if (!piece->has_faults || batch->n_rows >= GST_ROW_MIN_STAGED_ROWS)
      gst_row_stage_list_run (self->stages, batch);
    piece->task.weight +=
        batch->owner.weight - (batch->fault == NULL ? shared_weight : 0);
  }
}

static void add_to_chain (GstRowPieces *self);

static void
run_piece (GstRowTask *task)
{
  Piece *piece = (Piece *) task;
  GstRowPieces *self = piece->pieces;

  if (self->input.fd >= 0) {
    gst_row_piece_reader_read_at (&self->input, piece->index, &piece->bytes);
  } else if (self->input.reader->never_waits) {
    gst_row_piece_reader_read_next (&self->input, &piece->bytes, NULL);
    if (!piece->bytes.is_last)
      add_to_chain (self);
  }
  piece->position = piece->bytes.start;
  piece->model = acquire_model (self);
  if (piece->bytes.is_lines && piece->model->parser != NULL)
    parse_piece (self, piece);
  run_stages (self, piece);
}

static void
free_piece (GstRowTask *task)
{
  Piece *piece = (Piece *) task;

  gst_row_piece_bytes_clear (&piece->bytes);
  g_clear_pointer (&piece->model, release_model);
  g_queue_clear_full (&piece->batches, gst_row_owner_unref);
  g_free (piece);
}

static Piece *
new_piece (GstRowPieces *self, guint64 index)
{
  Piece *piece = g_new (Piece, 1);

  *piece = (Piece){ { run_piece, free_piece, GST_ROW_PIECE_SIZE }, self, index };
  return piece;
}

static void
add_to_chain (GstRowPieces *self)
{
  if (gst_row_map_has_room (self->map))
    gst_row_map_add (self->map, &new_piece (self, 0)->task);
  else
    g_atomic_int_set (&self->is_halted, TRUE);
}

/* For the decoder */

static Piece *
take_from_chain (GstRowPieces *self)
{
  Piece *piece = gst_row_map_take (self->map);

  if (g_atomic_int_compare_and_exchange (&self->is_halted, TRUE, FALSE))
    add_to_chain (self);
  return piece;
}

static Piece *
take_from_network (GstRowPieces *self, GCancellable *cancellable)
{
  while (!self->has_fetched_all && gst_row_map_has_room (self->map)) {
    Piece *piece = new_piece (self, 0);

    gst_row_piece_reader_read_next (&self->input, &piece->bytes, cancellable);
    self->has_fetched_all = piece->bytes.is_last;
    gst_row_map_add (self->map, &piece->task);
  }
  return gst_row_map_take (self->map);
}

static void
add_pieces_of_file (GstRowPieces *self)
{
  while (self->n_added < self->input.n_pieces && gst_row_map_has_room (self->map))
    gst_row_map_add (self->map, &new_piece (self, self->n_added++)->task);
}

/* NULL after the last, or for one that does not fit: then the file has changed or cannot
 * be read, which the reader reports. */
static Piece *
take_from_file (GstRowPieces *self)
{
  Piece *piece;

  add_pieces_of_file (self);
  piece = gst_row_map_take (self->map);
  if (piece != NULL && piece->bytes.offset == self->offset) {
    self->offset += piece->bytes.block->size - piece->bytes.start;
    return piece;
  }
  if (piece != NULL)
    free_piece (&piece->task);
  lseek (self->input.fd, self->offset, SEEK_SET);
  self->is_past_pieces = TRUE;
  return NULL;
}

/* The piece that has the next byte, or else a chain's last one, or NULL. */
static Piece *
get_piece (GstRowPieces *self, GCancellable *cancellable)
{
  Piece *piece = self->piece;

  if (self->is_past_pieces ||
      (piece != NULL &&
          (piece->position < piece->bytes.block->size || piece->bytes.is_last)))
    return piece;
  if (piece != NULL)
    free_piece (&piece->task);
  if (self->input.fd >= 0)
    self->piece = take_from_file (self);
  else if (self->input.reader->never_waits)
    self->piece = take_from_chain (self);
  else
    self->piece = take_from_network (self, cancellable);
  return self->piece;
}

gboolean
gst_row_pieces_take_parsed (GstRowPieces *self, gboolean takes_faults, guint64 *line,
    GQueue *batches, GCancellable *cancellable)
{
  Piece *piece = get_piece (self, cancellable);
  GstRowBatch *batch;

  if (piece == NULL || !piece->is_parsed || piece->position > piece->bytes.start ||
      piece->model != self->model || (piece->has_faults && !takes_faults))
    return FALSE;
  while ((batch = g_queue_pop_head (&piece->batches)) != NULL) {
    batch->origin.first += *line - 1;
    if (batch->skipped.line > 0)
      batch->skipped.line += *line - 1;
    batch->short_rows.line += *line - 1;
    g_queue_push_tail (batches, batch);
  }
  *line += piece->n_lines;
  piece->position = piece->bytes.block->size;
  return TRUE;
}

gssize
gst_row_pieces_read (GstRowPieces *self, char *buffer, gsize size,
    GCancellable *cancellable, GError **error)
{
  Piece *piece = get_piece (self, cancellable);

  if (piece == NULL)
    return self->input.reader->read (self->input.reader, buffer, size, NULL, error);
  size = MIN (size, piece->bytes.block->size - piece->position);
  if (size == 0 && piece->bytes.error != NULL) {
    g_propagate_error (error, g_error_copy (piece->bytes.error));
    return -1;
  }
  memcpy (buffer, piece->bytes.block->data + piece->position, size);
  piece->position += size;
  return size;
}

GstRowPieces *
gst_row_pieces_new (GstRowReader *reader, const GstRowParser *parser,
    const GstRowText *text, gboolean skips_bad_rows, GstRowStageList *stages)
{
  GstRowParser *cutter = parser->copy != NULL ? parser->copy (parser) : NULL;
  GstRowPieces *self;

  if (cutter == NULL)
    return NULL;
  self = g_new0 (GstRowPieces, 1);
  self->text =
      (GstRowText){ .line = 1, .name = text->name, .simd = text->simd, .line_end = '\n' };
  self->stages = stages;
  self->skips_bad_rows = skips_bad_rows;
  self->map = gst_row_map_new ();
  gst_row_piece_reader_init (&self->input, reader, cutter);
  self->offset = self->input.first_offset;
  g_mutex_init (&self->lock);
  gst_row_pieces_follow (self, parser);
  if (self->input.fd >= 0)
    add_pieces_of_file (self);
  else if (reader->never_waits)
    add_to_chain (self);
  return self;
}

void
gst_row_pieces_free (GstRowPieces *self)
{
  gst_row_map_free (self->map);
  if (self->piece != NULL)
    free_piece (&self->piece->task);
  gst_row_piece_reader_clear (&self->input);
  release_model (self->model);
  g_mutex_clear (&self->lock);
  g_free (self);
}
