/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* rowfilesink: rows to a pipe, or to a file that appears only if the run succeeds. */
#include <unistd.h>

#include "base/setting-parse.h"
#include "elements/codec-options.h"
#include "elements/elements.h"
#include "elements/file-options.h"
#include "elements/in-place.h"
#include "elements/output-file.h"
#include "elements/sheet-sink.h"
#include "formats/rows/rows-file.h"
#include "formats/xlsx/sheet-output.h"
#include "formats/xlsx/xlsx-replace.h"
#include "io/compression.h"
#include "io/file.h"
#include "pads/input-watch.h"
#include "pads/left-out-output.h"
#include "stream/column-types.h"

#define DEFAULT_MEMORY_LIMIT "64M"

G_DECLARE_FINAL_TYPE (
    GstRowFileSink, gst_row_file_sink, GST, ROW_FILE_SINK, GstRowElement)

typedef enum {
  IF_EXISTS_AUTO,
  IF_EXISTS_REPLACE,
  IF_EXISTS_UPSERT,
} GstRowFileIfExists;

static GType gst_row_file_if_exists_get_type (void);

G_DEFINE_ENUM_TYPE (GstRowFileIfExists, gst_row_file_if_exists,
    GST_ROW_ENUM_VALUE (
        IF_EXISTS_AUTO, "auto", "Replace the file, unless it is among stacked inputs"),
    GST_ROW_ENUM_VALUE (IF_EXISTS_REPLACE, "replace", "Replace the file even then"),
    GST_ROW_ENUM_VALUE (
        IF_EXISTS_UPSERT, "upsert", "End with an error: rowapply does that for a file"))

struct _GstRowFileSink {
  GstRowElement parent;
  GstRowFileOptions file;
  GstRowCsvOptions csv;
  GstRowEncoderOptions encoder;
  char *column_types;
  char *memory_limit;
  GstRowFileIfExists if_exists;
  gboolean allow_empty;
  GstRowSchema *schema; /* under the object lock */
};

enum {
  PROP_SCHEMA = GST_ROW_OPTION_ID + 1
};

G_DEFINE_FINAL_TYPE (GstRowFileSink, gst_row_file_sink, GST_TYPE_ROW_ELEMENT)
GST_ELEMENT_REGISTER_DEFINE (
    rowfilesink, "rowfilesink", GST_RANK_NONE, gst_row_file_sink_get_type ());

static const GstRowOption own_options[] = {
  GST_ROW_OPTION_STRING ("column-types", GstRowFileSink, column_types, NULL,
      "Types of the columns in Parquet or xlsx, as in total:decimal,day:date"),
  GST_ROW_OPTION_ENUM ("if-exists", GstRowFileSink, if_exists,
      gst_row_file_if_exists_get_type, IF_EXISTS_AUTO, "What to do if the file exists"),
  GST_ROW_OPTION_STRING ("memory-limit", GstRowFileSink, memory_limit,
      DEFAULT_MEMORY_LIMIT,
      "Memory for writing Parquet, which bounds the size of a row group"),
  { NULL },
};

/* Passes the input through, and keeps its latest schema for the schema property. It
 * does not own the input, so that the encoder can be made anew. */
typedef struct {
  GstRowStream parent;
  GstRowStream *input;
  GstRowFileSink *sink;
} Watcher;

static void
set_schema (GstRowFileSink *self, GstRowSchema *schema)
{
  GST_OBJECT_LOCK (self);
  g_clear_pointer (&self->schema, gst_row_schema_unref);
  self->schema = schema != NULL ? gst_row_schema_ref (schema) : NULL;
  GST_OBJECT_UNLOCK (self);
}

static GstRowBatch *
watcher_next (
    GstRowStream *stream, guint max_rows, GCancellable *cancellable, GError **error)
{
  Watcher *self = (Watcher *) stream;
  GstRowBatch *batch = gst_row_stream_next (self->input, max_rows, cancellable, error);

  if (batch != NULL)
    set_schema (self->sink, batch->schema);
  return batch;
}

