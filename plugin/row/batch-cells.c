/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How applications read a batch. */
#include "row/batch.h"

static gboolean
has_cell (const GstRowBatch *self, guint row, guint column)
{
  return self != NULL && row < self->n_rows && column < self->schema->n_columns;
}

static char *
copy_text (GstRowCell cell, gsize *size)
{
  char *text;

  if (gst_row_cell_is_null (cell))
    return NULL;
  text = g_malloc (cell.size + 1);
  *size = gst_row_cell_unescape (cell, text);
  text[*size] = '\0';
  return text;
}

/**
 * gst_row_batch_get_schema:
 * @self: a #GstRowBatch
 *
 * Gets the columns of the rows.
 *
 * Returns: (transfer none): the columns of these rows
 */
GstRowSchema *
gst_row_batch_get_schema (const GstRowBatch *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  return self->schema;
}

/**
 * gst_row_batch_get_n_rows:
 * @self: a #GstRowBatch
 *
 * Counts the rows.
 *
 * Returns: the number of rows, which may be 0
 */
guint
gst_row_batch_get_n_rows (const GstRowBatch *self)
{
  g_return_val_if_fail (self != NULL, 0);

  return self->n_rows;
}

/**
 * gst_row_batch_get_kind:
 * @self: a #GstRowBatch
 * @row: a row of the batch, from 0
 * @column: a column of its schema, from 0
 *
 * Tells text from raw JSON, and a null from an absent field.
 *
 * Returns: what the cell holds
 */
GstRowCellKind
gst_row_batch_get_kind (const GstRowBatch *self, guint row, guint column)
{
  g_return_val_if_fail (has_cell (self, row, column), GST_ROW_CELL_KIND_ABSENT);

  switch (gst_row_batch_cell (self, row, column).spelling) {
    case GST_ROW_SPELLING_ABSENT:
      return GST_ROW_CELL_KIND_ABSENT;
    case GST_ROW_SPELLING_NULL:
      return GST_ROW_CELL_KIND_NULL;
    case GST_ROW_SPELLING_JSON:
      return GST_ROW_CELL_KIND_JSON;
    default:
      return GST_ROW_CELL_KIND_TEXT;
  }
}

/**
 * gst_row_batch_dup_text:
 * @self: a #GstRowBatch
 * @row: a row of the batch, from 0
 * @column: a column of its schema, from 0
 *
 * Copies a cell's text, without the quotes and escapes of its source. A string ends at
 * the first NUL byte: gst_row_batch_dup_bytes() has no such limit.
 *
 * Returns: (transfer full) (nullable): the cell's text, or %NULL if null or absent
 */
char *
gst_row_batch_dup_text (const GstRowBatch *self, guint row, guint column)
{
  gsize size;

  g_return_val_if_fail (has_cell (self, row, column), NULL);

  return copy_text (gst_row_batch_cell (self, row, column), &size);
}

/**
 * gst_row_batch_dup_bytes:
 * @self: a #GstRowBatch
 * @row: a row of the batch, from 0
 * @column: a column of its schema, from 0
 *
 * Copies a cell's text, with any NUL bytes in it.
 *
 * Returns: (transfer full) (nullable): the cell's text, or %NULL if null or absent
 */
GBytes *
gst_row_batch_dup_bytes (const GstRowBatch *self, guint row, guint column)
{
  gsize size;
  char *text;

  g_return_val_if_fail (has_cell (self, row, column), NULL);

  text = copy_text (gst_row_batch_cell (self, row, column), &size);
  return text != NULL ? g_bytes_new_take (text, size) : NULL;
}

/**
 * gst_row_batch_dup_row:
 * @self: a #GstRowBatch
 * @row: a row of the batch, from 0
 * @n_cells: (out): the number of cells, which is that of the columns
 *
 * Gives each cell as gst_row_batch_dup_text() does. Since any may be %NULL, free them
 * one by one, and then the array.
 *
 * Returns: (transfer full) (array length=n_cells): the row's cells
 */
char **
gst_row_batch_dup_row (const GstRowBatch *self, guint row, guint *n_cells)
{
  char **cells;

  g_return_val_if_fail (self != NULL && row < self->n_rows && n_cells != NULL, NULL);

  *n_cells = self->schema->n_columns;
  cells = g_new0 (char *, *n_cells + 1);
  for (guint i = 0; i < *n_cells; i++)
    cells[i] = gst_row_batch_dup_text (self, row, i);
  return cells;
}
