/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include <gst/row/schema.h>

/* Starts DuckDB's URIs, and the native types of its columns. */
#define GST_ROW_DUCKDB_PREFIX "duckdb:"

/* The type of a column for which DESCRIBE gives @name. */
GstRowColumnType gst_row_duckdb_find_type (const char *name);
