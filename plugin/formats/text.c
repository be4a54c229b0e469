/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/text.h"

#define MIN_WINDOW 256
#define MAX_WINDOW ((gsize) 256 << 10)
#define WINDOW_GROWTH 8

/* The whole lines among the first @window bytes, or all of @text for 0. */
static GstRowText
get_start (const GstRowText *text, gsize window)
{
  GstRowText start = *text;
  const char *end;

  if (window == 0 || window >= text->size)
    return start;
  end = memrchr (text->bytes, text->line_end, window);
  start.size = end != NULL ? end + 1 - text->bytes : 0;
  start.is_last = start.lacks_line_end = start.is_full = FALSE;
  return start;
}

static gsize
widen (gsize window)
{
  return window < MAX_WINDOW ? window * WINDOW_GROWTH : 0;
}

GstRowBatch *
gst_row_text_parse (
    GstRowText *text, GstRowParser *parser, gboolean words_error, GError **error)
{
  GstRowBatch *batch;
  GstRowText start;

  gst_row_error_omit_words (!words_error);
  for (;; text->window = widen (text->window)) {
    start = get_start (text, text->window);
    batch = parser->parse (parser, &start, error);
    if (batch != NULL || *error != NULL || start.used > 0 || start.size == text->size)
      break;
  }
  gst_row_error_omit_words (FALSE);

  /* A parser that stops early has likely met the next bad row. */
  if (text->window > 0 && start.used > 0)
    text->window = start.used < start.size ? MIN_WINDOW : widen (text->window);
  text->used = start.used;
  text->line_end = start.line_end;
  return batch;
}

gssize
gst_row_text_measure_bad_row (const GstRowText *text, const GstRowParser *parser)
{
  for (gsize window = MIN_WINDOW;; window = widen (window)) {
    const GstRowText start = get_start (text, window);
    const gssize size = parser->measure_bad_row (parser, &start);

    if (size != 0 || start.size == text->size)
      return size;
  }
}

void
gst_row_text_drop_bad (GstRowText *text, gsize size)
{
  text->used = size;
  text->window = MIN_WINDOW;
  gst_row_text_drop_used (text);
}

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
