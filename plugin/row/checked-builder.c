/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How applications build batches: a GstRowBuilder behind names and checks. */
#include <gst/row/batch-builder.h>

#include "row/batch-builder.h"
#include "row/given-rows.h"

struct _GstRowBatchBuilder {
  GstRowBuilder *rows;
  gboolean has_cells; /* a row is under way */
  gsize row_size;
  GstRowSchema *schema;
  gboolean has_finished; /* a batch has told the columns */
  gboolean is_schema_shared;
  GHashTable *own_names; /* those from add_column() */
  GstRowSchema *source;  /* the latest of add_columns() */
  GArray *positions;     /* in the schema, of each column of the source */
  GError *error;
};

G_DEFINE_BOXED_TYPE (GstRowBatchBuilder, gst_row_batch_builder, gst_row_batch_builder_ref,
    gst_row_batch_builder_unref)

/**
 * gst_row_batch_builder_new:
 *
 * Makes a builder without columns.
 *
 * Returns: (transfer full): the builder
 */
GstRowBatchBuilder *
gst_row_batch_builder_new (void)
{
  GstRowBatchBuilder *self = g_atomic_rc_box_new0 (GstRowBatchBuilder);

  self->rows = gst_row_builder_new ();
  self->schema = gst_row_schema_new (FALSE);
  self->own_names = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  self->positions = g_array_new (FALSE, FALSE, sizeof (guint));
  return self;
}

static void
clear (gpointer data)
{
  GstRowBatchBuilder *self = data;

  gst_row_builder_free (self->rows);
  gst_row_schema_unref (self->schema);
  g_hash_table_unref (self->own_names);
  g_clear_pointer (&self->source, gst_row_schema_unref);
  g_array_unref (self->positions);
  g_clear_error (&self->error);
}

/**
 * gst_row_batch_builder_ref:
 * @self: a #GstRowBatchBuilder
 *
 * Adds a reference.
 *
 * Returns: (transfer full): @self
 */
GstRowBatchBuilder *
gst_row_batch_builder_ref (GstRowBatchBuilder *self)
{
  return g_atomic_rc_box_acquire (self);
}

/**
 * gst_row_batch_builder_unref:
 * @self: (transfer full): a #GstRowBatchBuilder
 *
 * Drops a reference.
 */
void
gst_row_batch_builder_unref (GstRowBatchBuilder *self)
{
  g_atomic_rc_box_release_full (self, clear);
}

static gboolean
fail_on_column (GstRowBatchBuilder *self, const char *name, const char *cause)
{
  gst_row_set_error (&self->error, COLUMN, "%s.", cause);
  return gst_row_error_name_column (&self->error, name);
}

static gboolean
append_column (GstRowBatchBuilder *self, GstRowColumn column)
{
  if (gst_row_schema_find (self->schema, column.name) >= 0)
    return fail_on_column (self, column.name, "it was added twice");
  if (self->has_finished && !self->schema->is_open)
    return fail_on_column (self, column.name, "it was added after the first batch");
  if (self->is_schema_shared) {
    g_autoptr (GstRowSchema) shared = self->schema;

    self->schema = gst_row_schema_copy (shared);
    self->is_schema_shared = FALSE;
  }
  return gst_row_schema_add (self->schema, column, &self->error);
}

/**
 * gst_row_batch_builder_add_column:
 * @self: a #GstRowBatchBuilder
 * @name: a name in UTF-8 that no other column has
 * @type: what is known of its values
 *
 * Adds a column at the end, before the first batch is finished.
 */
void
gst_row_batch_builder_add_column (
    GstRowBatchBuilder *self, const char *name, GstRowColumnType type)
{
  g_return_if_fail (self != NULL && name != NULL && type <= GST_ROW_COLUMN_TYPE_JSON);

  if (self->error == NULL &&
      gst_row_given_check_text (name, strlen (name), &self->error) &&
      append_column (self, (GstRowColumn){ name, type }))
    g_hash_table_add (self->own_names, g_strdup (name));
}

static gboolean
place_column (GstRowBatchBuilder *self, const GstRowColumn *column)
{
  guint position = gst_row_schema_find (self->schema, column->name);
  gboolean is_new = position == GST_ROW_NO_COLUMN ||
      g_hash_table_contains (self->own_names, column->name);

  if (is_new)
    position = self->schema->n_columns;
  g_array_append_val (self->positions, position);
  return is_new
      ? append_column (self, *column)
      : gst_row_given_check_type (&self->schema->columns[position], column, &self->error);
}

