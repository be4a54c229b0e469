/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/parquet/parquet-key-values.h"

#include "base/error.h"
#include "formats/parquet/json-document.h"
#include "formats/parquet/parquet-arrow-schema.h"
#include "formats/parquet/parquet-geo.h"

#define MAX_KEY_VALUES 100000

#define PANDAS_KEY "pandas"
#define UNNAMED_INDEX "__index_level_0__"
#define PERIOD "period["
#define SPARK "org.apache.spark."

/* The fields of KeyValue. */
enum {
  KEY = 1,
  VALUE,
};

GHashTable *
gst_row_parquet_key_values_read (GstRowThrift *thrift, GError **error)
{
  g_autoptr (GHashTable) self =
      g_hash_table_new_full (gst_row_schema_hash_name, g_str_equal, g_free, g_free);
  GstRowThriftType item_type = GST_ROW_THRIFT_STRUCT;
  guint n_pairs = thrift->at != NULL
      ? gst_row_thrift_read_list (thrift, GST_ROW_THRIFT_LIST, &item_type)
      : 0;

  if (n_pairs > MAX_KEY_VALUES) {
    gst_row_set_error (error, LIMIT,
        "its metadata has more than %d keys, which is the limit.", MAX_KEY_VALUES);
    return NULL;
  }
  for (; n_pairs > 0; n_pairs--) {
    GstRowThriftBytes key = { "" }, value = { "" };

    GST_ROW_THRIFT_FOR_EACH (thrift, item_type, field) {
      if (field.id == KEY || field.id == VALUE)
        *(field.id == KEY ? &key : &value) =
            gst_row_thrift_read_bytes (thrift, field.type);
      else
        gst_row_thrift_skip (thrift, field.type);
    }
    g_hash_table_insert (
        self, g_strndup (key.bytes, key.size), g_strndup (value.bytes, value.size));
  }
  return thrift->has_failed ? NULL : g_steal_pointer (&self);
}

static gboolean
fail_damaged (GError **error, const char *key, const char *doubt)
{
  return gst_row_fail (error, FORMAT,
      "its metadata \"%s\" is damaged, and tells %s.\n"
      "Copy or export the file again.",
      key, doubt);
}

/* Arrow */

/* Values of an unknown logical type need not be what Arrow's schema takes them for.
 * Returns the leaf after those of @fields. */
static const GstRowParquetElement *
forget_unknown_types (GArray *fields, const GstRowParquetElement *leaf)
{
  for (guint i = 0; i < fields->len; i++) {
    GstRowArrowField *field = &g_array_index (fields, GstRowArrowField, i);

    if (field->children != NULL) {
      leaf = forget_unknown_types (field->children, leaf);
    } else if (leaf++->logical.kind == GST_ROW_LOGICAL_UNKNOWN) {
      g_bytes_unref (field->metadata);
      field->metadata = g_bytes_new (NULL, 0);
    }
  }
  return leaf;
}

static gboolean
apply_arrow (GHashTable *self, GstRowParquetSchema *schema, GError **error)
{
  const char *text = g_hash_table_lookup (self, GST_ROW_PARQUET_ARROW_SCHEMA_KEY);

  if (text == NULL)
    return TRUE;
  if (gst_row_parquet_arrow_schema_apply (text, schema->fields)) {
    forget_unknown_types (schema->fields, (GstRowParquetElement *) schema->leaves->data);
    return TRUE;
  }
  for (guint i = 0; i < schema->leaves->len; i++) {
    const GstRowParquetElement *leaf =
        &g_array_index (schema->leaves, GstRowParquetElement, i);

    if (leaf->type == GST_ROW_PARQUET_INT64 && leaf->logical.kind == GST_ROW_LOGICAL_NONE)
      return fail_damaged (error, GST_ROW_PARQUET_ARROW_SCHEMA_KEY,
          "which integers are durations or periods");
  }
  return TRUE;
}

