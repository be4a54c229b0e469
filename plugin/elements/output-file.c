/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "elements/output-file.h"

#include "elements/sheet-sink.h"
#include "formats/database-file.h"
#include "formats/xlsx/sheet-name.h"
#include "io/location.h"

/* Refuses a name such as out.ods: CSV written there would fail in the program that opens
 * it. */
static gboolean
check_name (const GstRowFileOptions *file, GstRowCompression compression, GError **error)
{
  const GstRowCompressionInfo *info = &gst_row_compressions[compression];
  g_autofree char *name = g_filename_display_name (file->location);

  if (gst_row_compressions[file->kind.compression].is_read_only)
    return gst_row_fail (error, SETTINGS,
        "rowjoin reads %s, but does not write it.\n"
        "Set {compression=gzip} or {compression=zstd}.",
        info->nick);
  if (gst_row_file_name_has_json_path (file->location))
    return gst_row_fail (error, SETTINGS,
        "%s names a list within a JSON file, and rowjoin writes only whole files.\n"
        "Name a new file, without the # and the path.",
        name);
  if (!gst_row_database_file_refuse_output (
          file->location, file->kind.format != GST_ROW_FORMAT_AUTO, error))
    return FALSE;
  if (file->kind.format == GST_ROW_FORMAT_AUTO &&
      gst_row_file_name_is_foreign (file->location))
    return gst_row_fail (error, SETTINGS,
        "%s names a format that rowjoin does not write.\n"
        "End the name in .csv, .tsv, .jsonl, .parquet or .xlsx, and perhaps .gz or .zst, "
        "or set {format}.",
        name);
  if (file->kind.format == GST_ROW_FORMAT_AUTO &&
      gst_row_file_name_has_member (file->location))
    return gst_row_fail (error, SETTINGS,
        "%s names a sheet after its #, and only an .xlsx file has sheets.\n"
        "Leave that part out, or set {format} to write a file of that very name.",
        name);
  return !info->is_read_only ||
      gst_row_fail (error, SETTINGS,
          "%s would not be compressed, since rowjoin does not write %s.\n"
          "End the name in .gz or .zst, or set {compression=none}.",
          name, info->nick);
}

static gboolean
check_workbook (const GstRowOutputFile *self, GError **error)
{
  const gboolean is_xlsx = self->kind.format == GST_ROW_FORMAT_XLSX;

  return (is_xlsx && self->kind.compression == GST_ROW_COMPRESSION_NONE) ||
      gst_row_fail (error, SETTINGS,
          "%s names a sheet, which only a plain workbook has.\nLeave out {%s}.",
          self->name, is_xlsx ? "compression" : "format");
}

gboolean
gst_row_output_file_init (GstRowOutputFile *self, const GstRowFileOptions *given,
    GstRowElement *sink, GError **error)
{
  if (!gst_row_file_options_settle (given, &self->kind, error) ||
      !gst_row_location_check_output (given->location, error))
    return FALSE;
  self->path = gst_row_sheet_split_output (given->location, &self->sheet);
  self->name = g_filename_display_name (given->location);
  if (self->sheet == NULL)
    return check_name (given, self->kind.compression, error);
  self->kind = gst_row_file_kind_settle (given->kind, self->path);
  return check_workbook (self, error) &&
      gst_row_sheet_sink_check_name (sink, self->sheet, error);
}

void
gst_row_output_file_clear (GstRowOutputFile *self)
{
  g_free (self->path);
  g_free (self->name);
}
