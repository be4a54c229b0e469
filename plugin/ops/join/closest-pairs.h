/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Pairs the rows of one key for match=once with an as-of column. The result is that of
 * going through all pairs by distance, then by left row and then by right row, and taking
 * each whose rows are both free. */
#pragma once

#include "ops/join/asof.h"

#define GST_ROW_NO_POINT G_MAXUINT32

typedef struct {
  GstRowMeasure value;  /* is overwritten */
  guint32 number;       /* ascends with the rows of the input */
  guint32 partner;      /* the result: a place among the other's points, or none */
  gboolean is_untested; /* the pair with that partner */

  /*< private >*/
  guint32 chooser;   /* the point before it in the chain */
  guint32 run_start; /* the first place with its value */
  guint32
      skips[2]; /* once it is not free: how many places down, and up, are not either */
} GstRowPoint;

typedef enum {
  GST_ROW_PAIR_IS_REJECTED,
  GST_ROW_PAIR_PASSES,
  GST_ROW_PAIR_IS_UNTESTED, /* for an error; it is paired as if it had passed */
} GstRowPairVerdict;

typedef struct {
  const GstRowAsof *asof;
  GstRowPoint *points[2]; /* by value and then by number, with all else zero */
  guint32 counts[2];
  /* The condition, or NULL. It gets the numbers of a left and a right point. */
  GstRowPairVerdict (*test) (gpointer data, const guint32 numbers[2]);
  gpointer data;
  GCancellable *cancellable;
} GstRowClosestPairs;

/* Sets the partner of each left point. Fails only if it is cancelled. */
gboolean gst_row_closest_pairs_find (const GstRowClosestPairs *group, GError **error);
