/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "elements/set-inputs.h"

#include "base/setting-parse.h"
#include "elements/set-files.h"
#include "elements/set-skipping.h"
#include "formats/rows/rows-file.h"
#include "io/location.h"
#include "ops/concat/partition-path.h"
#include "stream/materialize.h"

/* An input as it was given. */
typedef struct {
  GstRowConcatInput input; /* owns its rows and its location */
  GstRowFileSource source; /* which its files get */
  GstRowFileSet *set;      /* or NULL */
  char *path;              /* of one file of the user's, or NULL */
} Given;

typedef struct {
  GstRowStream parent;
  GstRowElement *element;
  GstRowConcatOptions options;
  Given *given;
  guint n_given;
  GstRowPartitioning partitioning;
  GString *source_names;
  gboolean is_beside_others; /* so each row's place counts */
  char *name; /* a GRefString, of a set that is read as one input, until it is told */
  GstRowStream *stack; /* NULL until the sets are listed */
} Inputs;

static guint
count_files (const Given *given)
{
  return given->set != NULL ? given->set->files->len : 1;
}

/* NULL for rows that have no path of the user's. */
static const char *
get_path (const Given *given, guint index)
{
  if (given->set != NULL)
    return gst_row_file_set_get_path (given->set, index);
  return given->path;
}

/* In a set, the key=value folders count from those that its own folder ends in. */
static gboolean
find_keys (Inputs *self, GError **error)
{
  g_autoptr (GArray) paths = g_array_new (FALSE, FALSE, sizeof (GstRowPartitionedPath));

  for (const Given *given = self->given; given < self->given + self->n_given; given++) {
    const gsize start = given->set != NULL
        ? gst_row_partitions_find_start (given->set->folder)
        : G_MAXSIZE;

    for (guint i = 0; i < count_files (given) && get_path (given, i) != NULL; i++)
      g_array_append_vals (
          paths, &(GstRowPartitionedPath){ get_path (given, i), start }, 1);
  }
  return gst_row_partitions_find_keys ((const GstRowPartitionedPath *) paths->data,
      paths->len, &self->partitioning.keys, error);
}

/* The other files would change the rows' numbers, or which columns are common. */
static gboolean
may_skip_files (const Inputs *self)
{
  return self->partitioning.keys != NULL && !self->is_beside_others &&
      !self->options.ignore_index && self->options.join == GST_ROW_CONCAT_JOIN_OUTER;
}

/* A set's name stands for each of its files. */
static gboolean
repeat_source_names (Inputs *self, GError **error)
{
  g_auto (GStrv) names = NULL;

  if (self->options.source_names == NULL)
    return TRUE;
  if (!gst_row_concat_options_read_source_names (
          &self->options, self->n_given, &names, error))
    return FALSE;
  for (guint i = 0; i < self->n_given; i++)
    for (guint file = 0; file < count_files (&self->given[i]); file++) {
      if (self->source_names->len > 0)
        g_string_append_c (self->source_names, ',');
      gst_row_append_name (self->source_names, names[i]);
    }
  self->options.source_names = self->source_names->str;
  return TRUE;
}

static void
note_files (const Inputs *self, const Given *given, guint n_listed)
{
  g_autoptr (GStrvBuilder) keys = g_strv_builder_new ();
  g_autofree char *first = g_filename_display_name (get_path (given, 0));

  if (self->partitioning.keys != NULL)
    g_strv_builder_addv (keys, (const char **) self->partitioning.keys);
  gst_row_note_count (&given->source.decoder.findings, "files", n_listed);
  gst_row_note_text (&given->source.decoder.findings, "first-file", first);
  gst_row_note_list (&given->source.decoder.findings, "partitions", keys);
}

