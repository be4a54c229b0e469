/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/select/select.h"
#include "support/rows.h"

/* The row has the columns a and in. A # marks a JSON number or boolean. */
typedef struct {
  const char *name;
  const char *text;
  const char *row;
  const char *cell;
  GstRowError code;
  const char *message;
} Case;

#define FAILS(error_code, part) .code = GST_ROW_ERROR_##error_code, .message = part

static const Case cases[] = {
  { "number/product", "a * in", "3,19.90", "#59.7" },
  { "number/small", "a / 1000", "-1,", "#-0.001" },
  { "number/zeros", "a * 100", "12,", "#1200" },
  { "number/zero", "a - a", "12,", "#0" },
  { "number/huge", "number(a)", "12e5000,", "#1.2e5001" },
  { "number/infinite", "-a", "inf,", "-Infinity" },
  { "number/blank", "a * in", "3,", "<null>" },
  { "number/abs", "abs(a)", "-1.50,", "#1.5" },
  { "round/half-away", "round(a) || round(in)", "2.5,-2.5", "3-3" },
  { "round/carry", "round(a, 2)", "99.995,", "#100" },
  { "round/to-zero", "round(a, 1)", "-0.04,", "#0" },
  { "round/first-digit", "round(a, 1)", "0.05,", "#0.1" },
  { "round/hundreds", "round(a, -2)", "1250,", "#1300" },
  { "round/broken-places", "round(a, 1.5)", "1,",
      FAILS (VALUE, "\"1.5\" is not a whole number") },
  { "text/case", "lower(a) || upper(in)", "ÀB@,éz[", "àb@ÉZ[" },
  { "text/trim", "trim(a) || '.'", "\" x\"\"y\u00a0\",", "x\"y." },
  { "text/unaccent", "unaccent(a)", "Łódź e\u0301ǖ Straße 한が,",
      "Lodz eu Strasse 한が" },
  { "text/substr", "substr(a, 2, 2) || substr(a, 4)", "äöüßx,", "öüßx" },
  { "text/substr-outside", "substr(a, 0, 2) || substr(a, 9)", "abc,", "a" },
  { "text/substr-negative", "substr(a, 1, -1)", "abc,",
      FAILS (VALUE, "not a number of characters") },
  { "text/replace", "replace(a, 'aa', in)", "aaaxaa,bbb", "bbbaxbbb" },
  { "text/replace-nothing", "replace(a, '', 'x')", "ab,", "ab" },
  { "text/lpad", "lpad(a, 6, 'éx')", "007,", "éxé007" },
  { "text/lpad-cuts", "lpad(a, 2)", "abc,", "ab" },
  { "text/lpad-limit", "lpad(a, 1e9)", "abc,", FAILS (LIMIT, "at most 10000") },
  { "text/length", "length(a)", "größe,", "#5" },
  { "text/null", "a || in", "x,NULL", "<null>" },
  { "text/binds-looser-than-sums", "a || 1 + 2", "x,", "x3" },
  { "text/as-number", "replace(a, '%', '') / 100", "12.5%,", "#0.125" },
  { "coalesce/skips-empty", "coalesce(a, in, 'x')", ",NULL", "x" },
  { "coalesce/number", "coalesce(a, 0)", " ,", "#0" },
  { "coalesce/is-lazy", "coalesce(a, number(in))", "1,x", "#1" },
  { "date/plus-days", "date(a) + in", "2024-02-28,2", "2024-03-01" },
  { "date/days-first", "1 + date(a)", "1899-12-31,", "1900-01-01" },
  { "date/difference", "date(a) - in", "2025-03-01,2024-03-01", "#365" },
  { "date/before-christ", "date(a) - 1", "0001-01-01,", "0001-12-31 BC" },
  { "date/infinite", "date(a) - 1", "infinity,", "infinity" },
  { "date/plus-duration", "date(a) + duration('36h')", "2025-01-01,",
      "2025-01-02 12:00:00" },
  { "date/half-day", "date(a) + 0.5", "2025-01-01,", FAILS (VALUE, "whole days") },
  { "date/too-far", "date(a) + 1e12", "2025-01-01,",
      FAILS (VALUE, "outside of the calendar") },
  { "date/two-added", "date(a) + date(in)", "2025-01-01,",
      FAILS (SETTINGS, "expected a number") },
  { "timestamp/zones", "timestamp(a) - in",
      "2025-03-09T12:00:00.25+02:00,2025-03-09T09:00Z", "#3600.25" },
  { "timestamp/exact", "timestamp(a) - 1e-20", "1970-01-01,",
      "1969-12-31 23:59:59.99999999999999999999" },
  { "timestamp/before-1970", "a + duration(in)", "1969-12-31 23:59:58.75,500ms",
      "1969-12-31 23:59:59.25" },
  { "timestamp/date-written", "date(timestamp(a))", "2025-03-09T00:30+02:00,",
      "2025-03-09" },
  { "duration/seconds", "duration(a)", "1:02:03.5,", "#3723.5" },
  { "duration/bad-literal", "duration('soon')", ",",
      FAILS (SETTINGS, "is not a duration") },
  { "boolean", "in in (1, 2)", ",2", "#true" },
  { "bad-cell", "a + 1", "x,",
      FAILS (VALUE, "test.csv, line 2, column \"a\": \"x\" is not a number") },
  { "unknown-column", "b + 1", "1,", FAILS (COLUMN, "no column \"b\"") },
  { "no-name", "a + 1, a", "1,", FAILS (SETTINGS, "needs a name") },
  { "sql-name", "\"a\"", "1,", FAILS (SETTINGS, "double quotes make a text") },
};

