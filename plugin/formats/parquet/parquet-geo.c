/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/parquet/parquet-geo.h"

#include "formats/parquet/json-document.h"

#define PREFIX "geoarrow."
#define DEFAULT_CRS "OGC:CRS84"
#define SRID "srid:"
#define UNKNOWN_CRS SRID "0"
#define REFERENCE "projjson:" /* and the key that has it */

/* Any number of columns may refer to one value, and each gets a copy. */
#define MAX_REFERENCED_SIZE ((gsize) 16 << 20)

/* By EdgeInterpolationAlgorithm. */
static const char *const algorithms[] = { "spherical", "vincenty", "thomas", "andoyer",
  "karney" };

typedef struct {
  char *encoding; /* in lower case; NULL if the field is no geometry */
  char *crs;      /* as the logical type has it; never empty */
  char *edges;    /* NULL if they are planar */
} Geometry;

static void
clear_geometry (Geometry *self)
{
  g_free (self->encoding);
  g_free (self->crs);
  g_free (self->edges);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Geometry, clear_geometry)

static gboolean
is_json_object (const char *text)
{
  g_auto (GstRowJsonDocument) json = { 0 };
  g_autofree char *whole = NULL;

  gst_row_json_document_init (&json, text);
  whole = gst_row_json_document_dup_json (&json, GST_ROW_JSON_ROOT);
  return text[0] == '{' && g_strcmp0 (whole, text) == 0;
}

static char *
dup_edges (GstRowJsonDocument *json, gsize object)
{
  g_autofree char *edges = gst_row_json_document_dup_member (json, object, "edges");

  return g_strcmp0 (edges, "planar") != 0 ? g_steal_pointer (&edges) : NULL;
}

static Geometry
get_geometry (const GstRowArrowField *field)
{
  g_autofree char *name =
      gst_row_arrow_field_dup_metadata (field, GST_ROW_ARROW_EXTENSION_KEY);
  g_autofree char *text = NULL, *crs = NULL, *crs_type = NULL;
  g_auto (GstRowJsonDocument) json = { 0 };

  if (name == NULL || !g_str_has_prefix (name, PREFIX))
    return (Geometry){ 0 };
  text = gst_row_arrow_field_dup_metadata (field, GST_ROW_ARROW_EXTENSION_METADATA_KEY);
  gst_row_json_document_init (&json, text != NULL ? text : "");
  crs = gst_row_json_document_dup_member (&json, GST_ROW_JSON_ROOT, "crs");
  crs_type = gst_row_json_document_dup_member (&json, GST_ROW_JSON_ROOT, "crs_type");
  return (Geometry){ g_strdup (name + strlen (PREFIX)),
    crs == NULL || *crs == '\0'
        ? g_strdup (UNKNOWN_CRS)
        : g_strconcat (g_strcmp0 (crs_type, "srid") == 0 ? SRID : "", crs, NULL),
    dup_edges (&json, GST_ROW_JSON_ROOT) };
}

static void
begin_member (GString *json, const char *name)
{
  if (json->str[json->len - 1] != '{')
    g_string_append_c (json, ',');
  gst_row_json_add_string (json, name);
  g_string_append_c (json, ':');
}

static void
add_member (GString *json, const char *name, const char *text)
{
  begin_member (json, name);
  gst_row_json_add_string (json, text);
}

static void
set_geometry (GstRowArrowField *field, const Geometry *geometry)
{
  g_autofree char *name = g_strconcat (PREFIX, geometry->encoding, NULL);
  g_autoptr (GString) json = g_string_new ("{");

  if (is_json_object (geometry->crs)) {
    begin_member (json, "crs");
    g_string_append (json, geometry->crs);
  } else if (!g_str_has_prefix (geometry->crs, SRID)) {
    add_member (json, "crs", geometry->crs);
  } else if (!g_str_equal (geometry->crs, UNKNOWN_CRS)) {
    add_member (json, "crs", geometry->crs + strlen (SRID));
    add_member (json, "crs_type", "srid");
  }
  if (geometry->edges != NULL)
    add_member (json, "edges", geometry->edges);
  g_string_append_c (json, '}');
  gst_row_arrow_field_set_metadata (field, GST_ROW_ARROW_EXTENSION_KEY, name);
  gst_row_arrow_field_set_metadata (
      field, GST_ROW_ARROW_EXTENSION_METADATA_KEY, json->str);
}

/* The logical types */

void
gst_row_parquet_geo_type_to_field (
    const GstRowLogicalType *logical, GstRowArrowField *field)
{
  g_auto (Geometry) geometry = { 0 };

  if (logical->kind == GST_ROW_LOGICAL_GEOGRAPHY &&
      (guint) logical->detail < G_N_ELEMENTS (algorithms))
    geometry.edges = g_strdup (algorithms[logical->detail]);
  else if (logical->kind != GST_ROW_LOGICAL_GEOMETRY)
    return;
  geometry.encoding = g_strdup ("wkb");
  geometry.crs = logical->crs.size > 0
      ? g_utf8_make_valid (logical->crs.bytes, logical->crs.size)
      : g_strdup (DEFAULT_CRS);
  set_geometry (field, &geometry);
}

