/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The steps of row/key-format.c in SQL. A server's own ideas of white space and letter
 * case depend on its locale and version, so it is handed the characters instead. */
#include "db/backend.h"

#define LAST_SPACE 0x3000
#define LAST_CASED_LETTER 0x1ffff

static char *
list_spaces (void)
{
  GString *spaces = g_string_new (NULL);

  for (gunichar character = 1; character <= LAST_SPACE; character++) {
    char bytes[GST_ROW_PADDING] = { 0 };
    GstRowCell cell = { bytes, g_unichar_to_utf8 (character, bytes),
      GST_ROW_SPELLING_TEXT };

    if (gst_row_cell_trim (cell).size == 0)
      g_string_append (spaces, bytes);
  }
  return g_string_free (spaces, FALSE);
}

static gpointer
list_foldings (gpointer data)
{
  g_autoptr (GStrvBuilder) from = g_strv_builder_new (), to = g_strv_builder_new ();
  GstRowDbFoldings *foldings = data;

  for (gunichar character = 1; character <= LAST_CASED_LETTER; character++) {
    g_autofree char *folded = NULL;
    char bytes[8] = { 0 };

    if (!g_unichar_validate (character))
      continue;
    folded = g_utf8_casefold (bytes, g_unichar_to_utf8 (character, bytes));
    if (!g_str_equal (bytes, folded)) {
      g_strv_builder_add (from, bytes);
      g_strv_builder_add (to, folded);
    }
  }
  *foldings = (GstRowDbFoldings){ g_strv_builder_end (from), g_strv_builder_end (to) };
  return foldings;
}

const GstRowDbFoldings *
gst_row_db_get_foldings (void)
{
  static GOnce once = G_ONCE_INIT;
  static GstRowDbFoldings foldings;

  return g_once (&once, list_foldings, &foldings);
}

char *
gst_row_db_fold_standard (const char *text)
{
  const GstRowDbFoldings *foldings = gst_row_db_get_foldings ();
  g_autoptr (GString) from = g_string_new (NULL), to = g_string_new (NULL);
  g_autoptr (GString) calls = g_string_new (NULL), arguments = g_string_new (NULL);

  for (guint i = 0; foldings->from[i] != NULL; i++) {
    if (g_utf8_strlen (foldings->to[i], -1) == 1) {
      g_string_append (from, foldings->from[i]);
      g_string_append (to, foldings->to[i]);
    } else {
      g_string_append (calls, "replace(");
      g_string_append_printf (
          arguments, ", '%s', '%s')", foldings->from[i], foldings->to[i]);
    }
  }
  return g_strdup_printf ("%stranslate(%s, '%s', '%s')%s", calls->str, text, from->str,
      to->str, arguments->str);
}

char *
gst_row_db_convert_standard (
    const char *value, const GstRowColumn *column, GstRowKeyType type)
{
  switch (column->type) {
    case GST_ROW_COLUMN_TYPE_INTEGER:
    case GST_ROW_COLUMN_TYPE_FLOAT:
    case GST_ROW_COLUMN_TYPE_DECIMAL:
      return type == GST_ROW_KEY_TYPE_NUMBER ? g_strdup (value) : NULL;
    case GST_ROW_COLUMN_TYPE_DATE:
    case GST_ROW_COLUMN_TYPE_TIMESTAMP:
    case GST_ROW_COLUMN_TYPE_TIMESTAMP_TZ:
      if (type == GST_ROW_KEY_TYPE_DATE)
        return g_strdup_printf ("CAST(%s AS date)", value);
      return type == GST_ROW_KEY_TYPE_TIMESTAMP ? g_strdup (value) : NULL;
    default:
      return NULL;
  }
}

char *
gst_row_db_order_standard (const char *key)
{
  return g_strconcat (key, " NULLS FIRST", NULL);
}

static void
replace (char **sql, char *next)
{
  g_free (*sql);
  *sql = next;
}

