/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The Arrow stream that a dataset gives out. Its consumer may call it from any thread,
 * with or without the GIL, and even after Python has ended. */
#include "python/native/native.h"

#include <errno.h>

#define POLL_MICROSECONDS 1000

typedef struct {
  GstRowArrowExport *export;
  PyObject *export_capsule; /* keeps @export */
  PyObject *arrays;         /* an iterator */
  char *error;              /* once it is set, every call fails */
} Stream;

/* A thread that asks for the GIL while Python ends never returns, and its library would
 * wait for it at the exit. So end_streams() keeps new callers out, and waits for those
 * within. These are atomic. */
static int has_python_ended, n_callers;

static gboolean
enter_python (PyGILState_STATE *state)
{
  g_atomic_int_inc (&n_callers);
  if (g_atomic_int_get (&has_python_ended)) {
    g_atomic_int_add (&n_callers, -1);
    return FALSE;
  }
  *state = PyGILState_Ensure ();
  return TRUE;
}

static void
leave_python (PyGILState_STATE state)
{
  PyGILState_Release (state);
  g_atomic_int_add (&n_callers, -1);
}

PyObject *
gst_row_py_end_streams (PyObject *module, PyObject *unused)
{
  PyThreadState *thread = PyEval_SaveThread ();

  g_atomic_int_set (&has_python_ended, TRUE);
  while (g_atomic_int_get (&n_callers) > 0)
    g_usleep (POLL_MICROSECONDS);
  PyEval_RestoreThread (thread);
  return Py_NewRef (Py_None);
}

PyObject *
gst_row_py_forget_callers (PyObject *module, PyObject *unused)
{
  g_atomic_int_set (&n_callers, 0);
  return Py_NewRef (Py_None);
}

static int
get_schema (ArrowArrayStream *stream, ArrowSchema *schema)
{
  gst_row_arrow_export_describe (((Stream *) stream->private_data)->export, schema);
  return 0;
}

static char *
take_exception (void)
{
  g_autoptr (PyObject) type = NULL, value = NULL, traceback = NULL, text = NULL;
  g_autoptr (PyObject) bytes = NULL;

  PyErr_Fetch (&type, &value, &traceback);
  PyErr_NormalizeException (&type, &value, &traceback);
  if ((text = PyObject_Str (value)) != NULL)
    bytes = PyUnicode_AsEncodedString (text, "utf-8", "replace");
  PyErr_Clear ();
  /* KeyboardInterrupt has no text. */
  return g_strdup (bytes != NULL && PyBytes_Size (bytes) > 0 ? PyBytes_AsString (bytes)
                                                             : "It was interrupted.");
}

static void
take_array (Stream *self, ArrowArray *array)
{
  g_autoptr (PyObject) capsule = PyIter_Next (self->arrays);
  ArrowArray *made =
      capsule != NULL ? PyCapsule_GetPointer (capsule, GST_ROW_PY_ARROW_ARRAY) : NULL;

  if (made != NULL) {
    *array = *made;
    made->release = NULL;
  } else if (PyErr_Occurred () != NULL) {
    self->error = take_exception ();
  }
}

static int
get_next (ArrowArrayStream *stream, ArrowArray *array)
{
  Stream *self = stream->private_data;
  PyGILState_STATE state;

  *array = (ArrowArray){ 0 };
  if (self->error != NULL)
    return EIO;
  if (enter_python (&state)) {
    take_array (self, array);
    leave_python (state);
  } else {
    self->error = g_strdup ("Python is ending.");
  }
  return self->error != NULL ? EIO : 0;
}

static const char *
get_last_error (ArrowArrayStream *stream)
{
  return ((Stream *) stream->private_data)->error;
}

/* Dropping the iterator stops its pipeline. */
static void
release (ArrowArrayStream *stream)
{
  g_autofree Stream *self = stream->private_data;
  PyGILState_STATE state;

  stream->release = NULL;
  g_free (self->error);
  if (enter_python (&state)) {
    Py_DecRef (self->arrays);
    Py_DecRef (self->export_capsule);
    leave_python (state);
  }
}

static void
free_capsule (PyObject *capsule)
{
  g_autofree ArrowArrayStream *stream =
      PyCapsule_GetPointer (capsule, GST_ROW_PY_ARROW_STREAM);

  gst_row_arrow_release (stream);
}

PyObject *
gst_row_py_make_stream (PyObject *module, PyObject *arguments)
{
  PyObject *export_capsule, *arrays, *capsule;
  GstRowArrowExport *export;
  ArrowArrayStream *stream;
  Stream *self;

  if (!PyArg_ParseTuple (arguments, "OO", &export_capsule, &arrays) ||
      (export = gst_row_py_get_export (export_capsule)) == NULL ||
      (arrays = PyObject_GetIter (arrays)) == NULL)
    return NULL;
  self = g_new (Stream, 1);
  *self = (Stream){ export, Py_NewRef (export_capsule), arrays };
  stream = g_new (ArrowArrayStream, 1);
  *stream = (ArrowArrayStream){ get_schema, get_next, get_last_error, release, self };
  if ((capsule = PyCapsule_New (stream, GST_ROW_PY_ARROW_STREAM, free_capsule)) == NULL) {
    release (stream);
    g_free (stream);
  }
  return capsule;
}