static void
watcher_close (GstRowStream *stream)
{
  gst_row_stream_close (((Watcher *) stream)->input);
}

static void
watcher_clear (GstRowStream *stream)
{
}

static GstRowStream *
watch_input (GstRowFileSink *self, GstRowStream *input)
{
  static const GstRowStreamClass klass = { watcher_next, watcher_close, watcher_clear };
  Watcher *watcher = gst_row_stream_new (&klass, sizeof *watcher);

  set_schema (self, NULL);
  watcher->input = input;
  watcher->sink = self;
  return &watcher->parent;
}

typedef struct {
  GstRowTarget parent;
  GstRowFileSink *sink;
  GstRowOutputFile file;
  GstRowCompression page_compression;
  GstRowStream *rows;
  GstRowOutput *bytes;
  GstRowFileWriter *writer;
  GstRowSheetOutput *sheet_output; /* for a workbook */
} Target;

/* Parquet's compression is that of its pages, unless the name is that of a packed file.
 */
static void
settle_compression (Target *self)
{
  const GstRowFileOptions *file = &self->sink->file;

  if (self->file.kind.format != GST_ROW_FORMAT_PARQUET ||
      gst_row_file_kind_from_name (file->location, NULL).compression !=
          GST_ROW_COMPRESSION_NONE)
    return;
  self->page_compression = file->kind.compression;
  self->file.kind.compression = GST_ROW_COMPRESSION_NONE;
}

/* @input is the file that is rewritten in place, or NULL. */
static gboolean
open_bytes (Target *self, GstRowInput *input, GError **error)
{
  GstRowElement *element = &self->sink->parent;
  GstRowWriteOptions options = { gst_row_csv_writing_options_settle (
                                     &self->sink->csv, element),
    self->sink->encoder, self->page_compression, .sheet_output = self->sheet_output };
  const char *limit = self->sink->memory_limit;
  g_autoptr (GStringChunk) strings = g_string_chunk_new (64);
  int format = self->file.kind.format;
  GstRowStream *rows;
  GstRowOutput *bytes;

  if (!gst_row_parse_size (limit != NULL ? limit : DEFAULT_MEMORY_LIMIT, "memory-limit",
          &options.memory_limit, error))
    return FALSE;
  if (input != NULL)
    gst_row_keep_layout (element, input, &format, &options, strings);
  g_clear_pointer (&self->bytes, gst_row_output_free);
  rows = watch_input (self->sink, self->rows);
  bytes = g_object_get_data (G_OBJECT (element), GST_ROW_ROWS_FILE_KEY) != NULL
      ? gst_row_rows_file_write (rows, options.encoder.batch_size)
      : gst_row_formats[format].open_writing (rows, &options, error);
  if (bytes != NULL)
    self->bytes = gst_row_compress (bytes, self->file.kind.compression);
  return bytes != NULL;
}

/* How the inputs are written is known once the first batch has come. */
static gboolean
follow_input (Target *self, GCancellable *cancellable, GError **error)
{
  GstRowBatch *first;
  GstRowInput *input;

  if (gst_row_formats[self->file.kind.format].is_binary ||
      gst_row_file_writer_get_replaced (self->writer) == NULL)
    return TRUE;
  first = gst_row_stream_next (
      self->rows, self->sink->encoder.batch_size, cancellable, error);
  if (first == NULL)
    return *error == NULL;
  gst_row_stream_put_back (self->rows, first);
  input = gst_row_job_find_input (
      gst_row_element_get_job (&self->sink->parent), self->parent.path);
  return input == NULL || open_bytes (self, input, error);
}

static gboolean
write_sheet (Target *self, GCancellable *cancellable, GError **error)
{
  gboolean replaces;

  if (!gst_row_sheet_output_check (self->sheet_output, &replaces, cancellable, error))
    return FALSE;
  self->parent.replaced = replaces ? self->file.name : NULL;
  return gst_row_file_writer_write (self->writer, self->bytes, cancellable, error);
}

