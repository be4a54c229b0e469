/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "value/value-key.h"
#include "support/rows.h"

#define NUMBER GST_ROW_KEY_TYPE_NUMBER
#define DATE GST_ROW_KEY_TYPE_DATE
#define TIMESTAMP GST_ROW_KEY_TYPE_TIMESTAMP
#define POINT .decimal_mark = GST_ROW_DECIMAL_MARK_POINT
#define COMMA .decimal_mark = GST_ROW_DECIMAL_MARK_COMMA
#define DMY .date_order = GST_ROW_DATE_ORDER_DMY
#define MDY .date_order = GST_ROW_DATE_ORDER_MDY
#define N_ROUNDS 20000

typedef struct {
  const char *name;
  GstRowKeyType type;
  /* With a message, bad cells between bars. Without, a chain such as "1 = 01 < 2". */
  const char *cells;
  GstRowNotation notation;
  const char *message;
} Case;

static const Case cases[] = {
  { "number/plain", NUMBER, "7 = 007 = 7.0 = +7 = 7e0 = 7. = 0.7E1 = 70e-1 = 7,0" },
  { "number/zero", NUMBER, "0 = -0 = 000 = .0 = 0e999999999999 = (0) = -0,000" },
  { "number/order", NUMBER,
      "-Infinity = -inf < -1e999999999999999999 < -1e80 < -10 < -9.5 < -9 < -1e-80 < 0 "
      "< 1e-999999999999999999 < 1e-80 < .5 < 1 < 1.01 < 1.1 < 9 < 10 < 1e80 < 2e80 "
      "< 1e999999999999999999 < Infinity = +INF < NaN = nan" },
  { "number/long", NUMBER,
      "999999999999999 < 1000000000000000 = 1e15 < 12345678901234567890123 "
      "< 12345678901234567890124 < 12345678901234567890124.000000000000000000001" },
  { "number/grouped", NUMBER,
      "1234.5 = 1,234.50 = 1.234,50 = 1234,5 = 1 234,5 = 1\u00a0234.5 = 1\u202f234,5 "
      "= 1'234.5 = 1\u2019234.5 = 1.2345E+3 = 1,2345E+03" },
  { "number/millions", NUMBER,
      "1234567 = 1,234,567 = 1.234.567 = 12,34,567 = 1 234 567" },
  { "number/three-decimals", NUMBER,
      "0.234 = 0,234 < 1.234 = 1,234e0 < 1234.567 = 1234,567 = 1 234,567 = 1,234.567" },
  { "number/negative-money", NUMBER,
      "-12.5 = \u221212.5 = (12.50) = -$12.50 = $-12.50 = ($12.50) = $ (12.50) "
      "= -12,50 € = (12,50\u00a0€) = -£12.5 = 12.50-" },
  { "number/point", NUMBER, "1.234 = $1.234 < 1234 = 1,234 = $1,234", { POINT } },
  { "number/comma", NUMBER, "1,234 < 1234 = 1.234 = 1.234 € < 1.234,5", { COMMA } },
  { "number/ambiguous", NUMBER, "1,234|-123,456|$1,000|1.234 €", { 0 },
      "Set decimal-mark=point if numbers are written as 1,234.5, or decimal-mark=comma" },
  { "number/not-point", NUMBER, "1,5|1.234,50|1.234.567", { POINT },
      "under decimal-mark=point" },
  { "number/not-comma", NUMBER, "1.5|1,234.50|0.123", { COMMA },
      "under decimal-mark=comma" },
  { "number/malformed", NUMBER,
      "abc|-|.|$|1e|e5|1e+|--1|-1-|(-1)|(1|1)|$1€|1.2.3|1,23,4|12 34|1,,234|1,234,|,123,456|"
      "1 234'567|1,234.5.6|1.234,567.8|0,123,456|1234,567,890|0x10|12%|1-2|infinit|1\xff",
      { 0 }, "is not a number.\n" },

  { "date/spellings", DATE,
      "2025-03-04 = 2025/03/04 = 2025.3.4 = 20250304 = 4.3.2025 = 04.03.25 = 4. 3. 2025 "
      "= 4 Mar 2025 = 4-Mar-25 = 04MAR2025 = March 4, 2025 = Mar. 4th 2025 = 2025-Mar-04 "
      "= Tuesday, March 4, 2025 = Tue 4 March 2025 = Tue, 2025-03-04" },
  { "date/as-written", DATE,
      "2025-03-04 = 2025-03-04T23:59:59-11:00 = 2025-03-04 00:00+14 = 2025-03-04 24:00" },
  { "date/evident-order", DATE,
      "2025-03-03 = 03/03/2025 < 2025-04-13 = 13/04/2025 = 4/13/2025 = 13-04-2025 "
      "= 4/13/25" },
  { "date/dmy", DATE, "2025-04-03 = 03/04/2025 = 3-4-25 = April 3 2025", { DMY } },
  { "date/mdy", DATE, "2025-03-04 = 03/04/2025 = 3.4.2025 = 4 Mar 2025", { MDY } },
  { "date/short-years", DATE,
      "1 Jan 69 = 1969-01-01 < 1 Jan 00 < 1 Jan 68 = 2068-01-01" },
  { "date/order", DATE,
      "-infinity < 4713-01-01 BC < 0005-02-29 BC < 0001-12-31 BC < 0001-01-01 "
      "= 0001-01-01 AD < 2000-02-29 < 9999-12-31 < 5874897-12-31 < infinity" },
  { "date/ambiguous", DATE, "03/04/2025|3-4-2025|1/2/25 10:00|25-03-04", { 0 },
      "Set date-order=dmy if the day comes first, or date-order=mdy" },
  { "date/not-dmy", DATE, "04/13/2025", { DMY }, "under date-order=dmy" },
  { "date/not-mdy", DATE, "13/04/2025", { MDY }, "under date-order=mdy" },
  { "date/impossible", DATE,
      "2025-02-29|1900-02-29|2024-02-30|2025-04-31|2025-13-01|0000-00-00|0000-01-01|"
      "13/13/2025|00/01/2025|3.14.2025|32 Jan 2025",
      { 0 }, "is not a date in the calendar" },
  { "date/weekday", DATE, "Mon, 4 Mar 2025", { 0 }, "names the wrong day of the week" },
  { "date/malformed", DATE,
      "x|2025|45720|2025-03|March 2025|1.2.3|2025-03/04|2025-03-041|2025-03-04T|10:30|"
      "4 Mars 2025|Mar Apr 2025|2025-03-04 10|2025-03-04 25:00|2025-03-04 24:00:01|"
      "2025-03-04 10:60|2025-03-04 13:00 PM|2025-03-04 10:00+|2025-03-04 10:00+25|"
      "2025-03-04 10:00:00.|2025-03-04 x|99999999999-01-01",
      { 0 }, "is not a date such as" },

  { "timestamp/spellings", TIMESTAMP,
      "2025-03-04T14:30:00Z = 2025-03-04 14:30 = 2025-03-04t14:30:00.000z "
      "= 2025-03-04 14:30:00+00 = 2025-03-04 20:00:00+05:30 = 2025-03-04 14:30:00 UTC "
      "= 2025-03-05T00:30:00+1000 = 2025-03-04 09:30 \u221205:00 = 20250304T143000Z "
      "= 20250304143000 = 2025-03-04 14:30:28+00:00:28 = 4.3.2025, 14:30 "
      "= March 4, 2025 at 2:30\u202fPM = 4-Mar-25 2:30:00 p.m. "
      "= Tue, 04 Mar 2025 14:30:00 GMT = Tue Mar  4 14:30:00 2025 "
      "= Tue Mar 04 2025 15:30:00 GMT+0100" },
  { "timestamp/midnight", TIMESTAMP,
      "2025-03-04 = 2025-03-04 12:00 AM = 2025-03-03 24:00:00 = 2025-03-03 23:59:60 "
      "< 2025-03-04 12 PM = 2025-03-04 12:00" },
  { "timestamp/fractions", TIMESTAMP,
      "1969-12-31 23:59:59 < 1969-12-31 23:59:59.000000000000000000001 "
      "< 1969-12-31 23:59:59.1 = 1969-12-31 23:59:59,100 < 1969-12-31 23:59:59.11 "
      "< 1970-01-01" },
  { "timestamp/eras", TIMESTAMP,
      "-infinity < 0001-12-31 23:00:00-01 BC = 0001-01-01 < 294276-12-31 23:59:59 "
      "< infinity" },
  { "timestamp/zone-name", TIMESTAMP, "2025-03-04 10:00 CST", { 0 },
      "Write the zone as an offset" },
};

