/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the files of an evidence watch share. */
#pragma once

#include "row/field-search.h"
#include "row/relabel.h"
#include "row/stage.h"
#include "stream/evidence-watch.h"
#include "value/clues.h"

#define N_FIRST_ROWS 4096

typedef struct {
  guint column;
  GstRowField *field; /* within it, or NULL */
} Source;

typedef struct {
  Source source;
  guint64 n_rows_left; /* to watch */
  GstRowEvidence *evidence;
  guint clues;
  /* The reading that ambiguous cells have had, or 0. */
  guint readings[GST_ROW_N_ASPECTS];
  gboolean is_decided[GST_ROW_N_ASPECTS];
} Column;

typedef struct {
  GstRowStage parent;
  GArray *columns; /* Source: those that are watched in all rows */
} Stage;

/* The stage's result. */
typedef struct {
  GstRowOwner owner;
  GstRowBatch *rows; /* the same, with the results of the consumer's stages */
  guint clues[];     /* that matter, for each of the stage's columns */
} Clues;

typedef struct {
  GstRowStream parent;
  GstRowStream *input;
  GstRowWatchFunc wants;
  GstRowFieldNamesFunc list_names; /* or NULL */
  gpointer data;
  GDestroyNotify destroy;
  GstRowRelabel relabel;
  guint n_asked;   /* columns */
  GArray *columns; /* that are watched */
  GQueue ahead;    /* batches that have been looked at */
  GstRowBlock *scratch;
  Stage *stage;            /* or NULL */
  GstRowStageList *stages; /* the consumer's */
} Watch;

static inline guint
inspect_cell (GstRowCell cell, GstRowBlock **scratch)
{
  /* Words, objects, and dates that start with their year, show nothing. */
  if (cell.size < 2 || g_ascii_isalpha (*cell.bytes) || *cell.bytes == '{' ||
      (cell.size > 4 && cell.bytes[4] == '-' && cell.bytes[2] != '-' &&
          cell.bytes[1] != '-'))
    return 0;
  return gst_row_cell_find_clues (gst_row_cell_trim (gst_row_cell_plain (cell, scratch)));
}

static inline gboolean
watches_all_rows (const Column *column)
{
  return column->n_rows_left > N_FIRST_ROWS;
}

/* What a cell shows, or 0. */
typedef guint (*Question) (GstRowCell cell, GstRowAspect aspect, GstRowBlock **scratch);

/* The first answer that a cell from @row on gives. The input repeats an error in its
 * turn. */
guint gst_row_evidence_watch_look_ahead (Watch *self, const GstRowBatch *batch, guint row,
    Source source, Question ask, GstRowAspect aspect, GCancellable *cancellable);

/* For a @batch with a new schema: watches its new columns, and gives all their evidence.
 */
void gst_row_evidence_watch_follow_schema (
    Watch *self, const GstRowBatch *batch, GCancellable *cancellable);

/* The clues that came with @batch, or NULL. It gets the consumer's list and results. */
Clues *gst_row_evidence_watch_take_clues (Watch *self, GstRowBatch *batch);
