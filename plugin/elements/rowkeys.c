/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* rowkeys: the columns that are likely to be the key. */
#include "elements/elements.h"
#include "ops/keys/keys.h"

G_DECLARE_FINAL_TYPE (
    GstRowKeyFinder, gst_row_key_finder, GST, ROW_KEY_FINDER, GstRowElement)

struct _GstRowKeyFinder {
  GstRowElement parent;
  char *temp_dir;
};

G_DEFINE_FINAL_TYPE (GstRowKeyFinder, gst_row_key_finder, GST_TYPE_ROW_ELEMENT)
GST_ELEMENT_REGISTER_DEFINE (
    rowkeys, "rowkeys", GST_RANK_NONE, gst_row_key_finder_get_type ());

static const GstRowOption options[] = {
  GST_ROW_OPTION_STRING ("temp-dir", GstRowKeyFinder, temp_dir, NULL,
      "The folder in which an input's first rows may wait"),
  { NULL },
};

static GstRowStream *
open_rows (GstRowElement *element, GError **error)
{
  g_autoptr (GstPad) right = gst_element_get_static_pad (GST_ELEMENT (element), "right");
  GstRowStream *inputs[] = { gst_row_element_read_rows (element, "left"),
    right != NULL ? gst_row_element_read_rows (element, "right") : NULL };

  return gst_row_keys_new (inputs, GST_ROW_KEY_FINDER (element)->temp_dir,
      gst_row_element_get_warnings (element));
}

static GstPad *
request_new_pad (
    GstElement *element, GstPadTemplate *templ, const char *name, const GstCaps *caps)
{
  return gst_row_element_add_pad (GST_ROW_ELEMENT (element), templ, "right");
}

static void
gst_row_key_finder_class_init (GstRowKeyFinderClass *finder_class)
{
  GstRowElementClass *klass = GST_ROW_ELEMENT_CLASS (finder_class);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "Key finder",
      "Filter/Rows", "Lists the likely keys of two inputs, or the unique columns of one",
      GST_ROW_AUTHOR);
  gst_row_element_class_add_pad (klass, "src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_ROW_CAPS);
  gst_row_element_class_add_pad (
      klass, "left", GST_PAD_SINK, GST_PAD_ALWAYS, GST_ROW_CAPS);
  gst_row_element_class_add_pad (
      klass, "right", GST_PAD_SINK, GST_PAD_REQUEST, GST_ROW_CAPS);
  gst_row_element_class_add_options (klass, options, 0);
  GST_ELEMENT_CLASS (klass)->request_new_pad = request_new_pad;
  klass->open_rows = open_rows;
}

static void
gst_row_key_finder_init (GstRowKeyFinder *self)
{
}
