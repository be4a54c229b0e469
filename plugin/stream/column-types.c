/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "stream/column-types.h"

#include "base/error.h"
#include "base/setting-parse.h"

typedef struct {
  GstRowStream parent;
  GstRowStream *input;
  GArray *types;
  GstRowSchema *untyped; /* the input's latest */
  GstRowSchema *typed;
} ColumnTypes;

static gboolean
fail_on_late_column (const GstRowBatch *batch, guint column, GError **error)
{
  g_autofree char *name = gst_row_quote (batch->schema->columns[column].name, -1);

  return gst_row_fail (error, COLUMN,
      "{input:%s}: the field %s appears after all columns have got their types.\n"
      "Name all fields in {columns}.",
      batch->origin.name, name);
}

static gboolean
follow_schema (ColumnTypes *self, const GstRowBatch *batch, GError **error)
{
  guint n_columns = batch->schema->n_columns;

  if (!gst_row_schema_replace (&self->untyped, batch->schema))
    return TRUE;
  if (self->types->len > n_columns && !batch->schema->is_open)
    return gst_row_fail (error, SETTINGS,
        "{column-types} has %u types, and {input:%s} has %u columns.", self->types->len,
        batch->origin.name, n_columns);
  if (self->typed != NULL && !self->typed->is_open && n_columns > self->types->len)
    return fail_on_late_column (batch, self->types->len, error);

  g_clear_pointer (&self->typed, gst_row_schema_unref);
  self->typed = gst_row_schema_copy (batch->schema);
  /* Stacking has to drop a type that a late, untyped field could contradict. */
  self->typed->is_open &= n_columns != self->types->len;
  for (guint i = 0; i < MIN (self->types->len, n_columns); i++)
    self->typed->columns[i].type = g_array_index (self->types, GstRowColumnType, i);
  return TRUE;
}

static GstRowBatch *
column_types_next (
    GstRowStream *stream, guint max_rows, GCancellable *cancellable, GError **error)
{
  ColumnTypes *self = (ColumnTypes *) stream;
  g_autoptr (GstRowBatch) given =
      gst_row_stream_next (self->input, max_rows, cancellable, error);
  GstRowBatch *batch;

  if (given == NULL || !follow_schema (self, given, error))
    return NULL;
  batch = gst_row_batch_slice (given, 0, given->n_rows);
  gst_row_schema_replace (&batch->schema, self->typed);
  return batch;
}

static void
column_types_close (GstRowStream *stream)
{
  gst_row_stream_close (((ColumnTypes *) stream)->input);
}

static void
column_types_clear (GstRowStream *stream)
{
  ColumnTypes *self = (ColumnTypes *) stream;

  gst_row_stream_free (self->input);
  g_array_unref (self->types);
  g_clear_pointer (&self->untyped, gst_row_schema_unref);
  g_clear_pointer (&self->typed, gst_row_schema_unref);
}

static gboolean
add_type (ColumnTypes *self, const char *name, GError **error)
{
  g_autofree char *quoted = NULL;
  g_autofree char *known = NULL;

  for (GstRowColumnType type = 0; gst_row_column_type_names[type] != NULL; type++) {
    if (g_str_equal (gst_row_column_type_names[type], name)) {
      g_array_append_val (self->types, type);
      return TRUE;
    }
  }
  quoted = gst_row_quote (name, -1);
  known = g_strjoinv (", ", (GStrv) gst_row_column_type_names);
  return gst_row_fail (error, SETTINGS,
      "{column-types} has the unknown type %s.\nThe types are %s.", quoted, known);
}

GstRowStream *
gst_row_column_types_new (GstRowStream *input, const char *types, GError **error)
{
  static const GstRowStreamClass klass = { column_types_next, column_types_close,
    column_types_clear };
  ColumnTypes *self = gst_row_stream_new (&klass, sizeof *self);
  g_autoptr (GstRowStream) stream = &self->parent;
  g_auto (GStrv) names = gst_row_parse_names (types, "column-types", error);

  self->input = input;
  self->types = g_array_new (FALSE, FALSE, sizeof (GstRowColumnType));
  if (names == NULL)
    return NULL;
  for (guint i = 0; names[i] != NULL; i++)
    if (!add_type (self, names[i], error))
      return NULL;
  return g_steal_pointer (&stream);
}
