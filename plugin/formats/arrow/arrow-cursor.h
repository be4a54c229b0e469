/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The fast paths of arrow-cell.h, for the usual values of a slice. */
#pragma once

#include "formats/arrow/arrow-cell.h"
#include "formats/arrow/arrow-rows.h"
#include "value/digits-write.h"

/* The room that a fast path needs. */
#define GST_ROW_ARROW_CELL_ROOM GST_ROW_PADDING

struct _GstRowArrowSpellings {
  GstRowOwner owner;
  GstRowCell *cells; /* the size of a bad one is its fault */
  gsize n_cells;
  GstRowBlock *text;
};

typedef enum {
  GST_ROW_ARROW_PATH_SLOW,
  GST_ROW_ARROW_PATH_SPELLED,
  GST_ROW_ARROW_PATH_TEXT,
  GST_ROW_ARROW_PATH_LARGE_TEXT,
  GST_ROW_ARROW_PATH_TEXT_VIEW,
  GST_ROW_ARROW_PATH_BOOLEAN,
  GST_ROW_ARROW_PATH_INTEGER,
  GST_ROW_ARROW_PATH_DECIMAL,
  GST_ROW_ARROW_PATH_WIDE_DECIMAL,
  GST_ROW_ARROW_PATH_DOUBLE,
  GST_ROW_ARROW_PATH_DATE,
  GST_ROW_ARROW_PATH_TIMESTAMP,
} GstRowArrowPath;

typedef struct {
  GstRowArrowPath path;
  guint column;
  gint64 first; /* the slot of the first row */
  const guint8 *validity;
  const char *values;
  const char *bytes;           /* of text with offsets */
  gint64 n_bytes;              /* up to the end of the array's last value */
  const GstRowArrowType *type; /* of @values */
  GstRowArrowSlice slice;
} GstRowArrowCursor;

/* Cells lie back to back and are checked for UTF-8 together, which shows any fault but a
 * character that starts in one and ends in the next. */
static inline gboolean
gst_row_arrow_starts_within_character (const char *text, gsize size)
{
  return ((*text & 0xc0) == 0x80) & (size > 0);
}

/* For up to GST_ROW_ARROW_CELL_ROOM bytes, of which all may be read. */
static inline char *
gst_row_arrow_copy_short (char *to, const char *from, gsize size)
{
  const gsize half = GST_ROW_ARROW_CELL_ROOM / 2;

  memcpy (to, from, half);
  if (size > half)
    memcpy (to + half, from + half, half);
  return to + size;
}

static inline char *
gst_row_arrow_put_text (const GstRowArrowCursor *self, char *to, gint64 start, gint64 end)
{
  const gsize size = end - start;

  if (G_UNLIKELY (size > GST_ROW_ARROW_CELL_ROOM ||
          start + GST_ROW_ARROW_CELL_ROOM > self->n_bytes ||
          gst_row_arrow_starts_within_character (self->bytes + start, size)))
    return NULL;
  return gst_row_arrow_copy_short (to, self->bytes + start, size);
}

static inline char *
gst_row_arrow_put_view (const GstRowArrowCursor *self, char *to, const char *value)
{
  GstRowArrowView view;

  memcpy (&view, value, sizeof view);
  if (G_UNLIKELY ((gsize) view.size > GST_ROW_ARROW_CELL_ROOM ||
          gst_row_arrow_starts_within_character (view.prefix, view.size)))
    return NULL;
  if (view.size <= GST_ROW_ARROW_INLINE_SIZE)
    memcpy (to, value + sizeof view.size, GST_ROW_ARROW_INLINE_SIZE);
  else
    memcpy (to, (const char *) self->slice.array->buffers[2 + view.buffer] + view.offset,
        view.size);
  return to + view.size;
}

static inline char *
gst_row_arrow_put_decimal (const GstRowArrowCursor *self, char *to, gint64 units)
{
  return self->type->scale > 0 ? gst_row_put_scaled (to, units, self->type->scale)
                               : gst_row_put_signed (to, units);
}

/* Division by a constant is a multiplication. */
static inline GstRowInstant
gst_row_arrow_split_ticks (gint64 ticks, gint64 unit)
{
  if (unit == 1000000)
    return gst_row_instant_from_ticks (ticks, 1000000);
  if (unit == 1000000000)
    return gst_row_instant_from_ticks (ticks, 1000000000);
  return unit == 1000 ? gst_row_instant_from_ticks (ticks, 1000)
                      : (GstRowInstant){ ticks };
}

