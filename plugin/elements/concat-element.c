/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "elements/concat-element.h"

#include "elements/set-inputs.h"

#define PROP_SKIPPED_ROWS (GST_ROW_OPTION_ID + 1)

G_DEFINE_ABSTRACT_TYPE (GstRowConcatElement, gst_row_concat_element, GST_TYPE_ROW_ELEMENT)

GstRowStream *
gst_row_concat_element_open (GstRowConcatElement *self, const GstRowConcatInput *inputs,
    guint n_inputs, GError **error)
{
  GST_OBJECT_LOCK (self);
  self->n_skipped = 0;
  GST_OBJECT_UNLOCK (self);
  return gst_row_set_inputs_open (&self->parent, &self->options, inputs, n_inputs, error);
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  if (id == GST_ROW_OPTION_ID) {
    gst_row_element_get_option (object, id, value, pspec);
    return;
  }
  GST_OBJECT_LOCK (object);
  g_value_set_uint64 (value, GST_ROW_CONCAT_ELEMENT (object)->n_skipped);
  GST_OBJECT_UNLOCK (object);
}

static void
gst_row_concat_element_class_init (GstRowConcatElementClass *concat_class)
{
  GstRowElementClass *klass = GST_ROW_ELEMENT_CLASS (concat_class);
  const gsize offset = G_STRUCT_OFFSET (GstRowConcatElement, options);

  gst_row_element_class_add_pad (klass, "src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_ROW_CAPS);
  gst_row_element_class_add_options (klass, gst_row_concat_options, offset);
  gst_row_element_class_add_options (klass, gst_row_concat_source_options, offset);
  G_OBJECT_CLASS (klass)->get_property = get_property;
  g_object_class_install_property (G_OBJECT_CLASS (klass), PROP_SKIPPED_ROWS,
      g_param_spec_uint64 ("skipped-rows", "Skipped rows",
          "The empty rows that the inputs have skipped", 0, G_MAXUINT64, 0,
          G_PARAM_READABLE | G_PARAM_STATIC_STRINGS));
}

static void
gst_row_concat_element_init (GstRowConcatElement *self)
{
}
