/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/group/distinct-file.h"

#include "spill/sorter.h"
#include "spill/temp-file.h"
#include "value/value-order.h"

#define MIN_SET_LIMIT ((gsize) 16 << 10)

#define VALUES_AT_ONCE 1024

struct _GstRowDistinctFile {
  GstRowBudget budget;
  gsize set_limit;
  GstRowTempFile *file;
  GError *error; /* atomic: the first of writing */
};

GstRowDistinctFile *
gst_row_distinct_file_new (GstRowBudget budget, guint n_sets)
{
  GstRowDistinctFile *self = g_new (GstRowDistinctFile, 1);

  *self = (GstRowDistinctFile){ budget,
    CLAMP (budget.limit / MAX (n_sets, 1), MIN_SET_LIMIT, G_MAXINT32),
    gst_row_temp_file_new (budget.temp_dir) };
  return self;
}

void
gst_row_distinct_file_free (GstRowDistinctFile *self)
{
  gst_row_temp_file_unref (self->file);
  g_clear_error (&self->error);
  g_free (self);
}

gsize
gst_row_distinct_file_get_set_limit (const GstRowDistinctFile *self)
{
  return self->set_limit;
}

GstRowDistinctChunk
gst_row_distinct_file_add (GstRowDistinctFile *self, GstRowBlock *entries)
{
  GstRowDistinctChunk chunk = { 0, entries->size };
  GError *error = NULL;

  if (g_atomic_pointer_get (&self->error) == NULL &&
      !(gst_row_temp_file_extend (self->file, chunk.size, &chunk.offset, &error) &&
          gst_row_temp_file_write (
              self->file, chunk.offset, entries->data, chunk.size, &error)) &&
      !g_atomic_pointer_compare_and_exchange (&self->error, NULL, error))
    g_error_free (error);
  entries->size = 0;
  return chunk;
}

static gboolean
sort_chunk (GstRowDistinctFile *self, GstRowDistinctChunk chunk, GstRowSorter *sorter,
    GCancellable *cancellable, GError **error)
{
  g_autoptr (GstRowBlock) entries = gst_row_block_new (chunk.size);
  g_autofree GstRowRecord *records = g_new (GstRowRecord, VALUES_AT_ONCE);
  g_autofree GstRowKey *keys = g_new (GstRowKey, VALUES_AT_ONCE);
  g_autoptr (GstRowBlock) spans =
      gst_row_block_new (sizeof (guint32[2]) * VALUES_AT_ONCE);
  const char *at = entries->data, *end = at + chunk.size;

  if (!gst_row_temp_file_read (
          self->file, chunk.offset, entries->data, chunk.size, error))
    return FALSE;
  while (at < end) {
    guint32 *span = (guint32 *) spans->data;
    guint count = 0;

    for (; at < end && count < VALUES_AT_ONCE; count++, span += 2) {
      const GstRowCell value = gst_row_distinct_entry_read (&at);

      gst_row_span_set (span, 0, 0, value.size, value.spelling);
      records[count] =
          (GstRowRecord){ value.bytes, span, { 1, GST_ROW_FORM_SPANS }, value.size };
      keys[count] = gst_row_key_make (value.bytes, (gint32) value.size);
    }
    if (!gst_row_sorter_add (sorter, records, keys, count, cancellable, error))
      return FALSE;
  }
  return TRUE;
}

/* No value is empty. */
static gboolean
count_sorted (
    GstRowSorter *sorter, guint64 *count, GCancellable *cancellable, GError **error)
{
  g_autoptr (GstRowSchema) schema = gst_row_schema_new (FALSE);
  g_autoptr (GstRowBlock) kept = gst_row_block_new (0);
  GstRowCell last = GST_ROW_CELL_NULL;

  gst_row_schema_add (schema, (GstRowColumn){ "value" }, NULL);
  for (*count = 0;;) {
    g_autoptr (GstRowBatch) batch =
        gst_row_sorter_read (sorter, schema, GST_ROW_BULK_DEMAND, cancellable, error);

    if (batch == NULL)
      return *error == NULL;
    for (guint row = 0; row < batch->n_rows; row++) {
      const GstRowCell value = gst_row_batch_cell (batch, row, 0);

      *count += gst_row_texts_compare (value, last) != 0;
      last = value;
    }
    if (batch->n_rows > 0) {
      kept->size = 0;
      gst_row_block_append (&kept, last.bytes, last.size);
      last.bytes = kept->data;
    }
  }
}

gboolean
gst_row_distinct_file_count (GstRowDistinctFile *self, const GstRowDistinctChunk *chunks,
    gsize n_chunks, guint64 *count, GCancellable *cancellable, GError **error)
{
  g_autoptr (GstRowSorter) sorter = gst_row_sorter_new (self->budget);
  const GError *failure = g_atomic_pointer_get (&self->error);

  if (failure != NULL) {
    g_propagate_error (error, g_error_copy (failure));
    return FALSE;
  }
  for (gsize i = 0; i < n_chunks; i++)
    if (!sort_chunk (self, chunks[i], sorter, cancellable, error))
      return FALSE;
  return count_sorted (sorter, count, cancellable, error);
}
