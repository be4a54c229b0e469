/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The names of sheets. */
#pragma once

#include <glib.h>

/* The sheets of rows that come with a summary, unless the output names another. */
#define GST_ROW_XLSX_CHANGES_SHEET "Changes"
#define GST_ROW_XLSX_SUMMARY_SHEET "Summary"

/* The path of an output's file. That is all of @location, unless it is like
 * book.xlsx#Sheet. *@sheet, if given, points behind that "#", or is NULL. */
char *gst_row_sheet_split_output (const char *location, const char **sheet);

/* Fails unless Excel takes @name as it is. */
gboolean gst_row_sheet_name_check (const char *name, GError **error);

/* The name of the sheet for the summary of the rows on the sheet @name. NULL if it would
 * be too long. */
char *gst_row_sheet_name_for_summary (const char *name, GError **error);

/* Whether they differ at most in letter case, and so are one name in a workbook. */
gboolean gst_row_sheet_names_match (const char *one, const char *other);
