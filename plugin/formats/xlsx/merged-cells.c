/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/xlsx/merged-cells.h"

/* A range that has begun, and has a value. */
typedef struct {
  GstRowSheetRange range;
  GstRowCell value; /* owns its bytes */
} Open;

struct _GstRowMergeFiller {
  GArray *ranges; /* by first row */
  guint n_begun;
  guint end_column;
  guint end_row; /* of all that have been open */
  GArray *open;
};

static int
compare_first_rows (gconstpointer a, gconstpointer b)
{
  return (int) ((const GstRowSheetRange *) a)->first_row -
      (int) ((const GstRowSheetRange *) b)->first_row;
}

static void
clear_open (gpointer open)
{
  g_free ((char *) ((Open *) open)->value.bytes);
}

GstRowMergeFiller *
gst_row_merge_filler_new (const GArray *ranges, guint end_column)
{
  GstRowMergeFiller *self = g_new0 (GstRowMergeFiller, 1);

  self->ranges = g_array_copy ((GArray *) ranges);
  g_array_sort (self->ranges, compare_first_rows);
  self->end_column = end_column;
  self->open = g_array_new (FALSE, FALSE, sizeof (Open));
  g_array_set_clear_func (self->open, clear_open);
  return self;
}

void
gst_row_merge_filler_free (GstRowMergeFiller *self)
{
  g_array_unref (self->ranges);
  g_array_unref (self->open);
  g_free (self);
}

/* Ranges that do not overlap, as they must not, have a column each. */
static void
begin_ranges (GstRowMergeFiller *self, const GstRowSheetRow *row)
{
  for (; self->n_begun < self->ranges->len; self->n_begun++) {
    Open open = { g_array_index (self->ranges, GstRowSheetRange, self->n_begun) };

    if (open.range.first_row > row->number)
      break;
    open.value = gst_row_sheet_row_get (row, open.range.first_column);
    if (open.range.first_row < row->number || open.value.size == 0 ||
        self->open->len >= self->end_column)
      continue;
    open.value.bytes = g_memdup2 (open.value.bytes, open.value.size);
    self->end_row = MAX (self->end_row, open.range.end_row);
    g_array_append_val (self->open, open);
  }
}

gboolean
gst_row_merge_filler_fill (GstRowMergeFiller *self, GstRowSheetRow *row, guint64 max_size)
{
  for (guint i = self->open->len; i-- > 0;)
    if (g_array_index (self->open, Open, i).range.end_row <= row->number)
      g_array_remove_index_fast (self->open, i);
  begin_ranges (self, row);

  for (guint i = 0; i < self->open->len; i++) {
    const Open *open = &g_array_index (self->open, Open, i);

    for (guint column = open->range.first_column + (open->range.first_row == row->number);
         column < MIN (open->range.end_column, self->end_column); column++) {
      if (row->text->size + open->value.size > max_size)
        return FALSE;
      gst_row_sheet_row_set (row, column, open->value);
    }
  }
  return TRUE;
}

gboolean
gst_row_merge_filler_reaches (const GstRowMergeFiller *self, guint number)
{
  return number < self->end_row;
}
