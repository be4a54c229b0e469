/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "db/postgresql/postgresql.h"

#define NUMBER "^([-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?|NaN|-?Infinity)$"

/* With an E it means the same whatever standard_conforming_strings says. */
static char *
quote_text (const char *string)
{
  g_autofree char *quoted = gst_row_db_enclose (string, '\'', "'\\");

  return g_strconcat ("E", quoted, NULL);
}

static char *
find_table (const GstRowDb *db, const GstRowDbTable *table)
{
  g_autofree char *name = gst_row_db_quote_table (db, table);
  g_autofree char *text = quote_text (name);

  return g_strdup_printf ("SELECT 1 WHERE to_regclass(%s) IS NOT NULL", text);
}

static char *
name_columns (const GstRowSchema *schema)
{
  g_autofree char *names = gst_row_db_list_names (schema, gst_row_db_quote_standard_name);

  return g_strdup_printf (" AS q (%s)", names);
}

static char *
name_type (const GstRowColumn *column)
{
  static const char *const names[] = {
    [GST_ROW_COLUMN_TYPE_UNTYPED] = "text",
    [GST_ROW_COLUMN_TYPE_TEXT] = "text",
    [GST_ROW_COLUMN_TYPE_BOOLEAN] = "boolean",
    [GST_ROW_COLUMN_TYPE_INTEGER] = "bigint",
    [GST_ROW_COLUMN_TYPE_FLOAT] = "double precision",
    [GST_ROW_COLUMN_TYPE_DECIMAL] = "numeric",
    [GST_ROW_COLUMN_TYPE_DATE] = "date",
    [GST_ROW_COLUMN_TYPE_TIMESTAMP] = "timestamp",
    [GST_ROW_COLUMN_TYPE_TIMESTAMP_TZ] = "timestamptz",
    [GST_ROW_COLUMN_TYPE_BINARY] = "bytea",
    [GST_ROW_COLUMN_TYPE_JSON] = "json",
  };
  const char *native = gst_row_db_get_native_type (column, GST_ROW_POSTGRESQL_PREFIX);
  char *decimal = NULL;

  if (native != NULL && !g_str_has_prefix (native, "record"))
    return g_strdup (native);
  if (gst_row_column_has_nanoseconds (column))
    return g_strdup ("text");
  if (column->type == GST_ROW_COLUMN_TYPE_DECIMAL)
    decimal = gst_row_db_name_decimal (column);
  return decimal != NULL ? decimal : g_strdup (names[column->type]);
}

/* A cast to text is not always what COPY sends: it trims char(n) and adds a mask to inet.
 * concat() is, but takes null for nothing. */
static char *
spell (const char *value, const GstRowColumn *column)
{
  const char *native = gst_row_db_get_native_type (column, GST_ROW_POSTGRESQL_PREFIX);

  if (column->type != GST_ROW_COLUMN_TYPE_TEXT ||
      (native != NULL &&
          g_regex_match_simple ("^(text|character varying)", native, 0, 0)))
    return g_strdup_printf ("CAST(%s AS text)", value);
  return g_strdup_printf (
      "CASE WHEN num_nulls(%s) = 0 THEN concat(%s) END", value, value);
}

static char *
select_as_it_is (const char *value, const GstRowColumn *column)
{
  return g_strdup (value);
}

/* A user's type, which has no native one, may also be a text that holds JSON. The empty
 * path takes the quotes off that. */
static char *
spell_json (const char *value, const GstRowColumn *column)
{
  return column->native_type == NULL || g_str_has_suffix (column->native_type, "]")
      ? g_strdup_printf ("to_json(%s) #>> '{}'", value)
      : NULL;
}

static gboolean
is_utf8 (const GstRowDb *db)
{
  return ((const GstRowPostgresql *) db)->is_utf8;
}

static char *
trim (const GstRowDb *db, const char *text, const char *spaces)
{
  if (!is_utf8 (db))
    return gst_row_postgresql_trim_in_hex (text, spaces);
  return g_strdup_printf ("btrim(%s COLLATE \"C\", '%s')", text, spaces);
}

static char *
fold_utf8 (const char *text)
{
  g_autofree char *plain = g_strdup_printf ("(%s COLLATE \"C\")", text);
  g_autofree char *folded = gst_row_db_fold_standard (plain);

  return g_strdup_printf (
      "CASE WHEN octet_length(%s) = length(%s) THEN lower(%s) ELSE %s END", plain, plain,
      plain, folded);
}

static char *
fold (const GstRowDb *db, const char *text)
{
  return is_utf8 (db) ? fold_utf8 (text) : gst_row_postgresql_fold_in_hex (text);
}

static char *
as_bytes (const GstRowDb *db, const char *text)
{
  if (!is_utf8 (db))
    return g_strdup_printf ("convert_to(%s, 'UTF8')", text);
  return g_strdup_printf ("(%s COLLATE \"C\")", text);
}

/* The cast itself fails on what does not match, and quotes it. */
static char *
parse (const char *text, GstRowKeyType type)
{
  static const struct {
    const char *pattern, *type;
  } forms[] = {
    [GST_ROW_KEY_TYPE_NUMBER] = { NUMBER, "numeric" },
    [GST_ROW_KEY_TYPE_DATE] = { GST_ROW_DB_DATE, "date" },
    [GST_ROW_KEY_TYPE_TIMESTAMP] = { GST_ROW_DB_TIMESTAMP, "timestamptz" },
  };

  return g_strdup_printf ("CAST(CASE WHEN %s ~ '%s' THEN %s "
                          "ELSE '" GST_ROW_DB_BAD_KEY "' || '<' || %s || '>' END AS %s)",
      text, forms[type].pattern, text, text, forms[type].type);
}

const GstRowDbDialect gst_row_postgresql_dialect = {
  .quote_name = gst_row_db_quote_standard_name,
  .quote_text = quote_text,
  .find_table = find_table,
  .name_columns = name_columns,
  .name_type = name_type,
  .spell = spell,
  .select = select_as_it_is,
  .spell_json = spell_json,
  .trim = trim,
  .fold = fold,
  .as_bytes = as_bytes,
  .convert = gst_row_db_convert_standard,
  .parse = parse,
  .order = gst_row_db_order_standard,
};
