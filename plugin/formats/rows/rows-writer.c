/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An encoder makes the blocks, on the pool. The output around it lists them as pieces,
 * and adds the footer. */
#include "formats/encoder.h"
#include "formats/rows/rows-file.h"
#include "formats/rows/rows-layout.h"
#include "io/file.h"
#include "stream/materialize.h"

/* A block ends with the row that makes it this large. */
#define BLOCK_SIZE ((gsize) 192 << 10)

typedef struct {
  GstRowOutput parent;
  GstRowOutput *blocks;
  GstRowSchema *schema; /* the latest, or NULL */
  GArray *pieces;
  gboolean has_ended;
} Writer;

typedef struct {
  GstRowFormatter parent;
  Writer *writer;
} Formatter;

/* The blocks */

static inline void
write_row (const GstRowRecord *record, GstRowBlock **out)
{
  const gboolean is_line = record->shape.form == GST_ROW_FORM_DELIMITED;
  const guint n_bounds = gst_row_shape_count_bounds (record->shape);
  const guint32 origin = is_line ? record->bounds[0] : 0;
  gsize size;
  const char *text = gst_row_record_extent (record, &size);
  const gsize row_size =
      (1 + !is_line + n_bounds) * sizeof (guint32) + gst_row_rows_round_up (size);
  guint32 *words = (guint32 *) gst_row_block_reserve (out, row_size);

  gst_row_prefetch_for_writing (words);
  memcpy (words++, &record->shape, sizeof record->shape);
  if (!is_line)
    *words++ = size;
  for (guint i = 0; i < n_bounds; i++)
    words[i] = record->bounds[i] - origin;
  memset (
      gst_row_copy_padded ((char *) (words + n_bounds), text, size), 0, sizeof (guint32));
  (*out)->size += row_size;
}

/* *@out is empty. */
static guint
write_block (GstRowFormatter *formatter, const GstRowRecord *records, guint n_rows,
    GstRowBlock **out)
{
  GstRowSeal seal = { 0 };

  n_rows = MIN (n_rows, GST_ROW_BULK_DEMAND);
  gst_row_block_append (out, &seal, sizeof seal);
  for (; seal.n_rows < n_rows && (*out)->size < BLOCK_SIZE; seal.n_rows++) {
    if (seal.n_rows + 8 < n_rows)
      gst_row_record_prefetch (&records[seal.n_rows + 8]);
    write_row (&records[seal.n_rows], out);
  }
  seal.size = (*out)->size - sizeof seal;
  seal.checksum = gst_row_seal_compute (&seal, (*out)->data + sizeof seal);
  memcpy ((*out)->data, &seal, sizeof seal);
  return seal.n_rows;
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
  return TRUE;
}

static void
free_formatter (GstRowFormatter *self)
{
  g_free (self);
}

static GstRowFormatter *
copy_formatter (const GstRowFormatter *self)
{
  return g_memdup2 (self, sizeof (Formatter));
}

/* The file */

/* Small blocks, as a filter leaves them, share a piece. */
static void
list_block (Writer *self, const GstRowBlock *block)
{
  const GstRowRowsPiece own = { block->size, ((const GstRowSeal *) block->data)->n_rows };
  GstRowRowsPiece *last = self->pieces->len > 0
      ? &g_array_index (self->pieces, GstRowRowsPiece, self->pieces->len - 1)
      : NULL;

  if (last != NULL && (gsize) last->size + own.size <= BLOCK_SIZE &&
      last->n_rows + own.n_rows <= GST_ROW_BULK_DEMAND) {
    last->size += own.size;
    last->n_rows += own.n_rows;
  } else {
    g_array_append_val (self->pieces, own);
  }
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
  if (block != NULL)
    list_block (self, block);
  self->has_ended = block == NULL && *error == NULL;
  return self->has_ended ? gst_row_rows_footer_write (self->schema, self->pieces) : block;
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
    gst_row_encoder_new (gst_row_materialize_new (rows, "the result"),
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
