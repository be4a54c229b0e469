/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Describes and finds columns, and traces a result's columns to those of its inputs. */
#include "python/native/native.h"

#include "elements/join-properties.h"
#include "ops/concat/concat-columns.h"
#include "ops/join/join-columns.h"
#include "row/closest-name.h"
#include "row/field.h"

PyObject *
gst_row_py_describe_columns (const GstRowSchema *schema)
{
  g_autoptr (PyObject) list = PyList_New (0);

  for (guint i = 0; list != NULL && schema != NULL && i < schema->n_columns; i++) {
    const GstRowColumn *column = &schema->columns[i];
    PyObject *facts = Py_BuildValue ("siNzI", column->name,
        (int) gst_row_schema_get_column_type (schema, i),
        PyBool_FromLong (schema->may_be_title),
        column->has_untyped_cells ? NULL : column->native_type, (guint) column->traits);

    if (!gst_row_py_append (list, facts))
      return NULL;
  }
  return g_steal_pointer (&list);
}

/* Returns NULL with an exception unless @names is a sequence of strings. */
static GstRowSchema *
make_schema (PyObject *names)
{
  g_autoptr (GstRowSchema) schema = gst_row_schema_new (FALSE);
  g_autoptr (PyObject) tuple = names != NULL ? PySequence_Tuple (names) : NULL;

  if (tuple == NULL)
    return NULL;
  for (Py_ssize_t i = 0; i < PyTuple_Size (tuple); i++) {
    const char *name;

    if (!PyArg_Parse (PyTuple_GetItem (tuple, i), "s", &name))
      return NULL;
    gst_row_schema_add (schema, (GstRowColumn){ name }, NULL);
  }
  return g_steal_pointer (&schema);
}

PyObject *
gst_row_py_find_column (PyObject *module, PyObject *arguments)
{
  g_autoptr (GstRowSchema) schema = NULL;
  const char *name;
  PyObject *names;
  guint column;

  if (!PyArg_ParseTuple (arguments, "Os", &names, &name) ||
      (schema = make_schema (names)) == NULL)
    return NULL;
  return PyLong_FromLong (
      gst_row_schema_resolve (schema, name, "", &column, NULL) ? (long) column : -1);
}

PyObject *
gst_row_py_may_be_field (PyObject *module, PyObject *arguments)
{
  g_autoptr (GstRowSchema) schema = NULL;
  g_autoptr (GstRowField) field = NULL;
  const char *name;
  PyObject *names;

  if (!PyArg_ParseTuple (arguments, "Os", &names, &name) ||
      (schema = make_schema (names)) == NULL)
    return NULL;
  field = gst_row_field_find (schema, name);
  return PyBool_FromLong (field != NULL);
}

PyObject *
gst_row_py_find_closest_name (PyObject *module, PyObject *arguments)
{
  g_autoptr (GstRowSchema) schema = NULL;
  g_auto (GStrv) known = NULL;
  const char *name;
  PyObject *names;

  if (!PyArg_ParseTuple (arguments, "Os", &names, &name) ||
      (schema = make_schema (names)) == NULL)
    return NULL;
  known = gst_row_schema_dup_names (schema);
  return gst_row_py_decode (
      gst_row_find_closest_name (name, (const char *const *) known));
}

/* Returns NULL with an exception unless the names and values are strings. */
static GstStructure *
make_fields (PyObject *properties)
{
  g_autoptr (GstStructure) fields = NULL;
  PyObject *key, *value;
  Py_ssize_t place = 0;

  if (!gst_row_py_start (GST_ROW_PLUGIN_MAIN))
    return NULL;
  fields = gst_structure_new_empty ("properties");
  while (PyDict_Next (properties, &place, &key, &value)) {
    const char *name, *text;

    if (!PyArg_Parse (key, "s", &name) || !PyArg_Parse (value, "s", &text))
      return NULL;
    gst_structure_set (fields, name, G_TYPE_STRING, text, NULL);
  }
  return g_steal_pointer (&fields);
}

/* Adds the picks of @view, whose part 0 is the input @first. */
static gboolean
add_origins (PyObject *origins, const GstRowView *view, guint first, guint n_parts)
{
  for (guint i = 0; i < view->schema->n_columns; i++) {
    const GstRowSource sources[] = { view->picks[i].first, view->picks[i].fallback };

    for (guint j = 0; j < G_N_ELEMENTS (sources); j++)
      if (sources[j].part < n_parts &&
          !gst_row_py_append (origins,
              Py_BuildValue ("IsII", i, view->schema->columns[i].name,
                  first + sources[j].part, (guint) sources[j].cell)))
        return FALSE;
  }
  return TRUE;
}