static gboolean
choose_files (Inputs *self, GCancellable *cancellable, GError **error)
{
  for (Given *given = self->given; given < self->given + self->n_given; given++)
    if (given->set != NULL &&
        !gst_row_set_files_list (
            given->set, self->element, &given->source, cancellable, error))
      return FALSE;
  if (self->options.axis == GST_ROW_AXIS_ROWS && !find_keys (self, error))
    return FALSE;
  for (Given *given = self->given; given < self->given + self->n_given; given++) {
    guint n_listed;

    if (self->partitioning.keys != NULL && get_path (given, 0) != NULL)
      given->source.partitioning = &self->partitioning;
    if (given->set == NULL)
      continue;
    n_listed = count_files (given);
    if (may_skip_files (self))
      gst_row_set_skip_files (
          given->set, self->element, &given->source, &self->partitioning);
    if (given->source.owner == self->element)
      note_files (self, given, n_listed);
  }
  return repeat_source_names (self, error);
}

static gboolean
start (Inputs *self, GCancellable *cancellable, GError **error)
{
  g_autoptr (GArray) inputs = g_array_new (FALSE, FALSE, sizeof (GstRowConcatInput));
  g_autoptr (GPtrArray) locations = g_ptr_array_new_with_free_func (g_free);

  if (!choose_files (self, cancellable, error))
    return FALSE;
  for (Given *given = self->given; given < self->given + self->n_given; given++) {
    GstRowConcatInput input = given->input;

    given->input.rows = NULL;
    if (input.source != NULL)
      input.source = &given->source;
    else if (given->source.partitioning != NULL)
      input.rows = gst_row_partition_columns_new (
          gst_row_materialize_new (input.rows, given->path), given->path,
          &self->partitioning, FALSE, NULL, gst_row_element_get_warnings (self->element));
    for (guint i = 0; i < count_files (given); i++) {
      if (given->set != NULL) {
        input.location = gst_row_file_set_locate (given->set, get_path (given, i));
        input.size = g_array_index (given->set->files, GstRowListedFile, i).size;
        g_ptr_array_add (locations, (char *) input.location);
      }
      g_array_append_val (inputs, input);
    }
    g_clear_pointer (&given->set, gst_row_file_set_free);
  }
  self->stack = gst_row_concat_element_stack (self->element, &self->options,
      (const GstRowConcatInput *) inputs->data, inputs->len, error);
  if (self->stack != NULL && self->name != NULL)
    self->stack = gst_row_materialize_new_keeping_lines (self->stack, self->name);
  return self->stack != NULL;
}

/* Operators name an input after its first batch, so that has no rows and the set's name.
 * Takes @first. */
static GstRowBatch *
tell_name (Inputs *self, GstRowBatch *first)
{
  GstRowBatch *head = gst_row_batch_slice (first, 0, 0);

  gst_row_batch_set_origin (head, &(GstRowOrigin){ self->name, .first = 1 });
  g_clear_pointer (&self->name, g_ref_string_release);
  if (first->n_rows > 0)
    gst_row_stream_put_back (self->stack, first);
  else
    gst_row_batch_unref (first);
  return head;
}

static GstRowBatch *
inputs_next (
    GstRowStream *stream, guint max_rows, GCancellable *cancellable, GError **error)
{
  Inputs *self = (Inputs *) stream;
  GstRowBatch *batch;

  if (self->stack == NULL && !start (self, cancellable, error))
    return NULL;
  batch = gst_row_stream_next (self->stack, max_rows, cancellable, error);
  return batch != NULL && self->name != NULL ? tell_name (self, batch) : batch;
}

static void
inputs_close (GstRowStream *stream)
{
  Inputs *self = (Inputs *) stream;

  if (self->stack != NULL)
    gst_row_stream_close (self->stack);
  for (guint i = 0; i < self->n_given; i++)
    if (self->given[i].input.rows != NULL)
      gst_row_stream_close (self->given[i].input.rows);
}

static void
inputs_clear (GstRowStream *stream)
{
  Inputs *self = (Inputs *) stream;

  g_clear_pointer (&self->stack, gst_row_stream_free);
  for (Given *given = self->given; given < self->given + self->n_given; given++) {
    g_clear_pointer (&given->input.rows, gst_row_stream_free);
    g_clear_pointer (&given->set, gst_row_file_set_free);
    g_free ((char *) given->input.location);
    g_free (given->path);
  }
  g_free (self->given);
  g_clear_pointer (&self->name, g_ref_string_release);
  g_strfreev (self->partitioning.keys);
  g_string_free (self->source_names, TRUE);
}

