/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/keys-view.h"

#include "ops/keys/keys.h"
#include "tools/screen.h"

static char *
describe_share (const char *text, gboolean is_exact)
{
  return g_strdup_printf (
      "%s%g%%", is_exact ? "" : "about ", 100 * g_ascii_strtod (text, NULL));
}

static const char *
describe_uniqueness (const GString *answer)
{
  if (g_str_equal (answer->str, "probably"))
    return "probably unique";
  return g_str_equal (answer->str, "yes") ? "unique" : "repeats";
}

/* The flags have a line of their own, which is never cut, so that they can be copied. */
static void
draw_match (const Sample *sample, guint row, const Request *request, Screen *screen)
{
  const gboolean is_exact =
      g_str_equal (sample_get (sample, row, GST_ROW_KEYS_SHARES)->str, "exact");
  g_autofree char *flags =
      screen_escape (sample_get (sample, row, GST_ROW_KEYS_FLAGS)->str);

  screen_add (screen, STYLE_PLAIN, row > 0 ? "\n" : "");
  screen_add (screen, STYLE_BOLD, flags);
  screen_add (screen, STYLE_PLAIN, "\n");
  for (GstRowSide side = GST_ROW_LEFT; side <= GST_ROW_RIGHT; side++) {
    g_autofree char *input = request_name_input (request, side);
    g_autofree char *name = screen_spell (input, -1);
    g_autofree char *share = describe_share (
        sample_get (sample, row, GST_ROW_KEYS_LEFT_SHARE + side)->str, is_exact);
    g_autofree char *line = g_strdup_printf ("%s: %s of the rows match; %s", name, share,
        describe_uniqueness (sample_get (sample, row, GST_ROW_KEYS_LEFT_UNIQUE + side)));

    screen_add (screen, STYLE_PLAIN, "  ");
    screen_add_paragraph (screen, STYLE_PLAIN, line, 2);
  }
}

static void
draw_unique (const Sample *sample, guint row, Screen *screen)
{
  g_autofree char *flags = screen_escape (sample_get (sample, row, 2)->str);

  screen_add (screen, STYLE_BOLD, flags);
  g_string_append_printf (
      screen->text, "  (%s)\n", describe_uniqueness (sample_get (sample, row, 1)));
}

gboolean
keys_view_run (Plan *plan, const Request *request, Outcome *outcome, GError **error)
{
  g_auto (Screen) screen = { NULL };

  screen_init (&screen);
  outcome->sample = sample_new (G_MAXUINT);
  if (!run_plan (plan, request, outcome, error))
    return FALSE;
  for (guint row = 0; row < outcome->sample->rows->len; row++)
    if (request->inputs->len > 1)
      draw_match (outcome->sample, row, request, &screen);
    else
      draw_unique (outcome->sample, row, &screen);
  return screen_flush (&screen, error);
}
