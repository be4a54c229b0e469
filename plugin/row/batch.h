/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A batch is flat, with one record a row whose cell i is column i, or has a view.
 * A view never points into another view: an operator composes them, or reads flat batches
 * only (see stream/materialize.h). */
#pragma once

#include <gst/row/batch.h>

#include "base/error.h"
#include "row/view.h"

/* Where rows came from, for messages. Lines are counted only when one is needed. */
typedef struct {
  char *name; /* a GRefString, or NULL if unknown */
  /* The text that the records point into, which starts on line @first. Without it,
   * @first is the number of the batch's first row. */
  const char *text;
  guint64 first;
  char line_end; /* what ends a line, or 0 if @first counts rows rather than lines */
  gboolean has_numbered_records; /* instead, the word before a record's bounds is its
                                    line, less @first */
} GstRowOrigin;

/* The rows that a decoder skipped while it made a batch. Of the batch's slices, only the
 * first has them. */
typedef struct {
  guint count;
  guint n_rows_before; /* the first of them */
  guint64 line;        /* of the first, or 0 if the user has asked to skip them */
  guint64 n_bad;       /* apart from those, the bad rows since the batch before */
  gboolean is_counted; /* the counts come from a decoder, and all of its reach here */
} GstRowSkipped;

/* The rows that a decoder filled with nulls. Only the first slice has them, too. */
typedef struct {
  guint count;
  guint64 line; /* of the first */
} GstRowShortRows;

struct _GstRowBatch {
  GstRowOwner owner;
  GstRowSchema *schema;
  GstRowView *view;      /* NULL if flat */
  GstRowRecord *records; /* row after row */
  guint n_rows;
  GstRowOrigin origin;
  GstRowSkipped skipped;
  GstRowShortRows short_rows;
  /* Asking for the next batch waits for nothing but a disk, so its reader may ask before
   * it has passed this one on. */
  gboolean never_waits;
  guint64
      n_expected_rows; /* of the whole input, roughly; 0 if this batch does not tell */
  /* In a sheet's last batch: a bit for each of the first columns that has cells which are
   * empty because they are merged with another. */
  guint64 merged_columns;
  /* For a workbook: rows about the whole stream, or NULL. The batch pins them. */
  GstRowBatch *summary;
  GError *fault; /* within a decoder: the batch only stands for this bad row */

  /*< private >*/
  struct _GstRowStaged *staged; /* see row/stage.h */
  GPtrArray *pins;
};

/* A batch without rows and with room for @capacity, which its maker fills before anyone
 * else sees it. @view is NULL, or has @schema. */
GstRowBatch *gst_row_batch_new (GstRowSchema *schema, GstRowView *view, guint capacity);

/* Keeps @owner, a GstRowOwner that records point into, alive as long as the batch. */
void gst_row_batch_pin (GstRowBatch *self, gpointer owner);

void gst_row_batch_set_origin (GstRowBatch *self, const GstRowOrigin *origin);

/* For a batch whose rows stand for those of @source from @start on: keeps @source alive,
 * and takes over its origin and all else that it says of them. */
void gst_row_batch_inherit (GstRowBatch *self, GstRowBatch *source, guint start);

/* Some of the rows, as a new batch. */
GstRowBatch *gst_row_batch_slice (GstRowBatch *self, guint start, guint n_rows);

/* The records of @self, seen through @view, which has as many parts. */
GstRowBatch *gst_row_batch_new_viewing (GstRowBatch *self, GstRowView *view);

/* The same rows with an origin: their own, or else @next, which counts a stream's rows.
 */
GstRowBatch *gst_row_batch_number (GstRowBatch *self, GstRowOrigin *next);

/* Where a row came from. The place lasts as long as the batch. */
GstRowPlace gst_row_batch_locate (const GstRowBatch *self, guint row);

/* Where @parts came from, if they are a row of a batch that @self keeps alive, or a copy
 * of one. It searches, and so is for errors. */
gboolean gst_row_batch_trace (const GstRowBatch *self, const GstRowRecord *parts,
    guint n_parts, GstRowPlace *place);

static inline guint
gst_row_batch_count_parts (const GstRowBatch *self)
{
  return self->view != NULL ? self->view->n_parts : 1;
}

static inline GstRowCell
gst_row_batch_cell (const GstRowBatch *self, guint row, guint column)
{
  if (self->view == NULL)
    return gst_row_record_cell (&self->records[row], column);
  return gst_row_view_cell (
      self->view, &self->records[(gsize) row * self->view->n_parts], column);
}
