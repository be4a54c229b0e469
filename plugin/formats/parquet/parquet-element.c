/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/parquet/parquet-element.h"

/* The fields of SchemaElement. */
enum {
  TYPE = 1,
  LENGTH,
  REPETITION,
  NAME,
  N_CHILDREN,
  CONVERTED_TYPE,
  SCALE,
  PRECISION,
  LOGICAL_TYPE = 10,
};

/* By ConvertedType. Its times are in UTC by the specification, but writers and readers
 * take them as local. */
static const GstRowLogicalType converted_types[] = {
  { GST_ROW_LOGICAL_STRING },
  { GST_ROW_LOGICAL_MAP },
  { GST_ROW_LOGICAL_MAP }, /* MAP_KEY_VALUE, which some put in the place of MAP */
  { GST_ROW_LOGICAL_LIST },
  { GST_ROW_LOGICAL_ENUM },
  { GST_ROW_LOGICAL_DECIMAL },
  { GST_ROW_LOGICAL_DATE },
  { GST_ROW_LOGICAL_TIME, GST_ROW_PARQUET_MILLIS },
  { GST_ROW_LOGICAL_TIME, GST_ROW_PARQUET_MICROS },
  { GST_ROW_LOGICAL_TIMESTAMP, GST_ROW_PARQUET_MILLIS, TRUE },
  { GST_ROW_LOGICAL_TIMESTAMP, GST_ROW_PARQUET_MICROS, TRUE },
  { GST_ROW_LOGICAL_INTEGER, 8 },
  { GST_ROW_LOGICAL_INTEGER, 16 },
  { GST_ROW_LOGICAL_INTEGER, 32 },
  { GST_ROW_LOGICAL_INTEGER, 64 },
  { GST_ROW_LOGICAL_INTEGER, -8 },
  { GST_ROW_LOGICAL_INTEGER, -16 },
  { GST_ROW_LOGICAL_INTEGER, -32 },
  { GST_ROW_LOGICAL_INTEGER, -64 },
  { GST_ROW_LOGICAL_JSON },
  { GST_ROW_LOGICAL_BSON },
  { GST_ROW_LOGICAL_INTERVAL },
};

/* Reading */

static int
read_number (GstRowThrift *thrift, GstRowThriftType type)
{
  gint64 value = gst_row_thrift_read_integer (thrift, type);

  return (int) CLAMP (value, -G_MAXINT32, G_MAXINT32);
}

static int
read_unit (GstRowThrift *thrift, GstRowThriftType type)
{
  int unit = 0;

  GST_ROW_THRIFT_FOR_EACH (thrift, type, field) {
    unit = (int) field.id;
    gst_row_thrift_skip (thrift, field.type);
  }
  return unit;
}

#define PARAMETER(kind, id) (GST_ROW_LOGICAL_##kind * 4 + (id))

static void
read_parameters (GstRowLogicalType *self, GstRowThrift *thrift, GstRowThriftType type)
{
  gboolean is_signed = FALSE;

  GST_ROW_THRIFT_FOR_EACH (thrift, type, field) {
    switch (self->kind * 4 + MIN (field.id, 3)) {
      case PARAMETER (DECIMAL, 1):
        self->scale = read_number (thrift, field.type);
        break;
      case PARAMETER (DECIMAL, 2):
        self->precision = read_number (thrift, field.type);
        break;
      case PARAMETER (TIME, 1):
      case PARAMETER (TIMESTAMP, 1):
        self->is_utc = gst_row_thrift_read_boolean (thrift, field.type);
        break;
      case PARAMETER (TIME, 2):
      case PARAMETER (TIMESTAMP, 2):
        self->detail = read_unit (thrift, field.type);
        break;
      case PARAMETER (INTEGER, 1):
      case PARAMETER (GEOGRAPHY, 2):
        self->detail = read_number (thrift, field.type);
        break;
      case PARAMETER (INTEGER, 2):
        is_signed = gst_row_thrift_read_boolean (thrift, field.type);
        break;
      case PARAMETER (GEOMETRY, 1):
      case PARAMETER (GEOGRAPHY, 1):
        self->crs = gst_row_thrift_read_bytes (thrift, field.type);
        break;
      default:
        gst_row_thrift_skip (thrift, field.type);
    }
  }
  if (is_signed)
    self->detail = -self->detail;
}

static void
read_logical_type (GstRowLogicalType *self, GstRowThrift *thrift, GstRowThriftType type)
{
  GST_ROW_THRIFT_FOR_EACH (thrift, type, field) {
    *self = (GstRowLogicalType){ MIN (field.id, GST_ROW_LOGICAL_UNKNOWN) };
    read_parameters (self, thrift, field.type);
  }
}

