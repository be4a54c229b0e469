/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/select/select.h"

#include "expr/condition.h"
#include "expr/select-list.h"
#include "stream/materialize.h"

typedef struct {
  GstRowStream parent;
  GstRowStream *input;
  GstRowCondition *where;        /* or NULL */
  GstRowSelectList *select_list; /* or NULL */
  GstRowLayout *layout;
  GstRowSchema *schema; /* the input's latest */
  GstRowView *view;     /* NULL without a select list */
} Select;

static gboolean
bind (Select *self, const GstRowBatch *batch, GError **error)
{
  const char *input = batch->origin.name;

  if (self->where != NULL &&
      !gst_row_condition_bind (self->where, 0, batch->schema, input, error))
    return FALSE;
  if (self->select_list == NULL)
    return TRUE;

  gst_row_layout_set_input (self->layout, 0, batch->schema, input);
  if (!gst_row_select_list_apply (self->select_list, self->layout, error))
    return FALSE;
  g_clear_pointer (&self->view, gst_row_view_unref);
  self->view = gst_row_layout_make_view (self->layout, 1);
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

/* The rows that pass, up to the first that cannot be tested. */
static GstRowBatch *
filter (Select *self, GstRowBatch *batch, GError **error)
{
  GstRowBatch *kept = gst_row_batch_new (batch->schema, NULL, batch->n_rows);

  for (guint row = 0; row < batch->n_rows; row++) {
    const GstRowRecord *record = &batch->records[row];
    gboolean is_true;

    if (!gst_row_condition_test (self->where, &record, &is_true, error)) {
      gst_row_error_locate (error, gst_row_batch_locate (batch, row), ", ");
      break;
    }
    if (is_true)
      kept->records[kept->n_rows++] = *record;
  }

  gst_row_batch_pin (kept, batch);
  kept->never_waits = batch->never_waits;
  kept->merged_columns = batch->merged_columns;
  kept->skipped = batch->skipped;
  /* Once rows are filtered out, a skipped one has no place among the rest. */
  kept->skipped.line = kept->skipped.n_rows_before = 0;
  /* Lines can still be counted in the text, but row numbers would now be wrong. */
  if (batch->origin.text != NULL || batch->origin.has_numbered_records)
    gst_row_batch_set_origin (kept, &batch->origin);
  return kept;
}

static GstRowBatch *
pick_columns (Select *self, GstRowBatch *batch)
{
  GstRowBatch *viewed = gst_row_batch_new_viewing (batch, self->view);
  GError *error = NULL;

  if (!gst_row_select_list_compute (self->select_list, viewed, &error))
    gst_row_stream_fail_later (&self->parent, error);
  return viewed;
}

static GstRowBatch *
select_next (
    GstRowStream *stream, guint max_rows, GCancellable *cancellable, GError **error)
{
  Select *self = (Select *) stream;

  for (;;) {
    g_autoptr (GstRowBatch) batch =
        gst_row_stream_next (self->input, max_rows, cancellable, error);
    g_autoptr (GstRowBatch) kept = NULL;
    gboolean has_new_columns;

    if (batch == NULL) {
      if (*error == NULL)
        finish (self, error);
      return NULL;
    }
    has_new_columns = gst_row_schema_replace (&self->schema, batch->schema);
    if (has_new_columns && !bind (self, batch, error))
      return NULL;

    kept = self->where != NULL ? filter (self, batch, error) : gst_row_batch_ref (batch);
    if (*error != NULL)
      gst_row_stream_fail_later (stream, g_steal_pointer (error));
    else if (kept->n_rows == 0 && !has_new_columns && kept->skipped.count == 0 &&
        kept->skipped.n_bad == 0)
      continue;
    return self->view != NULL ? pick_columns (self, kept) : g_steal_pointer (&kept);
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
  g_clear_pointer (&self->where, gst_row_condition_free);
  g_clear_pointer (&self->select_list, gst_row_select_list_free);
  gst_row_layout_free (self->layout);
  g_clear_pointer (&self->schema, gst_row_schema_unref);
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

  self->input = gst_row_materialize_new (input, "the input");
  self->layout = gst_row_layout_new ();
  return parse (self, options, error) ? g_steal_pointer (&stream) : NULL;
}
