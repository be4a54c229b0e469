/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A view: output columns picked from the several records of a row, so that joining,
 * selecting and concatenating copy no cell. */
#pragma once

#include "row/record.h"
#include "row/schema.h"

#define GST_ROW_NO_PART G_MAXUINT

/* A cell of one of a row's records. */
typedef struct {
  guint part;
  guint cell;
} GstRowSource;

#define GST_ROW_NO_SOURCE ((GstRowSource){ GST_ROW_NO_PART, 0 })

/* The cell of a column that may still appear. No record has it. */
#define GST_ROW_AWAITED_CELL GST_ROW_MAX_COLUMNS

typedef struct {
  GstRowSource first;    /* without a part, the column is null, or absent if awaited */
  GstRowSource fallback; /* for rows whose first source is padding or absent */
  gboolean is_renamed;   /* the name is not the one that the first source has */
} GstRowPick;

typedef enum {
  GST_ROW_HIGHLIGHT_NONE = ' ',
  GST_ROW_HIGHLIGHT_ADDED = '+',
  GST_ROW_HIGHLIGHT_REMOVED = '-',
  GST_ROW_HIGHLIGHT_CHANGED = '~',
} GstRowHighlight;

/* Columns whose first sources are neighbours in one record, and can be copied at once.
 * None but the first is renamed. */
typedef struct {
  GstRowSource start;
  guint column;
  guint n_columns;
} GstRowRun;

typedef struct {
  GstRowSchema *schema;
  guint n_parts; /* records per row */
  GstRowPick *picks;
  GstRowRun *runs; /* cover all columns, in order */
  guint n_runs;
  /* For a workbook: a cell with a GstRowHighlight for each column, or one for all. */
  GstRowSource highlights;
} GstRowView;

/* Copies @picks, one for each column. With NULL, the view shows one record unchanged. */
GstRowView *gst_row_view_new (
    GstRowSchema *schema, guint n_parts, const GstRowPick *picks);
/* Takes @outer, whose part 0 stands for a row of @inner, and gives a view of the records
 * of @inner. Its other parts follow those. */
GstRowView *gst_row_view_compose (GstRowView *outer, const GstRowView *inner);

GstRowView *gst_row_view_ref (GstRowView *self);
void gst_row_view_unref (GstRowView *self);

/* Has *@self hold @view; either may be NULL. Returns whether that is a change. */
gboolean gst_row_view_replace (GstRowView **self, GstRowView *view);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstRowView, gst_row_view_unref)

static inline GstRowCell
gst_row_view_cell (const GstRowView *self, const GstRowRecord *parts, guint column)
{
  const GstRowPick *pick = &self->picks[column];
  GstRowCell cell;

  if (pick->first.part == GST_ROW_NO_PART)
    return pick->first.cell == GST_ROW_AWAITED_CELL ? GST_ROW_CELL_ABSENT
                                                    : GST_ROW_CELL_NULL;

  cell = gst_row_record_cell (&parts[pick->first.part], pick->first.cell);
  if (pick->fallback.part != GST_ROW_NO_PART &&
      (cell.spelling == GST_ROW_SPELLING_ABSENT ||
          parts[pick->first.part].shape.form == GST_ROW_FORM_PADDING))
    return gst_row_record_cell (&parts[pick->fallback.part], pick->fallback.cell);
  return cell;
}

/* The delimiter of the lines that hold all of the row's cells, or 0. */
static inline char
gst_row_view_find_delimiter (const GstRowView *self, const GstRowRecord *parts)
{
  char delimiter = 0;

  for (const GstRowRun *run = self->runs; run < self->runs + self->n_runs; run++) {
    if (run->start.part == GST_ROW_NO_PART)
      return 0;
    if (run == self->runs)
      delimiter = parts[run->start.part].shape.delimiter;
    if (!gst_row_record_is_line (
            &parts[run->start.part], delimiter, run->start.cell + run->n_columns))
      return 0;
  }
  return delimiter;
}
