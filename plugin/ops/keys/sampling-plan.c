/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/keys/sampling-plan.h"

#define MIN_FREQUENT_ROWS 4
#define FILTER_BITS_PER_SLOT 8

gboolean
gst_row_name_suggests_key (const char *name)
{
  return g_regex_match_simple (
      "(?i)(id|ident|key|code|no|nr|number|ref|sku)\\W*$", name, G_REGEX_RAW, 0);
}

static int
compare_hashes (gconstpointer a, gconstpointer b)
{
  const guint64 first = *(const guint64 *) a, second = *(const guint64 *) b;

  return (first > second) - (first < second);
}

/* Returns how many rows have a key in the column. @counts has the rows of each frequent
 * hash. */
static guint
read_head_column (GstRowSamplingPlan *self, const GstRowBatch *head, guint column,
    guint *clues, guint16 *counts)
{
  g_autoptr (GstRowBlock) scratch = gst_row_block_new (0);
  guint64 hashes[GST_ROW_HEAD_ROWS];
  guint n_keys = 0, run = 0;

  for (guint row = 0; row < head->n_rows; row++) {
    GstRowCell cell = gst_row_batch_cell (head, row, column);

    if (!gst_row_column_lacks_key (&head->schema->columns[column], cell))
      hashes[n_keys++] = gst_row_cell_digest (cell, clues, &scratch).hash;
  }
  qsort (hashes, n_keys, sizeof *hashes, compare_hashes);
  for (guint i = 0; i < n_keys; i++) {
    const guint slot = hashes[i] % GST_ROW_N_FREQUENT_SLOTS;

    run = i > 0 && hashes[i] == hashes[i - 1] ? run + 1 : 1;
    /* The outcome must not depend on which head comes first. */
    if (run >= MIN_FREQUENT_ROWS &&
        (run > counts[slot] ||
            (run == counts[slot] && hashes[i] < self->frequent[slot]))) {
      counts[slot] = run;
      self->frequent[slot] = hashes[i];
    }
  }
  return n_keys;
}

static gboolean
has_column (const GstRowBatch *head, const char *name)
{
  guint column = GST_ROW_NO_COLUMN;

  if (head != NULL)
    gst_row_schema_try_resolve (head->schema, name, "", &column, NULL);
  return column != GST_ROW_NO_COLUMN;
}

/* How likely a column is to be a part of a key; above 0. */
static guint
rate_as_part (
    const char *name, guint clues, gboolean is_full, const GstRowBatch *other_head)
{
  return 1 + 4 * is_full + 4 * !(clues & (GST_ROW_CLUE_FRACTION | GST_ROW_CLUE_LONG)) +
      3 * has_column (other_head, name) +
      2 * (gst_row_name_suggests_key (name) || !(clues & GST_ROW_CLUE_NO_DATE));
}

static void
choose_paired (GstRowSamplingPlan *self, const guint *ratings, guint n_columns)
{
  for (guint i = 0; i < n_columns; i++) {
    guint n_better = 0;

    for (guint j = 0; j < n_columns; j++)
      n_better += ratings[j] > ratings[i] || (ratings[j] == ratings[i] && j < i);
    if (ratings[i] > 0 && n_better < GST_ROW_MAX_PAIRED_COLUMNS)
      self->paired[self->n_paired++] = i;
  }
}

static guint
count_columns (const GstRowBatch *head)
{
  return head != NULL ? MIN (head->schema->n_columns, GST_ROW_MAX_SURVEYED_COLUMNS) : 0;
}

GstRowSamplingPlan *
gst_row_sampling_plan_new (const GstRowBatch *head, const GstRowBatch *other_head)
{
  GstRowSamplingPlan *self = g_atomic_rc_box_new0 (GstRowSamplingPlan);
  guint16 counts[GST_ROW_N_FREQUENT_SLOTS] = { 0 };
  guint ratings[GST_ROW_MAX_SURVEYED_COLUMNS] = { 0 };

  for (guint i = 0; i < count_columns (head); i++) {
    guint n_keys = read_head_column (self, head, i, &self->head_clues[i], counts);

    if (n_keys > 0)
      ratings[i] = rate_as_part (head->schema->columns[i].name, self->head_clues[i],
          n_keys >= head->n_rows - head->n_rows / 10, other_head);
  }
  for (guint i = 0; i < count_columns (other_head); i++)
    read_head_column (self, other_head, i, &(guint){ 0 }, counts);
  self->is_alone = other_head == NULL;
  choose_paired (self, ratings, count_columns (head));
  for (guint i = 0; i < GST_ROW_MAX_SKETCHES; i++)
    self->limits[i] = GST_ROW_SAMPLE_IS_WHOLE;
  self->filter = g_malloc0 (1);
  return self;
}

static void
clear (gpointer data)
{
  GstRowSamplingPlan *self = data;

  g_free (self->watched);
  g_free (self->ranks);
  g_free (self->filter);
}

void
gst_row_sampling_plan_unref (GstRowSamplingPlan *self)
{
  g_atomic_rc_box_release_full (self, clear);
}

static gsize
find_slot (const GstRowSamplingPlan *self, guint64 hash)
{
  gsize slot = hash & (self->n_slots - 1);

  while (self->ranks[slot] != 0 && self->watched[slot] != hash)
    slot = (slot + 1) & (self->n_slots - 1);
  return slot;
}

static void
watch_sample (GstRowSamplingPlan *self, const GstRowValueSample *sample)
{
  for (guint rank = 0; rank < sample->values->len; rank++) {
    const guint64 hash = gst_row_value_sample_get (sample, rank)->digest.hash;
    const gsize slot = find_slot (self, hash);

    self->watched[slot] = hash;
    if (self->ranks[slot] == 0 || self->ranks[slot] > rank)
      self->ranks[slot] = rank + 1;
    self->filter[(hash & self->filter_mask) / 8] |= 1 << hash % 8;
  }
}

void
gst_row_sampling_plan_watch (GstRowSamplingPlan *self, const GPtrArray *samples)
{
  gsize count = 0;

  for (guint i = 0; i < samples->len; i++)
    count += ((const GstRowValueSample *) samples->pdata[i])->values->len;
  self->n_slots = (gsize) 1 << g_bit_storage (count + count / 2);
  self->watched = g_new0 (guint64, self->n_slots);
  self->ranks = g_new0 (guint16, self->n_slots);
  self->filter_mask = self->n_slots * FILTER_BITS_PER_SLOT - 1;
  g_free (self->filter);
  self->filter = g_malloc0 (self->filter_mask / 8 + 1);
  for (guint i = 0; i < samples->len; i++)
    watch_sample (self, samples->pdata[i]);
}

guint32
gst_row_sampling_plan_find_rank (const GstRowSamplingPlan *self, guint64 hash)
{
  const guint rank = gst_row_sampling_plan_may_watch (self, hash)
      ? self->ranks[find_slot (self, hash)]
      : 0;

  return rank > 0 ? rank - 1 : GST_ROW_NOT_WATCHED;
}
