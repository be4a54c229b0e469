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
  GPtrArray *batches; /* gets those that are pulled, or is NULL */
} Source;

static GstRowArrowExport *
get_export (PyObject *capsule)
{
  return PyCapsule_GetPointer (capsule, CAPSULE_NAME);
}

/* A forked child would wait for tasks that no thread runs. */
static void
free_export (PyObject *capsule)
{
  if (GPOINTER_TO_INT (PyCapsule_GetContext (capsule)) == getpid ())
    gst_row_arrow_export_free (get_export (capsule));
}

PyObject *
gst_row_py_open_export (PyObject *module, PyObject *arguments)
{
  g_autoptr (GArray) fields = NULL;
  g_autoptr (GError) error = NULL;
  GstRowArrowExport *export;
  PyObject *tuple, *capsule;
  const char *input;

  if (!PyArg_ParseTuple (arguments, "O!s", &PyTuple_Type, &tuple, &input) ||
      (fields = gst_row_py_read_fields (tuple)) == NULL)
    return NULL;
  if ((export = gst_row_arrow_export_new (fields, input, &error)) == NULL)
    return gst_row_py_fail (error);
  if ((capsule = PyCapsule_New (export, CAPSULE_NAME, free_export)) != NULL)
    PyCapsule_SetContext (capsule, GINT_TO_POINTER (getpid ()));
  else
    gst_row_arrow_export_free (export);
  return capsule;
}

PyObject *
gst_row_py_describe_export (PyObject *module, PyObject *capsule)
{
  const GstRowArrowExport *export = get_export (capsule);
  ArrowSchema schema;

  if (export == NULL)
    return NULL;
  gst_row_arrow_export_describe (export, &schema);
  return gst_row_py_wrap_schema (&schema);
}

static GstRowBatch *
pull (gpointer data, GError **error)
{
  const Source *source = data;
  GstRowBatch *batch =
      gst_row_sink_pull (source->sink, GST_ROW_BULK_DEMAND, source->cancellable, error);

  if (batch != NULL && source->batches != NULL)
    g_ptr_array_add (source->batches, gst_row_batch_ref (batch));
  return batch;
}

PyObject *
gst_row_py_pull_array (PyObject *module, PyObject *arguments)
{
  g_autoptr (GPtrArray) batches = g_ptr_array_new_with_free_func (gst_row_owner_unref);
  g_autoptr (PyObject) capsule = NULL;
  g_autoptr (GError) error = NULL;
  PyObject *export_capsule, *list;
  GstRowArrowExport *export;
  PyThreadState *thread;
  gboolean has_array;
  ArrowArray array;
  Source source;

  if (!PyArg_ParseTuple (arguments, "OOO&O&", &export_capsule, &list,
          gst_row_py_to_object, &source.sink, gst_row_py_to_object,
          &source.cancellable) ||
      (export = get_export (export_capsule)) == NULL)
    return NULL;
  source.batches = list != Py_None ? batches : NULL;

  thread = PyEval_SaveThread ();
  has_array = gst_row_arrow_export_next (export, pull, &source, &array, &error);
  PyEval_RestoreThread (thread);

  if (!has_array)
    return error != NULL ? gst_row_py_fail (error) : Py_NewRef (Py_None);
  capsule = gst_row_py_wrap_array (&array);
  for (guint i = 0; capsule != NULL && i < batches->len; i++) {
    g_autoptr (PyObject) batch =
        gst_row_py_wrap_batch (gst_row_batch_ref (batches->pdata[i]));

    if (batch == NULL || PyList_Append (list, batch) < 0)
      return NULL;
  }
  return g_steal_pointer (&capsule);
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
