/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/concat/concat.h"
#include "formats/jsonl/jsonl.h"
#include "support/rows.h"

#define INNER GST_ROW_CONCAT_JOIN_INNER
#define MAX_INPUTS 3

typedef struct {
  const char *name;
  /* CSV or JSON Lines. The latter comes a byte at a time, so its schema grows by rows. */
  const char *inputs[MAX_INPUTS + 1];
  GstRowConcatOptions options;
  const char *rows;
  GstRowError code;
  const char *message;
} Case;

static const Case cases[] = {
  { "stack/same-columns", { "a,b\n1,2\n3,4\n", "a,b\n5,6\n", "a,b\n007,\n" }, { 0 },
      "a|b\n1|2\n3|4\n5|6\n007|\n" },
  { "stack/by-name", { "a,b\n1,2\n", "b,a\n3,4\n" }, { 0 }, "a|b\n1|2\n4|3\n" },
  { "stack/outer", { "a,b\n1,2\n", "c,b\n3,4\n" }, { 0 },
      "a|b|c\n1|2|<null>\n<null>|4|3\n" },
  { "stack/one-column-each", { "a\n1\n", "b\n2\n" }, { 0 }, "a|b\n1|<null>\n<null>|2\n" },
  { "stack/inner", { "a,b,c\n1,2,3\n", "c,b,d\n4,5,6\n", "b,c,a\n7,8,9\n" },
      { .join = INNER }, "b|c\n2|3\n5|4\n7|8\n" },
  { "stack/inner-without-common", { "a\n1\n", "b\n2\n" },
      { .join = INNER, .ignore_index = TRUE }, "", GST_ROW_ERROR_COLUMN,
      "No columns available after join resolution" },
  { "stack/index", { "a\nx\ny\n", "a\nz\n" }, { .ignore_index = TRUE },
      "__index__|a\n#1|x\n#2|y\n#3|z\n" },
  { "stack/index-name-taken", { "__index__\n7\n", "__index__\n8\n" },
      { .ignore_index = TRUE }, "__index__|__index___1\n#1|7\n#2|8\n" },
  { "stack/header-only", { "a\n", "b\n1\n", "c\n" }, { 0 }, "a|b|c\n<null>|1|<null>\n" },
  { "stack/only-headers", { "a\n", "b\n" }, { 0 }, "a|b\n" },
  { "stack/empty-inputs", { "", "a\n1\n", "[]" }, { .join = INNER }, "a\n1\n" },
  { "stack/only-empty-inputs", { "", "[]" }, { .join = INNER }, "" },
  { "stack/late-column", { "a\n1\n", "{\"a\":2}\n{\"c\":3}\n", "c,b\n4,5\n" }, { 0 },
      "a|c|b\n1|<null>|<null>\n#2|<null>|<null>\n<absent>|#3|<null>\n<null>|4|5\n" },
  { "stack/late-new-column", { "{\"a\":1}\n{\"a\":2,\"b\":3}\n", "a\n4\n" }, { 0 },
      "a|b\n#1\n#2|#3\n4|<null>\n" },
  { "stack/late-common-column", { "{\"a\":1}\n{\"a\":2,\"b\":3}\n", "b,a\n4,5\n" },
      { .join = INNER }, "a|b\n#1\n#2|#3\n5|4\n" },
  { "stack/common-too-late", { "b,a\n4,5\n", "{\"a\":1}\n{\"a\":2,\"b\":3}\n" },
      { .join = INNER }, "a\n5\n#1\n", GST_ROW_ERROR_COLUMN,
      "input 2: the column \"b\" first appears after rows of input 1" },
  { "stack/bad-input", { "a\n1\n", "{\"a\":2}\n{\"a\":?}\n" }, { 0 }, "a\n1\n#2\n",
      GST_ROW_ERROR_FORMAT, "line 2" },

  { "beside/outer", { "a\n1\n", "b\n2\n3\n4\n", "c\n5\n6\n" }, { .axis = 1 },
      "a|b|c\n1|2|5\n<null>|3|6\n<null>|4|<null>\n" },
  { "beside/inner", { "a\n1\n2\n3\n", "b\n4\n5\n" }, { 1, INNER }, "a|b\n1|4\n2|5\n" },
  { "beside/inner-without-rows", { "a\n", "b\n1\n" }, { 1, INNER }, "a|b\n" },
  { "beside/repeated-names", { "a,b\n1,2\n", "a\n3\n", "a,b\n4,5\n" }, { .axis = 1 },
      "a|b|a_1|a_2|b_1\n1|2|3|4|5\n" },
  { "beside/index", { "a\nx\ny\n", "b\nz\n" }, { .axis = 1, .ignore_index = TRUE },
      "__index__|a|b\n#1|x|z\n#2|y|<null>\n" },
  { "beside/empty-input", { "", "a\n1\n" }, { .axis = 1 }, "a\n1\n" },
  { "beside/late-column", { "{\"a\":1}\n{\"a\":2,\"b\":3}\n", "b\n4\n5\n" },
      { .axis = 1 }, "a|b|b_1\n#1|4\n#2|5|#3\n" },

  { "settings/one-input", { "a\n1\n" }, { 0 }, "a\n1\n" },
  { "settings/axis", { "a\n", "a\n" }, { .axis = 2 }, NULL, GST_ROW_ERROR_SETTINGS,
      "axis must be 0 or 1" },
};

