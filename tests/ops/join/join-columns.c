/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/join/join-columns.h"
#include "support/joins.h"
#include "support/rows.h"

#define SET(mode) .overlap = GST_ROW_OVERLAP_##mode, .overlap_was_set = TRUE
#define HOW(kind) .how = GST_ROW_HOW_##kind
#define FAILS(error_code, part) .code = GST_ROW_ERROR_##error_code, .message = part

/* A schema is its names, with a last "..." if it is open. A view has for each column its
 * name, a colon and its sources, as R1/L1; ' marks it as renamed, and ? as awaited. */
typedef struct {
  const char *name;
  const char *left, *right;
  const char *view;
  GstRowJoinOptions options; /* the key is id unless given */
  const char *later[2];      /* the schemas once they have grown */
  const char *warning;
  GstRowError code;
  const char *message;
} Case;

static const Case cases[] = {
  { "right-wins/key-only", "id,a,b", "id,c", "id:R0/L0 a:L1 b:L2 c:R1" },
  { "right-wins/warns", "id,a,b", "b,id,a", "id:R1/L0 a:R2/L1 b:R0/L2",
      .warning = "both sides have \"a\", \"b\": the right's values overwrite" },
  { "right-wins/set", "id,a", "id,a", "id:R0/L0 a:R1/L1", { SET (RIGHT_WINS) } },
  { "right-wins/other-key-names", "id,a", "ref,id", "id:R1/L0 a:L1 ref:R0",
      { .side_on = { "id", "ref" } }, .warning = "\"id\"" },
  { "right-wins/loose-key", "ID,a", " id,b", "ID:R0/L0' a:L1 b:R1" },
  { "suffix/default", "id,a", "id,a,b", "id:L0/R0 a:L1 a_right:R1' b:R2",
      { SET (SUFFIX) } },
  { "suffix/collides", "id,a,a_right", "id,a", "id:L0/R0 a:L1 a_right:L2 a_right_1:R1'",
      { SET (SUFFIX) } },
  { "suffix/empty", "id,a", "id,a", "id:L0/R0 a:L1 a_1:R1'",
      { SET (SUFFIX), .suffix = { "", "" } } },
  { "suffix/crossed-keys", "a,b", "a,b", "a:L0 b:L1 a_right:R0' b_right:R1'",
      { SET (SUFFIX), .side_on = { "a,b", "b,a" } } },
  { "suffix/all", "id,name,val", "id,score,val",
      "id_x:L0' name:L1 val_x:L2' id_y:R0' score:R1 val_y:R2'",
      { SET (SUFFIX_ALL), .suffix = { "_x", "_y" } } },
  { "suffix/cross", "id", "id", "id:L0 id_right:R0'", { SET (SUFFIX), HOW (CROSS) } },
  { "one-side/semi", "id,a", "id,a", "id:L0 a:L1", { HOW (LEFT_SEMI) } },
  { "one-side/anti", "id,a", "id,b", "id:R0 b:R1",
      { HOW (RIGHT_ANTI), SET (SUFFIX_ALL) } },
  { "one-side/unknown-schema", "id,a", NULL, "id:L0 a:L1", { HOW (LEFT) } },
  { "indicator", "id,m", "id", "id:R0/L0 m:L1 m_1:I0'", { .indicator = "m" } },
  { "key/unknown", "id", "x", FAILS (COLUMN, "r.csv: no column \"id\"") },

  { "late/at-the-end", "id,...", "id,b", "id:R0/L0 b:R1 m:I0' a:L1 ...",
      { .indicator = "m" }, { "id,a,..." } },
  { "late/right-wins", "id,a", "id,...", "id:R0/L0 a:R1/L1 ...",
      .later = { NULL, "id,a,..." }, .warning = "\"a\"" },
  { "late/warns-once", "id,a,b", "id,a,...", "id:R0/L0 a:R1/L1 b:R2/L2 ...",
      .later = { NULL, "id,a,b,..." }, .warning = "\"a\":" },
  { "late/left-is-overwritten", "id,...", "id,a", "id:R0/L0 a:R1/L1 ...",
      { SET (RIGHT_WINS) }, { "id,a,..." } },
  { "late/suffix", "id,a", "id,...", "id:L0/R0 a:L1 a_y:R1' ...",
      { SET (SUFFIX), .suffix = { "_x", "_y" } }, { NULL, "id,a,..." } },
  { "late/left-name-is-taken", "id,...", "id,a", "id:L0/R0 a:R1 a_1:L1' ...",
      { SET (SUFFIX) }, { "id,a,..." } },
  { "late/key", "a,...", "id", "a:L0 id:L1/R0 ...", { SET (SUFFIX) }, { "a,id,..." } },
  { "late/exact-key-after-loose", "ID,...", "id", "ID:L0/R0 id:L1 ...", { SET (SUFFIX) },
      { "ID,id,..." } },

  { "select/star-and-alias", "id,name", "id,name", "id:L0 name:L1 customer:R1'",
      { .select = "left.*, right.name AS customer" } },
  { "select/both-stars", "id,a", "id", "id:L0 a:L1 id_1:R0'", { .select = "*" } },
  { "select/unqualified", "id,a,B", "id,b,c", "c:R2 b:R1 A:L1' id:L0/R0",
      { .select = "c, b, A, id" } },
  { "select/odd-names", "id,a`b c,2024", "id,as,1st", "x.y:L1' 2024:L2 as:R1 1st:R2",
      { .select = "`a``b c` as `x.y`, left.2024, as, right.1st" } },
  { "select/anti", "id,a", "id,b", "id:L0 a:L1 id_1:L0' b:R1 k:R0'",
      { HOW (LEFT_ANTI), .select = "*, id, b, right.id as k" } },
  { "select/semi", "id,a", "id,a", "a:R1", { HOW (RIGHT_SEMI), .select = "a" } },
  { "select/unknown-schema", "id", NULL, "id:L0 x:-' y:-'",
      { .select = "id, right.x, y" } },
  { "select/late", "id,...", "id,b", "x:L2 id:L0 b:R1 a:L1 x_1:L2' ...",
      { .select = "left.x, left.*, b" }, { "id,a,x,..." } },
  { "select/never-came", "id", "id,...", "x:R?' ...", { .select = "x" },
      FAILS (COLUMN, "l.csv with r.csv: no column \"x\"") },
  { "select/unknown", "id,name", "id", .options.select = "left.nane",
      FAILS (COLUMN, "l.csv: no column \"nane\".\nDid you mean \"name\"?") },
  { "select/ambiguous", "id,a", "id,a", .options.select = "id, a",
      FAILS (COLUMN, "both sides have a column \"a\".\n  id, a\n      ^") },
  { "select/two-loose-fits", "id,Ab,AB,aB", "id", .options.select = "ab",
      FAILS (COLUMN, "l.csv: \"ab\" could be \"Ab\" or \"AB\"") },
  { "select/semi-other-side", .options = { HOW (LEFT_SEMI), .select = "right.a" },
      FAILS (SETTINGS, "a semi join gives no columns of this side") },
  { "select/space", .options.select = "unit price",
      FAILS (SETTINGS, "character 6: expected a comma") },
  { "select/trailing-comma", .options.select = "a,",
      FAILS (SETTINGS, "character 3: expected a name, but found the end") },
};

