/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* jsonldec: JSON Lines bytes to rows. */
#include "elements/codec-options.h"
#include "elements/elements.h"
#include "pads/input-watch.h"

G_DECLARE_FINAL_TYPE (
    GstRowJsonlDec, gst_row_jsonl_dec, GST, ROW_JSONL_DEC, GstRowElement)

struct _GstRowJsonlDec {
  GstRowElement parent;
  GstRowJsonlOptions jsonl;
  GstRowDecoderOptions decoder;
};

G_DEFINE_TYPE (GstRowJsonlDec, gst_row_jsonl_dec, GST_TYPE_ROW_ELEMENT)
GST_ELEMENT_REGISTER_DEFINE (
    jsonldec, "jsonldec", GST_RANK_NONE, gst_row_jsonl_dec_get_type ());

static GstRowStream *
open_rows (GstRowElement *element, GError **error)
{
  GstRowJsonlDec *self = GST_ROW_JSONL_DEC (element);
  GstRowInputWatch *watch = gst_row_input_watch_new_for_bytes (element, FALSE);

  gst_row_input_watch_set (watch, "json", self->jsonl.member != NULL ? "part" : NULL);
  return gst_row_input_watch_wrap (watch,
      gst_row_decoder_new (gst_row_element_read_bytes (element, "sink"),
          gst_row_jsonl_parser_new (&self->jsonl, error), &self->decoder, error));
}

static void
gst_row_jsonl_dec_class_init (GstRowJsonlDecClass *jsonl_class)
{
  GstRowElementClass *klass = GST_ROW_ELEMENT_CLASS (jsonl_class);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "JSON Lines decoder",
      "Codec/Decoder/Rows", "Reads JSON Lines as rows", GST_ROW_AUTHOR);
  gst_row_element_class_add_pad (klass, "sink", GST_PAD_SINK, GST_PAD_ALWAYS, NULL);
  gst_row_element_class_add_pad (klass, "src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_ROW_CAPS);
  gst_row_element_class_add_options (
      klass, gst_row_jsonl_reading_options, G_STRUCT_OFFSET (GstRowJsonlDec, jsonl));
  gst_row_element_class_add_options (
      klass, gst_row_decoder_options, G_STRUCT_OFFSET (GstRowJsonlDec, decoder));
  klass->open_rows = open_rows;
}

static void
gst_row_jsonl_dec_init (GstRowJsonlDec *self)
{
  self->decoder.warnings = gst_row_element_get_warnings (GST_ROW_ELEMENT (self));
}
