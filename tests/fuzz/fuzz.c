/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "fuzz/fuzz.h"

/* Above what any input or its rewritten form takes. */
#define AMPLE_ROW_SIZE "15K"

/* Many inputs are past this, and small blocks let the sanitizer see overruns. */
#define TIGHT_ROW_SIZE "40"

/* Takes the place of GLib's, so that the seed of the hashes, and with it the coverage of
 * hash tables, is the same in each run. */
GRand *
g_rand_new (void)
{
  return g_rand_new_with_seed (1);
}

void
fuzz_check_error (const GError *error)
{
  g_assert_cmpuint (error->domain, ==, GST_ROW_ERROR);
  g_assert_true (g_utf8_validate (error->message, -1, NULL));
  g_assert_null (strchr (error->message, '\033'));
}

void
fuzz_check_texts (const GstRowBatch *batch)
{
  for (guint column = 0; column < batch->schema->n_columns; column++) {
    g_assert_true (g_utf8_validate (batch->schema->columns[column].name, -1, NULL));
    for (guint row = 0; row < batch->n_rows; row++) {
      GstRowCell cell = gst_row_batch_cell (batch, row, column);

      g_assert_true (gst_row_simd_list ()[0]->is_utf8 (cell.bytes, cell.size));
    }
  }
}

static GstRowStream *
open_input (const FuzzInput *input, gsize piece, const char *max_row_size)
{
  g_autoptr (GError) error = NULL;
  GstRowStream *stream =
      gst_row_decoder_new (test_reader_new (input->bytes, input->size, piece),
          input->new_parser (input->options),
          &(GstRowDecoderOptions){ .max_row_size = (char *) max_row_size }, &error);

  g_assert_no_error (error);
  return stream;
}

/* NUL, bar and LF are escaped, and raw JSON loses its white space. */
static void
describe_cell (GString *out, GstRowCell cell, gboolean null_is_empty)
{
  g_autofree char *text = g_malloc (cell.size + 1);
  gsize size = gst_row_cell_unescape (cell, text);
  gboolean is_raw = cell.spelling == GST_ROW_SPELLING_JSON;

  if (is_raw)
    g_string_append (out, "\\#");
  else if (gst_row_cell_is_null (cell) && !null_is_empty)
    g_string_append (out, "\\N");

  for (gsize i = 0; i < size; i++) {
    if (is_raw && g_ascii_isspace (text[i]))
      continue;
    if (strchr ("\\|\n", text[i]) != NULL)
      g_string_append_c (out, '\\');
    g_string_append_c (out, text[i] != '\0' ? text[i] : '0');
  }
}

static void
describe_batch (GString *out, const GstRowBatch *batch, gboolean null_is_empty)
{
  for (guint row = 0; row < batch->n_rows; row++) {
    for (guint column = 0; column < batch->schema->n_columns; column++) {
      GstRowCell cell = gst_row_batch_cell (batch, row, column);

      if (cell.spelling == GST_ROW_SPELLING_ABSENT)
        continue;
      g_string_append (out, batch->schema->columns[column].name);
      g_string_append_c (out, '=');
      describe_cell (out, cell, null_is_empty);
      g_string_append_c (out, '|');
    }
    g_string_append_c (out, '\n');
  }
}

/* All rows, and then the error. */
static char *
describe (
    const FuzzInput *input, gsize piece, const char *max_row_size, gboolean *is_good)
{
  g_autoptr (GstRowStream) stream = open_input (input, piece, max_row_size);
  g_autoptr (GError) error = NULL;
  GString *out = g_string_new (NULL);
  GstRowBatch *batch;

  while ((batch = gst_row_stream_next (stream, 100, NULL, &error)) != NULL) {
    describe_batch (out, batch, input->null_is_empty);
    gst_row_batch_unref (batch);
  }
  g_assert_true (g_utf8_validate (out->str, -1, NULL));

  *is_good = error == NULL;
  if (error != NULL) {
    fuzz_check_error (error);
    g_string_append (out, error->message);
  }
  return g_string_free (out, FALSE);
}

gboolean
fuzz_check_readings (const FuzzInput *input, gsize piece)
{
  gboolean is_good = FALSE, unused;
  g_autofree char *expected = NULL;
  g_autofree char *in_pieces = NULL;

  for (const GstRowSimd *const *simd = gst_row_simd_list (); *simd != NULL; simd++) {
    g_autofree char *rows = NULL;

    g_setenv ("GST_ROW_SIMD", (*simd)->name, TRUE);
    rows = describe (input, G_MAXSIZE, AMPLE_ROW_SIZE, &is_good);
    if (expected == NULL)
      expected = g_strdup (rows);
    g_assert_cmpstr (rows, ==, expected);
  }
  g_unsetenv ("GST_ROW_SIMD");

  in_pieces = describe (input, piece, AMPLE_ROW_SIZE, &unused);
  g_assert_cmpstr (in_pieces, ==, expected);
  g_free (describe (input, G_MAXSIZE, TIGHT_ROW_SIZE, &unused));
  return is_good;
}

void
fuzz_check_round_trip (
    const FuzzInput *input, GstRowFormatter *formatter, gconstpointer options)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GString) written = test_drain_output (
      gst_row_encoder_new (open_input (input, G_MAXSIZE, AMPLE_ROW_SIZE), formatter, 100),
      &error);
  g_autofree char *before = NULL;
  g_autofree char *after = NULL;
  FuzzInput copy = *input;
  gboolean unused;

  g_assert_no_error (error);
  copy.bytes = written->str;
  copy.size = written->len;
  copy.options = options;

  before = describe (input, G_MAXSIZE, AMPLE_ROW_SIZE, &unused);
  after = describe (&copy, G_MAXSIZE, AMPLE_ROW_SIZE, &unused);
  g_assert_cmpstr (after, ==, before);
}
