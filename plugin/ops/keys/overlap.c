/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/keys/overlap.h"

#include "row/batch-builder.h"
#include "row/keyer.h"
#include "value/time-zone.h"

/* Measuring */

typedef struct {
  const GstRowValueSample *sample;
  const GstRowKey *keys; /* for each value; NULL to go by hashes */
  guint start, end;      /* the values that have the hash at hand */
  guint64 bound;         /* below this hash, it is known whether a value has a partner */

  /* Rows of the values below the bound: those of the certain hashes, and the others. */
  guint64 n_rows[2], n_matched[2];
  guint64 n_all_matched;
  gboolean has_repeat;
} Tally;

static guint64
get_hash (const GstRowValueSample *sample, guint64 index)
{
  return index < sample->values->len
      ? gst_row_value_sample_get (sample, index)->digest.hash
      : GST_ROW_SAMPLE_IS_WHOLE;
}

static gboolean
has_key (const Tally *self, guint end, const GstRowKey *key)
{
  for (guint i = self->start; i < end; i++)
    if (!self->keys[i].is_skipped && gst_row_key_equal (&self->keys[i], key))
      return TRUE;
  return FALSE;
}

/* Returns how many of the values at hand have a partner. */
static guint
tally_values (Tally *self, const Tally *other, guint64 hash)
{
  const guint stratum = hash >= GST_ROW_CERTAIN_HASHES;
  guint n_common = 0;

  for (guint i = self->start; i < self->end; i++) {
    const guint64 count = gst_row_value_sample_get (self->sample, i)->count;
    gboolean is_matched = other->start < other->end;

    if (self->keys != NULL) {
      is_matched =
          !self->keys[i].is_skipped && has_key (other, other->end, &self->keys[i]);
      self->has_repeat |= has_key (self, i, &self->keys[i]);
    }
    n_common += is_matched;
    self->n_all_matched += is_matched * count;
    if (hash < self->bound) {
      self->n_rows[stratum] += count;
      self->n_matched[stratum] += is_matched * count;
    }
  }
  return n_common;
}

static double
estimate_matched (const Tally *self, guint64 n_keys)
{
  const guint stratum = self->n_rows[1] > 0;

  return (double) self->n_matched[0] +
      (double) (n_keys - self->n_rows[0]) * (double) self->n_matched[stratum] /
      (double) MAX (self->n_rows[stratum], 1);
}

static void
measure (GstRowKeyCandidate *self, const GstRowKey *const keys[2])
{
  Tally tallies[2];

  for (guint side = 0; side < 2; side++) {
    const GstRowSketch *own = self->sketches[side], *other = self->sketches[!side];
    guint64 known =
        MAX (other->sample.limit, get_hash (&own->sample, other->watched.limit));

    tallies[side] = (Tally){ &own->sample, keys[side],
      .bound = MIN (own->sample.limit, known), .has_repeat = own->sample.has_repeat };
  }
  self->is_exact = MAX (tallies[0].bound, tallies[1].bound) == GST_ROW_SAMPLE_IS_WHOLE;
  self->n_common = 0;
  for (;;) {
    const guint64 hash = MIN (get_hash (tallies[0].sample, tallies[0].end),
        get_hash (tallies[1].sample, tallies[1].end));
    guint n_common;

    if (hash == GST_ROW_SAMPLE_IS_WHOLE)
      break;
    for (Tally *tally = tallies; tally < tallies + 2; tally++)
      for (tally->start = tally->end; get_hash (tally->sample, tally->end) == hash;)
        tally->end++;
    n_common = tally_values (&tallies[0], &tallies[1], hash);
    tally_values (&tallies[1], &tallies[0], hash);
    self->n_common += n_common;
  }
  for (guint side = 0; side < 2; side++) {
    const GstRowSketch *own = self->sketches[side];

    self->has_repeat[side] = tallies[side].has_repeat;
    self->shares[side] =
        (self->is_exact ? (double) tallies[side].n_all_matched
                        : estimate_matched (&tallies[side], own->n_keys)) /
        (double) MAX (own->survey->n_rows, 1);
  }
}

void
gst_row_key_candidate_screen (GstRowKeyCandidate *self)
{
  measure (self, (const GstRowKey *[]){ NULL, NULL });
}

/* Trying settings */

typedef struct {
  GstRowKeyCandidate *best;
  guint n_parts;
  GstRowBatch *batches[2]; /* a row for each sampled value */
  double best_worth;
  guint best_n_flags;
} Search;

static const char *const part_names[][GST_ROW_MAX_KEY_PARTS + 1] = { { "a" },
  { "a", "b" } };

