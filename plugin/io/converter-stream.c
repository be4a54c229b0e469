/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "io/converter-stream.h"

#define BUFFER_SIZE ((gsize) 128 << 10)

/* Room for whatever one character converts to. */
#define MIN_ROOM 32

/* What both directions share. */
typedef struct {
  GstRowConversion conversion;
  const char *name;
  GstRowBlock *in;
  gsize used;           /* bytes of in that are converted */
  gboolean is_last;     /* no input follows in */
  gboolean is_finished; /* the converter returned G_CONVERTER_FINISHED */
} Conversion;

static Conversion
conversion_start (GstRowConversion conversion, const char *name, gsize capacity)
{
  conversion.subject = g_intern_string (conversion.subject);
  return (Conversion){ conversion, name, gst_row_block_new (capacity) };
}

static void
conversion_clear (Conversion *self)
{
  g_object_unref (self->conversion.converter);
  gst_row_owner_unref (self->in);
}

/* Returns the size of the output. Returns -1 if more input is needed, and -1 with @error
 * set on a failure. */
static gssize
convert (Conversion *self, char *out, gsize room, GError **error)
{
  const char *bytes = self->in->data + self->used;
  gsize size = self->in->size - self->used, n_read, n_written;
  g_autoptr (GError) cause = NULL;
  GConverterResult result = g_converter_convert (self->conversion.converter, bytes, size,
      out, room, self->is_last ? G_CONVERTER_INPUT_AT_END : G_CONVERTER_NO_FLAGS, &n_read,
      &n_written, &cause);

  if (result == G_CONVERTER_ERROR) {
    if (self->is_last || !g_error_matches (cause, G_IO_ERROR, G_IO_ERROR_PARTIAL_INPUT))
      self->conversion.explain (&(GstRowConversionFault){ self->conversion.subject,
                                    self->name, cause, bytes, size },
          error);
    return -1;
  }
  self->used += n_read;
  self->is_finished = result == G_CONVERTER_FINISHED;
  return n_written;
}

/* Reading */

typedef struct {
  GstRowReader parent;
  GstRowReader *input;
  Conversion conversion;
  char spill[MIN_ROOM]; /* converted for a read too small to hold a character */
  gsize n_spilled;
} Reader;

static gboolean
refill (Reader *self, GCancellable *cancellable, GError **error)
{
  Conversion *conversion = &self->conversion;
  GstRowBlock *in = conversion->in;
  gssize count;

  in->size -= conversion->used;
  memmove (in->data, in->data + conversion->used, in->size);
  conversion->used = 0;

  count = self->input->read (
      self->input, in->data + in->size, in->capacity - in->size, cancellable, error);
  in->size += MAX (count, 0);
  conversion->is_last = count == 0;
  return count >= 0;
}

static gssize
read_converted (
    Reader *self, char *buffer, gsize size, GCancellable *cancellable, GError **error)
{
  Conversion *conversion = &self->conversion;

  while (!g_cancellable_set_error_if_cancelled (cancellable, error)) {
    gssize count = -1;

    if (conversion->is_finished && conversion->used < conversion->in->size) {
      g_converter_reset (conversion->conversion.converter);
      conversion->is_finished = FALSE;
    }
    if (!conversion->is_finished)
      count = convert (conversion, buffer, size, error);
    else if (conversion->is_last)
      return 0;

    if (count > 0)
      return count;
    if (count < 0 && (*error != NULL || !refill (self, cancellable, error)))
      break;
  }
  return -1;
}

static gssize
reader_read (GstRowReader *reader, char *buffer, gsize size, GCancellable *cancellable,
    GError **error)
{
  Reader *self = (Reader *) reader;

  if (self->n_spilled == 0) {
    gssize count;

    if (size >= MIN_ROOM)
      return read_converted (self, buffer, size, cancellable, error);
    count = read_converted (self, self->spill, MIN_ROOM, cancellable, error);
    if (count <= 0)
      return count;
    self->n_spilled = count;
  }
  return gst_row_take_bytes (buffer, size, self->spill, &self->n_spilled);
}

static void
reader_close (GstRowReader *reader)
{
  gst_row_reader_close (((Reader *) reader)->input);
}

static void
reader_free (GstRowReader *reader)
{
  Reader *self = (Reader *) reader;

  gst_row_reader_free (self->input);
  conversion_clear (&self->conversion);
  g_free (self);
}

GstRowReader *
gst_row_converting_reader_new (GstRowReader *input, GstRowConversion conversion)
{
  Reader *self = g_new0 (Reader, 1);

  self->parent = (GstRowReader){ reader_read, reader_close, reader_free, input->name,
    input->never_waits, input->file_size };
  self->input = input;
  self->conversion = conversion_start (conversion, input->name, BUFFER_SIZE);
  return &self->parent;
}

/* Writing */

typedef struct {
  GstRowOutput parent;
  GstRowOutput *input;
  Conversion conversion;
} Output;

static gboolean
take_block (Output *self, GCancellable *cancellable, GError **error)
{
  Conversion *conversion = &self->conversion;
  GstRowBlock *block = self->input->next (self->input, cancellable, error);

  self->parent.never_waits = self->input->never_waits;
  if (block != NULL) {
    gst_row_owner_unref (conversion->in);
    conversion->in = block;
    conversion->used = 0;
  }
  conversion->is_last = block == NULL;
  return *error == NULL;
}

/* Blocks hold whole rows, so no character is cut. */
static GstRowBlock *
output_next (GstRowOutput *output, GCancellable *cancellable, GError **error)
{
  Output *self = (Output *) output;
  Conversion *conversion = &self->conversion;
  g_autoptr (GstRowBlock) out = gst_row_block_new (BUFFER_SIZE);

  while (out->size == 0 && !conversion->is_finished) {
    gssize count;

    if (conversion->used == conversion->in->size && !conversion->is_last &&
        !take_block (self, cancellable, error))
      return NULL;
    count = convert (conversion, out->data, out->capacity, error);
    g_assert (count >= 0 || *error != NULL);
    if (count < 0)
      return NULL;
    out->size = count;
  }
  return out->size > 0 ? g_steal_pointer (&out) : NULL;
}

static void
output_close (GstRowOutput *output)
{
  GstRowOutput *input = ((Output *) output)->input;

  input->close (input);
}

static void
output_free (GstRowOutput *output)
{
  Output *self = (Output *) output;

  gst_row_output_free (self->input);
  conversion_clear (&self->conversion);
  g_free (self);
}

GstRowOutput *
gst_row_converting_output_new (GstRowOutput *input, GstRowConversion conversion)
{
  Output *self = g_new0 (Output, 1);

  self->parent = (GstRowOutput){ output_next, output_close, output_free };
  self->input = input;
  self->conversion = conversion_start (conversion, NULL, 0);
  return &self->parent;
}