#define GST_ROW_ARROW_LOAD(type, slot) \
  (*(type *) memcpy (&(type){ 0 }, self->values + (slot) * sizeof (type), sizeof (type)))

/* Writes the cell of a @row, and returns its end, or NULL if it needs the slow path. */
G_ALWAYS_INLINE static inline char *
gst_row_arrow_cursor_put (
    const GstRowArrowCursor *self, gsize row, char *to, GstRowSpelling *spelling)
{
  const gint64 slot = self->first + (gint64) row;
  const GstRowCell *cell;
  gint64 number;

  *spelling = GST_ROW_SPELLING_NULL;
  if (self->validity != NULL && !gst_row_arrow_get_bit (self->validity, slot))
    return to;
  *spelling = GST_ROW_SPELLING_TEXT;
  switch (self->path) {
    case GST_ROW_ARROW_PATH_SPELLED:
      number = gst_row_arrow_get_integer (self->type, self->values, slot);
      if (G_UNLIKELY ((guint64) number >= self->slice.spellings->n_cells))
        return NULL;
      cell = &self->slice.spellings->cells[number];
      if (G_UNLIKELY (cell->size > GST_ROW_ARROW_CELL_ROOM ||
              (*spelling = cell->spelling) == GST_ROW_ARROW_BAD))
        return NULL;
      return gst_row_arrow_copy_short (to, cell->bytes, cell->size);
    case GST_ROW_ARROW_PATH_TEXT:
      return gst_row_arrow_put_text (self, to, GST_ROW_ARROW_LOAD (gint32, slot),
          GST_ROW_ARROW_LOAD (gint32, slot + 1));
    case GST_ROW_ARROW_PATH_LARGE_TEXT:
      return gst_row_arrow_put_text (self, to, GST_ROW_ARROW_LOAD (gint64, slot),
          GST_ROW_ARROW_LOAD (gint64, slot + 1));
    case GST_ROW_ARROW_PATH_TEXT_VIEW:
      return gst_row_arrow_put_view (
          self, to, self->values + slot * sizeof (GstRowArrowView));
    case GST_ROW_ARROW_PATH_BOOLEAN:
      *spelling = GST_ROW_SPELLING_JSON;
      number = gst_row_arrow_get_bit ((const guint8 *) self->values, slot);
      memcpy (to, &"falsetrue\0\0\0"[5 * number], 8);
      return to + 5 - number;
    case GST_ROW_ARROW_PATH_INTEGER:
      *spelling = GST_ROW_SPELLING_JSON;
      number = gst_row_arrow_get_integer (self->type, self->values, slot);
      return self->type->kind == GST_ROW_ARROW_UNSIGNED
          ? gst_row_put_unsigned (to, number)
          : gst_row_put_signed (to, number);
    case GST_ROW_ARROW_PATH_DECIMAL:
      *spelling = GST_ROW_SPELLING_JSON;
      return gst_row_arrow_put_decimal (
          self, to, gst_row_arrow_get_integer (self->type, self->values, slot));
    case GST_ROW_ARROW_PATH_WIDE_DECIMAL:
      *spelling = GST_ROW_SPELLING_JSON;
      number = GST_ROW_ARROW_LOAD (gint64, 2 * slot);
      return GST_ROW_ARROW_LOAD (gint64, 2 * slot + 1) == -(number < 0)
          ? gst_row_arrow_put_decimal (self, to, number)
          : NULL;
    case GST_ROW_ARROW_PATH_DOUBLE:
      *spelling = GST_ROW_SPELLING_JSON;
      return gst_row_put_short_double (to, GST_ROW_ARROW_LOAD (double, slot));
    case GST_ROW_ARROW_PATH_DATE:
      number = GST_ROW_ARROW_LOAD (gint32, slot);
      return number >= GST_ROW_FIRST_SHORT_DAY && number <= GST_ROW_LAST_SHORT_DAY
          ? gst_row_put_date (to, (gint32) number)
          : NULL;
    case GST_ROW_ARROW_PATH_TIMESTAMP:
      return gst_row_put_instant (to,
          gst_row_arrow_split_ticks (
              GST_ROW_ARROW_LOAD (gint64, slot), self->type->ticks),
          self->type->has_zone);
    default:
      return NULL;
  }
}
