/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/select/select.h"

#include "ops/select/compute.h"
#include "ops/select/filter.h"
#include "stream/stage-runner.h"

typedef struct {
  GstRowStream parent;
  GstRowStream *input;
  GstRowCondition *where;        /* or NULL */
  GstRowFilter *filter;          /* with that */
  GstRowSelectList *select_list; /* or NULL */
  GstRowLayout *layout;
  GstRowOrigin origin;    /* of the next row */
  GstRowSchema *schema;   /* the input's latest */
  GstRowView *input_view; /* likewise, or NULL */
  GstRowView *view;       /* NULL without a select list */
} Select;

static gboolean
bind (Select *self, const GstRowBatch *batch, GError **error)
{
  const char *input = batch->origin.name;
  GstRowView *view;

  if (self->where != NULL) {
    gst_row_condition_set_view (self->where, batch->view);
    if (!gst_row_condition_bind (self->where, 0, batch->schema, input, error))
      return FALSE;
  }
  if (self->select_list == NULL)
    return TRUE;

  gst_row_layout_set_input (self->layout, 0, batch->schema, input);
  gst_row_select_list_set_view (self->select_list, batch->view);
  if (!gst_row_select_list_apply (self->select_list, self->layout, error))
    return FALSE;
  view = gst_row_layout_make_view (self->layout, 1);
  g_clear_pointer (&self->view, gst_row_view_unref);
  self->view = gst_row_compute_input_view (
      batch->view != NULL ? gst_row_view_compose (view, batch->view) : view,
      gst_row_batch_count_parts (batch));
  return TRUE;
}

static void
finish (Select *self, GError **error)
{
  self->layout->inputs[0].has_ended = TRUE;
  if (self->where != NULL && !gst_row_condition_finish (self->where, 0, error))
    return;
  if (self->select_list != NULL)
    gst_row_select_list_check_found (self->select_list, self->layout, error);
}

static GstRowBatch *
select_next (
    GstRowStream *stream, guint max_rows, GCancellable *cancellable, GError **error)
{
  Select *self = (Select *) stream;

  for (;;) {
    g_autoptr (GstRowBatch) given =
        gst_row_stream_next (self->input, max_rows, cancellable, error);
    g_autoptr (GstRowBatch) batch = NULL, kept = NULL;
    gboolean has_new_columns;

    if (given == NULL) {
      if (*error == NULL)
        finish (self, error);
      return NULL;
    }
    batch = gst_row_batch_number (given, &self->origin);
    has_new_columns = gst_row_schema_replace (&self->schema, batch->schema);
    if ((gst_row_view_replace (&self->input_view, batch->view) || has_new_columns) &&
        !bind (self, batch, error))
      return NULL;

    if (self->where != NULL)
      gst_row_condition_search (self->where, 0, batch);
    if (self->select_list != NULL)
      gst_row_select_list_search (self->select_list, 0, batch);

    /* A batch with a summary has no rows to test. */
    kept = self->filter != NULL && batch->summary == NULL
        ? gst_row_filter_apply (self->filter, batch, error)
        : gst_row_batch_ref (batch);
    if (*error != NULL)
      gst_row_stream_fail_later (stream, g_steal_pointer (error));
    else if (kept->n_rows == 0 && !has_new_columns && kept->skipped.count == 0 &&
        kept->skipped.n_bad == 0 && kept->summary == NULL)
      continue;
    return self->view != NULL ? gst_row_batch_new_viewing (kept, self->view)
                              : g_steal_pointer (&kept);
  }
}

static void
select_close (GstRowStream *stream)
{
  gst_row_stream_close (((Select *) stream)->input);
}

static void
select_clear (GstRowStream *stream)
{
  Select *self = (Select *) stream;

  gst_row_stream_free (self->input);
  g_clear_pointer (&self->filter, gst_row_filter_free);
  g_clear_pointer (&self->where, gst_row_condition_free);
  g_clear_pointer (&self->select_list, gst_row_select_list_free);
  gst_row_layout_free (self->layout);
  g_ref_string_release (self->origin.name);
  g_clear_pointer (&self->schema, gst_row_schema_unref);
  g_clear_pointer (&self->input_view, gst_row_view_unref);
  g_clear_pointer (&self->view, gst_row_view_unref);
}

static gboolean
parse (Select *self, const GstRowSelectOptions *options, GError **error)
{
  if (options->where != NULL) {
    self->where =
        gst_row_condition_parse (options->where, "where", 1, &options->notation, error);
    if (self->where == NULL)
      return FALSE;
    self->filter = gst_row_filter_new (self->where);
  }
  if (options->select == NULL)
    return TRUE;
  self->select_list = gst_row_select_list_parse (options->select,
      &(GstRowSelectSettings){ 1, 1, options->notation, { options->notation } }, error);
  return self->select_list != NULL;
}

GstRowStream *
gst_row_select_stream_new (
    GstRowStream *input, const GstRowSelectOptions *options, GError **error)
{
  static const GstRowStreamClass klass = { select_next, select_close, select_clear };
  Select *self = gst_row_stream_new (&klass, sizeof *self);
  g_autoptr (GstRowStream) stream = &self->parent;

  self->input = gst_row_stage_runner_new (input);
  self->origin = (GstRowOrigin){ .name = g_ref_string_new ("the input"), .first = 1 };
  self->layout = gst_row_layout_new ();
  return parse (self, options, error)
      ? gst_row_compute_stream_new (g_steal_pointer (&stream), self->select_list)
      : NULL;
}
