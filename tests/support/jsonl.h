/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Streams from JSON Lines and JSON Lines from streams, for tests below the pads. */
#pragma once

#include "formats/jsonl/jsonl.h"
#include "support/rows.h"

/* The rows of @json, read @piece bytes at a time. The properties may be NULL. */
static inline GstRowStream *
test_jsonl_stream_new (
    const char *json, gsize piece, const char *columns, const char *max_row_size)
{
  g_autoptr (GError) error = NULL;
  GstRowStream *stream = gst_row_decoder_new (test_reader_new (json, -1, piece),
      gst_row_jsonl_parser_new (&(GstRowJsonlOptions){ (char *) columns }, &error),
      &(GstRowDecoderOptions){ .max_row_size = (char *) max_row_size }, &error);

  g_assert_no_error (error);
  return stream;
}

/* All rows of @stream, which it frees. */
static inline char *
test_write_jsonl (GstRowStream *stream)
{
  g_autoptr (GError) error = NULL;
  GString *text = test_drain_output (
      gst_row_encoder_new (stream, gst_row_jsonl_formatter_new (), 100), &error);

  g_assert_no_error (error);
  return g_string_free (text, FALSE);
}
