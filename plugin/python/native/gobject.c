/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Elements, cancellables and contexts in capsules, and the cancellables' functions. */
#include "python/native/native.h"

#include <unistd.h>

#define OBJECT_NAME "rowjoin.object"
#define CONTEXT_NAME "rowjoin.context"

/* A forked child has none of the threads that a parent's object may wait for. */
static void
release (PyObject *capsule, const char *name, GDestroyNotify unref)
{
  gpointer held = PyCapsule_GetPointer (capsule, name);
  PyThreadState *thread;

  if (GPOINTER_TO_INT (PyCapsule_GetContext (capsule)) != getpid ())
    return;
  thread = PyEval_SaveThread ();
  unref (held);
  PyEval_RestoreThread (thread);
}

static void
free_object (PyObject *capsule)
{
  release (capsule, OBJECT_NAME, g_object_unref);
}

static void
free_context (PyObject *capsule)
{
  release (capsule, CONTEXT_NAME, (GDestroyNotify) gst_mini_object_unref);
}

PyObject *
gst_row_py_wrap_object (gpointer object)
{
  PyObject *capsule = PyCapsule_New (object, OBJECT_NAME, free_object);

  if (capsule != NULL)
    PyCapsule_SetContext (capsule, GINT_TO_POINTER (getpid ()));
  else
    g_object_unref (object);
  return capsule;
}

int
gst_row_py_to_object (PyObject *capsule, void *object)
{
  return (*(gpointer *) object = PyCapsule_GetPointer (capsule, OBJECT_NAME)) != NULL;
}

PyObject *
gst_row_py_make_cancellable (PyObject *module, PyObject *unused)
{
  return gst_row_py_wrap_object (g_cancellable_new ());
}

PyObject *
gst_row_py_cancel (PyObject *module, PyObject *capsule)
{
  GCancellable *cancellable;
  PyThreadState *thread;

  if (!gst_row_py_to_object (capsule, &cancellable))
    return NULL;
  thread = PyEval_SaveThread ();
  g_cancellable_cancel (cancellable);
  PyEval_RestoreThread (thread);
  return Py_NewRef (Py_None);
}

PyObject *
gst_row_py_is_cancelled (PyObject *module, PyObject *capsule)
{
  GCancellable *cancellable;

  if (!gst_row_py_to_object (capsule, &cancellable))
    return NULL;
  return PyBool_FromLong (g_cancellable_is_cancelled (cancellable));
}

PyObject *
gst_row_py_make_context (PyObject *module, PyObject *arguments)
{
  GstContext *context;
  PyObject *capsule;
  const char *type;

  if (!PyArg_ParseTuple (arguments, "s", &type) ||
      !gst_row_py_start (GST_ROW_PLUGIN_MAIN))
    return NULL;
  context = gst_context_new (type, TRUE);
  if ((capsule = PyCapsule_New (context, CONTEXT_NAME, free_context)) != NULL)
    PyCapsule_SetContext (capsule, GINT_TO_POINTER (getpid ()));
  else
    gst_context_unref (context);
  return capsule;
}

PyObject *
gst_row_py_set_context (PyObject *module, PyObject *arguments)
{
  GstElement *element;
  GstContext *context;
  PyObject *capsule;

  if (!PyArg_ParseTuple (arguments, "O&O", gst_row_py_to_object, &element, &capsule) ||
      (context = PyCapsule_GetPointer (capsule, CONTEXT_NAME)) == NULL)
    return NULL;
  gst_element_set_context (element, context);
  return Py_NewRef (Py_None);
}
