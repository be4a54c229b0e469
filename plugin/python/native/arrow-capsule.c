/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Arrow's schemas and arrays in capsules: putting them together from Python's buffers,
 * and taking them apart. Whoever takes a capsule's structure leaves it released. */
#include "python/native/native.h"

#include "formats/arrow/arrow-table.h"

#define MAX_BUFFERS 3

/* What an array from make_array() points to. */
typedef struct {
  Py_buffer views[MAX_BUFFERS];
  const void *buffers[MAX_BUFFERS];
} Buffers;

static void
free_schema_capsule (PyObject *capsule)
{
  g_autofree ArrowSchema *schema =
      PyCapsule_GetPointer (capsule, GST_ROW_PY_ARROW_SCHEMA);

  gst_row_arrow_release (schema);
}

static void
free_array_capsule (PyObject *capsule)
{
  g_autofree ArrowArray *array = PyCapsule_GetPointer (capsule, GST_ROW_PY_ARROW_ARRAY);

  gst_row_arrow_release (array);
}

PyObject *
gst_row_py_wrap_schema (ArrowSchema *schema)
{
  g_autofree ArrowSchema *moved = g_memdup2 (schema, sizeof *schema);
  PyObject *capsule = PyCapsule_New (moved, GST_ROW_PY_ARROW_SCHEMA, free_schema_capsule);

  schema->release = NULL;
  if (capsule != NULL)
    moved = NULL;
  else
    gst_row_arrow_release (moved);
  return capsule;
}

PyObject *
gst_row_py_wrap_array (ArrowArray *array)
{
  g_autofree ArrowArray *moved = g_memdup2 (array, sizeof *array);
  PyObject *capsule = PyCapsule_New (moved, GST_ROW_PY_ARROW_ARRAY, free_array_capsule);

  array->release = NULL;
  if (capsule != NULL)
    moved = NULL;
  else
    gst_row_arrow_release (moved);
  return capsule;
}

gboolean
gst_row_py_take_schema (PyObject *capsule, ArrowSchema *schema)
{
  ArrowSchema *held = PyCapsule_GetPointer (capsule, GST_ROW_PY_ARROW_SCHEMA);

  if (held == NULL)
    return FALSE;
  *schema = *held;
  held->release = NULL;
  return TRUE;
}

gboolean
gst_row_py_take_array (PyObject *capsule, ArrowArray *array)
{
  ArrowArray *held = PyCapsule_GetPointer (capsule, GST_ROW_PY_ARROW_ARRAY);

  if (held == NULL)
    return FALSE;
  *array = *held;
  held->release = NULL;
  return TRUE;
}

static void
release_schema (ArrowSchema *schema)
{
  gst_row_arrow_schema_free_parts (schema);
  g_free ((char *) schema->format);
  g_free ((char *) schema->name);
  g_free ((char *) schema->metadata);
  schema->release = NULL;
}

PyObject *
gst_row_py_make_schema (PyObject *module, PyObject *arguments)
{
  const char *format, *name, *metadata;
  PyObject *children, *dictionary;
  gboolean is_good = TRUE;
  ArrowSchema schema;
  Py_ssize_t size;

  if (!PyArg_ParseTuple (arguments, "ssy#O!O", &format, &name, &metadata, &size,
          &PyList_Type, &children, &dictionary))
    return NULL;
  schema = (ArrowSchema){ g_strdup (format), g_strdup (name), g_memdup2 (metadata, size),
    GST_ROW_ARROW_NULLABLE, .children = g_new (ArrowSchema *, PyList_Size (children) + 1),
    .release = release_schema };
  while (is_good && schema.n_children < PyList_Size (children)) {
    gint64 i = schema.n_children++;

    schema.children[i] = g_new0 (ArrowSchema, 1);
    is_good = gst_row_py_take_schema (PyList_GetItem (children, i), schema.children[i]);
  }
  if (is_good && dictionary != Py_None) {
    schema.dictionary = g_new0 (ArrowSchema, 1);
    is_good = gst_row_py_take_schema (dictionary, schema.dictionary);
  }
  if (is_good)
    return gst_row_py_wrap_schema (&schema);
  release_schema (&schema);
  return NULL;
}

