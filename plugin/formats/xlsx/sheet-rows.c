/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/xlsx/sheet-rows.h"

#include "base/error.h"

#define SPAN_SIZE (2 * sizeof (guint32))
#define PREFETCH_DISTANCE 48 /* in cells */

struct _GstRowSheetRows {
  GstRowSheetSource source;
  GstRowSheetCells *cells;
  GstRowSheetCellRun run;
};

/* One row */

void
gst_row_sheet_row_init (GstRowSheetRow *self)
{
  *self = (GstRowSheetRow){ .text = gst_row_block_new (256),
    .spans = gst_row_block_new (256) };
}

void
gst_row_sheet_row_clear (GstRowSheetRow *self)
{
  g_clear_pointer (&self->text, gst_row_owner_unref);
  g_clear_pointer (&self->spans, gst_row_owner_unref);
}

void
gst_row_sheet_row_reset (GstRowSheetRow *self, guint number)
{
  *self = (GstRowSheetRow){ number, .text = self->text, .spans = self->spans };
  self->text->size = self->spans->size = 0;
}

static inline void
widen (GstRowSheetRow *self, guint n_cells)
{
  for (; self->n_cells < n_cells; self->n_cells++) {
    gst_row_span_set ((guint32 *) gst_row_block_reserve (&self->spans, SPAN_SIZE), 0, 0,
        0, GST_ROW_SPELLING_TEXT);
    self->spans->size += SPAN_SIZE;
  }
}

static inline void
set (GstRowSheetRow *self, guint column, GstRowCell cell)
{
  widen (self, column + 1);
  gst_row_span_set (
      (guint32 *) self->spans->data, column, self->text->size, cell.size, cell.spelling);
  gst_row_block_append (&self->text, cell.bytes, cell.size);
}

void
gst_row_sheet_row_widen (GstRowSheetRow *self, guint n_cells)
{
  widen (self, n_cells);
}

void
gst_row_sheet_row_set (GstRowSheetRow *self, guint column, GstRowCell cell)
{
  set (self, column, cell);
}

static inline gboolean
is_blank (GstRowCell cell)
{
  for (guint32 i = 0; i < cell.size; i++)
    if (cell.bytes[i] != ' ' && cell.bytes[i] != '\t')
      return FALSE;
  return TRUE;
}

gboolean
gst_row_sheet_row_find_filled (const GstRowSheetRow *self, guint *first, guint *end)
{
  *first = 0;
  *end = self->n_cells;
  while (*end > 0 && is_blank (gst_row_sheet_row_get (self, *end - 1)))
    --*end;
  while (*first < *end && is_blank (gst_row_sheet_row_get (self, *first)))
    ++*first;
  return *end > 0;
}

/* All rows */

GstRowSheetRows *
gst_row_sheet_rows_new (const GstRowSheetSource *source, GError **error)
{
  GstRowSheetRows rows = { *source,
    gst_row_sheet_cells_new (
        source->book, source->sheet, source->name, source->n_skipped, error) };

  return rows.cells != NULL ? g_memdup2 (&rows, sizeof rows) : NULL;
}

void
gst_row_sheet_rows_free (GstRowSheetRows *self)
{
  gst_row_sheet_cells_free (self->cells);
  g_free (self);
}

gboolean
gst_row_sheet_fail_on_size (const GstRowSheetSource *source, guint row, GError **error)
{
  gst_row_set_error (error, LIMIT,
      "the row is longer than %" G_GUINT64_FORMAT " bytes.\n"
      "Look for a very long cell. If it really is so long, raise {max-row-size}.",
      source->max_row_size);
  return gst_row_error_locate (error, (GstRowPlace){ source->name, row, TRUE }, ": ");
}

gboolean
gst_row_sheet_rows_next (
    GstRowSheetRows *self, GstRowSheetRow *row, GCancellable *cancellable, GError **error)
{
  const char *shared = self->source.book->strings.texts->str;
  GstRowSheetCellRun *run = &self->run;

  gst_row_sheet_row_reset (row, 0);
  while (run->next < run->end ||
      gst_row_sheet_cells_next (self->cells, run, cancellable, error)) {
    const GstRowSheetCell *cell = run->next;

    if (run->end - cell > PREFETCH_DISTANCE && cell[PREFETCH_DISTANCE].is_shared)
      __builtin_prefetch (shared + cell[PREFETCH_DISTANCE].start);
    if (row->number != cell->row && row->number != 0)
      return TRUE;
    if (row->text->size + cell->size > self->source.max_row_size)
      return gst_row_sheet_fail_on_size (&self->source, cell->row, error);
    row->number = cell->row;
    row->is_hidden = cell->is_in_hidden_row;
    if (cell->size > 0)
      set (row, cell->column,
          (GstRowCell){ (cell->is_shared ? shared : run->text) + cell->start, cell->size,
              cell->spelling });
    run->next++;
  }
  if (row->number == 0 || row->number > gst_row_sheet_rows_get_layout (self)->whole_row)
    return FALSE;
  /* The next call meets it again. */
  g_clear_error (error);
  return TRUE;
}

const GstRowSheetLayout *
gst_row_sheet_rows_get_layout (const GstRowSheetRows *self)
{
  return gst_row_sheet_cells_get_layout (self->cells);
}
