/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finding a ClickHouse type that holds a column's values: each is cast to the type and
 * back to text, and compared with what it was. */
#include "db/clickhouse/clickhouse.h"

typedef struct {
  GstRowClickhouse *db;
  const char *table;
  char name[16];
  GstRowColumnType type;
  gboolean has_nulls;
  gboolean has_values;
  const char *sample; /* one of the values */
} Staged;

/* @text without what the server may write in another way. */
static char *
normalize (const char *text, GstRowColumnType type)
{
#define WITHOUT_LAST_ZEROS(sql) \
  "replaceRegexpOne(replaceRegexpOne(" sql ", '([.][0-9]*?)0+$', '\\\\1'), '[.]$', '')"
  switch (type) {
    case GST_ROW_COLUMN_TYPE_INTEGER:
    case GST_ROW_COLUMN_TYPE_DECIMAL:
      return g_strdup_printf (
          WITHOUT_LAST_ZEROS ("replaceRegexpOne(%s, '^[+]?(-?)0*([0-9])', '\\\\1\\\\2')"),
          text);
    case GST_ROW_COLUMN_TYPE_TIMESTAMP:
    case GST_ROW_COLUMN_TYPE_TIMESTAMP_TZ:
      return g_strdup_printf (
          WITHOUT_LAST_ZEROS (
              "replaceRegexpOne(replaceOne(%s, 'T', ' '), '(Z|[+]00(:?00)?)$', '')"),
          text);
    default:
      return g_strdup (text);
  }
}

/* A cast is tried on the nulls too, so they borrow a value. */
static char *
write_text (const Staged *staged)
{
  g_autofree char *sample = gst_row_clickhouse_dialect.quote_text (staged->sample);
  g_autofree char *text = g_strdup_printf ("ifNull(%s, %s)", staged->name, sample);

  return normalize (text, staged->type);
}

static char *
write_value (const Staged *staged, const char *base)
{
  g_autofree char *text = write_text (staged);

  if (staged->type == GST_ROW_COLUMN_TYPE_FLOAT)
    return g_strdup_printf ("CAST(reinterpretAsFloat64(unhex(%s)) AS %s)", text, base);
  if (staged->type != GST_ROW_COLUMN_TYPE_TIMESTAMP_TZ)
    return g_strdup_printf ("CAST(%s AS %s)", text, base);
  return g_str_has_prefix (base, "DateTime64")
      ? g_strdup_printf ("CAST(toDateTime64(%s, 9, 'UTC') AS %s)", text, base)
      : g_strdup_printf ("toDateTime(%s, 'UTC')", text);
}

static char *
write_cast (const Staged *staged, const char *base)
{
  g_autofree char *value = NULL;

  if (g_str_equal (base, "String"))
    return g_strdup (staged->name);
  value = write_value (staged, base);
  if (!staged->has_values)
    return g_strdup (staged->has_nulls ? "NULL" : staged->name);
  return staged->has_nulls
      ? g_strdup_printf ("if(isNull(%s), NULL, %s)", staged->name, value)
      : g_steal_pointer (&value);
}

/* A float is staged as the bits of a Float64, which only a narrower type changes. */
static char *
write_misfit_query (const Staged *staged, const char *base)
{
  g_autofree char *text = write_text (staged), *value = write_value (staged, base);
  g_autofree char *spelled = NULL, *back = NULL, *wide = NULL;

  if (staged->type == GST_ROW_COLUMN_TYPE_FLOAT) {
    wide = write_value (staged, "Float64");
    return g_strdup_printf (
        "SELECT toString(%s) FROM %s WHERE toString(%s) != toString(%s) AND %s != %s LIMIT 1",
        wide, staged->table, value, wide, value, wide);
  }
  spelled =
      gst_row_clickhouse_dialect.spell (value, &(GstRowColumn){ .type = staged->type });
  back = normalize (spelled, staged->type);
  return g_strdup_printf ("SELECT %s FROM %s WHERE isNotNull(%s) AND %s != %s LIMIT 1",
      staged->name, staged->table, staged->name, back, text);
}

/* Sets *@misfit if a value does not survive as @base. A statement that fails means that
 * the server could not read a value, or does not have the type. */
