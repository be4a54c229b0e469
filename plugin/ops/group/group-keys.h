/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The keys by which rows are grouped, and the check that a sorted input ascends by them.
 */
#pragma once

#include "ops/group/group.h"
#include "row/key-order.h"

typedef struct {
  GstRowKeyer *keyer;
  GstRowSchema *schema; /* of the latest batch, or NULL */
  gboolean is_whole_row;

  /*< private >*/
  char *key_type; /* or NULL */
  gboolean is_sorted;
  gboolean may_grow; /* the key may get more parts */
  GstRowKeyOrder order;
  /* The first row of the latest group in a sorted input. */
  gboolean has_group;
  GstRowRecord record;
  GstRowKey key;
  GstRowBlock *kept; /* has those two once their batch is gone */
  gboolean is_kept;
} GstRowGroupKeys;

/* With NULL for @names, all columns are the key. */
gboolean gst_row_group_keys_init (GstRowGroupKeys *self, const char *const *names,
    const GstRowGroupOptions *options, GstRowWarnings warnings, GError **error);
/* Does nothing to all zeros. */
void gst_row_group_keys_clear (GstRowGroupKeys *self);

/* As gst_row_keyer_read(). The keyer may be another afterwards. */
gboolean gst_row_group_keys_read (
    GstRowGroupKeys *self, const GstRowBatch *batch, GError **error);

/* Takes the next key of a sorted input. Returns 0 if it is that of the latest group, a
 * negative number if it starts another, and a positive one if it is out of order. */
static inline int
gst_row_group_keys_follow (
    GstRowGroupKeys *self, const GstRowRecord *record, const GstRowKey *key)
{
  int order = -1;

  if (G_LIKELY (self->has_group))
    order = gst_row_key_order_follow (&self->order, &self->key, key);
  else
    gst_row_key_order_start (&self->order, key);
  if (order < 0) {
    self->has_group = TRUE;
    self->is_kept = FALSE;
    self->record = *record;
    self->key = *key;
  }
  return order;
}

/* Sets the error for a row that is out of order. Returns FALSE. */
gboolean gst_row_group_keys_fail_on_disorder (
    const GstRowGroupKeys *self, const GstRowBatch *batch, guint row, GError **error);

/* After following a batch's keys, while they last. */
void gst_row_group_keys_leave_batch (GstRowGroupKeys *self);
