/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The language of the select property.
 *
 *   list   item { "," item }
 *   item   [side "."] ( "*" | name ["as" name] )
 */
#pragma once

#include "row/column-layout.h"

typedef struct _GstRowSelectList GstRowSelectList;

/* With @n_sides 2 an item may name its side; with 1 it has none. */
GstRowSelectList *gst_row_select_list_parse (
    const char *text, guint n_sides, GError **error);
void gst_row_select_list_free (GstRowSelectList *self);

/* For a join that gives the rows of @side alone: an item without a side refers to @side.
 * Unless @allows_other, it is an error to name the other side. */
gboolean gst_row_select_list_set_main_side (
    GstRowSelectList *self, guint side, gboolean allows_other, GError **error);

/* Brings @layout, which is the same on each call, up to date with its inputs. */
gboolean gst_row_select_list_apply (
    GstRowSelectList *self, GstRowLayout *layout, GError **error);

/* Fails if a column has not appeared, and the inputs that could have it have ended. */
gboolean gst_row_select_list_check_found (
    const GstRowSelectList *self, const GstRowLayout *layout, GError **error);
