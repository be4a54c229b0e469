/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The table of the index by ranges: items in the order of their starts, with the greatest
 * end of every eight above them, so that a search steps over ranges that end too early.
 * An item's flag says that its range is rough. */
#pragma once

#include "ops/join/index/ordered-items.h"

#define GST_ROW_FANOUT_BITS 3
#define GST_ROW_FANOUT (1 << GST_ROW_FANOUT_BITS)
#define GST_ROW_MAX_LEVELS 12

/* A row's range. It is rough, and widened, where its keys are not all of its values. */
typedef struct {
  GstRowMeasure start, end;
  gboolean is_rough;
} GstRowRange;

/* What lets a search choose from a block of ranges without a look at each. */
typedef struct {
  GstRowMeasure least_end;
  guint32 item; /* that match prefers */
  guint32 rank; /* of that item */
} GstRowChoice;

/* The choice of a block whose items match=once has all taken. */
#define GST_ROW_NO_CHOICE ((GstRowChoice){ GST_ROW_MEASURE_MAX, .rank = G_MAXUINT32 })

typedef struct {
  GstRowOrderedItems order;
  GstRowRangeSide side;
  GstRowMatch match;
  guint n_levels;
  /* Each item's end, and on each further level the greatest of eight before. The levels
   * follow each other in memory, and a last pointer is their end. */
  GstRowMeasure *ends[GST_ROW_MAX_LEVELS + 1];
  GstRowMeasure *reaches; /* the greatest end in the group, up to each item */
  GstRowChoice *choices[GST_ROW_MAX_LEVELS]; /* for match: the same levels */

  /*< private >*/
  GstRowBlock *tree;
  GArray *row_ends; /* until it is finished */
} GstRowRangeTable;

#define GST_ROW_RANGE_SIZE (4 * sizeof (GstRowMeasure) + sizeof (GstRowChoice))

GstRowRange gst_row_range_read (
    const GstRowRangeSide *side, const GstRowKeys *keys, guint row);

/* From 1, the lowest first, as match prefers the held rows. */
static inline guint32
gst_row_range_rank (GstRowMatch match, guint32 number)
{
  return match == GST_ROW_MATCH_LAST ? G_MAXUINT32 - 1 - number : number + 1;
}

/* For match=once: sets @choices to the levels of a join's own copy of the table's, which
 * is kept in *@state and made at the first call. */
void gst_row_range_table_get_free_choices (
    const GstRowRangeTable *self, GstRowBlock **state, GstRowChoice **choices);

/* Takes @item out of such @choices. */
void gst_row_range_table_take (
    const GstRowRangeTable *self, GstRowChoice *const *choices, gsize item);

/* As the members of GstRowIndexKind. */
gpointer gst_row_range_table_new (const GstRowSearch *search);
void gst_row_range_table_add (gpointer table, const GstRowHeldRows *rows,
    const GstRowKeys *keys, guint32 first_number);
guint64 gst_row_range_table_measure (gconstpointer table);
gboolean gst_row_range_table_finish (
    GstRowIndex *index, GCancellable *cancellable, GError **error);
void gst_row_range_table_free (gpointer table);
