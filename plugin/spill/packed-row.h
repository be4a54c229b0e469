/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A packed row: a record and its key in one piece without pointers. Its bounds follow
 * it, then its text, then the key unless that is part of the text. */
#pragma once

#include "row/key.h"
#include "row/record.h"

typedef struct {
  GstRowShape shape;
  guint32 text_size;
  guint32 key_start; /* from the start of the text */
  gint32 key_size;
} GstRowPacked;

static inline const char *
gst_row_packed_text (const GstRowPacked *self)
{
  return (const char *) ((const guint32 *) (self + 1) +
      gst_row_shape_count_bounds (self->shape));
}

static inline GstRowRecord
gst_row_packed_record (const GstRowPacked *self)
{
  return (GstRowRecord){ gst_row_packed_text (self), (const guint32 *) (self + 1),
    self->shape, self->text_size };
}

static inline GstRowKey
gst_row_packed_key (const GstRowPacked *self)
{
  return gst_row_key_make (gst_row_packed_text (self) + self->key_start, self->key_size);
}

/* The size of the text and the key. */
static inline gsize
gst_row_packed_tail_size (const GstRowPacked *self)
{
  return MAX (self->text_size, self->key_start + MAX (self->key_size, 0));
}

/* The size with bounds, text and key: a multiple of four. */
static inline gsize
gst_row_packed_size (const GstRowPacked *self)
{
  return sizeof *self + gst_row_shape_count_bounds (self->shape) * sizeof (guint32) +
      ((gst_row_packed_tail_size (self) + 3) & ~(gsize) 3);
}

/* The fixed part of the packed row for @record, which gives its size. @key may be
 * NULL. */
static inline GstRowPacked
gst_row_packed_plan (const GstRowRecord *record, const GstRowKey *key)
{
  gsize size;
  const char *text = gst_row_record_extent (record, &size);
  GstRowPacked plan = { record->shape, size };

  if (key != NULL) {
    guintptr start = (guintptr) key->bytes - (guintptr) text;

    plan.key_size = key->size;
    plan.key_start = start < size ? start : size;
  }
  return plan;
}

/* @self must point into a block, since the copy overruns into the padding. */
static inline void
gst_row_packed_write (GstRowPacked *self, GstRowPacked plan, const GstRowRecord *record,
    const GstRowKey *key)
{
  guint32 *bounds = (guint32 *) (self + 1);
  guint n_bounds = gst_row_shape_count_bounds (plan.shape);
  guint32 origin = plan.shape.form == GST_ROW_FORM_DELIMITED ? record->bounds[0] : 0;
  char *end;

  *self = plan;
  for (guint i = 0; i < n_bounds; i++)
    bounds[i] = record->bounds[i] - origin;
  end = gst_row_copy_padded (
      (char *) (bounds + n_bounds), record->bytes + origin, plan.text_size);
  if (plan.key_start == plan.text_size && plan.key_size > 0)
    gst_row_copy_padded (end, key->bytes, plan.key_size);
}

/* Packs one row at the start of the empty *@block, which may move. @key may be NULL. */
static inline GstRowPacked *
gst_row_pack (GstRowBlock **block, const GstRowRecord *record, const GstRowKey *key)
{
  GstRowPacked plan = gst_row_packed_plan (record, key);
  GstRowPacked *packed =
      (GstRowPacked *) gst_row_block_reserve (block, gst_row_packed_size (&plan));

  gst_row_packed_write (packed, plan, record, key);
  return packed;
}

/* Starts to load a row of the usual size. */
static inline void
gst_row_packed_prefetch (gconstpointer row)
{
  for (gsize offset = 0; offset <= 128; offset += 64)
    __builtin_prefetch ((const char *) row + offset);
}
