/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* late-columns=spool: delays rows until all columns are known, for writing a header. */
#pragma once

#include "stream/stream.h"

/* Gives all rows of @input with its last schema. If columns may still appear, that takes
 * holding the rows on disk until the end. Takes @input; @temp_dir may be NULL. */
GstRowStream *gst_row_late_columns_new (GstRowStream *input, const char *temp_dir);
