/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* SQL that servers from 18.16 on understand. Those evaluate both branches of an if(), and
 * a function even on the nulls, for which it gets an empty string. */
#include "db/clickhouse/clickhouse.h"

/* Offsets other than UTC's would need a date type that spans all years. */
#define UTC_TIMESTAMP \
  GST_ROW_DB_DAY "([T ][0-9]{2}:[0-9]{2}(:[0-5][0-9]([.][0-9]+)?)?(Z|[+]00(:?00)?)?)?$"

const char *const gst_row_clickhouse_comments[] = {
  [GST_ROW_COLUMN_TYPE_UNTYPED] = "untyped",
  [GST_ROW_COLUMN_TYPE_TEXT] = "text",
  [GST_ROW_COLUMN_TYPE_BOOLEAN] = "boolean",
  [GST_ROW_COLUMN_TYPE_INTEGER] = "integer",
  [GST_ROW_COLUMN_TYPE_FLOAT] = "float",
  [GST_ROW_COLUMN_TYPE_DECIMAL] = "decimal",
  [GST_ROW_COLUMN_TYPE_DATE] = "date",
  [GST_ROW_COLUMN_TYPE_TIMESTAMP] = "timestamp",
  [GST_ROW_COLUMN_TYPE_TIMESTAMP_TZ] = "timestamp-tz",
  [GST_ROW_COLUMN_TYPE_BINARY] = "binary",
  [GST_ROW_COLUMN_TYPE_JSON] = "json",
  NULL,
};

char *
gst_row_clickhouse_get_base_type (const GstRowColumn *column)
{
  const char *native = gst_row_db_get_native_type (column, GST_ROW_CLICKHOUSE_PREFIX);
  const char *start = native != NULL ? native : "";
  gsize depth = 0;

  for (; g_str_has_prefix (start, "LowCardinality(") ||
       g_str_has_prefix (start, "Nullable(");
       depth++)
    start = strchr (start, '(') + 1;
  return g_strndup (start, strlen (start) - MIN (depth, strlen (start)));
}

static gboolean
is_string (const GstRowColumn *column)
{
  g_autofree char *base = gst_row_clickhouse_get_base_type (column);

  return g_str_equal (base, "String");
}

static char *
quote (const char *string, char mark)
{
  GString *out = g_string_append_c (g_string_new (NULL), mark);

  for (; *string != '\0'; string++) {
    if (*string == mark || *string == '\\')
      g_string_append_c (out, '\\');
    g_string_append_c (out, *string);
  }
  return g_string_free (g_string_append_c (out, mark), FALSE);
}

static char *
quote_name (const char *name)
{
  return quote (name, '`');
}

static char *
quote_text (const char *string)
{
  return quote (string, '\'');
}

char *
gst_row_clickhouse_name_database (const GstRowDbTable *table)
{
  return table->schema != NULL ? quote_text (table->schema)
                               : g_strdup ("currentDatabase()");
}

/* On old servers, system.tables fails while any table of the database is being renamed or
 * dropped. */
static char *
find_table (const GstRowDb *db, const GstRowDbTable *table)
{
  g_autofree char *name = quote_text (table->name);
  g_autofree char *database = gst_row_clickhouse_name_database (table);

  return g_strdup_printf (
      "SELECT name FROM system.columns WHERE database = %s AND table = %s LIMIT 1",
      database, name);
}

/* A load falls back on String if a value does not fit this. */
static char *
name_type (const GstRowColumn *column)
{
  static const char *const names[] = {
    [GST_ROW_COLUMN_TYPE_UNTYPED] = "String",
    [GST_ROW_COLUMN_TYPE_TEXT] = "String",
    [GST_ROW_COLUMN_TYPE_BOOLEAN] = GST_ROW_CLICKHOUSE_BOOLEAN,
    [GST_ROW_COLUMN_TYPE_INTEGER] = "Int64",
    [GST_ROW_COLUMN_TYPE_FLOAT] = "Float64",
    [GST_ROW_COLUMN_TYPE_DECIMAL] = "String",
    [GST_ROW_COLUMN_TYPE_DATE] = "Date",
    [GST_ROW_COLUMN_TYPE_TIMESTAMP] = "DateTime",
    [GST_ROW_COLUMN_TYPE_TIMESTAMP_TZ] = "DateTime('UTC')",
    [GST_ROW_COLUMN_TYPE_BINARY] = "String",
    [GST_ROW_COLUMN_TYPE_JSON] = "String",
  };
  g_autofree char *base = gst_row_clickhouse_get_base_type (column), *decimal = NULL;

  if (*base != '\0' && !g_str_equal (base, "Nothing"))
    return g_steal_pointer (&base);
  if (column->type == GST_ROW_COLUMN_TYPE_DECIMAL)
    decimal = gst_row_db_name_decimal (column);
  return decimal != NULL ? g_strconcat ("Decimal", strchr (decimal, '('), NULL)
                         : g_strdup (names[column->type]);
}

/* Current servers drop the zeros that end a decimal. */
static char *
spell_decimal (const char *value, const char *base)
{
  g_auto (GStrv) parts =
      g_regex_split_simple ("^Decimal\\(\\d+, ([1-9]\\d?)\\)", base, 0, 0);
  int scale;

  if (g_strv_length (parts) < 2)
    return g_strdup_printf ("toString(%s)", value);
  scale = (int) g_ascii_strtoll (parts[1], NULL, 10);
  return g_strdup_printf ("extract(replaceRegexpOne(concat(toString(%s), '.%0*d'), "
                          "'([.][0-9]+)[.]', '\\\\1'), '^[^.]*[.][0-9]{%d}')",
      value, scale, 0, scale);
}

