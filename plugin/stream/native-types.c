/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "stream/native-types.h"

typedef struct {
  GstRowStream parent;
  GstRowStream *input;
  GStrv types;
  GstRowSchema *given; /* the input's latest */
  GstRowSchema *typed;
} NativeTypes;

static void
make_typed (NativeTypes *self)
{
  g_clear_pointer (&self->typed, gst_row_schema_unref);
  self->typed = gst_row_schema_copy (self->given);
  for (guint i = 0; i < self->typed->n_columns && self->types[i] != NULL; i++)
    if (*self->types[i] != '\0' && self->typed->columns[i].native_type == NULL)
      self->typed->columns[i].native_type = g_strdup (self->types[i]);
}

static GstRowBatch *
native_types_next (
    GstRowStream *stream, guint max_rows, GCancellable *cancellable, GError **error)
{
  NativeTypes *self = (NativeTypes *) stream;
  g_autoptr (GstRowBatch) given =
      gst_row_stream_next (self->input, max_rows, cancellable, error);
  GstRowBatch *batch;

  if (given == NULL)
    return NULL;
  if (gst_row_schema_replace (&self->given, given->schema))
    make_typed (self);
  batch = gst_row_batch_slice (given, 0, given->n_rows);
  gst_row_schema_replace (&batch->schema, self->typed);
  return batch;
}

static void
native_types_close (GstRowStream *stream)
{
  gst_row_stream_close (((NativeTypes *) stream)->input);
}

static void
native_types_clear (GstRowStream *stream)
{
  NativeTypes *self = (NativeTypes *) stream;

  gst_row_stream_free (self->input);
  g_strfreev (self->types);
  g_clear_pointer (&self->given, gst_row_schema_unref);
  g_clear_pointer (&self->typed, gst_row_schema_unref);
}

GstRowStream *
gst_row_native_types_new (GstRowStream *input, GStrv types)
{
  static const GstRowStreamClass klass = { native_types_next, native_types_close,
    native_types_clear };
  NativeTypes *self = gst_row_stream_new (&klass, sizeof *self);

  self->input = input;
  self->types = g_strdupv (types);
  return &self->parent;
}
