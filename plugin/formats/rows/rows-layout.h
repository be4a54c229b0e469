/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The layout of a rows file, in the machine's byte order:
 *
 *   file    piece..., footer, the footer's seal
 *   piece   block...; what one task reads
 *   block   seal, row...; what one task has written
 *   row     shape, the text's size unless it is a line, bounds, text, zeros to fill a
 * word
 *
 * A record points straight at a row's bounds and text. They are trusted once the block's
 * checksum fits.
 */
#pragma once

#include <isa-l/crc.h>

#include "row/record.h"
#include "row/schema.h"

typedef struct {
  guint32 checksum; /* of the other members, and of the bytes */
  guint32 size;     /* of the bytes that it seals */
  guint32 n_rows;
} GstRowSeal;

typedef struct {
  guint32 size;
  guint32 n_rows;
} GstRowRowsPiece;

/* It does not start from 0, so that a run of zeros is no valid block. */
static inline guint32
gst_row_seal_compute (const GstRowSeal *self, const char *bytes)
{
  return crc32_gzip_refl (~self->size, (const guchar *) bytes, self->size) + self->n_rows;
}

static inline gsize
gst_row_rows_round_up (gsize text_size)
{
  return (text_size + sizeof (guint32) - 1) & ~(sizeof (guint32) - 1);
}

/* The footer with its seal. @schema is NULL if the rows had none. */
GstRowBlock *gst_row_rows_footer_write (const GstRowSchema *schema, const GArray *pieces);

/* Appends to @pieces, and returns the schema or NULL. */
GstRowSchema *gst_row_rows_footer_read (const GstRowBlock *footer, GArray *pieces);
