/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "support/rows.h"

typedef struct {
  GstRowReader parent;
  GString *bytes;
  gsize position;
  gsize piece;
} Reader;

static gssize
reader_read (GstRowReader *reader, char *buffer, gsize size, GCancellable *cancellable,
    GError **error)
{
  Reader *self = (Reader *) reader;
  gsize count = MIN (MIN (size, self->piece), self->bytes->len - self->position);

  memcpy (buffer, self->bytes->str + self->position, count);
  self->position += count;
  return count;
}

static gboolean
reader_read_at (GstRowReader *reader, guint64 offset, char *buffer, gsize size,
    GCancellable *cancellable, GError **error)
{
  const GString *bytes = ((Reader *) reader)->bytes;

  g_assert_true (offset <= bytes->len && size <= bytes->len - offset);
  memcpy (buffer, bytes->str + offset, size);
  return TRUE;
}

static void
reader_free (GstRowReader *reader)
{
  g_string_free (((Reader *) reader)->bytes, TRUE);
  g_free (reader);
}

GstRowReader *
test_reader_new (const char *bytes, gssize size, gsize piece)
{
  Reader *self = g_new0 (Reader, 1);

  self->parent = (GstRowReader){ reader_read, NULL, reader_free, "test.csv" };
  self->bytes = g_string_new_len (bytes, size);
  self->piece = piece;
  return &self->parent;
}

GstRowReader *
test_file_new (const char *bytes, gsize size)
{
  GstRowReader *self = test_reader_new (bytes, (gssize) size, G_MAXSIZE);

  self->file_size = size;
  self->read_at = reader_read_at;
  return self;
}

GstRowStream *
test_csv_stream_new (const char *csv)
{
  GstRowCsvOptions options = { .delimiter = ",", .header = TRUE, .null_text = "NULL" };
  g_autoptr (GError) error = NULL;
  GstRowParser *parser = gst_row_csv_parser_new (&options, (GstRowWarnings){ 0 }, &error);
  GstRowStream *stream = gst_row_decoder_new (
      test_reader_new (csv, -1, G_MAXSIZE), parser, &(GstRowDecoderOptions){ 0 }, &error);

  g_assert_no_error (error);
  return stream;
}

GString *
test_drain_output (GstRowOutput *output, GError **error)
{
  g_autoptr (GString) text = g_string_new (NULL);
  GstRowBlock *block;

  while ((block = output->next (output, NULL, error)) != NULL) {
    g_string_append_len (text, block->data, block->size);
    gst_row_owner_unref (block);
  }
  gst_row_output_free (output);
  return *error == NULL ? g_steal_pointer (&text) : NULL;
}

static void
append_cell (GString *text, const GstRowBatch *batch, guint row, guint column)
{
  static const char *const marks[] = { "<absent>", "<null>", "#", "" };
  g_autofree char *cell = gst_row_batch_dup_text (batch, row, column);

  g_string_append_printf (text, "%s%s%s", column > 0 ? "|" : "",
      marks[gst_row_batch_get_kind (batch, row, column)], cell != NULL ? cell : "");
}

void
test_append_rows (GString *text, const GstRowBatch *batch)
{
  for (guint row = 0; row < batch->n_rows; row++) {
    guint n_cells = batch->schema->n_columns;

    while (n_cells > 0 &&
        gst_row_batch_get_kind (batch, row, n_cells - 1) == GST_ROW_CELL_KIND_ABSENT)
      n_cells--;
    for (guint column = 0; column < n_cells; column++)
      append_cell (text, batch, row, column);
    g_string_append_c (text, '\n');
  }
}

char *
test_drain_stream (GstRowStream *stream, guint demand, GError **error)
{
  GString *text = g_string_new (NULL);
  g_autoptr (GstRowSchema) schema = NULL;
  GstRowBatch *batch;

  while ((batch = gst_row_stream_next (stream, demand, NULL, error)) != NULL) {
    g_assert_cmpuint (batch->n_rows, <=, demand);
    gst_row_schema_replace (&schema, batch->schema);
    test_append_rows (text, batch);
    gst_row_batch_unref (batch);
  }
  gst_row_stream_free (stream);

  if (schema != NULL) {
    g_auto (GStrv) names = gst_row_schema_dup_names (schema);
    g_autofree char *header = g_strjoinv ("|", names);

    g_string_prepend (g_string_prepend_c (text, '\n'), header);
  }
  return g_string_free (text, FALSE);
}

void
test_assert_contains (const char *text, const char *part)
{
  if (text == NULL || strstr (text, part) == NULL)
    g_error ("expected \"%s\" in \"%s\"", part, text != NULL ? text : "(null)");
}

void
test_assert_outcome (const GError *error, GstRowError code, const char *part)
{
  if (part == NULL) {
    g_assert_no_error (error);
    return;
  }
  g_assert_error (error, GST_ROW_ERROR, (int) code);
  test_assert_contains (error->message, part);
}

char *
test_describe_place (const GstRowBatch *batch, guint row)
{
  g_autoptr (GError) error =
      g_error_new_literal (GST_ROW_ERROR, GST_ROW_ERROR_FAILED, "");

  gst_row_error_locate (&error, gst_row_batch_locate (batch, row), "");
  return g_strdup (error->message);
}
