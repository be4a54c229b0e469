/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Writes rows as a sheet, and their summary, if they have one, as a second. The first
 * byte goes out after the last row has come, so what a sheet cannot hold is an error that
 * leaves no output. */
#include "formats/xlsx/xlsx-writer.h"

#include "formats/output-header.h"
#include "formats/xlsx/xlsx-write-package.h"
#include "io/archive-library.h"

typedef struct {
  GstRowOutput parent;
  GstRowStream *rows;
  GstRowOutputHeader chosen; /* used only if the columns property is set */
  gboolean has_choice;
  GstRowXlsxStyleTable styles;
  GstRowXlsxTab tabs[2];
  guint n_tabs;
  const char *temp_dir;
  GstRowOutput *archive; /* NULL until all rows have come */
} Workbook;

static gboolean
add_summary (Workbook *self, const GstRowBatch *summary, GError **error)
{
  g_autoptr (GstRowView) view = gst_row_view_new (summary->schema, 1, NULL);

  if (self->n_tabs == 1)
    self->tabs[self->n_tabs++] = (GstRowXlsxTab){ GST_ROW_XLSX_SUMMARY_SHEET,
      gst_row_sheet_writer_new (&self->styles, TRUE, self->temp_dir) };
  self->tabs[0].title = GST_ROW_XLSX_CHANGES_SHEET;
  return gst_row_sheet_writer_add (
      self->tabs[1].writer, view, summary->records, summary->n_rows, error);
}

static gboolean
add_batch (Workbook *self, const GstRowBatch *batch, GError **error)
{
  g_autoptr (GstRowView) view = batch->view != NULL
      ? gst_row_view_ref (batch->view)
      : gst_row_view_new (batch->schema, 1, NULL);

  if (batch->summary != NULL && !add_summary (self, batch->summary, error))
    return FALSE;
  if (self->has_choice && !gst_row_output_header_set_view (&self->chosen, view, error))
    return FALSE;
  return gst_row_sheet_writer_add (self->tabs[0].writer,
      self->has_choice ? self->chosen.view : view, batch->records, batch->n_rows, error);
}

static gboolean
add_all_rows (Workbook *self, GCancellable *cancellable, GError **error)
{
  while (!g_cancellable_set_error_if_cancelled (cancellable, error)) {
    g_autoptr (GstRowBatch) batch =
        gst_row_stream_next (self->rows, GST_ROW_BULK_DEMAND, cancellable, error);

    if (batch == NULL || !add_batch (self, batch, error))
      break;
  }
  return *error == NULL;
}

static GstRowBlock *
workbook_next (GstRowOutput *output, GCancellable *cancellable, GError **error)
{
  Workbook *self = (Workbook *) output;

  if (self->archive == NULL && add_all_rows (self, cancellable, error))
    self->archive = gst_row_xlsx_pack (self->tabs, self->n_tabs, &self->styles, error);
  if (self->archive == NULL)
    return NULL;
  output->never_waits = TRUE;
  return self->archive->next (self->archive, cancellable, error);
}

static void
workbook_close (GstRowOutput *output)
{
  gst_row_stream_close (((Workbook *) output)->rows);
}

static void
workbook_free (GstRowOutput *output)
{
  Workbook *self = (Workbook *) output;

  g_clear_pointer (&self->archive, gst_row_output_free);
  for (guint i = 0; i < self->n_tabs; i++)
    gst_row_sheet_writer_free (self->tabs[i].writer);
  gst_row_output_header_clear (&self->chosen);
  gst_row_stream_free (self->rows);
  g_free (self);
}

GstRowOutput *
gst_row_xlsx_write (GstRowStream *rows, const GstRowWriteOptions *options, GError **error)
{
  Workbook *self = g_new0 (Workbook, 1);

  self->parent = (GstRowOutput){ workbook_next, workbook_close, workbook_free };
  self->rows = rows;
  self->has_choice = options->csv.columns != NULL;
  self->temp_dir = options->encoder.temp_dir;
  self->tabs[self->n_tabs++] = (GstRowXlsxTab){ "Sheet1",
    gst_row_sheet_writer_new (
        &self->styles, options->csv.header, options->encoder.temp_dir) };
  /* A missing library is an error now, rather than after the last row. */
  if (gst_row_output_header_init (&self->chosen, options->csv.columns, error) &&
      gst_row_archive_library_get (error) != NULL)
    return &self->parent;
  workbook_free (&self->parent);
  return NULL;
}
