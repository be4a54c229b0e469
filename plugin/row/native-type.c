/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "row/native-type.h"

#define EXTENSION(name) "{ARROW:extension:name=" name ";}"

/* The first row of a name is the one that has DuckDB's own unit. */
static const struct {
  const char *arrow, *duckdb;
} twins[] = {
  { "b", "BOOLEAN" },
  { "c", "TINYINT" },
  { "C", "UTINYINT" },
  { "s", "SMALLINT" },
  { "S", "USMALLINT" },
  { "i", "INTEGER" },
  { "I", "UINTEGER" },
  { "l", "BIGINT" },
  { "L", "UBIGINT" },
  { "f", "FLOAT" },
  { "e", "FLOAT" },
  { "g", "DOUBLE" },
  { "u", "VARCHAR" },
  { "z", "BLOB" },
  { "tdD", "DATE" },
  { "ttu", "TIME" },
  { "ttm", "TIME" },
  { "tts", "TIME" },
  { "tsu:", "TIMESTAMP" },
  { "tsm:", "TIMESTAMP" },
  { "tss:", "TIMESTAMP" },
  { "tsn:", "TIMESTAMP_NS" },
  { "tsu:UTC", "TIMESTAMP WITH TIME ZONE" },
  { "tin", "INTERVAL" },
  { "tiD", "INTERVAL" },
  { "tiM", "INTERVAL" },
  { "w:16" EXTENSION ("arrow.uuid"), "UUID" },
  { "u" EXTENSION ("arrow.json"), "JSON" },
  { "ttu" EXTENSION ("rowjoin.time_utc"), "TIME WITH TIME ZONE" },
  { "ttm" EXTENSION ("rowjoin.time_utc"), "TIME WITH TIME ZONE" },
};

static const char *
skip_prefix (const char *native_type, const char *prefix)
{
  return native_type != NULL && g_str_has_prefix (native_type, prefix)
      ? native_type + strlen (prefix)
      : NULL;
}

/* An Arrow type without the way in which its values are stored, or NULL. */
static char *
dup_values_type (const char *native_type)
{
  return skip_prefix (native_type, GST_ROW_ARROW_PREFIX) != NULL
      ? g_strndup (native_type, strcspn (native_type, " "))
      : NULL;
}

char *
gst_row_native_type_to_duckdb (const char *native_type)
{
  g_autofree char *type = dup_values_type (native_type);
  const char *format = skip_prefix (type, GST_ROW_ARROW_PREFIX);

  if (format == NULL)
    return g_strdup (skip_prefix (native_type, GST_ROW_DUCKDB_PREFIX));
  for (guint i = 0; i < G_N_ELEMENTS (twins); i++)
    if (g_str_equal (format, twins[i].arrow))
      return g_strdup (twins[i].duckdb);
  if (g_str_has_prefix (format, "d:")) {
    char *end;
    const gint64 precision = g_ascii_strtoll (format + strlen ("d:"), &end, 10);
    const gint64 scale = *end == ',' ? g_ascii_strtoll (end + 1, NULL, 10) : -1;

    if (precision <= GST_ROW_MAX_NATIVE_DIGITS && scale >= 0 && scale <= precision)
      return g_strdup_printf ("DECIMAL(%d,%d)", (int) precision, (int) scale);
  }
  return NULL;
}

const char *
gst_row_native_type_to_arrow (const char *native_type)
{
  const char *name = skip_prefix (native_type, GST_ROW_DUCKDB_PREFIX);

  /* Its times keep any offset. */
  if (g_strcmp0 (name, "TIME WITH TIME ZONE") == 0)
    return NULL;
  for (guint i = 0; i < G_N_ELEMENTS (twins); i++)
    if (g_strcmp0 (name, twins[i].duckdb) == 0)
      return twins[i].arrow;
  return NULL;
}

const char *
gst_row_native_type_merge (const char *one, const char *other)
{
  g_autofree char *first = NULL, *second = NULL;

  if (g_strcmp0 (one, other) == 0)
    return one;
  first = dup_values_type (one);
  second = dup_values_type (other);
  if (first != NULL && second != NULL)
    return g_str_equal (first, second) ? g_intern_string (first) : NULL;
  if (first != NULL || second != NULL) {
    g_autofree char *name = gst_row_native_type_to_duckdb (first != NULL ? one : other);
    const char *own = first != NULL ? other : one;

    if (name != NULL && g_strcmp0 (name, skip_prefix (own, GST_ROW_DUCKDB_PREFIX)) == 0)
      return own;
  }
  return NULL;
}

/* Widening, of Arrow's formats */

static const char integers[] = "cCsSiIlL";

/* The rank of an integer among those, or -1. */
static int
find_integer (const char *format)
{
  const char *found = strlen (format) == 1 ? strchr (integers, *format) : NULL;

  return found != NULL ? (int) (found - integers) : -1;
}

