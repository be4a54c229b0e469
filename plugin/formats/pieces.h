/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads and parses a file in pieces, on the pool. A piece is cut where a row seems to
 * end, and parsed as if one started it. If that was wrong, or it holds a row that fails
 * or warns, the decoder reads its bytes and parses them itself. Errors and warnings
 * therefore come from one place, and in order. The cuts do not depend on the number of
 * threads. */
#pragma once

#include "formats/piece-reader.h"
#include "row/stage.h"

typedef struct _GstRowPieces GstRowPieces;

/* Starts to read @reader, which is not live. NULL if @parser cannot be copied. @reader,
 * @stages and the name in @text outlive the result. */
GstRowPieces *gst_row_pieces_new (GstRowReader *reader, const GstRowParser *parser,
    const GstRowText *text, gboolean skips_bad_rows, GstRowStageList *stages);
void gst_row_pieces_free (GstRowPieces *self);

/* @parser has learned something. */
void gst_row_pieces_follow (GstRowPieces *self, const GstRowParser *parser);

/* If the next bytes are a whole piece that was parsed, appends its batches to @batches
 * and moves *@line, on which it starts, past it. With @takes_faults, it may have bad
 * rows, which have batches of formats/faults.h whose errors lack words. */
gboolean gst_row_pieces_take_parsed (GstRowPieces *self, gboolean takes_faults,
    guint64 *line, GQueue *batches, GCancellable *cancellable);

/* As a GstRowReader does, but stops at the end of each piece. */
gssize gst_row_pieces_read (GstRowPieces *self, char *buffer, gsize size,
    GCancellable *cancellable, GError **error);
