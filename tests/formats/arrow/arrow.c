/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Arrow's arrays to cells and back. Types are written as native types. */
#include "formats/arrow/arrow-cell.h"
#include "formats/arrow/arrow-column.h"
#include "formats/arrow/arrow-native.h"
#include "formats/arrow/arrow-rows.h"
#include "formats/arrow/arrow-stream.h"
#include "formats/arrow/arrow-table.h"
#include "row/native-type.h"
#include "support/rows.h"

#define NAMED(name) "{ARROW:extension:name=" name ";}"
#define UUID "w:16" NAMED ("arrow.uuid")
#define JSON "u" NAMED ("arrow.json")
#define GEOMETRY "z" NAMED ("geoarrow.wkb")
#define PERIOD(frequency) \
  "l{ARROW:extension:name=pandas.period;ARROW:extension:metadata=%7B%22freq%22:%22" frequency \
  "%22%7D;}"
#define MAP(key, value) "+m<entries=!+s<key=!" key ";value=" value ";>;>"

static GArray *
make_fields (const char *type)
{
  GArray *fields = g_array_set_size (gst_row_arrow_fields_new (), 1);
  GstRowArrowField *field = (GstRowArrowField *) fields->data;

  g_assert_true (gst_row_arrow_native_parse (field, type));
  field->name = g_strdup ("x");
  return fields;
}

static GstRowBatch *
spell (GArray *fields, const ArrowArray *array, GError **error)
{
  g_autoptr (GstRowOwner) rows = (GstRowOwner *) gst_row_arrow_rows_new (fields, NULL);

  return gst_row_arrow_rows_make_batch ((GstRowArrowRows *) rows,
      &(GstRowArrowSlice){ array }, array->length, G_MAXSIZE,
      &(GstRowOrigin){ .first = 1 }, error);
}

static ArrowArray
build (GArray *fields, const GstRowBatch *batch, GError **error)
{
  GstRowArrowColumn *column =
      gst_row_arrow_column_new ((GstRowArrowField *) fields->data, 0);
  ArrowArray array;

  gst_row_arrow_column_add (column, batch, 0, NULL, error);
  gst_row_arrow_column_finish (column, &array);
  return array;
}

/* The lines of @text, each of which ends in a line break. */
static GstRowBatch *
make_batch (const char *text)
{
  g_autoptr (GArray) fields = make_fields ("u"), offsets = g_array_new (FALSE, TRUE, 4);
  g_autoptr (GString) bytes = g_string_new (NULL);

  g_array_set_size (offsets, 1);
  for (; *text != '\0'; text++) {
    if (*text != '\n')
      g_string_append_c (bytes, *text);
    else
      g_array_append_vals (offsets, &(gint32){ (gint32) bytes->len }, 1);
  }
  return spell (fields,
      &(ArrowArray){ offsets->len - 1,
          .buffers = (const void *[]){ NULL, offsets->data, bytes->str } },
      NULL);
}

static void
assert_cells (const GstRowBatch *batch, const char *lines)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint row = 0; row < batch->n_rows; row++) {
    const GstRowCell cell = gst_row_batch_cell (batch, row, 0);

    g_string_append_c (g_string_append_len (text, cell.bytes, cell.size), '\n');
  }
  g_assert_cmpstr (text->str, ==, lines);
}

static void
assert_round_trip (const char *type, const char *lines, const char *expected)
{
  g_autoptr (GArray) fields = make_fields (type);
  g_autoptr (GstRowBatch) given = make_batch (lines), back = NULL;
  g_autoptr (GError) error = NULL;
  ArrowArray array = build (fields, given, &error);

  g_assert_no_error (error);
  back = spell (fields, &array, &error);
  g_assert_no_error (error);
  assert_cells (back, expected);
  gst_row_arrow_release (&array);
}

