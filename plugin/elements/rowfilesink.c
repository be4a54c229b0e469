/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* rowfilesink: rows to a pipe, or to a file that appears only if the run succeeds. */
#include <unistd.h>

#include "elements/codec-options.h"
#include "elements/elements.h"
#include "elements/file-options.h"
#include "io/compression.h"
#include "io/file.h"
#include "stream/column-types.h"

G_DECLARE_FINAL_TYPE (
    GstRowFileSink, gst_row_file_sink, GST, ROW_FILE_SINK, GstRowElement)

struct _GstRowFileSink {
  GstRowElement parent;
  GstRowFileOptions file;
  GstRowCsvOptions csv;
  GstRowEncoderOptions encoder;
  char *column_types;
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
  { NULL },
};

typedef struct {
  GstRowTarget parent;
  GstRowOutput *bytes;
  GstRowFileWriter *writer;
} Target;

static gboolean
target_write (GstRowTarget *target, GCancellable *cancellable, GError **error)
{
  Target *self = (Target *) target;

  if (!gst_row_file_writer_write (self->writer, self->bytes, cancellable, error))
    return FALSE;
  target->replaced = gst_row_file_writer_get_replaced (self->writer);
  return TRUE;
}

static gboolean
target_prepare (GstRowTarget *target, GError **error)
{
  return gst_row_file_writer_prepare (((Target *) target)->writer, error);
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

/* Passes the input through, and keeps its latest schema for the schema property. */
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
  gst_row_stream_free (((Watcher *) stream)->input);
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

/* Refuses a name such as out.ods: CSV written there would fail in the program that opens
 * it. */
static gboolean
check_name (GstRowFileSink *self, GstRowCompression compression, GError **error)
{
  const GstRowFileOptions *file = &self->file;
  const GstRowCompressionInfo *info = &gst_row_compressions[compression];
  g_autofree char *name = g_filename_display_name (file->location);
  GstRowWarnings warnings = gst_row_element_get_warnings (&self->parent);

  if (gst_row_compressions[file->kind.compression].is_read_only)
    return gst_row_fail (error, SETTINGS,
        "rowjoin reads %s, but does not write it.\n"
        "Set {compression=gzip} or {compression=zstd}.",
        info->nick);
  if (file->kind.format == GST_ROW_FORMAT_AUTO &&
      gst_row_file_name_is_foreign (file->location))
    return gst_row_fail (error, SETTINGS,
        "%s names a format that rowjoin does not write.\n"
        "End the name in .csv, .tsv, .jsonl, .parquet or .xlsx, and perhaps .gz or .zst, "
        "or set {format}.",
        name);
  if (info->is_read_only)
    gst_row_warn (&warnings,
        "%s will not be compressed, since rowjoin does not write %s.\n"
        "End the name in .gz or .zst.",
        name, info->nick);
  return TRUE;
}

static GstRowOutput *
open_bytes (GstRowFileSink *self, int format, GError **error)
{
  GstRowStream *rows = gst_row_element_read_rows (&self->parent, "sink");

  if (self->column_types != NULL &&
      (rows = gst_row_column_types_new (rows, self->column_types, NULL, error)) == NULL)
    return NULL;
  return gst_row_formats[format].open_writing (
      watch_input (self, rows), &(GstRowWriteOptions){ self->csv, self->encoder }, error);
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

static GstRowTarget *
open_target (GstRowElement *element, GError **error)
{
  GstRowFileSink *self = GST_ROW_FILE_SINK (element);
  g_autoptr (GstRowOutput) bytes = NULL;
  GstRowJob *job = gst_row_element_get_job (element);
  GstRowFileWriter *writer;
  GstRowFileKind kind;
  Target *target;
  int fd;

  if (!gst_row_file_options_settle (&self->file, &kind, error) ||
      !check_name (self, kind.compression, error) ||
      (bytes = open_bytes (self, kind.format, error)) == NULL ||
      (writer = gst_row_file_writer_new (self->file.location, error)) == NULL)
    return NULL;

  if (gst_row_file_writer_is_direct (writer))
    gst_row_element_forbid_restart (element);
  target = g_new (Target, 1);
  *target = (Target){ { target_write, target_prepare, target_commit, target_free },
    gst_row_compress (g_steal_pointer (&bytes), kind.compression), writer };
  fd = gst_row_file_writer_get_direct_fd (writer);
  if (check_terminal (&gst_row_formats[kind.format], fd, error) &&
      gst_row_job_claim_file (job, element, fd, NULL, error) &&
      (fd >= 0 ||
          gst_row_job_claim_whole (job, element, self->file.location, NULL, error)))
    return &target->parent;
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
