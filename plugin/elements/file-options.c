/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "elements/file-options.h"

static GType gst_row_file_format_get_type (void);
static GType gst_row_compression_get_type (void);

G_DEFINE_ENUM_TYPE (GstRowFileFormat, gst_row_file_format,
    G_DEFINE_ENUM_VALUE (GST_ROW_FILE_FORMAT_AUTO, "auto"),
    G_DEFINE_ENUM_VALUE (GST_ROW_FILE_FORMAT_CSV, "csv"),
    G_DEFINE_ENUM_VALUE (GST_ROW_FILE_FORMAT_TSV, "tsv"),
    G_DEFINE_ENUM_VALUE (GST_ROW_FILE_FORMAT_JSONL, "jsonl"))

G_DEFINE_ENUM_TYPE (GstRowCompression, gst_row_compression,
    G_DEFINE_ENUM_VALUE (GST_ROW_COMPRESSION_AUTO, "auto"),
    G_DEFINE_ENUM_VALUE (GST_ROW_COMPRESSION_NONE, "none"),
    G_DEFINE_ENUM_VALUE (GST_ROW_COMPRESSION_GZIP, "gzip"),
    G_DEFINE_ENUM_VALUE (GST_ROW_COMPRESSION_ZSTD, "zstd"))

const GstRowOption gst_row_file_options[] = {
  GST_ROW_OPTION_STRING ("location", GstRowFileOptions, location, NULL,
      "Path of a file or a pipe, or \"-\" for the standard stream"),
  GST_ROW_OPTION_ENUM ("format", GstRowFileOptions, kind.format,
      gst_row_file_format_get_type, GST_ROW_FILE_FORMAT_AUTO,
      "The file's format; auto: from its name, else CSV"),
  GST_ROW_OPTION_ENUM ("compression", GstRowFileOptions, kind.compression,
      gst_row_compression_get_type, GST_ROW_COMPRESSION_AUTO,
      "The file's compression; auto: from its name"),
  { NULL },
};

gboolean
gst_row_file_options_settle (
    const GstRowFileOptions *self, GstRowFileKind *kind, GError **error)
{
  if (self->location == NULL || *self->location == '\0')
    return gst_row_fail (error, SETTINGS,
        "no file is named.\nSet location=..., or location=- for the standard stream.");
  *kind = gst_row_file_kind_settle (self->kind, self->location);
  return TRUE;
}

GstRowCsvOptions
gst_row_file_csv_options (GstRowFileFormat format, const GstRowCsvOptions *given)
{
  GstRowCsvOptions options = *given;

  if (format == GST_ROW_FILE_FORMAT_TSV && options.delimiter == NULL)
    options.delimiter = "tab";
  return options;
}
