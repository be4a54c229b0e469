/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/parquet/thrift.h"

#define MAX_SKIP_DEPTH 32
#define LONG_LIST 15

/* Reading */

void
gst_row_thrift_fail (GstRowThrift *self)
{
  self->has_failed = TRUE;
  self->at = self->end;
}

static gboolean
has_left (GstRowThrift *self, guint64 size)
{
  if (G_LIKELY (size <= (gsize) (self->end - self->at)))
    return TRUE;
  self->is_cut |= !self->has_failed;
  gst_row_thrift_fail (self);
  return FALSE;
}

static gboolean
expect (GstRowThrift *self, gboolean is_right)
{
  if (G_UNLIKELY (!is_right))
    gst_row_thrift_fail (self);
  return is_right;
}

static guint8
read_byte (GstRowThrift *self)
{
  return has_left (self, 1) ? (guint8) *self->at++ : 0;
}

static guint64
read_varint (GstRowThrift *self)
{
  guint64 value = 0;

  for (guint shift = 0; shift < 64; shift += 7) {
    guint8 byte = read_byte (self);

    value |= (guint64) (byte & 0x7f) << shift;
    if (byte < 0x80)
      return self->has_failed ? 0 : value;
  }
  gst_row_thrift_fail (self);
  return 0;
}

gint64
gst_row_thrift_read_integer (GstRowThrift *self, GstRowThriftType type)
{
  guint64 zigzag;

  if (type == GST_ROW_THRIFT_I8)
    return (gint8) read_byte (self);
  expect (self, type >= GST_ROW_THRIFT_I16 && type <= GST_ROW_THRIFT_I64);
  zigzag = read_varint (self);
  return (gint64) (zigzag >> 1 ^ -(zigzag & 1));
}

guint64
gst_row_thrift_read_count (GstRowThrift *self, GstRowThriftType type, guint64 most)
{
  gint64 value = gst_row_thrift_read_integer (self, type);

  return expect (self, value >= 0 && (guint64) value <= most) ? value : 0;
}

gboolean
gst_row_thrift_read_boolean (GstRowThrift *self, GstRowThriftType type)
{
  expect (self, type == GST_ROW_THRIFT_TRUE || type == GST_ROW_THRIFT_FALSE);
  return type == GST_ROW_THRIFT_TRUE;
}

static GstRowThriftBytes
take (GstRowThrift *self, guint64 size)
{
  if (size == 0 || !expect (self, size <= G_MAXINT32) || !has_left (self, size))
    return (GstRowThriftBytes){ "", 0 };
  self->at += size;
  return (GstRowThriftBytes){ self->at - size, size };
}

GstRowThriftBytes
gst_row_thrift_read_bytes (GstRowThrift *self, GstRowThriftType type)
{
  expect (self, type == GST_ROW_THRIFT_BINARY);
  return take (self, read_varint (self));
}

guint
gst_row_thrift_read_list (
    GstRowThrift *self, GstRowThriftType type, GstRowThriftType *item_type)
{
  guint64 n_items;
  guint8 head;

  expect (self, type == GST_ROW_THRIFT_LIST || type == GST_ROW_THRIFT_SET);
  head = read_byte (self);
  *item_type = head & 0x0f;
  n_items = head >> 4 == LONG_LIST ? read_varint (self) : head >> 4;
  return expect (self, n_items <= G_MAXINT32) && has_left (self, n_items) ? n_items : 0;
}

GstRowThriftField
gst_row_thrift_enter (GstRowThrift *self, GstRowThriftType type)
{
  expect (self, type == GST_ROW_THRIFT_STRUCT);
  return (GstRowThriftField){ 0 };
}

gboolean
gst_row_thrift_next (GstRowThrift *self, GstRowThriftField *field)
{
  guint8 head = read_byte (self);

  field->type = head & 0x0f;
  if (field->type == GST_ROW_THRIFT_STOP)
    return FALSE;
  field->id = head >> 4 != 0
      ? field->id + (head >> 4)
      : (guint) gst_row_thrift_read_integer (self, GST_ROW_THRIFT_I16);
  return !self->has_failed;
}

static void skip_value (GstRowThrift *self, GstRowThriftType type, guint depth);

/* A boolean takes a byte here, and none as a field. */
static void
skip_item (GstRowThrift *self, GstRowThriftType type, guint depth)
{
  gboolean is_boolean = type == GST_ROW_THRIFT_TRUE || type == GST_ROW_THRIFT_FALSE;

  skip_value (self, is_boolean ? GST_ROW_THRIFT_I8 : type, depth);
}

