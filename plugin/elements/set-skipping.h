/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Skips the files of a set whose partition columns a filter rules out. */
#pragma once

#include "elements/file-source.h"
#include "io/file-set.h"
#include "ops/concat/partition-columns.h"

/* Takes them out of @set, which is listed, and notes that in @partitioning. If no needed
 * file has any bytes, one more is kept, and @source then wants only its columns. */
void gst_row_set_skip_files (GstRowFileSet *set, GstRowElement *element,
    GstRowFileSource *source, GstRowPartitioning *partitioning);