static void
test_spellings (void)
{
  static const struct {
    const char *type, *cell;
    gint64 value;
  } cases[] = { { "ttu", "12:00:00.5", 43200500000 }, { "tts", "24:00:00", 86400 },
    { "ttm" NAMED ("rowjoin.time_utc"), "00:00:01+00", 1000 },
    { "tDn", "0 days 00:00:00.000009", 9000 }, { "tDu", "0 days 00:00:00.000009", 9 },
    { "tDu", "0 days 00:00:00.009", 9000 }, { "tDs", "-1 days +23:00:00", -3600 },
    { "tdD", "infinity", G_MAXINT32 }, { "tsu:", "-infinity", -G_MAXINT64 },
    { "tsn:UTC", "2262-04-11 23:47:16.854775807+00", G_MAXINT64 },
    { "tiM", "-1 year -2 months", -14 }, { "tiD", "1 day 00:00:00.002", (2L << 32) + 1 },
    { "d:9,2,32", "-0.05", -5 }, { "d:9,-2,64", "500", 5 }, { "g", "-0.0", G_MININT64 },
    { PERIOD ("M"), "2025-03", 662 }, { PERIOD ("Y-DEC"), "1969", -1 },
    { PERIOD ("Q-DEC"), "2025Q1", 220 }, { PERIOD ("W-SUN"), "1969-12-29/1970-01-04", 1 },
    { PERIOD ("B"), "1970-01-05", 2 }, { PERIOD ("h"), "1970-01-02 01:00", 25 },
    { PERIOD ("ms"), "1970-01-01 00:00:01.500", 1500 } };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GArray) fields = make_fields (cases[i].type);
    g_autofree char *line = g_strconcat (cases[i].cell, "\n", NULL);
    g_autoptr (GstRowBatch) batch = spell (fields,
        &(ArrowArray){ 1, .buffers = (const void *[]){ NULL, &cases[i].value } }, NULL);

    assert_cells (batch, line);
    assert_round_trip (cases[i].type, line, line);
  }
}

