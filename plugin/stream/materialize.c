/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "stream/materialize.h"

#include "base/error.h"
#include "row/batch-builder.h"
#include "row/line-numbers.h"
#include "stream/stage-runner.h"

/* Rows may repeat large cells, so a batch's copy ends at about this weight. */
#define MAX_COPY_WEIGHT ((gsize) 1 << 20)

typedef struct {
  GstRowStage parent;
  GstRowView *view;
  gboolean keeps_lines;
} Stage;

typedef struct {
  GstRowStream parent;
  GstRowStream *input;
  GstRowOrigin origin; /* of the next row */
  GstRowBuilder *builder;
  GstRowBatch *viewed; /* until all of it is copied */
  guint next_row;
  gboolean keeps_lines;
  Stage *stage;            /* or NULL */
  GstRowStageList *stages; /* the consumer's, for the copies */
} Materializer;

static gsize
measure_row (const GstRowView *view, const GstRowRecord *parts)
{
  gsize size = 0;

  for (guint i = 0; i < view->schema->n_columns; i++)
    size += gst_row_view_cell (view, parts, i).size;
  return size;
}

/* A bound on the size of a row that needs no look at its cells. */
static gboolean
is_surely_small (const GstRowView *view, const GstRowRecord *parts)
{
  gsize total = 0, size;

  for (guint i = 0; i < view->n_parts; i++) {
    gst_row_record_extent (&parts[i], &size);
    total += size;
  }
  return total * view->schema->n_columns <= GST_ROW_MAX_ROW_SIZE;
}

/* Copies some of @n_rows rows, and stops before one that *@is_too_large. */
static GstRowBatch *
copy_rows (const GstRowView *view, const GstRowRecord *parts, guint n_rows,
    gboolean keeps_lines, GstRowBuilder *builder, gboolean *is_too_large)
{
  GstRowBatch *copy = gst_row_batch_new (view->schema, NULL, n_rows);
  const gsize max_weight = copy->owner.weight + MAX_COPY_WEIGHT;

  *is_too_large = FALSE;
  while (copy->n_rows < n_rows && copy->owner.weight < max_weight && !*is_too_large) {
    GstRowRecord *records = copy->records + copy->n_rows;
    g_autoptr (GstRowBatch) built = NULL;

    for (; copy->n_rows < n_rows && !gst_row_builder_is_full (builder);
         copy->n_rows++, parts += view->n_parts) {
      *is_too_large = !is_surely_small (view, parts) &&
          measure_row (view, parts) > GST_ROW_MAX_ROW_SIZE;
      if (*is_too_large)
        break;
      if (keeps_lines)
        gst_row_builder_leave_word (builder);
      gst_row_builder_add_viewed (builder, view, parts);
    }
    built = gst_row_builder_finish (builder, view->schema);
    for (guint row = 0; row < built->n_rows; row++)
      records[row] = built->records[row];
    gst_row_batch_pin (copy, built);
  }
  return copy;
}

static gpointer
run_stage (const GstRowStage *stage, const GstRowBatch *batch, gconstpointer unused)
{
  const GstRowView *view = ((const Stage *) stage)->view;
  g_autoptr (GstRowBuilder) builder = gst_row_builder_new ();
  g_autoptr (GstRowBatch) copy = NULL;
  gboolean is_too_large;

  if (gst_row_batch_count_parts (batch) != view->n_parts)
    return NULL;
  copy = copy_rows (view, batch->records, batch->n_rows,
      ((const Stage *) stage)->keeps_lines, builder, &is_too_large);
  if (is_too_large)
    return NULL;
  gst_row_stage_list_run (stage->results_list, copy);
  return g_steal_pointer (&copy);
}

static void
clear_stage (gpointer stage)
{
  gst_row_view_unref (((Stage *) stage)->view);
}

