/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/jsonl/jsonl-file.h"

#include "formats/jsonl/jsonl.h"
#include "io/encoding.h"

static GstRowStream *
read_objects (GstRowReader *bytes, const GstRowReadOptions *options,
    gboolean refuses_wrapper, GError **error)
{
  const GstRowJsonlOptions json = { options->csv.columns, options->is_renamed,
    (char *) options->member, options->csv.empty_watch.notice == NULL, refuses_wrapper };

  return gst_row_decoder_new (
      bytes, gst_row_jsonl_parser_new (&json, error), &options->decoder, error);
}

GstRowStream *
gst_row_jsonl_read (GstRowReader *bytes, const GstRowReadOptions *options, GError **error)
{
  return read_objects (bytes, options, FALSE, error);
}

GstRowStream *
gst_row_json_read (GstRowReader *bytes, const GstRowReadOptions *options, GError **error)
{
  return read_objects (bytes, options, !options->is_exploded, error);
}

GstRowOutput *
gst_row_jsonl_write (
    GstRowStream *rows, const GstRowWriteOptions *options, GError **error)
{
  GstRowEncoderOptions encoder = options->encoder;

  if (options->csv.columns != NULL) {
    gst_row_set_error (error, SETTINGS,
        "{columns} does not apply when writing JSON Lines.\n"
        "Leave it out.[ Pick the columns with {select}, in a join.]");
    gst_row_stream_free (rows);
    return NULL;
  }
  /* JSON Lines has no header, so a late column is harmless and nothing is spooled. */
  encoder.late_columns = GST_ROW_LATE_COLUMNS_ERROR;
  encoder.bom = FALSE;
  return gst_row_encode (rows, gst_row_jsonl_formatter_new (), &encoder, error);
}

/* Turns JSON Lines into an array. */
typedef struct {
  GstRowOutput parent;
  GstRowOutput *lines;
  gboolean has_rows;
  gboolean has_ended;
} Array;

static void
append_text (GstRowBlock **out, const char *text)
{
  gst_row_block_append (out, text, strlen (text));
}

/* An encoder's blocks are whole rows, and a row has no line break but its last byte. */
static GstRowBlock *
array_next (GstRowOutput *output, GCancellable *cancellable, GError **error)
{
  Array *self = (Array *) output;
  g_autoptr (GstRowBlock) lines = NULL;
  GstRowBlock *out;

  if (self->has_ended)
    return NULL;
  lines = self->lines->next (self->lines, cancellable, error);
  if (*error != NULL)
    return NULL;
  output->never_waits = self->lines->never_waits;
  out = gst_row_block_new (lines != NULL ? lines->size + lines->size / 8 : 0);
  if (lines == NULL) {
    append_text (&out, self->has_rows ? "\n]\n" : "[]\n");
    self->has_ended = TRUE;
    return out;
  }
  for (gsize at = 0; at < lines->size;) {
    const char *line = lines->data + at, *end = memchr (line, '\n', lines->size - at);

    append_text (&out, self->has_rows ? ",\n" : "[\n");
    gst_row_block_append (&out, line, end - line);
    self->has_rows = TRUE;
    at += end + 1 - line;
  }
  return out;
}

static void
array_close (GstRowOutput *output)
{
  GstRowOutput *lines = ((Array *) output)->lines;

  lines->close (lines);
}

static void
array_free (GstRowOutput *output)
{
  gst_row_output_free (((Array *) output)->lines);
  g_free (output);
}

GstRowOutput *
gst_row_json_write (GstRowStream *rows, const GstRowWriteOptions *options, GError **error)
{
  GstRowWriteOptions utf8 = *options;
  Array array = { { array_next, array_close, array_free } };

  utf8.encoder.encoding = NULL;
  if ((array.lines = gst_row_jsonl_write (rows, &utf8, error)) == NULL)
    return NULL;
  return gst_row_encoding_output_new (
      g_memdup2 (&array, sizeof array), options->encoder.encoding, FALSE, error);
}
