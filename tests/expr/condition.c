/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "expr/condition.h"
#include "expr/expression.h"
#include "support/rows.h"

#define TYPE(name) GST_ROW_COLUMN_TYPE_##name

/* Each side has one row, and the columns a and b. */
typedef struct {
  const char *name;
  const char *text;
  const char *left;
  const char *truth; /* "true", "false" or "null"; unset for an error */
  const char *right; /* makes it a join's condition */
  GstRowColumnType types[2];
  GstRowNotation notation;
  GstRowError code;
  const char *message;
} Case;

#define FAILS(error_code, part) .code = GST_ROW_ERROR_##error_code, .message = part

static const Case cases[] = {
  { "text/equal", "a = 'x'", "x,", "true" },
  { "text/double-quotes", "a == \"it's\"", "it's,", "true" },
  { "text/doubled-quote", "a = 'it''s'", "it's,", "true" },
  { "text/numbers-order-by-value", "a > b", "10,9", "true" },
  { "text/typed-digits-stay-text", "a < b", "10,9", "true",
      .types = { GST_ROW_COLUMN_TYPE_TEXT } },
  { "text/quoted-digits", "a = '7'", "007,", "false" },
  { "text/prefix-is-less", "a < b and b > a and a <> b", "ab,abc", "true" },
  { "text/byte-order", "a > 'z'", "é,", "true" },
  { "text/both-escaped", "a < b", "\"x\"\"1\",\"x\"\"2\"", "true" },
  { "text/is-not-trimmed", "a = 'x'", " x,", "false" },
  { "text/empty-is-not-null", "b is null", "x,", "false" },
  { "number/literal", "a = 7", "007.0,", "true" },
  { "number/cast", "number(a) > b", "10,9", "true" },
  { "number/bounds", "a <= 1 and a >= 1 and not a < 1 and not a > 1", "1,", "true" },
  { "number/trimmed", "a = .5e1", " 5 ,", "true" },
  { "number/exact-sum", "a + b = 0.3", "0.1,0.2", "true" },
  { "number/long", "a - b = 1", "12345678901234567890124,12345678901234567890123",
      "true" },
  { "number/precedence", "1 + a * 3 - 4 / 2 = 5", "2,", "true" },
  { "number/left-to-right", "a - 2 - 1 = 12 / 2 / 3", "5,", "true" },
  { "number/signs", "-(a + 1) * -2 = +6", "2,", "true" },
  { "number/division-by-zero", "a / b = 1", "1,0.0", "null" },
  { "number/blank", "b > 0", "1, ", "null" },
  { "number/blank-cast", "number(b) is null", "1,", "true" },
  { "number/literal-has-a-point", "a = 1.234", "\"1,234\",", "true",
      .notation.decimal_mark = GST_ROW_DECIMAL_MARK_COMMA },
  { "date/literal", "date(a) < '2025-03-10'", "2025/3/9,", "true" },
  { "date/of-timestamp", "date(a) = b", "2025-03-09 23:00:00,2025-03-09", "true" },
  { "date/two-columns", "date(a) < date(b)", "2025-03-09,2025-03-10", "true" },
  { "date/order", "date(a) = '2025-04-03'", "03/04/2025,", "true",
      .notation.date_order = GST_ROW_DATE_ORDER_DMY },
  { "date/zones", "timestamp(a) = b", "2025-03-09T12:00:00+02:00,2025-03-09T10:00:00Z",
      "true" },
  { "boolean/literal", "a = true", "TRUE,", "true" },
  { "boolean/column", "a and not b", "t,false", "true" },
  { "null/compared", "a = a", "NULL,1", "null" },
  { "null/literal", "b != null", "NULL,1", "null" },
  { "null/arithmetic", "a + 1 is null and b is not null", "NULL,1", "true" },
  { "null/and-false", "a = 1 and b = 2", "NULL,1", "false" },
  { "null/and-true", "a = 1 and b = 1", "NULL,1", "null" },
  { "null/or-true", "a = 1 or b = 1", "NULL,1", "true" },
  { "null/or-false", "a = 1 or b = 2", "NULL,1", "null" },
  { "logic/and-binds-tighter", "a = 1 OR a = 2 AND b = 3", "1,1", "true" },
  { "logic/not-binds-tighter", "not a = 2 and b = 2", "1,1", "false" },
  { "logic/guard", "a != 'n/a' and a > 1", "n/a,", "false" },
  { "names/loose-and-quoted", "A\n=\t`b`", "x,x", "true" },
  { "sides/both", "left.a + right.`b` = 5 and Left.b<right.a", "1,2", "true", "3,4" },
  { "typed/integer", "a > b", "10,9", "true", .types = { TYPE (INTEGER) } },
  { "typed/string", "a = '7.0'", "7,", "true", .types = { TYPE (DECIMAL) } },
  { "typed/ignores-notation", "a < 2", "1.234,", "true", .types = { TYPE (FLOAT) },
      .notation.decimal_mark = GST_ROW_DECIMAL_MARK_COMMA },
  { "typed/timestamp-and-date", "a = b", "2025-03-09 23:00:00,2025-03-09", "true",
      .types = { TYPE (TIMESTAMP), TYPE (DATE) } },
  { "typed/cast-overrules", "timestamp(a) < b", "2025-03-09,2025-03-09 01:00:00", "true",
      .types = { TYPE (DATE), TYPE (TIMESTAMP) } },
  { "between/inclusive", "a between 1 and b and b between a and 2", "1,2", "true" },
  { "between/not", "a not between 2 and 3", "1,", "true" },
  { "between/shares-its-type", "a between 1 and b", "9,10", "true" },
  { "between/null", "a between 1 and b", "9,NULL", "null" },
  { "between/null-and-false", "a between 10 and b", "9,NULL", "false" },
  { "in/texts", "a in ('x', 'y') and b not in ('x', 'y')", "y,z", "true" },
  { "in/numbers", "a in (1, 7)", "07.0,", "true" },
  { "in/null-item", "a in (b, 1)", "2,NULL", "null" },
  { "in/found-after-null", "a in (b, 2)", "2,NULL", "true" },
  { "distinct/one-null", "a is distinct from b", "1,NULL", "true" },
  { "distinct/two-nulls", "a is not distinct from b", "NULL,NULL", "true" },
  { "distinct/numbers", "number(a) is distinct from b", "1,1.0", "false" },
  { "time/text-plus-days", "a + 1 = date(b)", "2024-02-28,2024-02-29", "true" },
  { "time/typed-sum-and-literal", "a + 1 > '2025-01-01'", "2025-01-01,", "true",
      .types = { TYPE (DATE) } },
  { "time/within", "b between a - duration('1h') and a",
      "2025-03-09T12:00+02:00,2025-03-09T09:00Z", "true" },
  { "time/fractions", "timestamp(a) < b", "2025-03-09 00:00:00.25,2025-03-09 00:00:00.3",
      "true" },
  { "time/open-end", "date(a) <= coalesce(b, '9999-12-31')", "2025-03-09,", "true" },
  { "time/days-and-duration", "date(a) - b > duration('2d')", "2025-03-09,2025-03-01",
      FAILS (SETTINGS, "two dates differ by days") },
  { "case/guards", "case when a = 'n/a' then 0 when b > 0 then a else b + 1 end = 0",
      "n/a,x", "true" },
  { "case/subject", "case a when 1 then 'x' when 7 then 'y' end = b", "07,y", "true" },
  { "case/keeps-the-time", "text(case when true then timestamp(a) else date(b) end) = a",
      "2025-03-09 01:00:00,", "true" },
  { "case/no-end", "case when a then b", FAILS (SETTINGS, "expected end") },
  { "case/two-types", "case when a then 1 else date(b) end = 1",
      FAILS (SETTINGS, "expected a number, but this is a date") },
  { "nullif/guards", "nullif(a, 'n/a') > 1", "n/a,", "null" },
  { "least/by-value", "least(a, b) = '9.0' and greatest(a, b) = '10'", "10,9.0", "true" },
  { "least/ambiguous-date", "least(a, b) = a", "03/04/2025,04/03/2025",
      FAILS (VALUE, "date-order=") },
  { "least/zones", "least(timestamp(a), b) is null", "2025-03-09T12:00Z,2025-03-09T12:00",
      FAILS (VALUE, "has no zone") },
  { "date/parts-as-written", "year(a) = 2024 and month(a) = 12 and day(a) = 31",
      "2024-12-31T23:30-05:00,", "true" },
  { "date/ambiguous-part", "month(a) = 3", "03/04/2025,", FAILS (VALUE, "date-order=") },
  { "date/hour-as-written", "date_trunc('hour', a) = b",
      "2025-03-09T12:45:01.5+05:30,2025-03-09T06:30Z", "true" },
  { "date/infinity", "year(a) is null and date_trunc('year', a) = a", "infinity,",
      "true" },
  { "date/unit", "date_trunc(b, a) = a",
      FAILS (SETTINGS, "character 12: this is no unit") },
  { "like/many-wildcards", "a like '%a%a%a%a%a%a%a%a%a%a%a%a%a%a%a%a%a%a%a%a%b'",
      "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa,", "false" },
  { "like/last-escape", "a like b escape '!'", "x,x!",
      FAILS (VALUE, "ends with its escape") },
  { "like/long-escape", "a like b escape '!!'", "x,x",
      FAILS (VALUE, "one ASCII character") },
  { "regex/work", "regexp_matches(a, '^(a+)+$')",
      "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaab,",
      FAILS (LIMIT, "takes too much work") },
  { "regex/work-of-all-starts", "regexp_matches(lpad(a, 9000, a), 'a*[bc]')", "a,",
      FAILS (LIMIT, "takes too much work") },
  { "regex/work-of-all-matches",
      "regexp_replace(lpad(a, 900, a), 'a*a*[bc]|a', '', 'g') = ''", "a,",
      FAILS (LIMIT, "takes too much work") },
  { "regex/long-cell", "regexp_matches(lpad(a, 9000, b), '^(y|z)*x')", "x,y", "true" },
  { "regex/column", "regexp_matches(a, b)", FAILS (SETTINGS, "are texts in quotes") },
  { "regex/brackets", "regexp_matches(a, 'a)(b')", FAILS (SETTINGS, "do not pair up") },
  { "regex/invalid", "regexp_matches(a, '*a')", FAILS (SETTINGS, "is not valid") },
  { "regex/lookahead", "regexp_matches(a, 'a(?=b)')",
      FAILS (SETTINGS, "cannot have (?=") },
  { "regex/option", "regexp_matches(a, 'a', 'g')", FAILS (SETTINGS, "no such option") },
  { "regex/group", "regexp_extract(a, 'a', -1) = b",
      FAILS (SETTINGS, "the group is not") },
  { "regex/replacement", "regexp_replace(a, '(x)', '\\2') = b", "x,",
      FAILS (VALUE, "names no group") },
  { "syntax/between", "a between 1", FAILS (SETTINGS, "expected and") },
  { "syntax/operands", "replace(a, 'x') = b", FAILS (SETTINGS, "needs more values") },

  { "cell/no-number", "a > 1", "x,",
      FAILS (VALUE, "column \"a\": \"x\" is not a number") },
  { "cell/no-date", "left.a < date(right.b)", "2025-01-01,", .right = "1,x",
      FAILS (VALUE, "right column \"b\": \"x\"") },
  { "cell/no-boolean", "a", "7,", FAILS (VALUE, "\"7\" is not true or false") },
  { "cell/ambiguous", "a > 1", "\"1,234\",", FAILS (VALUE, "decimal-mark=") },
  { "column/unknown", "c = 1", "1,2", FAILS (COLUMN, "test.csv: no column \"c\"") },
  { "column/clash", "a = b", "1,2", .types = { TYPE (DATE), TYPE (INTEGER) },
      FAILS (SETTINGS, "expected a date, but this is a number") },
  { "syntax/caret", "a = = 1",
      FAILS (SETTINGS,
          "where=..., character 5: expected a column or a value, but found "
          "\"=\".\n  a = = 1\n      ^\n") },
  { "syntax/caret-after-wide", "名前 = 'é' x",
      FAILS (SETTINGS,
          "character 10: expected an operator, but found \"x\".\n"
          "  名前 = 'é' x\n             ^\n") },
  { "syntax/empty", "", FAILS (SETTINGS, "but found the end") },
  { "syntax/bracket", "(a = 1",
      FAILS (SETTINGS, "character 7: expected an operator or") },
  { "syntax/quote", "a = 'x",
      FAILS (SETTINGS, "character 5: this quote is never closed") },
  { "syntax/chain", "1 < a < 3", FAILS (SETTINGS, "character 7: comparisons do not") },
  { "syntax/is", "a is 1", FAILS (SETTINGS, "character 6: expected null") },
  { "syntax/function", "len(a) = 1", FAILS (SETTINGS, "no such function") },
  { "syntax/no-test", "a + 1",
      FAILS (SETTINGS, "expected true or false, but this is a") },
  { "syntax/sql-name", "\"a\" = 'x'", FAILS (SETTINGS, "double quotes make a text") },
  { "syntax/bare-date", "date(a) > 2025-01-01",
      FAILS (SETTINGS, "Put a date in quotes") },
  { "syntax/bare-date-as-number", "a > 2025-01-01",
      FAILS (SETTINGS, "character 5: this looks like a date") },
  { "syntax/number-as-date", "date(a) > 20250101",
      FAILS (SETTINGS, "Put a date in quotes") },
  { "syntax/bad-literal", "date(a) > 'soon'",
      FAILS (SETTINGS, "character 11: \"soon\"") },
  { "syntax/side-without-join", "left.a = 1", FAILS (SETTINGS, "has no sides") },
  { "syntax/no-side", "a = 1", .right = "1,2",
      FAILS (SETTINGS, "this name has no side") },
  { "syntax/field-without-side", "l.a = 1", .right = "1,2",
      FAILS (SETTINGS, "this name has no side") },
  { "syntax/dot-without-field", "l. a = 1", .right = "1,2",
      FAILS (SETTINGS, "no field's name follows") },
  { "syntax/bad-bytes", "a = '\xff'", FAILS (SETTINGS, "not valid UTF-8") },
};

