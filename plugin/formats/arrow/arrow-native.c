/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/arrow/arrow-native.h"

#include "row/native-type.h"

#define DELIMITERS "{}<>;= "

/* Writing */

static void
append_text (GString *out, const char *text, gsize size, char end)
{
  g_autofree char *escaped = g_uri_escape_bytes ((const guint8 *) text, size, ":,+/");

  g_string_append (out, escaped);
  if (end != '\0')
    g_string_append_c (out, end);
}

static gboolean
is_key (const char *text, gsize size, const char *key)
{
  return size == strlen (key) && memcmp (text, key, size) == 0;
}

/* A field's id means something only in its own file. */
static void
append_all_metadata (GString *out, GBytes *metadata)
{
  const char *key, *value;
  gsize at = 0, key_size, size;

  while ((key = gst_row_arrow_metadata_next (metadata, &at, &key_size)) != NULL &&
      (value = gst_row_arrow_metadata_next (metadata, &at, &size)) != NULL) {
    if (!is_key (key, key_size, "PARQUET:field_id")) {
      append_text (out, key, key_size, '=');
      append_text (out, value, size, ';');
    }
  }
}

static void
append_extension (GString *out, GBytes *metadata)
{
  static const char *const keys[] = { GST_ROW_ARROW_EXTENSION_KEY,
    GST_ROW_ARROW_EXTENSION_METADATA_KEY };

  for (guint i = 0; i < G_N_ELEMENTS (keys); i++) {
    g_autofree char *value = gst_row_arrow_metadata_dup (metadata, keys[i]);

    if (value != NULL && *value != '\0') {
      append_text (out, keys[i], strlen (keys[i]), '=');
      append_text (out, value, strlen (value), ';');
    }
  }
}

static void
append_metadata (GString *out, GBytes *metadata, gboolean is_exact)
{
  const gsize start = out->len;

  (is_exact ? append_all_metadata : append_extension) (out, metadata);
  if (out->len > start)
    g_string_append_c (g_string_insert_c (out, (gssize) start, '{'), '}');
}

/* Formats that are not Arrow's own give way to those that are. */
static char *
choose_format (const char *format, const GstRowArrowType *type, gboolean is_exact)
{
  if (*format == '_')
    return type->kind == GST_ROW_ARROW_DECIMAL
        ? g_strdup ("d:38,0")
        : g_strconcat ("tsn", strchr (format, ':'), NULL);
  if (!is_exact && type->kind == GST_ROW_ARROW_DECIMAL)
    return g_strdup_printf ("d:%d,%d%s", type->precision, type->scale,
        type->precision > GST_ROW_MAX_NATIVE_DIGITS ? ",256" : "");
  if (!is_exact && type->kind == GST_ROW_ARROW_DATE)
    return g_strdup ("tdD");
  if (is_exact || type->layout == GST_ROW_ARROW_FIXED || type->kind == GST_ROW_ARROW_MAP)
    return g_strdup (format);
  return g_strdup (type->kind == GST_ROW_ARROW_LIST ? "+l"
          : type->kind == GST_ROW_ARROW_TEXT        ? "u"
                                                    : "z");
}

static void
append_field (
    GString *out, const GstRowArrowField *field, gboolean is_entry, gboolean is_exact)
{
  g_autofree char *format = NULL;
  GstRowArrowType type;

  gst_row_arrow_type_parse (&type, field->format, field->metadata);
  format = choose_format (field->format, &type, is_exact);
  g_string_append (out, is_exact && field->has_dictionary ? "#" : "");
  append_text (out, format, strlen (format), '\0');
  append_metadata (out, field->metadata, is_exact);
  if (type.kind < GST_ROW_ARROW_LIST)
    return;

  g_string_append_c (out, '<');
  for (guint i = 0; i < gst_row_arrow_field_count_children (field); i++) {
    const GstRowArrowField *child = gst_row_arrow_field_get_child (field, i);
    const gboolean is_map = type.kind == GST_ROW_ARROW_MAP;
    const char *name = child->name;

    if (!is_exact && is_entry)
      name = i == 0 ? "key" : "value";
    else if (!is_exact && type.kind != GST_ROW_ARROW_STRUCT)
      name = is_map ? "entries" : "item";
    append_text (out, name, strlen (name), '=');
    if (is_map || (is_entry && i == 0) || (is_exact && child->is_required))
      g_string_append_c (out, '!');
    append_field (out, child, is_map, is_exact);
    g_string_append_c (out, ';');
  }
  g_string_append_c (out, '>');
}

