/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* jsonlenc: rows to JSON Lines bytes. */
#include "elements/codec-options.h"
#include "elements/elements.h"

G_DECLARE_FINAL_TYPE (
    GstRowJsonlEnc, gst_row_jsonl_enc, GST, ROW_JSONL_ENC, GstRowElement)

struct _GstRowJsonlEnc {
  GstRowElement parent;
  GstRowEncoderOptions encoder;
};

G_DEFINE_FINAL_TYPE (GstRowJsonlEnc, gst_row_jsonl_enc, GST_TYPE_ROW_ELEMENT)
GST_ELEMENT_REGISTER_DEFINE (
    jsonlenc, "jsonlenc", GST_RANK_NONE, gst_row_jsonl_enc_get_type ());

static GstRowOutput *
open_bytes (GstRowElement *element, GError **error)
{
  GstRowJsonlEnc *self = GST_ROW_JSONL_ENC (element);

  return gst_row_encode (gst_row_element_read_rows (element, "sink"),
      gst_row_jsonl_formatter_new (), &self->encoder, error);
}

static void
gst_row_jsonl_enc_class_init (GstRowJsonlEncClass *jsonl_class)
{
  GstRowElementClass *klass = GST_ROW_ELEMENT_CLASS (jsonl_class);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "JSON Lines encoder",
      "Codec/Encoder/Rows", "Writes rows as JSON Lines", GST_ROW_AUTHOR);
  gst_row_element_class_add_pad (
      klass, "sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_ROW_CAPS);
  gst_row_element_class_add_pad (
      klass, "src", GST_PAD_SRC, GST_PAD_ALWAYS, "application/x-ndjson");
  gst_row_element_class_add_options (
      klass, gst_row_encoder_options, G_STRUCT_OFFSET (GstRowJsonlEnc, encoder));
  klass->open_bytes = open_bytes;
}

static void
gst_row_jsonl_enc_init (GstRowJsonlEnc *self)
{
}
