/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/parquet/parquet-arrow-schema.h"

#include "formats/parquet/ipc-schema.h"

/* After a join, two columns could have the same. */
#define FIELD_ID_KEY "PARQUET:field_id"

static void
remove_metadata (GstRowArrowField *field, const char *key)
{
  g_autoptr (GByteArray) kept = g_byte_array_new ();
  gsize at = 0, key_size, size;
  guint32 n_pairs = 0;
  const char *found;

  while (
      (found = gst_row_arrow_metadata_next (field->metadata, &at, &key_size)) != NULL) {
    const char *start = found - sizeof n_pairs;
    const char *value = gst_row_arrow_metadata_next (field->metadata, &at, &size);

    if (key_size != strlen (key) || memcmp (found, key, key_size) != 0) {
      g_byte_array_append (kept, (const guint8 *) start, value + size - start);
      n_pairs++;
    }
  }
  if (n_pairs > 0)
    g_byte_array_prepend (kept, (guint8 *) &n_pairs, sizeof n_pairs);
  g_bytes_unref (field->metadata);
  field->metadata = g_byte_array_free_to_bytes (g_steal_pointer (&kept));
}

/* Reading */

static gboolean
has_same_values (const GstRowArrowType *stored, const GstRowArrowType *origin)
{
  switch (stored->kind) {
    case GST_ROW_ARROW_TEXT:
    case GST_ROW_ARROW_BINARY:
      return origin->kind == stored->kind && stored->layout != GST_ROW_ARROW_FIXED &&
          origin->layout != GST_ROW_ARROW_FIXED;
    case GST_ROW_ARROW_LIST:
      return origin->kind == stored->kind;
    case GST_ROW_ARROW_DECIMAL:
      return origin->kind == stored->kind && origin->precision == stored->precision &&
          origin->scale == stored->scale;
    case GST_ROW_ARROW_SIGNED:
      /* Beside durations, arrow-rs stores seconds and date64 as plain integers. */
      return origin->width == stored->width && origin->kind >= GST_ROW_ARROW_DATE &&
          origin->kind <= GST_ROW_ARROW_DURATION;
    default:
      return FALSE;
  }
}

static void
set_format (GstRowArrowField *field, char *format)
{
  g_free (field->format);
  field->format = format;
}

/* What Parquet's own types have said stays. */
static void
adopt_metadata (GstRowArrowField *field, const GstRowArrowField *origin)
{
  g_autoptr (GBytes) own = field->metadata;
  gsize at = 0, key_size, size;
  const char *found;

  field->metadata = g_bytes_ref (origin->metadata);
  remove_metadata (field, FIELD_ID_KEY);
  while ((found = gst_row_arrow_metadata_next (own, &at, &key_size)) != NULL) {
    const char *bytes = gst_row_arrow_metadata_next (own, &at, &size);
    g_autofree char *key = g_strndup (found, key_size), *value = g_strndup (bytes, size);

    gst_row_arrow_field_set_metadata (field, key, value);
  }
}

static void apply_to_members (GArray *fields, const GArray *origins);

static void
apply (GstRowArrowField *field, const GstRowArrowField *origin, gboolean is_entries)
{
  GstRowArrowType stored, type;

  if (!gst_row_arrow_type_parse (&stored, field->format, field->metadata) ||
      !gst_row_arrow_type_parse (&type, origin->format, field->metadata))
    return;
  if (has_same_values (&stored, &type))
    set_format (field, g_strdup (origin->format));
  else if (stored.kind != type.kind)
    return;
  else if (type.kind == GST_ROW_ARROW_TIMESTAMP && stored.has_zone && type.has_zone)
    set_format (field, g_strdup_printf ("%.3s%s", field->format, origin->format + 3));

  field->has_dictionary = origin->has_dictionary &&
      stored.layout != GST_ROW_ARROW_FIXED &&
      (type.kind == GST_ROW_ARROW_TEXT || type.kind == GST_ROW_ARROW_BINARY);
  if (field->has_dictionary && origin->index_format != 'i')
    field->index_format = origin->index_format;
  if (g_bytes_get_size (origin->metadata) > 0)
    adopt_metadata (field, origin);

  if (field->children == NULL || origin->children == NULL)
    return;
  if (type.kind == GST_ROW_ARROW_STRUCT && !is_entries)
    apply_to_members (field->children, origin->children);
  else if (field->children->len == origin->children->len)
    for (guint i = 0; i < field->children->len; i++)
      apply (gst_row_arrow_field_get_child (field, i),
          gst_row_arrow_field_get_child (origin, i), type.kind == GST_ROW_ARROW_MAP);
}

