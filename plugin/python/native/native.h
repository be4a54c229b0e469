/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* rowjoin._native: the work for each row or cell, which is too slow through PyGObject.
 * rowjoin/_native.pyi describes the functions. Objects come in as PyGObject's capsules.
 */
#pragma once

/* The stable ABI, so that one build serves every Python from 3.11 on. */
#define Py_LIMITED_API 0x030b0000
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "formats/arrow/arrow-export.h"
#include "formats/arrow/arrow-field.h"
#include "row/batch.h"

/* The names of capsules in Arrow's PyCapsule interface. */
#define GST_ROW_PY_ARROW_SCHEMA "arrow_schema"
#define GST_ROW_PY_ARROW_ARRAY "arrow_array"
#define GST_ROW_PY_ARROW_STREAM "arrow_array_stream"

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PyObject, Py_DecRef)

/* module.c */

/* Raises @error as _native.Failure. Returns NULL. */
PyObject *gst_row_py_fail (const GError *error);

/* batch.c */

/* Returns NULL with an exception if @capsule is not from pull(). */
GstRowBatch *gst_row_py_get_batch (PyObject *capsule);

/* Takes @batch. */
PyObject *gst_row_py_wrap_batch (GstRowBatch *batch);

/* The columns' names, as a tuple. */
PyObject *gst_row_py_make_names (const GstRowSchema *schema);

PyObject *gst_row_py_pull (PyObject *module, PyObject *arguments);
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
