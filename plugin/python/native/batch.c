/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Takes batches from a rowsink, and holds each in a capsule. */
#include "python/native/native.h"

#include <gst/row/sink.h>

#include "stream/stream.h"

#define CAPSULE_NAME "rowjoin.batch"

GstRowBatch *
gst_row_py_get_batch (PyObject *capsule)
{
  return PyCapsule_GetPointer (capsule, CAPSULE_NAME);
}

static void
free_capsule (PyObject *capsule)
{
  gst_row_batch_unref (gst_row_py_get_batch (capsule));
}

PyObject *
gst_row_py_wrap_batch (GstRowBatch *batch)
{
  PyObject *capsule = PyCapsule_New (batch, CAPSULE_NAME, free_capsule);

  if (capsule == NULL)
    gst_row_batch_unref (batch);
  return capsule;
}

static PyObject *
pull (PyObject *arguments, guint max_rows)
{
  g_autoptr (GError) error = NULL;
  GCancellable *cancellable;
  PyThreadState *thread;
  GstRowBatch *batch;
  GstRowSink *sink;

  if (!PyArg_ParseTuple (arguments, "O&O&", gst_row_py_to_object, &sink,
          gst_row_py_to_object, &cancellable))
    return NULL;

  thread = PyEval_SaveThread ();
  batch = gst_row_sink_pull (sink, max_rows, cancellable, &error);
  PyEval_RestoreThread (thread);

  if (batch == NULL)
    return error != NULL ? gst_row_py_fail (error) : Py_NewRef (Py_None);
  return gst_row_py_wrap_batch (batch);
}

PyObject *
gst_row_py_pull (PyObject *module, PyObject *arguments)
{
  return pull (arguments, GST_ROW_BULK_DEMAND);
}

PyObject *
gst_row_py_pull_columns (PyObject *module, PyObject *arguments)
{
  g_autoptr (PyObject) capsule = pull (arguments, 1);

  if (capsule == NULL)
    return NULL;
  return gst_row_py_describe_columns (
      capsule != Py_None ? gst_row_py_get_batch (capsule)->schema : NULL);
}

PyObject *
gst_row_py_count_rows (PyObject *module, PyObject *capsule)
{
  const GstRowBatch *batch = gst_row_py_get_batch (capsule);

  return batch != NULL ? PyLong_FromUnsignedLong (batch->n_rows) : NULL;
}

PyObject *
gst_row_py_make_names (const GstRowSchema *schema)
{
  g_autoptr (PyObject) names = PyTuple_New (schema->n_columns);

  for (guint i = 0; names != NULL && i < schema->n_columns; i++) {
    PyObject *name = PyUnicode_FromString (schema->columns[i].name);

    if (name == NULL || PyTuple_SetItem (names, i, name) < 0)
      return NULL;
  }
  return g_steal_pointer (&names);
}

PyObject *
gst_row_py_list_names (PyObject *module, PyObject *capsule)
{
  const GstRowBatch *batch = gst_row_py_get_batch (capsule);

  return batch != NULL ? gst_row_py_make_names (batch->schema) : NULL;
}