static GstRowView *
view_join (const GstRowJoinOptions *options, GstRowSchema *inputs[2], GError **error)
{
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
      columns, inputs, (const char *[]){ "", "" }, error);
}

PyObject *
gst_row_py_trace_join (PyObject *module, PyObject *arguments)
{
  g_autoptr (PyObject) origins = PyList_New (0);
  g_autoptr (GstRowSchema) left = NULL, right = NULL;
  g_autoptr (GstStructure) fields = NULL;
  g_autoptr (GstRowView) view = NULL;
  g_autoptr (GError) error = NULL;
  GstRowJoinOptions options = { NULL };
  PyObject *properties, *inputs;
  guint by_names;

  if (origins == NULL ||
      !PyArg_ParseTuple (arguments, "O!O!I", &PyDict_Type, &properties, &PyList_Type,
          &inputs, &by_names) ||
      (fields = make_fields (properties)) == NULL ||
      (left = make_schema (PyList_GetItem (inputs, GST_ROW_LEFT))) == NULL ||
      (right = make_schema (PyList_GetItem (inputs, GST_ROW_RIGHT))) == NULL)
    return NULL;

  gst_row_options_init (gst_row_join_options, &options);
  gst_row_options_init (gst_row_hash_join_options, &options);
  if (gst_row_options_take (gst_row_join_options, &options, fields, &error) &&
      gst_row_options_take (gst_row_hash_join_options, &options, fields, &error)) {
    if (!PyMapping_HasKeyString (properties, "score"))
      g_clear_pointer (&options.score, g_free);
    if (by_names > 0)
      options.overlap = GST_ROW_OVERLAP_SUFFIX_ALL + by_names;
    view = view_join (&options, (GstRowSchema *[]){ left, right }, &error);
  }
  gst_row_options_clear (gst_row_join_options, &options);
  gst_row_options_clear (gst_row_hash_join_options, &options);
  if (view == NULL)
    return gst_row_py_fail (error);
  return add_origins (origins, view, 0, 2) ? g_steal_pointer (&origins) : NULL;
}

static PyObject *
trace_inputs (GstRowConcatColumns *columns, PyObject *inputs, gboolean is_stacking)
{
  g_autoptr (PyObject) origins = PyList_New (0);
  g_autoptr (GError) error = NULL;
  guint n_inputs = PyList_Size (inputs);

  for (guint i = 0; i < n_inputs; i++) {
    g_autoptr (GstRowSchema) schema = make_schema (PyList_GetItem (inputs, i));

    if (schema == NULL)
      return NULL;
    if (schema->n_columns > 0)
      gst_row_concat_columns_set_input (columns, i, schema);
  }
  for (guint i = 0; origins != NULL && i < (is_stacking ? n_inputs : 1); i++) {
    g_autoptr (GstRowView) view = gst_row_concat_columns_make_view (columns, i, &error);

    if (view == NULL)
      return gst_row_py_fail (error);
    if (!add_origins (origins, view, i, is_stacking ? 1 : n_inputs))
      return NULL;
  }
  return g_steal_pointer (&origins);
}

PyObject *
gst_row_py_trace_concat (PyObject *module, PyObject *arguments)
{
  g_autoptr (GstStructure) fields = NULL;
  g_autoptr (GError) error = NULL;
  PyObject *properties, *inputs, *origins;
  GstRowConcatOptions options = { 0 };
  g_autofree char *source_column = NULL;
  GstRowConcatColumns *columns;

  if (!PyArg_ParseTuple (
          arguments, "O!O!", &PyDict_Type, &properties, &PyList_Type, &inputs) ||
      (fields = make_fields (properties)) == NULL)
    return NULL;
  source_column = g_strdup (gst_structure_get_string (fields, "source-column"));
  gst_row_options_init (gst_row_concat_options, &options);
  if (!gst_row_options_take (gst_row_concat_options, &options, fields, &error))
    return gst_row_py_fail (error);
  options.source_column = source_column;

  columns = gst_row_concat_columns_new (&options, PyList_Size (inputs));
  origins = trace_inputs (columns, inputs, options.axis == GST_ROW_AXIS_ROWS);
  gst_row_concat_columns_free (columns);
  return origins;
}
