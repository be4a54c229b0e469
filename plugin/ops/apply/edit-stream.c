/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The changes are sorted by key and version, which brings a key's edits together in the
 * order to apply them. The joined edits are then sorted back into the input's order. */
#include "ops/apply/edit-stream.h"

#include "ops/apply/edit.h"
#include "row/batch-builder.h"
#include "spill/sorter.h"

/* A longer edit is compacted, each time that it has doubled. */
#define MIN_COMPACTED_SIZE ((gsize) 16 << 10)

#define MAX_ROWS_AT_ONCE 1024

/* Rows and their sort keys, on their way into a sorter. */
typedef struct {
  GstRowSorter *sorter;
  GstRowSchema *schema;
  GstRowBuilder *builder;
  GstRowBlock *key_bytes;
  gsize key_start;
  guint n_rows;
  GstRowKey keys[MAX_ROWS_AT_ONCE];
} Feed;

typedef struct {
  GstRowStream parent;
  GstRowSorter *sorter; /* until its rows have been given */
  GstRowSchema *schema;
  gboolean has_given_columns;
} EditStream;

static Feed *
feed_new (GstRowSchema *schema, GstRowBudget budget)
{
  Feed *self = g_new0 (Feed, 1);

  self->sorter = gst_row_sorter_new (budget);
  self->schema = schema;
  self->builder = gst_row_builder_new ();
  self->key_bytes = gst_row_block_new (0);
  return self;
}

static void
feed_free (Feed *self)
{
  g_clear_pointer (&self->sorter, gst_row_sorter_free);
  gst_row_builder_free (self->builder);
  gst_row_owner_unref (self->key_bytes);
  g_free (self);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Feed, feed_free)

static gboolean
feed_flush (Feed *self, GCancellable *cancellable, GError **error)
{
  g_autoptr (GstRowBatch) batch = gst_row_builder_finish (self->builder, self->schema);
  const char *bytes = self->key_bytes->data;

  for (guint i = 0; i < self->n_rows; bytes += self->keys[i++].size)
    self->keys[i] = gst_row_key_make (bytes, self->keys[i].size);
  self->key_bytes->size = self->key_start = self->n_rows = 0;
  return !g_cancellable_set_error_if_cancelled (cancellable, error) &&
      gst_row_sorter_add (
          self->sorter, batch->records, self->keys, batch->n_rows, cancellable, error);
}

static void
feed_add_number (Feed *self, guint32 number)
{
  gst_row_block_append (
      &self->key_bytes, &(guint32){ GUINT32_TO_BE (number) }, sizeof number);
}

static gboolean
feed_end_row (Feed *self, GCancellable *cancellable, GError **error)
{
  gst_row_builder_end_row (self->builder);
  self->keys[self->n_rows++].size = (gint32) (self->key_bytes->size - self->key_start);
  self->key_start = self->key_bytes->size;
  return (self->n_rows < MAX_ROWS_AT_ONCE && !gst_row_builder_is_full (self->builder)) ||
      feed_flush (self, cancellable, error);
}

static GstRowCell
view_block (const GstRowBlock *block, gsize start)
{
  return (GstRowCell){ block->data + start, block->size - start, GST_ROW_SPELLING_TEXT };
}

/* Sorting by key. A row has the key's cells, the edit, and the key's bytes. */

static gboolean
add_change (const GstRowEditRequest *request, Feed *feed, const GstRowRecord *record,
    const GstRowKey *key, GstRowCell edit, GError **error)
{
  const guint n_keys = request->columns->n_keys;
  const char *steps = edit.bytes;
  const GstRowCell version = gst_row_edit_take (&steps).cell;

  for (guint i = 0; i < n_keys; i++)
    gst_row_builder_set (
        feed->builder, i, gst_row_keyer_get_cell (request->keyer, record, i));
  gst_row_builder_set (feed->builder, n_keys, edit);
  feed_add_number (feed, key->size);
  if (key->size > 0)
    gst_row_block_append (&feed->key_bytes, key->bytes, key->size);
  gst_row_builder_set (
      feed->builder, n_keys + 1, view_block (feed->key_bytes, feed->key_start));
  gst_row_block_append (&feed->key_bytes, version.bytes, version.size);
  return feed_end_row (feed, request->cancellable, error);
}

static gboolean
check_change (const GstRowKey *key, guint64 number, GError **error)
{
  if (number >= G_MAXUINT32)
    return gst_row_fail (error, LIMIT,
        "there are more than four billion changes.\nApply them in several runs.");
  return !key->is_skipped ||
      gst_row_fail (error, VALUE,
          "the key is blank, so the change belongs to no row.\n"
          "Fill it in, or set {null-keys=match} if a blank is a key like any other.");
}

