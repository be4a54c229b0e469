/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "python/private.h"

#include "elements/join-properties.h"
#include "elements/pushdown.h"
#include "formats/open.h"
#include "formats/rows/rows-file.h"
#include "io/descriptor.h"
#include "io/location.h"
#include "ops/concat/concat-columns.h"
#include "ops/join/join-columns.h"
#include "pads/element.h"
#include "pads/input-watch.h"
#include "pads/message.h"
#include "stream/stored-columns.h"

typedef struct {
  GstRowPrivateWording wording;
  gpointer data;
} Callback;

static char *
call_back (const GstRowPiece *piece, gpointer data)
{
  const Callback *callback = data;

  return callback->wording (
      piece->kind == GST_ROW_PIECE_SETTING, piece->name, piece->text, callback->data);
}

/**
 * gst_row_private_word_message:
 * @message: an error or a warning
 * @wording: (scope call) (closure data): words each setting and term
 * @data: for @wording
 *
 * Returns: (transfer full): the message's text
 */
char *
gst_row_private_word_message (
    GstMessage *message, GstRowPrivateWording wording, gpointer data)
{
  g_autoptr (GError) error = gst_row_message_dup_error (message);

  return gst_row_error_word (error, call_back, &(Callback){ wording, data });
}

gboolean
gst_row_private_misses_table (GstMessage *message)
{
  g_autoptr (GError) error = gst_row_message_dup_error (message);

  return gst_row_error_has_reason (error, GST_ROW_REASON_NO_SUCH_TABLE);
}

gboolean
gst_row_private_is_denied (GstMessage *message)
{
  g_autoptr (GError) error = gst_row_message_dup_error (message);

  return gst_row_error_has_reason (error, GST_ROW_REASON_DENIED);
}

static GstRowSchema *
make_schema (const char *const *names)
{
  GstRowSchema *schema = gst_row_schema_new (FALSE);

  for (; *names != NULL; names++)
    gst_row_schema_add (schema, (GstRowColumn){ *names }, NULL);
  return schema;
}

/**
 * gst_row_private_has_committed:
 * @sink: the only sink of a pipeline that has been stopped
 *
 * Returns: whether its file or table was put in place all the same
 */
gboolean
gst_row_private_has_committed (GstElement *sink)
{
  return gst_row_element_has_ended_well (GST_ROW_ELEMENT (sink));
}

/**
 * gst_row_private_list_inputs:
 * @pipeline: a pipeline that has not been stopped
 *
 * Returns: (transfer full): for each input the facts that decide what may be replaced, as
 * aa(ss)
 */
GVariant *
gst_row_private_list_inputs (GstElement *pipeline)
{
  GstRowJob *job = gst_row_job_enter (pipeline);
  GVariant *inputs = g_variant_ref_sink (gst_row_job_list_inputs (job));

  gst_row_job_leave (job);
  return inputs;
}

/**
 * gst_row_private_set_made_from:
 * @source: an element that reads what an earlier pipeline has stored
 * @inputs: those of that pipeline
 */
void
gst_row_private_set_made_from (GstElement *source, GVariant *inputs)
{
  g_object_set_data_full (G_OBJECT (source), GST_ROW_MADE_FROM_KEY,
      g_variant_ref_sink (inputs), (GDestroyNotify) g_variant_unref);
}

/**
 * gst_row_private_list_sql_properties:
 * @factory: an operation's element
 *
 * Returns: (transfer none) (array zero-terminated=1) (nullable): the properties that its
 *   SQL counterpart takes too, if it has one
 */
const char *const *
gst_row_private_list_sql_properties (const char *factory)
{
  return gst_row_pushdown_list_properties (factory);
}

/**
 * gst_row_private_find_sql_obstacle:
 * @operation: an element with its properties set
 *
 * Returns: (nullable): a property that SQL cannot follow
 */
const char *
gst_row_private_find_sql_obstacle (GstElement *operation)
{
  return gst_row_pushdown_find_obstacle (operation);
}

/**
 * gst_row_private_list_nicks:
 * @type: an enum type
 *
 * PyGObject's own ways to list them differ from version to version.
 *
 * Returns: (transfer container) (array zero-terminated=1): the nicks of its values
 */
