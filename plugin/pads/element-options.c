/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The base class's properties. */
#include "pads/element-private.h"

#include "base/url.h"

typedef struct {
  const GstRowOption *option;
  gsize offset; /* of its struct in the instance */
} Placement;

static GQuark
placement_quark (void)
{
  return g_quark_from_static_string ("gst-row-option");
}

/* @option has the property's default, and @placement says where its value is kept. */
static void
install (GstRowElementClass *klass, const GstRowOption *option, Placement placement)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GParamSpec *pspec = gst_row_option_make_pspec (option);

  object_class->set_property = gst_row_element_set_option;
  object_class->get_property = gst_row_element_get_option;
  g_param_spec_set_qdata_full (
      pspec, placement_quark (), g_memdup2 (&placement, sizeof placement), g_free);
  g_object_class_install_property (object_class, GST_ROW_OPTION_ID, pspec);
}

void
gst_row_element_class_add_options (
    GstRowElementClass *klass, const GstRowOption *table, gsize offset)
{
  for (const GstRowOption *option = table; option->name != NULL; option++)
    install (klass, option, (Placement){ option, offset });
}

void
gst_row_element_class_override_default (
    GstRowElementClass *klass, const char *name, gint64 value)
{
  GParamSpec *inherited = g_object_class_find_property (G_OBJECT_CLASS (klass), name);
  const Placement *placement = g_param_spec_get_qdata (inherited, placement_quark ());
  GstRowOption option = *placement->option;

  g_return_if_fail (option.type != G_TYPE_STRING);

  option.default_number = value;
  install (klass, &option, *placement);
}

/* Sets each option to its property's default, or else frees its string. */
static void
reset_options (GstRowElement *self, gboolean to_defaults)
{
  guint count;
  g_autofree GParamSpec **pspecs =
      g_object_class_list_properties (G_OBJECT_GET_CLASS (self), &count);

  for (guint i = 0; i < count; i++) {
    const Placement *placement = g_param_spec_get_qdata (pspecs[i], placement_quark ());
    g_auto (GValue) zero = G_VALUE_INIT;

    if (placement != NULL)
      gst_row_option_set (placement->option, G_STRUCT_MEMBER_P (self, placement->offset),
          to_defaults ? g_param_spec_get_default_value (pspecs[i])
                      : g_value_init (&zero, pspecs[i]->value_type));
  }
}

void
gst_row_element_init_options (GstRowElement *self)
{
  gst_row_element_get_private (self)->set_options =
      g_hash_table_new (g_str_hash, g_str_equal);
  reset_options (self, TRUE);
}

void
gst_row_element_clear_options (GstRowElement *self)
{
  g_hash_table_unref (gst_row_element_get_private (self)->set_options);
  reset_options (self, FALSE);
}

void
gst_row_element_set_option (
    GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GstRowElementPrivate *priv = gst_row_element_get_private (GST_ROW_ELEMENT (object));
  const Placement *placement = g_param_spec_get_qdata (pspec, placement_quark ());
  gboolean is_started;

  GST_OBJECT_LOCK (object);
  is_started = priv->cancellable != NULL;
  if (!is_started) {
    gst_row_option_set (
        placement->option, G_STRUCT_MEMBER_P (object, placement->offset), value);
    g_hash_table_add (priv->set_options, (gpointer) pspec->name);
  }
  GST_OBJECT_UNLOCK (object);

  if (is_started)
    g_warning ("%s cannot be changed while %s is running", pspec->name,
        GST_OBJECT_NAME (object));
}

/* Graphs and logs of a pipeline show its properties. */
static void
redact (const char *property, GValue *value)
{
  static const char *const single[] = { "location", "decisions", NULL };
  const char *text = G_VALUE_HOLDS_STRING (value) ? g_value_get_string (value) : NULL;

  if (text != NULL && g_strv_contains (single, property))
    g_value_take_string (value, gst_row_url_redact (text));
  else if (text != NULL && g_str_equal (property, "locations"))
    g_value_take_string (value, gst_row_url_redact_list (text));
}

void
gst_row_element_get_option (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  const Placement *placement = g_param_spec_get_qdata (pspec, placement_quark ());

  GST_OBJECT_LOCK (object);
  gst_row_option_get (
      placement->option, G_STRUCT_MEMBER_P (object, placement->offset), value);
  GST_OBJECT_UNLOCK (object);
  redact (pspec->name, value);
}

gboolean
gst_row_element_was_set (GstRowElement *self, const char *option)
{
  gboolean was_set;

  GST_OBJECT_LOCK (self);
  was_set =
      g_hash_table_contains (gst_row_element_get_private (self)->set_options, option);
  GST_OBJECT_UNLOCK (self);
  return was_set;
}