static gboolean
check_size (gsize size, GError **error)
{
  return size <= GST_ROW_MAX_ROW_SIZE / 2 ||
      gst_row_fail (error, LIMIT,
          "the changes to one key are larger than %zu MiB, which is the limit.",
          GST_ROW_MAX_ROW_SIZE >> 21);
}

static gboolean
add_batch (
    const GstRowEditRequest *request, Feed *feed, GstRowBatch *batch, GError **error)
{
  const GstRowKeyer *keyer = request->keyer;
  const guint64 first = request->lines->n_rows;
  g_autofree guint8 *deletes = g_malloc0 (batch->n_rows + 1);
  g_autoptr (GError) untested = NULL;
  guint n_good;

  gst_row_line_map_add (request->lines, batch);
  if (!gst_row_keyer_read (request->keyer, batch, error))
    return FALSE;
  n_good = keyer->n_good_rows;
  if (request->deletion != NULL) {
    gst_row_condition_search (request->deletion, 0, batch);
    n_good = gst_row_condition_test_rows (
        request->deletion, batch->records, 1, n_good, deletes, &untested);
  }
  for (guint row = 0; row < n_good; row++) {
    GstRowCell edit;

    if (!check_change (&keyer->keys[row], first + row, error) ||
        !gst_row_change_reader_read (request->reader, &batch->records[row], first + row,
            deletes[row], &edit, error) ||
        !check_size (edit.size, error))
      return gst_row_error_locate (error, gst_row_batch_locate (batch, row),
          gst_row_error_get_parts (*error)->column != NULL ? ", " : ": ");
    if (!add_change (request, feed, &batch->records[row], &keyer->keys[row], edit, error))
      return FALSE;
  }
  if (untested == NULL)
    return gst_row_keyer_check_rows (keyer, error);
  g_propagate_error (error, g_steal_pointer (&untested));
  return gst_row_error_locate (error, gst_row_batch_locate (batch, n_good), ", ");
}

/* A misspelled field makes every key blank. If no change has the field, that replaces
 * *@error. */
static void
blame_unknown_field (const GstRowEditRequest *request, GError **error)
{
  GstRowKeyer *keyer = request->keyer;
  g_autoptr (GError) later = NULL;

  for (;;) {
    g_autoptr (GstRowBatch) batch = NULL;

    if (gst_row_keyer_finish (keyer, NULL))
      return;
    batch = gst_row_stream_next (
        request->changes, GST_ROW_BULK_DEMAND, request->cancellable, &later);
    if (batch == NULL)
      break;
    for (guint i = 0; i < keyer->n_keys; i++)
      gst_row_field_search_read (&keyer->searches[i], keyer->names[i], batch);
  }
  if (later == NULL) {
    g_clear_error (error);
    gst_row_keyer_finish (keyer, error);
  }
}

static gboolean
sort_changes (const GstRowEditRequest *request, Feed *feed, GError **error)
{
  GstRowSchema *schema = request->columns->schemas[GST_ROW_RIGHT];

  for (;;) {
    g_autoptr (GstRowBatch) given = gst_row_stream_next (
        request->changes, GST_ROW_BULK_DEMAND, request->cancellable, error);
    g_autoptr (GstRowBatch) batch = NULL;

    if (given == NULL)
      return *error == NULL && gst_row_keyer_finish (request->keyer, error) &&
          (request->deletion == NULL ||
              gst_row_condition_finish (request->deletion, 0, error)) &&
          feed_flush (feed, request->cancellable, error);
    batch = gst_row_batch_slice (given, 0, given->n_rows);
    gst_row_schema_replace (&batch->schema, schema);
    if (schema->n_columns > 0 && !add_batch (request, feed, batch, error)) {
      blame_unknown_field (request, error);
      return FALSE;
    }
  }
}

/* Joining a key's edits */

/* The key under way, whose cells are in the feed's builder. */
typedef struct {
  GstRowBlock *key, *edit;
  guint32 first;
  gsize compacted_size;
} Group;

static gboolean
end_group (const GstRowEditRequest *request, Group *group, Feed *feed, GError **error)
{
  if (group->edit->size == 0)
    return TRUE;
  gst_row_builder_set (
      feed->builder, request->columns->n_keys, view_block (group->edit, 0));
  feed_add_number (feed, group->first);
  group->key->size = group->edit->size = group->compacted_size = 0;
  group->first = G_MAXUINT32;
  return feed_end_row (feed, request->cancellable, error);
}

