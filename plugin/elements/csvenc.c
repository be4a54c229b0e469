/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* csvenc: rows to CSV bytes. */
#include "elements/codec-options.h"
#include "elements/elements.h"
#include "formats/csv/csv-file.h"

G_DECLARE_FINAL_TYPE (GstRowCsvEnc, gst_row_csv_enc, GST, ROW_CSV_ENC, GstRowElement)

struct _GstRowCsvEnc {
  GstRowElement parent;
  GstRowCsvOptions csv;
  GstRowEncoderOptions encoder;
};

G_DEFINE_FINAL_TYPE (GstRowCsvEnc, gst_row_csv_enc, GST_TYPE_ROW_ELEMENT)
GST_ELEMENT_REGISTER_DEFINE (
    csvenc, "csvenc", GST_RANK_NONE, gst_row_csv_enc_get_type ());

static GstRowOutput *
open_bytes (GstRowElement *element, GError **error)
{
  GstRowCsvEnc *self = GST_ROW_CSV_ENC (element);
  GstRowWriteOptions options = { gst_row_csv_writing_options_settle (&self->csv, element),
    self->encoder };

  return gst_row_csv_write (gst_row_element_read_rows (element, "sink"), &options, error);
}

static void
gst_row_csv_enc_class_init (GstRowCsvEncClass *csv_class)
{
  GstRowElementClass *klass = GST_ROW_ELEMENT_CLASS (csv_class);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "CSV encoder",
      "Codec/Encoder/Rows", "Writes rows as CSV", GST_ROW_AUTHOR);
  gst_row_element_class_add_pad (
      klass, "sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_ROW_CAPS);
  gst_row_element_class_add_pad (klass, "src", GST_PAD_SRC, GST_PAD_ALWAYS, "text/csv");
  gst_row_element_class_add_options (
      klass, gst_row_csv_writing_options, G_STRUCT_OFFSET (GstRowCsvEnc, csv));
  gst_row_element_class_add_options (
      klass, gst_row_encoder_options, G_STRUCT_OFFSET (GstRowCsvEnc, encoder));
  gst_row_element_class_add_options (
      klass, gst_row_late_column_options, G_STRUCT_OFFSET (GstRowCsvEnc, encoder));
  gst_row_element_class_add_options (
      klass, gst_row_output_encoding_options, G_STRUCT_OFFSET (GstRowCsvEnc, encoder));
  klass->open_bytes = open_bytes;
}

static void
gst_row_csv_enc_init (GstRowCsvEnc *self)
{
}