static GstRowSchema *
make_schema (const char *text)
{
  g_auto (GStrv) names = NULL;
  GstRowSchema *schema;

  if (text == NULL)
    return NULL;
  names = g_strsplit (text, ",", -1);
  schema = gst_row_schema_new (g_str_has_suffix (text, "..."));
  for (guint i = 0; names[i + schema->is_open] != NULL; i++)
    gst_row_schema_add (schema, (GstRowColumn){ names[i] }, NULL);
  return schema;
}

static void
append_source (GString *text, char before, GstRowSource source)
{
  if (source.part == GST_ROW_NO_PART)
    g_string_append_printf (text, "%c-", before);
  else if (source.cell == GST_ROW_MAX_COLUMNS)
    g_string_append_printf (text, "%c%c?", before, "LRI"[source.part]);
  else
    g_string_append_printf (text, "%c%c%u", before, "LRI"[source.part], source.cell);
}

static char *
describe (const GstRowView *view)
{
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < view->schema->n_columns; i++) {
    g_string_append_printf (
        text, "%s%s", i > 0 ? " " : "", view->schema->columns[i].name);
    append_source (text, ':', view->picks[i].first);
    if (view->picks[i].fallback.part != GST_ROW_NO_PART)
      append_source (text, '/', view->picks[i].fallback);
    g_string_append (text, view->picks[i].is_renamed ? "'" : "");
  }
  return g_string_free (
      g_string_append (text, view->schema->is_open ? " ..." : ""), FALSE);
}