/* The other databases write no zeros at the end of a fraction of a second. */
static char *
spell_clock (const char *value, const char *base, const char *zone)
{
  return g_strdup_printf (g_str_has_prefix (base, "DateTime64")
          ? "replaceRegexpOne(toString(%s%s), '(?:([.][0-9]*[1-9])|[.])0*$', '\\\\1')"
          : "toString(%s%s)",
      value, zone);
}

static char *
spell (const char *value, const GstRowColumn *column)
{
  g_autofree char *base = gst_row_clickhouse_get_base_type (column), *clock = NULL;

  if (is_string (column))
    return g_strdup (value);
  /* These hold null without being Nullable, and toString() makes text of it. */
  if (g_str_has_prefix (base, "Variant(") || g_str_has_prefix (base, "Dynamic"))
    return g_strdup_printf ("if(isNull(%s), NULL, toString(%s))", value, value);

  switch (column->type) {
    case GST_ROW_COLUMN_TYPE_FLOAT:
      return g_strdup_printf (
          "replaceOne(replaceOne(toString(%s), 'inf', 'Infinity'), 'nan', 'NaN')", value);
    case GST_ROW_COLUMN_TYPE_DECIMAL:
      return spell_decimal (value, base);
    case GST_ROW_COLUMN_TYPE_TIMESTAMP:
      return spell_clock (value, base, "");
    case GST_ROW_COLUMN_TYPE_TIMESTAMP_TZ:
      clock = spell_clock (value, base, ", 'UTC'");
      return g_strdup_printf ("concat(%s, '+00')", clock);
    default:
      return g_strdup_printf ("toString(%s)", value);
  }
}

static char *
trim (const GstRowDb *db, const char *text, const char *spaces)
{
  return g_strdup_printf (
      "replaceRegexpOne(replaceRegexpOne(%s, '^[%s]+', ''), '[%s]+$', '')", text, spaces,
      spaces);
}

/* Arrays written out would be twice as long, and a query's size is limited. */
static char *
fold (const GstRowDb *db, const char *text)
{
  const GstRowDbFoldings *foldings = gst_row_db_get_foldings ();
  g_autofree char *from = g_strjoinv ("", foldings->from);
  g_autofree char *to = g_strjoinv (",", foldings->to);

  return g_strdup_printf ("if(isNull(%s), NULL, arrayStringConcat(arrayMap("
                          "rowjoin_letter -> transform(rowjoin_letter, "
                          "extractAll('%s', '.'), splitByChar(',', '%s')), "
                          "extractAll(ifNull(%s, ''), '(?s:.)'))))",
      text, from, to, text);
}

static char *
as_bytes (const GstRowDb *db, const char *text)
{
  return g_strdup (text);
}

/* Dates and timestamps compare as text, since the types for them span few years. */
static char *
convert (const char *value, const GstRowColumn *column, GstRowKeyType type)
{
  return type == GST_ROW_KEY_TYPE_NUMBER && !is_string (column)
      ? gst_row_db_convert_standard (value, column, type)
      : NULL;
}

/* @text, and 0 for null. The cast to an enum fails on what does not match, and quotes it.
 */
static char *
require (const char *text, const char *pattern)
{
  return g_strdup_printf ("if(CAST(ifNull(if(match(%s, '%s'), 'ok', "
                          "concat('" GST_ROW_DB_BAD_KEY "', '<', %s, '>')), 'ok') "
                          "AS Enum8('ok' = 0)) = 'ok', ifNull(%s, '0'), '0')",
      text, pattern, text, text);
}

static char *
parse (const char *text, GstRowKeyType type)
{
  static const struct {
    const char *pattern, *before, *after;
  } forms[] = {
    [GST_ROW_KEY_TYPE_NUMBER] = { GST_ROW_DB_DECIMAL_38_12, "toDecimal128(", ", 12)" },
    [GST_ROW_KEY_TYPE_DATE] = { GST_ROW_DB_DATE, "substring(", ", 1, 10)" },
    /* The digits without the last zeros, which are all that a UTC offset has. */
    [GST_ROW_KEY_TYPE_TIMESTAMP] = { UTC_TIMESTAMP, "replaceRegexpOne(replaceRegexpAll(",
        ", '[^0-9]', ''), '0+$', '')" },
  };
  g_autofree char *checked = require (text, forms[type].pattern);

  return g_strdup_printf ("if(isNull(%s), NULL, %s%s%s)", text, forms[type].before,
      checked, forms[type].after);
}

/* NULLS FIRST would take NaN along. */
static char *
order (const char *key)
{
  return g_strdup_printf ("isNotNull(%s), %s", key, key);
}

const GstRowDbDialect gst_row_clickhouse_dialect = {
  .quote_name = quote_name,
  .quote_text = quote_text,
  .find_table = find_table,
  .name_type = name_type,
  .spell = spell,
  .trim = trim,
  .fold = fold,
  .as_bytes = as_bytes,
  .convert = convert,
  .parse = parse,
  .order = order,
};