static gboolean
target_write (GstRowTarget *target, GCancellable *cancellable, GError **error)
{
  Target *self = (Target *) target;

  if (self->file.sheet != NULL)
    return write_sheet (self, cancellable, error);
  if (!follow_input (self, cancellable, error) ||
      !gst_row_file_writer_write (self->writer, self->bytes, cancellable, error))
    return FALSE;
  target->replaced = gst_row_file_writer_get_replaced (self->writer);
  return target->replaced == NULL ||
      gst_row_xlsx_check_replacement (target->path, target->replaced,
          gst_row_file_writer_get_new_fd (self->writer), cancellable, error);
}

static gboolean
target_prepare (GstRowTarget *target, GError **error)
{
  Target *self = (Target *) target;

  /* Another output's file has this one's sheet. */
  if (self->file.sheet != NULL && !gst_row_sheet_output_has_packed (self->sheet_output)) {
    g_clear_pointer (&self->writer, gst_row_file_writer_free);
    return TRUE;
  }
  return (self->file.sheet == NULL ||
             gst_row_sheet_output_reserve (self->sheet_output, error)) &&
      gst_row_check_left_out_output (
          gst_row_element_get_job (&self->sink->parent), target, self->writer, error) &&
      gst_row_file_writer_prepare (self->writer, error);
}

static gboolean
target_commit (GstRowTarget *target, GError **error)
{
  Target *self = (Target *) target;
  const gboolean is_done =
      self->writer == NULL || gst_row_file_writer_commit (self->writer, error);

  if (self->sheet_output != NULL)
    gst_row_sheet_output_release (self->sheet_output);
  return is_done;
}

static void
target_free (GstRowTarget *target)
{
  Target *self = (Target *) target;

  g_clear_pointer (&self->bytes, gst_row_output_free);
  g_clear_pointer (&self->rows, gst_row_stream_free);
  g_clear_pointer (&self->writer, gst_row_file_writer_free);
  g_clear_pointer (&self->sheet_output, gst_row_sheet_output_free);
  gst_row_output_file_clear (&self->file);
  g_free (self);
}

static gboolean
check_terminal (const GstRowFormat *format, int fd, GError **error)
{
  return !format->is_binary || !isatty (fd) ||
      gst_row_fail (error, SETTINGS,
          "%s is not text, and the output is a terminal.\n"
          "Write to a file or a pipe, or set {format=csv}.",
          format->nick);
}

static gboolean
open_rows (Target *self, GError **error)
{
  self->rows = gst_row_element_read_rows (&self->sink->parent, "sink");
  if (self->sink->column_types != NULL)
    self->rows =
        gst_row_column_types_new (self->rows, self->sink->column_types, NULL, error);
  return self->rows != NULL;
}

static gboolean
open_file (Target *self, GError **error)
{
  GstRowElement *element = &self->sink->parent;
  GstRowJob *job = gst_row_element_get_job (element);
  int fd;

  if ((self->writer = gst_row_file_writer_new (self->file.path, error)) == NULL)
    return FALSE;
  if (gst_row_file_writer_is_direct (self->writer))
    gst_row_element_forbid_restart (element);
  fd = gst_row_file_writer_get_direct_fd (self->writer);
  return check_terminal (&gst_row_formats[self->file.kind.format], fd, error) &&
      gst_row_job_claim_file (job, element, fd, NULL, error) &&
      (fd >= 0 || gst_row_job_claim_whole (job, element, self->parent.path, NULL, error));
}