/* Some programs copy the metadata while they drop or move columns, so names decide. */
static void
apply_to_members (GArray *fields, const GArray *origins)
{
  g_autoptr (GHashTable) by_name =
      g_hash_table_new (gst_row_schema_hash_name, g_str_equal);
  GstRowArrowField *all = &g_array_index (origins, GstRowArrowField, 0);

  for (guint i = 0; i < origins->len; i++)
    g_hash_table_insert (by_name, all[i].name, &all[i]);
  for (guint i = 0; i < fields->len; i++) {
    GstRowArrowField *field = &g_array_index (fields, GstRowArrowField, i);
    const GstRowArrowField *origin =
        i < origins->len && g_str_equal (all[i].name, field->name)
        ? &all[i]
        : g_hash_table_lookup (by_name, field->name);

    if (origin != NULL)
      apply (field, origin, FALSE);
  }
}

gboolean
gst_row_parquet_arrow_schema_apply (const char *text, GArray *fields)
{
  g_autoptr (GArray) origins = gst_row_ipc_schema_decode (text);

  if (origins != NULL)
    apply_to_members (fields, origins);
  return origins != NULL;
}

/* Writing */

/* Makes the field what other readers take the Parquet type for. */
static void
adapt (GstRowArrowField *field)
{
  static char interval_format[] = "w:12";

  if (g_str_equal (field->format, "tin"))
    field->format = interval_format;
  if (g_bytes_get_size (field->metadata) == 0)
    return;
  remove_metadata (field, FIELD_ID_KEY);
  remove_metadata (field, GST_ROW_PARQUET_LOGICAL_KEY);
  if (g_str_has_prefix (field->format, "tt")) {
    g_autofree char *name =
        gst_row_arrow_field_dup_metadata (field, GST_ROW_ARROW_EXTENSION_KEY);

    if (g_strcmp0 (name, GST_ROW_ARROW_UTC_TIME_NAME) == 0) {
      remove_metadata (field, GST_ROW_ARROW_EXTENSION_KEY);
      remove_metadata (field, GST_ROW_ARROW_EXTENSION_METADATA_KEY);
    }
  }
}

static gboolean
is_told_by_parquet (const GstRowArrowField *field)
{
  g_auto (GstRowArrowField) read = { .metadata = g_bytes_new (NULL, 0) };
  GstRowParquetElement element = { 0 };

  /* Polars knows a float of 16 bits only from Arrow's schema. */
  if (field->has_dictionary || g_str_equal (field->format, "e") ||
      !gst_row_parquet_type_from_field (&element, field) ||
      !gst_row_parquet_type_to_field (&element, &read, NULL) ||
      !g_bytes_equal (read.metadata, field->metadata))
    return FALSE;
  for (guint i = 0; i < gst_row_arrow_field_count_children (field); i++)
    if (!is_told_by_parquet (gst_row_arrow_field_get_child (field, i)))
      return FALSE;
  return field->children != NULL || g_str_equal (read.format, field->format);
}

char *
gst_row_parquet_arrow_schema_describe (const GArray *fields)
{
  for (guint i = 0; i < fields->len; i++)
    if (!is_told_by_parquet (&g_array_index (fields, GstRowArrowField, i)))
      return gst_row_ipc_schema_encode (fields, adapt);
  return NULL;
}