static char *
select_from (const char *csv, char *where, char *select, GError **error)
{
  GstRowStream *stream = gst_row_select_stream_new (
      test_csv_stream_new (csv), &(GstRowSelectOptions){ where, select }, error);

  return stream != NULL ? test_drain_stream (stream, 1000, error) : NULL;
}

static void
test_case (gconstpointer data)
{
  const Case *test = data;
  g_autofree char *csv = g_strconcat ("a,in\n", test->row, "\n", NULL);
  g_autofree char *select = g_strconcat (test->text, " as x", NULL);
  g_autofree char *expected = g_strconcat ("x\n", test->cell, "\n", NULL);
  g_autoptr (GError) error = NULL;
  g_autofree char *rows = select_from (csv, NULL, select, &error);

  test_assert_outcome (error, test->code, test->message);
  if (test->message == NULL)
    g_assert_cmpstr (rows, ==, expected);
}

static void
test_names_stay_names (void)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *rows =
      select_from ("2020,null,length,between\n1,2,3,4\n", "between between length and 4",
          "2020 as y, null, length(length) + between as length", &error);

  g_assert_no_error (error);
  g_assert_cmpstr (rows, ==, "y|null|length\n1|2|#5\n");
}

static void
test_good_rows_first (void)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *rows =
      select_from ("a\n1\n-\n2\nx\n3\n", "a != '-'", "a * 2 as b, a", &error);

  g_assert_cmpstr (rows, ==, "b|a\n#2|1\n#4|2\n");
  test_assert_error (error, VALUE, "test.csv, line 5");
}

/* Every day of a cycle of the calendar is written as GDate has it. */
static void
test_calendar (void)
{
  g_autoptr (GString) csv = g_string_new ("n\n"), expected = g_string_new ("d\n");
  g_autoptr (GDate) date = g_date_new_dmy (1, G_DATE_JANUARY, 1800);
  g_autoptr (GError) error = NULL;
  g_autofree char *rows = NULL;

  for (guint n = 0; n <= 146097; n++, g_date_add_days (date, 1)) {
    g_string_append_printf (csv, "%u\n", n);
    g_string_append_printf (expected, "%04d-%02d-%02d\n", g_date_get_year (date),
        g_date_get_month (date), g_date_get_day (date));
  }
  rows = select_from (csv->str, NULL, "date('1800-01-01') + n as d", &error);
  g_assert_no_error (error);
  g_assert_true (g_str_equal (rows, expected->str));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  test_add_each (g_test_add_data_func, "/computed/", cases, test_case);
  g_test_add_func ("/computed/names-stay-names", test_names_stay_names);
  g_test_add_func ("/computed/good-rows-first", test_good_rows_first);
  g_test_add_func ("/computed/calendar", test_calendar);
  return g_test_run ();
}
