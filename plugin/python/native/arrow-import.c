/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads the capsule of an Arrow stream as rows. Its producer is called without the GIL,
 * since it may wait for threads that need it. */
#include "python/native/native.h"

#include "formats/arrow/arrow-stream.h"
#include "formats/jsonl/jsonl.h"
#include "formats/rows/rows-file.h"
#include "row/relabel.h"

#define CAPSULE_NAME "rowjoin.import"

/* The capsule holds this stream, which gives the columns the types that Python chose. */
typedef struct {
  GstRowStream parent;
  GstRowStream *input;
  GstRowSchema *types;
  GstRowRelabel typed;
  gboolean has_mixed_values;
} Import;

static void
copy_types (const GstRowSchema *from, GstRowSchema *to)
{
  for (guint i = 0; i < to->n_columns; i++) {
    g_free ((char *) to->columns[i].native_type);
    to->columns[i].native_type = g_strdup (from->columns[i].native_type);
    to->columns[i].type = from->columns[i].type;
  }
}

/* A column of mixed values comes as JSON, and is given another type. */
static gboolean
is_mixed (const Import *self, guint column)
{
  const GstRowSchema *given = gst_row_arrow_stream_get_schema (self->input);

  return given->columns[column].type == GST_ROW_COLUMN_TYPE_JSON &&
      self->types->columns[column].type != GST_ROW_COLUMN_TYPE_JSON;
}

/* The rows of @given, in which the strings among mixed values are text. */
static GstRowBatch *
unquote_strings (const Import *self, GstRowBatch *given)
{
  const gsize n_columns = given->schema->n_columns;
  g_autoptr (GstRowBlock) block =
      gst_row_block_new (2 * sizeof (guint32) * n_columns * given->n_rows);
  GstRowBatch *batch = gst_row_batch_new (self->types, NULL, given->n_rows);
  guint32 *spans = (guint32 *) block->data;

  for (guint row = 0; row < given->n_rows; row++, spans += 2 * n_columns) {
    const GstRowRecord *record = &given->records[row];

    for (guint i = 0; i < n_columns; i++) {
      GstRowCell cell = gst_row_batch_cell (given, row, i);

      if (cell.spelling == GST_ROW_SPELLING_JSON && cell.bytes[0] == '"' &&
          is_mixed (self, i))
        cell =
            (GstRowCell){ cell.bytes + 1, cell.size - 2, GST_ROW_SPELLING_JSON_ESCAPED };
      gst_row_span_set (spans, i, cell.size > 0 ? cell.bytes - record->bytes : 0,
          cell.size, cell.spelling);
    }
    batch->records[row] =
        (GstRowRecord){ record->bytes, spans, record->shape, record->size };
  }
  batch->n_rows = given->n_rows;
  gst_row_batch_pin (batch, given);
  gst_row_batch_pin (batch, block);
  gst_row_batch_set_origin (batch, &given->origin);
  return batch;
}

static GstRowBatch *
import_next (
    GstRowStream *stream, guint max_rows, GCancellable *cancellable, GError **error)
{
  Import *self = (Import *) stream;
  g_autoptr (GstRowBatch) given =
      gst_row_stream_next (self->input, max_rows, cancellable, error);

  if (given == NULL)
    return NULL;
  if (self->has_mixed_values)
    return unquote_strings (self, given);
  if (gst_row_relabel_follow (&self->typed, given))
    copy_types (self->types, self->typed.schema);
  return gst_row_relabel_apply (&self->typed, given);
}

static void
import_clear (GstRowStream *stream)
{
  Import *self = (Import *) stream;

  gst_row_stream_free (self->input);
  gst_row_schema_unref (self->types);
  gst_row_relabel_clear (&self->typed);
}

/* Its context is set once the stream has been taken out. */
static void
free_capsule (PyObject *capsule)
{
  GstRowStream *rows = PyCapsule_GetPointer (capsule, CAPSULE_NAME);
  PyObject *type, *value, *traceback;
  PyThreadState *thread;

  if (PyCapsule_GetContext (capsule) != NULL)
    return;
  PyErr_Fetch (&type, &value, &traceback);
  thread = PyEval_SaveThread ();
  gst_row_stream_free (rows);
  PyEval_RestoreThread (thread);
  PyErr_Restore (type, value, traceback);
}

static Import *
get_import (PyObject *capsule)
{
  if (PyCapsule_GetContext (capsule) == NULL)
    return PyCapsule_GetPointer (capsule, CAPSULE_NAME);
  PyErr_SetString (PyExc_ValueError, "the rows have been taken before");
  return NULL;
}

static PyObject *
list_columns (const GstRowSchema *schema)
{
  g_autoptr (PyObject) columns = PyList_New (schema->n_columns);

  for (guint i = 0; columns != NULL && i < schema->n_columns; i++) {
    const GstRowColumn *each = &schema->columns[i];
    PyObject *column = Py_BuildValue ("siz", each->name, each->type, each->native_type);

    if (column == NULL || PyList_SetItem (columns, i, column) < 0)
      return NULL;
  }
  return g_steal_pointer (&columns);
}

static ArrowArrayStream *
get_stream (PyObject *capsule)
{
  ArrowArrayStream *stream = PyCapsule_GetPointer (capsule, GST_ROW_PY_ARROW_STREAM);

  if (stream == NULL || stream->release != NULL)
    return stream;
  PyErr_SetString (PyExc_ValueError, "its Arrow stream has been read before");
  return NULL;
}