/* Of a decimal or an integer, before and after the point. */
static gboolean
count_digits (const char *format, int *whole, int *scale)
{
  static const int digits[] = { 3, 3, 5, 5, 10, 10, 19, 20 };
  const int rank = find_integer (format);
  char *end;

  *scale = 0;
  if (rank >= 0) {
    *whole = digits[rank];
    return TRUE;
  }
  if (!g_str_has_prefix (format, "d:") || strchr (format, '{') != NULL)
    return FALSE;
  *whole = (int) g_ascii_strtoll (format + strlen ("d:"), &end, 10);
  if (*end == ',')
    *scale = (int) g_ascii_strtoll (end + 1, NULL, 10);
  *whole -= *scale;
  return TRUE;
}

/* Few readers take more than 38 digits, so a decimal has more only if one of these has.
 * A value that does not fit is then an error. */
static char *
widen_decimals (const char *one, const char *other)
{
  int whole[2], scale[2], places, limit;

  if (!count_digits (one, &whole[0], &scale[0]) ||
      !count_digits (other, &whole[1], &scale[1]))
    return NULL;
  places = MAX (scale[0], scale[1]);
  limit = MAX (whole[0] + scale[0], whole[1] + scale[1]) > GST_ROW_MAX_NATIVE_DIGITS
      ? 2 * GST_ROW_MAX_NATIVE_DIGITS
      : GST_ROW_MAX_NATIVE_DIGITS;
  return g_strdup_printf ("d:%d,%d%s", MIN (MAX (whole[0], whole[1]) + places, limit),
      places, limit > GST_ROW_MAX_NATIVE_DIGITS ? ",256" : "");
}

static char *
widen_numbers (const char *one, const char *other)
{
  const int first = find_integer (one), second = find_integer (other);
  const int low = MIN (first, second);
  int high = MAX (first, second);

  /* Odd ranks are unsigned, and the next rank is the signed type that holds them. */
  if (low % 2 == 0 && high % 2 == 1)
    high++;
  return low >= 0 && high < (int) sizeof integers - 1 ? g_strndup (&integers[high], 1)
                                                      : widen_decimals (one, other);
}

/* Times, timestamps and durations have their unit third. All else has to agree. */
static char *
widen_units (const char *one, const char *other)
{
  static const char units[] = "smun";

  if (strlen (one) < 3 || strlen (other) < 3 || strchr ("tsD", one[1]) == NULL ||
      strncmp (one, other, 2) != 0 || !g_str_equal (one + 3, other + 3))
    return NULL;
  return g_strdup (strchr (units, one[2]) > strchr (units, other[2]) ? one : other);
}

const char *
gst_row_native_type_widen (const char *one, const char *other)
{
  const char *same = gst_row_native_type_merge (one, other);
  g_autofree char *first = NULL, *second = NULL, *format = NULL, *wide = NULL;

  if (same != NULL || (first = dup_values_type (one)) == NULL ||
      (second = dup_values_type (other)) == NULL)
    return same;
  one = first + strlen (GST_ROW_ARROW_PREFIX);
  other = second + strlen (GST_ROW_ARROW_PREFIX);
  if ((format = (*one == 't' ? widen_units : widen_numbers) (one, other)) == NULL)
    return NULL;
  wide = g_strconcat (GST_ROW_ARROW_PREFIX, format, NULL);
  return g_intern_string (wide);
}

static gboolean
has_only_nulls (const GstRowColumn *column)
{
  return column->type == GST_ROW_COLUMN_TYPE_UNTYPED && !column->has_untyped_cells &&
      g_strcmp0 (column->native_type, GST_ROW_ARROW_PREFIX "n") == 0;
}

void
gst_row_columns_fill_null_type (GstRowColumn *one, GstRowColumn *other)
{
  GstRowColumn *nulls = has_only_nulls (one) ? one : other;
  const GstRowColumn *model = nulls == one ? other : one;

  if (has_only_nulls (nulls)) {
    nulls->type = model->type;
    nulls->native_type = model->native_type;
  }
}

/* An Arrow type's fields may have any names, so no pattern is to see them. */
static char *
dup_name (const GstRowColumn *column)
{
  char *name = skip_prefix (column->native_type, GST_ROW_ARROW_PREFIX) != NULL
      ? gst_row_native_type_to_duckdb (column->native_type)
      : g_strdup (column->native_type);

  return name != NULL ? name : g_strdup ("");
}

gboolean
gst_row_column_get_decimal_size (
    const GstRowColumn *column, guint *precision, guint *scale)
{
  g_autofree char *native = dup_name (column);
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
  const char *format = skip_prefix (column->native_type, GST_ROW_ARROW_PREFIX);

  if (format != NULL)
    return g_str_has_prefix (format, "tsn:");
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