static void
test_cells (void)
{
  static const struct {
    const char *type, *lines, *expected;
  } cases[] = {
    { "tin", "1200:00:00\n00:00:00\n1 year 1 month -3 days -00:00:00.000000001\n" },
    { "tin", "1 year 2 mons +03:00:00\n", "1 year 2 months 03:00:00\n" },
    { "_ts128:", "9999-12-31 23:59:59.999999999\n0001-01-01 00:00:00\n" },
    { "tsu:UTC", "2025-03-31T12:00:00+02:00\n", "2025-03-31 10:00:00+00\n" },
    { "d:76,1,256", "-123456789012345678901234567890123456789012345678901234567890.5\n" },
    { "#" UUID, "00112233-4455-6677-8899-aabbccddeeff\n\n" },
    { GEOMETRY,
        "POINT (1 -2.5)\nPOINT ZM EMPTY\nMULTIPOINT (1 2, EMPTY)\n"
        "GEOMETRYCOLLECTION Z (LINESTRING Z (0 0 1e-07, 1 1 1), POLYGON Z EMPTY)\n"
        "MULTIPOLYGON (((0 0, 1 0, 0 0), (2 2, 3 3)), EMPTY)\n"
        "\\x00000000013ff00000000000004000000000000000\n" },
    { GEOMETRY, "\\x0101000000000000000000f03f0000000000000040\n", "POINT (1 2)\n" },
    { "+s<=i;=u;>", "[1,\"a\"]\n" },
    { "+s<a=i;a=u;A=b;>", "{\"a\":1,\"a_1\":\"b\",\"A\":true}\n" },
    { "+s<a=i;b=u;>", " { \"b\" : \"\\u00e9\" }\n", "{\"a\":null,\"b\":\"é\"}\n" },
    { MAP ("i", "g"), "{\"1\":\"NaN\",\"1\":2.0}\n" },
    { "+l<item=" JSON ";>",
        "[{\"a\": 1},null,\"null\",\"\\\"a\\\"\",\"no json\",\" 1\"]\n" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    assert_round_trip (cases[i].type, cases[i].lines,
        cases[i].expected != NULL ? cases[i].expected : cases[i].lines);
}

static void
test_refusals (void)
{
  static const struct {
    const char *type, *line, *cause;
  } cases[] = { { "ttu", "12:00:00+02:00\n",
                    "has a time zone, and the type time has none" },
    { "tsu:", "2025-03-31T12:00:00Z\n", "has a time zone" },
    { "tsm:", "2025-03-31 12:00:00.0001\n", "does not fit the type timestamp" },
    { "tsn:", "9999-12-31 00:00:00\n", "does not fit" }, { "c", "128\n", "type integer" },
    { "L", "-1\n", "unsigned" }, { "d:4,2", "100\n", "decimal(4,2)" },
    { "d:4,2", "0.125\n", "decimal(4,2)" }, { "g", "9007199254740993\n", "type float" },
    { "tiD", "1 month\n", "type interval" }, { PERIOD ("M"), "2025-13\n", "type period" },
    { GEOMETRY, "POINT (1)\n", "type geometry" }, { JSON, "{\n", "type json" },
    { "+l<item=c;>", "[1,300]\n", "\"300\" does not fit the type integer" },
    { "+l<item=!c;>", "[null]\n", "null does not fit" },
    { "+l<item=c;>", "[1,]\n", "type list" }, { "+l<item=u;>", "[\"a\n", "type list" },
    { "+w:2<item=c;>", "[1]\n", "type list" },
    { "+s<a=i;>", "{\"b\":1}\n", "no field \"b\"" },
    { "+s<a=i;>", "{\"a\":1,\"a\":2}\n", "twice" } };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GArray) fields = make_fields (cases[i].type);
    g_autoptr (GstRowBatch) batch = make_batch (cases[i].line);
    g_autoptr (GError) error = NULL;
    ArrowArray array = build (fields, batch, &error);

    test_assert_error (error, FORMAT, cases[i].cause);
    g_assert_cmpint (array.length, ==, 0);
    gst_row_arrow_release (&array);
  }
}

static void
test_bad_text (void)
{
  static const struct {
    const char *bytes;
    gint32 offsets[4];
  } cases[] = { { "ab\xff"
                  "c",
                    { 0, 1, 3, 4 } },
    { "a\xc3\xa9"
      "c",
        { 0, 1, 2, 4 } } };
  g_autoptr (GArray) fields = make_fields ("u");

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GError) error = NULL;
    g_autoptr (GstRowBatch) batch = spell (fields,
        &(ArrowArray){
            3, .buffers = (const void *[]){ NULL, cases[i].offsets, cases[i].bytes } },
        &error);

    test_assert_error (error, VALUE, "column \"x\": the text is not valid UTF-8");
    assert_cells (batch, "a\n");
  }
}

/* Seeded values */

static void
draw_value (GRand *rand, const GstRowArrowType *type, guint n_bits, guint8 *value)
{
  gint64 number = (gint64) ((guint64) g_rand_int (rand) << 32 | g_rand_int (rand));
  const double decimal = (double) (number >> g_rand_int_range (rand, 8, 64)) /
      (double[]){ 1, 100, 1e6, 1e9, 7 }[g_rand_int_range (rand, 0, 5)];

  number >>= 64 - g_rand_int_range (rand, 1, (int) n_bits + 1);
  if (type->kind == GST_ROW_ARROW_TIME)
    number = ABS (number) % (86400 * type->ticks);
  memset (value, number < 0 ? 0xff : 0, type->width);
  memcpy (value, &number, MIN (type->width, sizeof number));
  if (type->kind == GST_ROW_ARROW_FLOAT && type->width == sizeof decimal)
    memcpy (value, &decimal, sizeof decimal);
  else if (type->kind == GST_ROW_ARROW_FLOAT)
    value[type->width - 1] &= 0xbf; /* no NaN */
  else if (type->width >= 16 && n_bits == 64 && g_rand_boolean (rand))
    value[8] = g_rand_int (rand);
}

