/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "value/evidence.h"

/* A state has these beside its verdict. One atomic step settles whether a retraction or
 * a reader came first, so that one of the two fails. */
#define DECIDED 4
#define CONSULTED 8

struct _GstRowEvidence {
  guint states[GST_ROW_N_ASPECTS];
};

GstRowEvidence *
gst_row_evidence_new (void)
{
  return g_atomic_rc_box_new0 (GstRowEvidence);
}

void
gst_row_evidence_decide (GstRowEvidence *self, GstRowAspect aspect, guint verdict)
{
  g_atomic_int_or (&self->states[aspect], DECIDED | verdict);
}

gboolean
gst_row_evidence_retract (GstRowEvidence *self, GstRowAspect aspect)
{
  const guint state = g_atomic_int_get (&self->states[aspect]);

  return !(state & CONSULTED) &&
      g_atomic_int_compare_and_exchange (
          &self->states[aspect], state, state | GST_ROW_VERDICT_MIXED);
}

gboolean
gst_row_evidence_is_consulted (GstRowEvidence *self, GstRowAspect aspect)
{
  return (g_atomic_int_get (&self->states[aspect]) & CONSULTED) != 0;
}

guint
gst_row_evidence_consult (GstRowEvidence *self, GstRowAspect aspect)
{
  guint state = self != NULL ? g_atomic_int_get (&self->states[aspect]) : 0;

  if (!(state & DECIDED))
    return GST_ROW_VERDICT_PENDING;
  if (!(state & CONSULTED))
    state = g_atomic_int_or (&self->states[aspect], CONSULTED);
  return state & GST_ROW_VERDICT_MIXED;
}