static GstRowBatch *
make_batch (const GstRowKeyCandidate *self, GstRowSide side)
{
  const GstRowSketch *sketch = self->sketches[side];
  g_autoptr (GstRowSchema) schema = gst_row_schema_new (FALSE);
  g_autoptr (GstRowBuilder) builder = gst_row_builder_new ();

  for (guint part = 0; part < sketch->n_parts; part++) {
    GstRowColumn column = *gst_row_key_candidate_get_column (self, side, part);

    column.name = part == 0 ? "a" : "b";
    column.evidence = NULL;
    gst_row_schema_add (schema, column, NULL);
  }
  for (guint i = 0; i < sketch->sample.values->len; i++) {
    for (guint part = 0; part < sketch->n_parts; part++) {
      GstRowCell cell = gst_row_value_sample_get_cell (
          &sketch->sample, i, gst_row_key_candidate_get_place (self, side, part));

      gst_row_builder_set (builder, part, cell);
    }
    gst_row_builder_end_row (builder);
  }
  return gst_row_builder_finish (builder, schema);
}

/* The clues of a side's parts that compare as numbers, or as dates: in all rows, or only
 * in the first. */
static guint
collect_clues (const Search *self, const GstRowKeySettings *settings, GstRowSide side,
    GstRowAspect aspect, gboolean is_of_head)
{
  const GstRowSurvey *survey = self->best->sketches[side]->survey;
  guint clues = 0;

  for (guint part = 0; part < self->n_parts; part++) {
    const GstRowKeyType type = settings->types[part];
    const guint column = gst_row_key_candidate_get_index (self->best, side, part);

    if (gst_row_column_has_free_spelling (&survey->schema->columns[column]) &&
        (aspect == GST_ROW_ASPECT_DECIMAL_MARK
                ? type == GST_ROW_KEY_TYPE_NUMBER
                : type == GST_ROW_KEY_TYPE_DATE || type == GST_ROW_KEY_TYPE_TIMESTAMP))
      clues |= is_of_head ? survey->plan->head_clues[column] : survey->clues[column];
  }
  return clues;
}

/* The reading that a join finds by itself in the first rows, or 0. */
static guint
find_reading (const Search *self, const GstRowKeySettings *settings, GstRowSide side,
    GstRowAspect aspect)
{
  return gst_row_clues_get_verdict (
             collect_clues (self, settings, side, aspect, TRUE), aspect) %
      GST_ROW_VERDICT_MIXED;
}

/* NULL if a join would stop. */
static GstRowKeyer *
make_keys (const Search *self, const GstRowKeySettings *settings, GstRowSide side)
{
  GstRowKeyOptions options = { NULL, settings->trim, settings->ignore_case,
    GST_ROW_BLANK_KEYS_AUTO, GST_ROW_BLANK_KEYS_SKIP };
  guint readings[GST_ROW_N_ASPECTS];
  g_autoptr (GstRowKeyer) keyer = NULL;
  gboolean is_read;

  for (GstRowAspect aspect = 0; aspect < GST_ROW_N_ASPECTS; aspect++)
    readings[aspect] = settings->readings[side][aspect] != 0
        ? settings->readings[side][aspect]
        : find_reading (self, settings, side, aspect);
  options.notation.decimal_mark = readings[GST_ROW_ASPECT_DECIMAL_MARK];
  options.notation.date_order = readings[GST_ROW_ASPECT_DATE_ORDER];
  keyer = gst_row_keyer_new (part_names[self->n_parts - 1], &options, NULL);
  memcpy (keyer->types, settings->types, self->n_parts * sizeof *keyer->types);
  keyer->types_are_implied = !settings->has_types;
  gst_row_error_omit_words (TRUE);
  is_read = gst_row_keyer_read (keyer, self->batches[side], NULL) && keyer->error == NULL;
  gst_row_error_omit_words (FALSE);
  return is_read ? g_steal_pointer (&keyer) : NULL;
}

static guint
count_flags (const GstRowKeySettings *settings)
{
  guint count = settings->has_types + settings->trim + settings->ignore_case;

  for (GstRowAspect aspect = 0; aspect < GST_ROW_N_ASPECTS; aspect++)
    count += (settings->readings[0][aspect] != 0) + (settings->readings[1][aspect] != 0);
  return count;
}

static void
try_settings (Search *self, const GstRowKeySettings *settings)
{
  g_autoptr (GstRowKeyer) left = make_keys (self, settings, GST_ROW_LEFT);
  g_autoptr (GstRowKeyer) right = make_keys (self, settings, GST_ROW_RIGHT);
  GstRowKeyCandidate trial = *self->best;
  double worth;

  if (left == NULL || right == NULL)
    return;
  for (guint part = 0; part < self->n_parts; part++)
    if (gst_row_time_forms_clash (gst_row_keyer_get_time_forms (left, part) |
            gst_row_keyer_get_time_forms (right, part)))
      return;
  trial.settings = *settings;
  measure (&trial, (const GstRowKey *[]){ left->keys, right->keys });
  /* A few more matches do not make up for a key that is no longer unique. */
  worth = (trial.shares[0] + trial.shares[1]) *
      (trial.has_repeat[0] && trial.has_repeat[1] ? 0.8 : 1);
  if (worth > self->best_worth ||
      (worth == self->best_worth && count_flags (settings) < self->best_n_flags)) {
    *self->best = trial;
    self->best_worth = worth;
    self->best_n_flags = count_flags (settings);
  }
}

