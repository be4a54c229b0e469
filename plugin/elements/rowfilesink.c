/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* rowfilesink: rows to a pipe, or to a file that appears only if the run succeeds. */
#include "elements/codec-options.h"
#include "elements/elements.h"
#include "elements/file-options.h"
#include "formats/jsonl/jsonl.h"
#include "io/compression.h"
#include "io/file.h"

G_DECLARE_FINAL_TYPE (
    GstRowFileSink, gst_row_file_sink, GST, ROW_FILE_SINK, GstRowElement)

struct _GstRowFileSink {
  GstRowElement parent;
  GstRowFileOptions file;
  GstRowCsvOptions csv;
  GstRowEncoderOptions encoder;
  GstRowSchema *schema; /* under the object lock */
};

enum {
  PROP_SCHEMA = GST_ROW_OPTION_ID + 1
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

/* A formatter that tells the element which columns another is given. */
typedef struct {
  GstRowFormatter parent;
  GstRowFormatter *watched;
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

static gboolean
watcher_set_view (
    GstRowFormatter *formatter, GstRowView *view, GstRowBlock **out, GError **error)
{
  Watcher *self = (Watcher *) formatter;

  set_schema (self->sink, view->schema);
  return self->watched->set_view (self->watched, view, out, error);
}

static guint
watcher_write (GstRowFormatter *formatter, const GstRowRecord *records, guint n_rows,
    GstRowBlock **out)
{
  GstRowFormatter *watched = ((Watcher *) formatter)->watched;

  return watched->write (watched, records, n_rows, out);
}

static void
watcher_free (GstRowFormatter *formatter)
{
  GstRowFormatter *watched = ((Watcher *) formatter)->watched;

  watched->free (watched);
  g_free (formatter);
}

/* Takes @formatter, which is NULL after a failure. */
static GstRowFormatter *
watch (GstRowFileSink *self, GstRowFormatter *formatter)
{
  Watcher *watcher;

  set_schema (self, NULL);
  if (formatter == NULL)
    return NULL;
  watcher = g_new (Watcher, 1);
  *watcher =
      (Watcher){ { watcher_set_view, watcher_write, watcher_free }, formatter, self };
  return &watcher->parent;
}

static GstRowOutput *
encode (GstRowFileSink *self, GstRowFileFormat format, GError **error)
{
  GstRowCsvOptions csv = gst_row_file_csv_options (format, &self->csv);
  GstRowEncoderOptions encoder = self->encoder;

  if (format != GST_ROW_FILE_FORMAT_JSONL)
    return gst_row_element_encode (&self->parent,
        watch (self, gst_row_csv_formatter_new (&csv, error)), &encoder, error);

  if (csv.columns != NULL) {
    g_set_error (error, GST_ROW_ERROR, GST_ROW_ERROR_SETTINGS,
        "columns=... does not apply when writing JSON Lines.\n"
        "Pick the columns with select=..., in a join or in rowselect.");
    return NULL;
  }
  /* No column is late without a header, so rows need not wait. */
  encoder.late_columns = GST_ROW_LATE_COLUMNS_ERROR;
  return gst_row_element_encode (
      &self->parent, watch (self, gst_row_jsonl_formatter_new ()), &encoder, error);
}

/* Plain CSV under such a name would fail in the program that opens it. */
static gboolean
check_name (const GstRowFileOptions *file, GError **error)
{
  g_autofree char *name = g_filename_display_name (file->location);

  return file->kind.format != GST_ROW_FILE_FORMAT_AUTO ||
      !gst_row_file_name_is_foreign (file->location) ||
      gst_row_fail (error, SETTINGS,
          "%s names a format that rowjoin does not write.\n"
          "End the name in .csv, .tsv or .jsonl, and perhaps .gz or .zst, or set format=...",
          name);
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
      !check_name (&self->file, error) ||
      (bytes = encode (self, kind.format, error)) == NULL ||
      (writer = gst_row_file_writer_new (self->file.location, error)) == NULL)
    return NULL;

  target = g_new (Target, 1);
  *target = (Target){ { target_write, target_commit, target_free },
    gst_row_compress (g_steal_pointer (&bytes), kind.compression), writer };
  return &target->parent;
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

  object_class->get_property = get_property;
  object_class->finalize = finalize;
  g_object_class_install_property (object_class, PROP_SCHEMA,
      g_param_spec_boxed ("schema", NULL, "The columns that have come, with their types",
          GST_TYPE_ROW_SCHEMA, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS));
}

static void
gst_row_file_sink_init (GstRowFileSink *self)
{
}