static gboolean
open_sheet_output (Target *self, GError **error)
{
  GstRowElement *element = &self->sink->parent;
  g_autofree char *identity = NULL;

  if (self->file.kind.format != GST_ROW_FORMAT_XLSX)
    return TRUE;
  identity = gst_row_file_writer_identify (self->writer);
  self->sheet_output = gst_row_sheet_output_new (
      &(GstRowSheetOutputOptions){ self->file.path, self->file.sheet,
          gst_row_element_get_job (element), identity, gst_row_sheet_sink_rank (element),
          gst_row_element_get_warnings (element) },
      error);
  return self->sheet_output != NULL;
}

static GstRowTarget *
open_target (GstRowElement *element, GError **error)
{
  GstRowFileSink *self = GST_ROW_FILE_SINK (element);
  Target *target = g_new (Target, 1);

  *target = (Target){ { target_write, target_prepare, target_commit, target_free,
                          .path = self->file.location, .may_be_empty = self->allow_empty,
                          .may_be_stacked = self->if_exists == IF_EXISTS_REPLACE },
    self };
  if (self->if_exists == IF_EXISTS_UPSERT)
    gst_row_set_error (error, SETTINGS,
        "{if-exists=upsert} is for writing a table, not a file.\n"
        "Update a file with rowjoin apply, the element rowapply or a dataset's apply().");
  else if (gst_row_output_file_init (&target->file, &self->file, element, error)) {
    settle_compression (target);
    if (open_rows (target, error) && open_file (target, error) &&
        open_sheet_output (target, error) && open_bytes (target, NULL, error))
      return &target->parent;
  }
  target_free (&target->parent);
  return NULL;
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  if (id != PROP_SCHEMA) {
    gst_row_element_get_option (object, id, value, pspec);
    return;
  }
  GST_OBJECT_LOCK (object);
  g_value_set_boxed (value, GST_ROW_FILE_SINK (object)->schema);
  GST_OBJECT_UNLOCK (object);
}

static void
finalize (GObject *object)
{
  set_schema (GST_ROW_FILE_SINK (object), NULL);
  G_OBJECT_CLASS (gst_row_file_sink_parent_class)->finalize (object);
}

static void
gst_row_file_sink_class_init (GstRowFileSinkClass *file_class)
{
  GstRowElementClass *klass = GST_ROW_ELEMENT_CLASS (file_class);
  GObjectClass *object_class = G_OBJECT_CLASS (file_class);
  gsize encoder = G_STRUCT_OFFSET (GstRowFileSink, encoder);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "Row file sink",
      "Sink/File/Rows", "Writes rows to a CSV, TSV, JSON Lines, Parquet or xlsx file",
      GST_ROW_AUTHOR);
  gst_row_element_class_add_pad (
      klass, "sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_ROW_CAPS);
  gst_row_element_class_add_options (
      klass, gst_row_location_options, G_STRUCT_OFFSET (GstRowFileSink, file));
  gst_row_element_class_add_options (
      klass, gst_row_file_kind_options, G_STRUCT_OFFSET (GstRowFileSink, file));
  gst_row_element_class_add_options (
      klass, gst_row_csv_writing_options, G_STRUCT_OFFSET (GstRowFileSink, csv));
  gst_row_element_class_add_options (klass, gst_row_encoder_options, encoder);
  gst_row_element_class_add_options (klass, gst_row_output_encoding_options, encoder);
  gst_row_element_class_add_options (klass, gst_row_late_column_options, encoder);
  gst_row_element_class_add_options (klass, own_options, 0);
  gst_row_element_class_add_options (
      klass, gst_row_empty_output_options, G_STRUCT_OFFSET (GstRowFileSink, allow_empty));
  klass->open_target = open_target;

  object_class->get_property = get_property;
  object_class->finalize = finalize;
  g_object_class_install_property (object_class, PROP_SCHEMA,
      g_param_spec_boxed ("schema", "Schema",
          "The columns that have come, with their types", GST_TYPE_ROW_SCHEMA,
          G_PARAM_READABLE | G_PARAM_STATIC_STRINGS));
}

static void
gst_row_file_sink_init (GstRowFileSink *self)
{
}
