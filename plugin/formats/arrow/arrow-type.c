/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/arrow/arrow-type.h"

#include <string.h>

#include "io/duckdb-types.h"
#include "row/native-type.h"
#include "value/date-parse.h"

#define MAX_SCALE 1000
#define UUID_SIZE 16

#define TYPE(kind, width, layout) GST_ROW_ARROW_##kind, width, GST_ROW_ARROW_##layout

static const struct {
  const char *format;
  GstRowArrowType type;
} plain_types[] = {
  { "n", { TYPE (NULL, 0, FIXED) } }, { "b", { TYPE (BOOLEAN, 1, FIXED) } },
  { "c", { TYPE (SIGNED, 1, FIXED) } }, { "s", { TYPE (SIGNED, 2, FIXED) } },
  { "i", { TYPE (SIGNED, 4, FIXED) } }, { "l", { TYPE (SIGNED, 8, FIXED) } },
  { "C", { TYPE (UNSIGNED, 1, FIXED) } }, { "S", { TYPE (UNSIGNED, 2, FIXED) } },
  { "I", { TYPE (UNSIGNED, 4, FIXED) } }, { "L", { TYPE (UNSIGNED, 8, FIXED) } },
  { "e", { TYPE (FLOAT, 2, FIXED) } }, { "f", { TYPE (FLOAT, 4, FIXED) } },
  { "g", { TYPE (FLOAT, 8, FIXED) } }, { "z", { TYPE (BINARY, 4, OFFSETS) } },
  { "Z", { TYPE (BINARY, 8, OFFSETS) } }, { "vz", { TYPE (BINARY, 16, VIEWS) } },
  { "u", { TYPE (TEXT, 4, OFFSETS) } }, { "U", { TYPE (TEXT, 8, OFFSETS) } },
  { "vu", { TYPE (TEXT, 16, VIEWS) } }, { "tdD", { TYPE (DATE, 4, FIXED), 1 } },
  { "tdm", { TYPE (DATE, 8, FIXED), GST_ROW_SECONDS_A_DAY * 1000L } },
  { "+l", { TYPE (LIST, 4, OFFSETS) } }, { "+L", { TYPE (LIST, 8, OFFSETS) } },
  { "+vl", { TYPE (LIST, 4, VIEWS) } }, { "+vL", { TYPE (LIST, 8, VIEWS) } },
  { "+m", { TYPE (MAP, 4, OFFSETS) } }, { "+s", { TYPE (STRUCT, 0, FIXED) } },
  { "_pli128", { TYPE (DECIMAL, 16, FIXED) } }, /* Polars' Int128 */
};

static void
clear_field (gpointer data)
{
  GstRowArrowField *field = data;

  g_free (field->name);
  g_free (field->format);
  g_bytes_unref (field->metadata);
}

GArray *
gst_row_arrow_fields_new (void)
{
  GArray *fields = g_array_new (FALSE, FALSE, sizeof (GstRowArrowField));

  g_array_set_clear_func (fields, clear_field);
  return fields;
}

/* Metadata is a count of pairs, and then each key and value after its size. */
GBytes *
gst_row_arrow_copy_metadata (const char *metadata)
{
  gint32 n_pairs, length;
  gsize size = sizeof n_pairs;

  if (metadata == NULL)
    return g_bytes_new (NULL, 0);
  memcpy (&n_pairs, metadata, sizeof n_pairs);
  for (gint32 i = 0; i < 2 * n_pairs; i++) {
    memcpy (&length, metadata + size, sizeof length);
    size += sizeof length + length;
  }
  return g_bytes_new (metadata, n_pairs > 0 ? size : 0);
}

static gboolean
names_uuid (GBytes *metadata)
{
  static const char name[] = "arrow.uuid";
  gsize size;
  const char *bytes = g_bytes_get_data (metadata, &size);

  return size > 0 && memmem (bytes, size, name, strlen (name)) != NULL;
}

static gboolean
parse_number (const char *text, int least, int most, int *number)
{
  gint64 value = 0;
  gboolean is_valid = g_ascii_string_to_signed (text, 10, least, most, &value, NULL);

  *number = (int) value;
  return is_valid;
}

/* @text is "precision,scale" or "precision,scale,bits". */
static gboolean
parse_decimal (GstRowArrowType *self, const char *text)
{
  g_auto (GStrv) parts = g_strsplit (text, ",", 3);
  int bits = 128;

  if (g_strv_length (parts) < 2 || !parse_number (parts[0], 1, 76, &self->precision) ||
      !parse_number (parts[1], -MAX_SCALE, MAX_SCALE, &self->scale) ||
      (parts[2] != NULL && !parse_number (parts[2], 32, 256, &bits)))
    return FALSE;
  self->kind = GST_ROW_ARROW_DECIMAL;
  self->width = bits / 8;
  return (bits & (bits - 1)) == 0;
}

/* @text is a letter for the kind and one for the unit. A timestamp's zone follows. */
static gboolean
parse_temporal (GstRowArrowType *self, const char *text)
{
  static const char units[] = "smun";
  static const gint64 ticks[] = { 1, 1000, 1000000, 1000000000 };
  const char *unit = strlen (text) >= 2 ? strchr (units, text[1]) : NULL;

  if (unit == NULL)
    return FALSE;
  self->ticks = ticks[unit - units];
  self->width = text[0] == 't' && self->ticks <= 1000 ? 4 : 8;
  if (text[0] == 's') {
    self->kind = GST_ROW_ARROW_TIMESTAMP;
    self->has_zone = strlen (text) > strlen ("ss:");
    return text[2] == ':';
  }
  self->kind = text[0] == 't' ? GST_ROW_ARROW_TIME : GST_ROW_ARROW_DURATION;
  return text[0] == 't' || text[0] == 'D';
}