static void
release_array (ArrowArray *array)
{
  g_autofree Buffers *held = array->private_data;
  PyGILState_STATE state;

  if (gst_row_py_enter_python (&state)) {
    for (gint64 i = 0; i < array->n_buffers; i++)
      PyBuffer_Release (&held->views[i]);
    for (gint64 i = 0; i < array->n_children; i++)
      gst_row_arrow_release (array->children[i]);
    if (array->dictionary != NULL)
      gst_row_arrow_release (array->dictionary);
    gst_row_py_leave_python (state);
  }
  for (gint64 i = 0; i < array->n_children; i++)
    g_free (array->children[i]);
  g_free (array->dictionary);
  g_free (array->children);
  array->release = NULL;
}

static gboolean
fill_array (
    ArrowArray *array, PyObject *buffers, PyObject *children, PyObject *dictionary)
{
  Buffers *held = array->private_data;

  while (array->n_buffers < MIN (PyList_Size (buffers), MAX_BUFFERS)) {
    gint64 i = array->n_buffers++;
    PyObject *buffer = PyList_GetItem (buffers, i);

    if (buffer != Py_None &&
        PyObject_GetBuffer (buffer, &held->views[i], PyBUF_SIMPLE) < 0)
      return FALSE;
    held->buffers[i] = held->views[i].buf;
  }
  while (array->n_children < PyList_Size (children)) {
    gint64 i = array->n_children++;

    array->children[i] = g_new0 (ArrowArray, 1);
    if (!gst_row_py_take_array (PyList_GetItem (children, i), array->children[i]))
      return FALSE;
  }
  array->null_count = held->buffers[0] != NULL ? -1 : 0;
  if (dictionary == Py_None)
    return TRUE;
  array->dictionary = g_new0 (ArrowArray, 1);
  return gst_row_py_take_array (dictionary, array->dictionary);
}

PyObject *
gst_row_py_make_array (PyObject *module, PyObject *arguments)
{
  PyObject *buffers, *children, *dictionary;
  Py_ssize_t length;
  ArrowArray array;
  Buffers *held;

  if (!PyArg_ParseTuple (arguments, "nO!O!O", &length, &PyList_Type, &buffers,
          &PyList_Type, &children, &dictionary))
    return NULL;
  held = g_new0 (Buffers, 1);
  array = (ArrowArray){ length, .buffers = held->buffers,
    .children = g_new (ArrowArray *, PyList_Size (children) + 1),
    .release = release_array, .private_data = held };
  if (fill_array (&array, buffers, children, dictionary))
    return gst_row_py_wrap_array (&array);
  release_array (&array);
  return NULL;
}

static ArrowArray *
find_child (PyObject *capsule, guint index)
{
  const ArrowArray *array = PyCapsule_GetPointer (capsule, GST_ROW_PY_ARROW_ARRAY);

  if (array == NULL)
    return NULL;
  if (array->release != NULL && index < array->n_children &&
      array->children[index]->release != NULL)
    return array->children[index];
  PyErr_SetString (PyExc_IndexError, "the array has no such child");
  return NULL;
}

PyObject *
gst_row_py_take_child (PyObject *module, PyObject *arguments)
{
  PyObject *capsule;
  ArrowArray *child;
  guint index;

  if (!PyArg_ParseTuple (arguments, "OI", &capsule, &index) ||
      (child = find_child (capsule, index)) == NULL)
    return NULL;
  return gst_row_py_wrap_array (child);
}

PyObject *
gst_row_py_copy_child (PyObject *module, PyObject *arguments)
{
  const ArrowArray *child;
  guint index, n_bits;
  PyObject *capsule;

  if (!PyArg_ParseTuple (arguments, "OII", &capsule, &index, &n_bits) ||
      (child = find_child (capsule, index)) == NULL)
    return NULL;
  return Py_BuildValue ("Ly#y#", (long long) child->length, child->buffers[0],
      (Py_ssize_t) (child->length + 7) / 8, child->buffers[1],
      (Py_ssize_t) (child->length * n_bits + 7) / 8);
}
