/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The metadata in which Arrow's writers keep the types that Parquet lacks. */
#pragma once

#include "formats/parquet/parquet-schema.h"

#define GST_ROW_PARQUET_ARROW_SCHEMA_KEY "ARROW:schema"

/* Gives @fields the types that @text has for them, where those fit what is stored.
 * Returns FALSE if it is damaged. */
gboolean gst_row_parquet_arrow_schema_apply (const char *text, GArray *fields);

/* NULL if Parquet's own types say it all. */
char *gst_row_parquet_arrow_schema_describe (const GArray *fields);
