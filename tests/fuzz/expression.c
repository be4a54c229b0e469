/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An input is some text, which is tried as a condition and as a select list, both for one
 * input and for a join. After a NUL byte may come more rows to test, as CSV. */
#include "expr/condition.h"
#include "fuzz/fuzz.h"
#include "ops/join/join-columns.h"
#include "ops/select/select.h"
#include "support/default-options.h"

#define ROWS "a,b,c,unit price\n7,2025-03-31,x,-1.50\nNULL,,\"\"\"\",0\n"

static void
check_outcome (const GError *error, gboolean is_good)
{
  g_assert_cmpint (error == NULL, ==, is_good);
  if (error != NULL)
    fuzz_check_error (error);
}

/* The rows that come out, and then the error. NULL if the options are refused. */
static char *
select_rows (const GstRowSelectOptions *options, const char *csv, gsize demand)
{
  g_autoptr (GError) error = NULL;
  GstRowStream *stream =
      gst_row_select_stream_new (test_csv_stream_new (csv), options, &error);
  g_autofree char *rows = NULL;

  check_outcome (error, stream != NULL);
  if (stream == NULL)
    return NULL;
  rows = test_drain_stream (stream, demand, &error);
  if (error != NULL)
    fuzz_check_error (error);
  return g_strconcat (rows, error != NULL ? error->message : "", NULL);
}

static void
try_on_one_input (const GstRowSelectOptions *options, const char *csv)
{
  g_autofree char *expected = select_rows (options, csv, 100);

  for (const GstRowSimd *const *simd = gst_row_simd_list (); expected && *simd; simd++) {
    g_autofree char *rows = NULL;

    g_setenv ("GST_ROW_SIMD", (*simd)->name, TRUE);
    rows = select_rows (options, csv, 1);
    g_assert_cmpstr (rows, ==, expected);
  }
  g_unsetenv ("GST_ROW_SIMD");
}

static gboolean
try_join_condition (const char *text, const GstRowBatch *batch, GError **error)
{
  g_autoptr (GstRowCondition) condition =
      gst_row_condition_parse (text, "condition", 2, &(GstRowNotation){ 0 }, error);
  const GstRowRecord *records[] = { &batch->records[0], &batch->records[1] };
  gboolean is_true;

  return condition != NULL &&
      gst_row_condition_bind (condition, 0, batch->schema, "left", error) &&
      gst_row_condition_bind (condition, 1, batch->schema, "right", error) &&
      gst_row_condition_test (condition, records, &is_true, error);
}

static gboolean
try_join_select (const char *text, const GstRowBatch *batch, GError **error)
{
  char *key[] = { "a", NULL };
  GstRowJoinOptions options = GST_ROW_JOIN_OPTIONS_DEFAULT;
  g_autoptr (GstRowJoinColumns) columns = NULL;
  g_autoptr (GstRowView) view = NULL;

  options.select = (char *) text;
  columns = gst_row_join_columns_new (
      &options, (GStrv[]){ key, key }, (GstRowWarnings){ 0 }, error);
  if (columns == NULL)
    return FALSE;
  view = gst_row_join_columns_make_view (columns,
      (GstRowSchema *[]){ batch->schema, batch->schema },
      (const char *[]){ "left", "right" }, error);
  return view != NULL;
}

static void
try_on_join (
    const char *text, gboolean (*attempt) (const char *, const GstRowBatch *, GError **))
{
  static GstRowBatch *batch;
  g_autoptr (GError) error = NULL;
  gboolean is_good;

  if (batch == NULL) {
    g_autoptr (GstRowStream) stream = test_csv_stream_new (ROWS);

    /* The first batch has only the columns. */
    gst_row_batch_unref (gst_row_stream_next (stream, 2, NULL, &error));
    batch = gst_row_stream_next (stream, 2, NULL, &error);
    g_assert_cmpuint (batch->n_rows, ==, 2);
  }
  is_good = attempt (text, batch, &error);
  check_outcome (error, is_good);
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  g_autoptr (GString) input = g_string_new_len ((const char *) data, size);
  g_autofree char *text = g_strdup (input->str);
  g_autofree char *csv =
      g_strconcat (ROWS, input->str + MIN (strlen (text) + 1, size), NULL);

  try_on_one_input (&(GstRowSelectOptions){ .where = text }, csv);
  try_on_one_input (&(GstRowSelectOptions){ .select = text }, csv);
  try_on_join (text, try_join_condition);
  try_on_join (text, try_join_select);
  return 0;
}
