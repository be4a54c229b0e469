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
#include "row/batch.h"

/* The names of capsules in Arrow's PyCapsule interface. */
#define GST_ROW_PY_ARROW_ARRAY "arrow_array"
#define GST_ROW_PY_ARROW_STREAM "arrow_array_stream"

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PyObject, Py_DecRef)

/* module.c */

/* Raises @error as _native.Failure. Returns NULL. */
PyObject *gst_row_py_fail (const GError *error);

/* batch.c */

/* Returns NULL with an exception if @capsule is not from pull(). */
GstRowBatch *gst_row_py_get_batch (PyObject *capsule);

/* The columns' names, as a tuple. */
PyObject *gst_row_py_make_names (const GstRowSchema *schema);

PyObject *gst_row_py_pull (PyObject *module, PyObject *arguments);
PyObject *gst_row_py_count_rows (PyObject *module, PyObject *capsule);
PyObject *gst_row_py_list_names (PyObject *module, PyObject *capsule);

/* values.c */

/* @cell is not null. */
PyObject *gst_row_py_make_text (GstRowCell cell);

/* A dict with None for each of @names. Copying it is faster than growing a new one. */
PyObject *gst_row_py_make_blank_row (PyObject *names);

PyObject *gst_row_py_make_rows (PyObject *module, PyObject *arguments);

/* stream-join.c */

PyObject *gst_row_py_open_join (PyObject *module, PyObject *arguments);
PyObject *gst_row_py_pull_join (PyObject *module, PyObject *arguments);

/* arrow-import.c */

PyObject *gst_row_py_open_import (PyObject *module, PyObject *stream_capsule);
PyObject *gst_row_py_read_import (PyObject *module, PyObject *capsule);

/* arrow-export.c */

/* Returns NULL with an exception if @capsule is not from open_export(). */
GstRowArrowExport *gst_row_py_get_export (PyObject *capsule);

PyObject *gst_row_py_open_export (PyObject *module, PyObject *arguments);
PyObject *gst_row_py_pull_array (PyObject *module, PyObject *arguments);
PyObject *gst_row_py_count_digits (PyObject *module, PyObject *arguments);
PyObject *gst_row_py_find_native_format (PyObject *module, PyObject *arguments);

/* arrow-stream.c */

PyObject *gst_row_py_make_stream (PyObject *module, PyObject *arguments);
PyObject *gst_row_py_end_streams (PyObject *module, PyObject *unused);
PyObject *gst_row_py_forget_callers (PyObject *module, PyObject *unused);
