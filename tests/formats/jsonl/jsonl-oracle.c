/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Random objects in random spellings must mean to us what they mean to json-glib, both
 * as cells and once written again. Numbers are those that json-glib keeps. */
#include <json-glib/json-glib.h>

#include "support/jsonl.h"

#define N_FILES 60

typedef struct {
  GRand *random;
  GString *text;
  guint disorder; /* how often in a hundred a row departs from the usual */
} Maker;

static guint
pick (Maker *self, guint count)
{
  return g_rand_int_range (self->random, 0, count);
}

#define APPEND_ONE_OF(self, ...) \
  G_STMT_START \
  { \
    static const char *const choices[] = { __VA_ARGS__ }; \
    g_string_append ((self)->text, choices[pick (self, G_N_ELEMENTS (choices))]); \
  } \
  G_STMT_END

static gboolean
departs (Maker *self)
{
  return pick (self, 100) < self->disorder;
}

static void
add_symbol (Maker *self, char symbol)
{
  if (departs (self))
    APPEND_ONE_OF (self, " ", "\t", "\r\n", "\n    ");
  g_string_append_c (self->text, symbol);
  if (departs (self))
    APPEND_ONE_OF (self, " ", "  ", "\n");
}

static void
add_string (Maker *self)
{
  g_string_append_c (self->text, '"');
  for (guint n_parts = pick (self, pick (self, 8) == 0 ? 60 : 5); n_parts > 0; n_parts--)
    APPEND_ONE_OF (self, "a", "some text ", "7", "{", "},", ":", "\xc3\xa3",
        "\xf0\x9f\x98\x80", "\\\"", "\\\\", "\\/", "\\n", "\\t", "\\u0001", "\\u20ac",
        "\\ud83d\\ude00");
  g_string_append_c (self->text, '"');
}

static void add_value (Maker *self, guint depth);

static void
add_object (Maker *self, guint depth)
{
  static const char *const names[][2] = { { "id", "\\u0069d" }, { "i", "i" },
    { "S\xc3\xa3o", "S\\u00e3o" }, { "a\\\"b", "a\\u0022b" },
    { "a name of some length 1", "a name of some length \\u0031" },
    { "a name of some length 2", "a name of some length 2" } };
  guint first = departs (self) ? pick (self, G_N_ELEMENTS (names)) : 0, n_members = 0;

  add_symbol (self, '{');
  for (guint i = 0; i < G_N_ELEMENTS (names) >> depth; i++) {
    if (departs (self))
      continue;
    if (n_members++ > 0)
      add_symbol (self, ',');
    g_string_append_printf (
        self->text, "\"%s\"", names[(first + i) % G_N_ELEMENTS (names)][departs (self)]);
    add_symbol (self, ':');
    add_value (self, depth + 1);
  }
  add_symbol (self, '}');
}

static void
add_array (Maker *self, guint n_elements, guint depth, void (*add) (Maker *, guint))
{
  add_symbol (self, '[');
  for (guint i = 0; i < n_elements; i++) {
    if (i > 0)
      add_symbol (self, ',');
    add (self, depth);
  }
  add_symbol (self, ']');
}

static void
add_value (Maker *self, guint depth)
{
  guint kind = pick (self, depth < 3 ? 10 : 8);

  if (kind < 4)
    add_string (self);
  else if (kind < 8)
    APPEND_ONE_OF (self, "0", "-7", "123456789012", "0.5", "-1.25e2", "2.0E-1", "true",
        "false", "null");
  else if (kind == 8)
    add_array (self, pick (self, 4), depth + 1, add_value);
  else
    add_object (self, depth);
}

/* Returns the rows as one array, which is what json-glib can read. */
static char *
make_file (Maker *self, guint n_rows, gboolean is_array)
{
  GString *array;

  if (is_array) {
    add_array (self, n_rows, 0, add_object);
    return g_strdup (self->text->str);
  }

  array = g_string_new ("[");
  for (guint i = 0; i < n_rows; i++) {
    gsize start = self->text->len;

    add_object (self, 0);
    g_string_append_c (self->text, '\n');
    g_string_append_printf (array, "%s%s", i > 0 ? "," : "", self->text->str + start);
  }
  return g_string_free (g_string_append_c (array, ']'), FALSE);
}

