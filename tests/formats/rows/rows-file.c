/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/rows/rows-file.h"

#include <glib/gstdio.h>
#include <unistd.h>

#include "io/file.h"
#include "support/jsonl.h"
#include "support/numbered.h"

static char *path;

/* Gives one batch. */
typedef struct {
  GstRowStream parent;
  GstRowBatch *batch;
} Single;

static GstRowBatch *
single_next (
    GstRowStream *stream, guint max_rows, GCancellable *cancellable, GError **error)
{
  return g_steal_pointer (&((Single *) stream)->batch);
}

static void
single_clear (GstRowStream *stream)
{
  g_clear_pointer (&((Single *) stream)->batch, gst_row_batch_unref);
}

static GstRowStream *
single_new (GstRowBatch *batch)
{
  static const GstRowStreamClass klass = { single_next, NULL, single_clear };
  Single *self = gst_row_stream_new (&klass, sizeof *self);

  self->batch = gst_row_batch_ref (batch);
  return &self->parent;
}

static GstRowBatch *
next (GstRowStream *rows, guint max_rows)
{
  g_autoptr (GError) error = NULL;
  GstRowBatch *batch = gst_row_stream_next (rows, max_rows, NULL, &error);

  g_assert_no_error (error);
  return batch;
}

static GstRowBatch *
next_row (GstRowStream *rows)
{
  GstRowBatch *batch;

  while ((batch = next (rows, 1))->n_rows == 0)
    gst_row_batch_unref (batch);
  return batch;
}

static char *
drain (GstRowStream *rows, guint demand)
{
  g_autoptr (GError) error = NULL;
  char *text = test_drain_stream (rows, demand, &error);

  g_assert_no_error (error);
  return text;
}

static GstRowStream *
reopen (void)
{
  return gst_row_rows_file_read (
      gst_row_file_reader_new (path, (GstRowWarnings){ NULL }, NULL));
}

static GstRowStream *
store (GstRowStream *rows)
{
  g_autoptr (GError) error = NULL;

  g_unlink (path);
  gst_row_rows_file_save (rows, path, NULL, &error);
  g_assert_no_error (error);
  return reopen ();
}

static GstRowStream *
decode (const char *text)
{
  return text[0] == '{' ? test_jsonl_stream_new (text, 40, NULL, NULL)
                        : test_csv_stream_new (text);
}

typedef struct {
  const char *name;
  const char *text;
} Case;

static const Case cases[] = {
  { "empty", "" },
  { "header", "a,b\n" },
  { "lines", "a,b,c\n1,\"x,\"\"y\"\"\",\n,,\n\"\",NULL,z\nshort\n" },
  { "no-columns", "{}\n{}\n" },
  { "json",
      "{\"a\":1.10,\"b\":\"\\u00e9\\n\"}\n{\"a\":null}\n{ \"b\" : [1, {}] }\n{}\n"
      "{\"a\":true,\"b\":\"\",\"late\":\"x\"}\n" },
};

/* JSON Lines shows each cell's spelling. */
static void
test_case (gconstpointer data)
{
  const char *text = ((const Case *) data)->text;
  g_autofree char *expected = drain (decode (text), 1);
  g_autofree char *rows = drain (store (decode (text)), 1);
  g_autofree char *expected_json = test_write_jsonl (decode (text));
  g_autofree char *json = test_write_jsonl (reopen ());

  g_assert_cmpstr (rows, ==, expected);
  g_assert_cmpstr (json, ==, expected_json);
}

static void
test_sparse (void)
{
  g_autoptr (GString) text = g_string_new (NULL);
  g_autofree char *json = NULL;
  GStatBuf status;

  for (guint i = 0; i < 1000; i++)
    g_string_append_printf (text, "{\"k%u\":%u}\n", i, i);
  json = test_write_jsonl (store (decode (text->str)));
  g_assert_cmpstr (json, ==, text->str);
  g_assert_cmpint (g_stat (path, &status), ==, 0);
  g_assert_cmpint (status.st_size, <, 200 << 10);
}

