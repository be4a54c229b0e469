/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* As much of FlatBuffers as Arrow's schemas need. A table, vector or string is known by
 * its position, and 0 stands for none. */
#pragma once

#include "base/block.h"

/* A read outside of the bytes gives 0, and is noted. */
typedef struct {
  const guint8 *bytes;
  gsize size;
  gboolean has_failed;
} GstRowFlatbuffer;

/* What the offset at @at points to. The root's is at 0. */
gsize gst_row_flatbuffer_follow (GstRowFlatbuffer *self, gsize at);

guint32 gst_row_flatbuffer_get_number (
    GstRowFlatbuffer *self, gsize table, guint slot, guint width, guint32 fallback);
gsize gst_row_flatbuffer_get_object (GstRowFlatbuffer *self, gsize table, guint slot);
/* Empty if there is none. */
const char *gst_row_flatbuffer_get_string (
    GstRowFlatbuffer *self, gsize table, guint slot, gsize *size);

/* For a vector of tables. */
guint gst_row_flatbuffer_get_length (GstRowFlatbuffer *self, gsize vector);
#define GST_ROW_FLATBUFFER_ITEM(vector, i) ((vector) + 4 + 4 * (gsize) (i))

/* A buffer is written from the root down. Each of these appends an object, and points the
 * offset at @link to it. */
gsize gst_row_flatbuffer_add_table (
    GstRowBlock **out, gsize link, guint n_slots, guint slot_width);
gsize gst_row_flatbuffer_add_vector (GstRowBlock **out, gsize link, guint length);
void gst_row_flatbuffer_add_string (
    GstRowBlock **out, gsize link, const char *text, gsize size);

/* Fills a slot, and returns its position, which may serve as a link. */
gsize gst_row_flatbuffer_set (GstRowBlock *out, gsize table, guint slot, guint32 value);
