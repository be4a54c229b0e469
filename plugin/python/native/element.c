/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Makes elements, and sets and gets their properties. */
#include "python/native/native.h"

gboolean
gst_row_py_start (GstRowPlugin plugin)
{
  /* Under the GIL, so that no fork finds the loader's lock held by a later call. */
  static gboolean has_loaded[GST_ROW_PLUGIN_SQL + 1];
  g_autoptr (GError) error = NULL;
  PyThreadState *thread;
  gboolean is_loaded;

  if (has_loaded[plugin])
    return TRUE;
  thread = PyEval_SaveThread ();
  is_loaded = gst_row_plugin_load (plugin, &error);
  PyEval_RestoreThread (thread);
  if (!is_loaded)
    gst_row_py_fail (error);
  return has_loaded[plugin] = is_loaded;
}

PyObject *
gst_row_py_make_element (PyObject *module, PyObject *arguments)
{
  GstElement *element;
  const char *factory;

  if (!PyArg_ParseTuple (arguments, "s", &factory) ||
      !gst_row_py_start (
          g_str_has_prefix (factory, "sql") ? GST_ROW_PLUGIN_SQL : GST_ROW_PLUGIN_MAIN))
    return NULL;
  if ((element = gst_element_factory_make (factory, NULL)) == NULL)
    return PyErr_Format (PyExc_LookupError, "GStreamer has no element %s", factory);
  return gst_row_py_wrap_object (gst_object_ref_sink (element));
}

static GParamSpec *
find_property (GObject *element, const char *name)
{
  GParamSpec *spec = g_object_class_find_property (G_OBJECT_GET_CLASS (element), name);

  if (spec == NULL)
    PyErr_Format (PyExc_LookupError, "the element has no property %s", name);
  return spec;
}

/* May leave an exception when it fails. */
static gboolean
read_value (PyObject *given, GParamSpec *spec, GValue *value)
{
  const GEnumValue *choice;
  const char *text;

  if (G_VALUE_HOLDS_BOOLEAN (value)) {
    g_value_set_boolean (value, PyObject_IsTrue (given) > 0);
  } else if (G_VALUE_HOLDS_INT64 (value)) {
    g_value_set_int64 (value, PyLong_AsLongLong (given));
  } else if (G_VALUE_HOLDS_DOUBLE (value)) {
    g_value_set_double (value, PyFloat_AsDouble (given));
  } else if (G_VALUE_HOLDS_STRING (value) && PyArg_Parse (given, "z", &text)) {
    g_value_set_string (value, text);
  } else if (G_VALUE_HOLDS_ENUM (value) && PyArg_Parse (given, "s", &text)) {
    choice = g_enum_get_value_by_nick (G_PARAM_SPEC_ENUM (spec)->enum_class, text);
    if (choice == NULL)
      return FALSE;
    g_value_set_enum (value, choice->value);
  } else {
    return FALSE;
  }
  return PyErr_Occurred () == NULL && !g_param_value_validate (spec, value);
}

PyObject *
gst_row_py_set_property (PyObject *module, PyObject *arguments)
{
  g_auto (GValue) value = G_VALUE_INIT;
  GParamSpec *spec;
  const char *name;
  GObject *element;
  PyObject *given;

  if (!PyArg_ParseTuple (
          arguments, "O&sO", gst_row_py_to_object, &element, &name, &given) ||
      (spec = find_property (element, name)) == NULL)
    return NULL;
  if (!read_value (given, spec, g_value_init (&value, spec->value_type))) {
    PyErr_Clear ();
    return PyErr_Format (PyExc_ValueError, "%s cannot be %R", name, given);
  }
  g_object_set_property (element, name, &value);
  return Py_NewRef (Py_None);
}

static PyObject *
convert_value (const GValue *value)
{
  if (G_VALUE_HOLDS_BOOLEAN (value))
    return PyBool_FromLong (g_value_get_boolean (value));
  if (G_VALUE_HOLDS_UINT64 (value))
    return PyLong_FromUnsignedLongLong (g_value_get_uint64 (value));
  if (G_VALUE_HOLDS_STRING (value))
    return Py_BuildValue ("z", g_value_get_string (value));
  if (G_VALUE_HOLDS (value, G_TYPE_STRV))
    return gst_row_py_list_texts (g_value_get_boxed (value));
  if (G_VALUE_HOLDS (value, GST_TYPE_ROW_SCHEMA))
    return gst_row_py_describe_columns (g_value_get_boxed (value));
  if (GST_VALUE_HOLDS_STRUCTURE (value))
    return gst_row_py_convert_structure (gst_value_get_structure (value));
  return Py_NewRef (Py_None);
}

PyObject *
gst_row_py_convert_structure (const GstStructure *structure)
{
  g_autoptr (PyObject) fields = PyDict_New ();
  int n_fields = structure != NULL ? gst_structure_n_fields (structure) : 0;

  for (int i = 0; fields != NULL && i < n_fields; i++) {
    const char *name = gst_structure_nth_field_name (structure, i);
    g_autoptr (PyObject) value =
        convert_value (gst_structure_get_value (structure, name));

    if (value == NULL || PyDict_SetItemString (fields, name, value) < 0)
      return NULL;
  }
  return g_steal_pointer (&fields);
}

PyObject *
gst_row_py_get_property (PyObject *module, PyObject *arguments)
{
  g_auto (GValue) value = G_VALUE_INIT;
  const char *name;
  GObject *element;

  if (!PyArg_ParseTuple (arguments, "O&s", gst_row_py_to_object, &element, &name) ||
      find_property (element, name) == NULL)
    return NULL;
  g_object_get_property (element, name, &value);
  return convert_value (&value);
}

static PyObject *
describe_property (GParamSpec *spec)
{
  const GEnumClass *choices =
      G_IS_PARAM_SPEC_ENUM (spec) ? G_PARAM_SPEC_ENUM (spec)->enum_class : NULL;
  guint n_choices = choices != NULL ? choices->n_values : 0;
  g_autofree const char **nicks = g_new0 (const char *, n_choices + 1);
  long long maximum =
      G_IS_PARAM_SPEC_INT64 (spec) ? G_PARAM_SPEC_INT64 (spec)->maximum : 0;

  for (guint i = 0; i < n_choices; i++)
    nicks[i] = choices->values[i].value_nick;
  return Py_BuildValue ("ssNL", spec->name,
      g_type_name (G_TYPE_FUNDAMENTAL (spec->value_type)), gst_row_py_list_texts (nicks),
      maximum);
}

PyObject *
gst_row_py_list_properties (PyObject *module, PyObject *capsule)
{
  g_autoptr (PyObject) list = PyList_New (0);
  g_autofree GParamSpec **specs = NULL;
  GObject *element;
  guint n_specs;

  if (list == NULL || !gst_row_py_to_object (capsule, &element))
    return NULL;
  specs = g_object_class_list_properties (G_OBJECT_GET_CLASS (element), &n_specs);
  for (guint i = 0; i < n_specs; i++)
    if ((specs[i]->flags & G_PARAM_WRITABLE) &&
        !gst_row_py_append (list, describe_property (specs[i])))
      return NULL;
  return g_steal_pointer (&list);
}
