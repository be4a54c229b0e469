/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Writes rows as a sheet, and their summary, if they have one, as a second. The first
 * byte goes out after the last row has come, so what a sheet cannot hold is an error that
 * leaves no output. */
#include "formats/xlsx/xlsx-writer.h"

#include "formats/output-header.h"
#include "formats/xlsx/sheet-name.h"
#include "formats/xlsx/sheet-output.h"
#include "io/archive-library.h"

typedef struct {
  GstRowOutput parent;
  GstRowStream *rows;
  GstRowOutputHeader chosen; /* used only if the columns property is set */
  gboolean has_choice;
  GstRowSheetOutput *place;
  GPtrArray *tabs; /* of GstRowXlsxTab */
  const char *temp_dir;
  gboolean has_all_rows;
  GstRowOutput *archive; /* belongs to the place */
} Workbook;

static void
free_tab (gpointer data)
{
  GstRowXlsxTab *tab = data;

  g_free (tab->title);
  gst_row_sheet_writer_free (tab->writer);
  g_strfreev (tab->summary_header);
  g_free (tab);
}

static GstRowXlsxTab *
get_tab (const Workbook *self, guint index)
{
  return self->tabs->pdata[index];
}

static GstRowXlsxTab *
add_tab (Workbook *self, const char *title, gboolean has_header)
{
  GstRowXlsxTab *tab = g_new (GstRowXlsxTab, 1);

  *tab = (GstRowXlsxTab){ g_strdup (title),
    gst_row_sheet_writer_new (has_header, self->temp_dir) };
  g_ptr_array_add (self->tabs, tab);
  return tab;
}

static gboolean
add_summary_tab (Workbook *self, GstRowSchema *schema, GError **error)
{
  GstRowXlsxTab *first = get_tab (self, 0);
  g_autofree char *title = NULL;

  if (gst_row_sheet_output_get_sheet (self->place) == NULL) {
    g_free (first->title);
    first->title = g_strdup (GST_ROW_XLSX_CHANGES_SHEET);
  }
  if ((title = gst_row_sheet_name_for_summary (first->title, error)) == NULL)
    return FALSE;
  add_tab (self, title, TRUE)->summary_header = gst_row_schema_dup_names (schema);
  return TRUE;
}

static gboolean
add_summary (Workbook *self, const GstRowBatch *summary, GError **error)
{
  g_autoptr (GstRowView) view = gst_row_view_new (summary->schema, 1, NULL);

  return (self->tabs->len > 1 || add_summary_tab (self, summary->schema, error)) &&
      gst_row_sheet_writer_add (
          get_tab (self, 1)->writer, view, summary->records, summary->n_rows, error);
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
  return gst_row_sheet_writer_add (get_tab (self, 0)->writer,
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
  for (guint i = 0; *error == NULL && i < self->tabs->len; i++)
    gst_row_sheet_writer_finish (get_tab (self, i)->writer, error);
  return *error == NULL;
}

static GstRowBlock *
workbook_next (GstRowOutput *output, GCancellable *cancellable, GError **error)
{
  Workbook *self = (Workbook *) output;

  if (!self->has_all_rows &&
      (self->has_all_rows = add_all_rows (self, cancellable, error)))
    self->archive =
        gst_row_sheet_output_finish (self->place, self->tabs, cancellable, error);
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

  g_ptr_array_unref (self->tabs);
  gst_row_output_header_clear (&self->chosen);
  gst_row_stream_free (self->rows);
  g_free (self);
}

GstRowOutput *
gst_row_xlsx_write (GstRowStream *rows, const GstRowWriteOptions *options, GError **error)
{
  const char *sheet = gst_row_sheet_output_get_sheet (options->sheet_output);
  Workbook *self = g_new0 (Workbook, 1);

  self->parent = (GstRowOutput){ workbook_next, workbook_close, workbook_free };
  self->rows = rows;
  self->has_choice = options->csv.columns != NULL;
  self->temp_dir = options->encoder.temp_dir;
  self->place = options->sheet_output;
  self->tabs = g_ptr_array_new_with_free_func (free_tab);
  add_tab (self, sheet != NULL ? sheet : "Sheet1", options->csv.header);
  /* A missing library is an error now, rather than after the last row. */
  if (gst_row_output_header_init (&self->chosen, options->csv.columns, error) &&
      gst_row_archive_library_get (error) != NULL)
    return &self->parent;
  workbook_free (&self->parent);
  return NULL;
}