/**
 * gst_row_batch_builder_add_columns:
 * @self: a #GstRowBatchBuilder
 * @schema: the columns of a batch that is being read
 *
 * Adds those columns of @schema that no earlier schema has brought, with their types.
 * Call it for each batch that comes in: where the input may gain columns, as JSON Lines
 * may, the output then does too. A name that gst_row_batch_builder_add_column() has taken
 * is a mistake.
 */
void
gst_row_batch_builder_add_columns (GstRowBatchBuilder *self, GstRowSchema *schema)
{
  g_return_if_fail (self != NULL && schema != NULL);

  if (self->error != NULL || !gst_row_schema_replace (&self->source, schema))
    return;
  if (!self->has_finished)
    self->schema->is_open |= schema->is_open;
  g_array_set_size (self->positions, 0);
  for (guint i = 0; i < schema->n_columns; i++)
    if (!place_column (self, &schema->columns[i]))
      return;
}

static void
set_cell (GstRowBatchBuilder *self, guint position, GstRowCell cell)
{
  self->has_cells = TRUE;
  if (gst_row_given_add_size (&self->row_size, cell, &self->error))
    gst_row_builder_set (self->rows, position, cell);
}

/**
 * gst_row_batch_builder_set_text:
 * @self: a #GstRowBatchBuilder
 * @column: a column's exact name
 * @text: (nullable): the cell's text in UTF-8, or %NULL for a null
 * @length: the bytes of @text, or -1 if it ends at a NUL byte
 *
 * Sets or replaces a cell of the row under way. The text is copied.
 */
void
gst_row_batch_builder_set_text (
    GstRowBatchBuilder *self, const char *column, const char *text, gssize length)
{
  GstRowCell cell = GST_ROW_CELL_NULL;
  guint position;

  g_return_if_fail (self != NULL && column != NULL);

  if (self->error != NULL)
    return;
  if (text != NULL)
    cell = gst_row_given_cell (text, length < 0 ? strlen (text) : (gsize) length);
  position = gst_row_schema_find (self->schema, column);
  if (position == GST_ROW_NO_COLUMN)
    gst_row_schema_fail_unknown (
        self->schema, column, "the application's rows", &self->error);
  else if (gst_row_given_check_text (cell.bytes, cell.size, &self->error))
    set_cell (self, position, cell);
  else
    gst_row_error_name_column (&self->error, column);
}

/**
 * gst_row_batch_builder_copy_cells:
 * @self: a #GstRowBatchBuilder
 * @batch: the rows to copy from
 * @row: a row of @batch, from 0
 *
 * Copies each cell of a row, whatever its kind, to the column of the same name in the row
 * under way. It first adds the columns as gst_row_batch_builder_add_columns() does.
 */
void
gst_row_batch_builder_copy_cells (
    GstRowBatchBuilder *self, const GstRowBatch *batch, guint row)
{
  g_return_if_fail (self != NULL && batch != NULL && row < batch->n_rows);

  gst_row_batch_builder_add_columns (self, batch->schema);
  for (guint i = 0; i < self->positions->len && self->error == NULL; i++)
    set_cell (self, g_array_index (self->positions, guint, i),
        gst_row_batch_cell (batch, row, i));
}

/**
 * gst_row_batch_builder_end_row:
 * @self: a #GstRowBatchBuilder
 *
 * Ends the row under way. The cells that were not set are absent from it.
 */
void
gst_row_batch_builder_end_row (GstRowBatchBuilder *self)
{
  g_return_if_fail (self != NULL);

  if (self->error == NULL)
    gst_row_builder_end_row (self->rows);
  self->row_size = 0;
  self->has_cells = FALSE;
}

/**
 * gst_row_batch_builder_finish:
 * @self: a #GstRowBatchBuilder
 * @error: set to the first mistake. A row that was begun and not ended is one
 *
 * Takes the rows since the last batch, of which there may be none. The builder keeps its
 * columns for the next.
 *
 * Returns: (transfer full): the rows, or %NULL on an error
 */
GstRowBatch *
gst_row_batch_builder_finish (GstRowBatchBuilder *self, GError **error)
{
  g_return_val_if_fail (self != NULL, NULL);

  if (self->error == NULL && self->has_cells)
    gst_row_set_error (
        &self->error, FORMAT, "the application finished a batch in the middle of a row.");
  if (self->error != NULL) {
    g_propagate_error (error, g_error_copy (self->error));
    return NULL;
  }
  self->has_finished = self->is_schema_shared = TRUE;
  return gst_row_builder_finish (self->rows, self->schema);
}
