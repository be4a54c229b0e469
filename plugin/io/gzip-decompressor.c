/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "io/gzip-decompressor.h"

#include <isa-l/igzip_lib.h>

#define FIRST_MAGIC_BYTE 0x1f

G_DECLARE_FINAL_TYPE (GstRowGunzip, gst_row_gunzip, GST, ROW_GUNZIP, GObject)

typedef enum {
  PLACE_BETWEEN_MEMBERS,
  PLACE_HEADER,
  PLACE_DATA,
} Place;

struct _GstRowGunzip {
  GObject parent;
  Place place;
  gboolean has_read_member;
  /* Kept here because isal_inflate() forgets a header that comes in pieces. */
  struct isal_gzip_header header;
  struct inflate_state *state; /* too large for a GObject */
};

/* Returns one of ISA-L's codes, which are negative for a failure. */
static int
inflate_member (GstRowGunzip *self)
{
  if (self->place == PLACE_BETWEEN_MEMBERS) {
    if (self->state->avail_in == 0)
      return ISAL_END_INPUT;
    if (*self->state->next_in != FIRST_MAGIC_BYTE)
      return ISAL_INVALID_WRAPPER;
    self->place = PLACE_HEADER;
  }
  if (self->place == PLACE_HEADER) {
    int code = isal_read_gzip_header (self->state, &self->header);

    if (code != ISAL_DECOMP_OK)
      return code;
    self->place = PLACE_DATA;
  }
  return isal_inflate (self->state);
}

static const char *
describe (int code)
{
  if (code == ISAL_INCORRECT_CHECKSUM)
    return "the checksum is wrong";
  return code == ISAL_INVALID_WRAPPER ? "there is no gzip header where one is due"
                                      : "the compressed data is invalid";
}

/* Tapes and block devices fill a file up with zero bytes. */
static gsize
measure_padding (const GstRowGunzip *self, const guint8 *bytes, gsize size)
{
  gsize count = 0;

  if (self->has_read_member && self->place == PLACE_BETWEEN_MEMBERS)
    while (count < size && bytes[count] == 0)
      count++;
  return count;
}

static GConverterResult
convert (GConverter *converter, const void *bytes, gsize size, void *buffer, gsize room,
    GConverterFlags flags, gsize *n_read, gsize *n_written, GError **error)
{
  GstRowGunzip *self = GST_ROW_GUNZIP (converter);
  struct inflate_state *state = self->state;
  int code;

  *n_written = 0;
  if ((*n_read = measure_padding (self, bytes, size)) > 0)
    return G_CONVERTER_FINISHED;

  state->next_in = (guint8 *) bytes;
  state->avail_in = size = MIN (size, G_MAXINT32);
  state->next_out = buffer;
  state->avail_out = room = MIN (room, G_MAXINT32);
  code = inflate_member (self);
  *n_read = size - state->avail_in;
  *n_written = room - state->avail_out;

  if (code < 0) {
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA, describe (code));
    return G_CONVERTER_ERROR;
  }
  if (state->block_state == ISAL_BLOCK_FINISH) {
    self->has_read_member = TRUE;
    return G_CONVERTER_FINISHED;
  }
  if (*n_read > 0 || *n_written > 0)
    return G_CONVERTER_CONVERTED;
  g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_PARTIAL_INPUT, "Need more input");
  return G_CONVERTER_ERROR;
}

static void
reset (GConverter *converter)
{
  GstRowGunzip *self = GST_ROW_GUNZIP (converter);

  isal_inflate_init (self->state);
  self->state->crc_flag = ISAL_GZIP_NO_HDR_VER;
  isal_gzip_header_init (&self->header);
  self->place = PLACE_BETWEEN_MEMBERS;
}

static void
converter_init (GConverterIface *iface)
{
  iface->convert = convert;
  iface->reset = reset;
}

G_DEFINE_FINAL_TYPE_WITH_CODE (GstRowGunzip, gst_row_gunzip, G_TYPE_OBJECT,
    G_IMPLEMENT_INTERFACE (G_TYPE_CONVERTER, converter_init))

static void
finalize (GObject *object)
{
  g_free (GST_ROW_GUNZIP (object)->state);
  G_OBJECT_CLASS (gst_row_gunzip_parent_class)->finalize (object);
}

static void
gst_row_gunzip_class_init (GstRowGunzipClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = finalize;
}

static void
gst_row_gunzip_init (GstRowGunzip *self)
{
  self->state = g_new0 (struct inflate_state, 1);
  reset ((GConverter *) self);
}

GConverter *
gst_row_gzip_decompressor_new (void)
{
  return g_object_new (gst_row_gunzip_get_type (), NULL);
}
