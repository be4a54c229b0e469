/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* rowfileconcat: rowconcat with a rowfilesrc for each of a list of files, as one element.
 * A bin's time grows with the square of its elements, and each source holds its file. */
#include "base/setting-parse.h"
#include "elements/elements.h"
#include "elements/file-source.h"
#include "elements/join-properties.h"
#include "io/descriptor.h"
#include "io/file-stamp.h"
#include "io/file.h"
#include "io/location.h"

#define PROP_SKIPPED_ROWS (GST_ROW_OPTION_ID + 1)

G_DECLARE_FINAL_TYPE (
    GstRowFileConcat, gst_row_file_concat, GST, ROW_FILE_CONCAT, GstRowElement)

struct _GstRowFileConcat {
  GstRowElement parent;
  char *locations;
  GstRowFileSource source;
  GstRowConcatOptions concat;
  guint64 n_skipped; /* object lock */
};

G_DEFINE_FINAL_TYPE (GstRowFileConcat, gst_row_file_concat, GST_TYPE_ROW_ELEMENT)
GST_ELEMENT_REGISTER_DEFINE (
    rowfileconcat, "rowfileconcat", GST_RANK_NONE, gst_row_file_concat_get_type ());

static const GstRowOption own_options[] = {
  GST_ROW_OPTION_STRING ("locations", GstRowFileConcat, locations, NULL,
      "Paths of files or pipes, comma-separated; one with a comma goes in backticks"),
  { NULL },
};

typedef struct {
  GstRowFileConcat *element;
  GstRowStream *held; /* of what can be opened only once, until it is asked for */
  gboolean can_reopen;
  guint n_openings;
  GstRowFileStamp stamp; /* of the first opening */
  GSList *said;          /* the warnings of the first opening */
} File;

typedef struct {
  GstRowFileConcat *element;
  GStrv locations;
  guint n_files;
  File *files;
} Files;

/* The start of a file is read twice, but warned of once. */
static void
warn (gpointer data, const GError *warning)
{
  File *file = data;
  GstRowWarnings warnings = gst_row_element_get_warnings (&file->element->parent);

  if (g_slist_find_custom (file->said, warning->message, (GCompareFunc) g_strcmp0) !=
      NULL)
    return;
  if (file->can_reopen && file->n_openings == 1)
    file->said = g_slist_prepend (file->said, g_strdup (warning->message));
  warnings.warn (warnings.data, warning);
}

static gboolean
check_unchanged (File *file, GstRowReader *reader, GError **error)
{
  int fd = gst_row_file_reader_get_fd (reader);

  if (file->n_openings++ > 0)
    return gst_row_file_stamp_check (&file->stamp, fd, reader->name, error);
  gst_row_file_stamp_init (&file->stamp, fd);
  return TRUE;
}

static GstRowStream *
open_file (gpointer data, guint index, GError **error)
{
  Files *self = data;
  File *file = &self->files[index];
  GstRowElement *element = &self->element->parent;
  GstRowFileSource source = self->element->source;
  g_autoptr (GstRowReader) reader = NULL;

  if (file->held != NULL)
    return g_steal_pointer (&file->held);
  /* Once rows flow, all outputs have made their claims, so old ones need not pile up. */
  if (file->can_reopen)
    gst_row_job_release_files (gst_row_element_get_job (element), element);
  source.file.location = self->locations[index];
  source.n_files = self->n_files;
  reader = gst_row_file_source_open (&source, element, error);
  if (reader == NULL || !check_unchanged (file, reader, error))
    return NULL;
  return gst_row_file_source_decode (
      &source, element, g_steal_pointer (&reader), (GstRowWarnings){ warn, file }, error);
}

static gboolean
can_reopen (gpointer data, guint index)
{
  return ((Files *) data)->files[index].can_reopen;
}

