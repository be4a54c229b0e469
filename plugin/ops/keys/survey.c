/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/keys/survey.h"

#include "ops/keys/sampling-stage.h"

/* The values in the samples of the first columns, and in all others. */
#define N_FIRST_COLUMNS 32
#define LARGE_SAMPLE 4096
#define SMALL_SAMPLE 1024

static void
free_sketch (gpointer sketch)
{
  gst_row_value_sample_clear (&((GstRowSketch *) sketch)->sample);
  gst_row_value_sample_clear (&((GstRowSketch *) sketch)->watched);
  g_free (sketch);
}

static void
add_sketch (GstRowSurvey *self, guint n_parts, guint first, guint second)
{
  const guint capacity =
      n_parts == 1 && first < N_FIRST_COLUMNS ? LARGE_SAMPLE : SMALL_SAMPLE;
  GstRowSketch *sketch = g_new (GstRowSketch, 1);

  *sketch = (GstRowSketch){ self, { first, second }, n_parts };
  gst_row_value_sample_init (&sketch->sample, capacity);
  gst_row_value_sample_init (&sketch->watched, 2 * capacity);
  if (self->plan->watched == NULL)
    sketch->watched.limit = 0;
  g_ptr_array_add (self->sketches, sketch);
}

static void
watch (GstRowSurvey *self, const GstRowSurvey *first)
{
  g_autoptr (GPtrArray) samples = g_ptr_array_new ();

  for (guint i = 0; i < first->sketches->len; i++)
    g_ptr_array_add (samples, &((GstRowSketch *) first->sketches->pdata[i])->sample);
  gst_row_sampling_plan_watch (self->plan, samples);
}

GstRowSurvey *
gst_row_survey_new (GstRowSamplingPlan *plan, const GstRowSurvey *first)
{
  GstRowSurvey *self = g_new0 (GstRowSurvey, 1);

  self->plan = plan;
  self->sketches = g_ptr_array_new_with_free_func (free_sketch);
  if (first != NULL)
    watch (self, first);
  for (guint second = 0; second < plan->n_paired; second++)
    for (guint i = 0; i < second; i++)
      add_sketch (self, 2, plan->paired[i], plan->paired[second]);
  return self;
}

void
gst_row_survey_free (GstRowSurvey *self)
{
  g_clear_pointer (&self->schema, gst_row_schema_unref);
  g_clear_pointer (&self->stage, gst_row_owner_unref);
  g_ptr_array_unref (self->sketches);
  gst_row_sampling_plan_unref (self->plan);
  g_free (self);
}

static void
bind (GstRowSurvey *self)
{
  for (guint column =
           self->sketches->len - gst_row_sampling_plan_count_pairs (self->plan);
       column < MIN (self->schema->n_columns, GST_ROW_MAX_SURVEYED_COLUMNS); column++)
    add_sketch (self, 1, column, GST_ROW_NO_COLUMN);
  g_clear_pointer (&self->stage, gst_row_owner_unref);
  self->stage = gst_row_sampling_stage_new (self->plan, self->schema);
}

static void
add_hit (GstRowSketch *sketch, const GstRowSampleHit *hit, const GstRowRecord *record)
{
  const GstRowCell parts[] = { gst_row_record_cell (record, sketch->columns[0]),
    gst_row_record_cell (record, sketch->columns[1]) };

  gst_row_value_sample_add (&sketch->sample,
      (GstRowSampledValue){ hit->digest, hit->digest.hash, hit->count }, parts);
  if (hit->rank != GST_ROW_NOT_WATCHED)
    gst_row_value_sample_add (&sketch->watched,
        (GstRowSampledValue){ hit->digest, hit->rank, hit->count }, parts);
}

void
gst_row_survey_add (GstRowSurvey *self, const GstRowBatch *batch)
{
  GstRowSampleHits *result;
  const GstRowSampleHit *hits;

  if (gst_row_schema_replace (&self->schema, batch->schema))
    bind (self);
  if ((result = gst_row_batch_use_stage (batch, self->stage)) == NULL)
    result = self->stage->run (self->stage, batch, NULL);

  self->n_rows += batch->n_rows;
  hits = (const GstRowSampleHit *) result->hits->data;
  for (gsize i = 0; i < result->hits->size / sizeof *hits; i++)
    add_hit (
        self->sketches->pdata[hits[i].sketch], &hits[i], &batch->records[hits[i].row]);
  for (guint i = 0; i < self->sketches->len; i++) {
    GstRowSketch *sketch = self->sketches->pdata[i];

    sketch->n_keys += result->n_keys[i];
    if (self->plan->is_alone && sketch->sample.has_repeat)
      sketch->sample.limit = 0;
    __atomic_store_n (&self->plan->limits[i], sketch->sample.limit, __ATOMIC_RELAXED);
    if (sketch->n_parts == 1)
      self->clues[sketch->columns[0]] |= result->clues[sketch->columns[0]];
  }
  gst_row_owner_unref (result);
}

static double
estimate_distinct (const GstRowSketch *self)
{
  const double rate = (double) MAX (self->sample.limit, 1) / (double) G_MAXUINT64;
  double count = 0;

  if (!self->sample.has_repeat)
    return (double) self->n_keys;
  for (guint i = 0; i < self->sample.values->len; i++)
    count +=
        gst_row_value_sample_get (&self->sample, i)->digest.hash < GST_ROW_CERTAIN_HASHES
        ? 1
        : 1 / rate;
  return MIN (count, (double) self->n_keys);
}

/* Goes by the numbers up to twice the count of distinct values. */
static double
estimate_density (const GstRowSketch *self)
{
  const guint n_values = self->sample.values->len;
  guint n_small = 0;

  if (self->n_parts > 1 ||
      (self->survey->clues[self->columns[0]] & GST_ROW_CLUE_FRACTION))
    return 0;
  for (guint i = 0; i < n_values; i++) {
    GstRowCell cell = gst_row_value_sample_get_cell (&self->sample, i, 0);
    g_autofree char *text = g_strndup (cell.bytes, cell.size);
    char *end;

    n_small += g_ascii_strtod (text, &end) <= 2 * self->n_distinct && end != text &&
        *end == '\0' && *text != '-';
  }
  return (double) n_small / MAX (n_values, 1);
}

void
gst_row_survey_finish (GstRowSurvey *self)
{
  for (guint i = 0; i < self->sketches->len; i++) {
    GstRowSketch *sketch = self->sketches->pdata[i];

    sketch->n_distinct = estimate_distinct (sketch);
    sketch->density = estimate_density (sketch);
    sketch->is_named_as_key = sketch->n_parts == 1 &&
        gst_row_name_suggests_key (self->schema->columns[sketch->columns[0]].name);
    gst_row_value_sample_finish (&sketch->sample, &sketch->watched);
  }
}
