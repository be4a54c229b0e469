/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Turns JSON objects into records, and learns the columns from their names. */
#pragma once

#include "formats/jsonl/json-scanner.h"

/* The limit for all column names together, since each new schema copies them. */
#define GST_ROW_JSON_MAX_NAMES_SIZE ((gsize) 4 << 20)

typedef struct _GstRowJsonFields GstRowJsonFields;

/* @columns is the property of that name, or NULL. */
GstRowJsonFields *gst_row_json_fields_new (const char *columns, GError **error);
void gst_row_json_fields_free (GstRowJsonFields *self);

/* A copy with the same schema, to which an object with another name is a fault. NULL if
 * there are too many columns for that to pay. */
GstRowJsonFields *gst_row_json_fields_freeze (const GstRowJsonFields *self);

/* Reads the object at @at, and returns as the scanner's functions do. Appends the
 * record's bounds to *@index, which may move, so the caller sets record->bounds later. */
gsize gst_row_json_fields_read (GstRowJsonFields *self, GstRowJsonScanner *scanner,
    gsize at, GstRowBlock **index, GstRowRecord *record);

/* Forgets the names that no whole object has had. */
void gst_row_json_fields_forget_partial (GstRowJsonFields *self);

/* Whether gst_row_json_fields_get_schema() would give another schema than last time. */
gboolean gst_row_json_fields_have_grown (const GstRowJsonFields *self);

/* The columns of all whole objects so far. Gives no reference. */
GstRowSchema *gst_row_json_fields_get_schema (GstRowJsonFields *self);
