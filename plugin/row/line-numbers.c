/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "row/line-numbers.h"

#include "simd/simd.h"

static const GstRowRecord *
get_record (const GstRowBatch *batch, guint row)
{
  return &batch->records[(gsize) row * gst_row_batch_count_parts (batch)];
}

static const char *
find_start (const GstRowBatch *batch, guint row)
{
  gsize size;

  return gst_row_record_extent (get_record (batch, row), &size);
}

static guint32
count_line_ends (const GstRowOrigin *origin, const char *start, const char *end)
{
  return end > start
      ? gst_row_simd_choose (NULL)->count_byte (start, end - start, origin->line_end)
      : 0;
}

void
gst_row_number_copies (GstRowBatch *copy, const GstRowBatch *source, guint start)
{
  const GstRowOrigin *origin = &source->origin;
  const char *text = origin->text;
  const gboolean is_line_by_line = text != NULL && copy->n_rows > 0 &&
      count_line_ends (origin, find_start (source, start),
          find_start (source, start + copy->n_rows - 1)) == copy->n_rows - 1;
  guint32 line = 0;

  for (guint i = 0; i < copy->n_rows; i++) {
    if (origin->has_numbered_records) {
      line = get_record (source, start + i)->bounds[-1];
    } else if (text == NULL) {
      line = start + i;
    } else if (is_line_by_line && i > 0) {
      line++;
    } else {
      line += count_line_ends (origin, text, find_start (source, start + i));
      text = find_start (source, start + i);
    }
    ((guint32 *) copy->records[i].bounds)[-1] = line;
  }
}

void
gst_row_set_origin_of_copies (GstRowBatch *copy, const GstRowBatch *source)
{
  GstRowOrigin origin = source->origin;

  origin.text = NULL;
  origin.has_numbered_records = TRUE;
  gst_row_batch_set_origin (copy, &origin);
}
