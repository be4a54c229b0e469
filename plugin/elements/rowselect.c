/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* rowselect: filters rows, and picks and renames columns. */
#include "elements/elements.h"
#include "elements/join-properties.h"
#include "elements/needs.h"
#include "ops/select/drop.h"
#include "ops/select/limit.h"
#include "ops/select/select.h"

G_DECLARE_FINAL_TYPE (GstRowSelect, gst_row_select, GST, ROW_SELECT, GstRowElement)

struct _GstRowSelect {
  GstRowElement parent;
  GstRowSelectOptions options;
  char *drop;
  gint64 limit;
};

G_DEFINE_FINAL_TYPE (GstRowSelect, gst_row_select, GST_TYPE_ROW_ELEMENT)
GST_ELEMENT_REGISTER_DEFINE (
    rowselect, "rowselect", GST_RANK_NONE, gst_row_select_get_type ());

static const GstRowOption own_options[] = {
  GST_ROW_OPTION_INT64 ("limit", GstRowSelect, limit, GST_ROW_NO_LIMIT,
      "Stop after this many rows have passed; -1: none"),
  { NULL },
};

GstRowCondition *
gst_row_select_parse_where (GstElement *element)
{
  const GstRowSelectOptions *options =
      GST_IS_ROW_SELECT (element) ? &GST_ROW_SELECT (element)->options : NULL;
  g_autoptr (GError) later = NULL;

  return options != NULL && options->where != NULL
      ? gst_row_condition_parse (options->where, "where", 1, &options->notation, &later)
      : NULL;
}

static GstRowStream *
open_rows (GstRowElement *element, GError **error)
{
  GstRowSelect *self = GST_ROW_SELECT (element);
  GstRowStream *rows;

  if (self->limit < GST_ROW_NO_LIMIT) {
    gst_row_set_error (error, SETTINGS,
        "{limit=%" G_GINT64_FORMAT "} is not a number of rows.", self->limit);
    return NULL;
  }
  rows = gst_row_select_stream_new (
      gst_row_element_read_rows (element, "sink"), &self->options, error);
  rows = gst_row_drop_new (rows, self->drop, error);
  return rows != NULL && self->limit != GST_ROW_NO_LIMIT
      ? gst_row_limit_new (rows, self->limit)
      : rows;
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
      klass, gst_row_select_options, G_STRUCT_OFFSET (GstRowSelect, options));
  gst_row_element_class_add_options (
      klass, gst_row_notation_options, G_STRUCT_OFFSET (GstRowSelect, options.notation));
  gst_row_element_class_add_options (
      klass, gst_row_drop_options, G_STRUCT_OFFSET (GstRowSelect, drop));
  gst_row_element_class_add_options (klass, own_options, 0);
  klass->open_rows = open_rows;
}

static void
gst_row_select_init (GstRowSelect *self)
{
}
