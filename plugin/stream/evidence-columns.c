/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Chooses the columns and fields that a watch collects evidence for. */
#include "stream/evidence-watch-private.h"

static guint
is_filled (GstRowCell cell, GstRowAspect aspect, GstRowBlock **scratch)
{
  return cell.size > 0;
}

static guint
is_nested (GstRowCell cell, GstRowAspect aspect, GstRowBlock **scratch)
{
  cell = gst_row_cell_trim (cell);
  return cell.size > 0 && (*cell.bytes == '{' || *cell.bytes == '[');
}

static void
add_column (Watch *self, guint index, GstRowField *field, GstRowWatch watch,
    GstRowEvidence *evidence)
{
  const guint64 n_rows = watch == GST_ROW_WATCH_ALL ? G_MAXUINT64
      : watch == GST_ROW_WATCH_START                ? N_FIRST_ROWS
                                                    : 0;

  g_array_append_vals (self->columns, &(Column){ { index, field }, n_rows, evidence }, 1);
}

/* Watches the fields that are named within a new column, which has @evidence. */
static void
add_fields (Watch *self, guint index, const GPtrArray *fields, GstRowEvidence *evidence)
{
  for (guint i = 0; i < fields->len; i++) {
    const GstRowField *named = fields->pdata[i];

    for (guint j = 0; j < named->n_sources; j++) {
      const char *path = named->sources[j].path;

      if (named->sources[j].column == index && path != NULL &&
          gst_row_evidence_find_field (evidence, path) == NULL)
        add_column (self, index, gst_row_field_new (self->relabel.schema, index, path),
            self->wants (self->data, &named->column),
            g_atomic_rc_box_acquire (gst_row_evidence_add_field (evidence, path)));
    }
  }
}

static GPtrArray *
find_named_fields (const Watch *self)
{
  const GPtrArray *names =
      self->list_names != NULL ? self->list_names (self->data) : NULL;
  GPtrArray *fields = g_ptr_array_new_with_free_func (gst_row_owner_unref);

  for (guint i = 0; names != NULL && i < names->len; i++) {
    GstRowField *field = gst_row_field_find (self->relabel.schema, names->pdata[i]);

    if (field != NULL)
      g_ptr_array_add (fields, field);
  }
  return fields;
}

/* Whether a file starts with values in @column, of which none can have fields. Then a.2
 * is a misspelled column, and need not be looked for to the end. */
static gboolean
is_flat (Watch *self, const GstRowBatch *batch, guint column, GCancellable *cancellable)
{
  const Source source = { column };

  return !batch->schema->is_open &&
      batch->schema->columns[column].type != GST_ROW_COLUMN_TYPE_JSON &&
      gst_row_evidence_watch_look_ahead (
          self, batch, 0, source, is_filled, 0, cancellable) &&
      !gst_row_evidence_watch_look_ahead (
          self, batch, 0, source, is_nested, 0, cancellable);
}

static void
ask_about_new_columns (Watch *self, const GstRowBatch *batch, GCancellable *cancellable)
{
  const GstRowSchema *schema = self->relabel.schema;
  g_autoptr (GPtrArray) fields = find_named_fields (self);
  g_autofree gboolean *has_field = g_new0 (gboolean, schema->n_columns + 1);
  const gboolean takes_samples =
      self->list_names != NULL && self->n_asked == 0 && batch->n_rows > 0;

  for (guint i = 0; i < fields->len; i++)
    gst_row_field_mark_columns (fields->pdata[i], has_field);
  for (guint i = self->n_asked; i < schema->n_columns; i++) {
    const GstRowWatch watch = self->wants (self->data, &schema->columns[i]);
    const GstRowCell first =
        takes_samples ? gst_row_batch_cell (batch, 0, i) : GST_ROW_CELL_NULL;
    const gboolean is_object = first.size > 0 && *first.bytes == '{';
    GstRowEvidence *evidence;

    if (watch == GST_ROW_WATCH_NONE && !has_field[i] && !is_object)
      continue;
    evidence = gst_row_evidence_new ();
    if (is_object)
      gst_row_evidence_set_sample (evidence, gst_row_field_sample (first));
    add_column (self, i, NULL, watch, evidence);
    if (has_field[i] && is_flat (self, batch, i, cancellable))
      gst_row_evidence_set_sample (evidence, g_strdup (""));
    else
      add_fields (self, i, fields, evidence);
  }
  self->n_asked = schema->n_columns;
}

void
gst_row_evidence_watch_follow_schema (
    Watch *self, const GstRowBatch *batch, GCancellable *cancellable)
{
  GstRowSchema *schema = self->relabel.schema;

  ask_about_new_columns (self, batch, cancellable);
  for (guint i = 0; i < self->columns->len; i++) {
    const Column *watched = &g_array_index (self->columns, Column, i);
    GstRowColumn *column;

    if (watched->source.field != NULL || watched->source.column >= schema->n_columns)
      continue;
    column = &schema->columns[watched->source.column];
    g_clear_pointer (&column->evidence, gst_row_evidence_unref);
    column->evidence = g_atomic_rc_box_acquire (watched->evidence);
  }
  g_clear_pointer (&self->stage, gst_row_owner_unref);
}
