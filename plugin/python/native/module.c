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
  g_autoptr (PyObject) arguments = Py_BuildValue ("NNN", gst_row_py_decode (text),
      PyBool_FromLong (g_error_matches (error, GST_ROW_ERROR, GST_ROW_ERROR_ORDER)),
      PyBool_FromLong (g_error_matches (error, GST_ROW_ERROR, GST_ROW_ERROR_VALUE)));

  if (arguments != NULL)
    PyErr_SetObject (failure_type, arguments);
  return NULL;
}

PyObject *
gst_row_py_decode (const char *text)
{
  return text != NULL ? PyUnicode_DecodeUTF8 (text, strlen (text), "replace")
                      : Py_NewRef (Py_None);
}

gboolean
gst_row_py_append (PyObject *list, PyObject *item)
{
  g_autoptr (PyObject) taken = item;

  return taken != NULL && PyList_Append (list, taken) == 0;
}

PyObject *
gst_row_py_list_texts (const char *const *texts)
{
  g_autoptr (PyObject) list = PyList_New (0);

  for (; list != NULL && texts != NULL && *texts != NULL; texts++)
    if (!gst_row_py_append (list, gst_row_py_decode (*texts)))
      return NULL;
  return g_steal_pointer (&list);
}

PyMODINIT_FUNC PyInit__native (void);

PyMODINIT_FUNC
PyInit__native (void)
{
  static PyMethodDef functions[] = {
    { "make_cancellable", gst_row_py_make_cancellable, METH_NOARGS },
    { "cancel", gst_row_py_cancel, METH_O },
    { "is_cancelled", gst_row_py_is_cancelled, METH_O },
    { "make_context", gst_row_py_make_context, METH_VARARGS },
    { "set_context", gst_row_py_set_context, METH_VARARGS },
    { "make_element", gst_row_py_make_element, METH_VARARGS },
    { "set_property", gst_row_py_set_property, METH_VARARGS },
    { "get_property", gst_row_py_get_property, METH_VARARGS },
    { "list_properties", gst_row_py_list_properties, METH_O },
    { "add_element", gst_row_py_add_element, METH_VARARGS },
    { "add_file", gst_row_py_add_file, METH_VARARGS },
    { "link", gst_row_py_link, METH_VARARGS },
    { "play", gst_row_py_play, METH_O },
    { "stop", gst_row_py_stop, METH_O },
    { "wait", gst_row_py_wait, METH_VARARGS },
    { "pop_message", gst_row_py_pop_message, METH_VARARGS },
    { "has_committed", gst_row_py_has_committed, METH_O },
    { "get_written_columns", gst_row_py_get_written_columns, METH_O },
    { "list_inputs", gst_row_py_list_inputs, METH_O },
    { "set_made_from", gst_row_py_set_made_from, METH_VARARGS },
    { "set_stored_columns", gst_row_py_set_stored_columns, METH_VARARGS },
    { "use_rows_file", gst_row_py_use_rows_file, METH_O },
    { "find_column", gst_row_py_find_column, METH_VARARGS },
    { "may_be_field", gst_row_py_may_be_field, METH_VARARGS },
    { "find_closest_name", gst_row_py_find_closest_name, METH_VARARGS },
    { "trace_join", gst_row_py_trace_join, METH_VARARGS },
    { "trace_concat", gst_row_py_trace_concat, METH_VARARGS },
    { "list_sql_properties", gst_row_py_list_sql_properties, METH_O },
    { "find_sql_obstacle", gst_row_py_find_sql_obstacle, METH_O },
    { "cut_suffixes", gst_row_py_cut_suffixes, METH_O },
    { "find_set_folder", gst_row_py_find_set_folder, METH_O },
    { "list_set", gst_row_py_list_set, METH_O },
    { "names_workbook", gst_row_py_names_workbook, METH_O },
    { "find_format", gst_row_py_find_format, METH_O },
    { "check_location", gst_row_py_check_location, METH_O },
    { "is_database_uri", gst_row_py_is_database_uri, METH_O },
    { "check_output", gst_row_py_check_output, METH_O },
    { "redact_url", gst_row_py_redact_url, METH_O },
    { "find_file", gst_row_py_find_file, METH_O },
    { "names_descriptor", gst_row_py_names_descriptor, METH_O },
    { "knows_time_zone", gst_row_py_knows_time_zone, METH_O },
    { "pull", gst_row_py_pull, METH_VARARGS },
    { "pull_columns", gst_row_py_pull_columns, METH_VARARGS },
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
