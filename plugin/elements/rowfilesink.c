/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* rowfilesink: rows to a pipe, or to a file that appears only if the run succeeds. */
#include "codec/compression.h"
#include "codec/file.h"
#include "codec/jsonl.h"
#include "elements/codec-options.h"
#include "elements/elements.h"
#include "elements/file-options.h"

G_DECLARE_FINAL_TYPE (
    GstRowFileSink, gst_row_file_sink, GST, ROW_FILE_SINK, GstRowElement)

struct _GstRowFileSink {
  GstRowElement parent;
  GstRowFileOptions file;
  GstRowCsvOptions csv;
  GstRowEncoderOptions encoder;
};

G_DEFINE_FINAL_TYPE (GstRowFileSink, gst_row_file_sink, GST_TYPE_ROW_ELEMENT)
GST_ELEMENT_REGISTER_DEFINE (
    rowfilesink, "rowfilesink", GST_RANK_NONE, gst_row_file_sink_get_type ());

typedef struct {
  GstRowTarget parent;
  GstRowOutput *bytes;
  GstRowFileWriter *writer;
} Target;

static gboolean
target_write (GstRowTarget *target, GCancellable *cancellable, GError **error)
{
  Target *self = (Target *) target;

  return gst_row_file_writer_write (self->writer, self->bytes, cancellable, error);
}

static gboolean
target_commit (GstRowTarget *target, GError **error)
{
  return gst_row_file_writer_commit (((Target *) target)->writer, error);
}

static void
target_free (GstRowTarget *target)
{
  Target *self = (Target *) target;

  gst_row_output_free (self->bytes);
  gst_row_file_writer_free (self->writer);
  g_free (self);
}

static GstRowOutput *
encode (GstRowFileSink *self, GstRowFileFormat format, GError **error)
{
  GstRowCsvOptions csv = gst_row_file_csv_options (format, &self->csv);
  GstRowEncoderOptions encoder = self->encoder;

  if (format != GST_ROW_FILE_FORMAT_JSONL)
    return gst_row_element_encode (
        &self->parent, gst_row_csv_formatter_new (&csv, error), &encoder, error);

  if (csv.columns != NULL) {
    g_set_error (error, GST_ROW_ERROR, GST_ROW_ERROR_SETTINGS,
        "columns=... does not apply when writing JSON Lines.\n"
        "Pick the columns with select=..., in a join or in rowselect.");
    return NULL;
  }
  /* No column is late without a header, so rows need not wait. */
  encoder.late_columns = GST_ROW_LATE_COLUMNS_ERROR;
  return gst_row_element_encode (
      &self->parent, gst_row_jsonl_formatter_new (), &encoder, error);
}

static GstRowTarget *
open_target (GstRowElement *element, GError **error)
{
  GstRowFileSink *self = GST_ROW_FILE_SINK (element);
  g_autoptr (GstRowOutput) bytes = NULL;
  GstRowFileWriter *writer;
  GstRowFileKind kind;
  Target *target;

  if (!gst_row_file_options_settle (&self->file, &kind, error) ||
      (bytes = encode (self, kind.format, error)) == NULL ||
      (writer = gst_row_file_writer_new (self->file.location, error)) == NULL)
    return NULL;

  target = g_new (Target, 1);
  *target = (Target){ { target_write, target_commit, target_free },
    gst_row_compress (g_steal_pointer (&bytes), kind.compression), writer };
  return &target->parent;
}

static void
gst_row_file_sink_class_init (GstRowFileSinkClass *file_class)
{
  GstRowElementClass *klass = GST_ROW_ELEMENT_CLASS (file_class);
  gsize encoder = G_STRUCT_OFFSET (GstRowFileSink, encoder);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "Row file sink",
      "Sink/File/Rows", "Writes rows to a CSV, TSV or JSON Lines file", GST_ROW_AUTHOR);
  gst_row_element_class_add_pad (
      klass, "sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_ROW_CAPS);
  gst_row_element_class_add_options (
      klass, gst_row_file_options, G_STRUCT_OFFSET (GstRowFileSink, file));
  gst_row_element_class_add_options (
      klass, gst_row_csv_writing_options, G_STRUCT_OFFSET (GstRowFileSink, csv));
  gst_row_element_class_add_options (klass, gst_row_encoder_options, encoder);
  gst_row_element_class_add_options (klass, gst_row_output_encoding_options, encoder);
  gst_row_element_class_add_options (klass, gst_row_late_column_options, encoder);
  klass->open_target = open_target;
}

static void
gst_row_file_sink_init (GstRowFileSink *self)
{
}
