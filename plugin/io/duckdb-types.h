/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "row/native-type.h"

/* The type of a column for which DESCRIBE gives @name. */
GstRowColumnType gst_row_duckdb_find_type (const char *name);
