/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/decoder.h"

#include "base/setting-parse.h"
#include "formats/faults.h"
#include "formats/format.h"
#include "formats/pieces.h"
#include "io/encoding.h"
#include "stream/read-ahead.h"

#define BLOCK_SIZE (GST_ROW_PIECE_SIZE + SPARE_BYTES)
#define PREVIEW_SIZE ((gsize) 8 << 10)
#define SPARE_BYTES GST_ROW_TEXT_SPARE_BYTES

typedef enum {
  DROPPING_NOTHING,
  DROPPING_ROW,  /* a bad one, as far as the parser says */
  DROPPING_LINE, /* up to the next line end, however far that is */
} Dropping;

typedef struct {
  GstRowStream parent;
  GstRowReader *reader;
  GstRowReader *source; /* the reader that was given, which that one owns */
  gboolean (*may_be_cut) (GstRowReader *source);
  GstRowParser *parser;
  guint64 max_row_size;
  GstRowText text;
  gsize unchecked; /* bytes after the text: a cut character, or from a bad byte on */
  gboolean has_bad_byte;
  GError *read_error; /* waits until the text before it is used */
  gboolean has_read;
  gboolean has_read_all;
  gboolean lacked_line_end; /* with has_read_all */
  gboolean expects_no_rows;
  gboolean skips_bad_rows;
  guint n_shown_faults;
  Dropping dropping;

  GstRowSchema *schema; /* of the latest batch that the parser made */
  GstRowStageList *stages;
  GstRowPieces *pieces; /* once there are any, only they use the reader */
  GQueue parsed;        /* the batches of a piece */
} Decoder;

/* All its bytes exist, as in a remote file of known size, so reading ahead holds no row
 * back for long. */
static gboolean
is_complete (const GstRowReader *reader)
{
  return reader->never_waits || reader->file_size > 0;
}

/* How many of the last bytes start a character that they do not finish. */
static gsize
measure_cut_character (const char *bytes, gsize size)
{
  for (gsize back = 1; back <= MIN (size, 3); back++) {
    guchar byte = bytes[size - back];

    if ((byte & 0xc0) != 0x80)
      return (gsize) g_utf8_skip[byte] > back ? back : 0;
  }
  return 0;
}

static gsize
measure_valid (const char *bytes, gsize size)
{
  const char *at = bytes, *end = bytes + size;

  while (!g_utf8_validate_len (at, end - at, &at) && *at == '\0')
    at++;
  return at - bytes;
}

/* Moves the unchecked bytes into the text, as far as they are valid. */
static void
check_encoding (Decoder *self)
{
  const gboolean at_end = self->has_read_all;
  GstRowText *text = &self->text;
  const char *fresh = text->bytes + text->size;
  gsize size =
      self->unchecked - (at_end ? 0 : measure_cut_character (fresh, self->unchecked));
  /* After one bad byte the next is likely to be near, and the vector code does not stop
   * there. */
  const gsize valid = !self->has_bad_byte && text->simd->is_utf8 (fresh, size)
      ? size
      : measure_valid (fresh, size);

  self->has_bad_byte = valid < size;
  text->size += valid;
  self->unchecked -= valid;
  text->is_last = at_end && !self->has_bad_byte;
  text->lacks_line_end = text->is_last && self->lacked_line_end;
}

/* The size of the next block. Jumps to @most when that is near, since each step of growth
 * holds two blocks at once. */
static gsize
choose_room (gsize held, gsize most)
{
  gsize room = MAX (BLOCK_SIZE - SPARE_BYTES, 2 * held);

  return MAX (room > most / 3 ? most : room, held + 1);
}

/* Makes the text start @room bytes, of which @held are in use. The largest block has some
 * to spare, so that a long row need not be copied again when the rows before it have
 * gone. */
static char *
make_room (Decoder *self, gsize held, gsize room)
{
  GstRowText *text = &self->text;
  GstRowBlock *old = text->block;
  gsize start = text->bytes - old->data;
  gboolean is_largest = room > MAX (self->max_row_size, BLOCK_SIZE);

  if (is_largest && held > BLOCK_SIZE && start + room + SPARE_BYTES <= old->capacity)
    return old->data + start;
  text->block = gst_row_block_new (room + SPARE_BYTES + (is_largest ? room / 8 : 0));
  text->bytes = memcpy (text->block->data, text->bytes, held);
  gst_row_owner_unref (old);
  return text->block->data;
}

