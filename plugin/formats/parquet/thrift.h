/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Thrift's compact protocol. */
#pragma once

#include "base/block.h"

typedef enum {
  GST_ROW_THRIFT_STOP,
  GST_ROW_THRIFT_TRUE,
  GST_ROW_THRIFT_FALSE,
  GST_ROW_THRIFT_I8,
  GST_ROW_THRIFT_I16,
  GST_ROW_THRIFT_I32,
  GST_ROW_THRIFT_I64,
  GST_ROW_THRIFT_DOUBLE,
  GST_ROW_THRIFT_BINARY,
  GST_ROW_THRIFT_LIST,
  GST_ROW_THRIFT_SET,
  GST_ROW_THRIFT_MAP,
  GST_ROW_THRIFT_STRUCT,
  GST_ROW_THRIFT_UUID,
} GstRowThriftType;

/* After a failure, every read gives zero or nothing, so one check at the end is enough.
 */
typedef struct {
  const char *at, *end;
  gboolean has_failed;
  gboolean is_cut; /* the failure is that the bytes ended */
} GstRowThrift;

typedef struct {
  guint id;
  GstRowThriftType type;
} GstRowThriftField;

typedef struct {
  const char *bytes;
  guint32 size;
} GstRowThriftBytes;

void gst_row_thrift_fail (GstRowThrift *self);

/* Each of these reads a value that has been announced as @type, and fails if that is not
 * what it reads. */
gint64 gst_row_thrift_read_integer (GstRowThrift *self, GstRowThriftType type);
/* An integer from 0 to @most. */
guint64 gst_row_thrift_read_count (
    GstRowThrift *self, GstRowThriftType type, guint64 most);
gboolean gst_row_thrift_read_boolean (GstRowThrift *self, GstRowThriftType type);
GstRowThriftBytes gst_row_thrift_read_bytes (GstRowThrift *self, GstRowThriftType type);
/* Returns the number of items, which is at most that of the bytes left. */
guint gst_row_thrift_read_list (
    GstRowThrift *self, GstRowThriftType type, GstRowThriftType *item_type);
void gst_row_thrift_skip (GstRowThrift *self, GstRowThriftType type);

GstRowThriftField gst_row_thrift_enter (GstRowThrift *self, GstRowThriftType type);
gboolean gst_row_thrift_next (GstRowThrift *self, GstRowThriftField *field);

/* A loop over a struct's fields, whose body reads or skips each. */
#define GST_ROW_THRIFT_FOR_EACH(self, type, field) \
  for (GstRowThriftField field = gst_row_thrift_enter (self, type); \
       gst_row_thrift_next (self, &(field));)

/* A struct that is being written. Its fields go in ascending order. */
typedef struct {
  GstRowBlock **out;
  guint last_id;
} GstRowThriftStruct;

void gst_row_thrift_put_integer (
    GstRowThriftStruct *self, guint id, GstRowThriftType type, gint64 value);
#define gst_row_thrift_put_i32(self, id, value) \
  gst_row_thrift_put_integer (self, id, GST_ROW_THRIFT_I32, (gint32) (value))
#define gst_row_thrift_put_i64(self, id, value) \
  gst_row_thrift_put_integer (self, id, GST_ROW_THRIFT_I64, (gint64) (value))
void gst_row_thrift_put_boolean (GstRowThriftStruct *self, guint id, gboolean value);
void gst_row_thrift_put_bytes (
    GstRowThriftStruct *self, guint id, const char *bytes, gsize size);
void gst_row_thrift_put_string (GstRowThriftStruct *self, guint id, const char *text);
/* The items follow. */
void gst_row_thrift_put_list (
    GstRowThriftStruct *self, guint id, GstRowThriftType item_type, guint n_items);
GstRowThriftStruct gst_row_thrift_put_struct (GstRowThriftStruct *self, guint id);
void gst_row_thrift_put_empty_struct (GstRowThriftStruct *self, guint id);
void gst_row_thrift_end (GstRowThriftStruct *self);

/* A list's items. */
void gst_row_thrift_append_integer (GstRowBlock **out, gint64 value);
void gst_row_thrift_append_bytes (GstRowBlock **out, const char *bytes, gsize size);
