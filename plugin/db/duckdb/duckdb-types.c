/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "db/duckdb/duckdb.h"

static const GstRowTypeName type_names[] = {
  { ".*]$", GST_ROW_COLUMN_TYPE_TEXT },
  { "BOOLEAN$", GST_ROW_COLUMN_TYPE_BOOLEAN },
  { "(U?(TINYINT|SMALLINT|INTEGER)|BIGINT)$", GST_ROW_COLUMN_TYPE_INTEGER },
  { "(FLOAT|DOUBLE)$", GST_ROW_COLUMN_TYPE_FLOAT },
  { "DECIMAL|UBIGINT$|U?HUGEINT$|BIGNUM$", GST_ROW_COLUMN_TYPE_DECIMAL },
  { "DATE$", GST_ROW_COLUMN_TYPE_DATE },
  { "TIMESTAMP WITH TIME ZONE$", GST_ROW_COLUMN_TYPE_TIMESTAMP_TZ },
  { "TIMESTAMP", GST_ROW_COLUMN_TYPE_TIMESTAMP },
  { "BLOB$", GST_ROW_COLUMN_TYPE_BINARY },
  { "JSON$", GST_ROW_COLUMN_TYPE_JSON },
  { NULL, GST_ROW_COLUMN_TYPE_TEXT },
};

GstRowColumnType
gst_row_duckdb_find_type (const char *name)
{
  return gst_row_find_type (type_names, name);
}
