/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Binary numbers as text, spelled as sqlsrc gives those of DuckDB. */
#pragma once

#include "base/block.h"

/* @value divided by ten to the power of @scale, with that many places. */
void gst_row_scaled_write (__int128_t value, guint scale, GstRowBlock **out);

/* The fewest digits that read back as @value, which has 32 bits if @is_single. */
void gst_row_float_write (double value, gboolean is_single, GstRowBlock **out);
