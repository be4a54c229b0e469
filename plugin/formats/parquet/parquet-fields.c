/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/parquet/parquet-fields.h"

#include <string.h>

#include "formats/parquet/parquet-footer.h"
#include "io/duckdb-types.h"
#include "row/native-type.h"

#define MAX_DEPTH 128

/* Types that DuckDB is left to spell, and those that hold other values. */
#define CAST_TYPES "^(INTERVAL|GEOMETRY(\\(.*\\))?|VARIANT)$"
#define NESTED_TYPES "^(STRUCT|MAP|VARIANT)|]$"

/* The cells of an element of the file's schema, which lists a tree from the root down. */
enum {
  NAME,
  N_CHILDREN,
  PHYSICAL_TYPE,
  PRECISION,
  LOGICAL_TYPE
};

static const char *
get_cell (const GstRowParquetFields *self, guint element, guint cell)
{
  return element < self->elements->len ? ((GStrv) self->elements->pdata[element])[cell]
                                       : "";
}

static guint64
get_number (const GstRowParquetFields *self, guint element, guint cell)
{
  return g_ascii_strtoull (get_cell (self, element, cell), NULL, 10);
}

static gboolean
label_has (const GstRowParquetFields *self, guint element, const char *text)
{
  return strstr (get_cell (self, element, LOGICAL_TYPE), text) != NULL;
}

#define HAS_NANOSECONDS "NanoSeconds"
#define HAS_ZONE "isAdjustedToUTC=1"
#define IS_TIME "TimeType"

static gboolean
locate (const GstRowParquetFields *self, guint top, GError **error)
{
  gst_row_error_name_column (error, get_cell (self, top, NAME));
  return gst_row_error_prepend (error, "{input:%s}, ", self->input);
}

/* The file's own schema */

static gboolean
inspect_leaf (GstRowParquetFields *self, guint element, GError **error)
{
  if (label_has (self, element, HAS_NANOSECONDS)) {
    g_array_set_size (self->new_labels, self->new_labels->len + 1);
    self->needs_new_labels |=
        label_has (self, element, HAS_ZONE) || label_has (self, element, IS_TIME);
  }
  return get_number (self, element, PRECISION) <= GST_ROW_MAX_NATIVE_DIGITS ||
      gst_row_fail (error, FORMAT,
          "its decimals have %s digits, and at most %d can be read.\n"
          "Export the column as text, or with fewer digits.",
          get_cell (self, element, PRECISION), GST_ROW_MAX_NATIVE_DIGITS);
}

/* Moves *@at past the element and all below it. */
static gboolean
inspect_element (GstRowParquetFields *self, guint *at, guint depth, GError **error)
{
  guint64 n_children = get_number (self, (*at)++, N_CHILDREN);
  g_autoptr (GHashTable) names = NULL;

  if (n_children == 0)
    return inspect_leaf (self, *at - 1, error);
  if (depth > MAX_DEPTH)
    return gst_row_fail (error, FORMAT, "it is nested more than %d deep.", MAX_DEPTH);
  names = g_hash_table_new_full (gst_row_schema_hash_name, g_str_equal, g_free, NULL);
  for (; n_children > 0 && *at < self->elements->len; n_children--) {
    const char *name = get_cell (self, *at, NAME);

    if (!g_hash_table_add (names, g_ascii_strdown (name, -1))) {
      g_autofree char *quoted = gst_row_quote (name, -1);

      return gst_row_fail (error, FORMAT,
          "its field %s differs from another in letter case at most.\n"
          "Rename it, or export the column as JSON text.",
          quoted);
    }
    if (!inspect_element (self, at, depth + 1, error))
      return FALSE;
  }
  return TRUE;
}

static void
warn_of_int96 (const GstRowParquetFields *self, const GstRowWarnings *warnings)
{
  for (guint i = 0; i < self->elements->len; i++) {
    if (g_str_equal (get_cell (self, i, PHYSICAL_TYPE), "INT96")) {
      g_autofree char *name = gst_row_quote (get_cell (self, i, NAME), -1);

      gst_row_warn (warnings,
          "{input:%s}: %s has the old timestamp type INT96, which is read to the microsecond.\n"
          "If it has nanoseconds, export it as INT64.",
          self->input, name);
      return;
    }
  }
}