/* The cell has no padding, so that sanitizers see any look past its end. */
static GBytes *
make_key (GstRowKeyType type, const char *text, GstRowNotation notation, GError **error)
{
  g_autofree char *bytes = g_memdup2 (text, strlen (text));
  g_autoptr (GstRowBlock) key = gst_row_block_new (0);
  GstRowCell cell = { bytes, strlen (text), GST_ROW_SPELLING_TEXT };

  if (!gst_row_value_append_key (type, cell, &notation, NULL, &key, error))
    return NULL;
  return g_bytes_new (key->data, key->size);
}

/* @order is -1, 0 or 1. Unequal keys differ before either ends. */
static void
assert_order (
    GstRowKeyType type, GstRowNotation notation, const char *a, const char *b, int order)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GBytes) a_key = make_key (type, a, notation, &error);
  g_autoptr (GBytes) b_key = a_key != NULL ? make_key (type, b, notation, &error) : NULL;
  int found;

  g_assert_no_error (error);
  found = memcmp (g_bytes_get_data (a_key, NULL), g_bytes_get_data (b_key, NULL),
      MIN (g_bytes_get_size (a_key), g_bytes_get_size (b_key)));
  if (CLAMP (found, -1, 1) != order || g_bytes_equal (a_key, b_key) != (order == 0))
    g_error ("the keys of \"%s\" and \"%s\" do not compare as %d", a, b, order);
}

