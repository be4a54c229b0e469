/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The min-matched property: the share of left rows that have to find a partner. */
#pragma once

#include "ops/join/join.h"

/* Gives the share in millionths of a percent, or 0 if the property is not set. */
gboolean gst_row_min_matched_parse (
    const GstRowJoinOptions *options, guint32 *share, GError **error);

/* For a join that has tried all left rows. */
gboolean gst_row_min_matched_check (
    guint32 share, const GstRowSideStats *left, GError **error);
