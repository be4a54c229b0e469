/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/arrow/arrow-field.h"

#include "base/error.h"
#include "formats/arrow/arrow-native.h"
#include "row/native-type.h"
#include "row/record.h"

char *
gst_row_arrow_field_dup_metadata (const GstRowArrowField *self, const char *key)
{
  return gst_row_arrow_metadata_dup (self->metadata, key);
}

static void
append_sized (GByteArray *out, const char *bytes, guint32 size)
{
  g_byte_array_append (out, (const guint8 *) &size, sizeof size);
  g_byte_array_append (out, (const guint8 *) bytes, size);
}

void
gst_row_arrow_field_set_metadata (
    GstRowArrowField *self, const char *key, const char *value)
{
  GByteArray *out = g_byte_array_new ();
  const char *name, *old;
  gsize at = 0, name_size, size;
  guint32 n_pairs = 1;

  while ((name = gst_row_arrow_metadata_next (self->metadata, &at, &name_size)) != NULL &&
      (old = gst_row_arrow_metadata_next (self->metadata, &at, &size)) != NULL) {
    if (name_size != strlen (key) || memcmp (name, key, name_size) != 0) {
      append_sized (out, name, name_size);
      append_sized (out, old, size);
      n_pairs++;
    }
  }
  append_sized (out, key, strlen (key));
  append_sized (out, value, strlen (value));
  g_byte_array_prepend (out, (const guint8 *) &n_pairs, sizeof n_pairs);
  g_clear_pointer (&self->metadata, g_bytes_unref);
  self->metadata = g_byte_array_free_to_bytes (out);
}

static gboolean
fail_on_format (const char *format, GError **error)
{
  g_autofree char *quoted = gst_row_quote (format, -1);
  const char *name = quoted;

  if (g_str_has_prefix (format, "+u"))
    name = "union";
  else if (g_str_equal (format, "+r"))
    name = "run-end encoded";
  return gst_row_fail (error, UNSUPPORTED,
      "Arrow's type %s is not supported.\nCast the column first, for instance to text.",
      name);
}

static gboolean
has_right_children (const GstRowArrowField *self, GstRowArrowKind kind)
{
  const guint count = gst_row_arrow_field_count_children (self);
  const GstRowArrowField *entry;

  if (kind == GST_ROW_ARROW_STRUCT)
    return count <= GST_ROW_MAX_COLUMNS;
  if (kind != GST_ROW_ARROW_MAP || count != 1)
    return count == (kind >= GST_ROW_ARROW_LIST);
  entry = gst_row_arrow_field_get_child (self, 0);
  return g_str_equal (entry->format, "+s") && !entry->has_dictionary &&
      gst_row_arrow_field_count_children (entry) == 2;
}

static gboolean
check (const GstRowArrowField *self, guint depth, GError **error)
{
  GstRowArrowType type;

  if (depth > GST_ROW_ARROW_MAX_DEPTH)
    return gst_row_fail (
        error, LIMIT, "it is nested more than %d deep.", GST_ROW_ARROW_MAX_DEPTH);
  if (!gst_row_arrow_type_parse (&type, self->format, self->metadata) ||
      strchr ("cCsSiIlL", self->index_format) == NULL)
    return fail_on_format (self->format, error);
  if (self->name != NULL && !g_utf8_validate (self->name, -1, NULL))
    return gst_row_fail (error, FORMAT, "a name is not valid UTF-8.");
  if (!has_right_children (self, type.kind))
    return gst_row_fail (error, FORMAT, "its type has too many fields, or too few.");
  for (guint i = 0; i < gst_row_arrow_field_count_children (self); i++)
    if (!check (gst_row_arrow_field_get_child (self, i), depth + 1, error))
      return FALSE;
  return TRUE;
}

gboolean
gst_row_arrow_field_check (const GstRowArrowField *self, GError **error)
{
  return check (self, 0, error);
}

