/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "pads/options.h"

#include "base/error.h"

#define FLAGS (G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_READY)

/* "max-row-size" gives "Max row size". The result is never freed. */
static const char *
make_nick (const char *name)
{
  g_autofree char *nick = g_strdelimit (g_strdup (name), "-", ' ');

  *nick = g_ascii_toupper (*nick);
  return g_intern_string (nick);
}

GParamSpec *
gst_row_option_make_pspec (const GstRowOption *self)
{
  const char *name = self->name, *nick = make_nick (name), *blurb = self->blurb;

  switch (self->type) {
    case G_TYPE_STRING:
      return g_param_spec_string (name, nick, blurb, self->default_text, FLAGS);
    case G_TYPE_BOOLEAN:
      return g_param_spec_boolean (name, nick, blurb, self->default_number, FLAGS);
    case G_TYPE_INT64:
      return g_param_spec_int64 (
          name, nick, blurb, G_MININT64, G_MAXINT64, self->default_number, FLAGS);
    case G_TYPE_DOUBLE:
      return g_param_spec_double (
          name, nick, blurb, -G_MAXDOUBLE, G_MAXDOUBLE, self->default_fraction, FLAGS);
    default:
      return g_param_spec_enum (
          name, nick, blurb, self->get_enum_type (), self->default_number, FLAGS);
  }
}

void
gst_row_option_set (const GstRowOption *self, gpointer options, const GValue *value)
{
  gpointer member = G_STRUCT_MEMBER_P (options, self->offset);

  switch (self->type) {
    case G_TYPE_STRING:
      g_free (*(char **) member);
      *(char **) member = g_value_dup_string (value);
      break;
    case G_TYPE_BOOLEAN:
      *(gboolean *) member = g_value_get_boolean (value);
      break;
    case G_TYPE_INT64:
      *(gint64 *) member = g_value_get_int64 (value);
      break;
    case G_TYPE_DOUBLE:
      *(double *) member = g_value_get_double (value);
      break;
    default:
      *(int *) member = g_value_get_enum (value);
  }
}

void
gst_row_option_get (const GstRowOption *self, gconstpointer options, GValue *value)
{
  gconstpointer member = G_STRUCT_MEMBER_P (options, self->offset);

  switch (self->type) {
    case G_TYPE_STRING:
      g_value_set_string (value, *(char *const *) member);
      break;
    case G_TYPE_BOOLEAN:
      g_value_set_boolean (value, *(const gboolean *) member);
      break;
    case G_TYPE_INT64:
      g_value_set_int64 (value, *(const gint64 *) member);
      break;
    case G_TYPE_DOUBLE:
      g_value_set_double (value, *(const double *) member);
      break;
    default:
      g_value_set_enum (value, *(const int *) member);
  }
}

void
gst_row_options_init (const GstRowOption *table, gpointer options)
{
  for (const GstRowOption *option = table; option->name != NULL; option++) {
    gpointer member = G_STRUCT_MEMBER_P (options, option->offset);

    if (option->type == G_TYPE_STRING)
      *(char **) member = g_strdup (option->default_text);
    else if (option->type == G_TYPE_INT64)
      *(gint64 *) member = option->default_number;
    else if (option->type == G_TYPE_DOUBLE)
      *(double *) member = option->default_fraction;
    else
      *(int *) member = option->default_number;
  }
}

void
gst_row_options_clear (const GstRowOption *table, gpointer options)
{
  for (const GstRowOption *option = table; option->name != NULL; option++)
    if (option->type == G_TYPE_STRING)
      g_clear_pointer ((char **) G_STRUCT_MEMBER_P (options, option->offset), g_free);
}

static gboolean
convert (const GValue *given, GValue *value)
{
  if (G_VALUE_HOLDS_STRING (given) && !G_VALUE_HOLDS_STRING (value))
    return g_value_get_string (given) != NULL &&
        gst_value_deserialize (value, g_value_get_string (given));
  return g_value_transform (given, value);
}

gboolean
gst_row_options_take (
    const GstRowOption *table, gpointer options, GstStructure *fields, GError **error)
{
  for (const GstRowOption *option = table; option->name != NULL; option++) {
    const GValue *given = gst_structure_get_value (fields, option->name);
    g_auto (GValue) value = G_VALUE_INIT;

    if (given == NULL)
      continue;
    g_value_init (
        &value, option->type == G_TYPE_ENUM ? option->get_enum_type () : option->type);
    if (!convert (given, &value)) {
      g_autofree char *text = g_strdup_value_contents (given);

      return gst_row_fail (
          error, SETTINGS, "{%s=%s} is not a value that it takes.", option->name, text);
    }
    gst_row_option_set (option, options, &value);
    gst_structure_remove_field (fields, option->name);
  }
  return TRUE;
}

GType
gst_row_enum_from_table (gsize *type, const char *name, gconstpointer table,
    gsize row_size, gsize description_offset)
{
  if (g_once_init_enter (type)) {
    GArray *values = g_array_new (TRUE, TRUE, sizeof (GEnumValue));

    for (const char *row = table; G_STRUCT_MEMBER (const char *, row, 0) != NULL;
         row += row_size) {
      GEnumValue value = { values->len,
        G_STRUCT_MEMBER (const char *, row, description_offset),
        G_STRUCT_MEMBER (const char *, row, 0) };

      g_array_append_val (values, value);
    }
    g_once_init_leave (
        type, g_enum_register_static (name, (GEnumValue *) g_array_free (values, FALSE)));
  }
  return *type;
}
