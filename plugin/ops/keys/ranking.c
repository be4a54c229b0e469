/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A candidate's score is the share of rows that match, times how much it looks like a
 * key. Columns also match by chance: constants, flags, amounts and row counters. */
#include "ops/keys/ranking.h"

#define MAX_SETTLED 32
#define MAX_LISTED 10

#define MIN_SCORE 0.04
#define MIN_SHARE_OF_BEST 0.4

/* Below either of these, a candidate is doubtful. */
#define MIN_PLAUSIBILITY 0.48
#define MIN_COVERAGE 0.1

/* Names */

/* Only its letters and digits, in one case. */
static char *
strip_name (const char *name)
{
  char *stripped = gst_row_loosen_name (name), *end = stripped;

  for (const char *at = stripped; *at != '\0'; at++)
    if (g_ascii_isalnum (*at) || (guchar) *at >= 0x80)
      *end++ = *at;
  *end = '\0';
  return stripped;
}

/* From 0 to 1. Most tables have an id, and customer_id is likelier to refer to one. */
static double
compare_names (const char *one, const char *other)
{
  g_autofree char *first = strip_name (one), *second = strip_name (other);
  const char *shorter = strlen (first) < strlen (second) ? first : second;
  const char *longer = shorter == first ? second : first;

  if (g_str_equal (shorter, longer))
    return g_str_equal (shorter, "id") ? 0.4 : 1;
  return strlen (shorter) > 1 &&
          (g_str_has_suffix (longer, shorter) || g_str_has_prefix (longer, shorter))
      ? 0.6
      : 0;
}

static double
compare_part_names (const GstRowKeyCandidate *self, guint part)
{
  return compare_names (gst_row_key_candidate_get_column (self, GST_ROW_LEFT, part)->name,
      gst_row_key_candidate_get_column (self, GST_ROW_RIGHT, part)->name);
}

/* Scores */

static double
get_distinct_share (const GstRowSketch *sketch)
{
  return sketch->n_distinct / (double) MAX (sketch->n_keys, 1);
}

static gboolean
has_fractions (const GstRowSketch *sketch, guint place)
{
  return (sketch->survey->clues[sketch->columns[place]] &
             (GST_ROW_CLUE_FRACTION | GST_ROW_CLUE_NO_NUMBER)) == GST_ROW_CLUE_FRACTION;
}

static double
rate_part (const GstRowKeyCandidate *self, guint part)
{
  const double likeness = compare_part_names (self, part);
  double rating = 1 + 0.2 * likeness, density = 0;

  for (GstRowSide side = GST_ROW_LEFT; side <= GST_ROW_RIGHT; side++) {
    const GstRowSketch *own = gst_row_sketch_get_part (
        self->sketches[side], gst_row_key_candidate_get_place (self, side, part));

    density = MAX (density, own->density);
    if (own->is_named_as_key)
      rating *= 1.05;
    if (has_fractions (own, 0))
      rating *= 0.7;
  }
  return rating * (1 - 0.6 * density * (1 - likeness));
}

static void
rate (GstRowKeyCandidate *self)
{
  const GstRowSketch *left = self->sketches[0], *right = self->sketches[1];
  const double coverage = 0.7 * MAX (self->shares[0], self->shares[1]) +
      0.3 * MIN (self->shares[0], self->shares[1]);
  /* A few common values say little, unless a table has no more rows. */
  const double few =
      MIN (3, (double) MIN (left->survey->n_rows, right->survey->n_rows) / 8);
  double plausibility = self->n_common / MAX (self->n_common + few, 1);

  if (self->has_repeat[0] && self->has_repeat[1])
    plausibility *= MAX (compare_part_names (self, 0) == 1 ? 0.45 : 0,
        0.2 + 0.6 * MAX (get_distinct_share (left), get_distinct_share (right)));
  plausibility *= left->n_parts == 1 ? rate_part (self, 0)
                                     : 0.45 * (rate_part (self, 0) + rate_part (self, 1));
  self->score = coverage * plausibility;
  self->is_doubtful = plausibility < MIN_PLAUSIBILITY || coverage < MIN_COVERAGE;
}

