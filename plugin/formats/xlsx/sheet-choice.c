/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/xlsx/sheet-choice.h"

#include "base/error.h"
#include "formats/xlsx/sheet-name.h"
#include "formats/xlsx/sheet-rows.h"

#define MAX_LISTED 40

static const GstRowSheet *
get_sheet (const GstRowWorkbook *book, guint index)
{
  return &g_array_index (book->sheets, GstRowSheet, index);
}

static const GstRowSheet *
fail_listing (const GstRowWorkbook *book, const char *cause, GError **error)
{
  g_autoptr (GString) list = g_string_new (book->sheets->len > 0 ? "" : "none");

  for (guint i = 0; i < MIN (book->sheets->len, MAX_LISTED); i++) {
    const GstRowSheet *sheet = get_sheet (book, i);
    g_autofree char *name = gst_row_quote (sheet->name, -1);

    g_string_append_printf (list, "%s%s%s%s", i > 0 ? ", " : "", name,
        sheet->is_hidden ? " (hidden)" : "", sheet->path == NULL ? " (no cells)" : "");
  }
  if (book->sheets->len > MAX_LISTED)
    g_string_append_printf (list, " and %u more", book->sheets->len - MAX_LISTED);
  gst_row_set_error (error, SETTINGS,
      "{input:%s} %s. Its sheets: %s.\nName the one to read with {member}.",
      book->parts->name, cause, list->str);
  return NULL;
}

static const GstRowSheet *
find_named (const GstRowWorkbook *book, const char *name)
{
  const GstRowSheet *alike = NULL;
  guint n_alike = 0;

  for (guint i = 0; i < book->sheets->len; i++) {
    const GstRowSheet *sheet = get_sheet (book, i);

    if (g_str_equal (sheet->name, name))
      return sheet;
    if (gst_row_sheet_names_match (sheet->name, name)) {
      alike = sheet;
      n_alike++;
    }
  }
  return n_alike == 1 ? alike : NULL;
}

/* A sheet that fails counts too: its error comes when it is read. */
static gboolean
has_rows (const GstRowWorkbook *book, const GstRowSheet *sheet, GCancellable *cancellable)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GstRowSheetRows) rows = gst_row_sheet_rows_new (
      &(GstRowSheetSource){ book, sheet, book->parts->name, 0, GST_ROW_MAX_ROW_SIZE },
      &error);
  g_auto (GstRowSheetRow) row = { 0 };

  gst_row_sheet_row_init (&row);
  while (rows != NULL && gst_row_sheet_rows_next (rows, &row, cancellable, &error))
    if (row.n_cells > 0)
      return TRUE;
  return error != NULL;
}

static void
note_sheets (const GstRowFindings *findings, const char *as, const GstRowWorkbook *book,
    gboolean wants_hidden)
{
  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();

  for (guint i = 0; i < book->sheets->len; i++)
    if (get_sheet (book, i)->path != NULL &&
        !get_sheet (book, i)->is_hidden == !wants_hidden)
      g_strv_builder_add (names, get_sheet (book, i)->name);
  gst_row_note_list (findings, as, names);
}

static const GstRowSheet *
choose_only (const GstRowWorkbook *book, const GstRowFindings *findings,
    GCancellable *cancellable, GError **error)
{
  const GstRowSheet *only = NULL;

  for (guint i = 0; i < book->sheets->len; i++) {
    const GstRowSheet *sheet = get_sheet (book, i);

    if (sheet->is_hidden || sheet->path == NULL ||
        (book->sheets->len > 1 && !has_rows (book, sheet, cancellable)))
      continue;
    if (g_cancellable_set_error_if_cancelled (cancellable, error))
      return NULL;
    if (only != NULL) {
      note_sheets (findings, "choices", book, FALSE);
      return fail_listing (book, "has several sheets with rows", error);
    }
    only = sheet;
  }
  return only != NULL ? only
                      : fail_listing (book, "has no visible sheet with rows", error);
}

/* As a diff writes it. The second sheet only counts the rows of the first. */
static gboolean
has_changes_and_summary (const GstRowWorkbook *book)
{
  return book->sheets->len == 2 &&
      g_str_equal (get_sheet (book, 0)->name, GST_ROW_XLSX_CHANGES_SHEET) &&
      g_str_equal (get_sheet (book, 1)->name, GST_ROW_XLSX_SUMMARY_SHEET);
}

const GstRowSheet *
gst_row_sheet_choose (const GstRowWorkbook *book, const char *name,
    const GstRowFindings *findings, GCancellable *cancellable, GError **error)
{
  g_autofree char *quoted = NULL;
  g_autofree char *cause = NULL;
  const GstRowSheet *sheet;

  note_sheets (findings, "sheets", book, FALSE);
  note_sheets (findings, "hidden-sheets", book, TRUE);
  if (name == NULL && has_changes_and_summary (book))
    name = GST_ROW_XLSX_CHANGES_SHEET;
  if (name == NULL)
    return choose_only (book, findings, cancellable, error);
  sheet = find_named (book, name);
  if (sheet != NULL && sheet->path != NULL)
    return sheet;
  quoted = gst_row_quote (name, -1);
  cause =
      g_strconcat (sheet != NULL ? "has no cells on " : "has no sheet ", quoted, NULL);
  return fail_listing (book, cause, error);
}