static void
skip_map (GstRowThrift *self, guint depth)
{
  guint64 n_pairs = read_varint (self);
  guint8 types = n_pairs > 0 ? read_byte (self) : 0;

  for (; n_pairs > 0 && !self->has_failed; n_pairs--) {
    skip_item (self, types >> 4, depth);
    skip_item (self, types & 0x0f, depth);
  }
}

static void
skip_value (GstRowThrift *self, GstRowThriftType type, guint depth)
{
  GstRowThriftType item_type;

  if (!expect (self, depth < MAX_SKIP_DEPTH))
    return;
  switch (type) {
    case GST_ROW_THRIFT_TRUE:
    case GST_ROW_THRIFT_FALSE:
      break;
    case GST_ROW_THRIFT_I8 ... GST_ROW_THRIFT_I64:
      gst_row_thrift_read_integer (self, type);
      break;
    case GST_ROW_THRIFT_DOUBLE:
    case GST_ROW_THRIFT_UUID:
      take (self, type == GST_ROW_THRIFT_UUID ? 16 : 8);
      break;
    case GST_ROW_THRIFT_BINARY:
      gst_row_thrift_read_bytes (self, type);
      break;
    case GST_ROW_THRIFT_LIST:
    case GST_ROW_THRIFT_SET:
      for (guint n = gst_row_thrift_read_list (self, type, &item_type);
           n > 0 && !self->has_failed; n--)
        skip_item (self, item_type, depth + 1);
      break;
    case GST_ROW_THRIFT_MAP:
      skip_map (self, depth + 1);
      break;
    default:
      GST_ROW_THRIFT_FOR_EACH (self, type, field)
        skip_value (self, field.type, depth + 1);
  }
}

void
gst_row_thrift_skip (GstRowThrift *self, GstRowThriftType type)
{
  skip_value (self, type, 0);
}

/* Writing */

static void
append_varint (GstRowBlock **out, guint64 value)
{
  for (; value >= 0x80; value >>= 7)
    gst_row_block_append_byte (out, (char) (value | 0x80));
  gst_row_block_append_byte (out, (char) value);
}

void
gst_row_thrift_append_integer (GstRowBlock **out, gint64 value)
{
  append_varint (out, (guint64) value << 1 ^ (guint64) (value >> 63));
}

void
gst_row_thrift_append_bytes (GstRowBlock **out, const char *bytes, gsize size)
{
  append_varint (out, size);
  gst_row_block_append (out, bytes, size);
}

static void
put_head (GstRowThriftStruct *self, guint id, GstRowThriftType type)
{
  guint delta = id - self->last_id < 16 ? id - self->last_id : 0;

  gst_row_block_append_byte (self->out, (char) (delta << 4 | type));
  if (delta == 0)
    gst_row_thrift_append_integer (self->out, id);
  self->last_id = id;
}

void
gst_row_thrift_put_integer (
    GstRowThriftStruct *self, guint id, GstRowThriftType type, gint64 value)
{
  put_head (self, id, type);
  if (type == GST_ROW_THRIFT_I8)
    gst_row_block_append_byte (self->out, (char) value);
  else
    gst_row_thrift_append_integer (self->out, value);
}

void
gst_row_thrift_put_boolean (GstRowThriftStruct *self, guint id, gboolean value)
{
  put_head (self, id, value ? GST_ROW_THRIFT_TRUE : GST_ROW_THRIFT_FALSE);
}

void
gst_row_thrift_put_bytes (
    GstRowThriftStruct *self, guint id, const char *bytes, gsize size)
{
  put_head (self, id, GST_ROW_THRIFT_BINARY);
  gst_row_thrift_append_bytes (self->out, bytes, size);
}

void
gst_row_thrift_put_string (GstRowThriftStruct *self, guint id, const char *text)
{
  gst_row_thrift_put_bytes (self, id, text, strlen (text));
}

void
gst_row_thrift_put_list (
    GstRowThriftStruct *self, guint id, GstRowThriftType item_type, guint n_items)
{
  put_head (self, id, GST_ROW_THRIFT_LIST);
  gst_row_block_append_byte (
      self->out, (char) (MIN (n_items, LONG_LIST) << 4 | item_type));
  if (n_items >= LONG_LIST)
    append_varint (self->out, n_items);
}

GstRowThriftStruct
gst_row_thrift_put_struct (GstRowThriftStruct *self, guint id)
{
  put_head (self, id, GST_ROW_THRIFT_STRUCT);
  return (GstRowThriftStruct){ self->out };
}

void
gst_row_thrift_put_empty_struct (GstRowThriftStruct *self, guint id)
{
  GstRowThriftStruct empty = gst_row_thrift_put_struct (self, id);

  gst_row_thrift_end (&empty);
}

void
gst_row_thrift_end (GstRowThriftStruct *self)
{
  gst_row_block_append_byte (self->out, GST_ROW_THRIFT_STOP);
}
