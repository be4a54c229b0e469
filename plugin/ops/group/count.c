/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* count(*) and count(x). The state is a guint64, and an item is 1 or 0. */
#include "ops/group/aggregate-class.h"

static gboolean
read_cells (const GstRowAggregate *self, const GstRowOperand *operand,
    const GstRowVector *vector, gpointer items)
{
  const GstRowCell *cells = gst_row_vector_read_cells (vector, operand, FALSE);

  for (guint i = 0; cells != NULL && i < vector->evaluation->count; i++)
    ((guint8 *) items)[i] = !gst_row_cell_is_blank (cells[i]);
  return cells != NULL;
}

static void
add_rows (const GstRowAggregate *self, gconstpointer items, gpointer const *states,
    guint count, GstRowStateHeap *heap)
{
  for (guint i = 0; i < count; i++)
    ++*(guint64 *) gst_row_aggregate_get_state (self, states[i]);
}

static void
add_cells (const GstRowAggregate *self, gconstpointer items, gpointer const *states,
    guint count, GstRowStateHeap *heap)
{
  for (guint i = 0; i < count; i++)
    *(guint64 *) gst_row_aggregate_get_state (self, states[i]) +=
        ((const guint8 *) items)[i];
}

static void
merge (const GstRowAggregate *self, gpointer state, gconstpointer other,
    GstRowStateHeap *heap)
{
  *(guint64 *) state += *(const guint64 *) other;
}

static void
save (const GstRowAggregate *self, gconstpointer state, GstRowBlock **out)
{
  gst_row_block_append (out, state, sizeof (guint64));
}

static const char *
merge_saved (
    const GstRowAggregate *self, gpointer state, const char *saved, GstRowStateHeap *heap)
{
  guint64 count;

  memcpy (&count, saved, sizeof count);
  *(guint64 *) state += count;
  return saved + sizeof count;
}

GstRowColumn
gst_row_aggregate_describe_count (const GstRowOperand *operand)
{
  return (GstRowColumn){ .type = GST_ROW_COLUMN_TYPE_INTEGER };
}

GstRowCell
gst_row_aggregate_write_count (guint64 count, GstRowScratch *scratch)
{
  return gst_row_value_write (
      &(GstRowValue){ .fixed = { count } }, GST_ROW_NODE_TYPE_NUMBER, scratch);
}

static gboolean
write_count (const GstRowAggregate *self, const GstRowOperand *operand,
    gconstpointer state, GstRowScratch *scratch, GstRowCell *cell,
    GCancellable *cancellable, GError **error)
{
  *cell = gst_row_aggregate_write_count (*(const guint64 *) state, scratch);
  return TRUE;
}

const GstRowAggregateClass gst_row_count_rows_class = { sizeof (guint64), 0, FALSE, NULL,
  add_rows, merge, save, merge_saved, gst_row_aggregate_describe_count, write_count };

const GstRowAggregateClass gst_row_count_class = { sizeof (guint64), 1, FALSE, read_cells,
  add_cells, merge, save, merge_saved, gst_row_aggregate_describe_count, write_count };
