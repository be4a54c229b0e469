/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A task reads its piece, adds the task of the next, and only then parses. So reading is
 * in order without a lock, and bytes are parsed by the core that has them in its cache.
 */
#include "formats/pieces.h"

#include "row/stage.h"
#include "stream/parallel-map.h"
#include "stream/stream.h"

/* How far back from a piece's end a row's end is looked for. */
#define MAX_LINES_TRIED 64

/* A parser to be copied, in a GLib reference-counted box. */
typedef struct {
  GstRowParser *parser; /* or NULL */
} Model;

typedef struct {
  GstRowTask task;
  GstRowPieces *pieces;
  GstRowBlock *bytes;
  gsize position; /* of the first byte that the decoder has not had */
  gboolean is_last;
  GError *error; /* follows the bytes */

  Model *model;
  gboolean is_parsed;
  GQueue batches; /* whose lines count from 1 */
  guint64 n_lines;
} Piece;

struct _GstRowPieces {
  GstRowText text; /* without bytes */
  GstRowStageList *stages;
  GstRowMap *map;
  Piece *piece; /* that the decoder is at, or NULL */

  GMutex lock;
  Model *model; /* lock, to change it or on the pool */

  /* Used by the task that is reading. */
  GstRowReader *reader;
  GstRowParser
      *cutter; /* not the model, which changes at a time that depends on the threads */
  GstRowBlock *next_bytes; /* starts with what followed the last cut */
  gboolean is_cut_at_line;
  gint is_halted; /* atomic; the map had no room for the next task */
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

static GstRowBlock *
new_bytes (void)
{
  return gst_row_block_new (GST_ROW_PIECE_SIZE + GST_ROW_TEXT_SPARE_BYTES);
}

static void
fill (Piece *piece, GstRowReader *reader)
{
  GstRowBlock *bytes = piece->bytes;

  while (bytes->size < GST_ROW_PIECE_SIZE && !piece->is_last) {
    gssize count = reader->read (reader, bytes->data + bytes->size,
        GST_ROW_PIECE_SIZE - bytes->size, NULL, &piece->error);

    bytes->size += MAX (count, 0);
    piece->is_last = count <= 0;
  }
}

/* The size up to the last row's end, else the last line's, or 0 if no line ends. */
static gsize
find_cut (const GstRowPieces *self, const GstRowBlock *bytes)
{
  const char *last = memrchr (bytes->data, '\n', bytes->size), *end = last;

  for (guint i = 0; i < MAX_LINES_TRIED && end != NULL; i++) {
    const char *before = memrchr (bytes->data, '\n', end - bytes->data);
    const char *start = before != NULL ? before + 1 : bytes->data;

    if (self->cutter->ends_row (self->cutter, start, end - start))
      return end + 1 - bytes->data;
    end = before;
  }
  return last != NULL ? last + 1 - bytes->data : 0;
}

/* Returns whether the piece is whole lines. */
static gboolean
read_piece (GstRowPieces *self, Piece *piece)
{
  gboolean starts_line = self->is_cut_at_line;
  GstRowBlock *bytes = piece->bytes = g_steal_pointer (&self->next_bytes);
  gsize cut;

  fill (piece, self->reader);
  if (piece->is_last)
    return FALSE;

  cut = find_cut (self, bytes);
  self->next_bytes = new_bytes ();
  self->is_cut_at_line = cut > 0;
  if (cut == 0)
    return FALSE;
  gst_row_block_append (&self->next_bytes, bytes->data + cut, bytes->size - cut);
  bytes->size = cut;
  memset (bytes->data + cut, 0, GST_ROW_PADDING);
  return starts_line;
}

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

static void
parse_piece (const GstRowPieces *self, Piece *piece)
{
  GstRowParser *parser = piece->model->parser->copy (piece->model->parser);
  g_autoptr (GError) error = NULL;
  GstRowText text = self->text;

  text.block = piece->bytes;
  text.bytes = piece->bytes->data;
  text.size = piece->bytes->size;
  while (text.size > 0 && error == NULL) {
    GstRowBatch *batch = parser->parse (parser, &text, &error);

    if (batch != NULL)
      add_batches (piece, batch);
    if (text.used == 0)
      break;
    gst_row_text_drop_used (&text);
  }
  parser->free (parser);

  piece->is_parsed = text.size == 0 && error == NULL;
  piece->n_lines = text.line - 1;
  for (GList *link = piece->batches.head; link != NULL && piece->is_parsed;
       link = link->next)
    gst_row_stage_list_run (self->stages, link->data);
}

static void add_piece (GstRowPieces *self);

static void
run_piece (GstRowTask *task)
{
  Piece *piece = (Piece *) task;
  GstRowPieces *self = piece->pieces;
  gboolean is_lines = read_piece (self, piece);

  if (!piece->is_last)
    add_piece (self);
  piece->model = acquire_model (self);
  if (is_lines && piece->model->parser != NULL &&
      self->text.simd->is_utf8 (piece->bytes->data, piece->bytes->size))
    parse_piece (self, piece);
}

static void
free_piece (GstRowTask *task)
{
  Piece *piece = (Piece *) task;

  g_clear_pointer (&piece->bytes, gst_row_owner_unref);
  g_clear_error (&piece->error);
  g_clear_pointer (&piece->model, release_model);
  g_queue_clear_full (&piece->batches, gst_row_owner_unref);
  g_free (piece);
}

static void
add_piece (GstRowPieces *self)
{
  Piece *piece;

  if (!gst_row_map_has_room (self->map)) {
    g_atomic_int_set (&self->is_halted, TRUE);
    return;
  }
  piece = g_new0 (Piece, 1);
  piece->task = (GstRowTask){ run_piece, free_piece, GST_ROW_PIECE_SIZE };
  piece->pieces = self;
  gst_row_map_add (self->map, &piece->task);
}

/* For the decoder */

/* The piece that has the next byte, or else the last one. */
static Piece *
get_piece (GstRowPieces *self)
{
  Piece *piece = self->piece;

  if (piece != NULL && (piece->position < piece->bytes->size || piece->is_last))
    return piece;
  if (piece != NULL)
    free_piece (&piece->task);
  self->piece = gst_row_map_take (self->map);
  if (g_atomic_int_compare_and_exchange (&self->is_halted, TRUE, FALSE))
    add_piece (self);
  return self->piece;
}

gboolean
gst_row_pieces_take_parsed (GstRowPieces *self, guint64 *line, GQueue *batches)
{
  Piece *piece = get_piece (self);
  GstRowBatch *batch;

  if (!piece->is_parsed || piece->position > 0 || piece->model != self->model)
    return FALSE;
  while ((batch = g_queue_pop_head (&piece->batches)) != NULL) {
    batch->origin.first += *line - 1;
    if (batch->skipped.line > 0)
      batch->skipped.line += *line - 1;
    batch->short_rows.line += *line - 1;
    g_queue_push_tail (batches, batch);
  }
  *line += piece->n_lines;
  piece->position = piece->bytes->size;
  return TRUE;
}

gssize
gst_row_pieces_read (GstRowPieces *self, char *buffer, gsize size, GError **error)
{
  Piece *piece = get_piece (self);

  size = MIN (size, piece->bytes->size - piece->position);
  if (size == 0 && piece->error != NULL) {
    g_propagate_error (error, g_error_copy (piece->error));
    return -1;
  }
  memcpy (buffer, piece->bytes->data + piece->position, size);
  piece->position += size;
  return size;
}

GstRowPieces *
gst_row_pieces_new (
    GstRowReader *reader, const GstRowParser *parser, const GstRowText *text)
{
  GstRowParser *cutter = parser->copy != NULL ? parser->copy (parser) : NULL;
  GstRowPieces *self;

  if (cutter == NULL)
    return NULL;
  self = g_new0 (GstRowPieces, 1);
  self->text =
      (GstRowText){ .line = 1, .name = text->name, .simd = text->simd, .line_end = '\n' };
  self->stages = gst_row_stage_list_new ();
  self->map = gst_row_map_new ();
  self->reader = reader;
  self->cutter = cutter;
  self->next_bytes = new_bytes ();
  g_mutex_init (&self->lock);
  gst_row_pieces_follow (self, parser);
  add_piece (self);
  return self;
}

void
gst_row_pieces_free (GstRowPieces *self)
{
  gst_row_map_free (self->map);
  if (self->piece != NULL)
    free_piece (&self->piece->task);
  self->cutter->free (self->cutter);
  g_clear_pointer (&self->next_bytes, gst_row_owner_unref);
  gst_row_owner_unref (self->stages);
  release_model (self->model);
  g_mutex_clear (&self->lock);
  g_free (self);
}
