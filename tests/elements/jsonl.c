/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "support/pipeline.h"

#define READ "filesrc location=in.jsonl ! jsonldec"
#define JOIN(element) \
  "filesrc location=other.csv ! csvdec ! j.right " READ " ! j.left " element " name=j"

#define OTHER "id,name\n7,Ada\n8,Bo\n"

typedef struct {
  const char *name;
  const char *line;    /* without the sink */
  const char *input;   /* this and the output have ' for each " */
  const char *output;  /* or NULL on an error */
  const char *message; /* part of that error */
  GstRowError code;
} Case;

static const Case cases[] = {
  { "values-as-written", READ " ! jsonlenc",
      "{'a': 1.10, 'b': 12345678901234567890123, 'c': [true, {}], 'd': null}\n",
      "{'a':1.10,'b':12345678901234567890123,'c':[true, {}],'d':null}\n" },
  { "array-to-csv", READ " ! csvenc", "[{'a':'x\\ny','b':[1,2]},{'b':null,'a':true}]",
      "a,b\n'x\ny','[1,2]'\ntrue,\n" },
  { "declared-columns", READ " columns=b,a ! csvenc", "{'a':1,'c':3}\n",
      "b,a,c\n,1,3\n" },
  { "pushed", READ " ! queue ! jsonlenc batch-size=1", "{'a':1}\n{'b':2}\n",
      "{'a':1}\n{'b':2}\n" },
  { "bad-line", READ " ! jsonlenc", "{'a':1}\n{'a':}\n", NULL,
      "in.jsonl, line 2: expected a value", GST_ROW_ERROR_FORMAT },
  { "long-row", READ " max-row-size=8 ! jsonlenc", "{'a':12345}\n", NULL,
      "in.jsonl, line 1: the row is longer than 8 bytes", GST_ROW_ERROR_LIMIT },

  { "number-matches-text/merge", JOIN ("mergejoin") " on=id overlap=suffix ! jsonlenc",
      "{'id':7,'n':1}\n{'n':2,'id':'\\u0038'}\n",
      "{'id':7,'n':1,'name':'Ada'}\n{'id':'\\u0038','n':2,'name':'Bo'}\n" },
  { "number-matches-text/hash", JOIN ("hashjoin") " on=id overlap=suffix ! jsonlenc",
      "{'id':8}\n{'id':7.0}\n{'id':7}\n",
      "{'id':8,'name':'Bo'}\n{'id':7,'name':'Ada'}\n" },
  { "absent-key-and-padding",
      JOIN ("mergejoin") " on=id how=left overlap=suffix ! jsonlenc",
      "{'n':1}\n{'n':2,'id':7}\n",
      "{'n':1,'id':null,'name':null}\n{'n':2,'id':7,'name':'Ada'}\n" },
  { "key-never-appears/merge", JOIN ("mergejoin") " on=id ! jsonlenc", "{'key':7}\n",
      NULL, "in.jsonl: no column \"id\"", GST_ROW_ERROR_COLUMN },
  { "key-never-appears/hash", JOIN ("hashjoin") " on=id ! jsonlenc", "{'key':7}\n", NULL,
      "in.jsonl: no column \"id\"", GST_ROW_ERROR_COLUMN },
};

/* What @line makes of @input, or NULL. */
static char *
convert (const char *line, const char *input, GError **error)
{
  test_write_file ("in.jsonl", input);
  test_write_file ("other.csv", OTHER);
  if (!test_launch (error, "%s ! filesink location=out", line))
    return NULL;
  return test_read_file ("out");
}

static void
assert_converts (const char *line, const char *input, const char *expected)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *output = convert (line, input, &error);

  g_assert_no_error (error);
  g_assert_cmpstr (output, ==, expected);
}

static void
test_case (gconstpointer data)
{
  const Case *test = data;
  g_autofree char *input = g_strdelimit (g_strdup (test->input), "'", '"');
  g_autoptr (GError) error = NULL;

  if (test->output != NULL) {
    g_autofree char *expected = g_strdelimit (g_strdup (test->output), "'", '"');

    assert_converts (test->line, input, expected);
  } else {
    g_assert_null (convert (test->line, input, &error));
    test_assert_outcome (error, test->code, test->message);
  }
}

static void
test_late_field (gconstpointer data)
{
  g_autoptr (GString) json = g_string_new (NULL);
  g_autoptr (GString) csv = g_string_new ("id,late\n");
  g_autoptr (GError) error = NULL;

  for (guint i = 0; i < 50000; i++) {
    g_string_append_printf (json, "{\"id\":%u}\n", i);
    g_string_append_printf (csv, "%u,\n", i);
  }
  g_string_append (json, "{\"late\":\"yes\"}\n");
  g_string_append (csv, ",yes\n");

  g_assert_null (convert (READ " ! csvenc", json->str, &error));
  test_assert_error (error, COLUMN, "the column \"late\" first appears after the header");
  test_assert_contains (error->message, "late-columns=spool");

  assert_converts (READ " ! csvenc late-columns=spool temp-dir=.", json->str, csv->str);
  assert_converts (READ " columns=id,late ! csvenc", json->str, csv->str);
  assert_converts (READ " ! jsonlenc", json->str, json->str);
}

static void
test_large_cell (gconstpointer data)
{
  g_autoptr (GString) json = g_string_new ("{\"id\":\"7\",\"text\":\"");

  while (json->len < 10 << 20)
    g_string_append (json, "a \\\"long\\\" text, in many lines\\n");
  g_string_append (json, "\"}\n{\"id\":\"8\",\"text\":\"short\"}\n");

  assert_converts (READ " ! jsonlenc", json->str, json->str);
  assert_converts (READ " ! csvenc ! csvdec ! jsonlenc", json->str, json->str);
}

static void
test_many_columns (gconstpointer data)
{
  g_autoptr (GString) json = g_string_new (NULL);

  for (guint row = 0; row < 20; row++) {
    for (guint i = 0; i < 10000; i++)
      g_string_append_printf (json, "%c\"c%u\":\"%u\"", i > 0 ? ',' : '{', i, row * i);
    g_string_append (json, "}\n");
  }
  assert_converts (READ " ! jsonlenc", json->str, json->str);
  assert_converts (READ " ! csvenc ! csvdec ! jsonlenc", json->str, json->str);
}

int
main (int argc, char **argv)
{
  test_pipelines_init (&argc, &argv);
  test_add_each (test_add, "/jsonl/", cases, test_case);
  test_add ("/jsonl/late-field", NULL, test_late_field);
  test_add ("/jsonl/large-cell", NULL, test_large_cell);
  test_add ("/jsonl/many-columns", NULL, test_many_columns);
  return g_test_run ();
}