static GstRowStream *
open_input (const char *text)
{
  if (*text != '{' && *text != '[')
    return test_csv_stream_new (text);
  return gst_row_decoder_new (test_reader_new (text, -1, 1),
      gst_row_jsonl_parser_new (&(GstRowJsonlOptions){ 0 }, NULL),
      &(GstRowDecoderOptions){ 0 }, NULL);
}

static void
check_case (const Case *test, guint demand)
{
  GstRowStream *inputs[MAX_INPUTS], *stream;
  g_autoptr (GError) error = NULL;
  g_autofree char *rows = NULL;
  guint n_inputs = 0;

  for (; test->inputs[n_inputs] != NULL; n_inputs++)
    inputs[n_inputs] = open_input (test->inputs[n_inputs]);
  stream = gst_row_concat_new (inputs, n_inputs, NULL, &test->options, &error);
  if (stream != NULL)
    rows = test_drain_stream (stream, demand, &error);

  test_assert_outcome (error, test->code, test->message);
  g_assert_cmpstr (rows, ==, test->rows);
}

static void
test_case (gconstpointer data)
{
  check_case (data, 1);
  check_case (data, 2);
  check_case (data, 100);
}

/* An endless stream of rows without cells, under one column. */
typedef struct {
  GstRowStream parent;
  GstRowSchema *schema;
  guint n_given;
} Endless;

static GstRowBatch *
endless_next (
    GstRowStream *stream, guint max_rows, GCancellable *cancellable, GError **error)
{
  Endless *self = (Endless *) stream;
  GstRowBatch *batch = gst_row_batch_new (self->schema, NULL, max_rows);

  while (batch->n_rows < max_rows)
    batch->records[batch->n_rows++] = gst_row_padding;
  self->n_given += max_rows;
  return batch;
}

static void
endless_clear (GstRowStream *stream)
{
  gst_row_schema_unref (((Endless *) stream)->schema);
}

static GstRowStream *
endless_new (GstRowColumn column, gboolean is_open)
{
  static const GstRowStreamClass klass = { endless_next, NULL, endless_clear };
  Endless *self = gst_row_stream_new (&klass, sizeof *self);

  self->schema = gst_row_schema_new (is_open);
  gst_row_schema_add (self->schema, column, NULL);
  return &self->parent;
}

static void
test_reads_on_demand (void)
{
  GstRowStream *inputs[] = { endless_new ((GstRowColumn){ "a" }, FALSE),
    endless_new ((GstRowColumn){ "a" }, FALSE) };
  g_autoptr (GError) error = NULL;
  g_autoptr (GstRowStream) stream =
      gst_row_concat_new (inputs, 2, NULL, &(GstRowConcatOptions){ 0 }, &error);

  for (guint i = 0; i < 5; i++)
    gst_row_batch_unref (gst_row_stream_next (stream, 1, NULL, &error));
  g_assert_cmpuint (((Endless *) inputs[0])->n_given, ==, 5);
  g_assert_cmpuint (((Endless *) inputs[1])->n_given, ==, 1);
}

static void
test_inner_ends_endless_input (void)
{
  GstRowStream *inputs[] = { endless_new ((GstRowColumn){ "a" }, FALSE),
    test_csv_stream_new ("b\n1\n2\n") };
  g_autoptr (GError) error = NULL;
  g_autofree char *rows = test_drain_stream (
      gst_row_concat_new (inputs, 2, NULL, &(GstRowConcatOptions){ 1, INNER }, &error),
      100, &error);

  g_assert_no_error (error);
  g_assert_cmpstr (rows, ==, "a|b\n<null>|1\n<null>|2\n");
}

static void
test_keeps_lines (void)
{
  GstRowStream *inputs[] = { test_csv_stream_new ("a,b\n1,2\n"),
    test_csv_stream_new ("a,b\n3,4\n") };
  g_autoptr (GError) error = NULL;
  g_autoptr (GstRowStream) stream =
      gst_row_concat_new (inputs, 2, NULL, &(GstRowConcatOptions){ 0 }, &error);

  for (guint i = 0; i < 2; i++) {
    g_autoptr (GstRowBatch) batch = gst_row_stream_next (stream, 1, NULL, &error);
    g_autofree char *place = test_describe_place (batch, 0);

    g_assert_cmpstr (place, ==, "test.csv, line 2");
  }
}

