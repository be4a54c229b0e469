/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Runs a mergejoin element's stream between two Python iterators. Requests are for a few
 * rows only, so there is no pipeline: it would cost a buffer and a signal for each. */
#include "python/native/native.h"

#include "elements/join-element.h"
#include "stream/row-queue.h"

#define CAPSULE_NAME "rowjoin.join"

/* A stream gives the rows that it has before it reads on, so this reads no more of the
 * inputs than a demand of 1. */
#define DEMAND 64

/* Iterating a list runs no bytecode, so nothing else lets threads and signals in. */
#define ROWS_BETWEEN_PAUSES 8192

typedef struct _Join Join;

typedef struct {
  Join *join;
  GstRowQueue *queue;
  PyObject *iterator; /* borrowed during a pull */
  GString *last_key;
  gboolean has_last_key;
  gboolean is_in_group; /* the last row was taken, and has the key of the one before */
} Input;

struct _Join {
  GstRowStream *stream;
  Input inputs[2];
  char *key;
  PyObject *encode; /* borrowed during a pull */
  guint n_rows_read;

  /* The input row under way, with room for @capacity fields and a NULL. */
  const char **field_names;
  GstRowCell *field_cells;
  gsize capacity;

  /* Of the last output. */
  GstRowSchema *schema;
  PyObject *names;
  PyObject *blank_row;
};

/* Input */

static const char *
borrow_bytes (PyObject *value, gboolean is_encoded, Py_ssize_t *size)
{
  char *bytes = NULL;

  if (!is_encoded)
    return PyUnicode_AsUTF8AndSize (value, size);
  PyBytes_AsStringAndSize (value, &bytes, size);
  return bytes;
}

/* @key is NULL if the row has none. Returns whether the row before had the same. */
static gboolean
repeats_key (Input *input, const GstRowCell *key)
{
  GString *last = input->last_key;

  if (key != NULL && input->has_last_key && key->size == last->len &&
      memcmp (key->bytes, last->str, last->len) == 0)
    return TRUE;
  input->has_last_key = key != NULL;
  if (key != NULL)
    g_string_append_len (g_string_truncate (last, 0), key->bytes, key->size);
  return FALSE;
}

/* Gives a dict of strings that has the key, or a dict from encode(). For any other it
 * returns FALSE, perhaps with an exception. */
static gboolean
give_dict (Input *input, PyObject *row, gboolean is_encoded)
{
  Join *self = input->join;
  gsize n_fields = PyDict_Size (row), i = 0;
  const GstRowCell *key = NULL;
  Py_ssize_t position = 0, size;
  PyObject *name, *value;

  if (n_fields >= self->capacity) {
    self->capacity = n_fields + 1;
    self->field_names = g_renew (const char *, self->field_names, self->capacity);
    self->field_cells = g_renew (GstRowCell, self->field_cells, self->capacity);
  }
  for (; i < n_fields && PyDict_Next (row, &position, &name, &value); i++) {
    const char *text = self->field_names[i] = PyUnicode_AsUTF8AndSize (name, &size);

    if (text == NULL || strlen (text) != (gsize) size)
      return FALSE;
    if (key == NULL && strcmp (text, self->key) == 0)
      key = &self->field_cells[i];
    if ((text = borrow_bytes (value, is_encoded, &size)) == NULL)
      return FALSE;
    self->field_cells[i] =
        (GstRowCell){ text, MIN (size, G_MAXUINT32), GST_ROW_SPELLING_TEXT };
  }
  if (key == NULL && !is_encoded)
    return FALSE;
  self->field_names[i] = NULL;
  input->is_in_group =
      gst_row_queue_add (input->queue, self->field_names, self->field_cells, i) &&
      repeats_key (input, key);
  return TRUE;
}

/* Returns FALSE at the end, or with an exception. */
static gboolean
give_row (Input *input)
{
  g_autoptr (PyObject) row = NULL, encoded = NULL;

  if (++input->join->n_rows_read % ROWS_BETWEEN_PAUSES == 0) {
    PyEval_RestoreThread (PyEval_SaveThread ());
    if (PyErr_CheckSignals () < 0)
      return FALSE;
  }
  if ((row = PyIter_Next (input->iterator)) == NULL)
    return FALSE;
  if (PyDict_CheckExact (row) && give_dict (input, row, FALSE))
    return TRUE;

  PyErr_Clear ();
  encoded = PyObject_CallFunctionObjArgs (input->join->encode, row, NULL);
  return encoded != NULL && give_dict (input, encoded, TRUE);
}

/* The join goes on asking until a group has ended, so the rest of one goes in one batch.
 */
static gboolean
give_rows (Input *input, guint max_rows)
{
  do {
    if (!give_row (input))
      return FALSE;
  } while (input->is_in_group && --max_rows > 0);
  return TRUE;
}

/* An exception stays set while the join fails, and is then raised in place of its error.
 */
static void
ask (gpointer data, guint n_rows)
{
  Input *input = data;
  GError *error = NULL;

  if (PyErr_Occurred () == NULL && give_rows (input, n_rows))
    return;
  if (PyErr_Occurred () != NULL)
    gst_row_fail_stopped (&error);
  gst_row_queue_end (input->queue, error);
}

/* Output */

