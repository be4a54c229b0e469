/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* From any of Arrow's values to a cell, spelled as a database's are. Text is not checked
 * for UTF-8. */
#pragma once

#include "base/cell.h"
#include "formats/arrow/arrow-node.h"

typedef enum {
  GST_ROW_ARROW_FAULT_INDEX,
  GST_ROW_ARROW_FAULT_RANGE,
  GST_ROW_ARROW_FAULT_SIZE,
  GST_ROW_ARROW_FAULT_UTF8,
} GstRowArrowFault;

/* What a value that has a fault is spelled as. */
#define GST_ROW_ARROW_BAD GST_ROW_SPELLING_ABSENT

typedef struct {
  GstRowBlock *out, *scratch;
  gsize row_start; /* in @out */
  GstRowArrowFault fault;
} GstRowArrowSpeller;

/* Appends the cell for the value that is @index past the array's offset. */
GstRowSpelling gst_row_arrow_spell_cell (GstRowArrowSpeller *self,
    const GstRowArrowNode *node, const ArrowArray *array, gint64 index);

static inline gboolean
gst_row_arrow_get_bit (const guint8 *bits, gsize slot)
{
  return bits[slot / 8] >> slot % 8 & 1;
}

/* NULL if no value is null. Not for the null type, which has no buffers. */
static inline const guint8 *
gst_row_arrow_get_validity (const ArrowArray *array)
{
  return array->null_count != 0 ? array->buffers[0] : NULL;
}

/* For a width of up to 8 bytes. */
static inline gint64
gst_row_arrow_get_integer (const GstRowArrowType *type, const void *values, gint64 slot)
{
  const gboolean is_signed = type->kind != GST_ROW_ARROW_UNSIGNED;
  const guint8 *value = (const guint8 *) values + slot * type->width;
  guint64 full;
  guint32 half;
  guint16 quarter;

  switch (type->width) {
    case sizeof full:
      memcpy (&full, value, sizeof full);
      return (gint64) full;
    case sizeof half:
      memcpy (&half, value, sizeof half);
      return is_signed ? (gint64) (gint32) half : half;
    case sizeof quarter:
      memcpy (&quarter, value, sizeof quarter);
      return is_signed ? (gint16) quarter : quarter;
    default:
      return is_signed ? (gint8) *value : *value;
  }
}
