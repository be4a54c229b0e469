/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The totals of one batch's groups, which a stage makes on the pool where it can. */
#pragma once

#include "ops/group/aggregates.h"
#include "ops/group/group-keys.h"

/* A GstRowOwner that points into its batch. The groups are in the order of their first
 * rows. In a sorted input, each is a run of equal keys. */
typedef struct {
  GstRowOwner owner;
  guint n_rows;
  guint n_groups;
  GstRowKey *keys;
  guint32 *first_rows;
  char *states;
  /* Flat, with the batch's rows as far as the keyer reads them. */
  GstRowBatch *key_rows;

  /*< private >*/
  GstRowStateHeap heap;
  gpointer staged_keys;
} GstRowSubtotals;

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstRowSubtotals, gst_row_owner_unref)

typedef struct _GstRowSubtotaler GstRowSubtotaler;

/* Takes @aggregates. @keys outlives it. */
GstRowSubtotaler *gst_row_subtotaler_new (
    GstRowAggregates *aggregates, GstRowGroupKeys *keys, gboolean is_sorted);
void gst_row_subtotaler_free (GstRowSubtotaler *self);

/* For a batch that has an origin, and may have a view. The result lasts until the next
 * call. At a bad row it sets @error, and gives those of the rows before it, or NULL. */
GstRowSubtotals *gst_row_subtotaler_read (
    GstRowSubtotaler *self, const GstRowBatch *batch, GError **error);

/* For an error: has a row of @key_rows tell the place of that row of @batch. */
void gst_row_key_rows_place (GstRowBatch *key_rows, const GstRowBatch *batch, guint row);
