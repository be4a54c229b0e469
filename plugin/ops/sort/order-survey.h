/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds the order of a sort whose key-type is not set. A column with a type has that
 * type's. One without goes by value if all its cells that have a digit are numbers, or
 * all dates, and else by its text. */
#pragma once

#include "row/keyer.h"

typedef struct _GstRowOrderSurvey GstRowOrderSurvey;

/* It sets the types and the orders of @keyer, which outlives it and has no formulas. */
GstRowOrderSurvey *gst_row_order_survey_new (GstRowKeyer *keyer);
void gst_row_order_survey_free (GstRowOrderSurvey *self);

/* Before the keyer reads @batch. The first rows give it a provisional order. */
void gst_row_order_survey_add (GstRowOrderSurvey *self, const GstRowBatch *batch);

/* Instead, for a keyer of one column whose rows cannot be read again. Gives it the order
 * that the rows up to the batch's first show, and returns for how many rows that holds.
 * Says whether earlier cells compare otherwise in it than they did. */
guint gst_row_order_survey_follow (
    GstRowOrderSurvey *self, const GstRowBatch *batch, gboolean *is_contradicted);

/* After the last row: gives the keyer its final order, and says whether that is another.
 * Fails if a column's values cannot be read in one way. */
gboolean gst_row_order_survey_finish (
    GstRowOrderSurvey *self, gboolean *has_changed, GError **error);
