/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/select/select.h"
#include "formats/jsonl/jsonl.h"
#include "support/rows.h"

#define NUMBERS "n,word\n1,one\n2,two\n3,three\n"
#define LATE "{\"a\":1}\n{\"a\":2}\n{\"b\":\"\\u00e3\",\"a\":3}\n"

typedef struct {
  const char *name;
  const char *input; /* CSV or JSON Lines */
  GstRowSelectOptions options;
  const char *rows;
  GstRowError code;
  const char *message;
} Case;

static const Case cases[] = {
  { "nothing-set", NUMBERS, { 0 }, "n|word\n1|one\n2|two\n3|three\n" },
  { "where", NUMBERS, { "n != 2" }, "n|word\n1|one\n3|three\n" },
  { "select", "a,b\n1,2\n", { NULL, "b as c, *, a" }, "c|a|b|a_1\n2|1|2|1\n" },
  { "where-sees-the-input", NUMBERS, { "n > 2", "word as n" }, "n\nthree\n" },
  { "none-pass", NUMBERS, { "n > 3", "word" }, "word\n" },
  { "header-only", "a,b\n", { "a = 1", "b" }, "b\n" },
  { "empty", "", { "a = 1", "b" }, "" },
  { "late-where", LATE, { "b = 'ã' or a = 1" }, "a|b\n#1\n#3|ã\n" },
  { "late-select", LATE, { "a > 1", "b as x, a" }, "x|a\n<absent>|#2\nã|#3\n" },
  { "late-star", LATE, { "b is null", "*" }, "a|b\n#1\n#2\n" },
  { "good-rows-first", "n\n1\n0\n2\nx\n3\n", { "n > 0" }, "n\n1\n2\n",
      GST_ROW_ERROR_VALUE, "test.csv, line 5, column \"n\": \"x\" is not a number" },
  { "unknown-where", NUMBERS, { "m = 1" }, "", GST_ROW_ERROR_COLUMN,
      "test.csv: no column \"m\"" },
  { "unknown-select", NUMBERS, { NULL, "wort" }, "", GST_ROW_ERROR_COLUMN,
      "Did you mean \"word\"?" },
  { "where-never-came", LATE, { "c = 1" }, "a|b\n", GST_ROW_ERROR_COLUMN,
      "no column \"c\"" },
  { "select-never-came", LATE, { "a = 1", "a, c" }, "a|c\n#1\n", GST_ROW_ERROR_COLUMN,
      "no column \"c\"" },
};

static GstRowStream *
open_text (const char *text)
{
  if (*text != '{')
    return test_csv_stream_new (text);
  return gst_row_decoder_new (test_reader_new (text, -1, 1),
      gst_row_jsonl_parser_new (&(GstRowJsonlOptions){ 0 }, NULL),
      &(GstRowDecoderOptions){ 0 }, NULL);
}

static GstRowStream *
select_from (GstRowStream *input, char *where, char *select)
{
  return gst_row_select_stream_new (input, &(GstRowSelectOptions){ where, select }, NULL);
}

static void
test_case (gconstpointer data)
{
  const Case *test = data;

  for (guint demand = 1; demand <= GST_ROW_BULK_DEMAND; demand *= 2) {
    g_autoptr (GError) error = NULL;
    g_autofree char *rows = test_drain_stream (
        select_from (open_text (test->input), test->options.where, test->options.select),
        demand, &error);

    g_assert_cmpstr (rows, ==, test->rows);
    test_assert_outcome (error, test->code, test->message);
  }
}

static void
test_chain (void)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *rows = test_drain_stream (
      select_from (select_from (open_text (NUMBERS), NULL, "word as w, n"), "n > 1", "w"),
      10, &error);

  g_assert_no_error (error);
  g_assert_cmpstr (rows, ==, "w\ntwo\nthree\n");
}

static void
test_line_survives_filter (void)
{
  g_autoptr (GError) error = NULL;

  g_free (test_drain_stream (
      select_from (select_from (open_text (NUMBERS), "n = 3", NULL), "word > 0", NULL),
      10, &error));
  test_assert_error (error, VALUE, "test.csv, line 4, column \"word\"");
}

static void
test_bad_setting (void)
{
  g_autoptr (GError) error = NULL;

  g_assert_null (gst_row_select_stream_new (
      open_text (NUMBERS), &(GstRowSelectOptions){ "n = 1", "left.n" }, &error));
  test_assert_error (error, SETTINGS, "select=..., character 1: a single input has no");
}

#define CANCELLING_REQUEST 100

/* Gives one row again and again, and cancels on the way. */
typedef struct {
  GstRowStream parent;
  GstRowBatch *row;
  guint n_requests;
} Endless;

static GstRowBatch *
endless_next (
    GstRowStream *stream, guint max_rows, GCancellable *cancellable, GError **error)
{
  Endless *self = (Endless *) stream;

  g_assert_cmpuint (max_rows, ==, 1);
  g_assert_cmpuint (++self->n_requests, <=, CANCELLING_REQUEST);
  if (self->n_requests == CANCELLING_REQUEST)
    g_cancellable_cancel (cancellable);
  return gst_row_batch_ref (self->row);
}

static void
endless_clear (GstRowStream *stream)
{
  gst_row_batch_unref (((Endless *) stream)->row);
}

static Endless *
endless_new (void)
{
  static const GstRowStreamClass klass = { endless_next, NULL, endless_clear };
  Endless *self = gst_row_stream_new (&klass, sizeof *self);
  g_autoptr (GstRowStream) numbers = open_text (NUMBERS);
  g_autoptr (GError) error = NULL;

  gst_row_batch_unref (gst_row_stream_next (numbers, 1, NULL, &error)); /* the header */
  self->row = gst_row_stream_next (numbers, 1, NULL, &error);
  g_assert_cmpuint (self->row->n_rows, ==, 1);
  return self;
}

static void
test_lazy_and_copies_nothing (void)
{
  Endless *input = endless_new ();
  g_autoptr (GstRowStream) stream = select_from (&input->parent, "n = 1", "word");
  g_autoptr (GError) error = NULL;
  g_autoptr (GstRowBatch) batch = gst_row_stream_next (stream, 1, NULL, &error);

  g_assert_cmpuint (input->n_requests, ==, 1);
  g_assert_true (gst_row_batch_cell (batch, 0, 0).bytes ==
      gst_row_batch_cell (input->row, 0, 1).bytes);
}

static void
test_cancel (void)
{
  g_autoptr (GstRowStream) stream = select_from (&endless_new ()->parent, "n = 0", NULL);
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GError) error = NULL;
  g_autoptr (GstRowBatch) columns = gst_row_stream_next (stream, 1, cancellable, &error);

  g_assert_cmpuint (columns->n_rows, ==, 0);
  g_assert_null (gst_row_stream_next (stream, 1, cancellable, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  test_add_each (g_test_add_data_func, "/select-stream/", cases, test_case);
  g_test_add_func ("/select-stream/chain", test_chain);
  g_test_add_func ("/select-stream/line-survives-filter", test_line_survives_filter);
  g_test_add_func ("/select-stream/bad-setting", test_bad_setting);
  g_test_add_func (
      "/select-stream/lazy-and-copies-nothing", test_lazy_and_copies_nothing);
  g_test_add_func ("/select-stream/cancel", test_cancel);
  return g_test_run ();
}
