/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads the encoding DELTA_BINARY_PACKED. All bytes lie in a block, whose padding is
 * read.
 */
#pragma once

#include <glib.h>

/* A copy reads on by itself. */
typedef struct {
  const guint8 *at, *end; /* the miniblocks after this one */
  const guint8 *widths;   /* of those that are left in this block */
  const guint8 *packed;
  guint64 bit;
  guint64 value, min_delta; /* sums wrap around */
  guint32 n_left;           /* in all */
  guint32 n_miniblocks, miniblock_size;
  guint32 n_widths, n_packed; /* that are left */
  guint8 width;
  guint8 is_at_first; /* which is in the header */
} GstRowDeltaDecoder;

/* Each fails on bytes that are wrong or too few. */
gboolean gst_row_delta_decoder_init (
    GstRowDeltaDecoder *self, const guint8 *bytes, const guint8 *end);

/* @width is the bytes of a number in @out: 4 or 8. */
gboolean gst_row_delta_decoder_read (
    GstRowDeltaDecoder *self, gpointer out, gsize count, guint width);

/* The byte after the last number, or NULL. */
const guint8 *gst_row_delta_decoder_find_end (const GstRowDeltaDecoder *self);
