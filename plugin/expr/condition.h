/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The language of the condition and where properties. */
#pragma once

#include "row/batch.h"
#include "value/value-key.h"

typedef struct _GstRowEvaluator GstRowCondition;

/* With @n_sides 2, columns are left.x and right.y; with 1 they have no side. Errors name
 * @property and point at the place. */
GstRowCondition *gst_row_condition_parse (const char *text, const char *property,
    guint n_sides, const GstRowNotation *notation, GError **error);
void gst_row_condition_free (GstRowCondition *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstRowCondition, gst_row_condition_free)

/* Before the first row: how one side's cells are written. */
void gst_row_condition_set_notation (
    GstRowCondition *self, guint side, GstRowNotation notation);

/* Finds a side's columns, before its first row and whenever its schema changes. @input
 * names the side in errors. */
gboolean gst_row_condition_bind (GstRowCondition *self, guint side, GstRowSchema *schema,
    const char *input, GError **error);

/* Once a side has been read to its end: fails if a column never appeared. */
gboolean gst_row_condition_finish (GstRowCondition *self, guint side, GError **error);

/* Whether the condition is true, rather than false or null, for one record a side. The
 * error shows the column and the cell, but not the place. */
gboolean gst_row_condition_test (GstRowCondition *self,
    const GstRowRecord *const *records, gboolean *is_true, GError **error);