const char **
gst_row_private_list_nicks (GType type)
{
  g_autoptr (GEnumClass) values = g_type_class_ref (type);
  const char **nicks = g_new0 (const char *, values->n_values + 1);

  for (guint i = 0; i < values->n_values; i++)
    nicks[i] = values->values[i].value_nick;
  return nicks;
}

/**
 * gst_row_private_may_be_title:
 * @schema: an input's columns
 *
 * Returns: whether their names are from a line that may stand above the real header
 */
gboolean
gst_row_private_may_be_title (GstRowSchema *schema)
{
  return schema->may_be_title;
}

/**
 * gst_row_private_get_native_type:
 * @schema: some columns
 * @column: the index of one
 *
 * Returns: (nullable): its source's own name for its type
 */
const char *
gst_row_private_get_native_type (GstRowSchema *schema, guint column)
{
  const GstRowColumn *own = &schema->columns[column];

  return own->has_untyped_cells ? NULL : own->native_type;
}

/**
 * gst_row_private_get_traits:
 * @schema: some columns
 * @column: the index of one
 *
 * Returns: what its format says about its cells
 */
guint
gst_row_private_get_traits (GstRowSchema *schema, guint column)
{
  return schema->columns[column].traits;
}

/**
 * gst_row_private_set_stored_columns:
 * @element: one that reads tables, and has not started
 * @stored: as `aa(suu)`; see stream/stored-columns.h
 */
void
gst_row_private_set_stored_columns (GstElement *element, GVariant *stored)
{
  g_object_set_data_full (G_OBJECT (element), GST_ROW_STORED_COLUMNS_KEY,
      g_variant_ref_sink (stored), (GDestroyNotify) g_variant_unref);
}

/**
 * gst_row_private_use_rows_file:
 * @element: a rowfilesrc or a rowfilesink that has not started
 *
 * Its file is one of formats/rows/rows-file.h.
 */
void
gst_row_private_use_rows_file (GstElement *element)
{
  g_object_set_data (G_OBJECT (element), GST_ROW_ROWS_FILE_KEY, element);
}

/**
 * gst_row_private_get_written_columns:
 * @element: one that has ended
 *
 * Returns: (transfer none) (nullable): the columns of the rows that it wrote to a table
 */
GstRowSchema *
gst_row_private_get_written_columns (GstElement *element)
{
  return g_object_get_data (G_OBJECT (element), GST_ROW_WRITTEN_COLUMNS_KEY);
}

/**
 * gst_row_private_find_column:
 * @names: (array zero-terminated=1): the columns
 * @name: as a user gave it
 *
 * Returns: the one column that is meant, or -1
 */
int
gst_row_private_find_column (const char *const *names, const char *name)
{
  g_autoptr (GstRowSchema) schema = make_schema (names);
  guint column;

  return gst_row_schema_resolve (schema, name, "", &column, NULL) ? (int) column : -1;
}

static GstRowSchema *
make_input (GVariant *inputs, guint input)
{
  g_autofree const char **names = NULL;

  g_variant_get_child (inputs, input, "^a&s", &names);
  return make_schema (names);
}

/* Adds the picks of @view, whose part 0 is the input @first. */
static void
add_origins (GVariantBuilder *origins, const GstRowView *view, guint first, guint n_parts)
{
  for (guint i = 0; i < view->schema->n_columns; i++) {
    const GstRowSource sources[] = { view->picks[i].first, view->picks[i].fallback };

    for (guint j = 0; j < G_N_ELEMENTS (sources); j++)
      if (sources[j].part < n_parts)
        g_variant_builder_add (origins, "(usuu)", i, view->schema->columns[i].name,
            first + sources[j].part, sources[j].cell);
  }
}

static GstRowView *
view_join (const GstRowJoinOptions *options, GVariant *inputs, GError **error)
{
  g_autoptr (GstRowSchema) left = make_input (inputs, 0), right = make_input (inputs, 1);
  g_autoptr (GstRowJoinColumns) columns = NULL;
  GStrv keys[2];

  if (!gst_row_join_options_check (options, keys, error))
    return NULL;
  columns = gst_row_join_columns_new (options, keys, (GstRowWarnings){ NULL }, error);
  g_strfreev (keys[GST_ROW_LEFT]);
  g_strfreev (keys[GST_ROW_RIGHT]);
  if (columns == NULL)
    return NULL;
  return gst_row_join_columns_make_view (
      columns, (GstRowSchema *[]){ left, right }, (const char *[]){ "", "" }, error);
}

