/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* From cells to Python's values. Text, booleans and most numbers are made here, and all
 * others by a function of _values.py. */
#include "python/native/native.h"

#include "formats/arrow/arrow-parse.h"
#include "value/number-write.h"

/* A double holds this many digits exactly, and prints them back. */
#define MAX_DIGITS 15

typedef struct {
  PyObject *name;
  guint index; /* in the batch, or GST_ROW_NO_COLUMN */
  long type;
} Column;

PyObject *
gst_row_py_make_text (GstRowCell cell)
{
  g_autofree char *plain = NULL;

  if (G_UNLIKELY (gst_row_cell_is_escaped (cell))) {
    plain = g_malloc (cell.size + 1);
    cell.size = gst_row_cell_unescape (cell, plain);
    cell.bytes = plain;
  }
  return PyUnicode_DecodeUTF8 (cell.bytes, cell.size, "surrogatepass");
}

PyObject *
gst_row_py_make_blank_row (PyObject *names)
{
  return PyObject_CallMethod ((PyObject *) &PyDict_Type, "fromkeys", "(O)", names);
}

/* Reads a number such as -12.50 as *@digits / *@scale. Refuses a zero with a sign. */
static gboolean
read_short_number (GstRowCell cell, gint64 *digits, gint64 *scale)
{
  gboolean is_negative = cell.size > 0 && cell.bytes[0] == '-', has_point = FALSE;
  const char *start = cell.bytes + is_negative, *end = cell.bytes + cell.size;

  if (start == end || end - start > MAX_DIGITS)
    return FALSE;
  *digits = 0;
  *scale = 1;
  for (const char *at = start; at < end; at++) {
    if (*at >= '0' && *at <= '9') {
      *digits = *digits * 10 + (*at - '0');
      *scale *= has_point ? 10 : 1;
    } else if (*at == '.' && !has_point && at + 1 < end) {
      has_point = TRUE;
    } else {
      return FALSE;
    }
  }
  *digits *= is_negative ? -1 : 1;
  return *digits != 0 || !is_negative;
}

/* Whether @cell is the shortest spelling of a float with a fraction. */
static gboolean
read_float (GstRowCell cell, double *number)
{
  static const GstRowArrowType type = { GST_ROW_ARROW_FLOAT, sizeof (double) };
  static GstRowBlock *shortest; /* the GIL guards it */

  if (memchr (cell.bytes, '.', cell.size) == NULL ||
      !gst_row_arrow_parse (&type, cell, NULL, number, NULL))
    return FALSE;
  if (shortest == NULL)
    shortest = gst_row_block_new (0);
  shortest->size = 0;
  gst_row_float_write (*number, sizeof (double), GST_ROW_FLOAT_STYLE, &shortest);
  return shortest->size == cell.size &&
      memcmp (shortest->data, cell.bytes, cell.size) == 0;
}

PyObject *
gst_row_py_make_value (GstRowCell cell, long type, PyObject *convert)
{
  gboolean is_json = cell.spelling == GST_ROW_SPELLING_JSON;
  gboolean is_untyped =
      type <= GST_ROW_COLUMN_TYPE_TEXT || type == GST_ROW_COLUMN_TYPE_JSON;
  gboolean takes_floats =
      (is_untyped && type != GST_ROW_PY_AS_JSON) || type == GST_ROW_COLUMN_TYPE_FLOAT;
  gint64 digits, scale;
  double number;

  if (is_untyped && !is_json)
    return gst_row_py_make_text (cell);

  if (read_short_number (cell, &digits, &scale)) {
    if (scale == 1 && (is_untyped || type == GST_ROW_COLUMN_TYPE_INTEGER))
      return PyLong_FromLongLong (digits);
    if (takes_floats)
      return PyFloat_FromDouble ((double) digits / (double) scale);
  } else if ((is_untyped || type == GST_ROW_COLUMN_TYPE_BOOLEAN) &&
      (gst_row_cell_is_word (cell, "true") || gst_row_cell_is_word (cell, "false"))) {
    return PyBool_FromLong (cell.bytes[0] == 't');
  } else if (takes_floats && read_float (cell, &number)) {
    return PyFloat_FromDouble (number);
  }
  return PyObject_CallFunction (
      convert, "NOl", gst_row_py_make_text (cell), is_json ? Py_True : Py_False, type);
}

static gboolean
find_columns (
    const GstRowSchema *schema, PyObject *names, PyObject *types, Column *columns)
{
  for (Py_ssize_t i = 0; i < PyTuple_Size (names); i++) {
    PyObject *name = PyTuple_GetItem (names, i), *type = PyTuple_GetItem (types, i);
    const char *text = type != NULL ? PyUnicode_AsUTF8AndSize (name, NULL) : NULL;

    if (text == NULL)
      return FALSE;
    columns[i] =
        (Column){ name, gst_row_schema_find (schema, text), PyLong_AsLong (type) };
  }
  return PyErr_Occurred () == NULL;
}

static gboolean
fill_row (PyObject *dict, const GstRowBatch *batch, guint row, const Column *columns,
    PyObject *convert)
{
  for (const Column *column = columns; column->name != NULL; column++) {
    GstRowCell cell = column->index != GST_ROW_NO_COLUMN
        ? gst_row_batch_cell (batch, row, column->index)
        : GST_ROW_CELL_ABSENT;
    g_autoptr (PyObject) value = NULL;

    if (gst_row_cell_is_null (cell))
      continue;
    value = gst_row_py_make_value (cell, column->type, convert);
    if (value == NULL || PyDict_SetItem (dict, column->name, value) < 0)
      return FALSE;
  }
  return TRUE;
}

PyObject *
gst_row_py_make_rows (PyObject *module, PyObject *arguments)
{
  g_autoptr (PyObject) blank = NULL, rows = NULL;
  g_autofree Column *columns = NULL;
  PyObject *capsule, *names, *types, *convert;
  const GstRowBatch *batch;
  guint start, stop;

  if (!PyArg_ParseTuple (arguments, "OIIO!O!O", &capsule, &start, &stop, &PyTuple_Type,
          &names, &PyTuple_Type, &types, &convert) ||
      (batch = gst_row_py_get_batch (capsule)) == NULL)
    return NULL;

  columns = g_new0 (Column, PyTuple_Size (names) + 1);
  if (!find_columns (batch->schema, names, types, columns) ||
      (blank = gst_row_py_make_blank_row (names)) == NULL ||
      (rows = PyList_New (0)) == NULL)
    return NULL;

  for (guint row = start; row < MIN (stop, batch->n_rows); row++) {
    g_autoptr (PyObject) dict = PyDict_Copy (blank);

    if (dict == NULL || !fill_row (dict, batch, row, columns, convert) ||
        PyList_Append (rows, dict) < 0)
      return NULL;
  }
  return g_steal_pointer (&rows);
}
