/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The sort operator. */
#pragma once

#include "row/keyer.h"
#include "spill/budget.h"
#include "stream/stream.h"

/* The rows of @input, sorted. Takes @input and @keyer. */
GstRowStream *gst_row_sort_new (
    GstRowStream *input, GstRowKeyer *keyer, GstRowBudget budget);

/* The same, for keys whose types are not set: see order-survey.h. */
GstRowStream *gst_row_sort_by_value_new (
    GstRowStream *input, GstRowKeyer *keyer, GstRowBudget budget);
