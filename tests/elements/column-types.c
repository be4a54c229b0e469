/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Types that rowfilesrc gives to columns, and the schema that rowfilesink tells. */
#include "support/pipeline.h"

typedef struct {
  const char *name;
  const char *file, *input, *types;
  const char *output; /* of the rows where n > '9', or NULL for an error */
  GstRowColumnType second_type;
  const char *message;
} Case;

#define CSV "k,n\na,010\nb,9\n"

static const Case cases[] = {
  { "typed", "a.csv", CSV, "text,integer", "k,n\na,010\n", GST_ROW_COLUMN_TYPE_INTEGER },
  { "first-only", "a.csv", CSV, "text", "k,n\na,010\n", GST_ROW_COLUMN_TYPE_UNTYPED },
  { "text", "a.csv", CSV, "text,text", "k,n\n", GST_ROW_COLUMN_TYPE_TEXT },
  { "no-rows", "a.csv", "k,n\n", "json, float", "k,n\n", GST_ROW_COLUMN_TYPE_FLOAT },
  { "json", "a.jsonl", "{\"k\":1,\"n\":9}\n{\"n\":1e1}\n", "untyped,decimal,date",
      "k,n\n,1e1\n", GST_ROW_COLUMN_TYPE_DECIMAL },
  { "unknown", "a.csv", CSV, "text,int", .message = "has the unknown type \"int\"" },
  { "too-many", "a.csv", CSV, "text,text,text",
      .message = "has 3 types, and a.csv has 2 columns" },
};

static void
test_case (gconstpointer data)
{
  const Case *given = data;
  g_autoptr (TestPipeline) pipeline =
      test_parse ("rowfilesrc location=%s column-types=\"%s\" "
                  "! rowselect where=\"n > '9'\" ! rowfilesink name=sink location=b.csv",
          given->file, given->types);
  g_autoptr (GstRowSchema) schema = NULL;
  g_autoptr (GError) error = NULL;
  g_autofree char *output = NULL;

  test_write_file (given->file, given->input);
  test_play (pipeline, &error);
  output = test_read_file ("b.csv");
  g_assert_cmpstr (output, ==, given->output);
  g_object_get (test_get (pipeline, "sink"), "schema", &schema, NULL);

  if (given->message != NULL) {
    test_assert_error (error, SETTINGS, given->message);
    g_assert_null (schema);
    return;
  }
  g_assert_no_error (error);
  g_assert_cmpuint (gst_row_schema_get_n_columns (schema), ==, 2);
  g_assert_cmpint (gst_row_schema_get_column_type (schema, 1), ==, given->second_type);
}

static void
test_late_field (gconstpointer data)
{
  g_autoptr (GString) input = g_string_new (NULL);
  g_autoptr (GError) error = NULL;

  for (guint i = 0; i < 50000; i++)
    g_string_append (input, "{\"k\":1}\n");
  test_write_file ("a.jsonl", g_string_append (input, "{\"late\":1}\n")->str);
  test_launch (&error, "rowfilesrc location=a.jsonl column-types=integer ! fakesink");
  test_assert_error (error, COLUMN, "the field \"late\" appears after all columns");
}

int
main (int argc, char **argv)
{
  test_pipelines_init (&argc, &argv);
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree char *path = g_strconcat ("/column-types/", cases[i].name, NULL);

    test_add (path, &cases[i], test_case);
  }
  test_add ("/column-types/late-field", NULL, test_late_field);
  return g_test_run ();
}