static GstRowBatch *
take_staged_copy (Materializer *self)
{
  GstRowView *view = self->viewed->view;

  if (self->stage == NULL || self->stage->view != view) {
    g_clear_pointer (&self->stage, gst_row_owner_unref);
    self->stage = gst_row_stage_new (
        (GstRowStage){ .run = run_stage, .results_list = self->stages }, sizeof (Stage),
        clear_stage);
    self->stage->view = gst_row_view_ref (view);
    self->stage->keeps_lines = self->keeps_lines;
  }
  return gst_row_batch_use_stage (self->viewed, &self->stage->parent);
}

static GstRowBatch *
copy_some (Materializer *self)
{
  const GstRowBatch *viewed = self->viewed;
  const gboolean is_first = self->next_row == 0;
  const gboolean uses_stage = is_first && gst_row_batch_has_stage_list (viewed);
  GstRowBatch *copy = uses_stage ? take_staged_copy (self) : NULL;
  gboolean is_too_large = FALSE;
  GError *error = NULL;

  if (copy == NULL) {
    copy = copy_rows (viewed->view,
        is_first ? viewed->records
                 : viewed->records + (gsize) self->next_row * viewed->view->n_parts,
        viewed->n_rows - self->next_row, self->keeps_lines, self->builder, &is_too_large);
    if (uses_stage)
      gst_row_stage_list_attach (self->stages, copy);
  }
  if (is_too_large) {
    gst_row_set_error (&error, LIMIT,
        "{input:%s}: a row is larger than %zu MiB, which is the limit.",
        self->origin.name, GST_ROW_MAX_ROW_SIZE >> 20);
    gst_row_stream_fail_later (&self->parent, error);
  }

  if (self->keeps_lines && viewed->origin.name != NULL) {
    gst_row_number_copies (copy, viewed, self->next_row);
    gst_row_set_origin_of_copies (copy, viewed);
    copy->n_expected_rows = viewed->n_expected_rows;
  }
  copy->never_waits = viewed->never_waits;
  if (is_first)
    copy->skipped = viewed->skipped;
  if ((self->next_row += copy->n_rows) == viewed->n_rows)
    g_clear_pointer (&self->viewed, gst_row_batch_unref);
  return copy;
}

static GstRowBatch *
materializer_next (
    GstRowStream *stream, guint max_rows, GCancellable *cancellable, GError **error)
{
  Materializer *self = (Materializer *) stream;
  g_autoptr (GstRowBatch) copy = NULL;

  if (self->viewed == NULL) {
    g_autoptr (GstRowBatch) given =
        gst_row_stream_next (self->input, max_rows, cancellable, error);

    if (given == NULL)
      return NULL;
    if (given->view == NULL)
      return gst_row_batch_number (given, &self->origin);
    self->viewed = g_steal_pointer (&given);
    self->next_row = 0;
  }
  copy = copy_some (self);
  return gst_row_batch_number (copy, &self->origin);
}

static void
materializer_close (GstRowStream *stream)
{
  gst_row_stream_close (((Materializer *) stream)->input);
}

static void
materializer_clear (GstRowStream *stream)
{
  Materializer *self = (Materializer *) stream;

  gst_row_stream_free (self->input);
  gst_row_builder_free (self->builder);
  g_clear_pointer (&self->viewed, gst_row_batch_unref);
  g_clear_pointer (&self->stage, gst_row_owner_unref);
  gst_row_owner_unref (self->stages);
  g_ref_string_release (self->origin.name);
}

GstRowStream *
gst_row_materialize_new (GstRowStream *input, const char *name)
{
  static const GstRowStreamClass klass = { materializer_next, materializer_close,
    materializer_clear };
  Materializer *self = gst_row_stream_new (&klass, sizeof *self);

  self->input = gst_row_stage_runner_new (input);
  self->stages = gst_row_stage_list_new ();
  self->origin = (GstRowOrigin){ .name = g_ref_string_new (name), .first = 1 };
  self->builder = gst_row_builder_new ();
  return &self->parent;
}

GstRowStream *
gst_row_materialize_new_keeping_lines (GstRowStream *input, const char *name)
{
  GstRowStream *stream = gst_row_materialize_new (input, name);

  ((Materializer *) stream)->keeps_lines = TRUE;
  return stream;
}
