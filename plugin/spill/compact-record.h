/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The form of numbers and records on disk. The bounds of a narrow row outweigh its text,
 * so each number takes only the bytes that it needs, and the bounds of a line are written
 * as the widths of its cells. */
#pragma once

#include "row/batch.h"

#define GST_ROW_MAX_VARINT_SIZE 5

/* Seven bits a byte, the low ones first. The high bit says that more follow. */
static inline char *
gst_row_varint_put (char *to, guint32 number)
{
  for (; G_UNLIKELY (number >= 0x80); number >>= 7)
    *to++ = (char) (number | 0x80);
  *to++ = (char) number;
  return to;
}

static inline guint32
gst_row_varint_take (const char **from)
{
  guint32 number = 0;

  for (guint shift = 0;; shift += 7) {
    guchar byte = *(*from)++;

    number |= (guint32) (byte & 0x7f) << shift;
    if (G_LIKELY (byte < 0x80))
      return number;
  }
}

static inline char *
gst_row_shape_put (char *to, GstRowShape shape)
{
  to = gst_row_varint_put (to, shape.n_cells << 3 | shape.form);
  *to++ = shape.delimiter;
  return to;
}

static inline GstRowShape
gst_row_shape_take (const char **from)
{
  const guint32 bits = gst_row_varint_take (from);

  return (GstRowShape){ bits >> 3, bits & 7, *(*from)++ };
}

/* The first bound of a line is left out, and read as 0. */
static inline char *
gst_row_bounds_put (char *restrict to, GstRowShape shape, const guint32 *restrict bounds)
{
  const guint n_bounds = gst_row_shape_count_bounds (shape);

  if (shape.form != GST_ROW_FORM_DELIMITED)
    for (guint i = 0; i < n_bounds; i++)
      to = gst_row_varint_put (to, bounds[i]);
  else
    for (guint i = 1; i < n_bounds; i++)
      to = gst_row_varint_put (to, bounds[i] - bounds[i - 1]);
  return to;
}

static inline void
gst_row_bounds_take (const char **from, GstRowShape shape, guint32 *restrict bounds)
{
  const guint n_bounds = gst_row_shape_count_bounds (shape);
  const char *at = *from;
  guint32 end = 0;

  if (shape.form != GST_ROW_FORM_DELIMITED) {
    for (guint i = 0; i < n_bounds; i++)
      bounds[i] = gst_row_varint_take (&at);
  } else {
    bounds[0] = 0;
    for (guint i = 1; i < n_bounds; i++)
      bounds[i] = end += gst_row_varint_take (&at);
  }
  *from = at;
}

/* The most that gst_row_record_put() writes. */
static inline gsize
gst_row_record_measure (const GstRowRecord *self)
{
  gsize size;

  gst_row_record_extent (self, &size);
  return size + (gst_row_shape_count_bounds (self->shape) + 3) * GST_ROW_MAX_VARINT_SIZE;
}

/* @to lies in a block. The record's text comes last. */
static inline char *
gst_row_record_put (char *to, const GstRowRecord *self)
{
  gsize size;
  const char *text = gst_row_record_extent (self, &size);

  to =
      gst_row_bounds_put (gst_row_shape_put (to, self->shape), self->shape, self->bounds);
  if (self->shape.form != GST_ROW_FORM_DELIMITED)
    to = gst_row_varint_put (to, size);
  return gst_row_copy_padded (to, text, size);
}

/* Room for the bounds of the records that are read. */
typedef struct {
  GstRowBatch *keeper; /* pins it */
  guint32 *next, *end;
} GstRowBoundsRoom;

/* For a room that owns its keeper, and may be all zeros: the records that were read so
 * far are no longer needed. */
static inline GstRowBoundsRoom *
gst_row_bounds_room_reuse (GstRowBoundsRoom *self, GstRowSchema *schema)
{
  if (self->keeper == NULL || self->keeper->owner.weight > (gsize) 256 << 10) {
    g_clear_pointer (&self->keeper, gst_row_batch_unref);
    *self = (GstRowBoundsRoom){ gst_row_batch_new (schema, NULL, 0) };
  }
  return self;
}

static inline guint32 *
gst_row_bounds_room_take (GstRowBoundsRoom *self, gsize n_words)
{
  if (G_UNLIKELY ((gsize) (self->end - self->next) <= n_words)) {
    g_autoptr (GstRowBlock) block = gst_row_block_new (
        MAX ((n_words + 1) * sizeof (guint32), self->next != NULL ? 32 << 10 : 1 << 10));

    gst_row_batch_pin (self->keeper, block);
    self->next = (guint32 *) block->data;
    self->end = self->next + block->capacity / sizeof (guint32);
  }
  gst_row_prefetch_for_writing (self->next);
  self->next += n_words;
  return self->next - n_words;
}

/* The record's text stays where it is. Its bounds follow @n_spare words. */
static inline GstRowRecord
gst_row_record_take (const char **from, GstRowBoundsRoom *room, guint n_spare)
{
  GstRowRecord record = { .shape = gst_row_shape_take (from) };
  guint32 *bounds = gst_row_bounds_room_take (
                        room, n_spare + gst_row_shape_count_bounds (record.shape)) +
      n_spare;
  gsize size;

  gst_row_bounds_take (from, record.shape, bounds);
  if (record.shape.form != GST_ROW_FORM_DELIMITED)
    record.size = gst_row_varint_take (from);
  record.bounds = bounds;
  record.bytes = *from;
  gst_row_record_extent (&record, &size);
  *from += size;
  return record;
}
