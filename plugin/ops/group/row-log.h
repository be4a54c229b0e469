/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Rows that wait, in their order, until it is known which of them are kept. */
#pragma once

#include "spill/spool.h"

typedef struct {
  GstRowSpool *spool;
  guint64 n_rows;

  /*< private >*/
  GstRowBudget budget;
  guint8 *marks;     /* a bit for each row */
  gsize mapped_size; /* unless those are in memory */
  GstRowSpoolCursor cursor;
  guint64 n_read;
} GstRowLog;

GstRowLog *gst_row_log_new (GstRowBudget budget);
void gst_row_log_free (GstRowLog *self);

/* A row that @is_kept needs no mark. */
gboolean gst_row_log_add (
    GstRowLog *self, const GstRowRecord *record, gboolean is_kept, GError **error);

/* After the last row, and before the next two functions. */
gboolean gst_row_log_end (GstRowLog *self, GError **error);

static inline void
gst_row_log_mark_kept (GstRowLog *self, guint64 row)
{
  self->marks[row / 8] |= 1 << row % 8;
}

/* The next rows, or NULL at the end or on an error. *@is_kept gets a byte for each. */
GstRowBatch *gst_row_log_read (
    GstRowLog *self, GstRowSchema *schema, GstRowBlock **is_kept, GError **error);
