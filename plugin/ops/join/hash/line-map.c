/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/join/hash/line-map.h"

#include "simd/simd.h"

#define MAX_JUMPS (1 << 18)

typedef struct {
  guint64 row;
  guint64 line;
} Jump;

typedef struct {
  guint64 first_row;
  char *name;            /* a GRefString, or NULL */
  gboolean counts_lines; /* else the lines are the numbers that the rows have in it */
} File;

static void
clear_file (gpointer file)
{
  g_clear_pointer (&((File *) file)->name, g_ref_string_release);
}

static const File *
get_last_file (const GstRowLineMap *self)
{
  return &g_array_index (self->files, File, self->files->len - 1);
}

void
gst_row_line_map_clear (GstRowLineMap *self)
{
  g_clear_pointer (&self->jumps, g_array_unref);
  g_clear_pointer (&self->files, g_array_unref);
  g_clear_pointer (&self->batch, gst_row_batch_unref);
}

static void
add_row (GstRowLineMap *self, guint64 line)
{
  if (self->jumps->len == MAX_JUMPS)
    return;
  if (self->n_mapped == 0 || line != self->line + 1)
    g_array_append_vals (self->jumps, &(Jump){ self->n_mapped, line }, 1);
  self->has_repeats |=
      self->n_mapped > get_last_file (self)->first_row && line == self->line;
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

static void
follow_file (GstRowLineMap *self, const GstRowOrigin *origin)
{
  File file = { self->n_mapped, .counts_lines = origin->line_end != 0 };

  if (self->files == NULL) {
    self->jumps = g_array_new (FALSE, FALSE, sizeof (Jump));
    self->files = g_array_new (FALSE, FALSE, sizeof (File));
    g_array_set_clear_func (self->files, clear_file);
  } else if (get_last_file (self)->counts_lines == file.counts_lines &&
      g_strcmp0 (get_last_file (self)->name, origin->name) == 0) {
    return;
  }
  file.name = origin->name != NULL ? g_ref_string_acquire (origin->name) : NULL;
  g_array_append_val (self->files, file);
}

static void
map_batch (GstRowLineMap *self, GstRowBatch *batch)
{
  const GstRowOrigin *origin = &batch->origin;

  follow_file (self, origin);
  if (origin->text != NULL) {
    map_rows (self, batch);
  } else if (origin->has_numbered_records) {
    for (guint row = 0; row < batch->n_rows; row++)
      add_row (self, gst_row_batch_locate (batch, row).number);
  } else {
    add_row (self, origin->first);
    if (self->jumps->len < MAX_JUMPS) {
      self->line += batch->n_rows - 1;
      self->n_mapped += batch->n_rows - 1;
    }
  }
}

void
gst_row_line_map_add (GstRowLineMap *self, GstRowBatch *batch)
{
  const GstRowOrigin *origin = &batch->origin;

  if (batch->n_rows > 0 && self->n_mapped == self->n_rows &&
      (origin->line_end != 0 || origin->name != NULL))
    map_batch (self, batch);
  self->n_rows += batch->n_rows;
}

GstRowPlace
gst_row_line_map_locate (const GstRowLineMap *self, const char *input, guint64 row)
{
  const Jump *jump;
  const File *file;

  if (row >= self->n_mapped)
    return (GstRowPlace){ input, self->has_repeats ? 0 : row + 1, FALSE };
  jump = &g_array_index (self->jumps, Jump, self->jumps->len - 1);
  while (jump->row > row)
    jump--;
  file = get_last_file (self);
  while (file->first_row > row)
    file--;
  return (GstRowPlace){ file->name != NULL ? file->name : input,
    jump->line + (row - jump->row), file->counts_lines };
}
