/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "stream/stored-columns.h"

#include "row/relabel.h"

typedef struct {
  GstRowStream parent;
  GstRowStream *input;
  GVariant *stored;
  GstRowRelabel restored;
} StoredColumns;

static void
restore_type (GstRowColumn *text, GstRowColumnType type)
{
  if (type == GST_ROW_COLUMN_TYPE_TIMESTAMP || type == GST_ROW_COLUMN_TYPE_TIMESTAMP_TZ) {
    g_free ((char *) text->native_type);
    text->native_type = g_strdup (GST_ROW_NANOSECONDS_AS_TEXT);
    text->type = type;
  } else if (type == GST_ROW_COLUMN_TYPE_UNTYPED) {
    text->type = type;
  }
}

void
gst_row_stored_columns_restore (GVariant *stored, guint input, GstRowSchema *schema)
{
  g_autoptr (GVariantIter) columns = NULL;
  const char *name;
  guint traits, type;

  if (stored == NULL)
    return;
  g_variant_get_child (stored, input, "a(suu)", &columns);
  while (g_variant_iter_next (columns, "(&suu)", &name, &traits, &type)) {
    int found = gst_row_schema_find (schema, name);
    GstRowColumn *column;

    if (found < 0)
      continue;
    column = &schema->columns[found];
    if (column->type == GST_ROW_COLUMN_TYPE_TEXT)
      restore_type (column, type);
    /* A table spells its own numbers. */
    column->traits = column->type > GST_ROW_COLUMN_TYPE_TEXT
        ? traits & ~GST_ROW_TRAIT_DOUBTS_POINT
        : traits;
  }
}

static GstRowBatch *
stored_columns_next (
    GstRowStream *stream, guint max_rows, GCancellable *cancellable, GError **error)
{
  StoredColumns *self = (StoredColumns *) stream;
  g_autoptr (GstRowBatch) given =
      gst_row_stream_next (self->input, max_rows, cancellable, error);

  if (given == NULL)
    return NULL;
  if (gst_row_relabel_follow (&self->restored, given))
    gst_row_stored_columns_restore (self->stored, 0, self->restored.schema);
  return gst_row_relabel_apply (&self->restored, given);
}

static void
stored_columns_close (GstRowStream *stream)
{
  gst_row_stream_close (((StoredColumns *) stream)->input);
}

static void
stored_columns_clear (GstRowStream *stream)
{
  StoredColumns *self = (StoredColumns *) stream;

  gst_row_stream_free (self->input);
  g_variant_unref (self->stored);
  gst_row_relabel_clear (&self->restored);
}

GstRowStream *
gst_row_stored_columns_new (GstRowStream *input, GVariant *stored)
{
  static const GstRowStreamClass klass = { stored_columns_next, stored_columns_close,
    stored_columns_clear };
  StoredColumns *self;

  if (input == NULL || stored == NULL)
    return input;
  self = gst_row_stream_new (&klass, sizeof *self);
  self->input = input;
  self->stored = g_variant_ref (stored);
  return &self->parent;
}