gboolean
gst_row_arrow_field_add_to_schema (
    const GstRowArrowField *self, GstRowSchema *schema, GError **error)
{
  g_autofree char *zone =
      gst_row_arrow_field_dup_metadata (self, GST_ROW_ARROW_LOCAL_ZONE_KEY);
  g_autofree char *native = NULL;
  GstRowArrowField unmarked = *self;
  GstRowArrowType type;

  if (!gst_row_arrow_field_check (self, error))
    return gst_row_error_name_column (error, self->name);
  gst_row_arrow_type_parse (&type, self->format, self->metadata);
  if (zone != NULL)
    unmarked.metadata = NULL;
  if (!g_str_has_prefix (self->format, GST_ROW_ARROW_WIDE_TIMESTAMP))
    native = gst_row_arrow_native_write (&unmarked);
  return gst_row_schema_add (schema,
      (GstRowColumn){ self->name, gst_row_arrow_type_to_column_type (&type), native },
      error);
}

/* A column keeps its native type when it gets cells from elsewhere, or another type. */
static gboolean
init_from_native (GstRowArrowField *self, const GstRowColumn *column)
{
  const char *native = column->native_type;
  const char *text = native != NULL && g_str_has_prefix (native, GST_ROW_ARROW_PREFIX)
      ? native + strlen (GST_ROW_ARROW_PREFIX)
      : gst_row_native_type_to_arrow (native);
  GstRowArrowType type;

  if (text == NULL || !gst_row_arrow_native_parse (self, text))
    return FALSE;
  gst_row_arrow_type_parse (&type, self->format, self->metadata);
  if (gst_row_arrow_type_to_column_type (&type) == column->type &&
      !(column->has_untyped_cells && column->type <= GST_ROW_COLUMN_TYPE_TEXT))
    return TRUE;
  gst_row_arrow_field_clear (self);
  return FALSE;
}

gboolean
gst_row_arrow_field_init_for_column (GstRowArrowField *self, const GstRowColumn *column)
{
  static const char *const formats[] = {
    [GST_ROW_COLUMN_TYPE_UNTYPED] = "u",
    [GST_ROW_COLUMN_TYPE_TEXT] = "u",
    [GST_ROW_COLUMN_TYPE_BOOLEAN] = "b",
    [GST_ROW_COLUMN_TYPE_INTEGER] = "l",
    [GST_ROW_COLUMN_TYPE_FLOAT] = "g",
    [GST_ROW_COLUMN_TYPE_DECIMAL] = ("d:" G_STRINGIFY (GST_ROW_MAX_NATIVE_DIGITS) ",0"),
    [GST_ROW_COLUMN_TYPE_DATE] = "tdD",
    [GST_ROW_COLUMN_TYPE_TIMESTAMP] = "tsu:",
    [GST_ROW_COLUMN_TYPE_TIMESTAMP_TZ] = "tsu:UTC",
    [GST_ROW_COLUMN_TYPE_BINARY] = "z",
    [GST_ROW_COLUMN_TYPE_JSON] = "u",
  };
  guint precision, scale;

  *self = (GstRowArrowField){ 0 };
  if (init_from_native (self, column)) {
    self->name = g_strdup (column->name);
    return TRUE;
  }
  *self = (GstRowArrowField){ g_strdup (column->name), g_strdup (formats[column->type]),
    .metadata = g_bytes_new (NULL, 0) };
  switch (column->type) {
    case GST_ROW_COLUMN_TYPE_JSON:
      gst_row_arrow_field_set_metadata (
          self, GST_ROW_ARROW_EXTENSION_KEY, GST_ROW_ARROW_JSON_NAME);
      return TRUE;
    case GST_ROW_COLUMN_TYPE_DECIMAL:
      if (!gst_row_column_get_decimal_size (column, &precision, &scale))
        return FALSE;
      g_free (self->format);
      self->format = g_strdup_printf ("d:%u,%u", precision, scale);
      return TRUE;
    case GST_ROW_COLUMN_TYPE_TIMESTAMP:
    case GST_ROW_COLUMN_TYPE_TIMESTAMP_TZ:
      if (!gst_row_column_has_nanoseconds (column))
        return FALSE;
      self->format[strlen ("ts")] = 'n';
      return TRUE;
    default:
      return TRUE;
  }
}