/* NULL for Python's stored rows. */
static char *
dup_path (const GstRowFileSource *source, const char *location)
{
  return location != NULL &&
          g_object_get_data (G_OBJECT (source->owner), GST_ROW_ROWS_FILE_KEY) == NULL
      ? gst_row_location_split (location, NULL)
      : NULL;
}

/* Of the one file that a rowfilesrc right before the pad reads, or NULL. */
static char *
dup_linked_path (GstRowElement *element, const char *pad_name)
{
  g_autoptr (GstPad) pad = gst_element_get_static_pad (GST_ELEMENT (element), pad_name);
  g_autoptr (GstPad) peer = gst_pad_get_peer (pad);
  g_autoptr (GstElement) before = peer != NULL ? gst_pad_get_parent_element (peer) : NULL;
  const GstRowFileSource *source = gst_row_file_src_get_source (before);
  g_autofree char *location = NULL;

  if (source != NULL)
    g_object_get (before, "location", &location, NULL);
  return !gst_row_is_file_set (location) ? dup_path (source, location) : NULL;
}

static Inputs *
inputs_new (GstRowElement *element, const GstRowConcatOptions *options,
    const GstRowConcatInput *inputs, guint n_inputs)
{
  static const GstRowStreamClass klass = { inputs_next, inputs_close, inputs_clear };
  Inputs *self = gst_row_stream_new (&klass, sizeof *self);

  self->element = element;
  self->options = *options;
  self->given = g_new0 (Given, n_inputs);
  self->n_given = n_inputs;
  self->source_names = g_string_new (NULL);
  for (guint i = 0; i < n_inputs; i++) {
    Given *given = &self->given[i];

    given->input = inputs[i];
    given->input.location = g_strdup (inputs[i].location);
    if (inputs[i].pad_name != NULL) {
      given->input.rows = gst_row_element_read_rows (element, inputs[i].pad_name);
      given->path = dup_linked_path (element, inputs[i].pad_name);
      continue;
    }
    given->source = *inputs[i].source;
    given->path = dup_path (inputs[i].source, inputs[i].location);
    if (inputs[i].location != NULL)
      given->set = gst_row_file_set_new (inputs[i].location);
  }
  return self;
}

static Inputs *
inputs_new_for_set (
    GstRowElement *element, const GstRowFileSource *source, const char *location)
{
  Inputs *self = inputs_new (element,
      &(GstRowConcatOptions){
          .match_names = GST_ROW_MATCH_NAMES_LOOSE, .is_one_input = TRUE },
      &(GstRowConcatInput){ NULL, source, location }, 1);

  if (self->given->set != NULL)
    self->name = g_ref_string_new (self->given->set->name);
  return self;
}

GstRowStream *
gst_row_set_inputs_open_one (
    GstRowElement *element, const GstRowFileSource *source, const char *location)
{
  return &inputs_new_for_set (element, source, location)->parent;
}

GstRowStream *
gst_row_set_inputs_open (GstRowElement *element, const GstRowConcatOptions *options,
    const GstRowConcatInput *inputs, guint n_inputs, GError **error)
{
  Inputs *self = inputs_new (element, options, inputs, n_inputs);
  g_autoptr (GstRowStream) stream = &self->parent;
  gboolean has_sets = FALSE;

  for (Given *given = self->given; given < self->given + n_inputs; given++) {
    /* Side by side, a set is one input. */
    if (given->set != NULL && options->axis != GST_ROW_AXIS_ROWS) {
      Inputs *stack = inputs_new_for_set (element, &given->source, given->input.location);

      stack->is_beside_others = TRUE;
      given->input.rows = &stack->parent;
      given->input.source = NULL;
      g_clear_pointer (&given->set, gst_row_file_set_free);
    }
    has_sets |= given->set != NULL;
  }
  return has_sets || start (self, NULL, error) ? g_steal_pointer (&stream) : NULL;
}
