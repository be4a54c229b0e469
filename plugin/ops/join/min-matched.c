/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/join/min-matched.h"

#include "base/count.h"

#define PERCENT 1000000
#define ALL (100 * PERCENT)

static gboolean
parse_percent (const char *text, guint32 *share)
{
  const char *at = text;
  guint64 sum = 0;

  for (; g_ascii_isdigit (*at) && sum <= ALL; at++)
    sum = sum * 10 + (guint64) g_ascii_digit_value (*at) * PERCENT;
  if (at == text)
    return FALSE;
  if (*at == '.') {
    at++;
    for (guint64 unit = PERCENT / 10; g_ascii_isdigit (*at) && unit > 0; unit /= 10)
      sum += g_ascii_digit_value (*at++) * unit;
  }
  *share = sum;
  return sum <= ALL && g_str_equal (at + strspn (at, " "), "%");
}

gboolean
gst_row_min_matched_parse (
    const GstRowJoinOptions *options, guint32 *share, GError **error)
{
  *share = 0;
  if (options->min_matched == NULL)
    return TRUE;
  if (!parse_percent (options->min_matched, share))
    return gst_row_fail (error, SETTINGS,
        "{min-matched=%s} is not a share of the left rows.\n"
        "Give one from 0%% to 100%% with its percent sign, as in {min-matched=99.5%%}.",
        options->min_matched);
  return options->limit == GST_ROW_NO_LIMIT ||
      gst_row_fail (error, SETTINGS,
          "{limit} would stop the join before {min-matched} can be checked.\n"
          "Leave out one of the two.");
}

static char *
describe_share (guint32 share)
{
  char *text = g_strdup_printf ("%u.%06u", share / PERCENT, share % PERCENT);
  char *end = text + strlen (text);

  while (end[-1] == '0')
    end--;
  end[end[-1] == '.' ? -1 : 0] = '\0';
  return text;
}

gboolean
gst_row_min_matched_check (guint32 share, const GstRowSideStats *left, GError **error)
{
  const guint32 found = (__uint128_t) left->n_matched * ALL / MAX (left->n_read, 1);
  g_autofree char *matched = NULL, *read = NULL, *reached = NULL, *wanted = NULL;

  if (found >= share)
    return TRUE;
  if (left->n_read == 0)
    return gst_row_fail (error, VALIDATE,
        "the left input has no rows, so {min-matched} is not met.\n"
        "Leave it out if that input may be empty.");
  matched = gst_row_count_describe (left->n_matched, NULL);
  read = gst_row_count_describe (left->n_read, "left row");
  /* Rounded down, so that it never reads as enough. */
  reached = describe_share (found - found % (PERCENT / 10));
  wanted = describe_share (share);
  return gst_row_fail (error, VALIDATE,
      "%s of %s (%s%%) found a partner, which is less than {min-matched=%s%%}.\n"
      "To see the others, set {how=left-anti} and leave {min-matched} out.",
      matched, read, reached, wanted);
}
