/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The properties left-key and right-key. */
#pragma once

#include "ops/join/join-options.h"

/* The names of a side's computed keys and key columns, for a side that has the property.
 */
GStrv gst_row_join_keys_parse (
    const GstRowJoinOptions *options, GstRowSide side, GError **error);

/* The others take options that have been checked. */

/* Gives a side's new keyer its formulas. */
void gst_row_join_keys_set_formulas (
    const GstRowJoinOptions *options, GstRowSide side, GstRowKeyer *keyer);

/* Those of a side's key @names that are a column on both sides. */
GStrv gst_row_join_keys_list_columns (const GstRowJoinOptions *options, GStrv names);
