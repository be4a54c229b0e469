/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* rowfilesrc: the rows of a file or a pipe. */
#include "base/setting-parse.h"
#include "elements/codec-options.h"
#include "elements/elements.h"
#include "elements/file-options.h"
#include "io/compression.h"
#include "io/file.h"
#include "pads/empty-input.h"
#include "stream/column-types.h"

G_DECLARE_FINAL_TYPE (GstRowFileSrc, gst_row_file_src, GST, ROW_FILE_SRC, GstRowElement)

struct _GstRowFileSrc {
  GstRowElement parent;
  GstRowFileOptions file;
  GstRowCsvOptions csv;
  GstRowDecoderOptions decoder;
  char *column_types;
  char *max_window_size;
  gboolean allow_empty;
};

G_DEFINE_FINAL_TYPE (GstRowFileSrc, gst_row_file_src, GST_TYPE_ROW_ELEMENT)
GST_ELEMENT_REGISTER_DEFINE (
    rowfilesrc, "rowfilesrc", GST_RANK_NONE, gst_row_file_src_get_type ());

#define DEFAULT_MAX_WINDOW_SIZE "1G"

static const GstRowOption own_options[] = {
  GST_ROW_OPTION_STRING ("column-types", GstRowFileSrc, column_types, NULL,
      "Types of the first columns, comma-separated, such as integer,text,date"),
  GST_ROW_OPTION_STRING ("max-window-size", GstRowFileSrc, max_window_size,
      DEFAULT_MAX_WINDOW_SIZE,
      "Memory that a file made with zstd --long may take to unpack"),
  { NULL },
};

/* Zero bytes are a whole file only in a format that is known, and has no header. */
static gboolean
expects_bytes (const GstRowFileSrc *self, int format)
{
  gboolean is_known = self->file.kind.format != GST_ROW_FORMAT_AUTO ||
      gst_row_file_kind_from_name (self->file.location, NULL).format !=
          GST_ROW_FORMAT_AUTO;

  return !self->allow_empty &&
      (!is_known ||
          (self->csv.header && !g_str_equal (gst_row_formats[format].nick, "jsonl")));
}

static GstRowReader *
open_bytes (GstRowFileSrc *self, GstRowFileKind kind, GError **error)
{
  GstRowElement *element = &self->parent;
  g_autoptr (GstRowReader) file = gst_row_file_reader_new (
      self->file.location, gst_row_element_get_failures (element), error);
  guint64 max_window_size;

  if (file == NULL ||
      !gst_row_parse_size (
          self->max_window_size != NULL ? self->max_window_size : DEFAULT_MAX_WINDOW_SIZE,
          "max-window-size", &max_window_size, error) ||
      !gst_row_job_claim_file (gst_row_element_get_job (element), element,
          gst_row_file_reader_get_fd (file), file->name, error))
    return NULL;
  return gst_row_decompress (g_steal_pointer (&file), kind.compression, max_window_size);
}

static GstRowStream *
open_rows (GstRowElement *element, GError **error)
{
  GstRowFileSrc *self = GST_ROW_FILE_SRC (element);
  GstRowReader *reader;
  GstRowReadOptions options = { gst_row_csv_options_settle (&self->csv, element),
    self->decoder, self->file.kind.format == GST_ROW_FORMAT_AUTO,
    gst_row_element_get_warnings (element) };
  GstRowStream *rows;
  GstRowFileKind kind;

  if (!gst_row_file_options_settle (&self->file, &kind, error) ||
      (reader = open_bytes (self, kind, error)) == NULL)
    return NULL;
  if (expects_bytes (self, kind.format))
    options.csv.empty_watch = gst_row_element_get_empty_watch (element);
  rows = gst_row_formats[kind.format].open_reading (reader, &options, error);
  if (rows == NULL || self->column_types == NULL)
    return rows;
  return gst_row_column_types_new (rows, self->column_types, error);
}

static void
gst_row_file_src_class_init (GstRowFileSrcClass *file_class)
{
  GstRowElementClass *klass = GST_ROW_ELEMENT_CLASS (file_class);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "Row file source",
      "Source/File/Rows", "Reads rows from a CSV, TSV or JSON Lines file",
      GST_ROW_AUTHOR);
  gst_row_element_class_add_pad (klass, "src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_ROW_CAPS);
  gst_row_element_class_add_options (
      klass, gst_row_file_options, G_STRUCT_OFFSET (GstRowFileSrc, file));
  gst_row_element_class_add_options (
      klass, gst_row_csv_reading_options, G_STRUCT_OFFSET (GstRowFileSrc, csv));
  gst_row_element_class_add_options (
      klass, gst_row_decoder_options, G_STRUCT_OFFSET (GstRowFileSrc, decoder));
  gst_row_element_class_add_options (klass, own_options, 0);
  gst_row_element_class_add_options (
      klass, gst_row_empty_input_options, G_STRUCT_OFFSET (GstRowFileSrc, allow_empty));
  klass->open_rows = open_rows;
}

static void
gst_row_file_src_init (GstRowFileSrc *self)
{
}
