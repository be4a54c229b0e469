/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A GstRowArrowField as a tuple of its members, and back. */
#include "python/native/native.h"

static gboolean
read_field (PyObject *tuple, GstRowArrowField *field)
{
  const char *name, *format, *metadata;
  PyObject *children;
  Py_ssize_t size;

  if (!PyArg_ParseTuple (tuple, "sspy#pO!", &name, &format, &field->has_dictionary,
          &metadata, &size, &field->is_required, &PyTuple_Type, &children))
    return FALSE;
  field->name = g_strdup (name);
  field->format = g_strdup (format);
  field->metadata = g_bytes_new (metadata, size);
  return format[0] != '+' ||
      (field->children = gst_row_py_read_fields (children)) != NULL;
}

GArray *
gst_row_py_read_fields (PyObject *tuple)
{
  g_autoptr (GArray) fields = gst_row_arrow_fields_new ();

  for (Py_ssize_t i = 0; i < PyTuple_Size (tuple); i++) {
    g_array_append_val (fields, (GstRowArrowField){ 0 });
    if (!read_field (
            PyTuple_GetItem (tuple, i), &g_array_index (fields, GstRowArrowField, i)))
      return NULL;
  }
  return g_steal_pointer (&fields);
}

static PyObject *
make_tuple (const GstRowArrowField *field)
{
  guint n_children = gst_row_arrow_field_count_children (field);
  g_autoptr (PyObject) children = PyTuple_New (n_children);
  gsize size;
  const char *metadata = g_bytes_get_data (field->metadata, &size);

  for (guint i = 0; children != NULL && i < n_children; i++) {
    PyObject *child = make_tuple (gst_row_arrow_field_get_child (field, i));

    if (child == NULL || PyTuple_SetItem (children, i, child) < 0)
      return NULL;
  }
  return Py_BuildValue ("ssNy#NO", field->name, field->format,
      PyBool_FromLong (field->has_dictionary), size > 0 ? metadata : "",
      (Py_ssize_t) size, PyBool_FromLong (field->is_required), children);
}

PyObject *
gst_row_py_find_field (PyObject *module, PyObject *arguments)
{
  g_auto (GstRowArrowField) field = { 0 };
  GstRowColumn column = { 0 };
  int type;

  if (!PyArg_ParseTuple (arguments, "siz", &column.name, &type, &column.native_type))
    return NULL;
  column.type = type;
  if (!gst_row_arrow_field_init_for_column (&field, &column))
    return Py_NewRef (Py_None);
  return make_tuple (&field);
}