/* The fast paths spell as the slow one does, and the cells give the same bytes. */
static void
test_fixed_values (void)
{
  static const struct {
    const char *type;
    guint n_bits;
  } types[] = { { "c", 8 }, { "C", 8 }, { "s", 16 }, { "S", 16 }, { "i", 32 },
    { "I", 32 }, { "l", 64 }, { "L", 64 }, { "e", 16 }, { "f", 32 }, { "g", 64 },
    { "d:9,2,32", 29 }, { "d:18,7,64", 59 }, { "d:38,0", 64 }, { "d:38,8", 64 },
    { "d:38,18", 64 }, { "d:38,30", 64 }, { "d:76,5,256", 64 }, { "tdD", 32 },
    { "tts", 32 }, { "ttn", 63 }, { "tss:", 44 }, { "tsm:UTC", 54 }, { "tsu:", 64 },
    { "tsu:UTC", 64 }, { "tsn:", 64 }, { "_ts128:", 64 }, { "tDs", 44 }, { "tDn", 64 },
    { "tiM", 32 }, { "tiD", 64 }, { "tin", 64 }, { UUID, 64 }, { "w:3", 24 },
    { PERIOD ("Y"), 10 }, { PERIOD ("Q"), 12 }, { PERIOD ("M"), 14 },
    { PERIOD ("W-WED"), 16 }, { PERIOD ("B"), 18 }, { PERIOD ("D"), 19 },
    { PERIOD ("min"), 29 }, { PERIOD ("ns"), 64 } };
  const guint n_rows = TEST_ROUNDS (3000);
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);

  for (guint i = 0; i < G_N_ELEMENTS (types); i++) {
    g_autoptr (GArray) fields = make_fields (types[i].type);
    g_autofree guint8 *values = g_malloc_n (n_rows, 32);
    const ArrowArray array = { n_rows, .buffers = (const void *[]){ NULL, values } };
    GstRowArrowSpeller slow = { gst_row_block_new (0), gst_row_block_new (0) };
    g_autoptr (GstRowBatch) batch = NULL;
    g_autoptr (GError) error = NULL;
    GstRowArrowNode node;
    ArrowArray back;

    gst_row_arrow_node_init (&node, (GstRowArrowField *) fields->data);
    for (gsize row = 0; row < n_rows; row++)
      draw_value (rand, &node.type, types[i].n_bits, values + row * node.type.width);
    batch = spell (fields, &array, &error);
    g_assert_no_error (error);
    for (guint row = 0; row < n_rows; row++, slow.out->size = 0) {
      const GstRowCell cell = gst_row_batch_cell (batch, row, 0);

      g_assert_cmpint (
          gst_row_arrow_spell_cell (&slow, &node, &array, row), ==, cell.spelling);
      g_assert_cmpmem (cell.bytes, cell.size, slow.out->data, slow.out->size);
    }
    back = build (fields, batch, &error);
    g_assert_no_error (error);
    g_assert_cmpmem (back.buffers[1], back.length * node.type.width, values,
        (gsize) n_rows * node.type.width);
    gst_row_arrow_release (&back);
    gst_row_arrow_node_clear (&node);
    gst_row_owner_unref (slow.out);
    gst_row_owner_unref (slow.scratch);
  }
}

#define PICK(rand, ...) \
  ((const char *[]){ __VA_ARGS__ }[g_rand_int_range ( \
      rand, 0, G_N_ELEMENTS (((const char *[]){ __VA_ARGS__ })))])