static gboolean
find_misfit (const Staged *staged, const char *base, char **misfit,
    GCancellable *cancellable, GError **error)
{
  g_autofree char *sql = write_misfit_query (staged, base);
  g_autoptr (GError) failure = NULL;
  g_autoptr (GPtrArray) rows = NULL;

  if (!staged->has_values || g_str_equal (base, "Float64") ||
      g_str_equal (base, "String"))
    return TRUE;

  rows = gst_row_clickhouse_fetch (staged->db, sql, cancellable, &failure);
  if (rows != NULL && rows->len > 0)
    *misfit = gst_row_quote (*(GStrv) rows->pdata[0], -1);
  if (rows != NULL)
    return TRUE;
  if (failure->domain != GST_ROW_ERROR || staged->db->outcome != CURLE_OK ||
      gst_row_error_get_parts (failure)->values->len == 0) {
    g_propagate_error (error, g_steal_pointer (&failure));
    return FALSE;
  }
  *misfit = g_strdup_printf ("every value (%s)",
      (const char *) gst_row_error_get_parts (failure)->values->pdata[0]);
  return TRUE;
}

gboolean
gst_row_clickhouse_can_be_null (const char *base)
{
  return !g_regex_match_simple (
      "^(Array|Tuple|Map|Nested|Variant|Dynamic|JSON|Object|(Simple)?AggregateFunction|"
      "(Multi)?(Point|LineString|Polygon)|Ring|Geometry)\\b",
      base, 0, 0);
}

/* What to try after @base. Old servers have only the last resort. */
static const char *
widen (const char *base)
{
  static const char *const wider[][2] = { { "Date", "Date32" },
    { "DateTime", "DateTime64(6)" }, { "DateTime('UTC')", "DateTime64(6, 'UTC')" } };

  for (guint i = 0; i < G_N_ELEMENTS (wider); i++)
    if (g_str_equal (base, wider[i][0]))
      return wider[i][1];
  return "String";
}

gboolean
gst_row_clickhouse_needs_comment (const GstRowColumn *column, const char *base)
{
  return column->type == GST_ROW_COLUMN_TYPE_TIMESTAMP ||
      (column->type > GST_ROW_COLUMN_TYPE_TEXT && g_str_equal (base, "String"));
}

static char *
define (const GstRowColumn *column, const char *base)
{
  g_autofree char *name = gst_row_clickhouse_dialect.quote_name (column->name);
  GString *sql = g_string_new (name);

  g_string_append_printf (
      sql, gst_row_clickhouse_can_be_null (base) ? " Nullable(%s)" : " %s", base);
  if (gst_row_clickhouse_needs_comment (column, base))
    g_string_append_printf (sql, " COMMENT '" GST_ROW_CLICKHOUSE_COMMENT "%s'",
        gst_row_clickhouse_comments[column->type]);
  return g_string_free (sql, FALSE);
}

static gboolean
choose_type (GstRowClickhouseFit *fit, const Staged *staged, const GstRowColumn *column,
    gboolean is_new, GCancellable *cancellable, GError **error)
{
  g_autofree char *first = gst_row_clickhouse_dialect.name_type (column);
  const char *base = first;

  for (;; base = widen (base)) {
    if (staged->has_nulls &&
        (!gst_row_clickhouse_can_be_null (base) ||
            (!is_new && !strstr (column->native_type, "Nullable("))))
      fit->misfit = g_strdup ("null");
    else if (!find_misfit (staged, base, &fit->misfit, cancellable, error))
      return FALSE;
    if (fit->misfit == NULL || !is_new)
      break;
    g_clear_pointer (&fit->misfit, g_free);
  }
  fit->cast = write_cast (staged, base);
  fit->definition = define (column, base);
  return TRUE;
}

gboolean
gst_row_clickhouse_fit (GstRowClickhouseFit *fit, GstRowClickhouse *db, const char *texts,
    guint index, const GstRowColumn *column, gboolean is_new, GCancellable *cancellable,
    GError **error)
{
  g_autofree char *sql =
      g_strdup_printf ("SELECT countIf(isNull(c%u)) > 0, countIf(isNotNull(c%u)) > 0, "
                       "substring(ifNull(any(c%u), ''), 1, 4096) FROM %s",
          index, index, index, texts);
  g_autoptr (GPtrArray) rows = gst_row_clickhouse_fetch (db, sql, cancellable, error);
  Staged staged = { db, texts, .type = column->type, .sample = "" };

  if (rows == NULL)
    return FALSE;
  g_snprintf (staged.name, sizeof staged.name, "c%u", index);
  if (rows->len > 0 && g_strv_length (rows->pdata[0]) == 3) {
    GStrv cells = rows->pdata[0];

    staged.has_nulls = *cells[0] == '1';
    staged.has_values = *cells[1] == '1';
    staged.sample = cells[2];
  }
  return choose_type (fit, &staged, column, is_new, cancellable, error);
}

void
gst_row_clickhouse_fit_clear (GstRowClickhouseFit *fit)
{
  g_free (fit->cast);
  g_free (fit->definition);
  g_free (fit->misfit);
}