static JsonNode *
parse (const char *text)
{
  g_autoptr (GError) error = NULL;
  JsonNode *node = json_from_string (text, &error);

  g_assert_no_error (error);
  return node;
}

static void
check_cell (const GstRowBatch *batch, guint row, guint column, JsonNode *expected)
{
  g_autofree char *text = gst_row_batch_dup_text (batch, row, column);
  GstRowCellKind kind = gst_row_batch_get_kind (batch, row, column);

  if (expected == NULL) {
    g_assert_cmpint (kind, ==, GST_ROW_CELL_KIND_ABSENT);
  } else if (JSON_NODE_HOLDS_NULL (expected)) {
    g_assert_cmpint (kind, ==, GST_ROW_CELL_KIND_NULL);
  } else if (json_node_get_value_type (expected) == G_TYPE_STRING) {
    g_assert_cmpint (kind, ==, GST_ROW_CELL_KIND_TEXT);
    g_assert_cmpstr (text, ==, json_node_get_string (expected));
  } else {
    g_autoptr (JsonNode) value = parse (text);

    g_assert_cmpint (kind, ==, GST_ROW_CELL_KIND_JSON);
    g_assert_true (json_node_equal (value, expected));
  }
}

static void
check_cells (const char *text, gsize piece, JsonArray *expected)
{
  g_autoptr (GstRowStream) stream = test_jsonl_stream_new (text, piece, NULL, NULL);
  g_autoptr (GError) error = NULL;
  GstRowBatch *batch;
  guint n_rows = 0;

  while ((batch = gst_row_stream_next (stream, 100, NULL, &error)) != NULL) {
    for (guint row = 0; row < batch->n_rows; row++) {
      JsonObject *object = json_array_get_object_element (expected, n_rows++);
      guint n_found = 0;

      for (guint i = 0; i < batch->schema->n_columns; i++) {
        JsonNode *value = json_object_get_member (object, batch->schema->columns[i].name);

        check_cell (batch, row, i, value);
        n_found += value != NULL;
      }
      g_assert_cmpuint (n_found, ==, json_object_get_size (object));
    }
    gst_row_batch_unref (batch);
  }
  g_assert_no_error (error);
  g_assert_cmpuint (n_rows, ==, json_array_get_length (expected));
}

static void
check_written (const char *text, gsize piece, JsonArray *expected)
{
  g_autofree char *written =
      test_write_jsonl (test_jsonl_stream_new (text, piece, NULL, NULL));
  g_auto (GStrv) lines = g_strsplit (written, "\n", -1);

  g_assert_cmpuint (g_strv_length (lines), ==, json_array_get_length (expected) + 1);
  for (guint i = 0; lines[i + 1] != NULL; i++) {
    g_autoptr (JsonNode) row = parse (lines[i]);

    g_assert_true (json_node_equal (row, json_array_get_element (expected, i)));
  }
}

static void
test_variant (gconstpointer name)
{
  g_setenv ("GST_ROW_SIMD", name, TRUE);

  for (guint seed = 0; seed < N_FILES; seed++) {
    g_autoptr (GRand) random = g_rand_new_with_seed (seed);
    g_autoptr (GString) text = g_string_new (NULL);
    Maker maker = { random, text, seed % 3 * (seed % 3) * 8 };
    /* The first few span several blocks. */
    gboolean is_large = seed < 4;
    g_autofree char *array = make_file (&maker, is_large ? 1000 : 20, seed % 2);
    g_autoptr (JsonNode) expected = parse (array);
    gsize piece = is_large ? G_MAXSIZE : 1 + pick (&maker, 300);

    check_cells (text->str, piece, json_node_get_array (expected));
    check_written (text->str, piece, json_node_get_array (expected));
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (const GstRowSimd *const *simd = gst_row_simd_list (); *simd != NULL; simd++) {
    g_autofree char *path = g_strconcat ("/jsonl-oracle/", (*simd)->name, NULL);

    g_test_add_data_func (path, (*simd)->name, test_variant);
  }
  return g_test_run ();
}