static void
test_chain (gconstpointer data)
{
  const Case *test = data;
  g_auto (GStrv) words = g_regex_split_simple (" ([<=]) ", test->cells, 0, 0);

  for (guint i = 1; words[i] != NULL; i += 2)
    assert_order (test->type, test->notation, words[i - 1], words[i + 1],
        *words[i] == '<' ? -1 : 0);
}

static void
test_bad_cells (gconstpointer data)
{
  const Case *test = data;
  g_auto (GStrv) cells = g_strsplit (test->cells, "|", -1);

  for (char **cell = cells; *cell != NULL; cell++) {
    g_autoptr (GError) error = NULL;

    if (make_key (test->type, *cell, test->notation, &error) != NULL)
      g_error ("\"%s\" was accepted", *cell);
    test_assert_error (error, VALUE, test->message);
  }
}

static void
test_exponent_limit (void)
{
  g_autoptr (GError) error = NULL;

  g_assert_null (
      make_key (NUMBER, "1e1000000000000000000", (GstRowNotation){ 0 }, &error));
  test_assert_error (error, LIMIT, "more than 18 digits");
}

static void
test_json_has_a_point (void)
{
  GstRowNotation notation = { COMMA };
  g_autoptr (GBytes) expected = make_key (NUMBER, "1,234", notation, NULL);
  g_autoptr (GstRowBlock) key = gst_row_block_new (0);

  g_assert_true (gst_row_value_append_key (NUMBER,
      (GstRowCell){ "1.234", 5, GST_ROW_SPELLING_JSON }, &notation, NULL, &key, NULL));
  g_assert_cmpmem (key->data, key->size, g_bytes_get_data (expected, NULL),
      g_bytes_get_size (expected));
}

