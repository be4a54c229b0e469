/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Checks that a changed cell fits the type of its column in the base, and spells it as
 * that column's other cells are. */
#pragma once

#include "base/cell.h"
#include "row/schema.h"

typedef struct _GstRowCellFitter GstRowCellFitter;

/* @source describes the cells to come. With @prefers_json, text that is a JSON value
 * other than a string becomes that value. */
GstRowCellFitter *gst_row_cell_fitter_new (const GstRowColumn *target,
    const GstRowColumn *source, const GstRowNotation *notation, gboolean prefers_json);
void gst_row_cell_fitter_free (GstRowCellFitter *self);

/* The new *@cell lasts until the next call. On a failure it stays as it was. */
gboolean gst_row_cell_fitter_fit (
    GstRowCellFitter *self, GstRowCell *cell, GError **error);
