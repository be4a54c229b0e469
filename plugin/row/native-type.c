/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "row/native-type.h"

gboolean
gst_row_column_get_decimal_size (
    const GstRowColumn *column, guint *precision, guint *scale)
{
  const char *native = column->native_type != NULL ? column->native_type : "";
  g_auto (GStrv) parts = g_regex_split_simple ("\\((\\d+), ?(\\d+)\\)", native, 0, 0);
  guint64 digits = 20, places = 0;

  if (!g_regex_match_simple ("\\b(UInt64|UBIGINT)\\b", native, 0, 0) &&
      (g_strv_length (parts) < 3 ||
          !g_ascii_string_to_unsigned (
              parts[1], 10, 1, GST_ROW_MAX_NATIVE_DIGITS, &digits, NULL) ||
          !g_ascii_string_to_unsigned (parts[2], 10, 0, digits, &places, NULL)))
    return FALSE;
  *precision = digits;
  *scale = places;
  return TRUE;
}

gboolean
gst_row_column_has_nanoseconds (const GstRowColumn *column)
{
  return column->native_type != NULL &&
      g_regex_match_simple ("TIMESTAMP_NS|DateTime64\\([7-9]", column->native_type, 0, 0);
}

GstRowColumnType
gst_row_find_type (const GstRowTypeName *names, const char *name)
{
  while (names->pattern != NULL &&
      !g_regex_match_simple (names->pattern, name, G_REGEX_ANCHORED, 0))
    names++;
  return names->type;
}
