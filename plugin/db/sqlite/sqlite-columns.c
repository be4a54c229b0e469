/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The types of columns. A declared type promises little, so a survey finds the storage
 * classes that a column's cells have. */
#include "base/database-uri.h"
#include "db/sqlite/sqlite.h"

/* A function may have 127 arguments. */
#define SURVEY_WIDTH 100

#define MAX_EXACT_INTEGER (G_GINT64_CONSTANT (1) << 53)

/* A declared type that can be written again as it is. */
#define PLAIN_TYPE "^[A-Za-z][A-Za-z0-9]*( ?\\([0-9]+(, ?[0-9]+)?\\))?\\z"

enum {
  INTEGERS = 1 << SQLITE_INTEGER,
  REALS = 1 << SQLITE_FLOAT,
  TEXTS = 1 << SQLITE_TEXT,
  BLOBS = 1 << SQLITE_BLOB,
  NULLS = 1 << SQLITE_NULL,
  LONG_INTEGERS = 1 << 0, /* which a real may not hold */
};

static const char *const affinity_names[] = {
  [GST_ROW_AFFINITY_NONE] = "",
  [GST_ROW_AFFINITY_TEXT] = "TEXT",
  [GST_ROW_AFFINITY_INTEGER] = "INTEGER",
  [GST_ROW_AFFINITY_REAL] = "REAL",
  [GST_ROW_AFFINITY_NUMERIC] = "NUMERIC",
};

static gboolean
has_part (const char *declared, const char *pattern)
{
  return sqlite3_strlike (pattern, declared, 0) == 0;
}

/* "Determination of column affinity", in SQLite's manual. */
static GstRowAffinity
find_affinity (const char *declared)
{
  if (has_part (declared, "%INT%"))
    return GST_ROW_AFFINITY_INTEGER;
  if (has_part (declared, "%CHAR%") || has_part (declared, "%CLOB%") ||
      has_part (declared, "%TEXT%"))
    return GST_ROW_AFFINITY_TEXT;
  if (*declared == '\0' || has_part (declared, "%BLOB%"))
    return GST_ROW_AFFINITY_NONE;
  return has_part (declared, "%REAL%") || has_part (declared, "%FLOA%") ||
          has_part (declared, "%DOUB%")
      ? GST_ROW_AFFINITY_REAL
      : GST_ROW_AFFINITY_NUMERIC;
}

/* Only text keeps every decimal. */
static const char *
get_declared_type (const GstRowColumn *column)
{
  const char *native = gst_row_db_get_native_type (column, GST_ROW_SQLITE_PREFIX);

  if (native != NULL)
    return native;
  switch (column->type) {
    case GST_ROW_COLUMN_TYPE_BOOLEAN:
      return "BOOLEAN";
    case GST_ROW_COLUMN_TYPE_INTEGER:
      return "INTEGER";
    case GST_ROW_COLUMN_TYPE_FLOAT:
      return "REAL";
    case GST_ROW_COLUMN_TYPE_BINARY:
      return "BLOB";
    default:
      return "TEXT";
  }
}

char *
gst_row_sqlite_name_type (const GstRowColumn *column)
{
  return g_strdup (get_declared_type (column));
}

GstRowAffinity
gst_row_sqlite_get_affinity (const GstRowColumn *column)
{
  return find_affinity (get_declared_type (column));
}

static GstRowColumnType
find_expected_type (const char *declared)
{
  switch (find_affinity (declared)) {
    case GST_ROW_AFFINITY_NONE:
      return *declared != '\0' ? GST_ROW_COLUMN_TYPE_BINARY : GST_ROW_COLUMN_TYPE_UNTYPED;
    case GST_ROW_AFFINITY_TEXT:
      return GST_ROW_COLUMN_TYPE_TEXT;
    case GST_ROW_AFFINITY_INTEGER:
      return GST_ROW_COLUMN_TYPE_INTEGER;
    case GST_ROW_AFFINITY_REAL:
      return GST_ROW_COLUMN_TYPE_FLOAT;
    default:
      if (has_part (declared, "BOOL%"))
        return GST_ROW_COLUMN_TYPE_BOOLEAN;
      if (has_part (declared, "DATE%") || has_part (declared, "TIME%"))
        return GST_ROW_COLUMN_TYPE_TIMESTAMP;
      return has_part (declared, "NUM%") || has_part (declared, "DEC%")
          ? GST_ROW_COLUMN_TYPE_FLOAT
          : GST_ROW_COLUMN_TYPE_TEXT;
  }
}

/* For a column without values: the type that it would most likely be read with. */
static GstRowColumnType
find_likely_type (const char *declared)
{
  const GstRowColumnType type = find_expected_type (declared);

  if (type == GST_ROW_COLUMN_TYPE_BOOLEAN)
    return GST_ROW_COLUMN_TYPE_INTEGER;
  return type == GST_ROW_COLUMN_TYPE_TIMESTAMP ? GST_ROW_COLUMN_TYPE_TEXT : type;
}

static GstRowColumnType
find_shared_type (guint classes)
{
  switch (classes) {
    case INTEGERS:
    case INTEGERS | LONG_INTEGERS:
      return GST_ROW_COLUMN_TYPE_INTEGER;
    case REALS:
    case REALS | INTEGERS:
      return GST_ROW_COLUMN_TYPE_FLOAT;
    case TEXTS:
      return GST_ROW_COLUMN_TYPE_TEXT;
    case BLOBS:
      return GST_ROW_COLUMN_TYPE_BINARY;
    default:
      return GST_ROW_COLUMN_TYPE_UNTYPED;
  }
}