char *
gst_row_db_key (const GstRowDb *self, const char *value, const GstRowColumn *column,
    GstRowKeyType type, const GstRowKeyOptions *options)
{
  const GstRowDbDialect *dialect = self->klass->dialect;
  gboolean is_text = type == GST_ROW_KEY_TYPE_TEXT || type == GST_ROW_KEY_TYPE_BOOLEAN;
  g_autofree char *sql = is_text ? NULL : dialect->convert (value, column, type);

  if (sql != NULL)
    return g_steal_pointer (&sql);

  sql = dialect->spell (value, column);
  if (options->trim || !is_text) {
    g_autofree char *spaces = list_spaces ();

    replace (&sql, dialect->trim (self, sql, spaces));
  }
  if (options->empty_keys == GST_ROW_BLANK_KEYS_SKIP || !is_text ||
      gst_row_key_options_infer_missing (options, column->traits))
    replace (&sql, g_strdup_printf ("nullIf(%s, '')", sql));
  /* A point groups digits then, which is left to the client: no number has a space. */
  if (type == GST_ROW_KEY_TYPE_NUMBER &&
      options->notation.decimal_mark == GST_ROW_DECIMAL_MARK_COMMA)
    replace (&sql, g_strdup_printf ("replace(replace(%s, '.', ' '), ',', '.')", sql));
  if (!is_text)
    return dialect->parse (sql, type);

  if (options->ignore_case ||
      (type == GST_ROW_KEY_TYPE_BOOLEAN && column->type != GST_ROW_COLUMN_TYPE_BOOLEAN))
    replace (&sql, dialect->fold (self, sql));
  return dialect->as_bytes (self, sql);
}

gboolean
gst_row_db_find_cell (GstRowDb *self, const char *from, const GstRowColumn *column,
    const char *const *patterns, const char *const *exceptions, gboolean *exists,
    GCancellable *cancellable, GError **error)
{
  g_autofree char *name = gst_row_db_quote_name (self, column->name);
  g_autofree char *text = gst_row_db_spell (self, name, column);
  g_autoptr (GString) sql = g_string_new (NULL);
  g_autoptr (GPtrArray) rows = NULL;

  g_string_printf (sql, "SELECT 'row' FROM %s WHERE (1 = 0", from);
  for (; *patterns != NULL; patterns++)
    g_string_append_printf (sql, " OR coalesce(%s, '') LIKE '%s'", text, *patterns);
  g_string_append_c (sql, ')');
  for (; exceptions != NULL && *exceptions != NULL; exceptions++)
    g_string_append_printf (
        sql, " AND coalesce(%s, '') NOT LIKE '%s'", text, *exceptions);
  rows =
      gst_row_db_fetch (self, g_string_append (sql, " LIMIT 1")->str, cancellable, error);
  *exists = rows != NULL && rows->len > 0;
  return rows != NULL;
}

gboolean
gst_row_db_find_time_forms (GstRowDb *self, const char *from, const GstRowColumn *column,
    guint *forms, GCancellable *cancellable, GError **error)
{
  static const char *const dates[] = { "%-%-%", NULL };
  static const char *const zones[] = { "%:%Z%", "%:%+%", "%:%-%", NULL };
  gboolean has_zoned = column->type == GST_ROW_COLUMN_TYPE_TIMESTAMP_TZ;
  gboolean has_zoneless = !has_zoned;

  if (column->type <= GST_ROW_COLUMN_TYPE_TEXT &&
      (!gst_row_db_find_cell (
           self, from, column, zones, NULL, &has_zoned, cancellable, error) ||
          !gst_row_db_find_cell (
              self, from, column, dates, zones, &has_zoneless, cancellable, error)))
    return FALSE;
  *forms = (has_zoned ? GST_ROW_TIME_FORM_ZONED : 0) |
      (has_zoneless ? GST_ROW_TIME_FORM_ZONELESS : 0);
  return TRUE;
}

gboolean
gst_row_db_is_own_zone (GTimeZone *zone)
{
  return g_str_equal (g_time_zone_get_identifier (zone), "UTC");
}