static gboolean
parse_fixed (GstRowArrowType *self, GstRowArrowKind kind, const char *text)
{
  int width;
  gboolean is_valid = parse_number (text, 0, G_MAXINT32, &width);

  self->kind = kind;
  self->width = width;
  return is_valid;
}

gboolean
gst_row_arrow_type_parse (GstRowArrowType *self, const char *format, GBytes *metadata)
{
  for (guint i = 0; i < G_N_ELEMENTS (plain_types); i++) {
    if (g_str_equal (format, plain_types[i].format)) {
      *self = plain_types[i].type;
      return TRUE;
    }
  }
  *self = (GstRowArrowType){ 0 };
  if (g_str_equal (format, "w:" G_STRINGIFY (UUID_SIZE)) && names_uuid (metadata))
    return parse_fixed (self, GST_ROW_ARROW_UUID, format + 2);
  if (g_str_has_prefix (format, "w:"))
    return parse_fixed (self, GST_ROW_ARROW_BINARY, format + 2);
  if (g_str_has_prefix (format, "+w:"))
    return parse_fixed (self, GST_ROW_ARROW_LIST, format + 3);
  if (g_str_has_prefix (format, "d:"))
    return parse_decimal (self, format + 2);
  return format[0] == 't' && parse_temporal (self, format + 1);
}

GstRowColumnType
gst_row_arrow_type_to_column_type (const GstRowArrowType *self)
{
  switch (self->kind) {
    case GST_ROW_ARROW_NULL:
      return GST_ROW_COLUMN_TYPE_UNTYPED;
    case GST_ROW_ARROW_BOOLEAN:
      return GST_ROW_COLUMN_TYPE_BOOLEAN;
    case GST_ROW_ARROW_SIGNED:
      return GST_ROW_COLUMN_TYPE_INTEGER;
    case GST_ROW_ARROW_UNSIGNED:
      return self->width < 8 ? GST_ROW_COLUMN_TYPE_INTEGER : GST_ROW_COLUMN_TYPE_DECIMAL;
    case GST_ROW_ARROW_FLOAT:
      return GST_ROW_COLUMN_TYPE_FLOAT;
    case GST_ROW_ARROW_DECIMAL:
      return GST_ROW_COLUMN_TYPE_DECIMAL;
    case GST_ROW_ARROW_DATE:
      return GST_ROW_COLUMN_TYPE_DATE;
    case GST_ROW_ARROW_TIMESTAMP:
      return self->has_zone ? GST_ROW_COLUMN_TYPE_TIMESTAMP_TZ
                            : GST_ROW_COLUMN_TYPE_TIMESTAMP;
    case GST_ROW_ARROW_BINARY:
      return GST_ROW_COLUMN_TYPE_BINARY;
    case GST_ROW_ARROW_LIST:
    case GST_ROW_ARROW_MAP:
    case GST_ROW_ARROW_STRUCT:
      return GST_ROW_COLUMN_TYPE_JSON;
    default:
      return GST_ROW_COLUMN_TYPE_TEXT;
  }
}

char *
gst_row_arrow_find_native_format (const GstRowColumn *column)
{
  static const struct {
    GstRowColumnType type;
    const char *native, *format;
  } sized[] = {
    { GST_ROW_COLUMN_TYPE_INTEGER, GST_ROW_DUCKDB_PREFIX "TINYINT", "c" },
    { GST_ROW_COLUMN_TYPE_INTEGER, GST_ROW_DUCKDB_PREFIX "UTINYINT", "C" },
    { GST_ROW_COLUMN_TYPE_INTEGER, GST_ROW_DUCKDB_PREFIX "SMALLINT", "s" },
    { GST_ROW_COLUMN_TYPE_INTEGER, GST_ROW_DUCKDB_PREFIX "USMALLINT", "S" },
    { GST_ROW_COLUMN_TYPE_INTEGER, GST_ROW_DUCKDB_PREFIX "INTEGER", "i" },
    { GST_ROW_COLUMN_TYPE_INTEGER, GST_ROW_DUCKDB_PREFIX "UINTEGER", "I" },
    { GST_ROW_COLUMN_TYPE_DECIMAL, GST_ROW_DUCKDB_PREFIX "UBIGINT", "L" },
    { GST_ROW_COLUMN_TYPE_FLOAT, GST_ROW_DUCKDB_PREFIX "FLOAT", "f" },
  };
  guint precision, scale;

  for (guint i = 0; i < G_N_ELEMENTS (sized); i++)
    if (column->type == sized[i].type &&
        g_strcmp0 (column->native_type, sized[i].native) == 0)
      return g_strdup (sized[i].format);
  if (column->type == GST_ROW_COLUMN_TYPE_DECIMAL &&
      gst_row_column_get_decimal_size (column, &precision, &scale))
    return g_strdup_printf ("d:%u,%u", precision, scale);
  return NULL;
}
