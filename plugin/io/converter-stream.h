/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Passing bytes through a GConverter, as encodings and decompression do. */
#pragma once

#include "base/byte-stream.h"

typedef struct {
  const char *subject; /* the name of the encoding or compression */
  const char *input;   /* the reader's name, or NULL when writing */
  const GError *cause; /* the converter's error */
  const char *bytes;   /* the bytes that could not be converted */
  gsize size;
} GstRowConversionFault;

typedef struct {
  GConverter *converter;
  const char *subject; /* the name of the encoding or compression */
  void (*explain) (const GstRowConversionFault *fault, GError **error);
} GstRowConversion;

/* Restarts the converter if it finishes before the input ends, since a gzip file may have
 * several members. Takes @input and the converter. */
GstRowReader *gst_row_converting_reader_new (
    GstRowReader *input, GstRowConversion conversion);

/* Takes @input and the converter. */
GstRowOutput *gst_row_converting_output_new (
    GstRowOutput *input, GstRowConversion conversion);

/* For a reader that holds a few bytes back: moves as many as fit from the front of @held
 * to @buffer, and returns how many. */
static inline gsize
gst_row_take_bytes (char *buffer, gsize size, char *held, gsize *n_held)
{
  size = MIN (size, *n_held);
  *n_held -= size;
  memcpy (buffer, held, size);
  memmove (held, held + size, *n_held);
  return size;
}
