/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "row/relabel.h"

void
gst_row_relabel_clear (GstRowRelabel *self)
{
  g_clear_pointer (&self->schema, gst_row_schema_unref);
  g_clear_pointer (&self->given, gst_row_schema_unref);
  g_clear_pointer (&self->given_view, gst_row_view_unref);
  g_clear_pointer (&self->view, gst_row_view_unref);
}

gboolean
gst_row_relabel_follow (GstRowRelabel *self, const GstRowBatch *batch)
{
  GstRowSchema *given = batch->schema;

  if (given == self->given)
    return FALSE;
  gst_row_relabel_clear (self);
  self->given = gst_row_schema_ref (given);
  self->schema = gst_row_schema_copy (given);
  self->schema->original =
      gst_row_schema_ref (given->original != NULL ? given->original : given);
  return TRUE;
}

GstRowBatch *
gst_row_relabel_apply (GstRowRelabel *self, GstRowBatch *batch)
{
  GstRowBatch *result = gst_row_batch_slice (batch, 0, batch->n_rows);
  GstRowView *view = batch->view;

  gst_row_schema_replace (&result->schema, self->schema);
  if (view == NULL)
    return result;

  if (view != self->given_view) {
    g_clear_pointer (&self->given_view, gst_row_view_unref);
    g_clear_pointer (&self->view, gst_row_view_unref);
    self->given_view = gst_row_view_ref (view);
    self->view = gst_row_view_new (self->schema, view->n_parts, view->picks);
    self->view->highlights = view->highlights;
  }
  gst_row_view_unref (result->view);
  result->view = gst_row_view_ref (self->view);
  return result;
}
