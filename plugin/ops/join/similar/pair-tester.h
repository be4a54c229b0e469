/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Tests the condition for one left row at a time, with the right rows that a search asks
 * about. For one thread. */
#pragma once

#include "expr/condition.h"

typedef struct _GstRowPairTester GstRowPairTester;

/* @rights outlive the result. */
GstRowPairTester *gst_row_pair_tester_new (
    GstRowPredicate *predicate, const GstRowRecord *rights, guint n_rights);
void gst_row_pair_tester_free (GstRowPairTester *self);

void gst_row_pair_tester_set_left (GstRowPairTester *self, const GstRowRecord *left);

/* Returns FALSE as gst_row_predicate_test() does. */
gboolean gst_row_pair_tester_test (GstRowPairTester *self, guint right, gboolean *passes);