static void
keep_warning (gpointer data, const GError *given)
{
  char **warning = data;

  g_assert_null (*warning);
  *warning = g_strdup (given->message);
}

static GstRowJoinColumns *
make_columns (GstRowJoinOptions options, char **warning, GError **error)
{
  GstRowJoinColumns *columns;
  GStrv key_names[2];

  if (options.side_on[0] == NULL && options.how != GST_ROW_HOW_CROSS)
    options.on = "id";
  if (options.suffix[GST_ROW_RIGHT] == NULL)
    options.suffix[GST_ROW_RIGHT] = GST_ROW_DEFAULT_RIGHT_SUFFIX;
  g_assert_true (gst_row_join_options_check (&options, key_names, NULL));
  columns = gst_row_join_columns_new (
      &options, key_names, (GstRowWarnings){ keep_warning, warning }, error);
  g_strfreev (key_names[0]);
  g_strfreev (key_names[1]);
  return columns;
}

/* Takes the schemas. */
static GstRowView *
make_view (
    GstRowJoinColumns *columns, GstRowSchema *left, GstRowSchema *right, GError **error)
{
  GstRowView *view = gst_row_join_columns_make_view (columns,
      (GstRowSchema *[]){ left, right }, (const char *[]){ "l.csv", "r.csv" }, error);

  g_clear_pointer (&left, gst_row_schema_unref);
  g_clear_pointer (&right, gst_row_schema_unref);
  return view;
}

static char *
run (const Case *test, char **warning, GError **error)
{
  g_autoptr (GstRowJoinColumns) columns = make_columns (test->options, warning, error);
  g_autoptr (GstRowView) first = NULL;
  g_autoptr (GstRowView) last = NULL;

  if (columns == NULL)
    return NULL;
  first = make_view (columns, make_schema (test->left), make_schema (test->right), error);
  if (first == NULL)
    return NULL;
  last = make_view (columns, make_schema (test->later[0] ? test->later[0] : test->left),
      make_schema (test->later[1] ? test->later[1] : test->right), error);
  g_assert_no_error (*error);

  g_assert_cmpuint (last->n_parts, ==, test->options.indicator != NULL ? 3 : 2);
  for (guint i = 0; i < first->schema->n_columns; i++)
    g_assert_cmpstr (first->schema->columns[i].name, ==, last->schema->columns[i].name);
  g_assert_true (gst_row_join_columns_finish (columns, GST_ROW_LEFT, error));
  gst_row_join_columns_finish (columns, GST_ROW_RIGHT, error);
  return describe (last);
}

static void
test_case (gconstpointer data)
{
  const Case *test = data;
  g_autoptr (GError) error = NULL;
  g_autofree char *warning = NULL;
  g_autofree char *view = run (test, &warning, &error);

  if (test->message != NULL) {
    g_assert_error (error, GST_ROW_ERROR, (int) test->code);
    test_assert_contains (error->message, test->message);
  } else {
    g_assert_no_error (error);
  }
  g_assert_cmpstr (view, ==, test->view);
  if (test->warning != NULL)
    test_assert_contains (warning, test->warning);
  else
    g_assert_null (warning);
}

