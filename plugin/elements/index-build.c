/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How an application builds a GstRowIndex. */
#include "ops/join/index/index.h"

#include <gst/row/index.h>

#include "base/error.h"
#include "elements/join-properties.h"
#include "stream/materialize.h"

/* They describe the input to a join. */
#define HEAD_ROWS 20

G_DEFINE_BOXED_TYPE (GstRowIndex, gst_row_index, gst_row_index_ref, gst_row_index_unref)

typedef struct {
  GstRowStream parent;
  GstRowSink *sink;
} SinkStream;

static GstRowBatch *
sink_stream_next (
    GstRowStream *stream, guint max_rows, GCancellable *cancellable, GError **error)
{
  return gst_row_sink_pull (((SinkStream *) stream)->sink, max_rows, cancellable, error);
}

static void
sink_stream_clear (GstRowStream *stream)
{
  gst_object_unref (((SinkStream *) stream)->sink);
}

static GstRowStream *
read_sink (GstRowSink *sink)
{
  static const GstRowStreamClass klass = { sink_stream_next, NULL, sink_stream_clear };
  SinkStream *stream = gst_row_stream_new (&klass, sizeof *stream);

  stream->sink = gst_object_ref (sink);
  return gst_row_materialize_new (&stream->parent, "the index");
}

static gboolean
take_key_options (
    GstRowKeyOptions *options, const GstStructure *properties, GError **error)
{
  g_autoptr (GstStructure) fields = gst_structure_copy (properties);

  return gst_row_options_take (gst_row_key_options, options, fields, error) &&
      (gst_structure_n_fields (fields) == 0 ||
          gst_row_fail (error, SETTINGS, "{%s} is not a key property.",
              gst_structure_nth_field_name (fields, 0)));
}

static GstRowKeyer *
make_keyer (const char *on, const GstStructure *properties, GError **error)
{
  GstRowKeyOptions options = { 0 };
  GstRowKeyer *keyer = NULL;

  gst_row_options_init (gst_row_key_options, &options);
  if (properties == NULL || take_key_options (&options, properties, error))
    keyer = gst_row_keyer_new_from_properties (on, "on", &options, error);
  gst_row_options_clear (gst_row_key_options, &options);
  return keyer;
}

static gboolean
add_batch (GstRowIndex *self, const GstRowBatch *batch, GstRowKeyer *keyer,
    GstRowStage *packer, GError **error)
{
  g_autoptr (GstRowHeldRows) rows = NULL;

  if (!gst_row_keyer_read (keyer, batch, error) ||
      !gst_row_keyer_check_rows (keyer, error))
    return FALSE;
  if (self->head == NULL) {
    self->head = gst_row_batch_new (batch->schema, NULL, HEAD_ROWS);
    gst_row_batch_set_origin (
        self->head, &(GstRowOrigin){ batch->origin.name, .first = 1 });
  }
  gst_row_schema_replace (&self->head->schema, batch->schema);
  for (guint row = 0; keyer->has_skipped && row < batch->n_rows; row++)
    self->n_skipped += keyer->keys[row].is_skipped;
  rows = gst_row_keyer_run_stage (keyer, batch, packer);
  return gst_row_index_add (self, rows, NULL, error);
}

static gboolean
fill (GstRowIndex *self, GstRowStream *rows, GstRowKeyer *keyer,
    GCancellable *cancellable, GError **error)
{
  g_autoptr (GstRowStage) packer = gst_row_packer_new (G_MAXUINT64, NULL);
  GstRowHeldCursor cursor = { 0 };

  for (;;) {
    g_autoptr (GstRowBatch) batch =
        gst_row_stream_next (rows, GST_ROW_BULK_DEMAND, cancellable, error);

    if (batch == NULL)
      break;
    if (!add_batch (self, batch, keyer, packer, error))
      return FALSE;
  }
  for (guint row = 0; row < MIN (self->rows->n_rows, HEAD_ROWS); row++)
    self->head->records[self->head->n_rows++] =
        gst_row_packed_record (&gst_row_held_rows_next (self->rows, &cursor)->row);
  return *error == NULL && gst_row_keyer_finish (keyer, error) &&
      gst_row_index_finish (self, cancellable, error);
}

/**
 * gst_row_index_new:
 * @rows: a #GstRowSink in a pipeline that is playing
 * @on: the key columns, as the joins' property of that name
 * @key_properties: (nullable): values for the joins' other key properties, such as
 *   `key-type` and `ignore-case`; the structure's name does not matter
 * @cancellable: (nullable): interrupts the build
 * @error: set on a failure
 *
 * Pulls all rows, and holds them in memory. A `hashjoin` takes the index only if it has
 * the same key on its build side, and the same key properties.
 *
 * Returns: (transfer full): the index, or %NULL on an error
 */
GstRowIndex *
gst_row_index_new (GstRowSink *rows, const char *on, const GstStructure *key_properties,
    GCancellable *cancellable, GError **error)
{
  g_autoptr (GstRowKeyer) keyer = NULL;
  g_autoptr (GstRowStream) stream = NULL;
  g_autoptr (GstRowIndex) self = NULL;
  GError *failure = NULL;

  g_return_val_if_fail (GST_IS_ROW_SINK (rows) && on != NULL, NULL);

  keyer = make_keyer (on, key_properties, error);
  if (keyer == NULL)
    return NULL;
  stream = read_sink (rows);
  self = gst_row_index_start (&(GstRowSearch){ &gst_row_equal_index });
  self->keyer = gst_row_keyer_copy (keyer);
  if (fill (self, stream, keyer, cancellable, &failure))
    return g_steal_pointer (&self);
  g_propagate_error (error, failure);
  return NULL;
}

/**
 * gst_row_index_ref:
 * @self: a #GstRowIndex
 *
 * Adds a reference.
 *
 * Returns: (transfer full): @self
 */
GstRowIndex *
gst_row_index_ref (GstRowIndex *self)
{
  return gst_row_owner_ref (self);
}

/**
 * gst_row_index_unref:
 * @self: (transfer full): a #GstRowIndex
 *
 * Drops a reference.
 */
void
gst_row_index_unref (GstRowIndex *self)
{
  gst_row_owner_unref (self);
}

/**
 * gst_row_index_get_n_rows:
 * @self: a #GstRowIndex
 *
 * Counts the rows.
 *
 * Returns: the number of rows that it holds
 */
guint64
gst_row_index_get_n_rows (const GstRowIndex *self)
{
  g_return_val_if_fail (self != NULL, 0);

  return self->rows->n_rows;
}
