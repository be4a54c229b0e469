/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An input is a Parquet file. */
#include "formats/parquet/parquet-reader.h"
#include "fuzz/fuzz.h"

/* A few bytes can hold billions of rows. */
#define MAX_BATCHES 6

static gboolean
needs_column (GstRowReadHints *hints, const char *name)
{
  return *name != 'x';
}

static gboolean
needs_rows (GstRowReadHints *hints, const GstRowBatch *bounds)
{
  fuzz_check_texts (bounds);
  return bounds->schema->n_columns == 0 || gst_row_batch_cell (bounds, 0, 0).size != 3;
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  GstRowReadHints hints = { needs_column, needs_rows };
  GstRowReader *file = test_file_new ((const char *) data, size);
  g_autoptr (GError) error = NULL;
  GstRowStream *rows;
  GstRowBatch *batch;

  file->never_waits = size % 4 != 0; /* or else it is read as a remote file */
  rows = gst_row_parquet_read (file, &(GstRowReadOptions){ .hints = &hints }, &error);
  g_assert_no_error (error);
  for (guint i = 0; i < MAX_BATCHES &&
       (batch = gst_row_stream_next (rows, GST_ROW_READ_AHEAD_DEMAND - 1, NULL, &error));
       i++) {
    fuzz_check_texts (batch);
    gst_row_batch_unref (batch);
  }
  if (error != NULL)
    fuzz_check_error (error);
  gst_row_stream_free (rows);
  return 0;
}
