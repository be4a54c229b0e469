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

/* Brings @layout, which is the same on each call, up to date with its inputs. */
gboolean gst_row_select_list_apply (
    GstRowSelectList *self, GstRowLayout *layout, GError **error);

/* Adds the computed cells, if any, to a new batch with the layout's view. On an error,
 * the batch ends before the bad row. */
gboolean gst_row_select_list_compute (
    GstRowSelectList *self, GstRowBatch *batch, GError **error);

/* Fails if a column has not appeared, and the inputs that could have it have ended. */
gboolean gst_row_select_list_check_found (
    const GstRowSelectList *self, const GstRowLayout *layout, GError **error);
