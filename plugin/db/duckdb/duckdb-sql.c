/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "db/duckdb/duckdb.h"

static char *
quote_text (const char *string)
{
  return gst_row_db_enclose (string, '\'', "'");
}

/* Names differ only if they do so in more than letter case. */
char *
gst_row_duckdb_match_table (const GstRowDbTable *table)
{
  g_autofree char *name = quote_text (table->name);
  g_autofree char *schema =
      table->schema != NULL ? quote_text (table->schema) : g_strdup ("current_schema()");

  return g_strdup_printf (
      "table_catalog = current_database() "
      "AND lower(table_schema) = lower(%s) AND lower(table_name) = lower(%s)",
      schema, name);
}

static char *
find_table (const GstRowDb *db, const GstRowDbTable *table)
{
  g_autofree char *test = gst_row_duckdb_match_table (table);

  return g_strconcat ("SELECT 1 FROM information_schema.tables WHERE ", test, NULL);
}

static char *
name_type (const GstRowColumn *column)
{
  static const char *const names[] = {
    [GST_ROW_COLUMN_TYPE_UNTYPED] = "VARCHAR",
    [GST_ROW_COLUMN_TYPE_TEXT] = "VARCHAR",
    [GST_ROW_COLUMN_TYPE_BOOLEAN] = "BOOLEAN",
    [GST_ROW_COLUMN_TYPE_INTEGER] = "BIGINT",
    [GST_ROW_COLUMN_TYPE_FLOAT] = "DOUBLE",
    [GST_ROW_COLUMN_TYPE_DECIMAL] =
        "VARCHAR", /* no other type holds any number exactly */
    [GST_ROW_COLUMN_TYPE_DATE] = "DATE",
    [GST_ROW_COLUMN_TYPE_TIMESTAMP] = "TIMESTAMP",
    [GST_ROW_COLUMN_TYPE_TIMESTAMP_TZ] = "TIMESTAMPTZ",
    [GST_ROW_COLUMN_TYPE_BINARY] = "BLOB",
    [GST_ROW_COLUMN_TYPE_JSON] = "JSON",
  };
  char *native = gst_row_native_type_to_duckdb (column->native_type);
  char *decimal = NULL;

  if (native != NULL)
    return native;
  if (gst_row_column_has_nanoseconds (column))
    return g_strdup ("VARCHAR");
  if (column->type == GST_ROW_COLUMN_TYPE_DECIMAL)
    decimal = gst_row_db_name_decimal (column);
  return decimal != NULL ? decimal : g_strdup (names[column->type]);
}

static char *
spell (const char *value, const GstRowColumn *column)
{
  g_autofree char *text = g_strdup_printf ("CAST(%s AS VARCHAR)", value);

  switch (column->type) {
    case GST_ROW_COLUMN_TYPE_BINARY:
      return g_strdup_printf ("('\\x' || lower(hex(%s)))", value);
    case GST_ROW_COLUMN_TYPE_FLOAT:
      return g_strdup_printf ("CASE WHEN isnan(%s) THEN 'NaN' "
                              "WHEN isinf(%s) THEN replace(%s, 'inf', 'Infinity') "
                              "ELSE regexp_replace(%s, '[.]0$', '') END",
          value, value, text, text);
    case GST_ROW_COLUMN_TYPE_DECIMAL:
      /* DECIMAL(2,2) is written .50. */
      return g_strdup_printf ("regexp_replace(%s, '^(-?)[.]', '\\10.')", text);
    default:
      return g_steal_pointer (&text);
  }
}

/* to_json() makes doubles of some numbers, so those become texts first. */
static char *
spell_json (const char *value, const GstRowColumn *column)
{
  const char *native = gst_row_db_get_native_type (column, GST_ROW_DUCKDB_PREFIX);
  g_auto (GStrv) parts = NULL;
  g_autofree char *type = NULL;

  if (!g_str_has_suffix (native, "]") && !g_str_has_prefix (native, "STRUCT("))
    return NULL;
  parts = g_regex_split_simple (
      "(?<![^ (])(?:DECIMAL\\(\\d+,\\d+\\)|U?HUGEINT|BIGNUM|FLOAT)(?=[[,)])", native, 0,
      0);
  type = g_strjoinv ("VARCHAR", parts);
  return g_strdup_printf ("CAST(to_json(CAST(%s AS %s)) AS VARCHAR)", value, type);
}

static char *
trim (const GstRowDb *db, const char *text, const char *spaces)
{
  return g_strdup_printf ("trim(%s, '%s')", text, spaces);
}

/* Through a BLOB and back, the text loses its collation, which replace() would follow. */
static char *
fold (const GstRowDb *db, const char *text)
{
  g_autofree char *plain = g_strdup_printf ("decode(encode(%s))", text);
  g_autofree char *folded = gst_row_db_fold_standard (plain);

  return g_strdup_printf ("CASE WHEN strlen(%s) = length(%s) THEN lower(%s) ELSE %s END",
      text, text, plain, folded);
}

static char *
as_bytes (const GstRowDb *db, const char *text)
{
  return g_strdup_printf ("encode(%s)", text);
}

static char *
convert (const char *value, const GstRowColumn *column, GstRowKeyType type)
{
  return gst_row_duckdb_is_varchar (column)
      ? NULL
      : gst_row_db_convert_standard (value, column, type);
}

/* The cast itself fails on what does not match, and quotes it. */
static char *
parse (const char *text, GstRowKeyType type)
{
  static const struct {
    const char *pattern, *type;
  } forms[] = {
    [GST_ROW_KEY_TYPE_NUMBER] = { GST_ROW_DB_DECIMAL_38_12, "DECIMAL(38,12)" },
    [GST_ROW_KEY_TYPE_DATE] = { GST_ROW_DB_DATE, "DATE" },
    [GST_ROW_KEY_TYPE_TIMESTAMP] = { GST_ROW_DB_TIMESTAMP, "TIMESTAMPTZ" },
  };
  g_autofree char *part = type == GST_ROW_KEY_TYPE_DATE
      ? g_strdup_printf ("left(%s, 10)", text)
      : g_strdup (text);

  return g_strdup_printf ("CAST(CASE WHEN regexp_matches(%s, '%s') THEN %s "
                          "ELSE '" GST_ROW_DB_BAD_KEY "' || '<' || %s || '>' END AS %s)",
      text, forms[type].pattern, part, text, forms[type].type);
}

const GstRowDbDialect gst_row_duckdb_dialect = {
  .quote_name = gst_row_db_quote_standard_name,
  .quote_text = quote_text,
  .find_table = find_table,
  .name_type = name_type,
  .spell = spell,
  .spell_json = spell_json,
  .trim = trim,
  .fold = fold,
  .as_bytes = as_bytes,
  .convert = convert,
  .parse = parse,
  .order = gst_row_db_order_standard,
};