/* The aggregate rowjoin_survey() gives a blob, with a byte for each argument. */
static void
survey_row (sqlite3_context *context, int count, sqlite3_value **values)
{
  guint8 *classes = sqlite3_aggregate_context (context, SURVEY_WIDTH);

  for (int i = 0; classes != NULL && i < MIN (count, SURVEY_WIDTH); i++) {
    const int class = sqlite3_value_type (values[i]);
    const gint64 integer = class == SQLITE_INTEGER ? sqlite3_value_int64 (values[i]) : 0;

    classes[i] |= 1 << class |
        (integer > MAX_EXACT_INTEGER || integer < -MAX_EXACT_INTEGER ? LONG_INTEGERS : 0);
  }
}

static void
end_survey (sqlite3_context *context)
{
  sqlite3_result_blob (context, sqlite3_aggregate_context (context, SURVEY_WIDTH),
      SURVEY_WIDTH, SQLITE_TRANSIENT);
}

typedef struct {
  const char *declared;
  gboolean is_surveyed;
  guint classes;
} Column;

static char *
write_survey (const char *from, const Column *columns, guint count)
{
  GString *sql = g_string_new ("WITH rowjoin_rows (c0");
  guint n_surveyed = 0;

  for (guint i = 1; i < count; i++)
    g_string_append_printf (sql, ", c%u", i);
  g_string_append_printf (sql, ") AS (SELECT * FROM %s) SELECT count(*", from);
  for (guint i = 0; i < count; i++)
    if (columns[i].is_surveyed)
      g_string_append_printf (sql, "%sc%u",
          n_surveyed++ % SURVEY_WIDTH == 0 ? "), rowjoin_survey(" : ", ", i);
  return g_string_free (g_string_append (sql, ") FROM rowjoin_rows"), n_surveyed == 0);
}

/* Fills in the classes. */
static gboolean
survey (GstRowSqlite *self, const char *from, Column *columns, guint count,
    GCancellable *cancellable, GError **error)
{
  g_autofree char *sql = write_survey (from, columns, count);
  g_autoptr (sqlite3_stmt) result = NULL;

  if (sql == NULL)
    return TRUE;
  sqlite3_create_function (gst_row_sqlite_use (self, cancellable), "rowjoin_survey", -1,
      SQLITE_UTF8 | SQLITE_DIRECTONLY, NULL, NULL, survey_row, end_survey);
  if ((result = gst_row_sqlite_prepare (self, sql, cancellable, error)) == NULL)
    return FALSE;
  if (sqlite3_step (result) != SQLITE_ROW)
    return gst_row_sqlite_fail (self, error);

  for (int i = 0, at = 0; i < (int) count; i++) {
    const guint8 *classes;

    if (!columns[i].is_surveyed)
      continue;
    classes = sqlite3_column_blob (result, 1 + at / SURVEY_WIDTH);
    columns[i].classes = classes != NULL ? classes[at % SURVEY_WIDTH] & ~NULLS : 0;
    at++;
  }
  return TRUE;
}

/* The type to declare for a copy of @column, which has to change none of its cells. The
 * declared type of a view's or a query's column need not have been applied to them. */
static const char *
choose_declared_type (const Column *column, GstRowColumnType type, gboolean is_stored)
{
  if (!is_stored && column->classes != 0)
    return type == GST_ROW_COLUMN_TYPE_UNTYPED || column->classes == (INTEGERS | REALS)
        ? ""
        : get_declared_type (&(GstRowColumn){ .type = type });
  return g_regex_match_simple (PLAIN_TYPE, column->declared, G_REGEX_RAW, 0)
      ? column->declared
      : affinity_names[find_affinity (column->declared)];
}

GstRowSchema *
gst_row_sqlite_describe (GstRowSqlite *self, const GstRowDbSource *source,
    const char *from, sqlite3_stmt *statement, gboolean is_for_reading,
    GCancellable *cancellable, GError **error)
{
  const guint count = sqlite3_column_count (statement);
  g_autoptr (GstRowSchema) schema = gst_row_schema_new (FALSE);
  g_autofree Column *columns = g_new0 (Column, count);
  g_autofree char *strictness = source->table == NULL
      ? g_strdup ("")
      : gst_row_sqlite_ask_about (self, source->table,
            "SELECT strict FROM pragma_table_list(?1) WHERE type = 'table'", cancellable,
            error);
  gboolean is_stored, is_strict;

  if (strictness == NULL)
    return NULL;
  is_stored = *strictness != '\0';
  is_strict = *strictness == '1';
  for (guint i = 0; i < count; i++) {
    const char *declared = sqlite3_column_decltype (statement, (int) i);
    GstRowAffinity affinity;

    if (declared == NULL || (is_strict && has_part (declared, "ANY")))
      declared = "";
    affinity = find_affinity (declared);
    columns[i].declared = declared;
    columns[i].is_surveyed = !source->needs_no_types &&
        (*declared == '\0' ||
            (is_for_reading && !is_strict &&
                (!is_stored || affinity != GST_ROW_AFFINITY_TEXT)));
  }
  if (!survey (self, from, columns, count, cancellable, error))
    return NULL;

  for (guint i = 0; i < count; i++) {
    const Column *column = &columns[i];
    const GstRowColumnType type = column->classes != 0
        ? find_shared_type (column->classes)
        : (is_for_reading ? find_likely_type : find_expected_type) (column->declared);
    g_autofree char *name =
        g_utf8_make_valid (sqlite3_column_name (statement, (int) i), -1);
    g_autofree char *native = g_strconcat (
        GST_ROW_SQLITE_PREFIX, choose_declared_type (column, type, is_stored), NULL);

    if (!gst_row_schema_add (schema, (GstRowColumn){ name, type, native }, error))
      return NULL;
  }
  return g_steal_pointer (&schema);
}
