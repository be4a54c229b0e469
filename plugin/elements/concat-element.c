/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "elements/concat-element.h"

#include "elements/set-inputs.h"
#include "io/file-stamp.h"
#include "io/file.h"
#include "io/location.h"
#include "io/remote/remote.h"

#define PROP_SKIPPED_ROWS (GST_ROW_OPTION_ID + 1)

/* Up to this many inputs stay open, and so are read only once. */
#define MAX_OPEN_INPUTS 32

G_DEFINE_ABSTRACT_TYPE (GstRowConcatElement, gst_row_concat_element, GST_TYPE_ROW_ELEMENT)

typedef struct {
  GstRowElement *reader;
  GstRowFileSource source; /* owns its location, which is NULL for a pad */
  gboolean is_lazy;
  guint n_openings;
  GstRowFileStamp stamp; /* of the first opening */
  char *version;         /* likewise, of a remote file */
  GSList *said;          /* the warnings of the first opening */
} File;

typedef struct {
  GstRowElement *element;
  File *files; /* for each input */
  guint count;
} Files;

/* The start of a lazy file is read twice, but warned of once. */
static void
warn (gpointer data, const GError *warning)
{
  File *file = data;
  GstRowWarnings warnings = gst_row_element_get_warnings (file->reader);

  if (g_slist_find_custom (file->said, warning->message, (GCompareFunc) g_strcmp0) !=
      NULL)
    return;
  if (file->is_lazy && file->n_openings == 1)
    file->said = g_slist_prepend (file->said, g_strdup (warning->message));
  warnings.warn (warnings.data, warning);
}

static gboolean
check_unchanged (File *file, GstRowReader *reader, GError **error)
{
  int fd = gst_row_file_reader_get_fd (reader);

  gst_row_remote_reader_tie (reader, &file->version);
  if (file->n_openings++ > 0)
    return gst_row_file_stamp_check (&file->stamp, fd, reader->name, error);
  gst_row_file_stamp_init (&file->stamp, fd);
  return TRUE;
}

static GstRowStream *
open_file (gpointer data, guint index, GError **error)
{
  File *file = &((Files *) data)->files[index];
  g_autoptr (GstRowReader) reader = NULL;

  /* Once rows flow, all outputs have made their claims, so old ones need not pile up. */
  if (file->is_lazy)
    gst_row_job_release_files (gst_row_element_get_job (file->reader), file->reader);
  reader = gst_row_file_source_open (&file->source, file->reader, error);
  if (reader == NULL || !check_unchanged (file, reader, error))
    return NULL;
  return gst_row_file_source_decode (&file->source, file->reader,
      g_steal_pointer (&reader), (GstRowWarnings){ warn, file }, error);
}

static void
note_skipped (gpointer data, guint count)
{
  GstRowElement *element = ((Files *) data)->element;

  if (!G_TYPE_CHECK_INSTANCE_TYPE (element, GST_TYPE_ROW_CONCAT_ELEMENT))
    return;
  GST_OBJECT_LOCK (element);
  GST_ROW_CONCAT_ELEMENT (element)->n_skipped += count;
  GST_OBJECT_UNLOCK (element);
}

static void
files_free (gpointer data)
{
  Files *self = data;

  for (guint i = 0; i < self->count; i++) {
    g_free (self->files[i].source.file.location);
    g_free (self->files[i].version);
    g_slist_free_full (self->files[i].said, g_free);
  }
  g_free (self->files);
  g_free (self);
}

/* Adds @more to the count of @text, which may be NULL, and returns that. */
static guint
tally (GHashTable *counts, char *text, guint more)
{
  guint count;

  if (text == NULL)
    return 0;
  count = GPOINTER_TO_UINT (g_hash_table_lookup (counts, text)) + more;
  g_hash_table_insert (counts, text, GUINT_TO_POINTER (count));
  return count;
}