static GstRowBatch *
read_row (const char *row)
{
  g_autofree char *csv = g_strconcat ("a,b\n", row, "\n", NULL);
  g_autoptr (GstRowStream) stream = test_csv_stream_new (csv);
  g_autoptr (GError) error = NULL;

  for (;;) {
    g_autoptr (GstRowBatch) batch = gst_row_stream_next (stream, 1, NULL, &error);

    g_assert_nonnull (batch);
    if (batch->n_rows > 0)
      return g_steal_pointer (&batch);
  }
}

static gboolean
is_true_for (const Case *test, const char *text, GError **error)
{
  guint n_sides = test->right != NULL ? 2 : 1;
  g_autoptr (GstRowCondition) condition =
      gst_row_condition_parse (text, "where", n_sides, &test->notation, error);
  g_autoptr (GstRowSchema) schema = gst_row_schema_new (FALSE);
  g_autoptr (GstRowBatch) left = NULL;
  g_autoptr (GstRowBatch) right = NULL;
  gboolean is_true;

  if (condition == NULL)
    return FALSE;
  gst_row_schema_add (schema, (GstRowColumn){ "a", test->types[0] }, NULL);
  gst_row_schema_add (schema, (GstRowColumn){ "b", test->types[1] }, NULL);
  for (guint side = 0; side < n_sides; side++)
    if (!gst_row_condition_bind (condition, side, schema, "test.csv", error))
      return FALSE;

  left = read_row (test->left);
  right = read_row (n_sides == 2 ? test->right : test->left);
  return gst_row_condition_test (condition,
             (const GstRowRecord *[]){ left->records, right->records }, &is_true,
             error) &&
      is_true;
}