static gboolean
add_to_group (const GstRowEditRequest *request, Group *group, Feed *feed,
    const GstRowRecord *record, GError **error)
{
  const GstRowApplyColumns *columns = request->columns;
  const GstRowCell edit = gst_row_record_cell (record, columns->n_keys),
                   key = gst_row_record_cell (record, columns->n_keys + 1);

  if (key.size != group->key->size ||
      memcmp (key.bytes, group->key->data, key.size) != 0) {
    if (!end_group (request, group, feed, error))
      return FALSE;
    gst_row_block_append (&group->key, key.bytes, key.size);
    for (guint i = 0; i < columns->n_keys; i++)
      gst_row_builder_set (feed->builder, i, gst_row_record_cell (record, i));
  }
  group->first = MIN (group->first, gst_row_edit_get_number (edit));
  gst_row_block_append (&group->edit, edit.bytes, edit.size);
  if (columns->layout == GST_ROW_CHANGES_PLAIN &&
      group->edit->size > MAX (MIN_COMPACTED_SIZE, 2 * group->compacted_size)) {
    gst_row_edit_compact (&group->edit, columns->result->n_columns);
    group->compacted_size = group->edit->size;
  }
  return check_size (group->edit->size, error) ||
      gst_row_error_locate (error,
          gst_row_line_map_locate (request->lines, columns->inputs[GST_ROW_RIGHT],
              gst_row_edit_get_number (edit)),
          ": ");
}

static gboolean
join_edits (
    const GstRowEditRequest *request, GstRowSorter *sorted, Feed *feed, GError **error)
{
  Group group = { gst_row_block_new (0), gst_row_block_new (0), G_MAXUINT32 };
  gboolean is_well = TRUE;

  while (is_well) {
    g_autoptr (GstRowBatch) batch = gst_row_sorter_read (
        sorted, feed->schema, MAX_ROWS_AT_ONCE, request->cancellable, error);

    if (batch == NULL)
      break;
    for (guint row = 0; is_well && row < batch->n_rows; row++)
      is_well = add_to_group (request, &group, feed, &batch->records[row], error);
  }
  is_well = *error == NULL && end_group (request, &group, feed, error) &&
      feed_flush (feed, request->cancellable, error);
  gst_row_owner_unref (group.key);
  gst_row_owner_unref (group.edit);
  return is_well;
}

/* The stream */

static GstRowBatch *
edits_next (
    GstRowStream *stream, guint max_rows, GCancellable *cancellable, GError **error)
{
  EditStream *self = (EditStream *) stream;

  if (self->has_given_columns)
    return gst_row_sorter_read (self->sorter, self->schema, max_rows, cancellable, error);
  self->has_given_columns = TRUE;
  return self->schema->n_columns > 0 ? gst_row_batch_new (self->schema, NULL, 0) : NULL;
}

static void
edits_close (GstRowStream *stream)
{
  g_clear_pointer (&((EditStream *) stream)->sorter, gst_row_sorter_free);
}

static void
edits_clear (GstRowStream *stream)
{
  edits_close (stream);
  gst_row_schema_unref (((EditStream *) stream)->schema);
}

static GstRowSchema *
make_schema (const GstRowApplyColumns *columns)
{
  const GstRowSchema *changes = columns->schemas[GST_ROW_RIGHT];
  GstRowSchema *schema = gst_row_schema_new (FALSE);

  if (changes->n_columns == 0)
    return schema;
  for (guint i = 0; i < columns->n_keys; i++)
    gst_row_schema_add (schema,
        *gst_row_apply_columns_describe (
            columns, GST_ROW_RIGHT, columns->keys[GST_ROW_RIGHT][i]),
        NULL);
  gst_row_schema_add (schema, (GstRowColumn){ "(the edit)" }, NULL);
  return schema;
}

GstRowStream *
gst_row_edit_stream_new (const GstRowEditRequest *request, GError **error)
{
  static const GstRowStreamClass klass = { edits_next, edits_close, edits_clear };
  g_autoptr (GstRowSchema) schema = make_schema (request->columns);
  g_autoptr (Feed) by_key = feed_new (schema, gst_row_budget_divide (request->budget, 2));
  g_autoptr (Feed) by_row = feed_new (schema, gst_row_budget_divide (request->budget, 4));
  EditStream *self;

  if (!sort_changes (request, by_key, error) ||
      !join_edits (request, by_key->sorter, by_row, error))
    return NULL;
  self = gst_row_stream_new (&klass, sizeof *self);
  self->sorter = g_steal_pointer (&by_row->sorter);
  self->schema = g_steal_pointer (&schema);
  return &self->parent;
}
