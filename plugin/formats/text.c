/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/text.h"

GstRowBatch *
gst_row_text_new_batch (const GstRowText *text, GstRowSchema *schema, guint capacity)
{
  GstRowBatch *batch = gst_row_batch_new (schema, NULL, capacity);

  gst_row_batch_pin (batch, text->block);
  gst_row_batch_set_origin (
      batch, &(GstRowOrigin){ text->name, text->bytes, text->line, text->line_end });
  return batch;
}

guint64
gst_row_text_line_at (const GstRowText *text, gsize offset)
{
  return text->line + text->simd->count_byte (text->bytes, offset, text->line_end);
}

void
gst_row_text_drop_used (GstRowText *text)
{
  text->line = gst_row_text_line_at (text, text->used);
  text->bytes += text->used;
  text->size -= text->used;
  text->used = 0;
}

void
gst_row_text_skip_row (
    const GstRowText *text, gsize offset, gboolean is_wanted, GstRowBatch *batch)
{
  if (batch->skipped.count++ > 0 || is_wanted)
    return;
  batch->skipped.n_rows_before = batch->n_rows;
  batch->skipped.line = gst_row_text_line_at (text, offset);
}

GstRowPlace
gst_row_text_place_at (const GstRowText *text, gsize offset)
{
  return (GstRowPlace){ text->name, gst_row_text_line_at (text, offset), TRUE };
}

gboolean
gst_row_text_locate (const GstRowText *text, gsize offset, GError **error)
{
  return gst_row_error_locate (error, gst_row_text_place_at (text, offset), ": ");
}

gboolean
gst_row_text_fail (const GstRowText *text, gsize offset, GError **error, GstRowError code,
    const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_propagate_error (error, gst_row_error_new_valist (code, format, arguments));
  va_end (arguments);
  return gst_row_text_locate (text, offset, error);
}
