/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "io/compressor.h"

#include <zlib.h>
#include <zstd.h>

#include "base/error.h"
#include "stream/parallel-map.h"

#define GZIP_CHUNK_SIZE ((gsize) 256 << 10)
#define GZIP_WINDOW_SIZE ((gsize) 1 << MAX_WBITS)
#define GZIP_MEMORY_LEVEL 8
#define GZIP_FRAMING_SIZE 64 /* holds the header, a flush and the trailer */

#define ZSTD_CHECKSUM_SIZE 4
#define ZSTD_CHUNK_SIZE ((gsize) 1 << 20)

typedef struct {
  GstRowTask task;
  GstRowBlock *before; /* the previous chunk's input, if there is one and it is of use */
  GstRowBlock *in;
  GstRowBlock *out; /* NULL if there was no memory to compress in */
  gboolean is_last;
  gboolean is_cut_off; /* by an error, so it must not look like the end */
  guint32 crc;
} Chunk;

typedef struct {
  GstRowOutput parent;
  GstRowOutput *input;
  gboolean is_gzip;
  GstRowMap *chunks;
  GstRowBlock *block; /* from the input, or NULL */
  gsize used;         /* bytes of it that are in chunks */
  GstRowBlock *before;
  guint64 n_chunks;
  gboolean has_ended;
  GError *error; /* follows the chunks */
  guint32 crc;   /* of the chunks that were taken */
  guint32 size;  /* likewise, modulo 2^32 */
} Compressor;

