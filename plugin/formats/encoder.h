/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The part of an encoder that all text formats share: asking for rows, and cutting the
 * text into blocks. */
#pragma once

#include "base/byte-stream.h"
#include "stream/stream.h"

/* A formatter stops after the row that makes its block this large. */
#define GST_ROW_OUTPUT_SIZE ((gsize) 240 << 10)

/* The first member of a format's writer. */
typedef struct _GstRowFormatter GstRowFormatter;
struct _GstRowFormatter {
  /* The following rows are seen through @view, which lives until the next call. */
  gboolean (*set_view) (
      GstRowFormatter *self, GstRowView *view, GstRowBlock **out, GError **error);
  /* Appends some of @n_rows rows, at least one, and returns how many. */
  guint (*write) (GstRowFormatter *self, const GstRowRecord *records, guint n_rows,
      GstRowBlock **out);
  void (*free) (GstRowFormatter *self);
  /* Optional. A formatter that writes rows of the present view on another thread, or
   * NULL. Any thread may copy a copy. */
  GstRowFormatter *(*copy) (const GstRowFormatter *self);
  /* Optional. How many of @n_rows rows may be written. Sets @error if that is not all. */
  guint (*check) (
      GstRowFormatter *self, const GstRowRecord *records, guint n_rows, GError **error);
};

/* Asks @rows for @batch_size rows at a time. Takes @rows and @formatter. */
GstRowOutput *gst_row_encoder_new (
    GstRowStream *rows, GstRowFormatter *formatter, guint batch_size);

typedef enum {
  GST_ROW_LATE_COLUMNS_ERROR,
  GST_ROW_LATE_COLUMNS_SPOOL,
} GstRowLateColumns;

/* The properties that encoders have. */
typedef struct {
  gint64 batch_size;
  GstRowLateColumns late_columns;
  char *temp_dir;
  char *encoding;
  gboolean bom;
} GstRowEncoderOptions;

/* An encoder that follows @options. Takes @rows and @formatter, which is NULL if making
 * it has set @error. */
GstRowOutput *gst_row_encode (GstRowStream *rows, GstRowFormatter *formatter,
    const GstRowEncoderOptions *options, GError **error);
