/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/join/hash/line-map.h"

#include "simd/simd.h"

#define MAX_JUMPS (1 << 18)

typedef struct {
  guint64 row;
  guint64 line;
} Jump;

void
gst_row_line_map_clear (GstRowLineMap *self)
{
  g_clear_pointer (&self->jumps, g_array_unref);
  g_clear_pointer (&self->first_name, g_free);
  g_clear_pointer (&self->batch, gst_row_batch_unref);
}

static void
add_row (GstRowLineMap *self, guint64 line)
{
  if (self->jumps == NULL)
    self->jumps = g_array_new (FALSE, FALSE, sizeof (Jump));
  if (self->jumps->len == MAX_JUMPS)
    return;
  if (self->n_mapped == 0 || line != self->line + 1)
    g_array_append_vals (self->jumps, &(Jump){ self->n_mapped, line }, 1);
  self->has_repeats |= self->n_mapped > 0 && line == self->line;
  self->line = line;
  self->n_mapped++;
}

/* The usual case: each row after the first, which begins at @start and has been added, is
 * on the next line. */
static gboolean
add_line_by_line (GstRowLineMap *self, const GstRowBatch *batch, const char *start)
{
  const guint n_more = batch->n_rows - 1;
  gsize size;
  const char *last = gst_row_record_extent (&batch->records[n_more], &size);

  if (self->jumps->len == MAX_JUMPS || last < start ||
      gst_row_simd_choose (NULL)->count_byte (
          start, last - start, batch->origin.line_end) != n_more)
    return FALSE;
  self->counted = last;
  self->line += n_more;
  self->n_mapped += n_more;
  return TRUE;
}

/* Counts on from the previous row, since a batch may be a small part of its text. */
static void
map_rows (GstRowLineMap *self, GstRowBatch *batch)
{
  const GstRowOrigin *origin = &batch->origin;
  guint64 line = self->line;

  if (self->batch == NULL || self->batch->origin.text != origin->text ||
      self->batch->origin.first != origin->first) {
    self->counted = origin->text;
    line = origin->first;
  }
  g_clear_pointer (&self->batch, gst_row_batch_unref);
  self->batch = gst_row_batch_ref (batch);

  for (guint row = 0; row < batch->n_rows; row++) {
    gsize size;
    const char *start = gst_row_record_extent (&batch->records[row], &size), *end;

    for (; self->counted < start &&
         (end = memchr (self->counted, origin->line_end, start - self->counted)) != NULL;
         line++)
      self->counted = end + 1;
    add_row (self, line);
    if (row == 0 && add_line_by_line (self, batch, start))
      break;
  }
}

/* Rows without lines need a map only if they carry their numbers, as a list's elements
 * do. Those of several files are counted through. */
static gboolean
can_map (const GstRowLineMap *self, const GstRowOrigin *origin)
{
  if (self->n_mapped < self->n_rows || (origin->line_end != 0) != self->counts_lines)
    return FALSE;
  return self->counts_lines ||
      (origin->has_numbered_records && origin->name != NULL &&
          g_strcmp0 (origin->name, self->first_name) == 0);
}

void
gst_row_line_map_add (GstRowLineMap *self, GstRowBatch *batch)
{
  const GstRowOrigin *origin = &batch->origin;

  if (self->n_rows == 0) {
    self->counts_lines = origin->line_end != 0;
    g_free (self->first_name);
    self->first_name = g_strdup (origin->name);
  }
  if (can_map (self, origin)) {
    if (origin->text != NULL)
      map_rows (self, batch);
    for (guint row = 0; origin->text == NULL && row < batch->n_rows; row++)
      add_row (self, gst_row_batch_locate (batch, row).number);
  }
  self->n_rows += batch->n_rows;
}

GstRowPlace
gst_row_line_map_locate (const GstRowLineMap *self, const char *input, guint64 row)
{
  const Jump *jump;

  if (row >= self->n_mapped)
    return (GstRowPlace){ input, self->has_repeats ? 0 : row + 1, FALSE };
  jump = &g_array_index (self->jumps, Jump, self->jumps->len - 1);
  while (jump->row > row)
    jump--;
  return (GstRowPlace){ input, jump->line + (row - jump->row), self->counts_lines };
}
