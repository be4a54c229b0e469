/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What each kind of aggregate does, for aggregates.c. */
#pragma once

#include "expr/evaluation.h"
#include "ops/group/aggregates.h"
#include "ops/group/distinct-file.h"

typedef struct _GstRowAggregateClass GstRowAggregateClass;

/* An aggregate of the list. It never changes. */
typedef struct {
  const GstRowAggregateClass *klass;
  const char *name;
  gsize offset; /* of its part of a state */
  GstRowNotation notation;
  GstRowDistinctFile *file;
} GstRowAggregate;

/* An aggregate's operand, as it is bound. */
typedef struct {
  GstRowEvaluable what;
  guint column;            /* if it is no more than that, or else GST_ROW_NO_COLUMN */
  GstRowColumn described;  /* its name is the column's, or the aggregate's */
  gboolean needs_rounding; /* the exact result goes into a column of floats */
} GstRowOperand;

/* The rows from @first on that @evaluation has started a vector with. */
typedef struct {
  const GstRowBatch *batch;
  guint first;
  GstRowEvaluation *evaluation;
  GstRowScratch *kept; /* for what outlives the vector */
} GstRowVector;

/* An item is what is read of one row. Apart from those of add(), the states are the
 * aggregate's own parts. The rest is as in aggregates.h. */
struct _GstRowAggregateClass {
  gsize state_size, item_size;
  gboolean reads_number;
  /* Fails as an evaluation does. NULL if there is no operand. */
  gboolean (*read) (const GstRowAggregate *self, const GstRowOperand *operand,
      const GstRowVector *vector, gpointer items);
  void (*add) (const GstRowAggregate *self, gconstpointer items, gpointer const *states,
      guint count, GstRowStateHeap *heap);
  void (*merge) (const GstRowAggregate *self, gpointer state, gconstpointer other,
      GstRowStateHeap *heap);
  void (*save) (const GstRowAggregate *self, gconstpointer state, GstRowBlock **out);
  const char *(*merge_saved) (const GstRowAggregate *self, gpointer state,
      const char *saved, GstRowStateHeap *heap);
  /* A native type that it makes is interned. */
  GstRowColumn (*describe) (const GstRowOperand *operand);
  gboolean (*write) (const GstRowAggregate *self, const GstRowOperand *operand,
      gconstpointer state, GstRowScratch *scratch, GstRowCell *cell,
      GCancellable *cancellable, GError **error);
};

extern const GstRowAggregateClass gst_row_count_rows_class, gst_row_count_class,
    gst_row_count_distinct_class, gst_row_sum_class, gst_row_avg_class, gst_row_min_class,
    gst_row_max_class;

static inline gpointer
gst_row_aggregate_get_state (const GstRowAggregate *self, gpointer whole)
{
  return (char *) whole + self->offset;
}

/* The operand's cells without escapes, which last as long as the vector: as they came, or
 * with @by_value in the one spelling that a typed value has. NULL if the vector fails. */
const GstRowCell *gst_row_vector_read_cells (
    const GstRowVector *self, const GstRowOperand *operand, gboolean by_value);

/* A copy that lasts as long as the items. */
static inline GstRowCell
gst_row_vector_keep_cell (const GstRowVector *self, GstRowCell cell)
{
  cell.bytes =
      memcpy (gst_row_scratch_allocate (self->kept, cell.size), cell.bytes, cell.size);
  return cell;
}

/* Null, empty or white space. */
static inline gboolean
gst_row_cell_is_blank (GstRowCell cell)
{
  return cell.size == 0 ||
      (!g_ascii_isgraph (*cell.bytes) && gst_row_cell_trim (cell).size == 0);
}

/* For the classes that count. */
GstRowColumn gst_row_aggregate_describe_count (const GstRowOperand *operand);
GstRowCell gst_row_aggregate_write_count (guint64 count, GstRowScratch *scratch);