static void
draw_type (GRand *rand, guint depth, GString *out)
{
  const char *shape = depth == 0
      ? PICK (rand, "u", "U", "vu", "b", "i", "vz")
      : PICK (rand, "+l<item=?*;>", "+L<e=?*;>", "+vl<item=?*;>", "+w:2<item=?*;>",
            "+s<a=?*;b%22=?*;>", "+s<=?*;=?*;>", MAP ("vu", "?*"));

  g_string_append (out, PICK (rand, "", "", "", "#"));
  for (; *shape != '\0'; shape++) {
    if (*shape == '*')
      draw_type (rand, g_rand_int_range (rand, 0, (int) depth), out);
    else if (*shape != '?' || g_rand_boolean (rand))
      g_string_append_c (out, *shape == '?' ? '!' : *shape);
  }
}

static void draw_json (GRand *rand, const GstRowArrowNode *node, GString *out);

static void
draw_child (GRand *rand, const GstRowArrowNode *node, GString *out)
{
  if (!node->is_required && g_rand_int_range (rand, 0, 4) == 0)
    g_string_append (out, "null");
  else
    draw_json (rand, node, out);
}

static void
draw_nested (GRand *rand, const GstRowArrowNode *node, GString *out)
{
  const GstRowArrowKind kind = node->type.kind;
  const char *brackets = kind == GST_ROW_ARROW_LIST || node->is_tuple ? "[]" : "{}";
  const int count =
      node->type.layout == GST_ROW_ARROW_FIXED ? 2 : g_rand_int_range (rand, 0, 4);

  g_string_append_c (out, brackets[0]);
  for (int i = 0; i < count; i++) {
    const GstRowArrowNode *child = &node->children[kind == GST_ROW_ARROW_STRUCT ? i : 0];

    g_string_append (out, i > 0 ? "," : "");
    if (kind == GST_ROW_ARROW_MAP) {
      draw_json (rand, child->children, out);
      g_string_append_c (out, ':');
      child = &child->children[1];
    } else if (*brackets == '{') {
      g_string_append_len (out, child->label->data, (gssize) child->label->size);
    }
    draw_child (rand, child, out);
  }
  g_string_append_c (out, brackets[1]);
}

static void
draw_json (GRand *rand, const GstRowArrowNode *node, GString *out)
{
  if (node->type.kind == GST_ROW_ARROW_TEXT)
    g_string_append (
        out, PICK (rand, "\"\"", "\"null\"", "\"é\\\"\\n]\"", "\"longer than a view\""));
  else if (node->type.kind == GST_ROW_ARROW_BINARY)
    g_string_append (out, PICK (rand, "\"\\\\x\"", "\"\\\\x00ff\""));
  else if (node->type.kind == GST_ROW_ARROW_BOOLEAN)
    g_string_append (out, PICK (rand, "true", "false"));
  else if (node->type.kind == GST_ROW_ARROW_SIGNED)
    g_string_append_printf (out, "%d", g_rand_int_range (rand, -200, 200));
  else
    draw_nested (rand, node, out);
}

static void
test_nested_values (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (2);

  for (guint round = 0; round < TEST_ROUNDS (600); round++) {
    g_autoptr (GString) type = g_string_new (NULL), lines = g_string_new ("\n");
    g_autoptr (GArray) fields = NULL, described = NULL;
    g_autofree char *native = NULL;
    GstRowArrowNode node;
    ArrowSchema schema;

    draw_type (rand, 4, type);
    fields = make_fields (type->str);
    gst_row_arrow_table_describe (fields, &schema);
    described = gst_row_arrow_table_read_fields (&schema, NULL);
    gst_row_arrow_release (&schema);
    native = gst_row_arrow_native_write ((GstRowArrowField *) described->data);
    g_assert_true (g_str_has_suffix (native, type->str));

    gst_row_arrow_node_init (&node, (GstRowArrowField *) fields->data);
    for (guint row = 0; row < 40; row++) {
      draw_json (rand, &node, lines);
      g_string_append_c (lines, '\n');
    }
    gst_row_arrow_node_clear (&node);
    assert_round_trip (type->str, lines->str, lines->str);
  }
}

