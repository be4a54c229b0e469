/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The language of the select property.
 *
 *   list   item { "," item }
 *   item   [side "."] ( "*" | name ["as" name] ) | expression "as" name
 */
#pragma once

#include "row/batch.h"
#include "row/column-layout.h"
#include "value/value-key.h"

typedef struct _GstRowSelectList GstRowSelectList;

typedef struct {
  guint n_sides;           /* with 2 a name may have a side; with 1 it has none */
  guint n_parts;           /* of a row, before that of the computed cells */
  GstRowNotation notation; /* of quoted literals */
  GstRowNotation side_notations[2];
} GstRowSelectSettings;

GstRowSelectList *gst_row_select_list_parse (
    const char *text, const GstRowSelectSettings *settings, GError **error);
void gst_row_select_list_free (GstRowSelectList *self);

/* For a join that gives the rows of @side alone: an item without a side refers to @side.
 * Unless @allows_other, it is an error to name the other side. */
gboolean gst_row_select_list_set_main_side (
    GstRowSelectList *self, guint side, gboolean allows_other, GError **error);

/* As gst_row_condition_set_view(). It takes effect when the list is next applied. */
void gst_row_select_list_set_view (GstRowSelectList *self, GstRowView *view);

/* Brings @layout, which is the same on each call, up to date with its inputs. */
gboolean gst_row_select_list_apply (
    GstRowSelectList *self, GstRowLayout *layout, GError **error);

/* Whether the list has computed columns, which are the last part of the layout's view. A
 * name with a dot becomes one when it turns out to be a field. */
gboolean gst_row_select_list_is_computing (const GstRowSelectList *self);
gboolean gst_row_select_list_may_compute (const GstRowSelectList *self);

/* For such a list. Fills the new @batch, which has the layout's view, from @n_rows @rows
 * that lack the last part. It ends with the row that makes it take @max_bytes, or before
 * a bad one. An error has that row's place, if @batch pins the batch that has it. */
gboolean gst_row_select_list_compute_rows (GstRowSelectList *self, GstRowBatch *batch,
    const GstRowRecord *rows, guint n_rows, gsize max_bytes, GError **error);

/* The computed columns as they are bound now, with what they have learned. It is like a
 * GstRowPredicate: a GstRowOwner that any number of threads may use. */
typedef struct _GstRowSnapshot GstRowProjection;

/* For a list that has been applied. It is borrowed, and is another object once the list
 * has been applied again or has learned something. NULL without computed columns. */
GstRowProjection *gst_row_select_list_get_projection (GstRowSelectList *self);

/* As gst_row_select_list_compute_rows(). Returns FALSE if a row is bad or would teach the
 * list something, and then the list itself has to compute these rows. */
gboolean gst_row_projection_compute (const GstRowProjection *self, GstRowBatch *batch,
    const GstRowRecord *rows, guint n_rows, gsize max_bytes);

/* Sets the element of @is_read for each column of the layout's input @side that the list
 * gives or computes with. */
void gst_row_select_list_mark_columns (
    const GstRowSelectList *self, GstRowLayout *layout, guint side, gboolean *is_read);

/* For each batch of the input @side, with the rows that a filter will drop. */
void gst_row_select_list_search (
    GstRowSelectList *self, guint side, const GstRowBatch *batch);

/* Fails if a column or a field has not appeared, and the inputs that could have it have
 * ended. */
gboolean gst_row_select_list_check_found (
    const GstRowSelectList *self, const GstRowLayout *layout, GError **error);