/* At the input's end: adds an LF to the *@size @bytes if they lack one, unless they may
 * have been cut off. */
static gboolean
end_last_line (Decoder *self, char *bytes, gsize *size)
{
  if (*size == 0 || bytes[*size - 1] == '\n')
    return TRUE;
  self->lacked_line_end = bytes[*size - 1] != '\r';
  if (self->lacked_line_end && self->may_be_cut != NULL &&
      self->may_be_cut (self->source))
    return gst_row_text_fail (&self->text, *size, &self->read_error,
        GST_ROW_ERROR_INCOMPLETE,
        "the input stops inside this line, so the row may be cut short.\n"
        "If it is whole, end it with a line break, or set {allow-partial=true} on the last "
        "row element.");
  bytes[(*size)++] = '\n';
  return TRUE;
}

static void
read_more (Decoder *self, GCancellable *cancellable)
{
  const gboolean is_at_header =
      !self->has_read && self->parser->takes_preview && is_complete (self->reader);
  const gboolean is_preview = is_at_header && self->expects_no_rows;
  GstRowText *text = &self->text;
  gsize held = text->size + self->unchecked;
  gsize most = self->max_row_size + 1;
  gsize room = choose_room (held, most);
  /* A long row is parsed from its start each time, so wait until the bytes have
   * doubled. */
  gsize enough = held > BLOCK_SIZE / 2 ? room : held + 1;
  char *bytes;
  gssize count;

  /* The first read gives only the few bytes that have shown the format. */
  if (is_at_header)
    enough = MIN (room, PREVIEW_SIZE);
  if (is_preview)
    room = enough;
  bytes = make_room (self, held, room);
  do {
    count = self->pieces != NULL ? gst_row_pieces_read (self->pieces, bytes + held,
                                       room - held, cancellable, &self->read_error)
                                 : self->reader->read (self->reader, bytes + held,
                                       room - held, cancellable, &self->read_error);
    held += MAX (count, 0);
  } while (count > 0 && held < enough);
  memset (bytes + held, 0, GST_ROW_PADDING);

  self->has_read_all = count == 0 && end_last_line (self, bytes, &held);
  self->unchecked = held - text->size;
  check_encoding (self);
  text->is_full = text->size >= most || self->has_bad_byte || self->read_error != NULL;
  text->is_preview = is_preview && count > 0 && !text->is_full;
  self->has_read = TRUE;
}

/* Sets the error that says why the parser cannot get more text. */
static void
explain_fullness (Decoder *self, GError **error)
{
  const GstRowText *text = &self->text;

  if (g_error_matches (self->read_error, GST_ROW_ERROR, GST_ROW_ERROR_ENCODING))
    gst_row_text_locate (text, text->size, &self->read_error);

  if (self->has_bad_byte)
    gst_row_text_fail (text, text->size, error, GST_ROW_ERROR_ENCODING,
        "the byte 0x%02x is not valid UTF-8.\n"
        "Name the file's encoding, as in {encoding=windows-1252}, or save it as UTF-8.",
        (guchar) text->bytes[text->size]);
  else if (self->read_error != NULL)
    g_propagate_error (error, g_steal_pointer (&self->read_error));
  else
    gst_row_text_fail (text, 0, error, GST_ROW_ERROR_LIMIT,
        "the row is longer than %" G_GUINT64_FORMAT " bytes.\n"
        "%s If it really is so long, raise {max-row-size}.",
        self->max_row_size, self->parser->long_row_hint);
}

/* Drops @size bytes of the text and of the unchecked ones after it. */
static void
drop_bytes (Decoder *self, gsize size)
{
  GstRowText *text = &self->text;

  if (size > text->size) {
    self->unchecked -= size - text->size;
    text->size = size;
  }
  gst_row_text_drop_bad (text, size);
  check_encoding (self);
  text->is_full = self->has_bad_byte || self->read_error != NULL;
}

