/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A spool: rows that are added and then read in the same order, any number of times. Past
 * its budget it keeps them in a temporary file. */
#pragma once

#include "spill/arena.h"
#include "spill/budget.h"
#include "spill/temp-file.h"
#include "stream/stream.h"

typedef struct _GstRowSpool GstRowSpool;

GstRowSpool *gst_row_spool_new (GstRowBudget budget);
/* Shares @file. */
GstRowSpool *gst_row_spool_new_in (GstRowTempFile *file, GstRowBudget budget);
void gst_row_spool_free (GstRowSpool *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstRowSpool, gst_row_spool_free)

gboolean gst_row_spool_add (
    GstRowSpool *self, const GstRowRecord *records, guint n_records, GError **error);
/* These keep the key too. @key may be NULL. */
gboolean gst_row_spool_add_keyed (
    GstRowSpool *self, const GstRowRecord *record, const GstRowKey *key, GError **error);
gboolean gst_row_spool_add_packed (
    GstRowSpool *self, const GstRowPacked *packed, GError **error);

/* Moves all rows to the file. */
gboolean gst_row_spool_flush (GstRowSpool *self, GError **error);

/* Frees the rows' room in a file that lives on. They cannot be read afterwards. */
void gst_row_spool_discard (GstRowSpool *self);

/* A place in a spool; all zeros is its start. */
typedef struct {
  guint extent;
  guint64 offset; /* in the extent */
  guint block;
} GstRowSpoolCursor;

/* The next block of packed rows, or NULL at the end, or NULL with @error set on a
 * failure. */
GstRowBlock *gst_row_spool_read_block (
    GstRowSpool *self, GstRowSpoolCursor *cursor, GError **error);

/* The next block, as a flat batch. */
GstRowBatch *gst_row_spool_read (
    GstRowSpool *self, GstRowSpoolCursor *cursor, GstRowSchema *schema, GError **error);

/* Takes @spool and @rest. Gives the rows from @cursor on, and then those of @rest. */
GstRowStream *gst_row_spool_stream_new (GstRowSpool *spool, GstRowSpoolCursor cursor,
    GstRowSchema *schema, GstRowStream *rest);
