/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The library's rules for files' names, time zones and what SQL can do. */
#include "python/native/native.h"

#include "base/database-uri.h"
#include "base/url.h"
#include "elements/pushdown.h"
#include "formats/open.h"
#include "formats/xlsx/sheet-name.h"
#include "io/descriptor.h"
#include "io/file-set.h"
#include "io/location.h"

PyObject *
gst_row_py_list_sql_properties (PyObject *module, PyObject *name)
{
  const char *factory;

  if (!PyArg_Parse (name, "s", &factory))
    return NULL;
  return gst_row_py_list_texts (gst_row_pushdown_list_properties (factory));
}

PyObject *
gst_row_py_find_sql_obstacle (PyObject *module, PyObject *capsule)
{
  GstElement *operation;

  if (!gst_row_py_to_object (capsule, &operation))
    return NULL;
  return Py_BuildValue ("z", gst_row_pushdown_find_obstacle (operation));
}

PyObject *
gst_row_py_cut_suffixes (PyObject *module, PyObject *name)
{
  g_autoptr (PyObject) bytes = PyUnicode_EncodeFSDefault (name);
  gsize size;

  if (bytes == NULL)
    return NULL;
  gst_row_file_kind_from_name (PyBytes_AsString (bytes), &size);
  return size > 0 ? PyUnicode_DecodeFSDefaultAndSize (PyBytes_AsString (bytes), size)
                  : Py_NewRef (name);
}

PyObject *
gst_row_py_find_format (PyObject *module, PyObject *location)
{
  g_autoptr (PyObject) bytes = PyUnicode_EncodeFSDefault (location);
  PyThreadState *thread;
  const char *text;
  int format;

  if (bytes == NULL)
    return NULL;
  text = PyBytes_AsString (bytes);
  thread = PyEval_SaveThread ();
  format = gst_row_find_format (text);
  PyEval_RestoreThread (thread);
  return PyUnicode_FromString (gst_row_formats[format].nick);
}

PyObject *
gst_row_py_names_workbook (PyObject *module, PyObject *location)
{
  g_autoptr (PyObject) bytes = PyUnicode_EncodeFSDefault (location);
  g_autofree char *path = NULL;

  if (bytes == NULL)
    return NULL;
  path = gst_row_sheet_split_output (PyBytes_AsString (bytes), NULL);
  return PyBool_FromLong (
      gst_row_file_kind_from_name (path, NULL).format == GST_ROW_FORMAT_XLSX);
}

PyObject *
gst_row_py_find_set_folder (PyObject *module, PyObject *location)
{
  g_autoptr (PyObject) bytes = PyUnicode_EncodeFSDefault (location);
  g_autoptr (GstRowFileSet) set = NULL;

  if (bytes == NULL)
    return NULL;
  set = gst_row_file_set_new (PyBytes_AsString (bytes));
  return set != NULL ? PyUnicode_DecodeFSDefault (set->folder) : Py_NewRef (Py_None);
}

PyObject *
gst_row_py_list_set (PyObject *module, PyObject *location)
{
  g_autoptr (PyObject) bytes = PyUnicode_EncodeFSDefault (location);
  g_autoptr (PyObject) list = bytes != NULL ? PyList_New (0) : NULL;
  g_autoptr (GstRowFileSet) set = NULL;
  g_autoptr (GError) later = NULL;

  if (list == NULL)
    return NULL;
  set = gst_row_file_set_new (PyBytes_AsString (bytes));
  if (set == NULL || !gst_row_file_set_list (set, NULL, &later))
    return g_steal_pointer (&list);
  for (guint i = 0; i < set->files->len; i++) {
    const GstRowListedFile *file = &g_array_index (set->files, GstRowListedFile, i);
    g_autoptr (PyObject) item = Py_BuildValue ("NKKL",
        PyUnicode_DecodeFSDefault (file->path), (unsigned long long) file->inode,
        (unsigned long long) file->size, (long long) file->modified);

    if (item == NULL || PyList_Append (list, item) < 0)
      return NULL;
  }
  return g_steal_pointer (&list);
}

static PyObject *
check (gboolean (*rule) (const char *, GError **), PyObject *location)
{
  g_autoptr (PyObject) bytes = PyUnicode_EncodeFSDefault (location);
  g_autoptr (GError) error = NULL;

  if (bytes == NULL)
    return NULL;
  return rule (PyBytes_AsString (bytes), &error) ? Py_NewRef (Py_None)
                                                 : gst_row_py_fail (error);
}

PyObject *
gst_row_py_check_location (PyObject *module, PyObject *location)
{
  return check (gst_row_location_check, location);
}

PyObject *
gst_row_py_check_output (PyObject *module, PyObject *location)
{
  return check (gst_row_location_check_output, location);
}

PyObject *
gst_row_py_redact_url (PyObject *module, PyObject *location)
{
  g_autoptr (PyObject) bytes = PyUnicode_EncodeFSDefault (location);
  g_autofree char *shown = NULL;

  if (bytes == NULL)
    return NULL;
  if (!gst_row_is_url (PyBytes_AsString (bytes)))
    return Py_NewRef (Py_None);
  shown = gst_row_url_redact (PyBytes_AsString (bytes));
  return PyUnicode_DecodeFSDefault (shown);
}

PyObject *
gst_row_py_is_database_uri (PyObject *module, PyObject *location)
{
  g_autoptr (PyObject) bytes = PyUnicode_EncodeFSDefault (location);

  return bytes != NULL
      ? PyBool_FromLong (gst_row_is_database_uri (PyBytes_AsString (bytes)))
      : NULL;
}

PyObject *
gst_row_py_find_file (PyObject *module, PyObject *location)
{
  g_autoptr (PyObject) bytes = PyUnicode_EncodeFSDefault (location);
  g_autofree char *path = NULL;

  if (bytes == NULL)
    return NULL;
  path = gst_row_location_split (PyBytes_AsString (bytes), NULL);
  return PyUnicode_DecodeFSDefault (path);
}

PyObject *
gst_row_py_names_descriptor (PyObject *module, PyObject *location)
{
  g_autoptr (PyObject) bytes = PyUnicode_EncodeFSDefault (location);

  if (bytes == NULL)
    return NULL;
  return PyBool_FromLong (
      gst_row_descriptor_from_name (PyBytes_AsString (bytes), 0) >= 0);
}

PyObject *
gst_row_py_knows_time_zone (PyObject *module, PyObject *name)
{
  g_autoptr (GTimeZone) zone = NULL;
  const char *identifier;

  if (!PyArg_Parse (name, "s", &identifier))
    return NULL;
  zone = g_time_zone_new_identifier (identifier);
  return PyBool_FromLong (zone != NULL);
}
