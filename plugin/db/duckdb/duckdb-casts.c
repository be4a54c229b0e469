/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* From a cell's text to a column's type. A cast may round, cut or guess without an error,
 * so a value is let through only where it is known to change its spelling at most. */
#include "db/duckdb/duckdb.h"

/* Rounding changes these. */
#define SIGNIFICANT_DIGITS(text) \
  "trim(regexp_replace(" text ", '[eE].*|[^0-9]', '', 'g'), '0')"
#define IS_SAME_NUMBER SIGNIFICANT_DIGITS ("$text") " = " SIGNIFICANT_DIGITS ("$spelled")

#define WITHOUT_LAST_ZEROS(text) \
  "regexp_replace(" text ", '([.][0-9]*[1-9])0+\\b|[.]0+\\b', '\\1', 'g')"
#define WITHOUT_LAYOUT(text) \
  WITHOUT_LAST_ZEROS ("lower(translate(" text ", ' \"' || chr(39), ''))")

/* A pattern of type names, and a test of $text, $stored and its text $spelled, or NULL if
 * no value changes. */
static const struct {
  const char *types, *test;
} rules[] = {
  { "^(VARCHAR|BOOLEAN|BLOB|JSON|UUID)$", NULL },
  { "^INTERVAL$", "NOT regexp_matches($text, '[.][0-9]{6}0*[1-9]')" },
  { "^(U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|BIGNUM|FLOAT|DECIMAL[(0-9,)]+)$",
      IS_SAME_NUMBER },
  { "^DOUBLE$",
      "abs($stored) < 1e15 AND regexp_matches($text, '" GST_ROW_DB_17_DIGITS
      "') OR " IS_SAME_NUMBER },
  { "^(DATE|TIMESTAMP[A-Z_ ]*)$",
      "CASE WHEN regexp_matches($text, '" GST_ROW_DB_TIMESTAMP "') "
      "THEN CAST($text AS TIMESTAMPTZ) = CAST($stored AS TIMESTAMPTZ) "
      "ELSE " WITHOUT_LAST_ZEROS ("replace($text, 'T', ' ')") " = $spelled END" },
  { "^TIME$", "regexp_matches($text, '" GST_ROW_DB_TIME "')" },
  { "", WITHOUT_LAYOUT ("$text") " = " WITHOUT_LAYOUT ("$spelled") },
};

/* The inverse of the dialect's spell(). */
static char *
read_text (const char *text, const GstRowColumn *column)
{
  switch (column->type) {
    case GST_ROW_COLUMN_TYPE_BINARY:
      return g_strdup_printf (
          "CASE WHEN regexp_full_match(%s, '\\\\x([[:xdigit:]]{2})*') "
          "THEN unhex(substr(%s, 3)) ELSE encode(%s) END",
          text, text, text);
    case GST_ROW_COLUMN_TYPE_DATE:
    case GST_ROW_COLUMN_TYPE_TIMESTAMP:
    case GST_ROW_COLUMN_TYPE_TIMESTAMP_TZ:
      /* The cast to a date would pass over the era, as PostgreSQL writes it. */
      return g_strdup_printf (
          "CASE WHEN suffix(%s, ' BC') "
          "THEN regexp_replace(%s, '^([^ ]+)(.*) BC$', '\\1 (BC)\\2') ELSE %s END",
          text, text, text);
    default:
      return g_strdup (text);
  }
}

static const char *
find_test (const GstRowColumn *column, const char *type)
{
  guint i = 0;

  /* A cast to an integer rounds too, and Arrow's intervals may have nanoseconds. */
  if (!column->has_untyped_cells && !g_str_equal (type, "INTERVAL") &&
      (column->type != GST_ROW_COLUMN_TYPE_INTEGER || column->native_type != NULL))
    return NULL;
  while (!g_regex_match_simple (rules[i].types, type, 0, 0))
    i++;
  return rules[i].test;
}

char *
gst_row_duckdb_cast (
    const GstRowDbLoad *load, const char *cell, const GstRowColumn *column)
{
  g_autofree char *given = gst_row_db_load_takes_empty_for_null (load, column)
      ? g_strdup_printf ("nullif(%s, '')", cell)
      : g_strdup (cell);
  g_autofree char *text = read_text (given, column);
  g_autofree char *type = gst_row_duckdb_dialect.name_type (column);
  g_autofree char *stored = g_strdup_printf ("CAST(%s AS %s)", text, type);
  g_autofree char *spelled = g_strdup_printf ("CAST(%s AS VARCHAR)", stored);
  g_autofree char *change = gst_row_db_load_describe_change (load, column);
  g_autofree char *message = gst_row_db_quote_text (load->db, change);
  g_autofree char *is_same = NULL;
  const char *test = find_test (column, type);

  if (test == NULL)
    return g_steal_pointer (&text);
  is_same =
      gst_row_db_fill_in (test, "text", text, "stored", stored, "spelled", spelled, NULL);
  return g_strdup_printf (
      "CASE WHEN %s IS NULL OR %s = %s THEN %s WHEN %s THEN %s "
      "ELSE error(%s || ', from \"' || %s || '\" to \"' || %s || '\".') END",
      text, text, spelled, stored, is_same, stored, message, text, spelled);
}
