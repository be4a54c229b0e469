/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/join/review/review.h"

#include "io/location.h"
#include "ops/join/review/decisions.h"
#include "ops/join/review/fingerprint.h"
#include "ops/join/review/review-rows.h"

struct _GstRowReview {
  GstRowJoinListener listener;
  char *decisions_location;
  char *path;
  gboolean is_once;

  GstRowFingerprinter *fingerprinters[2];
  GstRowAnswers *answers; /* these two are NULL without decisions */
  GstRowDecisions *decisions;
  GstRowReviewRows *rows; /* NULL if nothing takes them */
};

gboolean
gst_row_review_check (
    const GstRowJoinOptions *options, const GstRowJoinListener *listener, GError **error)
{
  const gboolean is_listed = listener->take_review != NULL;

  if (!gst_row_join_options_is_similar (options) &&
      (is_listed || options->decisions != NULL))
    return gst_row_fail (error, SETTINGS,
        "{%s} is for a join by likeness.\nName the columns to be alike in with {similar}.",
        is_listed ? "review" : "decisions");
  if (is_listed && options->limit == 0)
    return gst_row_fail (error, SETTINGS,
        "{limit=0} would leave the review empty.\nLeave out one of the two.");
  if (options->decisions != NULL && *options->decisions == '\0')
    return gst_row_fail (error, SETTINGS, "{decisions} needs the name of a file.");
  return options->decisions == NULL || gst_row_location_check (options->decisions, error);
}

GstRowReview *
gst_row_review_new (const GstRowJoinOptions *options, const GstRowJoinListener *listener)
{
  GstRowReview *self = g_new0 (GstRowReview, 1);

  self->listener = *listener;
  self->decisions_location = g_strdup (options->decisions);
  self->path = g_strdup (listener->review_path);
  self->is_once = options->match == GST_ROW_MATCH_ONCE;
  return self;
}

void
gst_row_review_free (GstRowReview *self)
{
  g_clear_pointer (&self->rows, gst_row_review_rows_free);
  g_clear_pointer (&self->decisions, gst_row_decisions_free);
  g_clear_pointer (&self->answers, gst_row_answers_free);
  for (GstRowSide side = GST_ROW_LEFT; side <= GST_ROW_RIGHT; side++)
    g_clear_pointer (&self->fingerprinters[side], gst_row_fingerprinter_free);
  g_free (self->decisions_location);
  g_free (self->path);
  g_free (self);
}

static guint32
identify (gconstpointer data, GstRowSide side, const GstRowRecord *record)
{
  const GstRowReview *self = data;

  return gst_row_decisions_identify (
      self->decisions, side, gst_row_fingerprint (self->fingerprinters[side], record));
}

static guint32
find_accepted (gconstpointer data, guint32 left)
{
  return gst_row_decisions_find_accepted (((const GstRowReview *) data)->decisions, left);
}

static gboolean
is_refused (gconstpointer data, guint32 left, guint32 right)
{
  return gst_row_decisions_is_refused (
      ((const GstRowReview *) data)->decisions, left, right);
}

static gboolean
pass_rows (GstRowReview *self, GError **error)
{
  return self->listener.take_review (
      self->listener.data, gst_row_review_rows_take (self->rows), error);
}

static gboolean
pass_rows_if_full (GstRowReview *self, GError **error)
{
  return !gst_row_review_rows_is_full (self->rows) || pass_rows (self, error);
}

/* Of candidates that are equal in every cell, one answer holds for all. */
static gboolean
list_doubt (gpointer data, const GstRowRecord *left, const GstRowScoredRow *candidates,
    guint n_candidates, GError **error)
{
  GstRowReview *self = data;
  const guint64 own = gst_row_fingerprint (self->fingerprinters[GST_ROW_LEFT], left);
  guint64 others[GST_ROW_MAX_REVIEWED];

  for (guint i = 0; i < n_candidates; i++) {
    guint first = 0;

    others[i] =
        gst_row_fingerprint (self->fingerprinters[GST_ROW_RIGHT], &candidates[i].record);
    while (others[first] != others[i])
      first++;
    if (first == i)
      gst_row_review_rows_add_question (self->rows,
          (const GstRowRecord *[]){ left, &candidates[i].record },
          (guint64[]){ own, others[i] }, candidates[i].score);
  }
  return pass_rows_if_full (self, error);
}

static gboolean
read_decisions (GstRowReview *self, GCancellable *cancellable, GError **error)
{
  self->answers = gst_row_answers_read (
      self->decisions_location, self->listener.take_review != NULL, cancellable, error);
  if (self->answers == NULL)
    return FALSE;
  if (self->answers->list->len > 0)
    self->decisions = gst_row_decisions_new (self->answers);
  else if (self->answers->has_rows || self->answers->schema == NULL)
    gst_row_warn (&self->listener.warnings,
        "{input:%s} has no answers.\nWrite yes or no into its column \"%s\", and save it.",
        self->answers->name, GST_ROW_ACCEPT_COLUMN);
  return TRUE;
}

gboolean
gst_row_review_begin (GstRowReview *self, const GstRowJoiner *joiner,
    const GStrv compared[2], GstRowReviewer *reviewer, GError **error)
{
  GstRowSchema *schemas[2];

  *reviewer = (GstRowReviewer){ self };
  for (GstRowSide side = GST_ROW_LEFT; side <= GST_ROW_RIGHT; side++)
    if ((schemas[side] = joiner->sides[side].schema) != NULL)
      self->fingerprinters[side] = gst_row_fingerprinter_new (schemas[side]);
  if (self->decisions_location != NULL &&
      !read_decisions (self, joiner->cancellable, error))
    return FALSE;
  if (self->decisions != NULL)
    *reviewer = (GstRowReviewer){ self, identify, find_accepted, is_refused };
  if (self->listener.take_review == NULL)
    return TRUE;

  reviewer->list_doubt = list_doubt;
  if (self->path != NULL &&
      !gst_row_answers_check_replacing (
          self->answers, self->path, joiner->cancellable, error))
    return FALSE;
  self->rows = gst_row_review_rows_new (
      schemas, compared, self->decisions != NULL ? self->answers->schema : NULL, error);
  return self->rows != NULL;
}

gboolean
gst_row_review_settle (GstRowReview *self, GError **error)
{
  return self->decisions == NULL ||
      gst_row_decisions_settle (
          self->decisions, self->is_once, &self->listener.warnings, error);
}

gboolean
gst_row_review_finish (GstRowReview *self, GError **error)
{
  if (self->rows == NULL)
    return TRUE;
  for (guint i = 0; self->answers != NULL && i < self->answers->list->len; i++) {
    gst_row_review_rows_add_answer (self->rows, self->answers->list->pdata[i]);
    if (!pass_rows_if_full (self, error))
      return FALSE;
  }
  return pass_rows (self, error);
}
