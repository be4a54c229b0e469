/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Geometries as well-known text, spelled as DuckDB does: POINT Z (1 2.5 3). */
#pragma once

#include "base/cell.h"

/* Appends the text of well-known binary. Returns FALSE, and appends nothing, unless
 * gst_row_wkt_parse() would give the same bytes: they are then little-endian, with ISO's
 * numbers for the types, and finite coordinates. */
gboolean gst_row_wkt_write (const char *bytes, gsize size, GstRowBlock **out);

/* Appends the binary of such text. @cell has no escapes. */
gboolean gst_row_wkt_parse (GstRowCell cell, GstRowBlock **out);
