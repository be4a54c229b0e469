/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The base class's properties. */
#include "pads/element-private.h"

typedef struct {
  const GstRowOption *options; /* a table, or one of its entries */
  gsize offset;                /* of its struct in the instance */
} Placement;

static GQuark
placement_quark (void)
{
  return g_quark_from_static_string ("gst-row-option");
}

void
gst_row_element_class_add_options (
    GstRowElementClass *klass, const GstRowOption *table, gsize offset)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->set_property = gst_row_element_set_option;
  object_class->get_property = gst_row_element_get_option;
  klass->option_tables = g_slist_prepend (klass->option_tables,
      g_memdup2 (&(Placement){ table, offset }, sizeof (Placement)));

  for (const GstRowOption *option = table; option->name != NULL; option++) {
    GParamSpec *pspec = gst_row_option_make_pspec (option);

    g_param_spec_set_qdata_full (pspec, placement_quark (),
        g_memdup2 (&(Placement){ option, offset }, sizeof (Placement)), g_free);
    g_object_class_install_property (object_class, GST_ROW_OPTION_ID, pspec);
  }
}

static void
for_each_table (GstRowElement *self, void (*visit) (const GstRowOption *, gpointer))
{
  for (GSList *link = GST_ROW_ELEMENT_GET_CLASS (self)->option_tables; link;
       link = link->next) {
    const Placement *table = link->data;

    visit (table->options, G_STRUCT_MEMBER_P (self, table->offset));
  }
}

void
gst_row_element_init_options (GstRowElement *self)
{
  gst_row_element_get_private (self)->set_options =
      g_hash_table_new (g_str_hash, g_str_equal);
  for_each_table (self, gst_row_options_init);
}

void
gst_row_element_clear_options (GstRowElement *self)
{
  g_hash_table_unref (gst_row_element_get_private (self)->set_options);
  for_each_table (self, gst_row_options_clear);
}

void
gst_row_element_set_option (
    GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GstRowElementPrivate *priv = gst_row_element_get_private (GST_ROW_ELEMENT (object));
  const Placement *option = g_param_spec_get_qdata (pspec, placement_quark ());
  gboolean is_started;

  GST_OBJECT_LOCK (object);
  is_started = priv->cancellable != NULL;
  if (!is_started) {
    gst_row_option_set (
        option->options, G_STRUCT_MEMBER_P (object, option->offset), value);
    g_hash_table_add (priv->set_options, (gpointer) pspec->name);
  }
  GST_OBJECT_UNLOCK (object);

  if (is_started)
    g_warning ("%s cannot be changed while %s is running", pspec->name,
        GST_OBJECT_NAME (object));
}

void
gst_row_element_get_option (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  const Placement *option = g_param_spec_get_qdata (pspec, placement_quark ());

  GST_OBJECT_LOCK (object);
  gst_row_option_get (option->options, G_STRUCT_MEMBER_P (object, option->offset), value);
  GST_OBJECT_UNLOCK (object);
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
