/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* In place of a hash table's slots: the held rows of each key, in the order of their
 * as-of values or of their ranges' starts. Once it is finished, any number of threads may
 * search it. */
#pragma once

#include "ops/join/held-rows.h"
#include "row/key-table.h"

/* How a side's start (0) and end (1) are compared with the other side's end and start. */
typedef struct {
  gboolean null_is_open[2];
  gboolean is_strict[2];
} GstRowRangeSide;

/* A row's range, which is widened where its keys are not all of its values. */
typedef struct {
  GstRowMeasure start, end;
  gboolean is_rough;
} GstRowRange;

/* The range of one of the latest rows of @keyer. */
GstRowRange gst_row_range_read (
    const GstRowRangeSide *side, const GstRowKeyer *keyer, guint row);

typedef struct {
  guint64 value[2]; /* a GstRowMeasure, without its alignment */
  guintptr entry;   /* the lowest bit says that its range is rough */
} GstRowItem;

typedef struct {
  GstRowIndexEntry *first; /* its next is itself only if no other row has the key */
  guint32 start, end;      /* in the items */
} GstRowItemGroup;

#define GST_ROW_FANOUT_BITS 3
#define GST_ROW_MAX_LEVELS 12

typedef struct {
  GstRowKeyTable keys;
  GArray *groups; /* by the number of the key */
  GArray *items;  /* by key, value and input order */
  gboolean has_ranges;
  /* For ranges: each item's end, and on each further level the greatest of eight before.
   */
  GstRowMeasure *ends[GST_ROW_MAX_LEVELS];
  guint n_levels;

  /*< private >*/
  GstRowRangeSide side;
  GArray *item_groups; /* until it is finished, as is the next */
  GArray *row_ends;
} GstRowOrderedIndex;

/* @ranges is NULL for an as-of join. */
GstRowOrderedIndex *gst_row_ordered_index_new (const GstRowRangeSide *ranges);
void gst_row_ordered_index_free (GstRowOrderedIndex *self);

/* Adds and numbers the @rows that @keyer has just read. */
void gst_row_ordered_index_add (GstRowOrderedIndex *self, const GstRowHeldRows *rows,
    const GstRowKeyer *keyer, guint32 first_number);

guint64 gst_row_ordered_index_measure (const GstRowOrderedIndex *self);

gboolean gst_row_ordered_index_finish (
    GstRowOrderedIndex *self, GCancellable *cancellable, GError **error);

static inline GstRowMeasure
gst_row_item_value (const GstRowItem *self)
{
  return (GstRowMeasure) self->value[0] << 64 | self->value[1];
}

static inline const GstRowIndexEntry *
gst_row_item_entry (const GstRowItem *self)
{
  return (const GstRowIndexEntry *) (self->entry & ~(guintptr) 1);
}
