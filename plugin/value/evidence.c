/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "value/evidence.h"

/* A state has these beside its verdict. One atomic step settles whether a retraction or
 * a reader came first, so that one of the two fails. */
#define DECIDED 4
#define CONSULTED 8

struct _GstRowEvidence {
  guint states[GST_ROW_N_ASPECTS];
  GHashTable *fields; /* by path, or NULL */
  char *sample;
  gboolean is_found;
};

GstRowEvidence *
gst_row_evidence_new (void)
{
  return g_atomic_rc_box_new0 (GstRowEvidence);
}

static void
clear (gpointer data)
{
  GstRowEvidence *self = data;

  g_clear_pointer (&self->fields, g_hash_table_unref);
  g_free (self->sample);
}

void
gst_row_evidence_unref (GstRowEvidence *self)
{
  g_atomic_rc_box_release_full (self, clear);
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

GstRowEvidence *
gst_row_evidence_add_field (GstRowEvidence *self, const char *path)
{
  GstRowEvidence *field = gst_row_evidence_new ();

  if (self->fields == NULL)
    self->fields = g_hash_table_new_full (
        g_str_hash, g_str_equal, g_free, (GDestroyNotify) gst_row_evidence_unref);
  g_hash_table_insert (self->fields, g_strdup (path), field);
  return field;
}

void
gst_row_evidence_set_sample (GstRowEvidence *self, char *sample)
{
  self->sample = sample;
}

void
gst_row_evidence_set_found (GstRowEvidence *self)
{
  g_atomic_int_set (&self->is_found, TRUE);
}

GstRowEvidence *
gst_row_evidence_find_field (const GstRowEvidence *self, const char *path)
{
  return self != NULL && self->fields != NULL ? g_hash_table_lookup (self->fields, path)
                                              : NULL;
}

const char *
gst_row_evidence_get_sample (const GstRowEvidence *self)
{
  return self != NULL ? self->sample : NULL;
}

gboolean
gst_row_evidence_is_found (GstRowEvidence *self)
{
  return self != NULL && g_atomic_int_get (&self->is_found);
}