/**
 * gst_row_private_trace_join:
 * @properties: the join's properties
 * @inputs: each input's column names, as `aas`
 * @by_names: 1 or 2 for the overlap of merge() or join(); 0 for that in @properties
 * @error: set if the join would fail
 *
 * Returns: (transfer full): as `a(usuu)`, an output column's place and name, and an input
 *   and its column that the cells come from
 */
GVariant *
gst_row_private_trace_join (
    const GstStructure *properties, GVariant *inputs, guint by_names, GError **error)
{
  g_auto (GVariantBuilder) origins = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a(usuu)"));
  g_autoptr (GstStructure) fields = gst_structure_copy (properties);
  g_autoptr (GstRowView) view = NULL;
  GstRowJoinOptions options = { NULL };

  gst_row_options_init (gst_row_join_options, &options);
  if (gst_row_options_take (gst_row_join_options, &options, fields, error)) {
    if (by_names > 0)
      options.overlap = GST_ROW_OVERLAP_SUFFIX_ALL + by_names;
    view = view_join (&options, inputs, error);
  }
  gst_row_options_clear (gst_row_join_options, &options);
  if (view == NULL)
    return NULL;
  add_origins (&origins, view, 0, 2);
  return g_variant_ref_sink (g_variant_builder_end (&origins));
}

/**
 * gst_row_private_trace_concat:
 * @properties: the properties of rowconcat
 * @inputs: each input's column names, as `aas`
 * @error: set if it would fail
 *
 * Returns: (transfer full): as gst_row_private_trace_join()
 */
GVariant *
gst_row_private_trace_concat (
    const GstStructure *properties, GVariant *inputs, GError **error)
{
  g_auto (GVariantBuilder) origins = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a(usuu)"));
  g_autoptr (GstStructure) fields = gst_structure_copy (properties);
  guint n_inputs = g_variant_n_children (inputs);
  GstRowConcatOptions options = { 0 };
  GstRowConcatColumns *columns;
  gboolean is_stacking, is_traced = TRUE;

  gst_row_options_init (gst_row_concat_options, &options);
  if (!gst_row_options_take (gst_row_concat_options, &options, fields, error))
    return NULL;
  options.source_column = (char *) gst_structure_get_string (properties, "source-column");
  is_stacking = options.axis == GST_ROW_AXIS_ROWS;
  columns = gst_row_concat_columns_new (&options, n_inputs);
  for (guint i = 0; i < n_inputs; i++) {
    g_autoptr (GstRowSchema) schema = make_input (inputs, i);

    if (schema->n_columns > 0)
      gst_row_concat_columns_set_input (columns, i, schema);
  }
  for (guint i = 0; is_traced && i < (is_stacking ? n_inputs : 1); i++) {
    g_autoptr (GstRowView) view = gst_row_concat_columns_make_view (columns, i, error);

    if ((is_traced = view != NULL))
      add_origins (&origins, view, i, is_stacking ? 1 : n_inputs);
  }
  gst_row_concat_columns_free (columns);
  return is_traced ? g_variant_ref_sink (g_variant_builder_end (&origins)) : NULL;
}

/**
 * gst_row_private_cut_suffixes:
 * @name: (type filename): a file's name
 *
 * Returns: (type filename) (transfer full): @name without format and compression suffixes
 */
char *
gst_row_private_cut_suffixes (const char *name)
{
  gsize size;

  gst_row_file_kind_from_name (name, &size);
  return g_strndup (name, size > 0 ? size : strlen (name));
}

/**
 * gst_row_private_find_format:
 * @location: (type filename): a file's path
 *
 * Returns: the format that it is read in, unless another is set
 */
const char *
gst_row_private_find_format (const char *location)
{
  return gst_row_formats[gst_row_find_format (location)].nick;
}

/**
 * gst_row_private_find_file:
 * @location: (type filename): an input's location, which may end in a member
 *
 * Returns: (type filename) (transfer full): the path of its file
 */
char *
gst_row_private_find_file (const char *location)
{
  return gst_row_location_split (location, NULL);
}

/**
 * gst_row_private_names_descriptor:
 * @location: (type filename): a file's path
 *
 * Returns: whether it stands for a descriptor that is open, and so is read only once
 */
gboolean
gst_row_private_names_descriptor (const char *location)
{
  return gst_row_descriptor_from_name (location, 0) >= 0;
}
