/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Links elements, runs their pipeline and takes its messages. */
#include "python/native/native.h"

#include "pads/message.h"

PyObject *
gst_row_py_add_element (PyObject *module, PyObject *arguments)
{
  GstElement *element;
  GstBin *pipeline;

  if (!PyArg_ParseTuple (arguments, "O&O&", gst_row_py_to_object, &pipeline,
          gst_row_py_to_object, &element))
    return NULL;
  gst_bin_add (pipeline, element);
  return Py_NewRef (Py_None);
}

PyObject *
gst_row_py_add_file (PyObject *module, PyObject *arguments)
{
  GstElement *concat, *source;
  gboolean is_taken = FALSE;

  if (!PyArg_ParseTuple (arguments, "O&O&", gst_row_py_to_object, &concat,
          gst_row_py_to_object, &source))
    return NULL;
  g_signal_emit_by_name (concat, "add-file", source, &is_taken);
  return PyBool_FromLong (is_taken);
}

PyObject *
gst_row_py_link (PyObject *module, PyObject *arguments)
{
  GstElement *source, *element;
  const char *pad = NULL, *source_pad = "src";
  guint place;

  if (!PyArg_ParseTuple (arguments, "O&O&I|s", gst_row_py_to_object, &source,
          gst_row_py_to_object, &element, &place, &source_pad))
    return NULL;
  if (gst_element_get_pad_template (element, "left") != NULL)
    pad = place == 0 ? "left" : "right";
  if (!gst_element_link_pads (source, source_pad, element, pad))
    return PyErr_Format (PyExc_RuntimeError, "cannot link %s to %s",
        GST_ELEMENT_NAME (source), GST_ELEMENT_NAME (element));
  return Py_NewRef (Py_None);
}

static PyObject *
set_state (PyObject *capsule, GstState state)
{
  GstStateChangeReturn outcome;
  PyThreadState *thread;
  GstElement *pipeline;

  if (!gst_row_py_to_object (capsule, &pipeline))
    return NULL;
  thread = PyEval_SaveThread ();
  outcome = gst_element_set_state (pipeline, state);
  PyEval_RestoreThread (thread);
  return PyBool_FromLong (outcome != GST_STATE_CHANGE_FAILURE);
}

PyObject *
gst_row_py_play (PyObject *module, PyObject *capsule)
{
  return set_state (capsule, GST_STATE_PLAYING);
}

PyObject *
gst_row_py_stop (PyObject *module, PyObject *capsule)
{
  return set_state (capsule, GST_STATE_NULL);
}

PyObject *
gst_row_py_wait (PyObject *module, PyObject *arguments)
{
  g_autoptr (GstBus) bus = NULL;
  GCancellable *cancellable;
  PyThreadState *thread;
  GstElement *pipeline;
  GPollFD watched[2];

  if (!PyArg_ParseTuple (arguments, "O&O&", gst_row_py_to_object, &pipeline,
          gst_row_py_to_object, &cancellable))
    return NULL;
  bus = gst_element_get_bus (pipeline);
  gst_bus_get_pollfd (bus, &watched[0]);
  g_cancellable_make_pollfd (cancellable, &watched[1]);

  thread = PyEval_SaveThread ();
  g_poll (watched, G_N_ELEMENTS (watched), -1);
  g_cancellable_release_fd (cancellable);
  PyEval_RestoreThread (thread);
  return Py_NewRef (Py_None);
}

/* After an exception it words nothing more. */
static char *
word_piece (const GstRowPiece *piece, gpointer wording)
{
  g_autoptr (PyObject) words = NULL;
  const char *text;

  if (PyErr_Occurred () != NULL)
    return NULL;
  words = PyObject_CallFunction (wording, "NsN",
      PyBool_FromLong (piece->kind == GST_ROW_PIECE_SETTING), piece->name,
      gst_row_py_decode (piece->text));
  return words != NULL && PyArg_Parse (words, "z", &text) ? g_strdup (text) : NULL;
}

static const char *
classify_error (const GError *error)
{
  if (g_error_matches (error, GST_ROW_ERROR, GST_ROW_ERROR_UNSUPPORTED))
    return "unsupported";
  if (gst_row_error_has_reason (error, GST_ROW_REASON_DENIED))
    return "denied";
  if (gst_row_error_has_reason (error, GST_ROW_REASON_NO_SUCH_TABLE))
    return "missing-table";
  return "error";
}

static PyObject *
convert_error (GstMessage *message, PyObject *wording)
{
  g_autoptr (GError) error = gst_row_message_dup_error (message);
  g_autofree char *text = gst_row_error_word (error, word_piece, wording);
  gboolean is_warning = GST_MESSAGE_TYPE (message) == GST_MESSAGE_WARNING;
  GstObject *source = GST_MESSAGE_SRC (message);
  GstElementFactory *factory =
      GST_IS_ELEMENT (source) ? gst_element_get_factory (GST_ELEMENT (source)) : NULL;

  if (PyErr_Occurred () != NULL)
    return NULL;
  return Py_BuildValue ("ssN", is_warning ? "warning" : classify_error (error),
      factory != NULL ? GST_OBJECT_NAME (factory) : "", gst_row_py_decode (text));
}

PyObject *
gst_row_py_pop_message (PyObject *module, PyObject *arguments)
{
  g_autoptr (GstMessage) message = NULL;
  g_autoptr (GstBus) bus = NULL;
  GstElement *pipeline;
  PyObject *wording;

  if (!PyArg_ParseTuple (arguments, "O&O", gst_row_py_to_object, &pipeline, &wording))
    return NULL;
  bus = gst_element_get_bus (pipeline);
  message = gst_bus_pop_filtered (bus,
      GST_MESSAGE_EOS | GST_MESSAGE_ELEMENT | GST_MESSAGE_ERROR | GST_MESSAGE_WARNING);
  if (message == NULL)
    return Py_NewRef (Py_None);
  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_EOS)
    return Py_BuildValue ("ssO", "eos", "", Py_None);
  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ELEMENT)
    return Py_BuildValue ("ssN", "element", GST_MESSAGE_SRC_NAME (message),
        gst_row_py_convert_structure (gst_message_get_structure (message)));
  return convert_error (message, wording);
}
