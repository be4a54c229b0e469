/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/join/similar/pair-tester.h"

#include "expr/evaluation.h"
#include "row/side.h"

/* A pair alone costs about as much as so many in a vector. A search asks about many if
 * few pass, and all are tested at once when that would have been no dearer. */
#define VECTOR_GAIN 8

struct _GstRowPairTester {
  GstRowPredicate *predicate;
  GstRowEvaluation evaluation;
  const GstRowRecord *rights;
  guint n_rights;
  guint8 *verdicts; /* or NULL */

  /* Of the left row. */
  guint n_asked;
  guint n_verdicts;
  GstRowRecord pairs[GST_ROW_VECTOR_LENGTH][2];
};

GstRowPairTester *
gst_row_pair_tester_new (
    GstRowPredicate *predicate, const GstRowRecord *rights, guint n_rights)
{
  GstRowPairTester *self = g_new0 (GstRowPairTester, 1);

  self->predicate = gst_row_owner_ref (predicate);
  gst_row_evaluation_init (&self->evaluation, TRUE);
  self->rights = rights;
  self->n_rights = n_rights;
  return self;
}

void
gst_row_pair_tester_free (GstRowPairTester *self)
{
  gst_row_owner_unref (self->predicate);
  gst_row_evaluation_clear (&self->evaluation);
  g_free (self->verdicts);
  g_free (self);
}

void
gst_row_pair_tester_set_left (GstRowPairTester *self, const GstRowRecord *left)
{
  self->pairs[0][GST_ROW_LEFT] = *left;
  self->n_asked = self->n_verdicts = 0;
}

static gboolean
test_rights (GstRowPairTester *self, guint first, guint count, guint8 *verdicts)
{
  for (guint i = 0; i < count; i++) {
    self->pairs[i][GST_ROW_LEFT] = self->pairs[0][GST_ROW_LEFT];
    self->pairs[i][GST_ROW_RIGHT] = self->rights[first + i];
  }
  return gst_row_predicate_test_with (
      self->predicate, &self->evaluation, self->pairs[0], 2, count, verdicts);
}

/* Ends before a vector that the predicate declines. */
static void
test_all (GstRowPairTester *self)
{
  if (self->verdicts == NULL)
    self->verdicts = g_malloc (self->n_rights);
  while (self->n_verdicts < self->n_rights) {
    const guint count = MIN (self->n_rights - self->n_verdicts, GST_ROW_VECTOR_LENGTH);

    if (!test_rights (self, self->n_verdicts, count, self->verdicts + self->n_verdicts))
      return;
    self->n_verdicts += count;
  }
}

gboolean
gst_row_pair_tester_test (GstRowPairTester *self, guint right, gboolean *passes)
{
  guint8 verdict;

  if (self->n_asked++ == self->n_rights / VECTOR_GAIN)
    test_all (self);
  if (right < self->n_verdicts)
    verdict = self->verdicts[right];
  else if (!test_rights (self, right, 1, &verdict))
    return FALSE;
  *passes = verdict;
  return TRUE;
}
