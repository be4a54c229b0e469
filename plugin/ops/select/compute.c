/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/select/compute.h"

#include "row/stage.h"

#define MAX_COMPUTED_BYTES ((gsize) 1 << 20)

typedef struct {
  GstRowStage parent;
  GstRowProjection *projection;
  GstRowView *view;
} Stage;

typedef struct {
  GstRowStream parent;
  GstRowStream *input;
  GstRowSelectList *list;
  GstRowView *input_view; /* the latest */
  GstRowView *view;       /* the same with the computed part */
  GstRowBatch *batch;     /* until all of it is computed */
  guint next_row;
  Stage *stage;            /* or NULL */
  GstRowStageList *stages; /* the consumer's */
} Compute;

static GstRowView *
change_parts (const GstRowView *view, guint n_parts)
{
  GstRowView *changed = gst_row_view_new (view->schema, n_parts, view->picks);

  changed->highlights = view->highlights;
  return changed;
}

GstRowView *
gst_row_compute_input_view (GstRowView *view, guint n_parts)
{
  g_autoptr (GstRowView) whole = view;

  return view->n_parts == n_parts ? g_steal_pointer (&whole)
                                  : change_parts (view, n_parts);
}

static gpointer
run_stage (const GstRowStage *stage, const GstRowBatch *batch, gconstpointer unused)
{
  const Stage *self = (const Stage *) stage;
  g_autoptr (GstRowBatch) computed =
      gst_row_batch_new (self->view->schema, self->view, 0);

  if (gst_row_batch_count_parts (batch) + 1 != self->view->n_parts ||
      !gst_row_projection_compute (
          self->projection, computed, batch->records, batch->n_rows, MAX_COMPUTED_BYTES))
    return NULL;
  gst_row_stage_list_run (stage->results_list, computed);
  return g_steal_pointer (&computed);
}

static void
clear_stage (gpointer stage)
{
  gst_row_owner_unref (((Stage *) stage)->projection);
  gst_row_view_unref (((Stage *) stage)->view);
}

static GstRowBatch *
take_staged_rows (Compute *self)
{
  GstRowProjection *projection = gst_row_select_list_get_projection (self->list);

  if (self->stage == NULL || self->stage->projection != projection ||
      self->stage->view != self->view) {
    g_clear_pointer (&self->stage, gst_row_owner_unref);
    self->stage = gst_row_stage_new (
        (GstRowStage){ .run = run_stage, .results_list = self->stages }, sizeof (Stage),
        clear_stage);
    self->stage->projection = gst_row_owner_ref (projection);
    self->stage->view = gst_row_view_ref (self->view);
  }
  return gst_row_batch_use_stage (self->batch, &self->stage->parent);
}

static GstRowBatch *
compute_rows (Compute *self)
{
  GstRowBatch *batch = self->batch;
  GstRowBatch *computed = gst_row_batch_new (self->view->schema, self->view, 0);
  GError *error = NULL;

  gst_row_batch_inherit (computed, batch, self->next_row);
  if (!gst_row_select_list_compute_rows (self->list, computed,
          self->next_row > 0
              ? batch->records + (gsize) self->next_row * batch->view->n_parts
              : batch->records,
          batch->n_rows - self->next_row, MAX_COMPUTED_BYTES, &error))
    gst_row_stream_fail_later (&self->parent, error);
  return computed;
}

static void
follow_view (Compute *self, GstRowView *view)
{
  if (!gst_row_view_replace (&self->input_view, view))
    return;
  g_clear_pointer (&self->view, gst_row_view_unref);
  self->view = change_parts (view, view->n_parts + 1);
}

static GstRowBatch *
compute_next (
    GstRowStream *stream, guint max_rows, GCancellable *cancellable, GError **error)
{
  Compute *self = (Compute *) stream;
  GstRowBatch *computed = NULL;
  gboolean uses_stage = FALSE;

  if (self->batch == NULL) {
    self->batch = gst_row_stream_next (self->input, max_rows, cancellable, error);
    if (self->batch == NULL || !gst_row_select_list_is_computing (self->list))
      return g_steal_pointer (&self->batch);
    self->next_row = 0;
    follow_view (self, self->batch->view);
    if ((uses_stage = gst_row_batch_has_stage_list (self->batch)))
      computed = take_staged_rows (self);
  }
  if (computed != NULL) {
    gst_row_batch_inherit (computed, self->batch, 0);
  } else {
    computed = compute_rows (self);
    if (uses_stage)
      gst_row_stage_list_attach (self->stages, computed);
  }
  if ((self->next_row += computed->n_rows) == self->batch->n_rows)
    g_clear_pointer (&self->batch, gst_row_batch_unref);
  return computed;
}

static void
compute_close (GstRowStream *stream)
{
  gst_row_stream_close (((Compute *) stream)->input);
}

static void
compute_clear (GstRowStream *stream)
{
  Compute *self = (Compute *) stream;

  g_clear_pointer (&self->batch, gst_row_batch_unref);
  gst_row_stream_free (self->input);
  g_clear_pointer (&self->input_view, gst_row_view_unref);
  g_clear_pointer (&self->view, gst_row_view_unref);
  g_clear_pointer (&self->stage, gst_row_owner_unref);
  gst_row_owner_unref (self->stages);
}

GstRowStream *
gst_row_compute_stream_new (GstRowStream *input, GstRowSelectList *list)
{
  static const GstRowStreamClass klass = { compute_next, compute_close, compute_clear };
  Compute *self;

  if (list == NULL || !gst_row_select_list_may_compute (list))
    return input;
  self = gst_row_stream_new (&klass, sizeof *self);
  self->input = input;
  self->list = list;
  self->stages = gst_row_stage_list_new ();
  return &self->parent;
}
