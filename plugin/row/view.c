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
