/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* rowjoin._native: the package's pipelines, the library's rules, and the work for each
 * row or cell. rowjoin/_native.pyi describes the functions. */
#pragma once

/* The stable ABI, so that one build serves every Python from 3.11 on. */
#define Py_LIMITED_API 0x030b0000
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <gio/gio.h>
#include <gst/gst.h>

#include "formats/arrow/arrow-export.h"
#include "formats/arrow/arrow-field.h"
#include "pads/own-plugins.h"
#include "row/batch.h"

/* The names of capsules in Arrow's PyCapsule interface. */
#define GST_ROW_PY_ARROW_SCHEMA "arrow_schema"
#define GST_ROW_PY_ARROW_ARRAY "arrow_array"
#define GST_ROW_PY_ARROW_STREAM "arrow_array_stream"

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PyObject, Py_DecRef)

/* module.c */

/* Raises @error as _native.Failure. Returns NULL. */
PyObject *gst_row_py_fail (const GError *error);

/* A str, with U+FFFD for what is not UTF-8, or None for NULL. */
PyObject *gst_row_py_decode (const char *text);

/* Takes @item, which is NULL after an exception. */
gboolean gst_row_py_append (PyObject *list, PyObject *item);

/* A list of str, which is empty for NULL. */
PyObject *gst_row_py_list_texts (const char *const *texts);

/* gobject.c */

/* Takes @object. */
PyObject *gst_row_py_wrap_object (gpointer object);

/* For the format "O&". Stores a pointer that the capsule keeps alive. */
int gst_row_py_to_object (PyObject *capsule, void *object);

PyObject *gst_row_py_make_cancellable (PyObject *module, PyObject *unused);
PyObject *gst_row_py_cancel (PyObject *module, PyObject *capsule);
PyObject *gst_row_py_is_cancelled (PyObject *module, PyObject *capsule);
PyObject *gst_row_py_make_context (PyObject *module, PyObject *arguments);
PyObject *gst_row_py_set_context (PyObject *module, PyObject *arguments);

/* element.c */

/* As gst_row_plugin_load(), but without the GIL, and fails with an exception. */
gboolean gst_row_py_start (GstRowPlugin plugin);

/* A dict, with None for a field of a type that no statistics have. */
PyObject *gst_row_py_convert_structure (const GstStructure *structure);

PyObject *gst_row_py_make_element (PyObject *module, PyObject *arguments);
PyObject *gst_row_py_set_property (PyObject *module, PyObject *arguments);
PyObject *gst_row_py_get_property (PyObject *module, PyObject *arguments);
PyObject *gst_row_py_list_properties (PyObject *module, PyObject *capsule);

/* pipeline.c */

PyObject *gst_row_py_add_element (PyObject *module, PyObject *arguments);
PyObject *gst_row_py_add_file (PyObject *module, PyObject *arguments);
PyObject *gst_row_py_link (PyObject *module, PyObject *arguments);
PyObject *gst_row_py_play (PyObject *module, PyObject *capsule);
PyObject *gst_row_py_stop (PyObject *module, PyObject *capsule);
PyObject *gst_row_py_wait (PyObject *module, PyObject *arguments);
PyObject *gst_row_py_pop_message (PyObject *module, PyObject *arguments);

/* stored.c */

PyObject *gst_row_py_has_committed (PyObject *module, PyObject *capsule);
PyObject *gst_row_py_get_written_columns (PyObject *module, PyObject *capsule);
PyObject *gst_row_py_list_inputs (PyObject *module, PyObject *capsule);
PyObject *gst_row_py_set_made_from (PyObject *module, PyObject *arguments);
PyObject *gst_row_py_set_stored_columns (PyObject *module, PyObject *arguments);
PyObject *gst_row_py_use_rows_file (PyObject *module, PyObject *capsule);

/* columns.c */

/* A list of ColumnFacts. @schema may be NULL. */
PyObject *gst_row_py_describe_columns (const GstRowSchema *schema);

PyObject *gst_row_py_find_column (PyObject *module, PyObject *arguments);
PyObject *gst_row_py_may_be_field (PyObject *module, PyObject *arguments);
PyObject *gst_row_py_find_closest_name (PyObject *module, PyObject *arguments);
PyObject *gst_row_py_trace_join (PyObject *module, PyObject *arguments);
PyObject *gst_row_py_trace_concat (PyObject *module, PyObject *arguments);

/* rules.c */

