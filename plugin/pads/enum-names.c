/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "pads/enum-names.h"

#define PREFIX "GST_ROW"

/* The value with the longest nick that @text ends in. */
static const GEnumValue *
find_by_c_name (const GEnumClass *values, const char *text)
{
  g_autofree char *name = g_strdelimit (g_ascii_strdown (text, -1), "_", '-');
  const GEnumValue *found = NULL;

  if (!g_str_has_prefix (text, PREFIX))
    return NULL;
  for (const char *at = name; found == NULL && (at = strchr (at, '-')) != NULL;)
    found = g_enum_get_value_by_nick ((GEnumClass *) values, ++at);
  return found;
}

static gboolean
deserialize (GValue *value, const char *text)
{
  g_autoptr (GEnumClass) values = g_type_class_ref (G_VALUE_TYPE (value));
  const GEnumValue *found = g_enum_get_value_by_nick (values, text);
  gint64 number;

  if (found == NULL)
    found = g_enum_get_value_by_name (values, text);
  if (found == NULL)
    found = g_ascii_string_to_signed (text, 10, 0, G_MAXINT, &number, NULL)
        ? g_enum_get_value (values, (int) number)
        : find_by_c_name (values, text);
  if (found != NULL)
    g_value_set_enum (value, found->value);
  return found != NULL;
}

/* Class initializers, which call this, never run side by side. */
void
gst_row_enum_accept_c_names (GType type)
{
  const GQuark key = g_quark_from_static_string ("gst-row-has-c-names");
  GstValueTable *table;

  if (g_type_get_qdata (type, key) != NULL)
    return;
  /* GStreamer keeps the pointer, so the table must last as long as the type. */
  table = g_new (GstValueTable, 1);
  *table = (GstValueTable){ .type = type, .deserialize = deserialize };
  g_type_set_qdata (type, key, table);
  gst_value_register (table);
}
