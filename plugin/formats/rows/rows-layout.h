/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The layout of a rows file, in the machine's byte order:
 *
 *   file    piece..., footer, the footer's seal
 *   piece   block...; what one task reads
 *   block   seal, series...; what one task has written
 *   series  GstRowSeries, row...; rows of one shape
 *   row     bounds as in spill/compact-record.h, the text's size unless it is a line,
 * text
 *
 * A record points straight at a row's text. Bounds that could be used in place too would
 * make a file half as large again, which costs more than decoding them. Nothing is
 * aligned, and a block's bytes are trusted once its checksum fits.
 */
#pragma once

#include <isa-l/crc.h>

#include "stream/stream.h"

/* A block ends with the row that makes it this large. */
#define GST_ROW_ROWS_BLOCK_SIZE ((gsize) 192 << 10)

typedef struct {
  guint32 checksum; /* of the other members, and of the bytes */
  guint32 size;     /* of the bytes that it seals */
  guint32 n_rows;
} GstRowSeal;

typedef struct {
  GstRowShape shape;
  guint16 n_rows;
} GstRowSeries;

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

/* Appends the first of @n_rows rows, seen through @view, to the empty *@out as a block,
 * and returns how many. A block without rows stands for a row that is too large. */
guint gst_row_rows_block_write (
    const GstRowView *view, const GstRowRecord *parts, guint n_rows, GstRowBlock **out);

/* Adds the rows of the blocks in @bytes to @batch, which has room for @n_rows. Returns
 * whether they are whole, and have just that many. */
gboolean gst_row_rows_blocks_read (GstRowBatch *batch, GstRowBlock *bytes, guint n_rows);

/* What a diff's rows carry for a workbook. */
typedef struct {
  gboolean has_highlights; /* as the last column */
  GstRowBatch *summary;    /* a reference, or NULL */
} GstRowRowsExtras;

/* Takes @rows, and gives them as they are stored. Fills @extras as they pass. */
GstRowStream *gst_row_rows_keep_highlights (GstRowStream *rows, GstRowRowsExtras *extras);

/* Shows stored rows that have highlights as they were. */
GstRowView *gst_row_rows_view_highlights (const GstRowSchema *stored);

/* The footer with its seal. @schema is NULL if the rows had none. */
GstRowBlock *gst_row_rows_footer_write (
    const GstRowSchema *schema, const GArray *pieces, const GstRowRowsExtras *extras);

/* Appends to @pieces, and returns the schema or NULL. */
GstRowSchema *gst_row_rows_footer_read (
    const GstRowBlock *footer, GArray *pieces, GstRowRowsExtras *extras);