static void
count_sharers (Files *self)
{
  g_autoptr (GHashTable) types = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GHashTable) renames = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GHashTable) explodes = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < self->count; i++) {
    tally (types, self->files[i].source.column_types, 1);
    tally (renames, self->files[i].source.rename, 1);
    tally (explodes, self->files[i].source.explode, 1);
  }
  for (guint i = 0; i < self->count; i++) {
    GstRowFileSource *source = &self->files[i].source;

    source->n_files = tally (types, source->column_types, 0);
    source->n_renamed_files = tally (renames, source->rename, 0);
    source->n_exploded_files = tally (explodes, source->explode, 0);
  }
}

static Files *
files_new (GstRowElement *element, const GstRowConcatInput *inputs, guint count)
{
  Files *self = g_new (Files, 1);

  *self = (Files){ element, g_new0 (File, count), count };
  for (guint i = 0; i < count; i++) {
    File *file = &self->files[i];

    if (inputs[i].rows != NULL)
      continue;
    /* A FIFO's writer waits for its opening, and a missing file has to fail at once. */
    *file = (File){ element, *inputs[i].source,
      count > MAX_OPEN_INPUTS && inputs[i].location != NULL &&
          gst_row_location_can_reopen (inputs[i].location) };
    file->source.file.location = g_strdup (inputs[i].location);
    /* rowfilesrc tells what it has found in its first file. */
    if (i > 0 || file->source.owner != element)
      file->source.decoder.findings = (GstRowFindings){ NULL };
  }
  count_sharers (self);
  return self;
}

GstRowStream *
gst_row_concat_element_stack (GstRowElement *element, const GstRowConcatOptions *options,
    const GstRowConcatInput *inputs, guint n_inputs, GError **error)
{
  Files *files = files_new (element, inputs, n_inputs);
  g_autofree GstRowStream **streams = g_new0 (GstRowStream *, n_inputs);

  for (guint i = 0; i < n_inputs; i++)
    streams[i] = inputs[i].rows;
  for (guint i = 0; i < n_inputs; i++) {
    if (streams[i] == NULL && !files->files[i].is_lazy &&
        (streams[i] = open_file (files, i, error)) == NULL) {
      for (guint k = 0; k < n_inputs; k++)
        g_clear_pointer (&streams[k], gst_row_stream_free);
      files_free (files);
      return NULL;
    }
  }
  return gst_row_concat_new (streams, n_inputs,
      &(GstRowConcatOpener){ open_file, note_skipped, files, files_free }, options,
      error);
}

GstRowStream *
gst_row_concat_element_open (GstRowConcatElement *self, const GstRowConcatInput *inputs,
    guint n_inputs, GError **error)
{
  GST_OBJECT_LOCK (self);
  self->n_skipped = 0;
  GST_OBJECT_UNLOCK (self);
  return gst_row_set_inputs_open (&self->parent, &self->options, inputs, n_inputs, error);
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  if (id == GST_ROW_OPTION_ID) {
    gst_row_element_get_option (object, id, value, pspec);
    return;
  }
  GST_OBJECT_LOCK (object);
  g_value_set_uint64 (value, GST_ROW_CONCAT_ELEMENT (object)->n_skipped);
  GST_OBJECT_UNLOCK (object);
}

static void
gst_row_concat_element_class_init (GstRowConcatElementClass *concat_class)
{
  GstRowElementClass *klass = GST_ROW_ELEMENT_CLASS (concat_class);
  const gsize offset = G_STRUCT_OFFSET (GstRowConcatElement, options);

  gst_row_element_class_add_pad (klass, "src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_ROW_CAPS);
  gst_row_element_class_add_options (klass, gst_row_concat_options, offset);
  gst_row_element_class_add_options (klass, gst_row_concat_source_options, offset);
  G_OBJECT_CLASS (klass)->get_property = get_property;
  g_object_class_install_property (G_OBJECT_CLASS (klass), PROP_SKIPPED_ROWS,
      g_param_spec_uint64 ("skipped-rows", "Skipped rows",
          "The empty rows that the inputs have skipped", 0, G_MAXUINT64, 0,
          G_PARAM_READABLE | G_PARAM_STATIC_STRINGS));
}

static void
gst_row_concat_element_init (GstRowConcatElement *self)
{
}
