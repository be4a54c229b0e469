/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A name is a stream for each of its dots, which explodes what lies before the dot if
 * that is a list, and then one for the whole name. */
#include "ops/explode/explode.h"

#include "ops/explode/exploder.h"
#include "row/line-numbers.h"
#include "stream/stage-runner.h"

typedef struct {
  GstRowStream parent;
  GstRowStream *input;
  char *name;
  gsize size; /* of the part of the name that this stream explodes */
  GstRowLackPolicy policy;
  GstRowStageList *stages; /* the consumer's */
  char *input_name;

  GstRowSchema *given; /* the latest, or NULL */
  GstRowView *given_view;
  guint column;
  GstRowExplosion *explosion; /* NULL while there is nothing to explode */
  GstRowFieldSighting sighting;

  GstRowBatch *batch; /* until all of it is exploded */
  GstRowExploder *exploder;
  gboolean is_batch_new;
} Explode;

static gboolean
is_last (const Explode *self)
{
  return self->name[self->size] == '\0';
}

gboolean
gst_row_explode_find_column (const GstRowSchema *schema, const char *name,
    const char *input, guint *column, gsize *size, GError **error)
{
  g_autofree char *start = g_strdup (name);
  char *dot;

  while (gst_row_schema_try_resolve (schema, start, input, column, error)) {
    *size = strlen (start);
    if (*column != GST_ROW_NO_COLUMN || (dot = strrchr (start, '.')) == NULL)
      return TRUE;
    *dot = '\0';
  }
  return gst_row_error_prepend (error, "{explode}: ");
}

static gboolean
fail_on_late_field (const Explode *self, GError **error)
{
  g_autofree char *quoted = gst_row_quote (self->given->columns[self->column].name, -1);

  return gst_row_fail (error, COLUMN,
      "{explode} has been applied to %s of {input:%s}, and a later field fits it better.\n"
      "Name all fields in {columns}.",
      quoted, self->input_name);
}

/* An input without any column is empty, and has nothing to explode. */
static gboolean
check_column_found (const Explode *self, GError **error)
{
  if (!is_last (self) || self->column != GST_ROW_NO_COLUMN || self->given->n_columns == 0)
    return TRUE;
  gst_row_schema_fail_unknown (self->given, self->name, self->input_name, error);
  return self->policy.allows (self->policy.data, self->name, error);
}

static void
check_field_found (const Explode *self, GError **error)
{
  g_autofree char *column = NULL, *field = NULL;

  if (!is_last (self) || self->sighting != GST_ROW_FIELD_LACKING)
    return;
  column = gst_row_quote (self->given->columns[self->column].name, -1);
  field = gst_row_quote (self->explosion->path, -1);
  gst_row_set_error (error, COLUMN,
      "{input:%s}: no value of the column %s has a field %s.\n"
      "Check its spelling, in which letter case counts.",
      self->input_name, column, field);
  self->policy.allows (self->policy.data, self->name, error);
}

static gboolean
follow_schema (Explode *self, const GstRowBatch *batch, GError **error)
{
  const gboolean has_new_view = gst_row_view_replace (&self->given_view, batch->view);
  g_autofree char *path = NULL;
  guint column;
  gsize size = 0;

  if (!gst_row_schema_replace (&self->given, batch->schema) && !has_new_view)
    return TRUE;
  if (self->input_name == NULL)
    self->input_name =
        g_strdup (batch->origin.name != NULL ? batch->origin.name : "the input");
  if (!gst_row_explode_find_column (
          self->given, self->name, self->input_name, &column, &size, error))
    return FALSE;
  if (self->column != GST_ROW_NO_COLUMN && column != self->column)
    return fail_on_late_field (self, error);
  self->column = column;

  g_clear_pointer (&self->explosion, gst_row_owner_unref);
  if (column == GST_ROW_NO_COLUMN || size > self->size)
    return self->given->is_open || check_column_found (self, error);
  if (size < self->size)
    path = g_strndup (self->name + size + 1, self->size - size - 1);
  self->explosion =
      gst_row_explosion_new (batch, column, path, is_last (self), self->stages);
  return TRUE;
}

