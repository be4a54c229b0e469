/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "value/json-walk.h"

typedef struct {
  const char *text, *path;
  const char *field; /* NULL if the text is bad */
  GstRowSpelling spelling;
} Case;

static const Case cases[] = {
  { "{\"a\":1.10}", "a", "1.10", GST_ROW_SPELLING_JSON },
  { " { \"b\" : [ \"}\" , { } , [ ] ] , \"a\" : \"x\" } ", "a", "x",
      GST_ROW_SPELLING_JSON_STRING },
  { "{\"a\":\"a long text, \\\"quoted\\\"\"}", "a", "a long text, \\\"quoted\\\"",
      GST_ROW_SPELLING_JSON_ESCAPED },
  { "{\"a\":{\"b\":{\"c\":[1, 2]}}}", "a.b.c", "[1, 2]", GST_ROW_SPELLING_JSON },
  { "{\"a\":{\"b\":1},\"a.b\":2}", "a.b", "2", GST_ROW_SPELLING_JSON },
  { "{\"a.b\":{\"d\":1},\"a\":{\"b.c\":-2e+3}}", "a.b.c", "-2e+3",
      GST_ROW_SPELLING_JSON },
  { "{\"\\u00e5\\ud83d\\ude00\\/\":true}", "å😀/", "true", GST_ROW_SPELLING_JSON },
  { "{\"n\":NaN,\"a\":-Infinity}", "a", "-Infinity", GST_ROW_SPELLING_JSON },
  { "{\"a\":null}", "a", "", GST_ROW_SPELLING_NULL },
  { "{\"a\":null}", "a.b", "", GST_ROW_SPELLING_ABSENT },
  { "{\"ab\":1,\"b\":{\"a\":1}}", "a", "", GST_ROW_SPELLING_ABSENT },
  { "[{\"a\":1}]", "a", "", GST_ROW_SPELLING_ABSENT },
  { "Oslo", "a", "", GST_ROW_SPELLING_ABSENT },
  { "{'a': 1}", "a" },
  { "{\"a\":01}", "a" },
  { "{\"a\":1,}", "a" },
  { "{\"a\":1} x", "a" },
  { "{\"a\":[1}}", "a" },
  { "{\"a\":\"\\x\"}", "a" },
  { "{\"a\":\"\\ud83d\"}", "a" },
  { "{\"a\":\"a long text\twith a tab\"}", "a" },
};

static gboolean
find (const char *text, gsize size, const char *path, GstRowCell *field)
{
  return gst_row_json_find_field (
      (GstRowCell){ text, size, GST_ROW_SPELLING_TEXT }, path, strlen (path), field);
}

static void
test_fields (void)
{
  for (const Case *at = cases; at < cases + G_N_ELEMENTS (cases); at++) {
    GstRowCell field;

    g_test_message ("%s", at->text);
    g_assert_cmpint (
        find (at->text, strlen (at->text), at->path, &field), ==, at->field != NULL);
    if (at->field == NULL)
      continue;
    g_assert_cmpmem (field.bytes, field.size, at->field, strlen (at->field));
    g_assert_cmpint (field.spelling, ==, at->spelling);
  }
}

/* Each cut has memory of its own size, so that a sanitizer sees a read past it. */
static void
test_cut_objects_are_bad (void)
{
  for (const Case *at = cases; at < cases + G_N_ELEMENTS (cases); at++) {
    for (gsize size = 1; at->field && *at->text == '{' && at->text[size] != '\0';
         size++) {
      g_autofree char *cut = g_memdup2 (at->text, size);
      GstRowCell field;

      g_assert_false (find (cut, size, at->path, &field));
    }
  }
}

static void
test_depth_is_limited (void)
{
  g_autofree char *brackets = g_strnfill (1000000, '[');
  g_autofree char *text = g_strconcat ("{\"b\":", brackets, NULL);
  GstRowCell field;

  g_assert_false (find (text, strlen (text), "a", &field));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/json-walk/fields", test_fields);
  g_test_add_func ("/json-walk/cut-objects-are-bad", test_cut_objects_are_bad);
  g_test_add_func ("/json-walk/depth-is-limited", test_depth_is_limited);
  return g_test_run ();
}