gboolean
gst_row_parquet_fields_inspect (GstRowParquetFields *self, GstRowParquetSession *session,
    int fd, const char *input, const GstRowWarnings *warnings, GError **error)
{
  g_autofree char *path = gst_row_parquet_quote_path (fd);
  g_autofree char *list = g_strdup_printf (
      "SELECT name, num_children::VARCHAR, type, precision::VARCHAR, logical_type "
      "FROM parquet_schema(%s)",
      path);
  g_autofree char *count = g_strdup_printf (
      "SELECT max(num_rows)::VARCHAR FROM parquet_file_metadata(%s)", path);
  g_autoptr (GPtrArray) counts = NULL;

  self->input = input;
  self->new_labels = g_array_new (FALSE, TRUE, sizeof (gboolean));
  self->tops = g_array_new (FALSE, FALSE, sizeof (guint));
  if ((self->elements = gst_row_parquet_session_list (session, list, error)) == NULL ||
      (counts = gst_row_parquet_session_list (session, count, error)) == NULL)
    return FALSE;
  self->n_rows = g_ascii_strtoull (*(GStrv) counts->pdata[0], NULL, 10);

  for (guint at = 1; at < self->elements->len;) {
    guint top = at;

    g_array_append_val (self->tops, top);
    if (!inspect_element (self, &at, 1, error))
      return locate (self, top, error);
  }
  warn_of_int96 (self, warnings);
  return TRUE;
}

/* What DuckDB gives */

static void
free_field (gpointer data)
{
  GstRowParquetField *field = data;

  g_free (field->name);
  g_ptr_array_unref (field->children);
  g_free (field);
}

static gboolean
describe_leaf (
    const GstRowParquetFields *self, GstRowParquetField *field, guint *at, GError **error)
{
  guint element;

  while (get_number (self, *at, N_CHILDREN) > 0)
    ++*at;
  element = (*at)++;
  field->is_json = label_has (self, element, "JsonType");
  field->is_time = label_has (self, element, IS_TIME);
  field->has_zone = field->type == DUCK_TYPE_TIMESTAMP_TZ ||
      field->type == DUCK_TYPE_TIME_TZ ||
      (field->type == DUCK_TYPE_TIMESTAMP_NS && label_has (self, element, HAS_ZONE));
  switch (field->type) {
    case DUCK_TYPE_BOOLEAN ... DUCK_TYPE_TIME:
    case DUCK_TYPE_VARCHAR ... DUCK_TYPE_DECIMAL:
    case DUCK_TYPE_TIMESTAMP_NS:
    case DUCK_TYPE_UUID:
    case DUCK_TYPE_TIME_TZ:
    case DUCK_TYPE_TIMESTAMP_TZ:
    case DUCK_TYPE_NULL:
      return TRUE;
    default:
      return gst_row_fail (error, FORMAT,
          "it holds values of a type that cannot be read.\n"
          "Export the column as text.");
  }
}

/* Takes @type. Its leaves are the schema's, from the element *@at on. */
static gboolean
add_field (const GstRowParquetFields *self, const GstRowDuckdbLibrary *duck,
    GPtrArray *fields, DuckType *type, const char *name, guint *at, GError **error)
{
  GstRowParquetField *field = g_new0 (GstRowParquetField, 1);
  gboolean is_ok = TRUE;

  g_ptr_array_add (fields, field);
  field->name = g_strdup (name);
  field->type = field->storage = duck->get_type_id (type);
  field->children = g_ptr_array_new_with_free_func (free_field);
  if (field->type == DUCK_TYPE_DECIMAL) {
    field->storage = duck->decimal_internal_type (type);
    field->scale = duck->decimal_scale (type);
  }

  if (field->type == DUCK_TYPE_LIST || field->type == DUCK_TYPE_MAP) {
    is_ok = add_field (
        self, duck, field->children, duck->list_type_child_type (type), NULL, at, error);
  } else if (field->type == DUCK_TYPE_STRUCT) {
    for (guint i = 0; is_ok && i < duck->struct_type_child_count (type); i++) {
      char *child = duck->struct_type_child_name (type, i);

      is_ok = add_field (self, duck, field->children,
          duck->struct_type_child_type (type, i), child, at, error);
      duck->free (child);
    }
  } else {
    is_ok = describe_leaf (self, field, at, error);
  }
  duck->destroy_logical_type (&type);
  return is_ok;
}

