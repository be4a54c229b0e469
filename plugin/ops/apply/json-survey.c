/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/apply/json-survey.h"

typedef struct {
  GstRowStream parent;
  GstRowStream *input;
  GArray *kinds;
} Survey;

static inline guint8
classify (GstRowCell cell)
{
  return (cell.spelling == GST_ROW_SPELLING_JSON) * GST_ROW_JSON_HAS_OTHERS |
      (cell.spelling > GST_ROW_SPELLING_JSON) * GST_ROW_JSON_HAS_STRINGS;
}

static void
note_record (guint8 *kinds, guint n_columns, const GstRowRecord *record)
{
  const GstRowSparseCell *cells = (const GstRowSparseCell *) record->bounds;

  for (guint i = 0; i < MIN (record->shape.n_cells, n_columns); i++)
    kinds[i] |= classify (gst_row_record_cell (record, i));
  if (record->shape.form != GST_ROW_FORM_SPARSE)
    return;
  for (guint i = 0; i < gst_row_shape_count_sparse_cells (record->shape); i++)
    if (cells[i].column < n_columns)
      kinds[cells[i].column] |=
          classify (gst_row_span_get (record->bytes, cells[i].span));
}

static GstRowBatch *
survey_next (
    GstRowStream *stream, guint max_rows, GCancellable *cancellable, GError **error)
{
  Survey *self = (Survey *) stream;
  GstRowBatch *batch = gst_row_stream_next (self->input, max_rows, cancellable, error);

  if (batch == NULL || !batch->schema->is_open)
    return batch;
  g_array_set_size (self->kinds, MAX (self->kinds->len, batch->schema->n_columns));
  for (guint row = 0; row < batch->n_rows; row++)
    note_record ((guint8 *) self->kinds->data, self->kinds->len, &batch->records[row]);
  return batch;
}

static void
survey_close (GstRowStream *stream)
{
  gst_row_stream_close (((Survey *) stream)->input);
}

static void
survey_clear (GstRowStream *stream)
{
  gst_row_stream_free (((Survey *) stream)->input);
  g_array_unref (((Survey *) stream)->kinds);
}

GstRowStream *
gst_row_json_survey_new (GstRowStream *input, GArray *kinds)
{
  static const GstRowStreamClass klass = { survey_next, survey_close, survey_clear };
  Survey *self = gst_row_stream_new (&klass, sizeof *self);

  self->input = input;
  self->kinds = g_array_ref (kinds);
  return &self->parent;
}