char *
gst_row_parquet_geo_type_from_field (
    GstRowLogicalType *logical, const GstRowArrowField *field)
{
  g_auto (Geometry) geometry = get_geometry (field);

  *logical = (GstRowLogicalType){ GST_ROW_LOGICAL_GEOMETRY };
  for (guint i = 0; i < G_N_ELEMENTS (algorithms); i++)
    if (g_strcmp0 (geometry.edges, algorithms[i]) == 0)
      *logical = (GstRowLogicalType){ GST_ROW_LOGICAL_GEOGRAPHY, (int) i };
  if (geometry.crs != NULL && !g_str_equal (geometry.crs, DEFAULT_CRS))
    logical->crs = (GstRowThriftBytes){ geometry.crs, strlen (geometry.crs) };
  return g_steal_pointer (&geometry.crs);
}

/* The footer's metadata */

static void
apply_column (GstRowJsonDocument *json, gsize column, GstRowArrowField *field)
{
  g_autofree char *encoding = gst_row_json_document_dup_member (json, column, "encoding");
  gsize crs = gst_row_json_document_find (json, column, "crs");
  g_auto (Geometry) known = get_geometry (field);
  g_auto (Geometry) geometry = { NULL, gst_row_json_document_dup_text (json, crs),
    dup_edges (json, column) };

  if (encoding == NULL || json->has_failed ||
      (known.crs != NULL && !g_str_equal (known.crs, UNKNOWN_CRS) &&
          (geometry.crs == NULL || !g_str_equal (known.crs, DEFAULT_CRS))))
    return;
  geometry.encoding = g_ascii_strdown (encoding, -1);
  if (geometry.crs == NULL)
    geometry.crs = g_strdup (crs > 0 ? UNKNOWN_CRS : DEFAULT_CRS);
  if (known.edges != NULL) {
    g_free (geometry.edges);
    geometry.edges = g_steal_pointer (&known.edges);
  }
  set_geometry (field, &geometry);
}

static void
resolve_references (GHashTable *key_values, GHashTable *columns)
{
  g_autoptr (GList) names =
      g_list_sort (g_hash_table_get_keys (columns), (GCompareFunc) strcmp);
  gsize total = 0;

  for (GList *name = names; name != NULL && total < MAX_REFERENCED_SIZE;
       name = name->next) {
    GstRowArrowField *field = g_hash_table_lookup (columns, name->data);
    g_auto (Geometry) geometry = get_geometry (field);
    const char *value = geometry.crs != NULL && g_str_has_prefix (geometry.crs, REFERENCE)
        ? g_hash_table_lookup (key_values, geometry.crs + strlen (REFERENCE))
        : NULL;

    if (value != NULL) {
      total += strlen (value);
      g_free (geometry.crs);
      geometry.crs = g_strstrip (g_utf8_make_valid (value, -1));
      set_geometry (field, &geometry);
    }
  }
}

/* Damage is ignored, since a geometry's bytes stay as they are. */
void
gst_row_parquet_geo_apply (GHashTable *key_values, GHashTable *columns)
{
  const char *text = g_hash_table_lookup (key_values, GST_ROW_PARQUET_GEO_KEY);
  g_auto (GstRowJsonDocument) json = { 0 };
  g_autofree char *name = NULL;
  gsize all, column = 0;

  resolve_references (key_values, columns);
  if (text == NULL)
    return;
  gst_row_json_document_init (&json, text);
  all = gst_row_json_document_find (&json, GST_ROW_JSON_ROOT, "columns");
  while ((column = gst_row_json_document_next (&json, all, column, &name)) > 0) {
    GstRowArrowField *field = g_hash_table_lookup (columns, name);

    if (field != NULL)
      apply_column (&json, column, field);
  }
}

/* GeoParquet has a CRS only as PROJJSON, and one kind of curved edges. */
static gboolean
can_describe (const Geometry *self)
{
  static const char *const encodings[] = { "wkb", "point", "linestring", "polygon",
    "multipoint", "multilinestring", "multipolygon", NULL };

  return self->encoding != NULL && g_strv_contains (encodings, self->encoding) &&
      (self->edges == NULL || g_str_equal (self->edges, algorithms[0])) &&
      (g_str_equal (self->crs, DEFAULT_CRS) || g_str_equal (self->crs, UNKNOWN_CRS) ||
          is_json_object (self->crs));
}

char *
gst_row_parquet_geo_describe (const GArray *fields)
{
  GString *json = NULL;

  for (guint i = 0; i < fields->len; i++) {
    const GstRowArrowField *field = &g_array_index (fields, GstRowArrowField, i);
    g_auto (Geometry) geometry = get_geometry (field);

    if (!can_describe (&geometry))
      continue;
    if (json == NULL) {
      json = g_string_new ("{\"version\":\"1.1.0\"");
      add_member (json, "primary_column", field->name);
      g_string_append (json, ",\"columns\":{");
    }
    begin_member (json, field->name);
    g_string_append (json, "{\"geometry_types\":[]");
    add_member (json, "encoding",
        g_str_equal (geometry.encoding, "wkb") ? "WKB" : geometry.encoding);
    if (!g_str_equal (geometry.crs, DEFAULT_CRS)) {
      begin_member (json, "crs");
      g_string_append (
          json, g_str_equal (geometry.crs, UNKNOWN_CRS) ? "null" : geometry.crs);
    }
    if (geometry.edges != NULL)
      add_member (json, "edges", geometry.edges);
    g_string_append_c (json, '}');
  }
  return json != NULL ? g_string_free (g_string_append (json, "}}"), FALSE) : NULL;
}
