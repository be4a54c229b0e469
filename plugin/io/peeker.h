/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A reader whose first bytes can be looked at before they are read. */
#pragma once

#include "base/byte-stream.h"

/* Bytes at the start of a file that say what it is. A "#" stands for any digit. */
typedef struct {
  const char *bytes;
  gsize size; /* 0 if there are none */
} GstRowMagic;

#define GST_ROW_MAGIC(text) \
  { \
    text, sizeof text - 1 \
  }
#define GST_ROW_MAX_MAGIC_SIZE 16

typedef struct {
  GstRowReader parent;

  /*< private >*/
  GstRowReader *input;
  char head[GST_ROW_MAX_MAGIC_SIZE];
  gsize head_size;
  gboolean has_ended;
} GstRowPeeker;

/* Takes @input. */
GstRowPeeker *gst_row_peeker_new (GstRowReader *input);

/* Whether the input starts with @magic. Reads more only while the bytes so far match.
 * Returns FALSE if *@error is set, before or by the call. */
gboolean gst_row_peeker_starts_with (
    GstRowPeeker *self, GstRowMagic magic, GCancellable *cancellable, GError **error);

/* Drops the @magic that it starts with. */
void gst_row_peeker_skip (GstRowPeeker *self, GstRowMagic magic);

/* The first GST_ROW_MAX_MAGIC_SIZE bytes, or all if there are fewer. Waits for them. */
GstRowMagic gst_row_peeker_get_head (
    GstRowPeeker *self, GCancellable *cancellable, GError **error);

/* Waits only for this byte. -1 past the end or the head, and if *@error is set. */
int gst_row_peeker_get_byte (
    GstRowPeeker *self, gsize index, GCancellable *cancellable, GError **error);

/* Whether the @size bytes at @bytes start with @self. */
gboolean gst_row_magic_matches (GstRowMagic self, const char *bytes, gsize size);
