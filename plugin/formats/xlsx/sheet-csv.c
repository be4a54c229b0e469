/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The width that a sheet declares is often wrong. So the first rows are held, as many as
 * the CSV parser looks at to find the columns, and the widest of them gives the width. */
#include "formats/xlsx/sheet-csv.h"

#include "formats/csv/csv-sample.h"
#include "formats/xlsx/sheet-choice.h"
#include "formats/xlsx/sheet-rows.h"

#define MAX_HELD_SIZE ((gsize) 16 << 20)

typedef struct {
  GstRowReader parent;
  GstRowParts *parts;
  char *member;
  gint64 skip_lines;
  gboolean keeps_empty_rows;
  GstRowWarnings warnings;
  GstRowFindings findings;

  GstRowWorkbook *book;
  GstRowSheetRows *rows;
  GstRowSheetRow held[GST_ROW_CSV_SAMPLE_ROWS + 1]; /* the last may be empty */
  guint n_held;
  guint n_held_given;
  guint width;
  gboolean has_ended;
  GError *error; /* follows the rows before it */

  const GstRowSheetRow *row; /* that is due, after the gap before it */
  guint n_lines;
  GstRowBlock *out;
  gsize n_given; /* bytes of out */
} Reader;

static const GstRowSheetRow *
read_row (Reader *self, GCancellable *cancellable)
{
  const GstRowSheetRow *row = self->has_ended
      ? NULL
      : gst_row_sheet_rows_next (self->rows, cancellable, &self->error);

  self->has_ended = row == NULL;
  return row;
}

static void
hold (Reader *self, GstRowSheetRow row)
{
  GstRowBlock *copy = gst_row_block_new (row.n_cells > 0 ? row.line->size : 1);

  if (row.n_cells > 0)
    gst_row_block_append (&copy, row.line->data, row.line->size);
  self->held[self->n_held++] = (GstRowSheetRow){ row.number, row.n_cells, copy };
  self->width = MAX (self->width, row.n_cells);
}

/* Empty rows among them become gaps, which read the same. */
static void
hold_first_rows (Reader *self, GCancellable *cancellable)
{
  const GstRowSheetRow *row;
  guint last_empty = 0;
  gsize size = 0;

  while (self->n_held < GST_ROW_CSV_SAMPLE_ROWS && size < MAX_HELD_SIZE &&
      (row = read_row (self, cancellable)) != NULL) {
    last_empty = row->n_cells == 0 ? row->number : 0;
    size += row->line->size;
    if (row->n_cells > 0)
      hold (self, *row);
  }
  if (last_empty > 0)
    hold (self, (GstRowSheetRow){ last_empty });
  /* From too few rows the parser may not find the header, and its error would hide this.
   */
  if (self->error != NULL)
    self->n_held_given = self->n_held;
}

static void
open_sheet (Reader *self, GCancellable *cancellable)
{
  const GstRowSheet *sheet = NULL;

  self->book = gst_row_workbook_read (self->parts, cancellable, &self->error);
  if (self->book != NULL)
    sheet = gst_row_sheet_choose (
        self->book, self->member, &self->findings, cancellable, &self->error);
  if (sheet != NULL)
    gst_row_note_text (&self->findings, "sheet", sheet->name);
  if (sheet != NULL)
    self->rows = gst_row_sheet_rows_new (self->book, sheet, self->parent.name,
        self->skip_lines, self->warnings, &self->error);
  self->has_ended = self->rows == NULL;
  hold_first_rows (self, cancellable);
}

/* Returns FALSE if there are no more. */
static gboolean
write_line (Reader *self, GCancellable *cancellable)
{
  guint n_cells = 0;

  if (self->row == NULL)
    self->row = self->n_held_given < self->n_held ? &self->held[self->n_held_given++]
                                                  : read_row (self, cancellable);
  if (self->row == NULL)
    return FALSE;
  if (++self->n_lines == self->row->number) {
    gst_row_block_append (&self->out, self->row->line->data, self->row->line->size);
    n_cells = self->row->n_cells;
    self->row = NULL;
  }
  if (n_cells > 0 || self->keeps_empty_rows)
    for (guint i = MAX (n_cells, 1); i < self->width; i++)
      gst_row_block_append_byte (&self->out, ',');
  gst_row_block_append_byte (&self->out, '\n');
  return TRUE;
}

static gssize
reader_read (GstRowReader *reader, char *buffer, gsize size, GCancellable *cancellable,
    GError **error)
{
  Reader *self = (Reader *) reader;

  if (self->book == NULL && !self->has_ended)
    open_sheet (self, cancellable);
  if (self->n_given == self->out->size) {
    self->n_given = self->out->size = 0;
    while (self->out->size < size && write_line (self, cancellable))
      continue;
  }
  if (self->out->size == 0 && self->error != NULL) {
    g_propagate_error (error, g_error_copy (self->error));
    return -1;
  }
  size = MIN (size, self->out->size - self->n_given);
  memcpy (buffer, self->out->data + self->n_given, size);
  self->n_given += size;
  return (gssize) size;
}

static void
reader_close (GstRowReader *reader)
{
  Reader *self = (Reader *) reader;

  g_clear_pointer (&self->rows, gst_row_sheet_rows_free);
  g_clear_pointer (&self->book, gst_row_workbook_free);
  self->row = NULL;
  self->has_ended = TRUE;
  self->parts->close (self->parts);
}

static void
reader_free (GstRowReader *reader)
{
  Reader *self = (Reader *) reader;

  g_clear_pointer (&self->rows, gst_row_sheet_rows_free);
  g_clear_pointer (&self->book, gst_row_workbook_free);
  self->parts->free (self->parts);
  for (guint i = 0; i < self->n_held; i++)
    gst_row_owner_unref (self->held[i].line);
  gst_row_owner_unref (self->out);
  g_clear_error (&self->error);
  g_free (self->member);
  g_free ((char *) reader->name);
  g_free (self);
}

GstRowReader *
gst_row_sheet_csv_new (GstRowParts *parts, const GstRowReadOptions *options)
{
  Reader *self = g_new0 (Reader, 1);

  self->parent = (GstRowReader){ reader_read, reader_close, reader_free,
    g_strjoin ("#", parts->name, options->member, NULL), parts->never_waits };
  self->parts = parts;
  self->member = g_strdup (options->member);
  self->skip_lines = options->csv.skip_lines;
  self->keeps_empty_rows = options->csv.empty_rows == GST_ROW_EMPTY_ROWS_KEEP;
  self->warnings = options->warnings;
  self->findings = options->decoder.findings;
  self->out = gst_row_block_new (256);
  return &self->parent;
}