/* pandas */

typedef struct {
  char *name; /* NULL if the index needs no column */
  gint64 start, step;
} RangeIndex;

static gboolean
get_integer (GstRowJsonDocument *json, gsize object, const char *name, gint64 *number)
{
  g_autofree char *text = gst_row_json_document_dup_member (json, object, name);

  return text != NULL &&
      g_ascii_string_to_signed (text, 10, G_MININT64, G_MAXINT64, number, NULL);
}

static gboolean
find_range_index (GstRowJsonDocument *json, gint64 n_rows, RangeIndex *index)
{
  gsize levels = gst_row_json_document_find (json, GST_ROW_JSON_ROOT, "index_columns");
  gsize level = gst_row_json_document_next (json, levels, 0, NULL);
  g_autofree char *kind = gst_row_json_document_dup_member (json, level, "kind");
  __int128 span;
  gint64 stop;

  if (g_strcmp0 (kind, "range") != 0)
    return !json->has_failed && json->text->data[GST_ROW_JSON_ROOT] == '{';
  if (!get_integer (json, level, "start", &index->start) ||
      !get_integer (json, level, "stop", &stop) ||
      !get_integer (json, level, "step", &index->step) || index->step == 0)
    return FALSE;

  /* A range of another length is that of a frame of which the file has some rows. */
  span = (__int128) stop - index->start + index->step + (index->step > 0 ? -1 : 1);
  if (MAX (span / index->step, 0) != n_rows)
    return TRUE;
  index->name = gst_row_json_document_dup_member (json, level, "name");
  if (index->name == NULL && n_rows > 0 && (index->start != 0 || index->step != 1))
    index->name = g_strdup (UNNAMED_INDEX);
  return !json->has_failed;
}

/* pyarrow has periods as an extension type too, but fastparquet only here. */
static void
mark_periods (GstRowJsonDocument *json, GHashTable *columns)
{
  gsize all = gst_row_json_document_find (json, GST_ROW_JSON_ROOT, "columns"), column = 0;

  while ((column = gst_row_json_document_next (json, all, column, NULL)) > 0) {
    g_autofree char *type = gst_row_json_document_dup_member (json, column, "numpy_type");
    g_autofree char *name = gst_row_json_document_dup_member (json, column, "field_name");
    GstRowArrowField *field = name != NULL ? g_hash_table_lookup (columns, name) : NULL;
    g_autoptr (GString) parameters = NULL;

    if (field == NULL || !g_str_equal (field->format, "l") || type == NULL ||
        !g_str_has_prefix (type, PERIOD) || !g_str_has_suffix (type, "]"))
      continue;
    type[strlen (type) - 1] = '\0';
    parameters = g_string_new ("{\"freq\": ");
    gst_row_json_add_string (parameters, type + strlen (PERIOD));
    g_string_append_c (parameters, '}');
    gst_row_arrow_field_set_metadata (
        field, GST_ROW_ARROW_EXTENSION_KEY, GST_ROW_ARROW_PERIOD_NAME);
    gst_row_arrow_field_set_metadata (
        field, GST_ROW_ARROW_EXTENSION_METADATA_KEY, parameters->str);
  }
}

static gboolean
apply_pandas (GHashTable *self, GHashTable *columns, gint64 n_rows, RangeIndex *index,
    GError **error)
{
  const char *text = g_hash_table_lookup (self, PANDAS_KEY);
  g_auto (GstRowJsonDocument) json = { 0 };

  if (text == NULL)
    return TRUE;
  gst_row_json_document_init (&json, text);
  if (!find_range_index (&json, n_rows, index))
    return fail_damaged (error, PANDAS_KEY, "whether the rows have an index");
  if (strstr (text, PERIOD) == NULL)
    return TRUE;
  mark_periods (&json, columns);
  return !json.has_failed ||
      g_hash_table_contains (self, GST_ROW_PARQUET_ARROW_SCHEMA_KEY) ||
      fail_damaged (error, PANDAS_KEY, "which integers are periods");
}

