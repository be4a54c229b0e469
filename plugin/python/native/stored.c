/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the pipeline that stores a dataset hands on to those that read it. */
#include "python/native/native.h"

#include "formats/rows/rows-file.h"
#include "pads/element.h"
#include "pads/input-watch.h"
#include "stream/stored-columns.h"

PyObject *
gst_row_py_has_committed (PyObject *module, PyObject *capsule)
{
  GstRowElement *sink;

  if (!gst_row_py_to_object (capsule, &sink))
    return NULL;
  return PyBool_FromLong (gst_row_element_has_ended_well (sink));
}

PyObject *
gst_row_py_get_written_columns (PyObject *module, PyObject *capsule)
{
  GObject *element;

  if (!gst_row_py_to_object (capsule, &element))
    return NULL;
  return gst_row_py_describe_columns (
      g_object_get_data (element, GST_ROW_WRITTEN_COLUMNS_KEY));
}

static PyObject *
list_facts (GVariant *input)
{
  g_autoptr (PyObject) facts = PyList_New (0);

  for (gsize i = 0; facts != NULL && i < g_variant_n_children (input); i++) {
    const char *name, *text;

    g_variant_get_child (input, i, "(&s&s)", &name, &text);
    if (!gst_row_py_append (facts, Py_BuildValue ("ss", name, text)))
      return NULL;
  }
  return g_steal_pointer (&facts);
}

PyObject *
gst_row_py_list_inputs (PyObject *module, PyObject *capsule)
{
  g_autoptr (PyObject) list = PyList_New (0);
  g_autoptr (GVariant) inputs = NULL;
  GstElement *pipeline;
  GstRowJob *job;

  if (list == NULL || !gst_row_py_to_object (capsule, &pipeline))
    return NULL;
  job = gst_row_job_enter (pipeline);
  inputs = g_variant_ref_sink (gst_row_job_list_inputs (job));
  gst_row_job_leave (job);

  for (gsize i = 0; i < g_variant_n_children (inputs); i++) {
    g_autoptr (GVariant) input = g_variant_get_child_value (inputs, i);

    if (!gst_row_py_append (list, list_facts (input)))
      return NULL;
  }
  return g_steal_pointer (&list);
}

typedef gboolean (*AddItem) (GVariantBuilder *builder, PyObject *item);

static gboolean
add_fact (GVariantBuilder *builder, PyObject *item)
{
  const char *name, *text;

  if (!PyArg_Parse (item, "(ss)", &name, &text))
    return FALSE;
  g_variant_builder_add (builder, "(ss)", name, text);
  return TRUE;
}

static gboolean
add_column (GVariantBuilder *builder, PyObject *item)
{
  guint traits, type;
  const char *name;

  if (!PyArg_Parse (item, "(sII)", &name, &traits, &type))
    return FALSE;
  g_variant_builder_add (builder, "(suu)", name, traits, type);
  return TRUE;
}

/* @arguments has an element and a sequence of sequences, which becomes a @type. */
static PyObject *
attach (PyObject *arguments, const char *key, const char *type, AddItem add_item)
{
  g_auto (GVariantBuilder) builder = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE (type));
  g_autoptr (PyObject) lists = NULL;
  GObject *element;
  PyObject *given;

  if (!PyArg_ParseTuple (arguments, "O&O", gst_row_py_to_object, &element, &given) ||
      (lists = PySequence_Tuple (given)) == NULL)
    return NULL;
  for (Py_ssize_t i = 0; i < PyTuple_Size (lists); i++) {
    g_autoptr (PyObject) items = PySequence_Tuple (PyTuple_GetItem (lists, i));

    if (items == NULL)
      return NULL;
    g_variant_builder_open (&builder, g_variant_type_element (G_VARIANT_TYPE (type)));
    for (Py_ssize_t j = 0; j < PyTuple_Size (items); j++)
      if (!add_item (&builder, PyTuple_GetItem (items, j)))
        return NULL;
    g_variant_builder_close (&builder);
  }
  g_object_set_data_full (element, key,
      g_variant_ref_sink (g_variant_builder_end (&builder)),
      (GDestroyNotify) g_variant_unref);
  return Py_NewRef (Py_None);
}

PyObject *
gst_row_py_set_made_from (PyObject *module, PyObject *arguments)
{
  return attach (arguments, GST_ROW_MADE_FROM_KEY, "aa(ss)", add_fact);
}

PyObject *
gst_row_py_set_stored_columns (PyObject *module, PyObject *arguments)
{
  return attach (arguments, GST_ROW_STORED_COLUMNS_KEY, "aa(suu)", add_column);
}

PyObject *
gst_row_py_use_rows_file (PyObject *module, PyObject *capsule)
{
  GObject *element;

  if (!gst_row_py_to_object (capsule, &element))
    return NULL;
  g_object_set_data (element, GST_ROW_ROWS_FILE_KEY, element);
  return Py_NewRef (Py_None);
}