PyObject *
gst_row_py_list_stream_names (PyObject *module, PyObject *stream_capsule)
{
  ArrowArrayStream *stream = get_stream (stream_capsule);
  g_autoptr (PyObject) names = NULL;
  ArrowSchema schema = { 0 };
  PyThreadState *thread;

  if (stream == NULL)
    return NULL;
  thread = PyEval_SaveThread ();
  if (stream->get_schema (stream, &schema) != 0)
    schema = (ArrowSchema){ 0 };
  PyEval_RestoreThread (thread);
  names = PyList_New (schema.n_children);
  for (gint64 i = 0; names != NULL && i < schema.n_children; i++) {
    const char *text = schema.children[i]->name != NULL ? schema.children[i]->name : "";
    PyObject *name = PyUnicode_DecodeUTF8 (text, strlen (text), "replace");

    if (name == NULL || PyList_SetItem (names, i, name) < 0)
      Py_CLEAR (names);
  }
  gst_row_arrow_release (&schema);
  return g_steal_pointer (&names);
}

PyObject *
gst_row_py_open_import (PyObject *module, PyObject *stream_capsule)
{
  static const GstRowStreamClass klass = { import_next, NULL, import_clear };
  ArrowArrayStream *stream = get_stream (stream_capsule);
  g_autoptr (GError) error = NULL;
  PyThreadState *thread;
  GstRowStream *input;
  PyObject *capsule;
  Import *self;

  if (stream == NULL)
    return NULL;
  thread = PyEval_SaveThread ();
  input = gst_row_arrow_stream_new (stream, "The frame", &error);
  PyEval_RestoreThread (thread);
  if (input == NULL)
    return gst_row_py_fail (error);
  self = gst_row_stream_new (&klass, sizeof *self);
  self->input = input;
  self->types = gst_row_schema_copy (gst_row_arrow_stream_get_schema (input));
  if ((capsule = PyCapsule_New (self, CAPSULE_NAME, free_capsule)) == NULL) {
    gst_row_stream_free (&self->parent);
    return NULL;
  }
  return Py_BuildValue ("NN", capsule, list_columns (self->types));
}

static gboolean
set_types (Import *self, PyObject *types)
{
  GstRowSchema *schema = self->types;

  for (guint i = 0; i < schema->n_columns; i++) {
    PyObject *pair = PyList_GetItem (types, i);
    const char *native_type;
    int type;

    if (pair == NULL || !PyArg_ParseTuple (pair, "iz", &type, &native_type))
      return FALSE;
    g_free ((char *) schema->columns[i].native_type);
    schema->columns[i].native_type = g_strdup (native_type);
    schema->columns[i].type = type;
    self->has_mixed_values |= is_mixed (self, i);
  }
  return TRUE;
}

PyObject *
gst_row_py_save_import (PyObject *module, PyObject *arguments)
{
  g_autoptr (PyObject) path = NULL;
  g_autoptr (GError) error = NULL;
  PyObject *capsule, *types;
  GCancellable *cancellable;
  PyThreadState *thread;
  const char *location;
  gboolean is_saved;
  Import *self;

  if (!PyArg_ParseTuple (arguments, "OO!O&O&", &capsule, &PyList_Type, &types,
          PyUnicode_FSConverter, &path, gst_row_py_to_object, &cancellable) ||
      (self = get_import (capsule)) == NULL || !set_types (self, types))
    return NULL;
  location = PyBytes_AsString (path);
  PyCapsule_SetContext (capsule, self);

  thread = PyEval_SaveThread ();
  is_saved = gst_row_rows_file_save (&self->parent, location, cancellable, &error);
  PyEval_RestoreThread (thread);
  return is_saved ? Py_NewRef (Py_None) : gst_row_py_fail (error);
}

static void
spell_batch (const GstRowBatch *batch, GstRowBlock **out)
{
  for (guint row = 0; row < batch->n_rows; row++) {
    GstRowCell cell = gst_row_batch_cell (batch, row, 0);

    if ((*out)->size > 0)
      gst_row_block_append_byte (out, ',');
    if (gst_row_cell_is_null (cell))
      gst_row_block_append (out, "null", strlen ("null"));
    else if (cell.spelling == GST_ROW_SPELLING_JSON)
      gst_row_block_append (out, cell.bytes, cell.size);
    else
      gst_row_json_append_string (cell, out);
  }
}

PyObject *
gst_row_py_spell_import (PyObject *module, PyObject *capsule)
{
  g_autoptr (GstRowBlock) out = gst_row_block_new (0);
  g_autoptr (GError) error = NULL;
  Import *self = get_import (capsule);
  PyThreadState *thread;
  GstRowBatch *batch;

  if (self == NULL)
    return NULL;
  thread = PyEval_SaveThread ();
  while ((batch = gst_row_stream_next (self->input, GST_ROW_BULK_DEMAND, NULL, &error)) !=
      NULL) {
    spell_batch (batch, &out);
    gst_row_batch_unref (batch);
  }
  PyEval_RestoreThread (thread);
  if (error != NULL)
    return gst_row_py_fail (error);
  return PyUnicode_FromStringAndSize (out->data, (Py_ssize_t) out->size);
}