char *
gst_row_arrow_native_write (const GstRowArrowField *field)
{
  g_autoptr (GString) values = g_string_new (NULL), exact = g_string_new (NULL);

  append_field (values, field, FALSE, FALSE);
  append_field (exact, field, FALSE, TRUE);
  return g_strconcat (GST_ROW_ARROW_PREFIX, values->str,
      g_string_equal (values, exact) ? NULL : " ", exact->str, NULL);
}

/* Reading */

static gboolean
take (const char **at, char byte)
{
  return **at == byte && ++*at != NULL;
}

/* Takes @end too, unless that is 0. */
static GBytes *
take_bytes (const char **at, char end)
{
  const char *start = *at;
  const gsize size = strcspn (start, DELIMITERS);

  *at += size;
  return end == '\0' || take (at, end)
      ? g_uri_unescape_bytes (start, (gssize) size, NULL, NULL)
      : NULL;
}

static char *
take_text (const char **at, char end)
{
  g_autoptr (GBytes) bytes = take_bytes (at, end);
  gsize size;
  const char *text = bytes != NULL ? g_bytes_get_data (bytes, &size) : NULL;

  return bytes != NULL ? g_strndup (size > 0 ? text : "", size) : NULL;
}

static GBytes *
take_metadata (const char **at)
{
  g_autoptr (GByteArray) out = NULL;
  guint32 count = 0;

  if (!take (at, '{'))
    return g_bytes_new (NULL, 0);
  for (out = g_byte_array_new (); count % 2 == 1 || !take (at, '}'); count++) {
    g_autoptr (GBytes) bytes = take_bytes (at, count % 2 == 0 ? '=' : ';');
    guint32 size;

    if (bytes == NULL)
      return NULL;
    size = g_bytes_get_size (bytes);
    g_byte_array_append (out, (const guint8 *) &size, sizeof size);
    if (size > 0)
      g_byte_array_append (out, g_bytes_get_data (bytes, NULL), size);
  }
  count /= 2;
  g_byte_array_prepend (out, (const guint8 *) &count, sizeof count);
  return g_byte_array_free_to_bytes (g_steal_pointer (&out));
}

static gboolean
take_field (const char **at, GstRowArrowField *field, guint depth)
{
  field->is_required = take (at, '!');
  field->has_dictionary = take (at, '#');
  if (depth > GST_ROW_ARROW_MAX_DEPTH || (field->format = take_text (at, '\0')) == NULL ||
      (field->metadata = take_metadata (at)) == NULL)
    return FALSE;
  if (!take (at, '<'))
    return TRUE;
  field->children = gst_row_arrow_fields_new ();
  for (guint i = 0; !take (at, '>'); i++) {
    GstRowArrowField *child;

    g_array_set_size (field->children, i + 1);
    child = gst_row_arrow_field_get_child (field, i);
    if ((child->name = take_text (at, '=')) == NULL ||
        !take_field (at, child, depth + 1) || !take (at, ';'))
      return FALSE;
  }
  return TRUE;
}

gboolean
gst_row_arrow_native_parse (GstRowArrowField *field, const char *text)
{
  const char *space = strchr (text, ' '), *at = space != NULL ? space + 1 : text;

  if (take_field (&at, field, 0) && *at == '\0' &&
      gst_row_arrow_field_check (field, NULL))
    return TRUE;
  gst_row_arrow_field_clear (field);
  *field = (GstRowArrowField){ 0 };
  return FALSE;
}
