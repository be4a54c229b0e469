/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads the capsule that an object's __arrow_c_stream__() gave. Its producer is called
 * without the GIL, since it may wait for threads that need it. */
#include "python/native/native.h"

#include "formats/arrow/arrow-import.h"

#define CAPSULE_NAME "rowjoin.import"

static void
free_capsule (PyObject *capsule)
{
  GstRowArrowImport *import = PyCapsule_GetPointer (capsule, CAPSULE_NAME);
  PyObject *type, *value, *traceback;
  PyThreadState *thread;

  PyErr_Fetch (&type, &value, &traceback);
  thread = PyEval_SaveThread ();
  gst_row_arrow_import_free (import);
  PyEval_RestoreThread (thread);
  PyErr_Restore (type, value, traceback);
}

static PyObject *
list_columns (const GstRowArrowImport *import)
{
  const GArray *fields = gst_row_arrow_import_get_fields (import);
  g_autoptr (PyObject) columns = PyList_New (fields->len);

  for (guint i = 0; columns != NULL && i < fields->len; i++) {
    const GstRowArrowField *field = &g_array_index (fields, GstRowArrowField, i);
    gsize size;
    const char *metadata = g_bytes_get_data (field->metadata, &size);
    PyObject *column =
        Py_BuildValue ("i(ssNy#)", gst_row_arrow_import_get_column_type (import, i),
            field->name, field->format, PyBool_FromLong (field->has_dictionary),
            size > 0 ? metadata : "", (Py_ssize_t) size);

    if (column == NULL || PyList_SetItem (columns, i, column) < 0)
      return NULL;
  }
  return g_steal_pointer (&columns);
}

PyObject *
gst_row_py_open_import (PyObject *module, PyObject *stream_capsule)
{
  ArrowArrayStream *stream =
      PyCapsule_GetPointer (stream_capsule, GST_ROW_PY_ARROW_STREAM);
  g_autoptr (GError) error = NULL;
  GstRowArrowImport *import;
  PyThreadState *thread;
  PyObject *capsule;

  if (stream == NULL)
    return NULL;
  if (stream->release == NULL)
    return PyErr_Format (PyExc_ValueError, "its Arrow stream has been read before");
  thread = PyEval_SaveThread ();
  import = gst_row_arrow_import_new (stream, &error);
  PyEval_RestoreThread (thread);
  if (import == NULL)
    return gst_row_py_fail (error);
  if ((capsule = PyCapsule_New (import, CAPSULE_NAME, free_capsule)) == NULL) {
    gst_row_arrow_import_free (import);
    return NULL;
  }
  return Py_BuildValue ("NN", capsule, list_columns (import));
}

PyObject *
gst_row_py_read_import (PyObject *module, PyObject *capsule)
{
  GstRowArrowImport *import = PyCapsule_GetPointer (capsule, CAPSULE_NAME);
  g_autoptr (GError) error = NULL;
  const GstRowBlock *lines;
  PyThreadState *thread;

  if (import == NULL)
    return NULL;
  thread = PyEval_SaveThread ();
  lines = gst_row_arrow_import_read (import, &error);
  PyEval_RestoreThread (thread);
  if (lines == NULL)
    return gst_row_py_fail (error);
  return PyBytes_FromStringAndSize (lines->data, (Py_ssize_t) lines->size);
}
