/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/parquet/parquet-schema.h"

#include "base/error.h"
#include "formats/parquet/parquet-geo.h"

#define MAX_DIGITS 76
#define MAX_NARROW_DIGITS 38

#define EXTENSION(name) GST_ROW_ARROW_EXTENSION_KEY, GST_ROW_ARROW_##name##_NAME
#define MARK(name) GST_ROW_PARQUET_LOGICAL_KEY, name
#define TYPE(physical, length, logical) \
  GST_ROW_PARQUET_##physical, length, GST_ROW_LOGICAL_##logical

/* The first row that fits is taken. */
static const struct {
  const char *format; /* a timestamp's without the zone */
  GstRowParquetType type;
  guint length;
  GstRowLogicalKind kind;
  int detail;
  const char *key, *value; /* in the field's metadata */
} types[] = {
  { "b", TYPE (BOOLEAN, 0, NONE) },
  { "i", TYPE (INT32, 0, NONE) },
  { "l", TYPE (INT64, 0, NONE) },
  { "f", TYPE (FLOAT, 0, NONE) },
  { "g", TYPE (DOUBLE, 0, NONE) },
  { GST_ROW_ARROW_WIDE_TIMESTAMP, TYPE (INT96, 0, NONE) },
  { "n", TYPE (INT32, 0, NULL) },
  { "c", TYPE (INT32, 0, INTEGER), -8 },
  { "s", TYPE (INT32, 0, INTEGER), -16 },
  { "C", TYPE (INT32, 0, INTEGER), 8 },
  { "S", TYPE (INT32, 0, INTEGER), 16 },
  { "I", TYPE (INT32, 0, INTEGER), 32 },
  { "L", TYPE (INT64, 0, INTEGER), 64 },
  { "tdD", TYPE (INT32, 0, DATE) },
  { "ttm", TYPE (INT32, 0, TIME), GST_ROW_PARQUET_MILLIS },
  { "ttu", TYPE (INT64, 0, TIME), GST_ROW_PARQUET_MICROS },
  { "ttn", TYPE (INT64, 0, TIME), GST_ROW_PARQUET_NANOS },
  { "tsm:", TYPE (INT64, 0, TIMESTAMP), GST_ROW_PARQUET_MILLIS },
  { "tsu:", TYPE (INT64, 0, TIMESTAMP), GST_ROW_PARQUET_MICROS },
  { "tsn:", TYPE (INT64, 0, TIMESTAMP), GST_ROW_PARQUET_NANOS },
  { "u", TYPE (BYTE_ARRAY, 0, JSON), 0, EXTENSION (JSON) },
  { "u", TYPE (BYTE_ARRAY, 0, ENUM), 0, MARK ("ENUM") },
  { "u", TYPE (BYTE_ARRAY, 0, STRING) },
  { "z", TYPE (BYTE_ARRAY, 0, BSON), 0, MARK ("BSON") },
  { "z", TYPE (BYTE_ARRAY, 0, NONE) },
  { "w:16", TYPE (FIXED_LEN_BYTE_ARRAY, 16, UUID), 0, EXTENSION (UUID) },
  { "e", TYPE (FIXED_LEN_BYTE_ARRAY, 2, FLOAT16) },
  { "tin", TYPE (FIXED_LEN_BYTE_ARRAY, 12, INTERVAL) },
  { "+s", TYPE (GROUP, 0, VARIANT), 0, MARK ("VARIANT") },
  { "+s", TYPE (GROUP, 0, NONE) },
  { "+l", TYPE (GROUP, 0, LIST) },
  { "+m", TYPE (GROUP, 0, MAP) },
};

/* Reading */

static gboolean
set_from_table (const GstRowParquetElement *element, GstRowLogicalType logical,
    GstRowArrowField *field)
{
  for (guint i = 0; i < G_N_ELEMENTS (types); i++) {
    if (types[i].type != element->type || types[i].length != element->length ||
        types[i].kind != logical.kind || types[i].detail != logical.detail)
      continue;
    field->format = g_strconcat (types[i].format,
        logical.kind == GST_ROW_LOGICAL_TIMESTAMP && logical.is_utc ? "UTC" : "", NULL);
    if (types[i].key != NULL)
      gst_row_arrow_field_set_metadata (field, types[i].key, types[i].value);
    if (logical.kind == GST_ROW_LOGICAL_TIME && logical.is_utc)
      gst_row_arrow_field_set_metadata (field, EXTENSION (UTC_TIME));
    return TRUE;
  }
  return FALSE;
}

