/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The columns of a format that names them once, at the top, as CSV does. */
#pragma once

#include "row/view.h"

typedef struct {
  GstRowView *view; /* shows the rows in the header's columns */

  /*< private >*/
  GStrv wanted;
  gboolean has_passed_rows;
} GstRowOutputHeader;

/* @columns is the property of that name: the columns to write, or NULL for all. */
gboolean gst_row_output_header_init (
    GstRowOutputHeader *self, const char *columns, GError **error);
void gst_row_output_header_clear (GstRowOutputHeader *self);

/* Switches to the rows' new view. Fails if @view adds a column after the header is
 * written. */
gboolean gst_row_output_header_set_view (
    GstRowOutputHeader *self, GstRowView *view, GError **error);

/* Records that rows were skipped because no column was known yet, which makes any later
 * column an error. Returns @n_rows. */
guint gst_row_output_header_pass_rows (GstRowOutputHeader *self, guint n_rows);
