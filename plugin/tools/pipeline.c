/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/pipeline.h"

#include "base/error.h"
#include "pads/inlet.h"
#include "tools/plugins.h"

#define NODE_KEY "rowjoin-node"

GstElement *
pipeline_make_element (const Node *node)
{
  GstElement *element = gst_element_factory_make (node->factory, node->name);

  for (guint i = 0; i < node->settings->len; i++) {
    const Setting *setting = &g_array_index (node->settings, Setting, i);

    /* Parsing would take a text's quotes off, and read NULL as no text. */
    if (G_IS_PARAM_SPEC_STRING (g_object_class_find_property (
            G_OBJECT_GET_CLASS (element), setting->property)))
      g_object_set (element, setting->property, setting->value, NULL);
    else
      gst_util_set_object_arg (G_OBJECT (element), setting->property, setting->value);
  }
  g_object_set_data (G_OBJECT (element), NODE_KEY, (gpointer) node);
  return element;
}

static GstElement *
dup_operation (GstElement *pipeline, const Node *node)
{
  return gst_bin_get_by_name (GST_BIN (pipeline), node->name);
}

/* Whether @operation reads the file of @source itself, as a concatenation does. */
static gboolean
give_file (GstElement *operation, GstElement *source)
{
  gboolean is_taken = FALSE;

  if (g_signal_lookup ("add-file", G_OBJECT_TYPE (operation)) != 0)
    g_signal_emit_by_name (operation, "add-file", source, &is_taken);
  return is_taken;
}

/* Files that a concatenation reads itself share a rename or an explode only with each
 * other. */
static gboolean
shares_with_table (const Plan *plan, const Node *node)
{
  const gboolean shares =
      node_get (node, "rename") != NULL || node_get (node, "explode") != NULL;

  for (guint i = 0; shares && i < plan->sources->len; i++)
    if (node_get (plan->sources->pdata[i], "uri") != NULL)
      return TRUE;
  return FALSE;
}

/* The node's peer has been added. Returns whether the two could be linked. */
static gboolean
add_linked (GstElement *pipeline, const Plan *plan, const Node *node)
{
  GstElement *element = pipeline_make_element (node);
  g_autoptr (GstElement) peer =
      node->peer != NULL ? dup_operation (pipeline, node->peer) : NULL;

  if (peer != NULL && !shares_with_table (plan, node) && give_file (peer, element))
    return TRUE;
  gst_bin_add (GST_BIN (pipeline), element);
  if (node->scope == SCOPE_FILE_OUTPUTS)
    return gst_element_link_pads (peer, node->pad, element, "sink");
  return peer == NULL || gst_element_link_pads (element, "src", peer, node->pad);
}

GstElement *
pipeline_new (const Plan *plan, GError **error)
{
  g_autoptr (GstElement) pipeline = NULL;
  gboolean is_linked = TRUE;

  if (plan->has_database && !plugins_load_sql (error))
    return NULL;

  pipeline = gst_object_ref_sink (gst_pipeline_new (NULL));
  for (guint i = plan->operations->len; i > 0; i--)
    is_linked &= add_linked (pipeline, plan, plan->operations->pdata[i - 1]);
  for (guint i = 0; i < plan->sources->len; i++)
    is_linked &= add_linked (pipeline, plan, plan->sources->pdata[i]);
  for (guint i = 0; i < plan->sinks->len; i++)
    is_linked &= add_linked (pipeline, plan, plan->sinks->pdata[i]);

  if (is_linked)
    return g_steal_pointer (&pipeline);
  gst_row_set_error (
      error, FAILED, "the plugin does not fit this command.\nInstall rowjoin again.");
  return NULL;
}

const Node *
pipeline_find_node (GstObject *object)
{
  return g_object_get_data (G_OBJECT (object), NODE_KEY);
}

GPtrArray *
pipeline_list_stats (GstElement *pipeline, const Plan *plan)
{
  GPtrArray *list = g_ptr_array_new_with_free_func ((GDestroyNotify) gst_structure_free);

  for (guint i = 0; i < plan->steps->len; i++) {
    const Node *node = plan->steps->pdata[i];
    g_autoptr (GstElement) join = dup_operation (pipeline, node);
    GstStructure *stats;

    if (!element_has_property (node->factory, "stats"))
      continue;
    g_object_get (join, "stats", &stats, NULL);
    if (stats != NULL)
      g_ptr_array_add (list, stats);
  }
  return list;
}

GstElement *
pipeline_dup_end (GstElement *pipeline, const Node *node)
{
  g_autoptr (GstElement) operation = dup_operation (pipeline, node->peer);
  g_autoptr (GstPad) pad = gst_element_get_static_pad (operation, node->pad);
  g_autoptr (GstPad) own = gst_pad_get_peer (pad);

  return gst_pad_get_parent_element (own);
}

/* The pad that takes the rows of a source, or a sink's own. */
static GstPad *
dup_inlet (GstElement *pipeline, const Node *node)
{
  g_autoptr (GstElement) operation = dup_operation (pipeline, node->peer);
  g_autoptr (GstPad) pad = gst_element_get_static_pad (operation, node->pad);

  return GST_PAD_IS_SINK (pad) ? g_steal_pointer (&pad) : gst_pad_get_peer (pad);
}

static guint64
count_rows (GstElement *pipeline, const Node *node)
{
  g_autoptr (GstPad) pad = dup_inlet (pipeline, node);

  return gst_row_inlet_count (GST_ROW_INLET (pad));
}

/* Its files have no pads to count at. */
static gboolean
is_concatenation (const Plan *plan)
{
  return g_str_equal (((const Node *) plan->steps->pdata[0])->factory, "rowconcat");
}

guint64
pipeline_count_read (GstElement *pipeline, const Plan *plan)
{
  guint64 count = 0;

  if (is_concatenation (plan))
    return pipeline_count_written (pipeline, plan);
  for (guint i = 0; i < plan->sources->len; i++)
    count += count_rows (pipeline, plan->sources->pdata[i]);
  return count;
}

guint64
pipeline_count_written (GstElement *pipeline, const Plan *plan)
{
  g_autoptr (GstElement) join = NULL;
  guint64 count;

  if (!plan->is_on_server)
    return count_rows (pipeline, plan->sinks->pdata[0]);
  join = dup_operation (pipeline, plan->steps->pdata[0]);
  g_object_get (join, "rows-written", &count, NULL);
  return count;
}

gboolean
pipeline_count_upserted (
    GstElement *pipeline, const Plan *plan, guint64 *n_updated, guint64 *n_added)
{
  const Node *node = (plan->is_on_server ? plan->steps : plan->sinks)->pdata[0];
  g_autoptr (GstElement) writer = NULL;

  if (!node_upserts (node))
    return FALSE;
  writer = (plan->is_on_server ? dup_operation : pipeline_dup_end) (pipeline, node);
  g_object_get (writer, "rows-updated", n_updated, "rows-added", n_added, NULL);
  return TRUE;
}

guint64
pipeline_count_empty_rows (GstElement *pipeline, const Plan *plan)
{
  g_autoptr (GstElement) operation = dup_operation (pipeline, plan->steps->pdata[0]);
  guint64 count = 0;

  if (is_concatenation (plan)) {
    g_object_get (operation, "skipped-rows", &count, NULL);
    return count;
  }
  for (guint i = 0; i < plan->sources->len; i++) {
    g_autoptr (GstPad) pad = dup_inlet (pipeline, plan->sources->pdata[i]);

    count += gst_row_inlet_count_empty_rows (GST_ROW_INLET (pad));
  }
  return count;
}