static void
test_ids_are_compact (void)
{
  g_autoptr (GBytes) key =
      make_key (NUMBER, "12345678901234567890123456789", (GstRowNotation){ 0 }, NULL);

  g_assert_cmpuint (g_bytes_get_size (key), <=, 16);
}

static char *
spell_number (GRand *random)
{
  guint64 digits = g_rand_int_range (random, 0, 1 << g_rand_int_range (random, 1, 30));
  const char *sign = g_rand_int_range (random, 0, 4) == 0 ? "-" : "";

  if (g_rand_boolean (random))
    return g_strdup_printf ("%s%0*" G_GUINT64_FORMAT "%.*s", sign,
        g_rand_int_range (random, 1, 9), digits, g_rand_int_range (random, 0, 9),
        "00000000");
  return g_strdup_printf ("%s%" G_GUINT64_FORMAT ".%de%d", sign, digits,
      g_rand_int_range (random, 0, 3),
      g_rand_int_range (random, -3, 4) * g_rand_int_range (random, 0, 30));
}

/* Numbers of so few digits keep their order as doubles. */
static void
test_random_numbers (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);

  for (guint i = 0; i < N_ROUNDS; i++) {
    g_autofree char *a = spell_number (random), *b = spell_number (random);
    g_autofree char *signed_a = g_strconcat (*a == '-' ? "" : "+", a, NULL);
    double x = g_ascii_strtod (a, NULL), y = g_ascii_strtod (b, NULL);

    assert_order (NUMBER, (GstRowNotation){ 0 }, a, b, (x > y) - (x < y));
    assert_order (NUMBER, (GstRowNotation){ 0 }, a, signed_a, 0);
  }
}

static char *
spell_time (GRand *random, gint64 seconds)
{
  static const char *const formats[] = { "%Y-%m-%dT%H:%M:%S%:z", "%Y%m%dT%H%M%S%z",
    "%a, %-d %b %Y %H:%M:%S %z", "%B %-d, %Y %I:%M:%S %p %:z", "%d.%m.%Y %T%:z" };
  g_autoptr (GTimeZone) zone =
      g_time_zone_new_offset (g_rand_int_range (random, -48, 57) * 15 * 60);
  g_autoptr (GDateTime) utc = g_date_time_new_from_unix_utc (seconds);
  g_autoptr (GDateTime) local = g_date_time_to_timezone (utc, zone);

  return g_date_time_format (
      local, formats[g_rand_int_range (random, 0, G_N_ELEMENTS (formats))]);
}

static void
test_random_timestamps (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);

  for (guint i = 0; i < N_ROUNDS; i++) {
    gint64 seconds = (gint64) g_rand_double_range (random, -3e10, 2e11);
    int order = g_rand_int_range (random, -1, 2);
    gint64 gap = order * (1 << g_rand_int_range (random, 0, 26));
    g_autofree char *a = spell_time (random, seconds + gap);
    g_autofree char *b = spell_time (random, seconds);

    assert_order (TIMESTAMP, (GstRowNotation){ 0 }, a, b, order);
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (const Case *test = cases; test < cases + G_N_ELEMENTS (cases); test++) {
    g_autofree char *path = g_strconcat ("/value/", test->name, NULL);

    g_test_add_data_func (
        path, test, test->message != NULL ? test_bad_cells : test_chain);
  }
  g_test_add_func ("/value/number/exponent-limit", test_exponent_limit);
  g_test_add_func ("/value/number/json-has-a-point", test_json_has_a_point);
  g_test_add_func ("/value/number/ids-are-compact", test_ids_are_compact);
  g_test_add_func ("/value/number/random", test_random_numbers);
  g_test_add_func ("/value/timestamp/random", test_random_timestamps);
  return g_test_run ();
}
