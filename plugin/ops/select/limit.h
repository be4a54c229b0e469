/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The first rows of a stream. */
#pragma once

#include "stream/stream.h"

/* Takes @input, and closes it after @n_rows rows. With 0 it gives the columns alone. */
GstRowStream *gst_row_limit_new (GstRowStream *input, guint64 n_rows);