/* All at once the first time, and then a byte at a time. */
static GstRowStream *
open_ever_slower (gpointer n_openings, guint input, GstRowWarnings warnings,
    GstRowReadHints *hints, GError **error)
{
  return gst_row_decoder_new (test_reader_new ("{\"a\":1}\n{\"a\":2,\"b\":3}\n", -1,
                                  (*(guint *) n_openings)++ == 0 ? 100 : 1),
      gst_row_jsonl_parser_new (&(GstRowJsonlOptions){ 0 }, NULL),
      &(GstRowDecoderOptions){ 0 }, NULL);
}

static void
test_fields_come_later_the_second_time (void)
{
  GstRowConcatFile file = { GST_ROW_CONCAT_ACCESS_REMOTE, TRUE };
  guint n_openings = 0;
  g_autoptr (GError) error = NULL;
  g_autofree char *rows = test_drain_stream (
      gst_row_concat_new ((GstRowStream *[]){ NULL }, 1,
          &(GstRowConcatOpener){ open_ever_slower, .data = &n_openings, .files = &file },
          &(GstRowConcatOptions){ 0 }, &error),
      GST_ROW_BULK_DEMAND, &error);

  g_assert_no_error (error);
  g_assert_cmpstr (rows, ==, "a|b\n#1\n#2|#3\n");
  g_assert_cmpuint (n_openings, ==, 2);
}

#define TYPE(name) GST_ROW_COLUMN_TYPE_##name

typedef struct {
  const char *name;
  GstRowColumn first, second, stacked;
  gboolean second_is_open;
} TypeCase;

static const TypeCase type_cases[] = {
  { "same", { "a", TYPE (TEXT), .native_type = "x" },
      { "a", TYPE (TEXT), .native_type = "x" },
      { "a", TYPE (TEXT), .native_type = "x" } },
  { "native-types-differ", { "a", TYPE (TEXT), .native_type = "x" },
      { "a", TYPE (TEXT), .native_type = "y" }, { "a", TYPE (TEXT) } },
  { "integer-float", { "a", TYPE (INTEGER) }, { "a", TYPE (FLOAT) },
      { "a", TYPE (FLOAT) } },
  { "decimal-integer", { "a", TYPE (DECIMAL) }, { "a", TYPE (INTEGER) },
      { "a", TYPE (DECIMAL) } },
  { "date-timestamp", { "a", TYPE (DATE) }, { "a", TYPE (TIMESTAMP) },
      { "a", TYPE (TIMESTAMP) } },
  { "integer-text", { "a", TYPE (INTEGER) }, { "a", TYPE (TEXT) }, { "a" } },
  { "typed-untyped", { "a", TYPE (INTEGER) }, { "a" }, { "a" } },
  { "lacking", { "a", TYPE (INTEGER) }, { "b" }, { "a", TYPE (INTEGER) } },
  { "may-yet-appear", { "a", TYPE (INTEGER), .native_type = "x" }, { "b" }, { "a" },
      TRUE },
};

static void
test_type (gconstpointer data)
{
  const TypeCase *test = data;
  GstRowStream *inputs[] = { endless_new (test->first, FALSE),
    endless_new (test->second, test->second_is_open) };
  g_autoptr (GError) error = NULL;
  g_autoptr (GstRowStream) stream =
      gst_row_concat_new (inputs, 2, NULL, &(GstRowConcatOptions){ 0 }, &error);
  g_autoptr (GstRowBatch) batch = gst_row_stream_next (stream, 1, NULL, &error);

  g_assert_cmpint (batch->schema->columns[0].type, ==, test->stacked.type);
  g_assert_cmpstr (batch->schema->columns[0].native_type, ==, test->stacked.native_type);
  g_assert_cmpint (batch->schema->is_open, ==, test->second_is_open);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  test_add_each (g_test_add_data_func, "/concat/", cases, test_case);
  for (guint i = 0; i < G_N_ELEMENTS (type_cases); i++) {
    g_autofree char *path = g_strconcat ("/concat/type/", type_cases[i].name, NULL);

    g_test_add_data_func (path, &type_cases[i], test_type);
  }
  g_test_add_func ("/concat/reads-on-demand", test_reads_on_demand);
  g_test_add_func ("/concat/inner-ends-endless-input", test_inner_ends_endless_input);
  g_test_add_func ("/concat/keeps-lines", test_keeps_lines);
  g_test_add_func ("/concat/fields-come-later-the-second-time",
      test_fields_come_later_the_second_time);
  return g_test_run ();
}
