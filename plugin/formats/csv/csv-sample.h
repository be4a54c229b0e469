/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The first lines of a CSV file, as one delimiter reads them, or a sheet's first rows. */
#pragma once

#include "formats/csv/csv-lines.h"

#define GST_ROW_CSV_SAMPLE_ROWS 24

typedef struct {
  GstRowRecord record;
  guint n_filled;
  gboolean follows_blank;
  GstRowQuoting quoting;
} GstRowCsvSampleRow;

typedef enum {
  GST_ROW_TITLES_NONE,
  GST_ROW_TITLES_PLAIN,
  GST_ROW_TITLES_UNSURE,
} GstRowTitles;

typedef struct {
  GstRowCsvDialect dialect;
  GstRowCsvLines lines;
  GstRowCsvSampleRow rows[GST_ROW_CSV_SAMPLE_ROWS]; /* without blank lines */
  guint n_rows;
  gboolean is_complete; /* more text would not change the rows */
  guint margin;         /* the first columns, which are empty in all rows */
  guint header;         /* the row below the titles */
  GstRowTitles titles;
} GstRowCsvSample;

/* Fills a sample that is empty but for its delimiter and quoting. The caller clears its
 * lines. */
void gst_row_csv_sample_read (GstRowCsvSample *self, const GstRowText *text);

static inline GstRowCell
gst_row_csv_sample_cell (const GstRowCsvSampleRow *row, guint column)
{
  return gst_row_csv_get_cell (&row->record, column, row->quoting);
}

/* The number of cells in @row, or 0 if there is no such row. */
static inline guint
gst_row_csv_sample_width (const GstRowCsvSample *self, guint row)
{
  return row < self->n_rows ? self->rows[row].record.shape.n_cells : 0;
}

/* Whether the first row ends in a filled cell, and the second is as wide. */
static inline gboolean
gst_row_csv_sample_starts_evenly (const GstRowCsvSample *self)
{
  return self->n_rows > 1 &&
      self->rows[0].n_filled == gst_row_csv_sample_width (self, 0) &&
      self->rows[0].n_filled == gst_row_csv_sample_width (self, 1);
}

/* Counts the rows after @header that have as many cells as @header, a trailing delimiter
 * aside. */
guint gst_row_csv_sample_count_agreeing (const GstRowCsvSample *self, guint header);

/* Whether ordinary CSV of one column may hold the delimiter unquoted, as in a list. */
static inline gboolean
gst_row_csv_sample_may_be_text (const GstRowCsvSample *self)
{
  return self->dialect.delimiter == ';' || self->dialect.delimiter == '|';
}
