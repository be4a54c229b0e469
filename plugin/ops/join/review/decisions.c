/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/join/review/decisions.h"

#include "base/count.h"

typedef struct {
  guint64 fingerprint;
  gint exists;                  /* atomic */
  const GstRowAnswer *accepted; /* the answer that gives it a partner, or NULL */
} NamedRow;

struct _GstRowDecisions {
  const GstRowAnswers *answers;
  /* The first is unused. They are allocated once, since the tables point into them. */
  NamedRow *rows[2];
  GHashTable *by_fingerprint[2];
};

static NamedRow *
find_row (const GstRowDecisions *self, GstRowSide side, guint64 fingerprint)
{
  return g_hash_table_lookup (self->by_fingerprint[side], &fingerprint);
}

GstRowDecisions *
gst_row_decisions_new (const GstRowAnswers *answers)
{
  GstRowDecisions *self = g_new (GstRowDecisions, 1);

  self->answers = answers;
  for (GstRowSide side = GST_ROW_LEFT; side <= GST_ROW_RIGHT; side++) {
    NamedRow *row = self->rows[side] = g_new0 (NamedRow, answers->list->len + 1);

    self->by_fingerprint[side] = g_hash_table_new (g_int64_hash, g_int64_equal);
    for (guint i = 0; i < answers->list->len; i++) {
      const GstRowAnswer *answer = answers->list->pdata[i];

      if (find_row (self, side, answer->fingerprints[side]) != NULL)
        continue;
      (++row)->fingerprint = answer->fingerprints[side];
      g_hash_table_add (self->by_fingerprint[side], row);
    }
  }
  return self;
}

void
gst_row_decisions_free (GstRowDecisions *self)
{
  for (GstRowSide side = GST_ROW_LEFT; side <= GST_ROW_RIGHT; side++) {
    g_hash_table_unref (self->by_fingerprint[side]);
    g_free (self->rows[side]);
  }
  g_free (self);
}

guint32
gst_row_decisions_identify (
    const GstRowDecisions *self, GstRowSide side, guint64 fingerprint)
{
  NamedRow *row = find_row (self, side, fingerprint);

  if (row == NULL)
    return 0;
  g_atomic_int_set (&row->exists, TRUE);
  return row - self->rows[side];
}

static gboolean
accept_pair (
    NamedRow *const pair[2], const GstRowAnswer *answer, gboolean is_once, GError **error)
{
  if (pair[GST_ROW_LEFT]->accepted != NULL)
    return gst_row_answers_fail_on_conflict (pair[GST_ROW_LEFT]->accepted, answer,
        "two partners are accepted for one left row", error);
  if (is_once && pair[GST_ROW_RIGHT]->accepted != NULL)
    return gst_row_answers_fail_on_conflict (pair[GST_ROW_RIGHT]->accepted, answer,
        "one right row is accepted for two left rows, but may be used only once", error);
  pair[GST_ROW_LEFT]->accepted = pair[GST_ROW_RIGHT]->accepted = answer;
  return TRUE;
}

static void
warn_of_stale (const GstRowAnswer *first, guint count, const GstRowWarnings *warnings)
{
  const GstRowPlace place = gst_row_answer_locate (first);
  g_autofree char *counted = gst_row_count_describe (count, "decision");

  gst_row_warn (warnings,
      "%s in {input:%s} %s no pair of rows, %sat {unit:%s} %" G_GUINT64_FORMAT ".\n"
      "A decision holds while both of its rows are there, with no cell changed.",
      counted, place.input, count == 1 ? "fits" : "fit", count == 1 ? "" : "the first ",
      place.counts_lines ? "line" : "row", place.number);
}

gboolean
gst_row_decisions_settle (GstRowDecisions *self, gboolean is_once,
    const GstRowWarnings *warnings, GError **error)
{
  const GstRowAnswer *first_stale = NULL;
  guint n_stale = 0;

  for (guint i = 0; i < self->answers->list->len; i++) {
    const GstRowAnswer *answer = self->answers->list->pdata[i];
    NamedRow *const pair[] = {
      find_row (self, GST_ROW_LEFT, answer->fingerprints[GST_ROW_LEFT]),
      find_row (self, GST_ROW_RIGHT, answer->fingerprints[GST_ROW_RIGHT]),
    };

    if (!pair[GST_ROW_LEFT]->exists || !pair[GST_ROW_RIGHT]->exists) {
      if (n_stale++ == 0)
        first_stale = answer;
    } else if (answer->is_yes && !accept_pair (pair, answer, is_once, error)) {
      return FALSE;
    }
  }
  if (first_stale != NULL)
    warn_of_stale (first_stale, n_stale, warnings);
  return TRUE;
}

guint32
gst_row_decisions_find_accepted (const GstRowDecisions *self, guint32 left)
{
  const GstRowAnswer *answer = self->rows[GST_ROW_LEFT][left].accepted;

  return answer == NULL
      ? 0
      : find_row (self, GST_ROW_RIGHT, answer->fingerprints[GST_ROW_RIGHT]) -
          self->rows[GST_ROW_RIGHT];
}

gboolean
gst_row_decisions_is_refused (const GstRowDecisions *self, guint32 left, guint32 right)
{
  const GstRowAnswer *answer = left == 0 || right == 0
      ? NULL
      : gst_row_answers_find (self->answers,
            (guint64[]){ self->rows[GST_ROW_LEFT][left].fingerprint,
                self->rows[GST_ROW_RIGHT][right].fingerprint });

  return answer != NULL && !answer->is_yes;
}
