/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Scaled integers against the decimals that they stand in for. */
#include "support/rows.h"
#include "value/decimal.h"
#include "value/fixed-parse.h"

#define N_ROUNDS TEST_ROUNDS (40000)

static GstRowInt128
draw_magnitude (GRand *random)
{
  const GstRowInt128 near = g_rand_int_range (random, -2, 3);
  const GstRowInt128 power = gst_row_powers_of_ten[g_rand_int_range (random, 0, 39)];
  const int edges[] = { 31, 32, 62, 63, 64, 65, 125, 126 };
  __uint128_t bits = 0;

  for (guint i = 0; i < 4; i++)
    bits = bits << 32 | g_rand_int (random);
  switch (g_rand_int_range (random, 0, 5)) {
    case 0:
      return power + near;
    case 1:
      return power / 2 + near;
    case 2:
      return ((GstRowInt128) 1 << edges[bits % G_N_ELEMENTS (edges)]) + near;
    case 3:
      return (GstRowInt128) (bits % 1000);
    default:
      return (GstRowInt128) (bits % power);
  }
}

static GstRowFixed
draw_number (GRand *random)
{
  const GstRowInt128 magnitude = draw_magnitude (random);
  const int scales[] = { 1, 4, 9, 21, 41, GST_ROW_FIXED_MAX_SCALE + 1 };

  return (GstRowFixed){ (g_rand_boolean (random) ? 1 : -1) *
        MIN (magnitude, gst_row_powers_of_ten[GST_ROW_FIXED_MAX_DIGITS] - 1),
    g_rand_int_range (random, 0, scales[g_rand_int (random) % G_N_ELEMENTS (scales)]) };
}

/* Both are spelled alike, and each converts to the other. */
static void
assert_same (GstRowFixed fixed, const GstRowDecimal *decimal)
{
  g_autoptr (GstRowBlock) expected = gst_row_block_new (0);
  g_auto (GstRowDecimal) widened = { 0 };
  char text[GST_ROW_FIXED_TEXT_SIZE];
  const gsize size = gst_row_fixed_write (&fixed, text);
  GstRowFixed narrowed;

  gst_row_decimal_write (decimal, &expected);
  g_assert_cmpmem (text, size, expected->data, expected->size);
  gst_row_decimal_set_fixed (&widened, &fixed);
  g_assert_cmpint (gst_row_decimal_compare (&widened, decimal), ==, 0);
  gst_row_fixed_normalize (&fixed);
  g_assert_true (gst_row_decimal_get_fixed (decimal, &narrowed));
  g_assert_true (narrowed.units == fixed.units && narrowed.scale == fixed.scale);
}

/* Returns whether @fixed[0] has become the result, as @decimals[2] has. */
static gboolean
calculate (char operation, GstRowFixed fixed[2], GstRowDecimal decimals[3], int places)
{
  switch (operation) {
    case '+':
      return gst_row_decimal_add (&decimals[2], &decimals[0], &decimals[1], NULL) &&
          gst_row_fixed_add (&fixed[0], &fixed[0], &fixed[1], FALSE);
    case '-':
      return gst_row_decimal_subtract (&decimals[2], &decimals[0], &decimals[1], NULL) &&
          gst_row_fixed_add (&fixed[0], &fixed[0], &fixed[1], TRUE);
    case '*':
      return gst_row_decimal_multiply (&decimals[2], &decimals[0], &decimals[1], NULL) &&
          gst_row_fixed_multiply (&fixed[0], &fixed[0], &fixed[1]);
    case '/':
      return gst_row_decimal_divide (&decimals[2], &decimals[0], &decimals[1], NULL) &&
          gst_row_fixed_divide (&fixed[0], &fixed[0], &fixed[1]);
    default:
      gst_row_decimal_copy (&decimals[2], &decimals[0]);
      gst_row_decimal_round (&decimals[2], places);
      return gst_row_fixed_round (&fixed[0], places);
  }
}

static void
test_operation (gconstpointer operation)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  GstRowDecimal decimals[3] = { 0 };
  guint n_fitting = 0;

  for (guint round = 0; round < N_ROUNDS; round++) {
    GstRowFixed fixed[2];
    gboolean fits;
    int order;

    for (guint i = 0; i < 2; i++) {
      fixed[i] = draw_number (random);
      gst_row_decimal_set_fixed (&decimals[i], &fixed[i]);
    }
    if (gst_row_fixed_compare_short (&fixed[0], &fixed[1], &order))
      g_assert_cmpint (
          order, ==, CLAMP (gst_row_decimal_compare (&decimals[0], &decimals[1]), -1, 1));
    fits = calculate (
        *(const char *) operation, fixed, decimals, g_rand_int_range (random, -40, 40));
    assert_same (fixed[0], &decimals[fits ? 2 : 0]);
    n_fitting += fits;
  }
  g_assert_cmpuint (n_fitting, >, N_ROUNDS / 3);
  for (guint i = 0; i < 3; i++)
    gst_row_decimal_clear (&decimals[i]);
}

static GstRowCell
draw_cell (GRand *random, GstRowBlock **block)
{
  static const char others[] = "..,,-- e/:\xb9\xff";

  (*block)->size = 0;
  for (int n = g_rand_int_range (random, 0, g_rand_boolean (random) ? 9 : 22); n > 0; n--)
    gst_row_block_append_byte (block,
        (char) (g_rand_int_range (random, 0, 6) > 0
                ? g_rand_int_range (random, '0', '9' + 1)
                : others[g_rand_int (random) % sizeof others]));
  return (GstRowCell){ (*block)->data, (*block)->size,
    g_rand_int_range (random, 0, 8) > 0 ? GST_ROW_SPELLING_TEXT : GST_ROW_SPELLING_JSON };
}

/* What the fast path takes, the rules read alike and learn nothing from. */
static void
test_plain_cells (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (2);
  g_autoptr (GstRowBlock) block = gst_row_block_new (0);
  g_auto (GstRowDecimal) decimal = { 0 };
  guint n_fractions = 0;

  for (guint round = 0; round < 4 * N_ROUNDS; round++) {
    const GstRowCell cell = draw_cell (random, &block);
    const GstRowNotation notation = { .decimal_mark = round % 3 };
    const GstRowConvention known = { .decimal_mark = round / 3 % 3,
      .is_mark_assumed = round / 9 % 2,
      .doubts_point = round / 18 % 2 };
    GstRowConvention convention = known, *column = round % 7 > 0 ? &convention : NULL;
    GstRowFixed fixed;

    if (!gst_row_fixed_parse_plain (
            &fixed, cell, gst_row_plain_form_find (notation.decimal_mark, column)))
      continue;
    g_assert_true (gst_row_decimal_parse (&decimal, cell, &notation, column, NULL));
    g_assert_true (gst_row_conventions_agree (&convention, &known));
    assert_same (fixed, &decimal);
    n_fractions += fixed.scale > 0;
  }
  g_assert_cmpuint (n_fractions, >, N_ROUNDS / 20);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_data_func ("/fixed-point/add", "+", test_operation);
  g_test_add_data_func ("/fixed-point/subtract", "-", test_operation);
  g_test_add_data_func ("/fixed-point/multiply", "*", test_operation);
  g_test_add_data_func ("/fixed-point/divide", "/", test_operation);
  g_test_add_data_func ("/fixed-point/round", "r", test_operation);
  g_test_add_func ("/fixed-point/plain-cells", test_plain_cells);
  return g_test_run ();
}
