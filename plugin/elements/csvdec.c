/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* csvdec: CSV bytes to rows. */
#include "elements/codec-options.h"
#include "elements/elements.h"
#include "pads/input-watch.h"
#include "pads/later-files.h"

G_DECLARE_FINAL_TYPE (GstRowCsvDec, gst_row_csv_dec, GST, ROW_CSV_DEC, GstRowElement)

struct _GstRowCsvDec {
  GstRowElement parent;
  GstRowCsvOptions csv;
  GstRowDecoderOptions decoder;
  gboolean allow_empty;
};

G_DEFINE_TYPE (GstRowCsvDec, gst_row_csv_dec, GST_TYPE_ROW_ELEMENT)
GST_ELEMENT_REGISTER_DEFINE (
    csvdec, "csvdec", GST_RANK_NONE, gst_row_csv_dec_get_type ());

static GstRowStream *
open_rows (GstRowElement *element, GError **error)
{
  GstRowCsvDec *self = GST_ROW_CSV_DEC (element);
  GstRowCsvOptions csv = gst_row_csv_options_settle (&self->csv, element);
  GstRowReader *bytes = gst_row_element_read_bytes (element, "sink");
  GstRowInputWatch *watch =
      gst_row_input_watch_new_for_bytes (element, self->allow_empty);
  GstRowDecoderOptions decoder = self->decoder;

  decoder.may_be_cut = gst_row_inlet_reader_may_be_cut;
  gst_row_input_watch_listen (watch, &csv, &decoder);
  if (csv.header)
    gst_row_inlet_reader_expect_header (bytes);
  else
    csv.empty_watch.notice = NULL;
  return gst_row_input_watch_wrap (watch,
      gst_row_decoder_new (bytes, gst_row_csv_parser_new (&csv, decoder.warnings, error),
          &decoder, error));
}

static void
gst_row_csv_dec_class_init (GstRowCsvDecClass *csv_class)
{
  GstRowElementClass *klass = GST_ROW_ELEMENT_CLASS (csv_class);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "CSV decoder",
      "Codec/Decoder/Rows", "Reads CSV as rows", GST_ROW_AUTHOR);
  gst_row_element_class_add_pad (klass, "sink", GST_PAD_SINK, GST_PAD_ALWAYS, NULL);
  gst_row_element_class_add_pad (klass, "src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_ROW_CAPS);
  gst_row_element_class_add_options (
      klass, gst_row_csv_reading_options, G_STRUCT_OFFSET (GstRowCsvDec, csv));
  gst_row_element_class_add_options (
      klass, gst_row_decoder_options, G_STRUCT_OFFSET (GstRowCsvDec, decoder));
  gst_row_element_class_add_options (
      klass, gst_row_empty_input_options, G_STRUCT_OFFSET (GstRowCsvDec, allow_empty));
  klass->open_rows = open_rows;
}

static void
gst_row_csv_dec_init (GstRowCsvDec *self)
{
  self->decoder.warnings = gst_row_element_get_warnings (GST_ROW_ELEMENT (self));
}
