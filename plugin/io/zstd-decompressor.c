/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "io/zstd-decompressor.h"

#include <zstd.h>

/* What a decompressor takes besides its window, at most. */
#define CONTEXT_SIZE ((gsize) 1 << 20)

G_DECLARE_FINAL_TYPE (GstRowZstd, gst_row_zstd, GST, ROW_ZSTD, GObject)

struct _GstRowZstd {
  GObject parent;
  ZSTD_DCtx *decompressor;

  guint64 max_window_size;
  guint64 frame_size; /* the output of this frame so far */
};

/* A frame from a pipe declares its whole window however small the data is. Only the part
 * that output has filled takes memory. */
static gboolean
check_window (const GstRowZstd *self, GError **error)
{
  gsize size = ZSTD_sizeof_DCtx (self->decompressor);

  if (MIN (self->frame_size, size) <= self->max_window_size + CONTEXT_SIZE)
    return TRUE;
  g_set_error (error, G_IO_ERROR, G_IO_ERROR_NO_SPACE, "up to %zu MiB", (size >> 20) + 1);
  return FALSE;
}

static GConverterResult
convert (GConverter *converter, const void *bytes, gsize size, void *buffer, gsize room,
    GConverterFlags flags, gsize *n_read, gsize *n_written, GError **error)
{
  GstRowZstd *self = GST_ROW_ZSTD (converter);
  ZSTD_inBuffer in = { bytes, size };
  ZSTD_outBuffer out = { buffer, room };
  gsize rest = ZSTD_decompressStream (self->decompressor, &out, &in);

  *n_read = in.pos;
  *n_written = out.pos;
  self->frame_size += out.pos;
  if (!check_window (self, error))
    return G_CONVERTER_ERROR;
  if (ZSTD_isError (rest))
    g_set_error_literal (
        error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA, ZSTD_getErrorName (rest));
  else if (rest == 0)
    return G_CONVERTER_FINISHED;
  else if (in.pos > 0 || out.pos > 0)
    return G_CONVERTER_CONVERTED;
  else
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_PARTIAL_INPUT, "Need more input");
  return G_CONVERTER_ERROR;
}

static void
reset (GConverter *converter)
{
  GstRowZstd *self = GST_ROW_ZSTD (converter);

  self->frame_size = 0;
  ZSTD_DCtx_reset (self->decompressor, ZSTD_reset_session_only);
}

static void
converter_init (GConverterIface *iface)
{
  iface->convert = convert;
  iface->reset = reset;
}

G_DEFINE_FINAL_TYPE_WITH_CODE (GstRowZstd, gst_row_zstd, G_TYPE_OBJECT,
    G_IMPLEMENT_INTERFACE (G_TYPE_CONVERTER, converter_init))

static void
finalize (GObject *object)
{
  GstRowZstd *self = GST_ROW_ZSTD (object);

  ZSTD_freeDCtx (self->decompressor);
  G_OBJECT_CLASS (gst_row_zstd_parent_class)->finalize (object);
}

static void
gst_row_zstd_class_init (GstRowZstdClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = finalize;
}

static void
gst_row_zstd_init (GstRowZstd *self)
{
}

GConverter *
gst_row_zstd_decompressor_new (guint64 max_window_size)
{
  GstRowZstd *self = g_object_new (gst_row_zstd_get_type (), NULL);

  self->decompressor = ZSTD_createDCtx ();
  self->max_window_size = max_window_size;
  ZSTD_DCtx_setParameter (self->decompressor, ZSTD_d_windowLogMax,
      ZSTD_dParam_getBounds (ZSTD_d_windowLogMax).upperBound);
  return G_CONVERTER (self);
}
