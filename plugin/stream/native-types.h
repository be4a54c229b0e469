/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Gives rows that were kept in a temporary text file their native types back. */
#pragma once

#include "stream/stream.h"

/* Under this key, Python leaves the types on the element that reads such a file. */
#define GST_ROW_NATIVE_TYPES_KEY "gst-row-native-types"

/* @types has one for each of the first columns of the flat stream @input, or "" for none.
 * Takes @input. */
GstRowStream *gst_row_native_types_new (GstRowStream *input, GStrv types);
