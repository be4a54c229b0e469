/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Takes a rowsink's rows as Arrow's record batches, and holds each in a capsule. */
#include "python/native/native.h"

#include <gst/row/sink.h>
#include <unistd.h>

#include "formats/arrow/arrow-parse.h"
#include "stream/stream.h"

#define CAPSULE_NAME "rowjoin.export"

typedef struct {
  gpointer sink, cancellable;
} Source;

GstRowArrowExport *
gst_row_py_get_export (PyObject *capsule)
{
  return PyCapsule_GetPointer (capsule, CAPSULE_NAME);
}

/* A forked child would wait for tasks that no thread runs. */
static void
free_export (PyObject *capsule)
{
  if (GPOINTER_TO_INT (PyCapsule_GetContext (capsule)) == getpid ())
    gst_row_arrow_export_free (gst_row_py_get_export (capsule));
}

static gboolean
add_field (GArray *fields, PyObject *tuple)
{
  const char *name, *format, *metadata;
  GstRowArrowField field;
  Py_ssize_t size;
  int has_dictionary;

  if (!PyArg_ParseTuple (
          tuple, "sspy#", &name, &format, &has_dictionary, &metadata, &size))
    return FALSE;
  field = (GstRowArrowField){ g_strdup (name), g_strdup (format), has_dictionary,
    g_bytes_new (metadata, size) };
  g_array_append_val (fields, field);
  return TRUE;
}

PyObject *
gst_row_py_open_export (PyObject *module, PyObject *arguments)
{
  g_autoptr (GArray) fields = gst_row_arrow_fields_new ();
  g_autoptr (GError) error = NULL;
  GstRowArrowExport *export;
  PyObject *list, *capsule;
  const char *input;

  if (!PyArg_ParseTuple (arguments, "O!s", &PyList_Type, &list, &input))
    return NULL;
  for (Py_ssize_t i = 0; i < PyList_Size (list); i++)
    if (!add_field (fields, PyList_GetItem (list, i)))
      return NULL;
  if ((export = gst_row_arrow_export_new (fields, input, &error)) == NULL)
    return gst_row_py_fail (error);
  if ((capsule = PyCapsule_New (export, CAPSULE_NAME, free_export)) != NULL)
    PyCapsule_SetContext (capsule, GINT_TO_POINTER (getpid ()));
  else
    gst_row_arrow_export_free (export);
  return capsule;
}

static GstRowBatch *
pull (gpointer data, GError **error)
{
  const Source *source = data;

  return gst_row_sink_pull (
      source->sink, GST_ROW_BULK_DEMAND, source->cancellable, error);
}

static void
free_array (PyObject *capsule)
{
  g_autofree ArrowArray *array = PyCapsule_GetPointer (capsule, GST_ROW_PY_ARROW_ARRAY);

  gst_row_arrow_release (array);
}

PyObject *
gst_row_py_pull_array (PyObject *module, PyObject *arguments)
{
  g_autofree ArrowArray *array = g_new0 (ArrowArray, 1);
  g_autoptr (GError) error = NULL;
  PyObject *export_capsule, *sink, *cancellable, *capsule;
  GstRowArrowExport *export;
  PyThreadState *thread;
  gboolean has_array;
  Source source;

  if (!PyArg_ParseTuple (arguments, "OOO", &export_capsule, &sink, &cancellable) ||
      (export = gst_row_py_get_export (export_capsule)) == NULL ||
      (source.sink = PyCapsule_GetPointer (sink, NULL)) == NULL ||
      (source.cancellable = PyCapsule_GetPointer (cancellable, NULL)) == NULL)
    return NULL;

  thread = PyEval_SaveThread ();
  has_array = gst_row_arrow_export_next (export, pull, &source, array, &error);
  PyEval_RestoreThread (thread);

  if (!has_array)
    return error != NULL ? gst_row_py_fail (error) : Py_NewRef (Py_None);
  if ((capsule = PyCapsule_New (array, GST_ROW_PY_ARROW_ARRAY, free_array)) != NULL)
    array = NULL;
  else
    gst_row_arrow_release (array);
  return capsule;
}

PyObject *
gst_row_py_count_digits (PyObject *module, PyObject *arguments)
{
  g_autoptr (GstRowBlock) scratch = gst_row_block_new (0);
  GstRowArrowDigits most = { 0 };
  const GstRowBatch *batch;
  PyObject *capsule;
  const char *name;
  int is_timestamp, column;

  if (!PyArg_ParseTuple (arguments, "Osp", &capsule, &name, &is_timestamp) ||
      (batch = gst_row_py_get_batch (capsule)) == NULL)
    return NULL;
  column = gst_row_schema_find (batch->schema, name);
  for (guint row = 0; column >= 0 && row < batch->n_rows; row++) {
    GstRowCell cell = gst_row_cell_trim (
        gst_row_cell_plain (gst_row_batch_cell (batch, row, column), &scratch));

    if (cell.size > 0)
      gst_row_arrow_count_digits (cell, is_timestamp, NULL, &most);
  }
  return Py_BuildValue ("LLz", (long long) most.whole, (long long) most.fraction,
      column >= 0 ? batch->schema->columns[column].native_type : NULL);
}

PyObject *
gst_row_py_find_native_format (PyObject *module, PyObject *arguments)
{
  g_autofree char *format = NULL;
  const char *native_type;
  int type;

  if (!PyArg_ParseTuple (arguments, "iz", &type, &native_type))
    return NULL;
  format = gst_row_arrow_find_native_format (
      &(GstRowColumn){ "", type, .native_type = native_type });
  return Py_BuildValue ("z", format);
}
