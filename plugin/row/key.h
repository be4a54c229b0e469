/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A key: one byte string a row, whose memcmp() order is the order of the rows. */
#pragma once

#include "base/block.h"
#include "base/hash.h"
#include "value/measure.h"

#define GST_ROW_KEY_HEAD_SIZE 16
#define GST_ROW_KEY_SIZE_NULL (-1)

typedef struct {
  /* The first bytes as big-endian numbers, filled up with zeros. They settle most
   * comparisons. */
  guint64 head[2];
  const char *bytes;
  gint32 size;         /* or GST_ROW_KEY_SIZE_NULL, which sorts before "" */
  gboolean is_skipped; /* it matches nothing */
} GstRowKey;

/* A mask for each size from 0 to GST_ROW_KEY_HEAD_SIZE. */
extern const guint64 gst_row_key_head_masks[GST_ROW_KEY_HEAD_SIZE + 1][2];

/* @bytes lie in a block. A whole head is loaded, and what follows the key is masked off.
 * Another thread may be writing there, which ThreadSanitizer would report. */
__attribute__ ((no_sanitize ("thread"))) static inline GstRowKey
gst_row_key_make (const char *bytes, gint32 size)
{
  const guint64 *mask = gst_row_key_head_masks[CLAMP (size, 0, GST_ROW_KEY_HEAD_SIZE)];
  guint64 high, low;

  memcpy (&high, bytes, sizeof high);
  memcpy (&low, bytes + sizeof high, sizeof low);
  return (
      GstRowKey){ { GUINT64_FROM_BE (high) & mask[0], GUINT64_FROM_BE (low) & mask[1] },
    bytes, size, FALSE };
}

static inline GstRowMeasure
gst_row_key_measure (const GstRowKey *self)
{
  return (GstRowMeasure) self->head[0] << 64 | self->head[1];
}

/* Whether the key of one typed column is that of a cell which is no value of the type. */
static inline gboolean
gst_row_key_is_misfit (const GstRowKey *self)
{
  return self->size > 2 && (self->head[0] >> 48 == 0 || self->head[0] >> 48 == 0xffff);
}

/* For keys with equal heads. */
G_GNUC_PURE int gst_row_key_compare_tails (const GstRowKey *a, const GstRowKey *b);

/* Negative, zero or positive. For keys that fit their heads it does not branch on the
 * outcome, which no processor can predict. */
static inline int
gst_row_key_compare (const GstRowKey *a, const GstRowKey *b)
{
  GstRowMeasure first = gst_row_key_measure (a), second = gst_row_key_measure (b);
  int by_head = (first > second) - (first < second);

  if (G_LIKELY (a->size == b->size && a->size <= GST_ROW_KEY_HEAD_SIZE) || by_head != 0)
    return by_head;
  return gst_row_key_compare_tails (a, b);
}

static inline gboolean
gst_row_key_equal (const GstRowKey *a, const GstRowKey *b)
{
  return ((a->head[0] ^ b->head[0]) | (a->head[1] ^ b->head[1]) |
             (guint32) (a->size ^ b->size)) == 0 &&
      (a->size <= GST_ROW_KEY_HEAD_SIZE || memcmp (a->bytes, b->bytes, a->size) == 0);
}

static inline guint64
gst_row_key_hash (const GstRowKey *self, const GstRowHashSeed *seed)
{
  if (G_UNLIKELY (self->size > GST_ROW_KEY_HEAD_SIZE))
    return gst_row_hash_bytes (self->bytes, self->size, seed);
  return gst_row_hash_step (self->size, self->head, seed);
}
