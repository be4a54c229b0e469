/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "python/native/native.h"

static PyObject *failure_type;

static char *
word_nothing (const GstRowPiece *piece, gpointer unused)
{
  return NULL;
}

PyObject *
gst_row_py_fail (const GError *error)
{
  g_autofree char *text = gst_row_error_word (error, word_nothing, NULL);
  g_autoptr (PyObject) arguments =
      Py_BuildValue ("NNN", PyUnicode_DecodeUTF8 (text, strlen (text), "replace"),
          PyBool_FromLong (g_error_matches (error, GST_ROW_ERROR, GST_ROW_ERROR_ORDER)),
          PyBool_FromLong (g_error_matches (error, GST_ROW_ERROR, GST_ROW_ERROR_VALUE)));

  if (arguments != NULL)
    PyErr_SetObject (failure_type, arguments);
  return NULL;
}

PyMODINIT_FUNC PyInit__native (void);

PyMODINIT_FUNC
PyInit__native (void)
{
  static PyMethodDef functions[] = {
    { "pull", gst_row_py_pull, METH_VARARGS },
    { "count_rows", gst_row_py_count_rows, METH_O },
    { "list_names", gst_row_py_list_names, METH_O },
    { "make_rows", gst_row_py_make_rows, METH_VARARGS },
    { "open_join", gst_row_py_open_join, METH_VARARGS },
    { "pull_join", gst_row_py_pull_join, METH_VARARGS },
    { "list_stream_names", gst_row_py_list_stream_names, METH_O },
    { "open_import", gst_row_py_open_import, METH_O },
    { "save_import", gst_row_py_save_import, METH_VARARGS },
    { "spell_import", gst_row_py_spell_import, METH_O },
    { "open_export", gst_row_py_open_export, METH_VARARGS },
    { "pull_array", gst_row_py_pull_array, METH_VARARGS },
    { "count_digits", gst_row_py_count_digits, METH_VARARGS },
    { "describe_export", gst_row_py_describe_export, METH_O },
    { "find_field", gst_row_py_find_field, METH_VARARGS },
    { "make_schema", gst_row_py_make_schema, METH_VARARGS },
    { "make_array", gst_row_py_make_array, METH_VARARGS },
    { "take_child", gst_row_py_take_child, METH_VARARGS },
    { "copy_child", gst_row_py_copy_child, METH_VARARGS },
    { "count_texts", gst_row_py_count_texts, METH_VARARGS },
    { "pack_texts", gst_row_py_pack_texts, METH_O },
    { "open_objects", gst_row_py_open_objects, METH_VARARGS },
    { "add_objects", gst_row_py_add_objects, METH_VARARGS },
    { "take_objects", gst_row_py_take_objects, METH_VARARGS },
    { "make_stream", gst_row_py_make_stream, METH_VARARGS },
    { "end_streams", gst_row_py_end_streams, METH_NOARGS },
    { "forget_callers", gst_row_py_forget_callers, METH_NOARGS },
    { NULL },
  };
  static PyModuleDef definition = { PyModuleDef_HEAD_INIT, "rowjoin._native", NULL, -1,
    functions };
  g_autoptr (PyObject) module = PyModule_Create (&definition);

  if (module == NULL)
    return NULL;
  failure_type = PyErr_NewException ("rowjoin._native.Failure", NULL, NULL);
  if (PyModule_AddObjectRef (module, "Failure", failure_type) < 0)
    return NULL;
  return g_steal_pointer (&module);
}
