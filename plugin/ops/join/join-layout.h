/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* All that it takes to make a batch of a join's output, on any thread. */
#pragma once

#include "row/stage.h"

/* Beside the two sides, as an index into the indicators. A pair's score is added to it.
 */
#define GST_ROW_INDICATE_BOTH 2

/* A GstRowOwner that does not change. */
typedef struct {
  GstRowOwner owner;
  GstRowView *view;
  GstRowBatch *indicators; /* or NULL */
  GstRowStageList *stages; /* of the consumer */
  gboolean gives_pairs;
  gboolean gives_matched[2], gives_unmatched[2];
} GstRowJoinLayout;
