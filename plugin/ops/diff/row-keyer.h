/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "ops/diff/column-pairs.h"
#include "row/keyer.h"

/* For a diff without a key: a keyer whose parts are the compared columns of @side. */
GstRowKeyer *gst_row_diff_row_keyer_new (const GstRowColumnPairs *columns,
    GstRowSide side, GstRowKeyOptions options, GError **error);
