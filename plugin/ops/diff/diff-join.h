/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The outer join that pairs a diff's rows. */
#pragma once

#include "ops/diff/column-pairs.h"

/* Its rows have the old record and the new one as their first parts. Takes the @inputs,
 * also on a failure. */
GstRowStream *gst_row_diff_join_new (GstRowStream *inputs[2],
    const GstRowColumnPairs *columns, const GstRowDiffOptions *options,
    GstRowWarnings warnings, GError **error);

/* For messages: a record's key cells. */
char *gst_row_diff_join_describe_key (
    const GstRowStream *join, GstRowSide side, const GstRowRecord *record);

/* Completes @options, which have only keys, to those of an outer join. */
void gst_row_diff_join_make_outer (GstRowJoinOptions *options, GstRowSide build);

/* For an operator that has its @inputs until its @join takes them. Any may be NULL. */
void gst_row_diff_join_close (GstRowStream *inputs[2], GstRowStream *join);
void gst_row_diff_join_free (GstRowStream *inputs[2], GstRowStream *join);
