/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An error's parts, and their wording by a door that has only the setting trim. */
#include "base/error.h"

typedef struct {
  const char *path;
  const char *advice;
  const char *as_properties;
  const char *as_flags;
} Case;

static const Case cases[] = {
  { "/error/value", "Set {trim=true}.", "bad.\nSet trim=true.", "bad.\nSet --trim." },
  { "/error/no-value", "Check {trim}. Or not.", "bad.\nCheck trim=... Or not.",
      "bad.\nCheck --trim. Or not." },
  { "/error/lacking-setting", "Set {trim}, or {on}.", "bad.\nSet trim=..., or on=...",
      "bad." },
  { "/error/lacking-clause", "Set {trim}[, or use {element:rowsort}].",
      "bad.\nSet trim=..., or use rowsort.", "bad.\nSet --trim." },
  { "/error/kept-clause", "Stop[, or set {trim}].", "bad.\nStop, or set trim=...",
      "bad.\nStop, or set --trim." },
  { "/error/general-terms", "See {name:k} in {unit:line} 1 of {input:a.csv}.",
      "bad.\nSee k in line 1 of a.csv.", "bad.\nSee k in line 1 of a.csv." },
  { "/error/lacking-term", "Use {element:rowsort}.", "bad.\nUse rowsort.", "bad." },
};

static char *
word_as_flag (const GstRowPiece *piece, gpointer unused)
{
  return g_str_equal (piece->name, "trim") ? g_strdup ("--trim") : NULL;
}

static void
test_case (gconstpointer data)
{
  const Case *test = data;
  g_autoptr (GError) error = NULL, copy = NULL;
  g_autofree char *worded = NULL;

  gst_row_set_error (&error, VALUE, "bad.");
  gst_row_error_advise (&error, test->advice);
  copy = g_error_copy (error);
  worded = gst_row_error_word (copy, word_as_flag, NULL);
  g_assert_cmpstr (copy->message, ==, test->as_properties);
  g_assert_cmpstr (worded, ==, test->as_flags);
}

static void
test_arguments_are_plain (void)
{
  const char *odd = "{trim} [a]\n%s";
  g_autoptr (GError) error = NULL;
  g_autofree char *worded = NULL;

  gst_row_set_error (&error, VALUE, "%s is 100%% bad.\nSet {trim=%s}.", odd, odd);
  gst_row_error_locate (&error, (GstRowPlace){ "}.csv", 7, TRUE }, ": ");
  worded = gst_row_error_word (error, word_as_flag, NULL);
  g_assert_cmpstr (worded, ==, "}.csv, line 7: {trim} [a]\n%s is 100% bad.\nSet --trim.");
  g_assert_cmpstr (gst_row_error_get_input (error), ==, "}.csv");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    g_test_add_data_func (cases[i].path, &cases[i], test_case);
  g_test_add_func ("/error/arguments-are-plain", test_arguments_are_plain);
  return g_test_run ();
}
