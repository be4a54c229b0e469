/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Why a join may have matched nothing, or less than was meant. */
#pragma once

#include "ops/join/joiner.h"

/* At a join's end: warns if nothing matched, or if some keys nearly did. */
void gst_row_no_match_warn (const GstRowJoiner *joiner);

/* The warning for keys that nearly matched, given the @differences in each part. */
GError *gst_row_no_match_explain_some (const GstRowKeyer *keyer,
    const GstRowKeyDifferences *differences, const char *examples);

/* The warning that nothing matched, with each side's first keys and what their spelling
 * suggests. */
typedef struct {
  GStrv samples[2]; /* cells of each side's first keys */
  const GstRowKeyOptions *options;
  const GstRowKeyType *types;
  guint n_keys;
  gboolean has_condition;
  const GstRowScale *scales[2]; /* of an as-of join, or NULL */
} GstRowNoMatch;

GError *gst_row_no_match_explain_samples (const GstRowNoMatch *join);
