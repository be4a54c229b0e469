/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The buffers of an array that is being made, which take any cell of their type. */
#pragma once

#include "base/cell.h"
#include "formats/arrow/arrow-node.h"

typedef struct _GstRowArrowBuilder GstRowArrowBuilder;
struct _GstRowArrowBuilder {
  const GstRowArrowNode *node; /* until the array is finished */
  GstRowArrowType type;        /* with a dictionary, that of the indices */
  gsize length, capacity, n_nulls;
  GstRowBlock *validity;
  GstRowBlock *values; /* or offsets, views or indices; a boolean has a byte for now */
  GstRowBlock *bytes;  /* that offsets and views point into; a dictionary's cells */
  GstRowBlock *scratch, *json;
  GstRowArrowBuilder **children;
  guint n_children;
  gboolean is_child;

  GstRowArrowBuilder *dictionary;
  struct _GstRowArrowEntry *entries;
  gsize n_entries; /* a power of two */

  /* What the array points to. */
  const void *buffers[4];
  gint64 n_bytes;
  ArrowArray *arrays; /* of the children, and then of the dictionary */
  ArrowArray **pointers;
};

GstRowArrowBuilder *gst_row_arrow_builder_new (
    const GstRowArrowNode *node, gsize capacity);
void gst_row_arrow_builder_free (GstRowArrowBuilder *self);

/* Makes room for @count more values. */
void gst_row_arrow_builder_reserve (GstRowArrowBuilder *self, gsize count);

/* After a failure, a builder can only be finished or freed. @error may stay unset if the
 * cell just does not fit the type. */
gboolean gst_row_arrow_builder_add (GstRowArrowBuilder *self, GstRowCell cell,
    GstRowConvention *convention, GError **error);

/* Adds the list, map or struct whose items or members the children have got. */
gboolean gst_row_arrow_builder_close_nested (GstRowArrowBuilder *self);

/* Moves the builder into @array. */
void gst_row_arrow_builder_finish (GstRowArrowBuilder *self, ArrowArray *array);

/* Zeros follow the value. @bytes lie in a block, so more of them can be read. */
static inline void
gst_row_arrow_write_short_view (char *view, const char *bytes, guint32 size)
{
  static const guint32 masks[6] = { G_MAXUINT32, G_MAXUINT32, G_MAXUINT32 };
  const char *mask = (const char *) masks + GST_ROW_ARROW_INLINE_SIZE - size;
  guint64 head, head_mask;
  guint32 tail, tail_mask;

  memcpy (&head, bytes, sizeof head);
  memcpy (&head_mask, mask, sizeof head);
  memcpy (&tail, bytes + sizeof head, sizeof tail);
  memcpy (&tail_mask, mask + sizeof head, sizeof tail);
  head &= head_mask;
  tail &= tail_mask;
  memcpy (view, &size, sizeof size);
  memcpy (view + sizeof size, &head, sizeof head);
  memcpy (view + sizeof size + sizeof head, &tail, sizeof tail);
}