static gboolean
add_column (GstRowParquetFields *self, const char *name, const char *type,
    GstRowParquetField *field, GError **error)
{
  const char *flat = g_regex_match_simple (NESTED_TYPES, type, 0, 0) ? "JSON" : type;
  g_autofree char *native = g_strconcat (GST_ROW_DUCKDB_PREFIX, flat, NULL);
  GstRowColumn column = { name, gst_row_duckdb_find_type (flat), .native_type = native };

  field->is_json = column.type == GST_ROW_COLUMN_TYPE_JSON;
  if (field->type == DUCK_TYPE_TIMESTAMP_NS && field->is_time)
    column = (GstRowColumn){ name, GST_ROW_COLUMN_TYPE_TEXT };
  else if (field->type == DUCK_TYPE_TIMESTAMP_NS && field->has_zone)
    column = (GstRowColumn){ name, GST_ROW_COLUMN_TYPE_TIMESTAMP_TZ,
      .native_type = GST_ROW_PARQUET_ZONED_NANOSECONDS };
  return gst_row_schema_add (self->schema, column, error);
}

static char *
write_query (const GPtrArray *described, const char *path)
{
  GString *sql = g_string_new ("SELECT ");

  for (guint i = 0; i < described->len; i++) {
    const char *type = ((GStrv) described->pdata[i])[1];

    g_string_append_printf (sql, "%s#%u", i > 0 ? ", " : "", i + 1);
    if (g_regex_match_simple (CAST_TYPES, type, 0, 0))
      g_string_append (sql, g_str_equal (type, "VARIANT") ? "::JSON" : "::VARCHAR");
  }
  g_string_append_printf (sql, " FROM read_parquet(%s)", path);
  return g_string_free (sql, FALSE);
}

gboolean
gst_row_parquet_fields_select (GstRowParquetFields *self, GstRowParquetSession *session,
    int fd, GStrv names, GError **error)
{
  g_autofree char *path = gst_row_parquet_quote_path (fd);
  g_autofree char *describe = g_strdup_printf ("DESCRIBE FROM read_parquet(%s)", path);
  g_autoptr (GPtrArray) described =
      gst_row_parquet_session_list (session, describe, error);
  g_autofree char *query = NULL;

  if (described == NULL)
    return FALSE;
  if (described->len != self->tops->len)
    return gst_row_fail (error, FORMAT,
        "{input:%s} is damaged: its list of columns does not add up.", self->input);
  if (names != NULL && g_strv_length (names) != described->len)
    return gst_row_fail (error, SETTINGS,
        "{columns} has %u names, and {input:%s} has %u columns.\n"
        "Name them all, or pick some with {select}.",
        g_strv_length (names), self->input, described->len);
  query = write_query (described, path);
  if (!gst_row_parquet_session_run (session, query, error))
    return FALSE;

  self->schema = gst_row_schema_new (FALSE);
  self->fields = g_ptr_array_new_with_free_func (free_field);
  for (guint i = 0; i < described->len; i++) {
    guint top = g_array_index (self->tops, guint, i), at = top;

    if (!add_field (self, session->duck, self->fields,
            session->duck->column_logical_type (&session->result, i), NULL, &at, error) ||
        !add_column (self, names != NULL ? names[i] : get_cell (self, top, NAME),
            ((GStrv) described->pdata[i])[1], self->fields->pdata[i], error))
      return locate (self, top, error);
  }
  return TRUE;
}

void
gst_row_parquet_fields_clear (GstRowParquetFields *self)
{
  g_clear_pointer (&self->schema, gst_row_schema_unref);
  g_clear_pointer (&self->fields, g_ptr_array_unref);
  g_clear_pointer (&self->new_labels, g_array_unref);
  g_clear_pointer (&self->elements, g_ptr_array_unref);
  g_clear_pointer (&self->tops, g_array_unref);
}