/* A flush ends the chunk on a whole byte, so that the next one continues the stream. */
static void
run_gzip (GstRowTask *task)
{
  static const guchar header[] = { 0x1f, 0x8b, Z_DEFLATED, 0, 0, 0, 0, 0, 0, 3 };
  Chunk *self = (Chunk *) task;
  z_stream stream = { .next_in = (Bytef *) self->in->data, .avail_in = self->in->size };

  if (deflateInit2 (&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, -MAX_WBITS,
          GZIP_MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
    return;
  self->crc = crc32 (0, stream.next_in, stream.avail_in);
  self->out =
      gst_row_block_new (deflateBound (&stream, self->in->size) + GZIP_FRAMING_SIZE);
  if (self->before == NULL)
    gst_row_block_append (&self->out, header, sizeof header);
  else
    deflateSetDictionary (&stream,
        (Bytef *) self->before->data + self->before->size - GZIP_WINDOW_SIZE,
        GZIP_WINDOW_SIZE);

  stream.next_out = (Bytef *) self->out->data + self->out->size;
  stream.avail_out = self->out->capacity - self->out->size;
  deflate (&stream, self->is_last ? Z_FINISH : Z_SYNC_FLUSH);
  g_assert (stream.avail_in == 0 && stream.avail_out > 0);
  self->out->size += stream.total_out;
  deflateEnd (&stream);
}

static void
run_zstd (GstRowTask *task)
{
  Chunk *self = (Chunk *) task;
  ZSTD_CCtx *context = ZSTD_createCCtx ();
  g_autoptr (GstRowBlock) out = NULL;

  if (context == NULL)
    return;
  out = gst_row_block_new (ZSTD_compressBound (self->in->size));
  ZSTD_CCtx_setParameter (context, ZSTD_c_checksumFlag, TRUE);
  out->size =
      ZSTD_compress2 (context, out->data, out->capacity, self->in->data, self->in->size);
  if (!ZSTD_isError (out->size))
    self->out = g_steal_pointer (&out);
  ZSTD_freeCCtx (context);
}

static void
free_chunk (GstRowTask *task)
{
  Chunk *self = (Chunk *) task;

  g_clear_pointer (&self->before, gst_row_owner_unref);
  g_clear_pointer (&self->out, gst_row_owner_unref);
  gst_row_owner_unref (self->in);
  g_free (self);
}

/* The next @size bytes of the input, or fewer if it ends or fails. */
static GstRowBlock *
gather (Compressor *self, gsize size, GCancellable *cancellable)
{
  GstRowBlock *in = gst_row_block_new (size);

  while (in->size < size) {
    gsize count;

    if (self->block == NULL) {
      self->block = self->input->next (self->input, cancellable, &self->error);
      self->used = 0;
      self->has_ended = self->block == NULL;
      if (self->has_ended)
        break;
    }
    count = MIN (size - in->size, self->block->size - self->used);
    gst_row_block_append (&in, self->block->data + self->used, count);
    self->used += count;
    if (self->used == self->block->size)
      g_clear_pointer (&self->block, gst_row_owner_unref);
  }
  return in;
}

static void
add_chunk (Compressor *self, GCancellable *cancellable)
{
  gsize size = self->is_gzip ? GZIP_CHUNK_SIZE : ZSTD_CHUNK_SIZE;
  g_autoptr (GstRowBlock) in = gather (self, size, cancellable);
  Chunk *chunk;

  if (self->error != NULL && in->size == 0 && self->n_chunks == 0)
    return;
  self->n_chunks++;
  chunk = g_new0 (Chunk, 1);
  /* The input, the output, and the compressor's tables. */
  chunk->task = (GstRowTask){ self->is_gzip ? run_gzip : run_zstd, free_chunk, 3 * size };
  chunk->is_last = self->has_ended && self->error == NULL;
  chunk->is_cut_off = self->error != NULL;
  chunk->before = self->before;
  self->before = self->is_gzip ? gst_row_owner_ref (in) : NULL;
  chunk->in = g_steal_pointer (&in);
  gst_row_map_add (self->chunks, &chunk->task);
}

static void
follow_gzip_trailer (Compressor *self, Chunk *chunk)
{
  self->crc = crc32_combine (self->crc, chunk->crc, chunk->in->size);
  self->size += chunk->in->size;
  if (chunk->is_last) {
    guint32 trailer[] = { GUINT32_TO_LE (self->crc), GUINT32_TO_LE (self->size) };

    gst_row_block_append (&chunk->out, trailer, sizeof trailer);
  }
}

static GstRowBlock *
compressor_next (GstRowOutput *output, GCancellable *cancellable, GError **error)
{
  Compressor *self = (Compressor *) output;
  GstRowBlock *out;
  Chunk *chunk;

  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return NULL;
  while (!self->has_ended &&
      (self->input->never_waits ? gst_row_map_has_room : gst_row_map_is_empty) (
          self->chunks))
    add_chunk (self, cancellable);
  if ((chunk = gst_row_map_take (self->chunks)) == NULL) {
    if (self->error != NULL)
      g_propagate_error (error, g_error_copy (self->error));
    return NULL;
  }

  if (chunk->out == NULL)
    gst_row_set_error (error, FAILED,
        "There is no memory left to compress the output.\nLower {memory-limit}.");
  else if (self->is_gzip)
    follow_gzip_trailer (self, chunk);
  else if (chunk->is_cut_off)
    chunk->out->size -= ZSTD_CHECKSUM_SIZE;
  out = g_steal_pointer (&chunk->out);
  free_chunk (&chunk->task);
  return out;
}

static void
compressor_close (GstRowOutput *output)
{
  GstRowOutput *input = ((Compressor *) output)->input;

  input->close (input);
}

static void
compressor_free (GstRowOutput *output)
{
  Compressor *self = (Compressor *) output;

  gst_row_map_free (self->chunks);
  gst_row_output_free (self->input);
  g_clear_pointer (&self->block, gst_row_owner_unref);
  g_clear_pointer (&self->before, gst_row_owner_unref);
  g_clear_error (&self->error);
  g_free (self);
}

static GstRowOutput *
compressor_new (GstRowOutput *input, gboolean is_gzip)
{
  Compressor *self = g_new0 (Compressor, 1);

  self->parent = (GstRowOutput){ compressor_next, compressor_close, compressor_free };
  self->input = input;
  self->is_gzip = is_gzip;
  self->chunks = gst_row_map_new ();
  return &self->parent;
}

GstRowOutput *
gst_row_gzip_compressor_new (GstRowOutput *input)
{
  return compressor_new (input, TRUE);
}

GstRowOutput *
gst_row_zstd_compressor_new (GstRowOutput *input)
{
  return compressor_new (input, FALSE);
}
