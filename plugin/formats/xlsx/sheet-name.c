/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/xlsx/sheet-name.h"

#include "base/error.h"
#include "formats/xlsx/xlsx-write-text.h"

/* Excel's limit, in units of UTF-16. The messages repeat it. */
#define MAX_UNITS 31

#define SUMMARY_SUFFIX " summary"

#define MARK ".xlsx#"

/* Whether the name of a folder in @location goes on at @at. */
static gboolean
is_in_folder_name (const char *location, const char *at)
{
  const char *slash = strchr (at, '/');
  g_autofree char *folder = slash != NULL ? g_strndup (location, slash - location) : NULL;

  return folder != NULL && g_file_test (folder, G_FILE_TEST_IS_DIR);
}

char *
gst_row_sheet_split_output (const char *location, const char **sheet)
{
  const char *at = location, *name;

  while (*at != '\0' &&
      (g_ascii_strncasecmp (at, MARK, strlen (MARK)) != 0 ||
          is_in_folder_name (location, at)))
    at++;
  name = *at != '\0' ? at + strlen (MARK) : NULL;
  if (sheet != NULL)
    *sheet = name;
  return name != NULL ? g_strndup (location, name - 1 - location) : g_strdup (location);
}

static gboolean
is_too_long (const char *name)
{
  const GstRowCell text = { name, strlen (name), GST_ROW_SPELLING_TEXT };

  return gst_row_xlsx_text_measure (text).n_units > MAX_UNITS;
}

static const char *
find_fault (const char *name)
{
  if (!g_utf8_validate (name, -1, NULL))
    return "is not UTF-8";
  if (is_too_long (name))
    return "is longer than the 31 characters that Excel allows";
  if (strpbrk (name, "\\/?*:[]") != NULL)
    return "has one of \\ / ? * : [ ], which Excel forbids";
  if (g_regex_match_simple ("[\\p{Cc}\\x{fffe}\\x{ffff}]", name, 0, 0))
    return "has a control character";
  if (g_regex_match_simple ("_x[[:xdigit:]]{1,4}_", name, 0, 0))
    return "has a part like _x0041_, which spreadsheets read as another character";
  if (*name == '\'' || g_str_has_suffix (name, "'"))
    return "starts or ends with an apostrophe, which Excel forbids";
  return gst_row_sheet_names_match (name, "History") ? "is reserved by Excel" : NULL;
}

gboolean
gst_row_sheet_name_check (const char *name, GError **error)
{
  g_autofree char *quoted = gst_row_quote (name, -1);
  const char *fault = find_fault (name);

  if (*name == '\0')
    return gst_row_fail (error, SETTINGS,
        "the sheet's name is empty.\nWrite one after the #, or leave the # out.");
  return fault == NULL ||
      gst_row_fail (
          error, SETTINGS, "the sheet's name %s %s.\nChoose another.", quoted, fault);
}

char *
gst_row_sheet_name_for_summary (const char *name, GError **error)
{
  g_autofree char *quoted = gst_row_quote (name, -1);
  g_autofree char *summary = g_str_equal (name, GST_ROW_XLSX_CHANGES_SHEET)
      ? g_strdup (GST_ROW_XLSX_SUMMARY_SHEET)
      : g_strconcat (name, SUMMARY_SUFFIX, NULL);

  if (!is_too_long (summary))
    return g_steal_pointer (&summary);
  gst_row_set_error (error, SETTINGS,
      "a diff's summary goes to a sheet named %s and \"" SUMMARY_SUFFIX "\", which is "
      "longer than the 31 characters that Excel allows.\n"
      "Choose a name of at most 23 characters.",
      quoted);
  return NULL;
}

static char *
fold (const char *name)
{
  g_autofree char *valid = g_utf8_make_valid (name, -1);
  g_autofree char *folded = g_utf8_casefold (valid, -1);

  return g_utf8_normalize (folded, -1, G_NORMALIZE_DEFAULT);
}

gboolean
gst_row_sheet_names_match (const char *one, const char *other)
{
  g_autofree char *folded = fold (one), *other_folded = fold (other);

  return g_str_equal (folded, other_folded);
}