static void
test_schema (void)
{
  const GstRowColumn given = { "t", GST_ROW_COLUMN_TYPE_DECIMAL, "duckdb:DECIMAL(10,2)",
    TRUE, GST_ROW_TRAIT_DOUBTS_POINT };
  g_autoptr (GstRowSchema) schema = gst_row_schema_new (TRUE);
  g_autoptr (GstRowBatch) empty = gst_row_batch_new (schema, NULL, 0), batch = NULL;
  g_autoptr (GstRowStream) rows = NULL;

  gst_row_schema_add (schema, given, NULL);
  gst_row_schema_add (schema, (GstRowColumn){ "" }, NULL);
  rows = store (single_new (empty));
  batch = next (rows, 1);
  g_assert_cmpuint (batch->schema->n_columns, ==, 2);
  g_assert_true (gst_row_schema_starts_with (batch->schema, schema));
  g_assert_true (batch->schema->columns[0].has_untyped_cells);
  g_assert_cmpuint (batch->schema->columns[0].traits, ==, given.traits);
  g_assert_false (batch->schema->is_open);
}

/* Each pair of a line, an object and padding, with the right's columns first. */
static void
test_view (void)
{
  static const GstRowPick picks[] = { { { 1, 0 }, { 0, 0 } },
    { { 1, 1 }, { GST_ROW_NO_PART } }, { { 0, 1 }, { GST_ROW_NO_PART } } };
  g_autoptr (GstRowStream) csv = decode ("a,b\n1,\"x,\"\"y\"\"\"\n");
  g_autoptr (GstRowStream) json = decode ("{\"a\":2,\"b\":\"\\t\"}\n"), rows = NULL;
  g_autoptr (GstRowBatch) line = next_row (csv), object = next_row (json);
  const GstRowRecord records[] = { *line->records, *object->records, gst_row_padding };
  g_autoptr (GstRowSchema) schema = gst_row_schema_copy (line->schema);
  g_autoptr (GstRowBatch) joined = NULL, flat = NULL;
  g_autoptr (GstRowView) view = NULL;
  g_autofree char *expected = NULL, *text = NULL;

  gst_row_schema_add (schema, (GstRowColumn){ "c" }, NULL);
  view = gst_row_view_new (schema, 2, picks);
  joined = gst_row_batch_new (schema, view, 9);
  for (gsize row = 0; row < 9; joined->n_rows = ++row) {
    joined->records[2 * row] = records[row / 3];
    joined->records[2 * row + 1] = records[row % 3];
  }
  expected = drain (single_new (joined), 9);
  text = drain (store (single_new (joined)), 9);
  g_assert_cmpstr (text, ==, expected);

  rows = reopen ();
  flat = next (rows, 9);
  g_assert_null (flat->view);
  g_assert_cmpint (flat->records[0].shape.form, ==, GST_ROW_FORM_DELIMITED);
}

static void
test_too_large (void)
{
  g_autofree char *cell = g_strnfill (1 << 20, 'x');
  g_autofree char *text = g_strconcat ("a\n", cell, "\n", NULL);
  g_autoptr (GstRowStream) csv = decode (text);
  g_autoptr (GstRowBatch) line = next_row (csv), repeated = NULL;
  g_autoptr (GstRowSchema) schema = gst_row_schema_new (FALSE);
  g_autoptr (GstRowView) view = NULL;
  g_autoptr (GError) error = NULL;
  GstRowPick picks[257];

  for (guint i = 0; i < G_N_ELEMENTS (picks); i++) {
    gst_row_schema_add (schema, (GstRowColumn){ "a" }, NULL);
    picks[i] = (GstRowPick){ { 0, 0 }, GST_ROW_NO_SOURCE };
  }
  view = gst_row_view_new (schema, 1, picks);
  repeated = gst_row_batch_new_viewing (line, view);
  g_unlink (path);
  g_assert_false (gst_row_rows_file_save (single_new (repeated), path, NULL, &error));
  test_assert_error (error, LIMIT, "larger than 256 MiB");
  g_assert_false (g_file_test (path, G_FILE_TEST_EXISTS));
}

