/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A stream that applies the column-types property. */
#pragma once

#include "stream/stream.h"

/* Gives columns of @input the types that the property column-types lists, by name or in
 * order from the first. Takes @input, also on a failure. */
GstRowStream *gst_row_column_types_new (
    GstRowStream *input, const char *types, GError **error);
