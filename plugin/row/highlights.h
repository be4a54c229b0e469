/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The cell that a view names as its highlights: a GstRowHighlight for the row, and then
 * marks for some of its cells. A mark names its cell by the source, so it follows a
 * column that is moved or renamed. */
#pragma once

#include "row/view.h"

/* What a changed row's cell was. */
typedef enum {
  GST_ROW_MARK_NONE,
  GST_ROW_MARK_SAME,     /* the same, and worth showing beside the old values */
  GST_ROW_MARK_LABEL,    /* the mark's value, which says that a row has old values */
  GST_ROW_MARK_CHANGED,  /* the mark's value */
  GST_ROW_MARK_STRESSED, /* nothing: the row itself has the old and the new value */
} GstRowMarkKind;

typedef struct {
  GstRowMarkKind kind;
  GstRowCell value;
  gboolean is_key;
} GstRowMark;

/* Adds a mark to a cell that starts with the row's GstRowHighlight. Of two marks for one
 * source, the later counts. */
void gst_row_highlights_append (GString *cell, GstRowSource source, GstRowMark mark);

/* Reads the highlights of rows. It starts as zeros. */
typedef struct {
  GstRowMark *marks; /* of the latest row, for each column */

  /*< private >*/
  GstRowView *view;
  GHashTable *columns; /* by their first source */
} GstRowHighlights;

void gst_row_highlights_clear (GstRowHighlights *self);

/* Sets the marks, which point into @parts. @view need not have highlights. */
GstRowHighlight gst_row_highlights_read (
    GstRowHighlights *self, GstRowView *view, const GstRowRecord *parts);
