/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The stage that finds the values of a batch that may belong in a sample. A sketch is
 * about one column or two; those of the plan's pairs are numbered first. */
#pragma once

#include "ops/keys/sampling-plan.h"
#include "row/stage.h"

typedef struct {
  GstRowDigest digest;
  guint32 sketch;
  guint32 row; /* the first that has it */
  guint32 count;
  guint32 rank; /* if it is watched */
} GstRowSampleHit;

typedef struct {
  GstRowOwner owner;
  GstRowBlock *hits; /* of GstRowSampleHit; a sketch's are in the order of their rows */
  guint n_keys[GST_ROW_MAX_SKETCHES]; /* the rows whose key is not missing */
  guint clues[GST_ROW_MAX_SURVEYED_COLUMNS];
} GstRowSampleHits;

/* Its results are GstRowSampleHits. */
GstRowStage *gst_row_sampling_stage_new (GstRowSamplingPlan *plan, GstRowSchema *schema);
