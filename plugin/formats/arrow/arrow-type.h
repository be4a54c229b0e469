/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What an Arrow format string says. */
#pragma once

#include "formats/arrow/arrow-abi.h"
#include "row/schema.h"
#include "value/period.h"

/* Meanings that Arrow has no format for are extension types, named in a field's metadata.
 */
#define GST_ROW_ARROW_EXTENSION_KEY "ARROW:extension:name"
#define GST_ROW_ARROW_EXTENSION_METADATA_KEY "ARROW:extension:metadata"

#define GST_ROW_ARROW_UUID_NAME "arrow.uuid"
#define GST_ROW_ARROW_JSON_NAME "arrow.json"
#define GST_ROW_ARROW_GEOMETRY_NAME "geoarrow.wkb"
#define GST_ROW_ARROW_PERIOD_NAME "pandas.period"
#define GST_ROW_ARROW_UTC_TIME_NAME "rowjoin.time_utc" /* a time of day in UTC */

/* Names the zone in which a timestamp is spelled, in place of UTC. It is no part of the
 * type, and a field that has it has no other metadata. */
#define GST_ROW_ARROW_LOCAL_ZONE_KEY "rowjoin:local_zone"

/* A timestamp of 16 bytes of nanoseconds, as for Parquet's INT96. A zone may follow. Only
 * arrays that are read have it: the values then tell which unit a column needs. */
#define GST_ROW_ARROW_WIDE_TIMESTAMP "_ts128:"

/* Of a field's children, and theirs. */
#define GST_ROW_ARROW_MAX_DEPTH 128

typedef enum {
  GST_ROW_ARROW_NULL,
  GST_ROW_ARROW_BOOLEAN,
  GST_ROW_ARROW_SIGNED,
  GST_ROW_ARROW_UNSIGNED,
  GST_ROW_ARROW_FLOAT,
  GST_ROW_ARROW_DECIMAL,
  GST_ROW_ARROW_DATE,
  GST_ROW_ARROW_TIME,
  GST_ROW_ARROW_TIMESTAMP,
  GST_ROW_ARROW_DURATION,
  GST_ROW_ARROW_INTERVAL, /* of 4 bytes, tiM; 8, tiD; 16, tin */
  GST_ROW_ARROW_UUID,
  GST_ROW_ARROW_BINARY,
  GST_ROW_ARROW_TEXT,
  GST_ROW_ARROW_LIST,
  GST_ROW_ARROW_MAP,
  GST_ROW_ARROW_STRUCT,
} GstRowArrowKind;

typedef enum {
  GST_ROW_ARROW_FIXED,
  GST_ROW_ARROW_OFFSETS,
  GST_ROW_ARROW_VIEWS,
} GstRowArrowLayout;

/* What an extension type adds to a kind. */
typedef enum {
  GST_ROW_ARROW_PLAIN,
  GST_ROW_ARROW_JSON,     /* to text */
  GST_ROW_ARROW_GEOMETRY, /* to binary */
  GST_ROW_ARROW_PERIOD,   /* to a signed integer */
} GstRowArrowMeaning;

typedef struct {
  GstRowArrowKind kind;
  /* The bytes of a value, an offset or a view. The items of a list of fixed size. */
  guint width;
  GstRowArrowLayout layout;
  gint64 ticks; /* in a second; for a date, in a day */
  int precision, scale;
  gboolean has_zone;
  gboolean has_infinity; /* as in DuckDB: the greatest date or time, and its negative */
  GstRowArrowMeaning meaning;
  GstRowPeriodUnit period;
  GTimeZone *local_zone; /* or NULL; only a GstRowArrowNode sets it, and owns it */
} GstRowArrowType;

/* A column, or a part of a nested one. */
typedef struct {
  char *name;
  char *format; /* of the values, also if they are in a dictionary */
  gboolean has_dictionary;
  GBytes *metadata;     /* as in ArrowSchema; empty if there is none */
  gboolean is_required; /* it has no null where its parent has a value */
  GArray *children; /* of GstRowArrowField, as in ArrowSchema; NULL unless it is nested */
  char index_format; /* of the dictionary; 0 for "i" */
} GstRowArrowField;

void gst_row_arrow_field_clear (GstRowArrowField *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GstRowArrowField, gst_row_arrow_field_clear)

/* An empty array that clears its GstRowArrowField elements. */
GArray *gst_row_arrow_fields_new (void);

/* A copy of an ArrowSchema's metadata, which may be NULL. */
GBytes *gst_row_arrow_copy_metadata (const char *metadata);

/* A copy of the value that @key has in such metadata, or NULL. */
char *gst_row_arrow_metadata_dup (GBytes *metadata, const char *key);

/* Reads the key or value at *@at, which starts as 0. Returns NULL after the last. */
const char *gst_row_arrow_metadata_next (GBytes *metadata, gsize *at, gsize *size);

/* Returns FALSE for a type that is not supported. */
gboolean gst_row_arrow_type_parse (
    GstRowArrowType *self, const char *format, GBytes *metadata);

GstRowColumnType gst_row_arrow_type_to_column_type (const GstRowArrowType *self);