/* Native types */

static char *
write_native (const char *type)
{
  g_autoptr (GArray) fields = make_fields (type);

  return gst_row_arrow_native_write ((GstRowArrowField *) fields->data);
}

static void
test_native_types (void)
{
  static const struct {
    const char *one, *other, *merged, *duckdb;
  } cases[] = { { "#vu", "U", "arrow:u", "VARCHAR" },
    { "d:9,2,32", "d:9,2", "arrow:d:9,2", "DECIMAL(9,2)" },
    { "d:40,2,256", "d:41,2,256" },
    { "+L<element=!i;>", "+l<item=i{a=b;};>", "arrow:+l<item=i;>" },
    { "+s<UBIGINT=i;>", "+s<b=i;>" }, { UUID, "w:16", NULL, "UUID" },
    { "tsn:", "tsu:", NULL, "TIMESTAMP_NS" }, { PERIOD ("M"), PERIOD ("D") } };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree char *one = write_native (cases[i].one),
                    *other = write_native (cases[i].other);
    g_autofree char *duckdb = gst_row_native_type_to_duckdb (one);

    g_assert_cmpstr (gst_row_native_type_merge (one, other), ==, cases[i].merged);
    g_assert_cmpstr (duckdb, ==, cases[i].duckdb);
  }
  g_assert_cmpstr (
      gst_row_native_type_merge ("arrow:s", "duckdb:SMALLINT"), ==, "duckdb:SMALLINT");
}

/* Streams */

typedef struct {
  GArray *fields;
  GstRowBatch *batch;
  guint n_left;
} Producer;

static int
get_schema (ArrowArrayStream *stream, ArrowSchema *schema)
{
  gst_row_arrow_table_describe (((Producer *) stream->private_data)->fields, schema);
  return 0;
}

static int
get_next (ArrowArrayStream *stream, ArrowArray *array)
{
  Producer *self = stream->private_data;

  if (self->n_left-- == 0)
    return 1;
  *array = gst_row_arrow_table_make (self->batch->n_rows, 1);
  *array->children[0] = build (self->fields, self->batch, NULL);
  return 0;
}

static const char *
get_last_error (ArrowArrayStream *stream)
{
  return "no more";
}

/* The long rows make a task end early. */
static void
test_stream (void)
{
  g_autoptr (GString) lines = g_string_new (NULL);
  g_autofree char *expected = NULL, *text = NULL;
  g_autoptr (GError) error = NULL;
  g_autoptr (GArray) fields = make_fields ("#u");
  Producer producer = { fields, NULL, 2 };
  ArrowArrayStream stream = { get_schema, get_next, get_last_error,
    .private_data = &producer };

  for (int row = 0; row < 6000; row++)
    g_string_append_printf (lines, "%0*d\n", row / 100 == 10 ? 50000 : row % 90, row % 7);
  producer.batch = make_batch (lines->str);
  text = test_drain_stream (
      gst_row_arrow_stream_new (&stream, "frame", NULL), GST_ROW_BULK_DEMAND, &error);
  test_assert_error (error, FAILED, "no more");
  expected = g_strconcat ("x\n", lines->str, lines->str, NULL);
  g_assert_true (g_str_equal (text, expected));
  gst_row_batch_unref (producer.batch);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/arrow/spellings", test_spellings);
  g_test_add_func ("/arrow/cells", test_cells);
  g_test_add_func ("/arrow/refusals", test_refusals);
  g_test_add_func ("/arrow/bad-text", test_bad_text);
  g_test_add_func ("/arrow/fixed-values", test_fixed_values);
  g_test_add_func ("/arrow/nested-values", test_nested_values);
  g_test_add_func ("/arrow/native-types", test_native_types);
  g_test_add_func ("/arrow/stream", test_stream);
  return g_test_run ();
}