static void
add_index (GArray *fields, const char *name)
{
  GstRowArrowField field = { g_strdup (name), g_strdup ("l"),
    .metadata = g_bytes_new (NULL, 0), .is_required = TRUE };

  g_array_append_val (fields, field);
}

/* Spark */

static gboolean
is_spark_legacy (GHashTable *self, const char *key, const char *first_gregorian_version)
{
  const char *version = g_hash_table_lookup (self, SPARK "version");

  return g_hash_table_contains (self, key) ||
      (version != NULL && strverscmp (version, first_gregorian_version) < 0);
}

static void
mark_julian_leaves (GHashTable *self, GstRowParquetLayout *layout)
{
  gboolean has_old_dates = is_spark_legacy (self, SPARK "legacyDateTime", "3.0.0");
  gboolean has_old_int96 = is_spark_legacy (self, SPARK "legacyINT96", "3.1.0");

  for (guint i = 0; i < layout->n_leaves; i++) {
    GstRowParquetLeaf *leaf = &layout->leaves[i];
    const GstRowArrowType *type = &leaf->node->type;

    /* Timestamps without a zone came after the change of calendar. */
    leaf->is_julian = leaf->type == GST_ROW_PARQUET_INT96 ? has_old_int96
                                                          : has_old_dates &&
            (type->kind == GST_ROW_ARROW_DATE ||
                (type->kind == GST_ROW_ARROW_TIMESTAMP && type->has_zone));
  }
}

GstRowParquetLayout *
gst_row_parquet_key_values_make_layout (
    GHashTable *self, GstRowParquetSchema *schema, gint64 n_rows, GError **error)
{
  g_autoptr (GHashTable) columns =
      g_hash_table_new (gst_row_schema_hash_name, g_str_equal);
  GstRowParquetLayout *layout = NULL;
  RangeIndex index = { 0 };

  for (guint i = 0; i < schema->fields->len; i++) {
    GstRowArrowField *field = &g_array_index (schema->fields, GstRowArrowField, i);

    g_hash_table_insert (columns, field->name, field);
  }
  if (apply_arrow (self, schema, error) &&
      apply_pandas (self, columns, n_rows, &index, error)) {
    gst_row_parquet_geo_apply (self, columns);
    if (index.name != NULL)
      add_index (schema->fields,
          g_hash_table_contains (columns, index.name) ? UNNAMED_INDEX : index.name);
    layout = gst_row_parquet_layout_new_for_schema (schema);
    layout->index_start = index.start;
    layout->index_step = index.step;
    mark_julian_leaves (self, layout);
  }
  g_free (index.name);
  return layout;
}

/* Writing */

static void
write_pair (GstRowBlock **out, const char *key, const char *value)
{
  GstRowThriftStruct pair = { out };

  if (value == NULL)
    return;
  gst_row_thrift_put_string (&pair, KEY, key);
  gst_row_thrift_put_string (&pair, VALUE, value);
  gst_row_thrift_end (&pair);
}

void
gst_row_parquet_key_values_write (
    const GstRowParquetLayout *layout, GstRowThriftStruct *footer, guint id)
{
  g_autofree char *arrow =
      gst_row_parquet_arrow_schema_describe (layout->declared_fields);
  g_autofree char *geo = gst_row_parquet_geo_describe (layout->declared_fields);

  if (arrow == NULL && geo == NULL)
    return;
  gst_row_thrift_put_list (
      footer, id, GST_ROW_THRIFT_STRUCT, (arrow != NULL) + (geo != NULL));
  write_pair (footer->out, GST_ROW_PARQUET_ARROW_SCHEMA_KEY, arrow);
  write_pair (footer->out, GST_ROW_PARQUET_GEO_KEY, geo);
}
