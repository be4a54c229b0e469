/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An encoder makes the blocks, on the pool. The output around it lists them as pieces,
 * and adds the footer. */
#include "formats/encoder.h"
#include "formats/rows/rows-file.h"
#include "formats/rows/rows-layout.h"
#include "io/file.h"

typedef struct {
  GstRowOutput parent;
  GstRowOutput *blocks;
  GstRowSchema *schema; /* the latest, or NULL */
  GArray *pieces;
  GstRowRowsExtras extras;
  gboolean has_ended;
} Writer;

typedef struct {
  GstRowFormatter parent;
  Writer *writer;
  GstRowView *view; /* or NULL */
} Formatter;

/* The blocks */

static guint
write_block (GstRowFormatter *formatter, const GstRowRecord *parts, guint n_rows,
    GstRowBlock **out)
{
  return gst_row_rows_block_write (
      ((Formatter *) formatter)->view, parts, MIN (n_rows, GST_ROW_BULK_DEMAND), out);
}

/* Earlier rows are read by the last schema, so their columns have to keep their places.
 */
static gboolean
set_view (GstRowFormatter *formatter, GstRowView *view, GstRowBlock **out, GError **error)
{
  Writer *self = ((Formatter *) formatter)->writer;

  for (guint i = 0; self->pieces->len > 0 && i < self->schema->n_columns; i++)
    if (gst_row_schema_find (view->schema, self->schema->columns[i].name) != (int) i)
      return gst_row_fail (error, COLUMN,
          "the columns change their order after the first rows.\n"
          "Name all fields in {columns}.");
  gst_row_schema_replace (&self->schema, view->schema);
  gst_row_view_replace (&((Formatter *) formatter)->view, view);
  return TRUE;
}

static void
free_formatter (GstRowFormatter *self)
{
  gst_row_view_replace (&((Formatter *) self)->view, NULL);
  g_free (self);
}

static GstRowFormatter *
copy_formatter (const GstRowFormatter *self)
{
  Formatter *copy = g_memdup2 (self, sizeof *copy);

  if (copy->view != NULL)
    gst_row_view_ref (copy->view);
  return &copy->parent;
}

/* The file */

/* Small blocks, as a filter leaves them, share a piece. */
static gboolean
list_block (Writer *self, const GstRowBlock *block, GError **error)
{
  const GstRowRowsPiece own = { block->size, ((const GstRowSeal *) block->data)->n_rows };
  GstRowRowsPiece *last = self->pieces->len > 0
      ? &g_array_index (self->pieces, GstRowRowsPiece, self->pieces->len - 1)
      : NULL;

  if (own.n_rows == 0)
    return gst_row_fail (error, LIMIT,
        "a row of the result is larger than %zu MiB, which is the limit.",
        GST_ROW_MAX_ROW_SIZE >> 20);
  if (last != NULL && (gsize) last->size + own.size <= GST_ROW_ROWS_BLOCK_SIZE &&
      last->n_rows + own.n_rows <= GST_ROW_BULK_DEMAND) {
    last->size += own.size;
    last->n_rows += own.n_rows;
  } else {
    g_array_append_val (self->pieces, own);
  }
  return TRUE;
}

static GstRowBlock *
writer_next (GstRowOutput *output, GCancellable *cancellable, GError **error)
{
  Writer *self = (Writer *) output;
  GstRowBlock *block;

  if (self->has_ended)
    return NULL;
  block = self->blocks->next (self->blocks, cancellable, error);
  output->never_waits = self->blocks->never_waits;
  if (block != NULL && !list_block (self, block, error))
    g_clear_pointer (&block, gst_row_owner_unref);
  self->has_ended = block == NULL && *error == NULL;
  return self->has_ended
      ? gst_row_rows_footer_write (self->schema, self->pieces, &self->extras)
      : block;
}

static void
writer_close (GstRowOutput *output)
{
  GstRowOutput *blocks = ((Writer *) output)->blocks;

  blocks->close (blocks);
}

static void
writer_free (GstRowOutput *output)
{
  Writer *self = (Writer *) output;

  gst_row_output_free (self->blocks);
  g_clear_pointer (&self->schema, gst_row_schema_unref);
  g_clear_pointer (&self->extras.summary, gst_row_batch_unref);
  g_array_unref (self->pieces);
  g_free (self);
}

GstRowOutput *
gst_row_rows_file_write (GstRowStream *rows, guint batch_size)
{
  Writer *self = g_new (Writer, 1);
  const Formatter formatter = { { set_view, write_block, free_formatter, copy_formatter },
    self };

  *self = (Writer){ { writer_next, writer_close, writer_free },
    gst_row_encoder_new (gst_row_rows_keep_highlights (rows, &self->extras),
        copy_formatter (&formatter.parent), batch_size),
    .pieces = g_array_new (FALSE, FALSE, sizeof (GstRowRowsPiece)) };
  return &self->parent;
}

gboolean
gst_row_rows_file_save (
    GstRowStream *rows, const char *path, GCancellable *cancellable, GError **error)
{
  g_autoptr (GstRowOutput) bytes = gst_row_rows_file_write (rows, GST_ROW_BULK_DEMAND);
  GstRowFileWriter *file = gst_row_file_writer_new (path, error);
  const gboolean is_saved = file != NULL &&
      gst_row_file_writer_write (file, bytes, cancellable, error) &&
      gst_row_file_writer_prepare (file, error) &&
      gst_row_file_writer_commit (file, error);

  g_clear_pointer (&file, gst_row_file_writer_free);
  return is_saved;
}
