/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the indexes by order share: the held rows of each key, in the order of one value
 * each, such as an as-of value or a range's start. */
#pragma once

#include "ops/join/index/index.h"
#include "spill/radix-sort.h"

/* Its digits are a GstRowMeasure. The lowest bit of its row's address is a flag for the
 * kind of index. */
typedef GstRowSortEntry GstRowItem;

typedef struct {
  guint32 number;     /* of its first row */
  guint32 start, end; /* in the items */
} GstRowItemGroup;

/* The most that a row takes, which is when it has a key to itself. */
#define GST_ROW_ITEM_SIZE \
  (2 * sizeof (GstRowItem) + sizeof (GstRowItemGroup) + sizeof (GstRowKey) + \
      4 * sizeof (guint32))

/* So many rows are searched for in step, and each step's item is prefetched. */
#define GST_ROW_SEARCHES_IN_STEP 32

typedef struct {
  GstRowItem *items; /* by key, value and input order */
  guint n_items;
  GArray *groups; /* by the number of the key */

  /*< private >*/
  GstRowKeyTable keys;
  GArray *added;        /* the items */
  GArray *item_groups;  /* until it is finished */
  GstRowBlock *samples; /* every eighth item's value, which a search keeps in the cache */
} GstRowOrderedItems;

void gst_row_ordered_items_init (GstRowOrderedItems *self);
void gst_row_ordered_items_clear (GstRowOrderedItems *self);

/* Makes room for so many calls of the next. */
void gst_row_ordered_items_reserve (GstRowOrderedItems *self, guint n_more);

/* Adds a numbered @entry, unless it is no one's candidate. */
void gst_row_ordered_items_add (GstRowOrderedItems *self, const GstRowIndexEntry *entry,
    const GstRowKey *key, GstRowMeasure value, gboolean flag);

guint64 gst_row_ordered_items_measure (const GstRowOrderedItems *self);

gboolean gst_row_ordered_items_finish (
    GstRowOrderedItems *self, GCancellable *cancellable, GError **error);

/* A lookup without a candidate, which resumes from its key's GstRowItemGroup, or NULL. */
GstRowLookup gst_row_ordered_items_find_key (
    const GstRowOrderedItems *self, const GstRowKey *key);

/* Sets the position of each of such @lookups to the first item of its group that is
 * greater than its limit. */
void gst_row_ordered_items_find_positions (const GstRowOrderedItems *self,
    GstRowLookup *lookups, const GstRowMeasure *limits, guint count);

static inline GstRowMeasure
gst_row_item_value (const GstRowItem *self)
{
  return (GstRowMeasure) self->digits[0] << 64 | self->digits[1];
}

static inline gboolean
gst_row_item_has_flag (const GstRowItem *self)
{
  return (guintptr) self->row & 1;
}

static inline const GstRowIndexEntry *
gst_row_item_entry (const GstRowItem *self)
{
  return (const GstRowIndexEntry *) ((const char *) self->row -
      gst_row_item_has_flag (self) - G_STRUCT_OFFSET (GstRowIndexEntry, row));
}
