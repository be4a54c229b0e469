/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What an Arrow format string says. */
#pragma once

#include "formats/arrow/arrow-abi.h"
#include "row/schema.h"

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

typedef struct {
  GstRowArrowKind kind;
  /* The bytes of a value, an offset or a view. The items of a list of fixed size. */
  guint width;
  GstRowArrowLayout layout;
  gint64 ticks; /* in a second; for a date, in a day */
  int precision, scale;
  gboolean has_zone;
  gboolean has_infinity; /* as in DuckDB: the greatest date or time, and its negative */
} GstRowArrowType;

/* A column, or a part of a nested one. */
typedef struct {
  char *name;
  char *format; /* of the values, also if they are in a dictionary */
  gboolean has_dictionary;
  GBytes *metadata;     /* as in ArrowSchema; empty if there is none */
  gboolean is_required; /* it has no null where its parent has a value */
  GArray *children; /* of GstRowArrowField, as in ArrowSchema; NULL unless it is nested */
} GstRowArrowField;

/* An empty array that clears its GstRowArrowField elements. */
GArray *gst_row_arrow_fields_new (void);

/* A copy of an ArrowSchema's metadata, which may be NULL. */
GBytes *gst_row_arrow_copy_metadata (const char *metadata);

/* Returns FALSE for a type that is not supported. */
gboolean gst_row_arrow_type_parse (
    GstRowArrowType *self, const char *format, GBytes *metadata);

GstRowColumnType gst_row_arrow_type_to_column_type (const GstRowArrowType *self);

/* The format of a number column's native type, or NULL if that tells no size. */
char *gst_row_arrow_find_native_format (const GstRowColumn *column);