static void
test_case (gconstpointer data)
{
  const Case *test = data;
  g_autofree char *opposite = g_strdup_printf ("not (%s)", test->text);
  g_autoptr (GError) error = NULL;
  gboolean is_true = is_true_for (test, test->text, &error);

  if (test->truth == NULL) {
    test_assert_outcome (error, test->code, test->message);
    return;
  }
  g_assert_no_error (error);
  g_assert_cmpint (is_true, ==, g_str_equal (test->truth, "true"));
  g_assert_cmpint (
      is_true_for (test, opposite, &error), ==, g_str_equal (test->truth, "false"));
  g_assert_no_error (error);
}

/* @before and @after stand @count times around @core. */
typedef struct {
  const char *name;
  const char *before, *core, *after;
  guint count;
  const char *refusal;
} Size;

static const Size sizes[] = {
  { "brackets-at-limit", "(", "a=1", ")", GST_ROW_MAX_NESTING },
  { "brackets", "(", "a=1", ")", GST_ROW_MAX_NESTING + 1, "nested more than 200 deep" },
  { "not", "not ", "a=1", "", 50000, "nested more than 200 deep" },
  { "signs", "-", "a=1", "", 50000, "nested more than 200 deep" },
  { "sum", "1+", "a=1", "", 50000, "nested more than 200 deep" },
  { "many-alternatives", "a=2 or ", "a=1", "", 20000 },
  { "length", " ", "a=1", "", GST_ROW_MAX_EXPRESSION_SIZE, "longer than 256 KiB" },
};

