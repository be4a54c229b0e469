/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/select/drop.h"

#include "base/setting-parse.h"
#include "row/column-layout.h"

typedef struct {
  GstRowStream parent;
  GstRowStream *input;
  GStrv names;
  GstRowLayout *layout;
  GstRowSchema *schema;   /* the input's latest */
  guint n_seen;           /* of its columns */
  GstRowView *input_view; /* the latest, or NULL */
  GstRowView *view;
} Drop;

static gboolean
bind (Drop *self, const char *input, GError **error)
{
  const GstRowSchema *schema = self->schema;
  g_autofree gboolean *is_dropped = g_new0 (gboolean, schema->n_columns + 1);
  guint column;

  for (GStrv name = self->names; *name != NULL; name++) {
    if (!gst_row_schema_resolve (schema, *name, input, &column, error))
      return FALSE;
    if (column != GST_ROW_NO_COLUMN)
      is_dropped[column] = TRUE;
  }
  gst_row_layout_set_input (self->layout, 0, self->schema, input);
  for (; self->n_seen < schema->n_columns; self->n_seen++)
    if (!is_dropped[self->n_seen] &&
        !gst_row_layout_add (self->layout, schema->columns[self->n_seen].name,
            (GstRowPick){ { 0, self->n_seen }, GST_ROW_NO_SOURCE }, error))
      return FALSE;
  if (!schema->is_open && schema->n_columns > 0 &&
      gst_row_layout_count_outputs (self->layout) == 0)
    return gst_row_fail (error, COLUMN, "{drop} leaves no column.\nKeep at least one.");
  g_clear_pointer (&self->view, gst_row_view_unref);
  self->view = gst_row_layout_make_view (self->layout, 1);
  if (self->input_view != NULL)
    self->view = gst_row_view_compose (self->view, self->input_view);
  return TRUE;
}

/* At the input's end: fails if a JSON field never appeared. */
static void
finish (const Drop *self, GError **error)
{
  const char *input = self->layout->inputs[0].name;
  guint column;

  for (GStrv name = self->names; self->n_seen > 0 && *name != NULL && *error == NULL;
       name++)
    if (gst_row_schema_resolve (self->schema, *name, input, &column, error) &&
        column == GST_ROW_NO_COLUMN)
      gst_row_schema_fail_unknown (self->schema, *name, input, error);
}

static GstRowBatch *
drop_next (
    GstRowStream *stream, guint max_rows, GCancellable *cancellable, GError **error)
{
  Drop *self = (Drop *) stream;
  g_autoptr (GstRowBatch) batch =
      gst_row_stream_next (self->input, max_rows, cancellable, error);
  gboolean has_new_columns;

  if (batch == NULL) {
    finish (self, error);
    return NULL;
  }
  has_new_columns = gst_row_schema_replace (&self->schema, batch->schema);
  if ((gst_row_view_replace (&self->input_view, batch->view) || has_new_columns) &&
      !bind (self,
          batch->origin.name != NULL && batch->view == NULL ? batch->origin.name
                                                            : "the result",
          error))
    return NULL;
  return gst_row_batch_new_viewing (batch, self->view);
}

static void
drop_close (GstRowStream *stream)
{
  gst_row_stream_close (((Drop *) stream)->input);
}

static void
drop_clear (GstRowStream *stream)
{
  Drop *self = (Drop *) stream;

  gst_row_stream_free (self->input);
  g_strfreev (self->names);
  gst_row_layout_free (self->layout);
  g_clear_pointer (&self->schema, gst_row_schema_unref);
  g_clear_pointer (&self->input_view, gst_row_view_unref);
  g_clear_pointer (&self->view, gst_row_view_unref);
}

GstRowStream *
gst_row_drop_new (GstRowStream *input, const char *names, GError **error)
{
  static const GstRowStreamClass klass = { drop_next, drop_close, drop_clear };
  GStrv parsed;
  Drop *self;

  if (input == NULL || names == NULL)
    return input;
  if ((parsed = gst_row_parse_names (names, "drop", error)) == NULL) {
    gst_row_stream_free (input);
    return NULL;
  }
  self = gst_row_stream_new (&klass, sizeof *self);
  self->input = input;
  self->names = parsed;
  self->layout = gst_row_layout_new ();
  return &self->parent;
}
