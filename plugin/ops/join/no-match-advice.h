/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Why a join may have matched nothing. */
#pragma once

#include "ops/join/joiner.h"

/* The warning, with each side's first keys and what their spelling suggests. */
GError *gst_row_no_match_explain (const GstRowJoiner *joiner);

/* The same for a join without a joiner. */
typedef struct {
  GStrv samples[2]; /* cells of each side's first keys */
  const GstRowKeyOptions *options;
  const GstRowKeyType *types;
  guint n_keys;
  gboolean has_condition;
  const GstRowScale *scales[2]; /* of an as-of join, or NULL */
} GstRowNoMatch;

GError *gst_row_no_match_explain_samples (const GstRowNoMatch *join);
