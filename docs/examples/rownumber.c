/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A plugin with one element, rownumber, which puts a column "n" before its input's. */
#include <gst/row/row.h>

G_DECLARE_FINAL_TYPE (RowNumber, row_number, ROW, NUMBER, GstElement)

struct _RowNumber {
  GstElement parent;
  GstPad *src;
  GstRowBatchBuilder *builder; /* stream lock */
  guint64 n_rows;              /* stream lock */
};

G_DEFINE_FINAL_TYPE (RowNumber, row_number, GST_TYPE_ELEMENT)

static GstRowBatch *
number_rows (RowNumber *self, const GstRowBatch *input, GError **error)
{
  gst_row_batch_builder_add_columns (self->builder, gst_row_batch_get_schema (input));
  for (guint row = 0; row < gst_row_batch_get_n_rows (input); row++) {
    char number[24];

    g_snprintf (number, sizeof number, "%" G_GUINT64_FORMAT, ++self->n_rows);
    gst_row_batch_builder_set_text (self->builder, "n", number, -1);
    gst_row_batch_builder_copy_cells (self->builder, input, row);
    gst_row_batch_builder_end_row (self->builder);
  }
  return gst_row_batch_builder_finish (self->builder, error);
}

/* One buffer goes out for each that comes in, even if it has no rows. */
static GstFlowReturn
chain (GstPad *pad, GstObject *parent, GstBuffer *given)
{
  RowNumber *self = ROW_NUMBER (parent);
  g_autoptr (GstBuffer) buffer = given;
  const GstRowBatch *input = gst_row_buffer_get_batch (buffer);
  g_autoptr (GError) error = NULL;
  g_autoptr (GstRowBatch) output =
      input != NULL ? number_rows (self, input, &error) : NULL;

  if (output == NULL) {
    GST_ELEMENT_ERROR (self, STREAM, FAILED,
        ("%s", error != NULL ? error->message : "rownumber takes rows, not bytes."),
        (NULL));
    return GST_FLOW_ERROR;
  }
  return gst_pad_push (self->src, gst_row_buffer_new_replacing (buffer, output));
}

static void
start_stream (RowNumber *self)
{
  g_clear_pointer (&self->builder, gst_row_batch_builder_unref);
  self->builder = gst_row_batch_builder_new ();
  gst_row_batch_builder_add_column (self->builder, "n", GST_ROW_COLUMN_TYPE_INTEGER);
  self->n_rows = 0;
}

/* Rows start from the first again after a flush. All events are passed on. */
static gboolean
handle_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  if (GST_EVENT_TYPE (event) == GST_EVENT_STREAM_START ||
      GST_EVENT_TYPE (event) == GST_EVENT_FLUSH_STOP)
    start_stream (ROW_NUMBER (parent));
  return gst_pad_event_default (pad, parent, event);
}

static void
finalize (GObject *object)
{
  gst_row_batch_builder_unref (ROW_NUMBER (object)->builder);
  G_OBJECT_CLASS (row_number_parent_class)->finalize (object);
}

static GstStaticPadTemplate sink_template = GST_STATIC_PAD_TEMPLATE (
    "sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS (GST_ROW_CAPS));
static GstStaticPadTemplate src_template = GST_STATIC_PAD_TEMPLATE (
    "src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS (GST_ROW_CAPS));

static void
row_number_class_init (RowNumberClass *klass)
{
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = finalize;
  gst_element_class_set_static_metadata (element_class, "Row numberer", "Filter/Rows",
      "Numbers rows", "The rowjoin authors");
  gst_element_class_add_static_pad_template (element_class, &sink_template);
  gst_element_class_add_static_pad_template (element_class, &src_template);
}

static void
row_number_init (RowNumber *self)
{
  GstPad *sink = gst_pad_new_from_static_template (&sink_template, "sink");

  gst_pad_set_chain_function (sink, chain);
  gst_pad_set_event_function (sink, handle_event);
  gst_element_add_pad (GST_ELEMENT (self), sink);
  self->src = gst_pad_new_from_static_template (&src_template, "src");
  gst_element_add_pad (GST_ELEMENT (self), self->src);
  start_stream (self);
}

static gboolean
plugin_init (GstPlugin *plugin)
{
  return gst_element_register (
      plugin, "rownumber", GST_RANK_NONE, row_number_get_type ());
}

#ifndef PACKAGE
#define PACKAGE "rownumber"
#endif

GST_PLUGIN_DEFINE (GST_VERSION_MAJOR, GST_VERSION_MINOR, rownumber, "Numbers rows",
    plugin_init, "1.0", "LGPL", "rownumber", "Unknown package origin")