static void
test_size (gconstpointer data)
{
  const Size *size = data;
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (GError) error = NULL;

  for (guint i = 0; i < size->count; i++)
    g_string_append (text, size->before);
  g_string_append (text, size->core);
  for (guint i = 0; i < size->count; i++)
    g_string_append (text, size->after);

  g_assert_cmpint (is_true_for (&(Case){ .left = "1,1" }, text->str, &error), ==,
      size->refusal == NULL);
  if (size->refusal != NULL)
    test_assert_error (error, LIMIT, size->refusal);
}

static void
test_long_excerpt (void)
{
  g_autofree char *name = g_strnfill (1000, 'x');
  g_autofree char *text = g_strconcat (name, " ? ", name, NULL);
  g_autoptr (GError) error = NULL;
  g_auto (GStrv) lines = NULL;

  g_assert_null (gst_row_expression_parse (text, "where", 1, &error));
  test_assert_error (error, SETTINGS, "character 1002");
  lines = g_strsplit (error->message, "\n", -1);
  g_assert_cmpuint (strlen (lines[1]), <, 140);
  g_assert_cmpint (lines[1][strlen (lines[2]) - 1], ==, '?');
}

/* Any string of tokens gives a result, or an error in the project's own words. */
static void
test_random_tokens (void)
{
  static const char *const tokens[] = { "a", "b", "a", "b", "1", "0", "'x'", "''",
    "'2025-01-01'", "=", "<", "=", "<", "+", "-", "*", "/", "(", ")", "and", "or", "not",
    "is null", "null", "true", "date(a)", "number(", "timestamp(", ".", "`", "é",
    "between", "in (", ",", "||", "coalesce(a, b)", "length(", "duration('1h')",
    "is distinct from" };
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  guint n_true = 0;

  for (guint i = 0; i < 30000; i++) {
    g_autoptr (GString) text = g_string_new (NULL);
    g_autoptr (GError) error = NULL;

    for (int n = g_rand_int_range (random, 1, 8); n > 0; n--)
      g_string_append_printf (
          text, "%s ", tokens[g_rand_int_range (random, 0, G_N_ELEMENTS (tokens))]);
    n_true += is_true_for (&(Case){ .left = "1,2025-01-01" }, text->str, &error);
    g_assert_true (error == NULL || error->domain == GST_ROW_ERROR);
  }
  g_assert_cmpuint (n_true, >, 100);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  test_add_each (g_test_add_data_func, "/condition/", cases, test_case);
  test_add_each (g_test_add_data_func, "/condition/size/", sizes, test_size);
  g_test_add_func ("/condition/long-excerpt", test_long_excerpt);
  g_test_add_func ("/condition/random-tokens", test_random_tokens);
  return g_test_run ();
}