void
gst_row_parquet_element_read (GstRowParquetElement *self, GstRowThrift *thrift)
{
  guint converted = G_MAXUINT;
  int precision = 0, scale = 0;

  *self = (GstRowParquetElement){ .type = GST_ROW_PARQUET_GROUP };
  GST_ROW_THRIFT_FOR_EACH (thrift, GST_ROW_THRIFT_STRUCT, field) {
    switch (field.id) {
      case TYPE:
        self->type = gst_row_thrift_read_count (
            thrift, field.type, GST_ROW_PARQUET_FIXED_LEN_BYTE_ARRAY);
        break;
      case LENGTH:
        self->length = read_number (thrift, field.type);
        break;
      case REPETITION:
        self->repetition =
            gst_row_thrift_read_count (thrift, field.type, GST_ROW_PARQUET_REPEATED);
        break;
      case NAME:
        self->name = gst_row_thrift_read_bytes (thrift, field.type);
        break;
      case N_CHILDREN:
        self->n_children = gst_row_thrift_read_count (thrift, field.type, G_MAXINT32);
        break;
      case CONVERTED_TYPE:
        converted = read_number (thrift, field.type);
        break;
      case SCALE:
        scale = read_number (thrift, field.type);
        break;
      case PRECISION:
        precision = read_number (thrift, field.type);
        break;
      case LOGICAL_TYPE:
        read_logical_type (&self->logical, thrift, field.type);
        break;
      default:
        gst_row_thrift_skip (thrift, field.type);
    }
  }

  if (self->n_children > 0)
    self->type = GST_ROW_PARQUET_GROUP;
  if (self->type != GST_ROW_PARQUET_FIXED_LEN_BYTE_ARRAY)
    self->length = 0;
  else if (self->length == 0 || self->length > G_MAXINT32)
    gst_row_thrift_fail (thrift);
  if (self->name.bytes == NULL)
    gst_row_thrift_fail (thrift);
  if (converted < G_N_ELEMENTS (converted_types) &&
      (self->logical.kind == GST_ROW_LOGICAL_NONE ||
          self->logical.kind == GST_ROW_LOGICAL_UNKNOWN ||
          converted_types[converted].kind == GST_ROW_LOGICAL_INTERVAL)) {
    self->logical = converted_types[converted];
    self->logical.precision = precision;
    self->logical.scale = scale;
  }
}

/* Writing */

static void
write_parameters (const GstRowLogicalType *self, GstRowThriftStruct *parameters)
{
  GstRowThriftStruct unit;

  switch (self->kind) {
    case GST_ROW_LOGICAL_DECIMAL:
      gst_row_thrift_put_i32 (parameters, 1, self->scale);
      gst_row_thrift_put_i32 (parameters, 2, self->precision);
      break;
    case GST_ROW_LOGICAL_TIME:
    case GST_ROW_LOGICAL_TIMESTAMP:
      gst_row_thrift_put_boolean (parameters, 1, self->is_utc);
      unit = gst_row_thrift_put_struct (parameters, 2);
      gst_row_thrift_put_empty_struct (&unit, self->detail);
      gst_row_thrift_end (&unit);
      break;
    case GST_ROW_LOGICAL_INTEGER:
      gst_row_thrift_put_integer (parameters, 1, GST_ROW_THRIFT_I8, ABS (self->detail));
      gst_row_thrift_put_boolean (parameters, 2, self->detail < 0);
      break;
    case GST_ROW_LOGICAL_VARIANT:
      gst_row_thrift_put_integer (parameters, 1, GST_ROW_THRIFT_I8, 1);
      break;
    case GST_ROW_LOGICAL_GEOMETRY:
    case GST_ROW_LOGICAL_GEOGRAPHY:
      if (self->crs.size > 0)
        gst_row_thrift_put_bytes (parameters, 1, self->crs.bytes, self->crs.size);
      if (self->detail > 0)
        gst_row_thrift_put_i32 (parameters, 2, self->detail);
      break;
    default:
      break;
  }
  gst_row_thrift_end (parameters);
}

static void
write_annotations (const GstRowLogicalType *self, GstRowThriftStruct *element)
{
  GstRowThriftStruct choice, parameters;

  for (guint i = 0; i < G_N_ELEMENTS (converted_types); i++) {
    if (converted_types[i].kind == self->kind &&
        converted_types[i].detail == self->detail) {
      gst_row_thrift_put_i32 (element, CONVERTED_TYPE, i);
      break;
    }
  }
  if (self->kind == GST_ROW_LOGICAL_DECIMAL) {
    gst_row_thrift_put_i32 (element, SCALE, self->scale);
    gst_row_thrift_put_i32 (element, PRECISION, self->precision);
  }
  if (self->kind == GST_ROW_LOGICAL_NONE || self->kind == GST_ROW_LOGICAL_INTERVAL)
    return;
  choice = gst_row_thrift_put_struct (element, LOGICAL_TYPE);
  parameters = gst_row_thrift_put_struct (&choice, self->kind);
  write_parameters (self, &parameters);
  gst_row_thrift_end (&choice);
}

void
gst_row_parquet_element_write (const GstRowParquetElement *self, GstRowBlock **out)
{
  GstRowThriftStruct element = { out };

  if (self->type != GST_ROW_PARQUET_GROUP)
    gst_row_thrift_put_i32 (&element, TYPE, self->type);
  if (self->length > 0)
    gst_row_thrift_put_i32 (&element, LENGTH, self->length);
  gst_row_thrift_put_i32 (&element, REPETITION, self->repetition);
  gst_row_thrift_put_bytes (&element, NAME, self->name.bytes, self->name.size);
  if (self->type == GST_ROW_PARQUET_GROUP)
    gst_row_thrift_put_i32 (&element, N_CHILDREN, self->n_children);
  write_annotations (&self->logical, &element);
  gst_row_thrift_end (&element);
}
