/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "elements/file-options.h"

#include "io/location.h"

static GType
format_get_type (void)
{
  static gsize type;

  return gst_row_enum_from_table (&type, "GstRowFileFormat", gst_row_formats,
      sizeof *gst_row_formats, G_STRUCT_OFFSET (GstRowFormat, description));
}

static GType
compression_get_type (void)
{
  static gsize type;

  return gst_row_enum_from_table (&type, "GstRowCompression", gst_row_compressions,
      sizeof *gst_row_compressions, G_STRUCT_OFFSET (GstRowCompressionInfo, description));
}

const GstRowOption gst_row_location_options[] = {
  GST_ROW_OPTION_STRING ("location", GstRowFileOptions, location, NULL,
      "A file, a pipe, or \"-\" for the standard stream; to read, also a folder, glob or URL"),
  { NULL },
};

const GstRowOption gst_row_file_kind_options[] = {
  GST_ROW_OPTION_ENUM ("format", GstRowFileOptions, kind.format, format_get_type,
      GST_ROW_FORMAT_AUTO, "The file's format; auto: from its content or name, else CSV"),
  GST_ROW_OPTION_ENUM ("compression", GstRowFileOptions, kind.compression,
      compression_get_type, GST_ROW_COMPRESSION_AUTO,
      "The file's compression; auto: from its content or name"),
  { NULL },
};

gboolean
gst_row_file_options_settle (
    const GstRowFileOptions *self, GstRowFileKind *kind, GError **error)
{
  if (self->location == NULL || *self->location == '\0')
    return gst_row_fail (error, SETTINGS,
        "no file is named.\nSet {location}, or {location=-} for the standard stream.");
  if (!gst_row_location_check (self->location, error))
    return FALSE;
  *kind = gst_row_file_kind_settle (self->kind, self->location);
  return TRUE;
}
