/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/parquet/flatbuffer.h"

/* A table starts with the distance back to its vtable. That has its own size, the
 * table's, and each slot's place in the table, in 16 bits each. */
#define VTABLE_ENTRY(slot) (4 + 2 * (gsize) (slot))

static gboolean
has_range (GstRowFlatbuffer *self, gsize at, guint64 size)
{
  self->has_failed |= at > self->size || size > self->size - at;
  return !self->has_failed;
}

static guint32
load (GstRowFlatbuffer *self, gsize at, guint width)
{
  guint32 value = 0;

  if (has_range (self, at, width))
    memcpy (&value, self->bytes + at, width);
  return GUINT32_FROM_LE (value);
}

gsize
gst_row_flatbuffer_follow (GstRowFlatbuffer *self, gsize at)
{
  guint32 offset = load (self, at, 4);

  self->has_failed |= offset == 0;
  return has_range (self, at, (guint64) offset + 4) ? at + offset : 0;
}

static gsize
find_slot (GstRowFlatbuffer *self, gsize table, guint slot)
{
  gsize vtable, offset;

  if (table == 0)
    return 0;
  vtable = table - (gsize) (gssize) (gint32) load (self, table, 4);
  if (VTABLE_ENTRY (slot + 1) > load (self, vtable, 2))
    return 0;
  offset = load (self, vtable + VTABLE_ENTRY (slot), 2);
  return offset > 0 ? table + offset : 0;
}

guint32
gst_row_flatbuffer_get_number (
    GstRowFlatbuffer *self, gsize table, guint slot, guint width, guint32 fallback)
{
  gsize at = find_slot (self, table, slot);

  return at > 0 ? load (self, at, width) : fallback;
}

gsize
gst_row_flatbuffer_get_object (GstRowFlatbuffer *self, gsize table, guint slot)
{
  gsize at = find_slot (self, table, slot);

  return at > 0 ? gst_row_flatbuffer_follow (self, at) : 0;
}

static guint
count_items (GstRowFlatbuffer *self, gsize vector, guint width)
{
  guint64 length = vector > 0 ? load (self, vector, 4) : 0;

  return length > 0 && has_range (self, vector + 4, length * width) ? length : 0;
}

const char *
gst_row_flatbuffer_get_string (
    GstRowFlatbuffer *self, gsize table, guint slot, gsize *size)
{
  gsize string = gst_row_flatbuffer_get_object (self, table, slot);

  *size = count_items (self, string, 1);
  return *size > 0 ? (const char *) self->bytes + string + 4 : "";
}

guint
gst_row_flatbuffer_get_length (GstRowFlatbuffer *self, gsize vector)
{
  return count_items (self, vector, 4);
}

static void
store (GstRowBlock *out, gsize at, guint32 value, guint width)
{
  value = GUINT32_TO_LE (value);
  memcpy (out->data + at, &value, width);
}

/* Appends @size zeros, of which the one after the first four is aligned. */
static gsize
allocate (GstRowBlock **out, gsize size, guint alignment)
{
  gsize padding = -((*out)->size + 4) % alignment;

  memset (gst_row_block_reserve (out, padding + size), 0, padding + size);
  (*out)->size += padding + size;
  return (*out)->size - size;
}

gsize
gst_row_flatbuffer_add_table (
    GstRowBlock **out, gsize link, guint n_slots, guint slot_width)
{
  gsize vtable = allocate (out, VTABLE_ENTRY (n_slots), 2);
  gsize table = allocate (out, 4 + (gsize) n_slots * slot_width, slot_width);

  store (*out, vtable, VTABLE_ENTRY (n_slots), 2);
  store (*out, vtable + 2, 4 + n_slots * slot_width, 2);
  store (*out, table, table - vtable, 4);
  store (*out, link, table - link, 4);
  return table;
}

gsize
gst_row_flatbuffer_add_vector (GstRowBlock **out, gsize link, guint length)
{
  gsize vector = allocate (out, GST_ROW_FLATBUFFER_ITEM (0, length), 4);

  store (*out, vector, length, 4);
  store (*out, link, vector - link, 4);
  return vector;
}

void
gst_row_flatbuffer_add_string (
    GstRowBlock **out, gsize link, const char *text, gsize size)
{
  gsize string = allocate (out, 4 + size + 1, 4);

  store (*out, string, size, 4);
  memcpy ((*out)->data + string + 4, text, size);
  store (*out, link, string - link, 4);
}

gsize
gst_row_flatbuffer_set (GstRowBlock *out, gsize table, guint slot, guint32 value)
{
  GstRowFlatbuffer written = { (const guint8 *) out->data, out->size };
  gsize vtable = table - load (&written, table, 4);
  guint n_slots = (load (&written, vtable, 2) - VTABLE_ENTRY (0)) / 2;
  guint offset = 4 + slot * ((load (&written, vtable + 2, 2) - 4) / MAX (n_slots, 1));

  store (out, vtable + VTABLE_ENTRY (slot), offset, 2);
  store (out, table + offset, value, 4);
  return table + offset;
}