/* One step toward the end of a bad row. */
static void
drop_bad_row (Decoder *self, GCancellable *cancellable)
{
  const gboolean may_read = !self->has_read_all && self->read_error == NULL;
  GstRowText held = self->text;
  const char *end;

  held.size += self->unchecked;
  if (self->dropping == DROPPING_ROW) {
    gssize size = gst_row_text_measure_bad_row (&held, self->parser);

    if (size == 0 && may_read && held.size <= self->max_row_size) {
      read_more (self, cancellable);
      return;
    }
    self->dropping = size > 0 ? DROPPING_NOTHING : DROPPING_LINE;
    if (size > 0)
      drop_bytes (self, size);
    return;
  }

  end = memchr (held.bytes, held.line_end, held.size);
  drop_bytes (self, end != NULL ? (gsize) (end + 1 - held.bytes) : held.size);
  if (end == NULL && may_read)
    read_more (self, cancellable);
  else
    self->dropping = DROPPING_NOTHING;
}

/* Whether a bad row is skipped without a warning of its own. After its first batch, a
 * parser that can skip always can. */
static gboolean
only_counts_faults (const Decoder *self)
{
  return self->n_shown_faults == GST_ROW_N_SHOWN_BAD_ROWS && self->schema != NULL &&
      self->parser->can_skip (self->parser);
}

/* For an @error about the first row of the text: gives a batch in its place if the row
 * is to be skipped. */
static GstRowBatch *
skip_bad_row (Decoder *self, GError **error)
{
  const GstRowParser *parser = self->parser;

  if (!self->skips_bad_rows || !parser->can_skip (parser) ||
      self->text.size + self->unchecked == 0)
    return NULL;
  self->dropping = DROPPING_ROW;
  self->n_shown_faults = MIN (self->n_shown_faults + 1, GST_ROW_N_SHOWN_BAD_ROWS);
  return gst_row_fault_batch_new (self->schema, g_steal_pointer (error));
}

static GstRowBatch *
parse (Decoder *self, gboolean *has_used, GError **error)
{
  GstRowText *text = &self->text;
  GstRowBatch *batch =
      gst_row_text_parse (text, self->parser, !only_counts_faults (self), error);

  if (batch != NULL && text->used > 0)
    batch->n_expected_rows = self->reader->file_size * batch->n_rows / text->used;
  *has_used = text->used > 0;
  if (*has_used) {
    gst_row_text_drop_used (text);
    text->is_full = self->has_bad_byte || self->read_error != NULL;
  }
  if (batch == NULL)
    return NULL;
  batch->never_waits = is_complete (self->reader);
  if (batch->never_waits && batch->n_rows >= GST_ROW_MIN_STAGED_ROWS)
    gst_row_stage_list_attach (self->stages, batch);
  if (gst_row_schema_replace (&self->schema, batch->schema) && self->pieces != NULL)
    gst_row_pieces_follow (self->pieces, self->parser);
  return batch;
}

/* A piece starts a row if the parser has used all that came before it. */
static gboolean
take_parsed_piece (Decoder *self, GCancellable *cancellable)
{
  GstRowText *text = &self->text;

  return self->pieces != NULL && text->size + self->unchecked == 0 && !text->is_last &&
      !text->is_full &&
      gst_row_pieces_take_parsed (self->pieces, only_counts_faults (self), &text->line,
          &self->parsed, cancellable);
}

static GstRowBatch *
decoder_next (
    GstRowStream *stream, guint max_rows, GCancellable *cancellable, GError **error)
{
  Decoder *self = (Decoder *) stream;

  while (!g_cancellable_set_error_if_cancelled (cancellable, error)) {
    GstRowBatch *batch;
    gboolean has_used;

    if (self->parsed.length > 0)
      return g_queue_pop_head (&self->parsed);
    if (self->dropping != DROPPING_NOTHING) {
      drop_bad_row (self, cancellable);
      continue;
    }
    if (take_parsed_piece (self, cancellable))
      continue;
    if (self->schema == NULL &&
        !gst_row_format_refuse_tar (
            self->text.name, self->text.bytes, self->text.size + self->unchecked, error))
      break;

    batch = parse (self, &has_used, error);
    if (batch != NULL || *error != NULL)
      return batch != NULL ? batch : skip_bad_row (self, error);
    if (has_used)
      continue;
    if (self->text.is_last)
      break;
    if (self->text.is_full) {
      gboolean is_rows_fault = self->has_bad_byte || self->read_error == NULL;

      gst_row_error_omit_words (is_rows_fault && only_counts_faults (self));
      explain_fullness (self, error);
      gst_row_error_omit_words (FALSE);
      return is_rows_fault ? skip_bad_row (self, error) : NULL;
    }
    read_more (self, cancellable);
  }
  return NULL;
}

