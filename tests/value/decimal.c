/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "value/decimal.h"
#include "support/rows.h"

#define N_ROUNDS 5000

typedef struct {
  const char *name;
  const char *a;
  const char *operation;
  const char *b;
  const char *result; /* or a part of the error's message */
  GstRowError code;
} Case;

static const Case cases[] = {
  { "add/exact", "0.1", "+", "0.2", "0.3" },
  { "add/carry", "999.99", "+", "0.01", "1000" },
  { "add/zero", "0", "+", "-0.001", "-0.001" },
  { "add/zeros", "0", "+", "0", "0" },
  { "add/far-apart", "1e20", "+", "1e-20", "100000000000000000000.00000000000000000001" },
  { "add/spreadsheet", "$1,234.50", "+", "(0,5)", "1234" },
  { "subtract/borrow", "1000", "-", "0.001", "999.999" },
  { "subtract/to-zero", "-5", "-", "-5.0", "0" },
  { "subtract/past-zero", "3", "-", "10", "-7" },
  { "multiply/signs", "-1.5", "*", "-0.02", "0.03" },
  { "multiply/zero", "-7", "*", "0", "0" },
  { "multiply/long", "99999999999999999999", "*", "99999999999999999999",
      "9999999999999999999800000000000000000001" },
  { "divide/exact", "1", "/", "-8", "-0.125" },
  { "divide/zero", "0", "/", "-8", "0" },
  { "divide/down", "1", "/", "3", "0.33333333333333333333333333333333333333" },
  { "divide/up", "20", "/", "3", "6.6666666666666666666666666666666666667" },
  { "divide/up-to-one", "1", "/", "1.0000000000000000000000000000000000000000001", "1" },
  { "divide/long-dividend", "1234567890123456789012345678901234567890123", "/", "10",
      "123456789012345678901234567890123456789012.3" },
  { "divide/by-zero", "1", "/", "0.0", "division by zero", GST_ROW_ERROR_VALUE },
  { "special/sum", "Infinity", "+", "-1e5000", "Infinity" },
  { "special/difference", "Infinity", "-", "Infinity", "NaN" },
  { "special/product", "Infinity", "*", "-2", "-Infinity" },
  { "special/quotient", "-5", "/", "Infinity", "0" },
  { "special/nan", "NaN", "/", "0", "NaN" },
  { "limit/reached", "9e999", "*", "1e-1000", "0.9" },
  { "limit/large", "1e1000", "+", "1", "more than 1000 digits", GST_ROW_ERROR_LIMIT },
  { "limit/small", "1", "/", "1e-1001", "more than 1000 digits", GST_ROW_ERROR_LIMIT },
};

static void
parse (GstRowDecimal *number, const char *text)
{
  GstRowCell cell = { text, strlen (text), GST_ROW_SPELLING_TEXT };
  g_autoptr (GError) error = NULL;

  gst_row_decimal_parse (number, cell, &(GstRowNotation){ 0 }, NULL, &error);
  g_assert_no_error (error);
}

static gboolean
calculate (GstRowDecimal *result, const GstRowDecimal *a, char operation,
    const GstRowDecimal *b, GError **error)
{
  switch (operation) {
    case '+':
      return gst_row_decimal_add (result, a, b, error);
    case '-':
      return gst_row_decimal_subtract (result, a, b, error);
    case '*':
      return gst_row_decimal_multiply (result, a, b, error);
    default:
      return gst_row_decimal_divide (result, a, b, error);
  }
}

static void
test_case (gconstpointer data)
{
  const Case *test = data;
  g_auto (GstRowDecimal) a = { 0 }, b = { 0 }, result = { 0 }, expected = { 0 };
  g_autoptr (GError) error = NULL;

  parse (&a, test->a);
  parse (&b, test->b);
  calculate (&result, &a, *test->operation, &b, &error);
  if (test->code != 0) {
    g_assert_error (error, GST_ROW_ERROR, (int) test->code);
    test_assert_contains (error->message, test->result);
  } else {
    g_assert_no_error (error);
    parse (&expected, test->result);
    g_assert_cmpint (gst_row_decimal_compare (&result, &expected), ==, 0);
  }
}

static void
test_compare (void)
{
  static const char *const ascending[] = { "-Infinity", "-1e5000", "-1.5", "-1", "0",
    "1e-5000", "1", "1.0001", "9", "10", "1e5000", "Infinity", "NaN" };
  g_auto (GstRowDecimal) a = { 0 }, b = { 0 };

  for (guint i = 0; i < G_N_ELEMENTS (ascending); i++) {
    for (guint j = 0; j < G_N_ELEMENTS (ascending); j++) {
      parse (&a, ascending[i]);
      parse (&b, ascending[j]);
      g_assert_cmpint (
          CLAMP (gst_row_decimal_compare (&a, &b), -1, 1), ==, (i > j) - (i < j));
    }
  }
}

static void
set_scaled (GstRowDecimal *number, gint64 value, int exponent)
{
  g_autofree char *text = g_strdup_printf ("%" G_GINT64_FORMAT "e%d", value, exponent);

  parse (number, text);
}

static void
assert_result (const GstRowDecimal *a, char operation, const GstRowDecimal *b,
    const GstRowDecimal *expected)
{
  g_auto (GstRowDecimal) result = { 0 };

  g_assert_true (calculate (&result, a, operation, b, NULL));
  g_assert_cmpint (gst_row_decimal_compare (&result, expected), ==, 0);
}

static void
test_agrees_with_integers (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  g_auto (GstRowDecimal) a = { 0 }, b = { 0 }, expected = { 0 };

  for (guint i = 0; i < N_ROUNDS; i++) {
    gint64 x = (gint32) g_rand_int (random) / (1 << g_rand_int_range (random, 0, 31));
    gint64 y = (gint32) g_rand_int (random) / (1 << g_rand_int_range (random, 0, 31));
    int exponent = g_rand_int_range (random, -15, 15);

    set_scaled (&a, x, exponent);
    set_scaled (&b, y, exponent);
    set_scaled (&expected, x + y, exponent);
    assert_result (&a, '+', &b, &expected);
    set_scaled (&expected, x - y, exponent);
    assert_result (&a, '-', &b, &expected);
    set_scaled (&expected, x * y, 2 * exponent);
    assert_result (&a, '*', &b, &expected);
  }
}

static void
set_random (GstRowDecimal *number, GRand *random)
{
  g_autoptr (GString) text = g_string_new (g_rand_boolean (random) ? "-" : "");

  for (int count = g_rand_int_range (random, 0, 36); count > 0; count--)
    g_string_append_c (text, (char) g_rand_int_range (random, '0', '9' + 1));
  g_string_append_printf (text, "%de%d", g_rand_int_range (random, 1, 10),
      g_rand_int_range (random, -40, 40));
  parse (number, text->str);
}

static void
test_inverses (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  g_auto (GstRowDecimal) a = { 0 }, b = { 0 }, result = { 0 };

  for (guint i = 0; i < N_ROUNDS; i++) {
    set_random (&a, random);
    set_random (&b, random);
    g_assert_true (gst_row_decimal_add (&result, &a, &b, NULL));
    assert_result (&result, '-', &b, &a);
    g_assert_true (gst_row_decimal_multiply (&result, &a, &b, NULL));
    assert_result (&result, '/', &b, &a);
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  test_add_each (g_test_add_data_func, "/decimal/", cases, test_case);
  g_test_add_func ("/decimal/compare", test_compare);
  g_test_add_func ("/decimal/agrees-with-integers", test_agrees_with_integers);
  g_test_add_func ("/decimal/inverses", test_inverses);
  return g_test_run ();
}