/* Keeps the @count best. Ties keep their order. */
static void
insert (GArray *list, const GstRowKeyCandidate *candidate, guint count)
{
  guint at = list->len;

  while (
      at > 0 && g_array_index (list, GstRowKeyCandidate, at - 1).score < candidate->score)
    at--;
  g_array_insert_vals (list, at, candidate, 1);
  g_array_set_size (list, MIN (list->len, count));
}

static GArray *
list_new (void)
{
  return g_array_new (FALSE, FALSE, sizeof (GstRowKeyCandidate));
}

/* Whether two columns are unique, or nearly, and neither is so alone. */
static gboolean
needs_both_parts (const GstRowSketch *pair)
{
  for (guint part = 0; part < pair->n_parts; part++) {
    const GstRowSketch *own = gst_row_sketch_get_part (pair, part);

    if (!own->sample.has_repeat ||
        (pair->sample.has_repeat && get_distinct_share (own) > 0.6))
      return FALSE;
  }
  return get_distinct_share (pair) > 0.85;
}

static void
screen (GArray *list, GstRowKeyCandidate candidate)
{
  gst_row_key_candidate_screen (&candidate);
  if (candidate.n_common == 0)
    return;
  rate (&candidate);
  if (candidate.score >= MIN_SCORE)
    insert (list, &candidate, MAX_SETTLED);
}

static void
add_matches (
    GArray *list, const GstRowSurvey *left, const GstRowSurvey *right, guint n_parts)
{
  g_autoptr (GArray) screened = list_new ();

  for (guint i = 0; i < left->sketches->len; i++)
    for (guint j = 0; j < right->sketches->len; j++) {
      const GstRowSketch *one = left->sketches->pdata[i],
                         *other = right->sketches->pdata[j];

      if (one->n_parts == n_parts && other->n_parts == n_parts &&
          (n_parts == 1 || needs_both_parts (one) || needs_both_parts (other)))
        for (guint is_crossed = 0; is_crossed < n_parts; is_crossed++)
          screen (screened, (GstRowKeyCandidate){ { one, other }, is_crossed != 0 });
    }
  for (guint i = 0; i < screened->len; i++) {
    GstRowKeyCandidate *candidate = &g_array_index (screened, GstRowKeyCandidate, i);

    gst_row_key_candidate_settle (candidate);
    rate (candidate);
    if (candidate->score >= MIN_SCORE)
      insert (list, candidate, MAX_LISTED);
  }
}

static gboolean
is_convincing (const GstRowKeyCandidate *self)
{
  return !self->is_doubtful && self->score > 0.8 &&
      !(self->has_repeat[0] && self->has_repeat[1]);
}

GArray *
gst_row_rank_matches (const GstRowSurvey *left, const GstRowSurvey *right)
{
  GArray *list = list_new ();
  const GstRowKeyCandidate *all;

  add_matches (list, left, right, 1);
  if (list->len == 0 || !is_convincing (&g_array_index (list, GstRowKeyCandidate, 0)))
    add_matches (list, left, right, 2);
  all = (const GstRowKeyCandidate *) list->data;
  while (list->len > 1 && all[list->len - 1].score < MIN_SHARE_OF_BEST * all[0].score)
    g_array_set_size (list, list->len - 1);
  return list;
}

/* Returns whether one of them is no amount. */
static gboolean
add_unique (GArray *list, const GstRowSurvey *survey, guint n_parts)
{
  gboolean has_key = FALSE;

  for (guint i = 0; i < survey->sketches->len; i++) {
    const GstRowSketch *sketch = survey->sketches->pdata[i];
    GstRowKeyCandidate candidate = { { sketch }, .score = 1 };

    if (sketch->n_parts != n_parts || sketch->sample.has_repeat ||
        sketch->n_keys < MAX (survey->n_rows, 1) ||
        (n_parts > 1 && !needs_both_parts (sketch)))
      continue;
    for (guint part = 0; part < n_parts; part++)
      candidate.score *= has_fractions (sketch, part)               ? 0.5
          : gst_row_sketch_get_part (sketch, part)->is_named_as_key ? 1.1
                                                                    : 1;
    has_key |= candidate.score >= 1;
    insert (list, &candidate, n_parts == 1 ? G_MAXUINT : MAX (list->len, MAX_LISTED));
  }
  return has_key;
}

GArray *
gst_row_rank_unique (const GstRowSurvey *survey)
{
  GArray *list = list_new ();

  if (!add_unique (list, survey, 1))
    add_unique (list, survey, 2);
  return list;
}