/* What the input's batch says of its rows. */
static void
inherit (Explode *self, GstRowBatch *rows)
{
  const GstRowBatch *batch = self->batch;

  gst_row_set_origin_of_copies (rows, batch);
  rows->never_waits = batch->never_waits;
  rows->merged_columns = batch->merged_columns;
  rows->skipped.is_counted = batch->skipped.is_counted;
  if (gst_row_batch_has_stage_list (batch) && !gst_row_batch_has_stage_list (rows))
    gst_row_stage_list_attach (self->stages, rows);
  if (!self->is_batch_new)
    return;
  self->is_batch_new = FALSE;
  if (batch->n_rows > 0)
    rows->n_expected_rows =
        batch->n_expected_rows * MAX (rows->n_rows, batch->n_rows) / batch->n_rows;
  rows->short_rows = batch->short_rows;
  rows->skipped = batch->skipped;
  /* A skipped row has no place among the elements. */
  rows->skipped.line = rows->skipped.n_rows_before = 0;
}

static void
drop_batch (Explode *self)
{
  g_clear_pointer (&self->exploder, gst_row_owner_unref);
  g_clear_pointer (&self->batch, gst_row_batch_unref);
}

static GstRowBatch *
take_rows (Explode *self, GError **error)
{
  guint bad_row = 0;
  GstRowBatch *rows = gst_row_exploder_next (self->exploder, &bad_row, error);

  if (rows == NULL) {
    gst_row_error_name_column (error, self->name);
    gst_row_error_locate (error, gst_row_batch_locate (self->batch, bad_row), ", ");
    return NULL;
  }
  inherit (self, rows);
  self->sighting = MAX (self->sighting, gst_row_exploder_get_sighting (self->exploder));
  if (gst_row_exploder_is_done (self->exploder))
    drop_batch (self);
  return rows;
}

static GstRowBatch *
explode_next (
    GstRowStream *stream, guint max_rows, GCancellable *cancellable, GError **error)
{
  Explode *self = (Explode *) stream;
  g_autoptr (GstRowBatch) batch = NULL;

  if (self->batch != NULL)
    return take_rows (self, error);
  batch = gst_row_stream_next (self->input, max_rows, cancellable, error);
  if (batch == NULL && *error == NULL && self->given != NULL &&
      (!self->given->is_open || check_column_found (self, error)))
    check_field_found (self, error);
  if (batch == NULL || !follow_schema (self, batch, error))
    return NULL;
  if (self->explosion == NULL)
    return g_steal_pointer (&batch);

  self->exploder = gst_row_exploder_get (self->explosion, batch);
  self->batch = g_steal_pointer (&batch);
  self->is_batch_new = TRUE;
  return take_rows (self, error);
}

static void
explode_close (GstRowStream *stream)
{
  drop_batch ((Explode *) stream);
  gst_row_stream_close (((Explode *) stream)->input);
}

static void
explode_clear (GstRowStream *stream)
{
  Explode *self = (Explode *) stream;

  drop_batch (self);
  gst_row_stream_free (self->input);
  g_free (self->name);
  gst_row_owner_unref (self->stages);
  g_free (self->input_name);
  g_clear_pointer (&self->given, gst_row_schema_unref);
  g_clear_pointer (&self->given_view, gst_row_view_unref);
  g_clear_pointer (&self->explosion, gst_row_owner_unref);
}

static GstRowStream *
step_new (GstRowStream *input, const char *name, gsize size, GstRowLackPolicy policy)
{
  static const GstRowStreamClass klass = { explode_next, explode_close, explode_clear };
  Explode *self = gst_row_stream_new (&klass, sizeof *self);

  self->input = gst_row_stage_runner_new (input);
  self->name = g_strdup (name);
  self->size = size;
  self->policy = policy;
  self->stages = gst_row_stage_list_new ();
  self->column = GST_ROW_NO_COLUMN;
  return &self->parent;
}

/* Whether the first @size bytes of @start are @name, or the way to it. */
static gboolean
leads_to (const char *start, gsize size, const char *name)
{
  return strncmp (start, name, size) == 0 && (name[size] == '\0' || name[size] == '.');
}

GstRowStream *
gst_row_explode_new (
    GstRowStream *input, const char *const *names, GstRowLackPolicy policy)
{
  for (guint i = 0; names[i] != NULL; i++) {
    const char *name = names[i];

    for (const char *dot = name; (dot = strchr (dot, '.')) != NULL; dot++)
      if (i == 0 || !leads_to (name, dot - name, names[i - 1]))
        input = step_new (input, name, dot - name, policy);
    input = step_new (input, name, strlen (name), policy);
  }
  return input;
}

gboolean
gst_row_explode_may_change (const char *const *names, const char *column)
{
  g_autofree char *start = gst_row_loosen_name (column);

  for (; *names != NULL; names++) {
    g_autofree char *name = gst_row_loosen_name (*names);

    if (leads_to (start, strlen (start), name))
      return TRUE;
  }
  return FALSE;
}
