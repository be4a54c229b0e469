/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "elements/file-source.h"

#include "base/setting-parse.h"
#include "elements/shared-types.h"
#include "formats/open.h"
#include "formats/rows/rows-file.h"
#include "io/descriptor.h"
#include "io/file.h"
#include "io/location.h"
#include "pads/input-explode.h"
#include "pads/input-rename.h"
#include "pads/input-watch.h"
#include "pads/pipe-watch.h"

#define DEFAULT_MAX_WINDOW_SIZE "1G"

static const GstRowOption own_options[] = {
  GST_ROW_OPTION_STRING ("column-types", GstRowFileSource, column_types, NULL,
      "Types of columns, by name as in total:decimal,day:date, or in order from the first"),
  GST_ROW_OPTION_STRING ("max-window-size", GstRowFileSource, max_window_size,
      DEFAULT_MAX_WINDOW_SIZE, "Memory that a zstd or xz file may take to unpack"),
  GST_ROW_OPTION_STRING ("member", GstRowFileSource, member, NULL,
      "The sheet of a workbook, the file in a ZIP archive, or the path of a JSON list"),
  GST_ROW_OPTION_STRING ("temp-dir", GstRowFileSource, temp_dir, NULL,
      "Folder for the copy of a piped workbook, ZIP archive or Parquet file"),
  { NULL },
};

GstRowReader *
gst_row_file_source_open (
    const GstRowFileSource *self, GstRowElement *element, GError **error)
{
  g_autoptr (GstRowReader) file = NULL;
  g_autofree char *path = NULL;
  GstRowJob *job = gst_row_element_get_job (element);
  const char *member;
  GstRowFileKind kind;

  if (!gst_row_file_options_settle (&self->file, &kind, error))
    return NULL;
  path = gst_row_location_split (self->file.location, &member);
  file = gst_row_file_reader_new (path, gst_row_element_get_failures (element), error);
  if (file != NULL &&
      (file->read_at == NULL || gst_row_descriptor_from_name (path, 0) >= 0))
    gst_row_element_forbid_restart (element);
  return file != NULL &&
          gst_row_job_claim_file (
              job, element, gst_row_file_reader_get_fd (file), file->name, error) &&
          ((member == NULL && self->member == NULL) ||
              gst_row_job_claim_whole (job, element, path, file->name, error))
      ? g_steal_pointer (&file)
      : NULL;
}

GstRowStream *
gst_row_file_source_decode (const GstRowFileSource *self, GstRowElement *element,
    GstRowReader *file, GstRowWarnings warnings, GstRowReadHints *hints, GError **error)
{
  const char *located;
  g_autofree char *path = gst_row_location_split (self->file.location, &located);
  /* With both, the property names something within the location's member. */
  g_autofree char *member = located != NULL ? g_strjoin ("#", located, self->member, NULL)
                                            : g_strdup (self->member);
  GstRowOpenOptions options = { path, self->file.kind,
    .reading = { gst_row_csv_options_settle (&self->csv, self->owner), self->decoder,
        member, self->temp_dir, self->file.kind.format == GST_ROW_FORMAT_AUTO, warnings,
        self->sheet } };
  GstRowInputRename *rename = NULL;
  GstRowInputExplode *explode = NULL;
  GstRowInputWatch *watch;
  GstRowStream *rows;

  if (!gst_row_parse_size (
          self->max_window_size != NULL ? self->max_window_size : DEFAULT_MAX_WINDOW_SIZE,
          "max-window-size", &options.max_window_size, error) ||
      (self->rename != NULL &&
          (rename = gst_row_input_rename_new (element, self->rename, self->file.location,
               self->n_renamed_files, error)) == NULL) ||
      (self->explode != NULL &&
          (explode = gst_row_input_explode_new (
               (GstRowSharer){ element, self->file.location, self->n_exploded_files },
               self->explode, error)) == NULL)) {
    gst_row_input_rename_wrap (rename, NULL);
    gst_row_reader_free (file);
    return NULL;
  }
  options.reading.decoder.warnings = warnings;
  /* Types that are given anew have another order, and are checked in all cells. */
  if (self->column_types == NULL)
    options.reading.hints = hints;
  if (explode != NULL && options.reading.hints != NULL)
    options.reading.hints =
        gst_row_input_explode_translate (explode, options.reading.hints);
  if (rename != NULL && options.reading.hints != NULL)
    options.reading.hints =
        gst_row_input_rename_translate (rename, options.reading.hints);
  options.reading.is_renamed = rename != NULL;
  options.reading.is_exploded = explode != NULL;
  watch = self->is_reopened
      ? gst_row_input_watch_resume (element, self->owner, file->name, self->allow_empty)
      : gst_row_input_watch_new_for_owner (element, self->owner, file->name,
            gst_row_file_reader_get_fd (file), self->allow_empty,
            gst_row_file_src_get_source (GST_ELEMENT (element)) != self);
  gst_row_input_watch_listen (watch, &options.reading.csv, &options.reading.decoder);
  gst_row_input_watch_set_hints (watch, options.reading.hints);
  rows = g_object_get_data (G_OBJECT (self->owner), GST_ROW_ROWS_FILE_KEY) != NULL
      ? gst_row_rows_file_read (file)
      : gst_row_open_rows (gst_row_element_watch_pipe (element, file), &options, error);
  rows = gst_row_input_watch_wrap (watch, rows);
  if (self->partitioning != NULL)
    rows = gst_row_partition_columns_new (rows, path, self->partitioning,
        self->wants_only_columns, options.reading.hints, warnings);
  rows = gst_row_input_rename_wrap (rename, rows);
  rows = gst_row_input_explode_wrap (explode, rows);
  if (rows == NULL || self->column_types == NULL)
    return rows;
  return gst_row_column_types_new (rows, self->column_types,
      gst_row_shared_types_new (
          element, self->column_types, self->file.location, self->n_files),
      error);
}

void
gst_row_file_source_add_options (GstRowElementClass *klass, gsize offset)
{
  gst_row_element_class_add_options (klass, gst_row_file_kind_options,
      offset + G_STRUCT_OFFSET (GstRowFileSource, file));
  gst_row_element_class_add_options (klass, gst_row_csv_reading_options,
      offset + G_STRUCT_OFFSET (GstRowFileSource, csv));
  gst_row_element_class_add_options (klass, gst_row_decoder_options,
      offset + G_STRUCT_OFFSET (GstRowFileSource, decoder));
  gst_row_element_class_add_options (klass, gst_row_sheet_reading_options,
      offset + G_STRUCT_OFFSET (GstRowFileSource, sheet));
  gst_row_element_class_add_options (klass, own_options, offset);
  gst_row_element_class_add_options (
      klass, gst_row_rename_options, offset + G_STRUCT_OFFSET (GstRowFileSource, rename));
  gst_row_element_class_add_options (klass, gst_row_explode_options,
      offset + G_STRUCT_OFFSET (GstRowFileSource, explode));
  gst_row_element_class_add_options (klass, gst_row_empty_input_options,
      offset + G_STRUCT_OFFSET (GstRowFileSource, allow_empty));
}
