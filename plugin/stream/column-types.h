/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A stream that applies the column-types property. */
#pragma once

#include "stream/stream.h"

/* Gives the first columns of the flat stream @input the types that the property
 * column-types lists. Takes @input, also on a failure. */
GstRowStream *gst_row_column_types_new (
    GstRowStream *input, const char *types, GError **error);