/* Whether the column allows the reading, and needs it if it is not 0. */
static gboolean
fits_reading (const Search *self, const GstRowKeySettings *settings, GstRowSide side,
    GstRowAspect aspect)
{
  const guint clues = collect_clues (self, settings, side, aspect, FALSE);
  const guint verdict = gst_row_clues_get_verdict (clues, aspect);
  const guint reading = settings->readings[side][aspect];

  if (verdict == GST_ROW_VERDICT_MIXED)
    return FALSE;
  if (!gst_row_clues_need_verdict (clues, aspect) ||
      find_reading (self, settings, side, aspect) != 0)
    return reading == 0;
  return verdict == GST_ROW_VERDICT_OPEN || reading == verdict;
}

static void
try_types (Search *self, GstRowKeySettings settings)
{
  guint n_text_settings = 1;

  for (guint part = 0; part < self->n_parts; part++)
    if (settings.types[part] == GST_ROW_KEY_TYPE_TEXT)
      n_text_settings = 4;
  /* Two sides have two aspects each, with three readings. */
  for (guint choice = 0; choice < 3 * 3 * 3 * 3; choice++) {
    gboolean fits = TRUE;

    for (guint i = 0, rest = choice; i < 2 * GST_ROW_N_ASPECTS; i++, rest /= 3) {
      settings.readings[i % 2][i / 2] = rest % 3;
      fits = fits && fits_reading (self, &settings, i % 2, i / 2);
    }
    for (guint bits = 0; fits && bits < n_text_settings; bits++) {
      settings.trim = bits % 2 != 0;
      settings.ignore_case = bits / 2 != 0;
      try_settings (self, &settings);
    }
  }
}

/* The type other than text that all cells of a part have on both sides, or else text. */
static GstRowKeyType
find_common_type (const GstRowKeyCandidate *self, guint part)
{
  guint clues = 0;

  for (GstRowSide side = GST_ROW_LEFT; side <= GST_ROW_RIGHT; side++)
    clues |= self->sketches[side]
                 ->survey->clues[gst_row_key_candidate_get_index (self, side, part)];
  if (!(clues & GST_ROW_CLUE_NO_NUMBER))
    return GST_ROW_KEY_TYPE_NUMBER;
  if (clues & GST_ROW_CLUE_NO_DATE)
    return GST_ROW_KEY_TYPE_TEXT;
  return clues & GST_ROW_CLUE_TIME ? GST_ROW_KEY_TYPE_TIMESTAMP : GST_ROW_KEY_TYPE_DATE;
}

/* Times of day are sampled apart from their dates, so they cannot be measured as those.
 */
static gboolean
imply_types (const GstRowKeyCandidate *self, GstRowKeyType *types)
{
  for (guint part = 0; part < self->sketches[0]->n_parts; part++)
    if (!gst_row_key_type_imply (
            gst_row_key_candidate_get_column (self, GST_ROW_LEFT, part),
            gst_row_key_candidate_get_column (self, GST_ROW_RIGHT, part), &types[part],
            NULL) ||
        (types[part] == GST_ROW_KEY_TYPE_DATE &&
            find_common_type (self, part) == GST_ROW_KEY_TYPE_TIMESTAMP))
      return FALSE;
  return TRUE;
}

void
gst_row_key_candidate_settle (GstRowKeyCandidate *self)
{
  g_autoptr (GstRowBatch) left = make_batch (self, GST_ROW_LEFT);
  g_autoptr (GstRowBatch) right = make_batch (self, GST_ROW_RIGHT);
  Search search = { self, self->sketches[0]->n_parts, { left, right } };
  GstRowKeySettings implied = { FALSE };
  const gboolean is_implied = imply_types (self, implied.types);

  self->n_common = 0;
  if (is_implied)
    try_types (&search, implied);
  /* A bit for each part that compares by value. */
  for (guint bits = 0; bits < 1U << search.n_parts; bits++) {
    GstRowKeySettings settings = { TRUE };
    gboolean is_new = TRUE;

    for (guint part = 0; part < search.n_parts; part++)
      if (bits >> part & 1)
        is_new &= (settings.types[part] = find_common_type (self, part)) !=
            GST_ROW_KEY_TYPE_TEXT;
    if (is_new &&
        (!is_implied ||
            memcmp (settings.types, implied.types, sizeof implied.types) != 0))
      try_types (&search, settings);
  }
}