static gboolean
set_decimal (const GstRowParquetElement *element, GstRowArrowField *field, GError **error)
{
  int precision = element->logical.precision, scale = element->logical.scale;

  if (precision > MAX_DIGITS)
    return gst_row_fail (error, LIMIT,
        "its decimals have %d digits, and at most %d can be read.\n"
        "Export the column as text, or with fewer digits.",
        precision, MAX_DIGITS);
  if (precision < 1 || scale < 0 || scale > precision ||
      (element->type != GST_ROW_PARQUET_INT32 && element->type != GST_ROW_PARQUET_INT64 &&
          element->type < GST_ROW_PARQUET_BYTE_ARRAY))
    return gst_row_fail (error, FORMAT,
        "its type, a decimal of %d digits with %d places, is not valid.\n"
        "Export the file again.",
        precision, scale);
  field->format = g_strdup_printf (
      "d:%d,%d%s", precision, scale, precision > MAX_NARROW_DIGITS ? ",256" : "");
  return TRUE;
}

gboolean
gst_row_parquet_type_to_field (
    const GstRowParquetElement *element, GstRowArrowField *field, GError **error)
{
  GstRowLogicalType logical = element->logical;

  if (element->type == GST_ROW_PARQUET_GROUP) {
    if (logical.kind != GST_ROW_LOGICAL_VARIANT)
      logical.kind = GST_ROW_LOGICAL_NONE;
  } else if (logical.kind == GST_ROW_LOGICAL_DECIMAL) {
    return set_decimal (element, field, error);
  } else if (logical.kind == GST_ROW_LOGICAL_NULL) {
    field->format = g_strdup ("n");
    return TRUE;
  } else if (element->type == GST_ROW_PARQUET_BYTE_ARRAY) {
    gst_row_parquet_geo_type_to_field (&logical, field);
  }

  /* A logical type that is unknown, or not for this physical type, is ignored. */
  if (!set_from_table (element, logical, field) &&
      !set_from_table (element, (GstRowLogicalType){ 0 }, field))
    field->format = g_strdup_printf ("w:%u", element->length);
  return TRUE;
}

/* Writing */

static gboolean
has_metadata (const GstRowArrowField *field, const char *key, const char *value)
{
  g_autofree char *found = gst_row_arrow_field_dup_metadata (field, key);

  return g_strcmp0 (found, value) == 0;
}

static void
describe_decimal (GstRowParquetElement *element, const GstRowArrowType *type)
{
  element->logical = (GstRowLogicalType){ GST_ROW_LOGICAL_DECIMAL,
    .precision = type->precision, .scale = type->scale };
  if (type->precision <= 18) {
    element->type = type->precision <= 9 ? GST_ROW_PARQUET_INT32 : GST_ROW_PARQUET_INT64;
  } else {
    element->type = GST_ROW_PARQUET_FIXED_LEN_BYTE_ARRAY;
    element->length = (guint) (type->precision * G_LN10 / G_LN2 + 1) / 8 + 1;
  }
}

gboolean
gst_row_parquet_type_from_field (
    GstRowParquetElement *element, const GstRowArrowField *field)
{
  GstRowArrowType type;

  if (!gst_row_arrow_type_parse (&type, field->format, field->metadata))
    return FALSE;
  for (guint i = 0; i < G_N_ELEMENTS (types); i++) {
    if ((type.kind == GST_ROW_ARROW_TIMESTAMP
                ? g_str_has_prefix (field->format, types[i].format)
                : g_str_equal (field->format, types[i].format)) &&
        (types[i].key == NULL || has_metadata (field, types[i].key, types[i].value))) {
      element->type = types[i].type;
      element->length = types[i].length;
      element->logical =
          (GstRowLogicalType){ types[i].kind, types[i].detail, type.has_zone };
      return TRUE;
    }
  }
  if (type.kind == GST_ROW_ARROW_DECIMAL) {
    describe_decimal (element, &type);
  } else if (type.kind == GST_ROW_ARROW_DURATION) {
    element->type = GST_ROW_PARQUET_INT64;
  } else if (type.kind == GST_ROW_ARROW_BINARY && type.layout == GST_ROW_ARROW_FIXED) {
    element->type = GST_ROW_PARQUET_FIXED_LEN_BYTE_ARRAY;
    element->length = type.width;
  } else {
    return FALSE;
  }
  return TRUE;
}
