/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/arrow/arrow-type.h"

#include <string.h>

#include "value/date-parse.h"

#define MAX_SCALE 1000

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
  { "tiM", { TYPE (INTERVAL, 4, FIXED) } }, { "tiD", { TYPE (INTERVAL, 8, FIXED) } },
  { "tin", { TYPE (INTERVAL, 16, FIXED) } },
  { "_pli128", { TYPE (DECIMAL, 16, FIXED) } }, /* Polars' Int128 */
};

void
gst_row_arrow_field_clear (GstRowArrowField *self)
{
  g_clear_pointer (&self->name, g_free);
  g_clear_pointer (&self->format, g_free);
  g_clear_pointer (&self->metadata, g_bytes_unref);
  g_clear_pointer (&self->children, g_array_unref);
}

GArray *
gst_row_arrow_fields_new (void)
{
  GArray *fields = g_array_new (FALSE, TRUE, sizeof (GstRowArrowField));

  g_array_set_clear_func (fields, (GDestroyNotify) gst_row_arrow_field_clear);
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

const char *
gst_row_arrow_metadata_next (GBytes *metadata, gsize *at, gsize *size)
{
  gsize total = 0;
  const char *bytes = metadata != NULL ? g_bytes_get_data (metadata, &total) : NULL;
  guint32 length;
  const gsize start = MAX (*at, sizeof length) + sizeof length;

  if (start > total)
    return NULL;
  memcpy (&length, bytes + start - sizeof length, sizeof length);
  *size = MIN (length, total - start);
  *at = start + *size;
  return bytes + start;
}

char *
gst_row_arrow_metadata_dup (GBytes *metadata, const char *key)
{
  const char *name, *value;
  gsize at = 0, name_size, size;

  while ((name = gst_row_arrow_metadata_next (metadata, &at, &name_size)) != NULL &&
      (value = gst_row_arrow_metadata_next (metadata, &at, &size)) != NULL)
    if (name_size == strlen (key) && memcmp (name, key, name_size) == 0)
      return g_strndup (value, size);
  return NULL;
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

static gboolean
parse_format (GstRowArrowType *self, const char *format)
{
  for (guint i = 0; i < G_N_ELEMENTS (plain_types); i++) {
    if (g_str_equal (format, plain_types[i].format)) {
      *self = plain_types[i].type;
      return TRUE;
    }
  }
  *self = (GstRowArrowType){ 0 };
  if (g_str_has_prefix (format, GST_ROW_ARROW_WIDE_TIMESTAMP)) {
    *self = (GstRowArrowType){ TYPE (TIMESTAMP, 16, FIXED), 1000000000,
      .has_zone = !g_str_equal (format, GST_ROW_ARROW_WIDE_TIMESTAMP) };
    return TRUE;
  }
  if (g_str_has_prefix (format, "w:"))
    return parse_fixed (self, GST_ROW_ARROW_BINARY, format + 2);
  if (g_str_has_prefix (format, "+w:"))
    return parse_fixed (self, GST_ROW_ARROW_LIST, format + 3);
  if (g_str_has_prefix (format, "d:"))
    return parse_decimal (self, format + 2);
  return format[0] == 't' && parse_temporal (self, format + 1);
}

static gboolean
parse_period (GstRowPeriodUnit *unit, GBytes *metadata)
{
  g_autofree char *json =
      gst_row_arrow_metadata_dup (metadata, GST_ROW_ARROW_EXTENSION_METADATA_KEY);
  g_auto (GStrv) parts = g_strsplit (json != NULL ? json : "", "\"", 5);

  /* {"freq": "M"} */
  return g_strv_length (parts) == 5 && gst_row_period_unit_parse (unit, parts[3]);
}

/* An extension that is unknown, or on another kind, leaves its storage type. */
gboolean
gst_row_arrow_type_parse (GstRowArrowType *self, const char *format, GBytes *metadata)
{
  g_autofree char *name =
      gst_row_arrow_metadata_dup (metadata, GST_ROW_ARROW_EXTENSION_KEY);

  if (!parse_format (self, format))
    return FALSE;
  /* pandas' greatest timestamp is no infinity. */
  self->has_infinity = g_str_equal (format, "tdD") ||
      (self->kind == GST_ROW_ARROW_TIMESTAMP && self->ticks < 1000000000);
  if (name == NULL)
    return TRUE;
  if (g_str_equal (name, GST_ROW_ARROW_UUID_NAME) && g_str_equal (format, "w:16"))
    self->kind = GST_ROW_ARROW_UUID;
  else if (g_str_equal (name, GST_ROW_ARROW_UTC_TIME_NAME))
    self->has_zone |= self->kind == GST_ROW_ARROW_TIME;
  else if (g_str_equal (name, GST_ROW_ARROW_JSON_NAME) &&
      self->kind == GST_ROW_ARROW_TEXT)
    self->meaning = GST_ROW_ARROW_JSON;
  else if (g_str_equal (name, GST_ROW_ARROW_GEOMETRY_NAME) &&
      self->kind == GST_ROW_ARROW_BINARY && self->layout != GST_ROW_ARROW_FIXED)
    self->meaning = GST_ROW_ARROW_GEOMETRY;
  else if (g_str_equal (name, GST_ROW_ARROW_PERIOD_NAME) && g_str_equal (format, "l") &&
      parse_period (&self->period, metadata))
    self->meaning = GST_ROW_ARROW_PERIOD;
  return TRUE;
}

GstRowColumnType
gst_row_arrow_type_to_column_type (const GstRowArrowType *self)
{
  if (self->meaning != GST_ROW_ARROW_PLAIN)
    return self->meaning == GST_ROW_ARROW_JSON ? GST_ROW_COLUMN_TYPE_JSON
                                               : GST_ROW_COLUMN_TYPE_TEXT;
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
