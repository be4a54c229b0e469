/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* rowselect: filters rows, and picks and renames columns. */
#include "elements/elements.h"
#include "elements/join-properties.h"
#include "ops/select/select.h"

G_DECLARE_FINAL_TYPE (GstRowSelect, gst_row_select, GST, ROW_SELECT, GstRowElement)

struct _GstRowSelect {
  GstRowElement parent;
  GstRowSelectOptions options;
};

G_DEFINE_FINAL_TYPE (GstRowSelect, gst_row_select, GST_TYPE_ROW_ELEMENT)
GST_ELEMENT_REGISTER_DEFINE (
    rowselect, "rowselect", GST_RANK_NONE, gst_row_select_get_type ());

static const GstRowOption select_options[] = {
  GST_ROW_OPTION_STRING ("where", GstRowSelectOptions, where, NULL,
      "A test that a row must pass, as in \"total > 10 and city = 'Oslo'\""),
  GST_ROW_OPTION_STRING ("select", GstRowSelectOptions, select, NULL,
      "The output columns, as in \"id, name as customer\"; unset: all"),
  { NULL },
};

static GstRowStream *
open_rows (GstRowElement *element, GError **error)
{
  GstRowSelectOptions settled = GST_ROW_SELECT (element)->options;

  settled.warnings = gst_row_element_get_warnings (element);
  return gst_row_select_stream_new (
      gst_row_element_read_rows (element, "sink"), &settled, error);
}

static void
gst_row_select_class_init (GstRowSelectClass *select_class)
{
  GstRowElementClass *klass = GST_ROW_ELEMENT_CLASS (select_class);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "Row selector",
      "Filter/Rows", "Filters rows, and picks and renames columns", GST_ROW_AUTHOR);
  gst_row_element_class_add_pad (
      klass, "sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_ROW_CAPS);
  gst_row_element_class_add_pad (klass, "src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_ROW_CAPS);
  gst_row_element_class_add_options (
      klass, select_options, G_STRUCT_OFFSET (GstRowSelect, options));
  gst_row_element_class_add_options (
      klass, gst_row_notation_options, G_STRUCT_OFFSET (GstRowSelect, options.notation));
  klass->open_rows = open_rows;
}

static void
gst_row_select_init (GstRowSelect *self)
{
}
