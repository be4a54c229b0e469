/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An Arrow stream of what Python makes. Its consumer may call it from any thread,
 * with or without the GIL, and even after Python has ended. */
#include "python/native/native.h"

#include <errno.h>

#define POLL_MICROSECONDS 1000

typedef struct {
  PyObject *describe; /* gives the schema */
  PyObject *arrays;   /* an iterator */
  char *error;        /* once it is set, every call fails */
} Stream;

/* A thread that asks for the GIL while Python ends never returns, and its library would
 * wait for it at the exit. So end_streams() keeps new callers out, and waits for those
 * within. These are atomic. */
static int has_python_ended, n_callers;

gboolean
gst_row_py_enter_python (PyGILState_STATE *state)
{
  g_atomic_int_inc (&n_callers);
  if (g_atomic_int_get (&has_python_ended)) {
    g_atomic_int_add (&n_callers, -1);
    return FALSE;
  }
  *state = PyGILState_Ensure ();
  return TRUE;
}

void
gst_row_py_leave_python (PyGILState_STATE state)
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

/* Fills either @schema or @array. */
static int
ask_python (Stream *self, ArrowSchema *schema, ArrowArray *array)
{
  PyGILState_STATE state;
  PyObject *capsule;

  if (self->error != NULL)
    return EIO;
  if (!gst_row_py_enter_python (&state)) {
    self->error = g_strdup ("Python is ending.");
    return EIO;
  }
  capsule =
      schema != NULL ? PyObject_CallNoArgs (self->describe) : PyIter_Next (self->arrays);
  if (capsule != NULL && schema != NULL)
    gst_row_py_take_schema (capsule, schema);
  else if (capsule != NULL)
    gst_row_py_take_array (capsule, array);
  if (PyErr_Occurred () != NULL)
    self->error = take_exception ();
  Py_DecRef (capsule);
  gst_row_py_leave_python (state);
  return self->error != NULL ? EIO : 0;
}

static int
get_schema (ArrowArrayStream *stream, ArrowSchema *schema)
{
  return ask_python (stream->private_data, schema, NULL);
}

static int
get_next (ArrowArrayStream *stream, ArrowArray *array)
{
  *array = (ArrowArray){ 0 };
  return ask_python (stream->private_data, NULL, array);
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
  if (gst_row_py_enter_python (&state)) {
    Py_DecRef (self->arrays);
    Py_DecRef (self->describe);
    gst_row_py_leave_python (state);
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
  PyObject *describe, *arrays, *capsule;
  ArrowArrayStream *stream;
  Stream *self;

  if (!PyArg_ParseTuple (arguments, "OO", &describe, &arrays) ||
      (arrays = PyObject_GetIter (arrays)) == NULL)
    return NULL;
  self = g_new (Stream, 1);
  *self = (Stream){ Py_NewRef (describe), arrays };
  stream = g_new (ArrowArrayStream, 1);
  *stream = (ArrowArrayStream){ get_schema, get_next, get_last_error, release, self };
  if ((capsule = PyCapsule_New (stream, GST_ROW_PY_ARROW_STREAM, free_capsule)) == NULL) {
    release (stream);
    g_free (stream);
  }
  return capsule;
}
