/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "row/view.h"

static gboolean
continues (const GstRowRun *run, const GstRowPick *pick)
{
  return pick->first.part == run->start.part && !pick->is_renamed &&
      pick->first.cell == run->start.cell + run->n_columns;
}

GstRowView *
gst_row_view_new (GstRowSchema *schema, guint n_parts, const GstRowPick *picks)
{
  GstRowView *self = g_atomic_rc_box_new0 (GstRowView);

  self->schema = gst_row_schema_ref (schema);
  self->n_parts = n_parts;
  self->highlights = GST_ROW_NO_SOURCE;
  self->picks = g_new (GstRowPick, schema->n_columns);
  self->runs = g_new0 (GstRowRun, schema->n_columns);

  for (guint i = 0; i < schema->n_columns; i++) {
    GstRowPick pick =
        picks != NULL ? picks[i] : (GstRowPick){ { 0, i }, GST_ROW_NO_SOURCE };

    self->picks[i] = pick;
    if (self->n_runs > 0 && continues (&self->runs[self->n_runs - 1], &pick))
      self->runs[self->n_runs - 1].n_columns++;
    else
      self->runs[self->n_runs++] = (GstRowRun){ pick.first, i, 1 };
  }
  return self;
}

GstRowView *
gst_row_view_compose (GstRowView *outer, const GstRowView *inner)
{
  g_autoptr (GstRowView) self = outer;
  g_autofree GstRowPick *picks = g_new (GstRowPick, self->schema->n_columns);
  GstRowView *composed;

  for (guint i = 0; i < self->schema->n_columns; i++) {
    GstRowPick *pick = &picks[i];

    *pick = self->picks[i];
    if (pick->first.part == 0 && pick->first.cell == GST_ROW_AWAITED_CELL) {
      pick->first.part = GST_ROW_NO_PART;
    } else if (pick->first.part == 0) {
      *pick = inner->picks[pick->first.cell];
      pick->is_renamed |= self->picks[i].is_renamed;
    } else if (pick->first.part != GST_ROW_NO_PART) {
      pick->first.part += inner->n_parts - 1;
    }
  }
  composed = gst_row_view_new (self->schema, self->n_parts - 1 + inner->n_parts, picks);
  composed->highlights = inner->highlights;
  return composed;
}

GstRowView *
gst_row_view_ref (GstRowView *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear (gpointer data)
{
  GstRowView *self = data;

  gst_row_schema_unref (self->schema);
  g_free (self->picks);
  g_free (self->runs);
}

void
gst_row_view_unref (GstRowView *self)
{
  g_atomic_rc_box_release_full (self, clear);
}

gboolean
gst_row_view_replace (GstRowView **self, GstRowView *view)
{
  if (*self == view)
    return FALSE;
  g_clear_pointer (self, gst_row_view_unref);
  *self = view != NULL ? gst_row_view_ref (view) : NULL;
  return TRUE;
}