/* The left's id is a PostgreSQL int4. */
typedef struct {
  const char *name;
  GstRowHow how;
  GstRowColumn right, merged;
} Typing;

#define ID(type, native) \
  { \
    "id", GST_ROW_COLUMN_TYPE_##type, .native_type = native \
  }

static const Typing typings[] = {
  { "same", GST_ROW_HOW_OUTER, ID (INTEGER, "pg:int4"), ID (INTEGER, "pg:int4") },
  { "other-native", GST_ROW_HOW_OUTER, ID (INTEGER, "pg:int8"), ID (INTEGER, NULL) },
  { "mixed", GST_ROW_HOW_LEFT, ID (TEXT, "pg:text"), ID (UNTYPED, NULL) },
  { "always-right", GST_ROW_HOW_INNER, ID (TEXT, "pg:text"), ID (TEXT, "pg:text") },
  { "one-source", GST_ROW_HOW_LEFT_SEMI, ID (TEXT, NULL), ID (INTEGER, "pg:int4") },
};

static void
test_typing (gconstpointer data)
{
  const Typing *test = data;
  g_autoptr (GstRowJoinColumns) columns =
      make_columns ((GstRowJoinOptions){ .how = test->how }, NULL, NULL);
  GstRowSchema *left = gst_row_schema_new (FALSE), *right = gst_row_schema_new (FALSE);
  g_autoptr (GstRowView) view = NULL;

  gst_row_schema_add (left, (GstRowColumn) ID (INTEGER, "pg:int4"), NULL);
  gst_row_schema_add (right, test->right, NULL);
  view = make_view (columns, left, right, NULL);
  g_assert_cmpint (view->schema->columns[0].type, ==, test->merged.type);
  g_assert_cmpstr (view->schema->columns[0].native_type, ==, test->merged.native_type);
}

static GstRowView *
join_wide (GstRowJoinOptions options, guint n_columns, char **warning, GError **error)
{
  g_autoptr (GstRowJoinColumns) columns = make_columns (options, warning, error);
  g_autoptr (GString) names = g_string_new ("id");

  for (guint i = 1; i < n_columns; i++)
    g_string_append_printf (names, ",c%u", i);
  return make_view (columns, make_schema (names->str), make_schema (names->str), error);
}

static void
test_wide (void)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *warning = NULL;
  g_autoptr (GstRowView) merged =
      join_wide ((GstRowJoinOptions){ 0 }, 10000, &warning, NULL);
  g_autoptr (GstRowView) suffixed =
      join_wide ((GstRowJoinOptions){ SET (SUFFIX) }, 10000, NULL, NULL);

  g_assert_cmpuint (merged->schema->n_columns, ==, 10000);
  test_assert_contains (warning, "\"c20\" and 9979 more:");
  g_assert_cmpstr (suffixed->schema->columns[19998].name, ==, "c9999_right");
  g_assert_null (join_wide ((GstRowJoinOptions){ SET (SUFFIX) }, 20000, NULL, &error));
  test_assert_error (error, LIMIT, "more than 32768 columns");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (const Case *test = cases; test < cases + G_N_ELEMENTS (cases); test++) {
    g_autofree char *path = g_strconcat ("/join-columns/", test->name, NULL);

    g_test_add_data_func (path, test, test_case);
  }
  for (const Typing *test = typings; test < typings + G_N_ELEMENTS (typings); test++) {
    g_autofree char *path = g_strconcat ("/join-columns/types/", test->name, NULL);

    g_test_add_data_func (path, test, test_typing);
  }
  g_test_add_func ("/join-columns/wide", test_wide);
  return g_test_run ();
}
