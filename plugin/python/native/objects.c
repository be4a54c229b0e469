/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Collects a column's values as Python's objects, and moves them into a numpy array. */
#include "python/native/native.h"

#include "base/hash.h"

#define CAPSULE_NAME "rowjoin.objects"

/* Equal short texts share one object, which a cache without probing finds. A column
 * starts one after some rows, and gives it up if few of its lookups succeed. */
#define N_ENTRIES 8192
#define ROWS_BEFORE_CACHE 256
#define LOOKUPS_PER_TRIAL (4 * N_ENTRIES)
#define LEAST_HITS (LOOKUPS_PER_TRIAL / 4)
#define KEY_WORDS 4

typedef struct {
  guint64 key[KEY_WORDS]; /* the text, zeros, and its size in the last byte */
  PyObject *text;         /* one of the values, or NULL */
} Entry;

typedef struct {
  char *name;
  long type;
  PyObject **values;
  gsize length, capacity;
  gboolean has_only_texts; /* and nulls */
  Entry *cache;
  guint n_lookups, n_hits;
} Objects;

static void
free_capsule (PyObject *capsule)
{
  g_autofree Objects *self = PyCapsule_GetPointer (capsule, CAPSULE_NAME);

  for (gsize i = 0; i < self->length; i++)
    Py_DecRef (self->values[i]);
  g_free (self->values);
  g_free (self->cache);
  g_free (self->name);
}

PyObject *
gst_row_py_open_objects (PyObject *module, PyObject *arguments)
{
  g_autofree Objects *self = g_new0 (Objects, 1);
  const char *name;
  PyObject *capsule;

  if (!PyArg_ParseTuple (arguments, "sl", &name, &self->type) ||
      (capsule = PyCapsule_New (self, CAPSULE_NAME, free_capsule)) == NULL)
    return NULL;
  self->name = g_strdup (name);
  self->has_only_texts = TRUE;
  self = NULL;
  return capsule;
}

/* @cell lies in a block, so more of its bytes can be read. */
static inline void
make_key (GstRowCell cell, guint64 key[KEY_WORDS])
{
  static const guint64 masks[2 * KEY_WORDS] = { G_MAXUINT64, G_MAXUINT64, G_MAXUINT64,
    G_MAXUINT64 };
  guint64 mask[KEY_WORDS];

  G_STATIC_ASSERT (sizeof mask <= GST_ROW_PADDING);
  memcpy (mask, (const char *) masks + sizeof mask - cell.size, sizeof mask);
  memcpy (key, cell.bytes, sizeof mask);
  for (guint i = 0; i < KEY_WORDS; i++)
    key[i] &= mask[i];
  key[KEY_WORDS - 1] |= (guint64) cell.size << 56;
}

static inline PyObject *
share_text (Objects *self, GstRowCell cell, const GstRowHashSeed *seed)
{
  guint64 key[KEY_WORDS], hash;
  Entry *entry;

  if (self->cache == NULL || cell.size >= sizeof key || gst_row_cell_is_escaped (cell))
    return gst_row_py_make_text (cell);
  make_key (cell, key);
  hash = gst_row_hash_step (gst_row_hash_step (0, key, seed), key + 2, seed);
  entry = &self->cache[hash % N_ENTRIES];
  self->n_lookups++;
  if (entry->text != NULL && memcmp (entry->key, key, sizeof key) == 0) {
    self->n_hits++;
    return Py_NewRef (entry->text);
  }
  memcpy (entry->key, key, sizeof key);
  return entry->text = gst_row_py_make_text (cell);
}

static void
prepare (Objects *self, guint n_rows)
{
  if (self->length <= ROWS_BEFORE_CACHE && self->length + n_rows > ROWS_BEFORE_CACHE &&
      self->type != GST_ROW_PY_AS_JSON)
    self->cache = g_new0 (Entry, N_ENTRIES);
  if (self->n_lookups >= LOOKUPS_PER_TRIAL) {
    if (self->n_hits < LEAST_HITS)
      g_clear_pointer (&self->cache, g_free);
    self->n_lookups = self->n_hits = 0;
  }
  if (self->length + n_rows > self->capacity) {
    self->capacity = 2 * (self->length + n_rows);
    self->values = g_renew (PyObject *, self->values, self->capacity);
  }
}

PyObject *
gst_row_py_add_objects (PyObject *module, PyObject *arguments)
{
  const GstRowHashSeed *seed = gst_row_hash_seed ();
  PyObject *capsule, *batch_capsule, *convert;
  const GstRowBatch *batch;
  Objects *self;
  int column;

  if (!PyArg_ParseTuple (arguments, "OOO", &capsule, &batch_capsule, &convert) ||
      (self = PyCapsule_GetPointer (capsule, CAPSULE_NAME)) == NULL ||
      (batch = gst_row_py_get_batch (batch_capsule)) == NULL)
    return NULL;
  column = gst_row_schema_find (batch->schema, self->name);
  prepare (self, batch->n_rows);

  for (guint row = 0; row < batch->n_rows; row++) {
    GstRowCell cell =
        column >= 0 ? gst_row_batch_cell (batch, row, column) : GST_ROW_CELL_ABSENT;
    PyObject *value;

    if (gst_row_cell_is_null (cell)) {
      value = Py_NewRef (Py_None);
    } else if (cell.spelling != GST_ROW_SPELLING_JSON ||
        self->type == GST_ROW_COLUMN_TYPE_TEXT) {
      value = share_text (self, cell, seed);
    } else {
      value = gst_row_py_make_value (cell, self->type, convert);
      self->has_only_texts = FALSE;
    }
    if (value == NULL)
      return NULL;
    self->values[self->length++] = value;
  }
  return Py_NewRef (Py_None);
}

PyObject *
gst_row_py_take_objects (PyObject *module, PyObject *arguments)
{
  g_autoptr (PyObject) array = NULL;
  PyObject *capsule, *make_empty;
  Py_buffer view;
  Objects *self;

  if (!PyArg_ParseTuple (arguments, "OO", &capsule, &make_empty) ||
      (self = PyCapsule_GetPointer (capsule, CAPSULE_NAME)) == NULL ||
      (array = PyObject_CallFunction (make_empty, "n", self->length)) == NULL ||
      !gst_row_py_view_objects (array, &view, PyBUF_WRITABLE | PyBUF_C_CONTIGUOUS))
    return NULL;
  g_clear_pointer (&self->cache, g_free);
  for (gsize i = 0; i < self->length; i++) {
    PyObject **slot = (PyObject **) view.buf + i;

    Py_DECREF (*slot);
    *slot = self->values[i];
  }
  PyBuffer_Release (&view);
  g_clear_pointer (&self->values, g_free);
  self->length = self->capacity = 0;
  return Py_BuildValue ("OO", array, self->has_only_texts ? Py_True : Py_False);
}
