/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "row/key.h"

#define MASK(bytes) \
  ((bytes) <= 0 ? 0 : ~G_GUINT64_CONSTANT (0) << (64 - 8 * CLAMP (bytes, 1, 8)))
#define MASKS(size) \
  { \
    MASK (size), MASK ((size) -8) \
  }

const guint64 gst_row_key_head_masks[GST_ROW_KEY_HEAD_SIZE + 1][2] = { MASKS (0),
  MASKS (1), MASKS (2), MASKS (3), MASKS (4), MASKS (5), MASKS (6), MASKS (7), MASKS (8),
  MASKS (9), MASKS (10), MASKS (11), MASKS (12), MASKS (13), MASKS (14), MASKS (15),
  MASKS (16) };

int
gst_row_key_compare_tails (const GstRowKey *a, const GstRowKey *b)
{
  gint32 size = MIN (a->size, b->size) - GST_ROW_KEY_HEAD_SIZE;
  int order = size > 0
      ? memcmp (a->bytes + GST_ROW_KEY_HEAD_SIZE, b->bytes + GST_ROW_KEY_HEAD_SIZE, size)
      : 0;

  return order != 0 ? order : a->size - b->size;
}
