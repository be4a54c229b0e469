/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "io/xz-decompressor.h"

#include <lzma.h>

/* What a decompressor takes besides its window, at most. */
#define CONTEXT_SIZE ((guint64) 1 << 20)

G_DECLARE_FINAL_TYPE (GstRowXz, gst_row_xz, GST, ROW_XZ, GObject)

struct _GstRowXz {
  GObject parent;
  lzma_stream stream;
  guint64 max_window_size;
};

static GConverterResult
fail (GError **error, GIOErrorEnum code, const char *cause)
{
  g_set_error_literal (error, G_IO_ERROR, code, cause);
  return G_CONVERTER_ERROR;
}

static GConverterResult
convert (GConverter *converter, const void *bytes, gsize size, void *buffer, gsize room,
    GConverterFlags flags, gsize *n_read, gsize *n_written, GError **error)
{
  GstRowXz *self = GST_ROW_XZ (converter);
  lzma_stream *stream = &self->stream;
  lzma_ret status;
  guint64 needed;

  stream->next_in = bytes;
  stream->avail_in = size;
  stream->next_out = buffer;
  stream->avail_out = room;
  status = lzma_code (stream, flags & G_CONVERTER_INPUT_AT_END ? LZMA_FINISH : LZMA_RUN);
  *n_read = size - stream->avail_in;
  *n_written = room - stream->avail_out;

  /* Only the part of the window that output has filled takes memory. */
  needed = lzma_memusage (stream);
  if (MIN (stream->total_out, needed) > self->max_window_size + CONTEXT_SIZE) {
    g_autofree char *amount =
        g_strdup_printf ("up to %" G_GUINT64_FORMAT " MiB", (needed >> 20) + 1);

    return fail (error, G_IO_ERROR_NO_SPACE, amount);
  }
  if (status == LZMA_STREAM_END)
    return G_CONVERTER_FINISHED;
  if (status == LZMA_MEM_ERROR)
    return fail (error, G_IO_ERROR_FAILED, "there is no memory for its window");
  if (status != LZMA_OK && status != LZMA_BUF_ERROR)
    return fail (error, G_IO_ERROR_INVALID_DATA, "it cannot be unpacked");
  return *n_read > 0 || *n_written > 0
      ? G_CONVERTER_CONVERTED
      : fail (error, G_IO_ERROR_PARTIAL_INPUT, "Need more input");
}

static void
reset (GConverter *converter)
{
  if (lzma_stream_decoder (
          &GST_ROW_XZ (converter)->stream, G_MAXUINT64, LZMA_CONCATENATED) != LZMA_OK)
    g_error ("Cannot allocate an xz decoder");
}

static void
converter_init (GConverterIface *iface)
{
  iface->convert = convert;
  iface->reset = reset;
}

G_DEFINE_FINAL_TYPE_WITH_CODE (GstRowXz, gst_row_xz, G_TYPE_OBJECT,
    G_IMPLEMENT_INTERFACE (G_TYPE_CONVERTER, converter_init))

static void
finalize (GObject *object)
{
  lzma_end (&GST_ROW_XZ (object)->stream);
  G_OBJECT_CLASS (gst_row_xz_parent_class)->finalize (object);
}

static void
gst_row_xz_class_init (GstRowXzClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = finalize;
}

static void
gst_row_xz_init (GstRowXz *self)
{
}

GConverter *
gst_row_xz_decompressor_new (guint64 max_window_size)
{
  GstRowXz *self = g_object_new (gst_row_xz_get_type (), NULL);

  self->max_window_size = max_window_size;
  reset (G_CONVERTER (self));
  return G_CONVERTER (self);
}
