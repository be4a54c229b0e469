/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/pipeline.h"

#include "base/error.h"
#include "pads/inlet.h"
#include "tools/plugins.h"

static GstElement *
add_element (GstElement *pipeline, const Node *node, const char *name)
{
  GstElement *element = gst_element_factory_make (node->factory, name);

  for (guint i = 0; i < node->settings->len; i++) {
    const Setting *setting = &g_array_index (node->settings, Setting, i);

    /* Parsing would take a text's quotes off, and read NULL as no text. */
    if (G_IS_PARAM_SPEC_STRING (g_object_class_find_property (
            G_OBJECT_GET_CLASS (element), setting->property)))
      g_object_set (element, setting->property, setting->value, NULL);
    else
      gst_util_set_object_arg (G_OBJECT (element), setting->property, setting->value);
  }
  gst_bin_add (GST_BIN (pipeline), element);
  return element;
}

GstElement *
pipeline_new (const Plan *plan, GError **error)
{
  g_autoptr (GstElement) pipeline = NULL;
  GstElement *operation;
  gboolean is_linked = TRUE;

  if (plan->has_database && !plugins_load_sql (error))
    return NULL;

  pipeline = gst_object_ref_sink (gst_pipeline_new (NULL));
  operation = add_element (pipeline, plan->operation, plan->name);
  for (guint i = 0; i < plan->sources->len; i++) {
    const Node *node = plan->sources->pdata[i];

    is_linked &= gst_element_link_pads (
        add_element (pipeline, node, node->pad), "src", operation, node->pad);
  }
  for (guint i = 0; i < plan->sinks->len; i++) {
    const Node *node = plan->sinks->pdata[i];

    is_linked &= gst_element_link_pads (
        operation, node->pad, add_element (pipeline, node, node->pad), "sink");
  }

  if (is_linked)
    return g_steal_pointer (&pipeline);
  gst_row_set_error (
      error, FAILED, "the plugin does not fit this command.\nInstall rowjoin again.");
  return NULL;
}

guint64
pipeline_count_rows (GstElement *pipeline, const Plan *plan, const Node *node)
{
  g_autoptr (GstElement) operation = gst_bin_get_by_name (GST_BIN (pipeline), plan->name);
  g_autoptr (GstPad) pad = gst_element_get_static_pad (operation, node->pad);
  g_autoptr (GstPad) peer = gst_pad_get_peer (pad);

  return gst_row_inlet_count (GST_ROW_INLET (GST_PAD_IS_SINK (pad) ? pad : peer));
}

guint64
pipeline_count_empty_rows (GstElement *pipeline, const Plan *plan)
{
  g_autoptr (GstElement) operation = gst_bin_get_by_name (GST_BIN (pipeline), plan->name);
  guint64 count = 0;

  if (plan->sources->len == 0)
    g_object_get (operation, "skipped-rows", &count, NULL);
  for (guint i = 0; i < plan->sources->len; i++) {
    const Node *node = plan->sources->pdata[i];
    g_autoptr (GstPad) pad = gst_element_get_static_pad (operation, node->pad);

    count += gst_row_inlet_count_empty_rows (GST_ROW_INLET (pad));
  }
  return count;
}
