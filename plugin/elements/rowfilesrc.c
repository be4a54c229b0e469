/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* rowfilesrc: the rows of a file, a pipe, a folder or a glob. */
#include "elements/elements.h"
#include "elements/needs.h"
#include "elements/set-inputs.h"
#include "io/file-set.h"

enum {
  PROP_FOUND = GST_ROW_OPTION_ID + 1,
};

G_DECLARE_FINAL_TYPE (GstRowFileSrc, gst_row_file_src, GST, ROW_FILE_SRC, GstRowElement)

struct _GstRowFileSrc {
  GstRowElement parent;
  GstRowFileSource source;
  GstStructure *found; /* object lock; NULL until it has started */
};

G_DEFINE_FINAL_TYPE (GstRowFileSrc, gst_row_file_src, GST_TYPE_ROW_ELEMENT)
GST_ELEMENT_REGISTER_DEFINE (
    rowfilesrc, "rowfilesrc", GST_RANK_NONE, gst_row_file_src_get_type ());

static void
note (gpointer element, const char *name, const GValue *value)
{
  GST_OBJECT_LOCK (element);
  gst_structure_set_value (GST_ROW_FILE_SRC (element)->found, name, value);
  GST_OBJECT_UNLOCK (element);
}

static void
note_columns (GstRowFileSrc *self, const GstRowBatch *first)
{
  g_autoptr (GStrvBuilder) columns = g_strv_builder_new ();

  for (guint i = 0; first != NULL && i < first->schema->n_columns; i++)
    g_strv_builder_add (columns, first->schema->columns[i].name);
  gst_row_note_list (&(GstRowFindings){ note, self }, "columns", columns);
}

/* Notes the columns of the first batch, which a later error would keep from the sink. */
typedef struct {
  GstRowStream parent;
  GstRowStream *input;
  GstRowFileSrc *element; /* NULL once it has noted them */
} Watch;

static GstRowBatch *
watch_next (
    GstRowStream *stream, guint max_rows, GCancellable *cancellable, GError **error)
{
  Watch *self = (Watch *) stream;
  GstRowBatch *batch = gst_row_stream_next (self->input, max_rows, cancellable, error);

  if (self->element != NULL)
    note_columns (g_steal_pointer (&self->element), batch);
  return batch;
}

static void
watch_close (GstRowStream *stream)
{
  gst_row_stream_close (((Watch *) stream)->input);
}

static void
watch_clear (GstRowStream *stream)
{
  gst_row_stream_free (((Watch *) stream)->input);
}

static GstRowStream *
watch_new (GstRowStream *input, GstRowFileSrc *element)
{
  static const GstRowStreamClass klass = { watch_next, watch_close, watch_clear };
  Watch *self = gst_row_stream_new (&klass, sizeof *self);

  self->input = input;
  self->element = element;
  return &self->parent;
}

static GstRowStream *
open_rows (GstRowElement *element, GError **error)
{
  GstRowFileSrc *self = GST_ROW_FILE_SRC (element);
  const char *location = self->source.file.location;
  GstRowStream *rows = NULL;
  GstRowReader *file;

  GST_OBJECT_LOCK (self);
  gst_clear_structure (&self->found);
  self->found = gst_structure_new_empty ("rowfilesrc-found");
  GST_OBJECT_UNLOCK (self);
  if (gst_row_is_file_set (location))
    rows = gst_row_set_inputs_open_one (element, &self->source, location);
  else if ((file = gst_row_file_source_open (&self->source, element, error)) != NULL)
    rows = gst_row_file_source_decode (&self->source, element, file,
        gst_row_element_get_warnings (element), gst_row_find_needs (element), error);
  return rows != NULL ? watch_new (rows, self) : NULL;
}

const GstRowFileSource *
gst_row_file_src_get_source (GstElement *element)
{
  return GST_IS_ROW_FILE_SRC (element) ? &GST_ROW_FILE_SRC (element)->source : NULL;
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  if (id != PROP_FOUND) {
    gst_row_element_get_option (object, id, value, pspec);
    return;
  }
  GST_OBJECT_LOCK (object);
  g_value_set_boxed (value, GST_ROW_FILE_SRC (object)->found);
  GST_OBJECT_UNLOCK (object);
}

static void
finalize (GObject *object)
{
  gst_clear_structure (&GST_ROW_FILE_SRC (object)->found);
  G_OBJECT_CLASS (gst_row_file_src_parent_class)->finalize (object);
}

static void
gst_row_file_src_class_init (GstRowFileSrcClass *file_class)
{
  GstRowElementClass *klass = GST_ROW_ELEMENT_CLASS (file_class);
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "Row file source",
      "Source/File/Rows", "Reads rows from a CSV, TSV, JSON Lines, Parquet or xlsx file",
      GST_ROW_AUTHOR);
  gst_row_element_class_add_pad (klass, "src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_ROW_CAPS);
  gst_row_element_class_add_options (
      klass, gst_row_location_options, G_STRUCT_OFFSET (GstRowFileSrc, source.file));
  gst_row_file_source_add_options (klass, G_STRUCT_OFFSET (GstRowFileSrc, source));
  klass->open_rows = open_rows;

  object_class->get_property = get_property;
  object_class->finalize = finalize;
  g_object_class_install_property (object_class, PROP_FOUND,
      g_param_spec_boxed ("found", "Found",
          "The format, delimiter, sheets and so on that it has found", GST_TYPE_STRUCTURE,
          G_PARAM_READABLE | G_PARAM_STATIC_STRINGS));
}

static void
gst_row_file_src_init (GstRowFileSrc *self)
{
  self->source.owner = GST_ROW_ELEMENT (self);
  self->source.decoder.findings = (GstRowFindings){ note, self };
}
