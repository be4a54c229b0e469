/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The columns of a concatenation, which keep their names, types and places while the
 * inputs' schemas grow. */
#pragma once

#include "ops/concat/concat.h"

typedef struct _GstRowConcatColumns GstRowConcatColumns;

GstRowConcatColumns *gst_row_concat_columns_new (
    const GstRowConcatOptions *options, guint n_inputs);
void gst_row_concat_columns_free (GstRowConcatColumns *self);

/* Sets an input's latest schema. Returns whether it has changed. */
gboolean gst_row_concat_columns_set_input (
    GstRowConcatColumns *self, guint input, GstRowSchema *schema);

/* What was set last for @input, or NULL. */
GstRowSchema *gst_row_concat_columns_get_input (
    const GstRowConcatColumns *self, guint input);

/* Records that rows of @input have gone out with the current columns. */
void gst_row_concat_columns_note_rows (GstRowConcatColumns *self, guint input);

/* A view of the columns so far. A row's parts are a record of @input when stacking, else
 * one of each input; with ignore-index, a last part holds the row's number. Set the first
 * schema of every input that has one before calling this. */
GstRowView *gst_row_concat_columns_make_view (
    GstRowConcatColumns *self, guint input, GError **error);