PyObject *gst_row_py_list_sql_properties (PyObject *module, PyObject *name);
PyObject *gst_row_py_find_sql_obstacle (PyObject *module, PyObject *capsule);
PyObject *gst_row_py_cut_suffixes (PyObject *module, PyObject *name);
PyObject *gst_row_py_find_set_folder (PyObject *module, PyObject *location);
PyObject *gst_row_py_list_set (PyObject *module, PyObject *location);
PyObject *gst_row_py_names_workbook (PyObject *module, PyObject *location);
PyObject *gst_row_py_find_format (PyObject *module, PyObject *location);
PyObject *gst_row_py_is_database_uri (PyObject *module, PyObject *location);
PyObject *gst_row_py_check_location (PyObject *module, PyObject *location);
PyObject *gst_row_py_check_output (PyObject *module, PyObject *location);
PyObject *gst_row_py_redact_url (PyObject *module, PyObject *location);
PyObject *gst_row_py_find_file (PyObject *module, PyObject *location);
PyObject *gst_row_py_names_descriptor (PyObject *module, PyObject *location);
PyObject *gst_row_py_knows_time_zone (PyObject *module, PyObject *name);

/* batch.c */

/* Returns NULL with an exception if @capsule is not from pull(). */
GstRowBatch *gst_row_py_get_batch (PyObject *capsule);

/* Takes @batch. */
PyObject *gst_row_py_wrap_batch (GstRowBatch *batch);

/* The columns' names, as a tuple. */
PyObject *gst_row_py_make_names (const GstRowSchema *schema);

PyObject *gst_row_py_pull (PyObject *module, PyObject *arguments);
PyObject *gst_row_py_pull_columns (PyObject *module, PyObject *arguments);
PyObject *gst_row_py_count_rows (PyObject *module, PyObject *capsule);
PyObject *gst_row_py_list_names (PyObject *module, PyObject *capsule);

/* values.c */

/* @cell is not null. */
PyObject *gst_row_py_make_text (GstRowCell cell);

/* In place of a column's type: the values as JSON has them. */
#define GST_ROW_PY_AS_JSON (-1)

/* @cell is not null. @convert makes what is rare. */
PyObject *gst_row_py_make_value (GstRowCell cell, long type, PyObject *convert);

/* A dict with None for each of @names. Copying it is faster than growing a new one. */
PyObject *gst_row_py_make_blank_row (PyObject *names);

PyObject *gst_row_py_make_rows (PyObject *module, PyObject *arguments);

/* texts.c */

/* Fails with an exception unless @array is a numpy array of objects, in one dimension. */
gboolean gst_row_py_view_objects (PyObject *array, Py_buffer *view, int flags);

PyObject *gst_row_py_count_texts (PyObject *module, PyObject *arguments);
PyObject *gst_row_py_pack_texts (PyObject *module, PyObject *array);

/* objects.c */

PyObject *gst_row_py_open_objects (PyObject *module, PyObject *arguments);
PyObject *gst_row_py_add_objects (PyObject *module, PyObject *arguments);
PyObject *gst_row_py_take_objects (PyObject *module, PyObject *arguments);

/* stream-join.c */

PyObject *gst_row_py_open_join (PyObject *module, PyObject *arguments);
PyObject *gst_row_py_pull_join (PyObject *module, PyObject *arguments);

/* arrow-import.c */

PyObject *gst_row_py_list_stream_names (PyObject *module, PyObject *stream_capsule);
PyObject *gst_row_py_open_import (PyObject *module, PyObject *stream_capsule);
PyObject *gst_row_py_save_import (PyObject *module, PyObject *arguments);
PyObject *gst_row_py_spell_import (PyObject *module, PyObject *capsule);

/* arrow-field.c */

/* A GstRowArrowField for each item of @tuple, or NULL with an exception. */
GArray *gst_row_py_read_fields (PyObject *tuple);

PyObject *gst_row_py_find_field (PyObject *module, PyObject *arguments);

/* arrow-capsule.c */

/* These move a structure into a new capsule, or out of one. */
PyObject *gst_row_py_wrap_schema (ArrowSchema *schema);
PyObject *gst_row_py_wrap_array (ArrowArray *array);
gboolean gst_row_py_take_schema (PyObject *capsule, ArrowSchema *schema);
gboolean gst_row_py_take_array (PyObject *capsule, ArrowArray *array);

PyObject *gst_row_py_make_schema (PyObject *module, PyObject *arguments);
PyObject *gst_row_py_make_array (PyObject *module, PyObject *arguments);
PyObject *gst_row_py_take_child (PyObject *module, PyObject *arguments);
PyObject *gst_row_py_copy_child (PyObject *module, PyObject *arguments);

/* arrow-export.c */

PyObject *gst_row_py_open_export (PyObject *module, PyObject *arguments);
PyObject *gst_row_py_describe_export (PyObject *module, PyObject *capsule);
PyObject *gst_row_py_pull_array (PyObject *module, PyObject *arguments);
PyObject *gst_row_py_count_digits (PyObject *module, PyObject *arguments);

/* arrow-stream.c */

/* Takes the GIL on any thread, unless Python is ending. */
gboolean gst_row_py_enter_python (PyGILState_STATE *state);
void gst_row_py_leave_python (PyGILState_STATE state);

PyObject *gst_row_py_make_stream (PyObject *module, PyObject *arguments);
PyObject *gst_row_py_end_streams (PyObject *module, PyObject *unused);
PyObject *gst_row_py_forget_callers (PyObject *module, PyObject *unused);
