/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The styles of a workbook that is being written. A style is a look and a format. Each
 * sheet numbers its own, and the workbook's style sheet then gives them their places. */
#pragma once

#include "formats/xlsx/xml-tree.h"

/* With more, a small number would read back with an exponent. */
#define GST_ROW_XLSX_MAX_DECIMALS 20
#define GST_ROW_XLSX_MAX_PADDED_DIGITS 20

typedef enum {
  GST_ROW_XLSX_LOOK_PLAIN,
  GST_ROW_XLSX_LOOK_HEADER,
  GST_ROW_XLSX_LOOK_ADDED,
  GST_ROW_XLSX_LOOK_REMOVED,
  GST_ROW_XLSX_LOOK_CHANGED,
  GST_ROW_XLSX_LOOK_OLD_ROW,
  GST_ROW_XLSX_LOOK_OLD_VALUE,
  GST_ROW_XLSX_N_LOOKS,
} GstRowXlsxLook;

typedef enum {
  GST_ROW_XLSX_SHOW_GENERAL,
  GST_ROW_XLSX_SHOW_TEXT,
  GST_ROW_XLSX_SHOW_DATE,
  GST_ROW_XLSX_SHOW_TIMESTAMP,
  GST_ROW_XLSX_SHOW_MILLISECONDS,
  GST_ROW_XLSX_SHOW_TIME,
  GST_ROW_XLSX_SHOW_TIME_MILLISECONDS,
  GST_ROW_XLSX_SHOW_ELAPSED,
  GST_ROW_XLSX_SHOW_ELAPSED_MILLISECONDS,
  GST_ROW_XLSX_SHOW_FIXED, /* and those after it: see gst_row_xlsx_show_zeros() */
  GST_ROW_XLSX_N_SHOWS = GST_ROW_XLSX_SHOW_FIXED +
      GST_ROW_XLSX_MAX_PADDED_DIGITS * (GST_ROW_XLSX_MAX_DECIMALS + 1),
} GstRowXlsxShow;

/* The format with this many zeros before the point, at least one, and after it. */
static inline GstRowXlsxShow
gst_row_xlsx_show_zeros (guint n_digits, guint n_decimals)
{
  return GST_ROW_XLSX_SHOW_FIXED + (n_digits - 1) * (GST_ROW_XLSX_MAX_DECIMALS + 1) +
      n_decimals;
}

/* Starts as all zeros. Style 0 is the plain, general one, and is not listed. */
typedef struct {
  guint numbers[GST_ROW_XLSX_N_LOOKS][GST_ROW_XLSX_N_SHOWS];
  struct {
    GstRowXlsxLook look;
    GstRowXlsxShow show;
  } used[GST_ROW_XLSX_N_LOOKS * GST_ROW_XLSX_N_SHOWS];
  guint n_used;
} GstRowXlsxStyleTable;

/* The style's number, which it gets at its first use. */
guint gst_row_xlsx_style_table_use (
    GstRowXlsxStyleTable *self, GstRowXlsxLook look, GstRowXlsxShow show);

/* The part of a workbook that has no styles yet. */
extern const char gst_row_xlsx_blank_styles[];

/* Adds to the part that lists a workbook's styles. */
typedef struct _GstRowXlsxStyleSheet GstRowXlsxStyleSheet;

/* NULL if the part at @root lacks a list that every style refers to. */
GstRowXlsxStyleSheet *gst_row_xlsx_style_sheet_new (GstRowXmlNode *root);

/* Adds those of @table that it lacks. Returns, for each number in @table, the guint that
 * the style has in the workbook. */
GArray *gst_row_xlsx_style_sheet_add (
    GstRowXlsxStyleSheet *self, const GstRowXlsxStyleTable *table);

/* After the last is added. Fails if they are more than Excel holds. */
gboolean gst_row_xlsx_style_sheet_finish (GstRowXlsxStyleSheet *self, GError **error);

void gst_row_xlsx_style_sheet_free (GstRowXlsxStyleSheet *self);
