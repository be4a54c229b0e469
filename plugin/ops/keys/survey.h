/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What one pass over an input shows: a sketch of each column, and of some pairs. */
#pragma once

#include "ops/keys/sampling-plan.h"
#include "row/stage.h"

typedef struct _GstRowSurvey GstRowSurvey;

typedef struct {
  const GstRowSurvey *survey;
  guint columns[GST_ROW_MAX_KEY_PARTS];
  guint n_parts;
  guint64 n_keys; /* the rows whose key is not missing */

  /* By hash. Once finished, it also has the watched values, past its limit. */
  GstRowValueSample sample;
  GstRowValueSample watched; /* by rank. Once finished, only its limit is left. */

  /* Once finished, and roughly. */
  double n_distinct;
  double density; /* the share of the small whole numbers that a column has */
  gboolean is_named_as_key;
} GstRowSketch;

struct _GstRowSurvey {
  GstRowSchema *schema; /* NULL if the input had none */
  guint64 n_rows;
  GPtrArray *sketches;
  guint clues[GST_ROW_MAX_SURVEYED_COLUMNS];
  GstRowSamplingPlan *plan;

  /*< private >*/
  GstRowStage *stage;
};

/* Takes @plan. @first is the finished survey of the other input, or NULL. */
GstRowSurvey *gst_row_survey_new (GstRowSamplingPlan *plan, const GstRowSurvey *first);
void gst_row_survey_free (GstRowSurvey *self);

/* @batch is flat. */
void gst_row_survey_add (GstRowSurvey *self, const GstRowBatch *batch);
void gst_row_survey_finish (GstRowSurvey *self);

/* The sketch of one of the columns of @self alone. */
static inline const GstRowSketch *
gst_row_sketch_get_part (const GstRowSketch *self, guint part)
{
  return self->survey->sketches
      ->pdata[gst_row_sampling_plan_count_pairs (self->survey->plan) +
          self->columns[part]];
}
