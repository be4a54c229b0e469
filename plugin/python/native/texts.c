/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* From numpy's arrays of str objects to the buffers of Arrow's large strings. */
#include "python/native/native.h"

#include <math.h>

/* After a sort or a merge the objects lie scattered, so the hardware cannot prefetch. */
#define PREFETCH_DISTANCE 16

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Py_buffer, PyBuffer_Release)

gboolean
gst_row_py_view_objects (PyObject *array, Py_buffer *view, int flags)
{
  if (PyObject_GetBuffer (array, view, flags | PyBUF_FORMAT | PyBUF_STRIDES) < 0)
    return FALSE;
  if (view->ndim == 1 && g_str_equal (view->format, "O"))
    return TRUE;
  PyBuffer_Release (view);
  PyErr_SetString (PyExc_TypeError, "it is no array of objects");
  return FALSE;
}

static inline PyObject *
get_object (const Py_buffer *view, Py_ssize_t i)
{
  const char *at = (const char *) view->buf + i * view->strides[0];

  if (i + PREFETCH_DISTANCE < view->shape[0]) {
    const char *ahead =
        *(const char *const *) (at + PREFETCH_DISTANCE * view->strides[0]);

    __builtin_prefetch (ahead);
    __builtin_prefetch (ahead + 64);
  }
  return *(PyObject *const *) at;
}

static inline gboolean
is_text (PyObject *value)
{
  return PyUnicode_CheckExact (value) || PyUnicode_Check (value);
}

static gboolean
is_null (PyObject *value, PyObject *nulls)
{
  for (Py_ssize_t i = 0; i < PyTuple_Size (nulls); i++)
    if (value == PyTuple_GetItem (nulls, i))
      return TRUE;
  return PyFloat_Check (value) && isnan (PyFloat_AsDouble (value));
}

PyObject *
gst_row_py_count_texts (PyObject *module, PyObject *arguments)
{
  g_auto (Py_buffer) view = { 0 };
  PyObject *array, *nulls;
  Py_ssize_t count = 0;

  if (!PyArg_ParseTuple (arguments, "OO!", &array, &PyTuple_Type, &nulls) ||
      !gst_row_py_view_objects (array, &view, 0))
    return NULL;
  for (Py_ssize_t i = 0; i < view.shape[0]; i++) {
    PyObject *value = get_object (&view, i);

    if (is_text (value))
      count++;
    else if (!is_null (value, nulls))
      return PyLong_FromLong (0);
  }
  return PyLong_FromSsize_t (count);
}

PyObject *
gst_row_py_pack_texts (PyObject *module, PyObject *array)
{
  g_autoptr (GstRowBlock) bytes = gst_row_block_new (0);
  g_autoptr (PyObject) validity = NULL, offsets = NULL;
  g_auto (Py_buffer) view = { 0 };
  gboolean has_nulls = FALSE;
  Py_ssize_t length;
  gint64 *ends;
  char *bits;

  if (!gst_row_py_view_objects (array, &view, 0))
    return NULL;
  length = view.shape[0];
  if ((validity = PyBytes_FromStringAndSize (NULL, length / 8 + 2)) == NULL ||
      (offsets = PyBytes_FromStringAndSize (NULL, (length + 1) * 8)) == NULL)
    return NULL;
  bits = memset (PyBytes_AsString (validity), 0xff, length / 8 + 2);
  ends = (gint64 *) PyBytes_AsString (offsets);
  *ends++ = 0;

  for (Py_ssize_t i = 0; i < length; i++) {
    PyObject *value = get_object (&view, i);
    const char *text;
    Py_ssize_t size;

    if (!is_text (value)) {
      bits[i / 8] = (char) (bits[i / 8] & ~(1 << i % 8));
      has_nulls = TRUE;
    } else if ((text = PyUnicode_AsUTF8AndSize (value, &size)) != NULL) {
      gst_row_block_append (&bytes, text, size);
    } else {
      return NULL;
    }
    ends[i] = (gint64) bytes->size;
  }
  return Py_BuildValue ("[OOy#]", has_nulls ? validity : Py_None, offsets, bytes->data,
      (Py_ssize_t) bytes->size);
}
