/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "db/backend.h"

#define GST_ROW_DUCKDB_PREFIX "duckdb:"

extern const GstRowDbDialect gst_row_duckdb_dialect;

/* The inverse of the dialect's spell(). */
char *gst_row_duckdb_read_text (const char *text, const GstRowColumn *column);
