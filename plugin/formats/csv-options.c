/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/csv-options.h"

#include "base/error.h"

gboolean
gst_row_csv_parse_delimiter (const char *text, char *delimiter, GError **error)
{
  g_autofree char *quoted = NULL;

  if (text == NULL)
    return TRUE;
  if (g_ascii_strcasecmp (text, "tab") == 0 || g_str_equal (text, "\\t"))
    text = "\t";
  if (strlen (text) == 1 && (guchar) *text < 0x80 && !g_ascii_isalnum (*text) &&
      strchr ("\"\r\n", *text) == NULL) {
    *delimiter = *text;
    return TRUE;
  }
  quoted = gst_row_quote (text, -1);
  return gst_row_fail (error, SETTINGS,
      "{delimiter=%s} cannot separate cells.\n"
      "Give one ASCII character that is no letter, digit, quote or line end, or "
      "{delimiter=tab}.",
      quoted);
}

gboolean
gst_row_csv_check_skip_lines (gint64 skip_lines, GError **error)
{
  return skip_lines >= GST_ROW_SKIP_LINES_AUTO ||
      gst_row_fail (error, SETTINGS,
          "{skip-lines=%" G_GINT64_FORMAT "} is not a number of lines.", skip_lines);
}

gboolean
gst_row_csv_check_null_text (const char *text, char delimiter, GError **error)
{
  return text == NULL ||
      (strchr (text, delimiter) == NULL && !strpbrk (text, "\"\r\n")) ||
      gst_row_fail (error, SETTINGS,
          "{null-text} cannot contain the delimiter, a quote or a line end.");
}
