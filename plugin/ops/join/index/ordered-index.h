/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* In place of a hash table's slots: the held rows of each key, in the order of their
 * as-of values or of their ranges' starts. Once it is finished, any number of threads may
 * search it. */
#pragma once

#include "ops/join/index/held-rows.h"
#include "ops/join/join-options.h"
#include "row/key-table.h"
#include "spill/radix-sort.h"

/* How a side's start (0) and end (1) are compared with the other side's end and start. */
typedef struct {
  gboolean null_is_open[2];
  gboolean is_strict[2];
  gboolean is_point; /* the first companion reads both */
} GstRowRangeSide;

/* A row's range, which is widened where its keys are not all of its values. */
typedef struct {
  GstRowMeasure start, end;
  gboolean is_rough;
} GstRowRange;

/* The range of one of the latest rows of @keyer. */
void gst_row_range_read (
    GstRowRange *self, const GstRowRangeSide *side, const GstRowKeys *keys, guint row);

/* Its digits are a GstRowMeasure. The lowest bit of its row's address says that its range
 * is rough. */
typedef GstRowSortEntry GstRowItem;

typedef struct {
  GstRowIndexEntry *first; /* its next is itself only if no other row has the key */
  guint32 start, end;      /* in the items */
} GstRowItemGroup;

#define GST_ROW_FANOUT_BITS 3
#define GST_ROW_MAX_LEVELS 12

/* What lets a search choose from a block of ranges without a look at each. */
typedef struct {
  GstRowMeasure least_end;
  guint32 item; /* that match prefers */
  guint32 rank; /* of that item: the lowest is preferred */
} GstRowChoice;

typedef struct {
  GstRowKeyTable keys;
  GArray *groups;    /* by the number of the key */
  GstRowItem *items; /* by key, value and input order */
  guint n_items;
  GstRowBlock
      *samples; /* the value of every eighth item, which a search can keep in the cache */
  gboolean has_ranges;
  /* For ranges: each item's end, and on each further level the greatest of eight before.
   */
  GstRowMeasure *ends[GST_ROW_MAX_LEVELS];
  GstRowMeasure *reaches; /* the greatest end in the group, up to each item */
  guint n_levels;
  /* For match, unless a range is rough: the same levels. */
  GstRowChoice *choices[GST_ROW_MAX_LEVELS];

  /*< private >*/
  GstRowRangeSide side;
  GstRowMatch match;   /* all, once a range is rough */
  GArray *added;       /* the items */
  GstRowBlock *tree;   /* holds what is searched for ranges, on huge pages */
  GArray *item_groups; /* until it is finished, as is the next */
  GArray *row_ends;
} GstRowOrderedIndex;

/* @ranges is NULL for an as-of join. */
GstRowOrderedIndex *gst_row_ordered_index_new (
    const GstRowRangeSide *ranges, GstRowMatch match);
void gst_row_ordered_index_free (GstRowOrderedIndex *self);

/* Adds and numbers the @rows that @keyer has just read. */
void gst_row_ordered_index_add (GstRowOrderedIndex *self, const GstRowHeldRows *rows,
    const GstRowKeys *keys, guint32 first_number);

guint64 gst_row_ordered_index_measure (const GstRowOrderedIndex *self);

gboolean gst_row_ordered_index_finish (
    GstRowOrderedIndex *self, GCancellable *cancellable, GError **error);

static inline GstRowMeasure
gst_row_item_value (const GstRowItem *self)
{
  return (GstRowMeasure) self->digits[0] << 64 | self->digits[1];
}

static inline gboolean
gst_row_item_is_rough (const GstRowItem *self)
{
  return (guintptr) self->row & 1;
}

static inline const GstRowIndexEntry *
gst_row_item_entry (const GstRowItem *self)
{
  return (const GstRowIndexEntry *) ((const char *) self->row -
      gst_row_item_is_rough (self) - G_STRUCT_OFFSET (GstRowIndexEntry, row));
}