static gboolean
follow_schema (Join *self, GstRowSchema *schema)
{
  if (gst_row_schema_replace (&self->schema, schema)) {
    Py_CLEAR (self->names);
    Py_CLEAR (self->blank_row);
    if ((self->names = gst_row_py_make_names (schema)) != NULL)
      self->blank_row = gst_row_py_make_blank_row (self->names);
  }
  return self->blank_row != NULL;
}

/* @previous is the row before if that has all columns, or else NULL. Pairs of one key
 * repeat a side's cells, whose strings are then shared. */
static PyObject *
make_pair (const Join *self, const GstRowBatch *batch, guint row, PyObject *previous)
{
  g_autoptr (PyObject) dict = PyDict_Copy (previous != NULL ? previous : self->blank_row);

  for (guint i = 0; dict != NULL && i < batch->schema->n_columns; i++) {
    GstRowCell cell = gst_row_batch_cell (batch, row, i);
    g_autoptr (PyObject) text = NULL;

    if (gst_row_cell_is_null (cell)) {
      if (PyDict_DelItem (dict, PyTuple_GetItem (self->names, i)) < 0)
        return NULL;
      continue;
    }
    if (previous != NULL) {
      GstRowCell above = gst_row_batch_cell (batch, row - 1, i);

      if (above.bytes == cell.bytes && above.size == cell.size)
        continue;
    }
    text = gst_row_py_make_text (cell);
    if (text == NULL || PyDict_SetItem (dict, PyTuple_GetItem (self->names, i), text) < 0)
      return NULL;
  }
  return g_steal_pointer (&dict);
}

static PyObject *
make_pairs (Join *self, const GstRowBatch *batch)
{
  g_autoptr (PyObject) pairs =
      follow_schema (self, batch->schema) ? PyList_New (batch->n_rows) : NULL;
  PyObject *previous = NULL;

  for (guint row = 0; pairs != NULL && row < batch->n_rows; row++) {
    PyObject *pair = make_pair (self, batch, row, previous);

    if (pair == NULL || PyList_SetItem (pairs, row, pair) < 0)
      return NULL;
    previous = PyDict_Size (pair) == batch->schema->n_columns ? pair : NULL;
  }
  return g_steal_pointer (&pairs);
}

/* The join */

static void
join_free (Join *self)
{
  g_clear_pointer (&self->stream, gst_row_stream_free);
  for (GstRowSide side = GST_ROW_LEFT; side <= GST_ROW_RIGHT; side++) {
    gst_row_queue_free (self->inputs[side].queue);
    g_string_free (self->inputs[side].last_key, TRUE);
  }
  g_clear_pointer (&self->schema, gst_row_schema_unref);
  Py_CLEAR (self->names);
  Py_CLEAR (self->blank_row);
  g_free (self->field_names);
  g_free (self->field_cells);
  g_free (self->key);
  g_free (self);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Join, join_free)

static void
free_capsule (PyObject *capsule)
{
  join_free (PyCapsule_GetPointer (capsule, CAPSULE_NAME));
}

PyObject *
gst_row_py_open_join (PyObject *module, PyObject *arguments)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (Join) self = NULL;
  PyObject *capsule;
  GstRowJoinOptions options;
  GstRowStream *streams[2];
  GstRowJoin *element;
  const char *key;

  if (!PyArg_ParseTuple (arguments, "O&s", gst_row_py_to_object, &element, &key))
    return NULL;

  self = g_new0 (Join, 1);
  self->key = g_strdup (key);
  for (GstRowSide side = GST_ROW_LEFT; side <= GST_ROW_RIGHT; side++) {
    self->inputs[side] = (Input){ self, gst_row_queue_new (), NULL, g_string_new (NULL) };
    streams[side] =
        gst_row_queue_open (self->inputs[side].queue, ask, &self->inputs[side]);
  }
  options = gst_row_element_settle_join_options (&element->parent, &element->options);
  self->stream =
      gst_row_merge_join_new (streams, &options, &(GstRowJoinListener){ 0 }, &error);
  if (self->stream == NULL)
    return gst_row_py_fail (error);

  capsule = PyCapsule_New (self, CAPSULE_NAME, free_capsule);
  if (capsule != NULL)
    self = NULL;
  return capsule;
}

PyObject *
gst_row_py_pull_join (PyObject *module, PyObject *arguments)
{
  g_autoptr (GstRowBatch) batch = NULL;
  g_autoptr (GError) error = NULL;
  PyObject *capsule, *left, *right, *encode;
  Join *self;

  if (!PyArg_UnpackTuple (
          arguments, "pull_join", 4, 4, &capsule, &left, &right, &encode) ||
      (self = PyCapsule_GetPointer (capsule, CAPSULE_NAME)) == NULL)
    return NULL;

  self->inputs[GST_ROW_LEFT].iterator = left;
  self->inputs[GST_ROW_RIGHT].iterator = right;
  self->encode = encode;
  batch = gst_row_stream_next (self->stream, DEMAND, NULL, &error);

  if (PyErr_Occurred () != NULL)
    return NULL;
  if (batch == NULL)
    return error != NULL ? gst_row_py_fail (error) : Py_NewRef (Py_None);
  return make_pairs (self, batch);
}