static void
test_many_pieces (void)
{
  const guint n_rows = 50000, demands[] = { 1000, GST_ROW_BULK_DEMAND };
  g_autofree char *csv = test_numbered_csv ("v", n_rows, 1);
  g_autofree char *expected = drain (decode (csv), GST_ROW_BULK_DEMAND);

  gst_row_stream_free (store (decode (csv)));
  for (guint i = 0; i < G_N_ELEMENTS (demands); i++) {
    g_autofree char *text = drain (reopen (), demands[i]);
    g_autoptr (GstRowStream) rows = reopen ();
    guint count = 0;

    g_assert_true (g_str_equal (text, expected));
    for (GstRowBatch *batch; (batch = next (rows, demands[i])) != NULL;) {
      const GstRowPlace last = gst_row_batch_locate (batch, batch->n_rows - 1);

      g_assert_cmpuint (last.number, ==, count += batch->n_rows);
      g_assert_true (batch->never_waits);
      g_assert_cmpuint (batch->n_expected_rows, ==, n_rows);
      gst_row_batch_unref (batch);
    }
  }
}

/* The file is emptied after the first row, so what still comes was read with that. */
static void
test_small_demand (void)
{
  g_autofree char *csv = test_numbered_csv ("v", 50000, 1);
  g_autoptr (GstRowStream) rows = store (decode (csv));
  g_autoptr (GError) error = NULL;
  GstRowBatch *batch = next (rows, 1);
  guint count = 0;

  g_assert_cmpint (truncate (path, 0), ==, 0);
  for (; batch != NULL; batch = gst_row_stream_next (rows, 1, NULL, &error), count++)
    gst_row_batch_unref (batch);
  test_assert_error (error, IO, "became shorter while it was read");
  g_assert_cmpuint (count, <=, GST_ROW_BULK_DEMAND);
}

static void
assert_refused (const char *bytes, gsize size)
{
  g_autoptr (GError) error = NULL;

  g_unlink (path);
  g_assert_true (g_file_set_contents_full (
      path, bytes, (gssize) size, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
  g_free (test_drain_stream (reopen (), GST_ROW_BULK_DEMAND, &error));
  test_assert_error (error, FORMAT, "is cut off or damaged");
}

static void
test_damage (void)
{
  g_autofree char *bytes = NULL;
  gsize size;

  gst_row_stream_free (store (decode (cases[G_N_ELEMENTS (cases) - 1].text)));
  g_assert_true (g_file_get_contents (path, &bytes, &size, NULL));
  for (gsize i = 0; i < size; i++) {
    assert_refused (bytes, i);
    assert_refused (bytes + i + 1, size - i - 1);
    bytes[i] ^= 1 << i % 7;
    assert_refused (bytes, size);
    bytes[i] ^= 1 << i % 7;
  }
  memset (bytes, 0, size);
  assert_refused (bytes, size);
}

int
main (int argc, char **argv)
{
  g_autofree char *folder = NULL;
  int status;

  g_test_init (&argc, &argv, NULL);
  folder = g_dir_make_tmp ("rows-file-XXXXXX", NULL);
  path = g_build_filename (folder, "a.rows", NULL);
  test_add_each (g_test_add_data_func, "/rows-file/", cases, test_case);
  g_test_add_func ("/rows-file/sparse", test_sparse);
  g_test_add_func ("/rows-file/schema", test_schema);
  g_test_add_func ("/rows-file/view", test_view);
  g_test_add_func ("/rows-file/too-large", test_too_large);
  g_test_add_func ("/rows-file/many-pieces", test_many_pieces);
  g_test_add_func ("/rows-file/small-demand", test_small_demand);
  g_test_add_func ("/rows-file/damage", test_damage);
  status = g_test_run ();
  g_unlink (path);
  g_rmdir (folder);
  g_free (path);
  return status;
}