static gboolean
start_pieces (GstRowStream *stream)
{
  Decoder *self = (Decoder *) stream;

  /* A row that is too long must not fit a piece. */
  if (is_complete (self->reader) && self->max_row_size >= GST_ROW_MAX_PIECE_SIZE &&
      !self->text.is_last && self->read_error == NULL)
    self->pieces = gst_row_pieces_new (
        self->reader, self->parser, &self->text, self->skips_bad_rows, self->stages);
  return self->pieces != NULL;
}

static void
stop_pieces (Decoder *self)
{
  g_clear_pointer (&self->pieces, gst_row_pieces_free);
  g_queue_clear_full (&self->parsed, gst_row_owner_unref);
}

static void
decoder_close (GstRowStream *stream)
{
  stop_pieces ((Decoder *) stream);
  gst_row_reader_close (((Decoder *) stream)->reader);
}

static void
decoder_clear (GstRowStream *stream)
{
  Decoder *self = (Decoder *) stream;

  stop_pieces (self);
  gst_row_reader_free (self->reader);
  self->parser->free (self->parser);
  g_clear_pointer (&self->schema, gst_row_schema_unref);
  gst_row_owner_unref (self->stages);
  gst_row_owner_unref (self->text.block);
  g_ref_string_release (self->text.name);
  g_clear_error (&self->read_error);
}

gboolean
gst_row_parse_max_row_size (const char *text, guint64 *size, GError **error)
{
  if (!gst_row_parse_size (text != NULL ? text : GST_ROW_DEFAULT_MAX_ROW_SIZE,
          "max-row-size", size, error))
    return FALSE;
  return *size <= GST_ROW_MAX_ROW_SIZE ||
      gst_row_fail (error, SETTINGS, "{max-row-size} can be at most %zuM.",
          GST_ROW_MAX_ROW_SIZE >> 20);
}

GstRowStream *
gst_row_decoder_new (GstRowReader *reader, GstRowParser *parser,
    const GstRowDecoderOptions *options, GError **error)
{
  static const GstRowStreamClass klass = { decoder_next, decoder_close, decoder_clear };
  g_autoptr (GstRowStream) stream = NULL;
  Decoder *self;

  if (parser == NULL) {
    gst_row_reader_free (reader);
    return NULL;
  }
  stream = gst_row_stream_new (&klass, sizeof *self);
  self = (Decoder *) stream;
  self->reader = parser->reads_no_file
      ? reader
      : gst_row_encoding_reader_new (
            reader, options->encoding, gst_row_format_refuse_binary, options->findings);
  self->source = reader;
  self->may_be_cut = options->may_be_cut;
  self->parser = parser;
  self->expects_no_rows = options->expects_no_rows;
  self->stages = gst_row_stage_list_new ();
  self->skips_bad_rows =
      options->bad_rows == GST_ROW_BAD_ROWS_SKIP && parser->can_skip != NULL;
  self->text = (GstRowText){ .block = gst_row_block_new (SPARE_BYTES),
    .never_waits = is_complete (reader),
    .line = 1,
    .name = g_ref_string_new (reader->name),
    .simd = gst_row_simd_choose (error),
    .findings = options->findings,
    .line_end = '\n' };
  self->text.bytes = self->text.block->data;

  if (self->text.simd == NULL || !gst_row_encoding_check (options->encoding, error) ||
      !gst_row_parse_max_row_size (options->max_row_size, &self->max_row_size, error))
    return NULL;
  stream = gst_row_read_ahead_new (stream, start_pieces);
  return gst_row_fault_filter_new (
      g_steal_pointer (&stream), self->text.name, options->warnings, options->findings);
}
