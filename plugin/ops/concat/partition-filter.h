/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Ruling out a file by its key=value folders. */
#pragma once

#include "formats/read-hints.h"

/* Whether the filter behind @hints may keep a row of a file with these @partitions, of
 * which @keys are columns. @may_be_typed says that the user gives types to columns. */
gboolean gst_row_partitions_are_needed (const GArray *partitions, const char *const *keys,
    gboolean may_be_typed, GstRowReadHints *hints);