static void
note_skipped (gpointer data, guint count)
{
  GstRowFileConcat *element = ((Files *) data)->element;

  GST_OBJECT_LOCK (element);
  element->n_skipped += count;
  GST_OBJECT_UNLOCK (element);
}

static void
files_free (gpointer data)
{
  Files *self = data;

  for (guint i = 0; self->locations[i] != NULL; i++) {
    g_clear_pointer (&self->files[i].held, gst_row_stream_free);
    g_slist_free_full (self->files[i].said, g_free);
  }
  g_strfreev (self->locations);
  g_free (self->files);
  g_free (self);
}

/* Opens all but regular files at once: a FIFO's writer waits for that, and a missing file
 * fails before any input is waited for. Takes @locations. */
static Files *
files_new (GstRowFileConcat *element, GStrv locations, GError **error)
{
  Files *self = g_new (Files, 1);

  *self = (Files){ element, locations, g_strv_length (locations) };
  self->files = g_new0 (File, self->n_files);
  for (guint i = 0; locations[i] != NULL; i++) {
    g_autofree char *path = gst_row_location_split (locations[i], NULL);
    File *file = &self->files[i];

    file->element = element;
    file->can_reopen = gst_row_descriptor_from_name (path, 0) < 0 &&
        g_file_test (path, G_FILE_TEST_IS_REGULAR);
    if (!file->can_reopen && (file->held = open_file (self, i, error)) == NULL) {
      files_free (self);
      return NULL;
    }
  }
  return self;
}

static GstRowStream *
open_rows (GstRowElement *element, GError **error)
{
  GstRowFileConcat *self = GST_ROW_FILE_CONCAT (element);
  GStrv locations;
  Files *files;

  GST_OBJECT_LOCK (self);
  self->n_skipped = 0;
  GST_OBJECT_UNLOCK (self);
  if (self->locations == NULL) {
    gst_row_set_error (error, SETTINGS, "no file is named.\nSet {locations}.");
    return NULL;
  }
  if ((locations = gst_row_parse_names (self->locations, "locations", error)) == NULL ||
      (files = files_new (self, locations, error)) == NULL)
    return NULL;
  return gst_row_concat_new_opening (
      (GstRowConcatOpener){ open_file, can_reopen, note_skipped, files, files_free },
      files->n_files, &self->concat, error);
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  if (id == GST_ROW_OPTION_ID) {
    gst_row_element_get_option (object, id, value, pspec);
    return;
  }
  GST_OBJECT_LOCK (object);
  g_value_set_uint64 (value, GST_ROW_FILE_CONCAT (object)->n_skipped);
  GST_OBJECT_UNLOCK (object);
}

static void
gst_row_file_concat_class_init (GstRowFileConcatClass *concat_class)
{
  GstRowElementClass *klass = GST_ROW_ELEMENT_CLASS (concat_class);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass),
      "Row file concatenator", "Source/File/Rows",
      "Stacks any number of files, reading one at a time", GST_ROW_AUTHOR);
  gst_row_element_class_add_pad (klass, "src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_ROW_CAPS);
  gst_row_element_class_add_options (klass, own_options, 0);
  gst_row_file_source_add_options (klass, G_STRUCT_OFFSET (GstRowFileConcat, source));
  gst_row_element_class_add_options (
      klass, gst_row_concat_options, G_STRUCT_OFFSET (GstRowFileConcat, concat));
  gst_row_element_class_add_options (
      klass, gst_row_concat_source_options, G_STRUCT_OFFSET (GstRowFileConcat, concat));
  G_OBJECT_CLASS (klass)->get_property = get_property;
  g_object_class_install_property (G_OBJECT_CLASS (klass), PROP_SKIPPED_ROWS,
      g_param_spec_uint64 ("skipped-rows", "Skipped rows",
          "The empty rows that were skipped in the files that have ended", 0, G_MAXUINT64,
          0, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS));
  klass->open_rows = open_rows;
}

static void
gst_row_file_concat_init (GstRowFileConcat *self)
{
}
